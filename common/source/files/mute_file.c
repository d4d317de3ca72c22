#include "source/files/mute_file.h"

#include "source/files/mute_line.h"
#include "source/files/text_file.h"

/* Returns 1 after a good line, 0 at the end, or an error. */
static int parse_next(struct ibs_lines *lines, struct ibs_mute_list *list,
		      struct ibs_error *err)
{
	int rc = ibs_lines_next_or_skip(lines, err);

	if (rc <= 0)
		return rc;
	rc = ibs_mute_line_parse(lines->text, lines->number, list, err);
	return rc ? rc : 1;
}

static int parse(struct ibs_lines *lines, struct ibs_mute_list *list,
		 const struct ibs_hooks *hooks)
{
	struct ibs_error why;
	unsigned bad = 0;
	int rc;

	while ((rc = parse_next(lines, list, &why)) && rc != -ENOMEM) {
		if (rc > 0 || ++bad > IBS_MAX_MUTES_NAMED)
			continue;
		ibs_lines_error(lines, lines->number, &why, "%s", why.text);
		ibs_log(hooks, IBS_LOG_WARNING, "%s; this line mutes nothing",
			why.text);
	}
	if (bad > IBS_MAX_MUTES_NAMED)
		ibs_log(hooks, IBS_LOG_WARNING,
			"%s has %u bad lines in all; is it the right file?",
			lines->name, bad);
	return rc;
}

int ibs_mute_file_parse(const char *name, const void *bytes, size_t size,
			struct ibs_mute_list *list,
			const struct ibs_hooks *hooks, struct ibs_error *err)
{
	if (size > (size_t)IBS_MAX_MUTE_FILE_MIB << 20)
		return ibs_fail(err, EFBIG,
				"%s is larger than %d MiB: use host lists or "
				"patterns, if it is the right file",
				name, IBS_MAX_MUTE_FILE_MIB);

	struct ibs_lines lines;
	int rc = ibs_lines_begin(&lines, name, bytes, size, err);

	if (rc)
		return rc;
	rc = parse(&lines, list, hooks);
	ibs_lines_end(&lines);
	if (!rc)
		return 0;
	ibs_mute_list_release(list);
	return ibs_fail_memory(err);
}
