/* The operator's files, which are read again when they change. */
#ifndef IBS_COLLECT_WATCHED_FILES_H
#define IBS_COLLECT_WATCHED_FILES_H

#include <sys/stat.h>

#include "base/hooks.h"
#include "model/fabric.h"
#include "model/options.h"

/* Zero-initialise. */
struct ibs_fabric_files {
	struct ibs_name_map *names;
	struct ibs_graph *expected;	 /* the one that the fabric was given */
	struct ibs_graph *next_expected; /* waits for the next discovery */
	uint64_t mkey;
	struct stat stamps[3];
};

/* Reads them all; a bad one is an error. */
int ibs_fabric_files_load(struct ibs_fabric_files *files,
			  const struct ibs_options *options,
			  struct ibs_error *err);

/*
 * Reads those that changed; a bad one is logged and the old one stays in force.
 * Returns whether the names changed.
 */
bool ibs_fabric_files_refresh(struct ibs_fabric_files *files,
			      const struct ibs_options *options,
			      const struct ibs_hooks *hooks);

/* Names each node of @fabric, until @files is refreshed or released. */
void ibs_fabric_files_name(const struct ibs_fabric_files *files,
			   struct ibs_fabric *fabric);

void ibs_fabric_files_release(struct ibs_fabric_files *files);

#endif
