#include "collect/mute_watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/watched_files.h"
#include "source/files/mute_file.h"
#include "source/files/text_file.h"

/*
 * Nothing shows that a file was caught half written. So the version before it
 * stays in force for this long, and until the file has been looked at again.
 */
#define OVERLAP_NS (5 * IBS_NS_PER_S)

/* A line that was already reported may have moved. Returns 0 or -ENOMEM. */
static int inherit_told(struct ibs_mute_version *newest)
{
	struct ibs_index told = { 0 };
	int rc = 0;

	for (const struct ibs_mute_version *old = newest->older; old;
	     old = old->older)
		for (uint32_t i = 0; i < old->list.count && !rc; i++)
			if (old->list.items[i].told)
				rc = ibs_index_put(&told,
						   old->list.items[i].print, i);
	for (uint32_t i = 0; i < newest->list.count; i++) {
		struct ibs_mute *mute = &newest->list.items[i];

		mute->told = ibs_index_get(&told, mute->print) != IBS_NONE;
	}
	ibs_index_release(&told);
	return rc;
}

static int add_version(struct ibs_mute_watch *watch,
		       const struct ibs_file *file, struct ibs_error *err)
{
	const struct ibs_context *context = watch->context;
	struct ibs_mute_version *version = calloc(1, sizeof(*version));

	if (!version)
		return ibs_fail_memory(err);
	version->older = watch->mutes->file;

	int rc = ibs_mute_file_parse(context->options->mute_file, file->bytes,
				     file->size, &version->list, context->hooks,
				     err);

	if (!rc && inherit_told(version))
		rc = ibs_fail_memory(err);
	if (rc) {
		version->older = NULL;
		ibs_mute_versions_drop(&version);
		return rc;
	}
	if (version->older)
		version->older->replaced_ns = ibs_time_ns(context);
	watch->mutes->file = version;
	watch->mutes->changed = true;
	return 0;
}

/*
 * Half of "link_down@gpu01" would mute every link. But some editors never end
 * the last line, so only a file that may be @growing gives -EAGAIN for that.
 */
static int load(struct ibs_mute_watch *watch, bool growing,
		struct ibs_error *err)
{
	struct ibs_file file;
	int rc = ibs_file_load(watch->context->options->mute_file, &file, err);

	if (!rc && growing && file.size && file.bytes[file.size - 1] != '\n')
		rc = -EAGAIN;
	if (!rc)
		rc = add_version(watch, &file, err);
	free(file.bytes);
	return rc;
}

/* A host can get its name after the agent has started. */
static void follow_host_name(struct ibs_mutes *mutes)
{
	char name[IBS_HOST_NAME_SIZE] = "";

	if (gethostname(name, sizeof(name) - 1) ||
	    !strcmp(name, mutes->host_name))
		return;
	memcpy(mutes->host_name, name, sizeof(name));
	mutes->changed = true;
}

int ibs_mute_watch_open(struct ibs_mute_watch *watch, struct ibs_mutes *mutes,
			const struct ibs_context *context,
			struct ibs_error *err)
{
	const char *path = context->options->mute_file;

	*watch = (struct ibs_mute_watch){ context, mutes };
	follow_host_name(mutes);
	if (!path)
		return 0;
	ibs_file_has_changed(path, &watch->stamp);

	int rc = load(watch, false, err);

	if (rc == -ENOENT && err)
		ibs_error_set(err, "%s; an empty file will do", err->text);
	return rc;
}

static void read_again(struct ibs_mute_watch *watch, bool growing)
{
	const char *path = watch->context->options->mute_file;
	const struct ibs_hooks *hooks = watch->context->hooks;
	struct ibs_error why;
	int rc = load(watch, growing, &why);

	watch->behind = rc != 0;
	/* What is wrong with its content stays wrong until it changes. */
	watch->retry = rc && rc != -EINVAL && rc != -EFBIG;
	watch->waited = rc == -EAGAIN;
	if (watch->waited)
		return;
	if (rc) {
		ibs_error_set(&why,
			      "%s; the previous version stays in force: to end "
			      "all its mutes, leave an empty file",
			      why.text);
		ibs_log_once(hooks, &watch->trouble, IBS_LOG_WARNING, why.text);
		return;
	}

	uint32_t count = watch->mutes->file->list.count;

	ibs_latch_reset(&watch->trouble);
	ibs_log(hooks, IBS_LOG_INFO, "read %s again: %u mute%s", path, count,
		ibs_plural(count));
}

