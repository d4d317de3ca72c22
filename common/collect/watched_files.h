/* The operator's files, which are read again when they change. */
#ifndef IBS_COLLECT_WATCHED_FILES_H
#define IBS_COLLECT_WATCHED_FILES_H

#include <sys/stat.h>

#include "model/backend.h"
#include "model/fabric.h"
#include "model/keys.h"

#define IBS_MAX_WATCHED_FILES 8

struct ibs_watched_keys {
	struct ibs_keys keys;
	uint32_t changes; /* how often a reading has brought other keys */
};

/* Zero-initialise. */
struct ibs_watched_files {
	struct ibs_name_map *names;
	struct ibs_plan plan;	   /* the one that the fabric was given */
	struct ibs_plan next_plan; /* waits for the next discovery */
	struct ibs_watched_keys mkeys, vs_keys;
	struct stat stamps[IBS_MAX_WATCHED_FILES];
};

/* Takes a new @stamp. A file that is missing has one of zeros. */
bool ibs_file_has_changed(const char *path, struct stat *stamp);

/* Whether it was written so lately that it may still be growing. */
bool ibs_file_is_fresh(const struct stat *stamp,
		       const struct ibs_context *context);

/* Reads them all; a bad one is an error. */
int ibs_watched_files_load(struct ibs_watched_files *files,
			   const struct ibs_options *options,
			   struct ibs_error *err);

/*
 * Reads those that changed; a bad one is logged and the old one stays in force.
 * Returns whether any was replaced.
 */
bool ibs_watched_files_refresh(struct ibs_watched_files *files,
			       const struct ibs_context *context);

/* The name map, until @files is refreshed or released. */
struct ibs_namer ibs_watched_files_namer(const struct ibs_watched_files *files);

/* Names each node of @fabric, until @files is refreshed or released. */
void ibs_watched_files_name(const struct ibs_watched_files *files,
			    struct ibs_fabric *fabric);

void ibs_watched_files_release(struct ibs_watched_files *files);

#endif
