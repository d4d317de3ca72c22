#include "collect/watched_files.h"

#include <stdio.h>

#include "base/text.h"
#include "source/files/mkey.h"
#include "source/files/name_map.h"
#include "source/files/topology_file.h"

enum file {
	NAMES,
	EXPECTED,
	MKEY,
	FILE_COUNT
};

static const char *path_of(const struct ibs_options *options, enum file file)
{
	const char *paths[FILE_COUNT] = { options->node_name_map,
					  options->expected_topology,
					  options->mkey_file };

	return paths[file];
}

/* Takes a new stamp. A file that is missing has one of zeros. */
static bool has_changed(const char *path, struct stat *stamp)
{
	struct stat before = *stamp;

	if (stat(path, stamp))
		*stamp = (struct stat){ 0 };
	return stamp->st_ino != before.st_ino ||
	       stamp->st_size != before.st_size ||
	       stamp->st_ctim.tv_sec != before.st_ctim.tv_sec ||
	       stamp->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

/* An export that failed, or has only begun, must not rename every series. */
static int load_names(struct ibs_fabric_files *files, const char *path,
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

static int load(struct ibs_fabric_files *files, enum file file,
		const char *path, struct ibs_error *err)
{
	struct ibs_graph *graph = NULL;
	int rc;

	if (file == MKEY)
		return ibs_mkey_load(path, &files->mkey, err);
	if (file == NAMES)
		return load_names(files, path, err);
	rc = ibs_topology_load(path, &graph, err);
	if (!rc) {
		ibs_graph_destroy(files->next_expected);
		files->next_expected = graph;
	}
	return rc;
}

int ibs_fabric_files_load(struct ibs_fabric_files *files,
			  const struct ibs_options *options,
			  struct ibs_error *err)
{
	int rc = 0;

	for (int file = 0; file < FILE_COUNT && !rc; file++) {
		const char *path = path_of(options, file);

		if (!path)
			continue;
		has_changed(path, &files->stamps[file]);
		rc = load(files, file, path, err);
	}
	return rc;
}

bool ibs_fabric_files_refresh(struct ibs_fabric_files *files,
			      const struct ibs_options *options,
			      const struct ibs_hooks *hooks)
{
	bool renamed = false;

	for (int file = 0; file < FILE_COUNT; file++) {
		const char *path = path_of(options, file);
		struct stat *stamp = &files->stamps[file];
		struct ibs_error err;

		if (!path || !has_changed(path, stamp))
			continue;

		int rc = load(files, file, path, &err);

		if (rc)
			ibs_log(hooks, IBS_LOG_WARNING,
				"%s; the previous version stays in force",
				err.text);
		else
			ibs_log(hooks, IBS_LOG_INFO, "read %s again", path);
		if (rc == -ENOMEM)
			*stamp = (struct stat){ 0 };
		renamed |= !rc && file == NAMES;
	}
	return renamed;
}

void ibs_fabric_files_name(const struct ibs_fabric_files *files,
			   struct ibs_fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->graph->node_count; i++) {
		const struct ibs_node *node = &fabric->graph->nodes[i];
		const char *name = ibs_name_map_find(files->names, node->guid);

		if (!name || !*name)
			name = node->description;
		if (!*name)
			name = ibs_text_guid(fabric->nodes[i].guid_text,
					     node->guid);
		fabric->nodes[i].name = name;
	}
}

void ibs_fabric_files_release(struct ibs_fabric_files *files)
{
	ibs_name_map_destroy(files->names);
	ibs_graph_destroy(files->expected);
	ibs_graph_destroy(files->next_expected);
}