static void drop_replaced(struct ibs_mutes *mutes, int64_t now_ns)
{
	struct ibs_mute_version **old = &mutes->file->older;

	while (*old && now_ns - (*old)->replaced_ns < OVERLAP_NS)
		old = &(*old)->older;
	mutes->changed |= *old != NULL;
	ibs_mute_versions_drop(old);
}

void ibs_mute_watch_refresh(struct ibs_mute_watch *watch)
{
	const struct ibs_options *options = watch->context->options;

	if (!options->mute_file)
		return;
	if (options->source != IBS_SOURCE_FABRIC)
		follow_host_name(watch->mutes);
	if (ibs_file_has_changed(options->mute_file, &watch->stamp))
		read_again(watch,
			   ibs_file_is_fresh(&watch->stamp, watch->context) &&
				   !watch->waited);
	else if (watch->retry)
		read_again(watch, false);
	if (!watch->behind)
		drop_replaced(watch->mutes, ibs_time_ns(watch->context));
}

static void tell_line(const struct ibs_mute_watch *watch,
		      const struct ibs_mute *mute)
{
	const struct ibs_context *context = watch->context;

	ibs_log(context->hooks, IBS_LOG_WARNING, "%s:%u: \"%s\" matches %s",
		context->options->mute_file, mute->line, mute->node,
		mute->fit == IBS_FITS_NODE ?
			"no node that has such a port: check its number" :
		strchr(mute->node, ' ') ?
			"no known node: check its spelling, and put commas "
			"between names and # before a reason" :
			"no known node: check its spelling, or remove it");
}

static bool ends_in_port_range(const char *node)
{
	const char *colon = strrchr(node, ':');

	return colon && colon[1] &&
	       !colon[1 + strspn(colon + 1, "0123456789,-[]")];
}

static void tell_option(const struct ibs_mute_watch *watch,
			const struct ibs_mute *mute, const char *text)
{
	const struct ibs_context *context = watch->context;
	bool keys = context->options->in_collectd;
	const char *file = keys ? "MuteFile" : "--mute-file";
	struct ibs_error hint = { "check its spelling" };

	if (mute->fit == IBS_FITS_NODE)
		ibs_error_set(&hint, "check its number");
	else if (mute->fit == IBS_FITS_IN_FILE && mute->near_node != IBS_NONE)
		ibs_error_set(&hint,
			      "give the whole name, as in \"%s\", or put it in "
			      "a %s",
			      watch->mutes->fabric->nodes[mute->near_node].name,
			      file);
	else if (mute->fit == IBS_FITS_IN_FILE)
		ibs_error_set(&hint,
			      "give the device's name, or put it in a %s",
			      file);
	else if (ends_in_port_range(mute->node))
		ibs_error_set(&hint, "a range or list of ports needs a %s",
			      file);
	else if (strpbrk(mute->node, "[,"))
		ibs_error_set(&hint, "a host list needs a %s", file);
	ibs_log(context->hooks, IBS_LOG_WARNING, "%s \"%s\" matches no %s: %s",
		keys ? "Mute" : "--mute", text,
		mute->fit == IBS_FITS_NODE ? "node that has such a port" :
		watch->mutes->fabric	   ? "known node" :
					     "local device",
		hint.text);
}

static bool is_news(const struct ibs_mutes *mutes, struct ibs_mute *mute)
{
	bool told = mute->told;

	mute->told = ibs_mute_unmatched(mutes, mute);
	return mute->told && !told;
}

static void tell_lines(const struct ibs_mute_watch *watch,
		       struct ibs_mute_list *list)
{
	const struct ibs_context *context = watch->context;
	uint32_t news = 0;

	for (uint32_t i = 0; i < list->count; i++)
		if (is_news(watch->mutes, &list->items[i]) &&
		    ++news <= IBS_MAX_MUTES_NAMED)
			tell_line(watch, &list->items[i]);
	if (news > IBS_MAX_MUTES_NAMED)
		ibs_log(context->hooks, IBS_LOG_WARNING,
			"%s has %u more mutes that match nothing; is it meant "
			"for this fabric?",
			context->options->mute_file,
			news - IBS_MAX_MUTES_NAMED);
}

void ibs_mute_watch_tell(struct ibs_mute_watch *watch)
{
	const struct ibs_strings *texts = &watch->context->options->mute;
	struct ibs_mutes *mutes = watch->mutes;

	if (!mutes->renewed || !mutes->fits_known)
		return;
	for (uint32_t i = 0; i < mutes->options.count; i++)
		if (is_news(mutes, &mutes->options.items[i]))
			tell_option(watch, &mutes->options.items[i],
				    texts->items[i]);
	if (mutes->file)
		tell_lines(watch, &mutes->file->list);
}
