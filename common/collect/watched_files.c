#include "collect/watched_files.h"

#include <assert.h>

#include "collect/node_names.h"
#include "source/files/key_file.h"
#include "source/files/name_map.h"
#include "source/files/plan_file.h"

/* An export that failed, or has only begun, must not rename every series. */
static int load_names(struct ibs_watched_files *files, const char *path,
		      struct ibs_error *err)
{
	struct ibs_name_map *names;
	int rc = ibs_name_map_load(path, &names, err);

	if (rc)
		return rc;
	if (ibs_name_map_has_names(files->names) &&
	    !ibs_name_map_has_names(names)) {
		ibs_name_map_destroy(names);
		return ibs_fail(err, ENODATA,
				"%s has no names any more: write it again, or "
				"restart to do without them",
				path);
	}
	ibs_name_map_destroy(files->names);
	files->names = names;
	return 0;
}

static void release_names(struct ibs_watched_files *files)
{
	ibs_name_map_destroy(files->names);
}

static int load_expected(struct ibs_watched_files *files, const char *path,
			 struct ibs_error *err)
{
	struct ibs_plan plan;
	int rc = ibs_plan_load(path, &plan, err);

	if (rc)
		return rc;
	ibs_plan_release(&files->next_plan);
	files->next_plan = plan;
	return 0;
}

static void release_expected(struct ibs_watched_files *files)
{
	ibs_plan_release(&files->plan);
	ibs_plan_release(&files->next_plan);
}

static int load_keys(struct ibs_watched_keys *watched, enum ibs_key_kind kind,
		     const char *path, struct ibs_error *err)
{
	struct ibs_keys keys;
	int rc = ibs_key_file_load(path, kind, &keys, err);

	if (rc)
		return rc;
	watched->changes += !ibs_keys_equal(&watched->keys, &keys);
	ibs_keys_release(&watched->keys);
	watched->keys = keys;
	return 0;
}

static int load_mkeys(struct ibs_watched_files *files, const char *path,
		      struct ibs_error *err)
{
	return load_keys(&files->mkeys, IBS_M_KEY, path, err);
}

static void release_mkeys(struct ibs_watched_files *files)
{
	ibs_keys_release(&files->mkeys.keys);
}

static int load_vs_keys(struct ibs_watched_files *files, const char *path,
			struct ibs_error *err)
{
	return load_keys(&files->vs_keys, IBS_VS_KEY, path, err);
}

static void release_vs_keys(struct ibs_watched_files *files)
{
	ibs_keys_release(&files->vs_keys.keys);
}

#define OPTION(member) offsetof(struct ibs_options, member)

static const struct {
	size_t option;
	/* After a failure, what was loaded before is still in force. */
	int (*load)(struct ibs_watched_files *files, const char *path,
		    struct ibs_error *err);
	void (*release)(struct ibs_watched_files *files);
} table[] = {
	{ OPTION(node_name_map), load_names, release_names },
	{ OPTION(expected_topology), load_expected, release_expected },
	{ OPTION(mkey_file), load_mkeys, release_mkeys },
	{ OPTION(vs_key_file), load_vs_keys, release_vs_keys },
};

static_assert(IBS_ARRAY_SIZE(table) <= IBS_MAX_WATCHED_FILES,
	      "each file needs a stamp");

static const char *path_of(const struct ibs_options *options, size_t file)
{
	return *(char *const *)((const char *)options + table[file].option);
}

bool ibs_file_has_changed(const char *path, struct stat *stamp)
{
	struct stat before = *stamp;

	if (stat(path, stamp))
		*stamp = (struct stat){ 0 };
	return stamp->st_ino != before.st_ino ||
	       stamp->st_size != before.st_size ||
	       stamp->st_ctim.tv_sec != before.st_ctim.tv_sec ||
	       stamp->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

bool ibs_file_is_fresh(const struct stat *stamp,
		       const struct ibs_context *context)
{
	int64_t now_ns = ibs_time_ns(context) + ibs_epoch_ns(context);

	return now_ns / IBS_NS_PER_S - stamp->st_mtime <= 1;
}

int ibs_watched_files_load(struct ibs_watched_files *files,
			   const struct ibs_options *options,
			   struct ibs_error *err)
{
	int rc = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(table) && !rc; i++) {
		const char *path = path_of(options, i);

		if (!path)
			continue;
		ibs_file_has_changed(path, &files->stamps[i]);
		rc = table[i].load(files, path, err);
	}
	return rc;
}

bool ibs_watched_files_refresh(struct ibs_watched_files *files,
			       const struct ibs_context *context)
{
	bool replaced = false;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(table); i++) {
		const char *path = path_of(context->options, i);
		struct ibs_error err;

		if (!path || !ibs_file_has_changed(path, &files->stamps[i]))
			continue;

		int rc = table[i].load(files, path, &err);

		if (rc)
			ibs_log(context->hooks, IBS_LOG_WARNING,
				"%s; the previous version stays in force",
				err.text);
		else
			ibs_log(context->hooks, IBS_LOG_INFO, "read %s again",
				path);
		if (rc == -ENOMEM)
			files->stamps[i] = (struct stat){ 0 };
		replaced |= !rc;
	}
	return replaced;
}

void ibs_watched_files_release(struct ibs_watched_files *files)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(table); i++)
		table[i].release(files);
}

static const char *find_name(const void *map, uint64_t guid)
{
	return ibs_name_map_find(map, guid);
}

struct ibs_namer ibs_watched_files_namer(const struct ibs_watched_files *files)
{
	return (struct ibs_namer){ find_name, files->names };
}

void ibs_watched_files_name(const struct ibs_watched_files *files,
			    struct ibs_fabric *fabric)
{
	ibs_name_nodes(fabric, files->names);
	fabric->namings++;
}
