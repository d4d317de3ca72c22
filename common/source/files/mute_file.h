/* A file of mutes, one to a line. docs/muting.md describes it. */
#ifndef IBS_FILES_MUTE_FILE_H
#define IBS_FILES_MUTE_FILE_H

#include <stddef.h>

#include "base/error.h"
#include "base/hooks.h"
#include "model/mute_list.h"

/*
 * Fills the empty @list, and leaves it empty on failure. A bad line is no
 * failure: it is logged as a warning, and left out.
 */
int ibs_mute_file_load(const char *path, struct ibs_mute_list *list,
		       const struct ibs_hooks *hooks, struct ibs_error *err);

/* The same for a file in memory, which messages call @name. */
int ibs_mute_file_parse(const char *name, const void *bytes, size_t size,
			struct ibs_mute_list *list,
			const struct ibs_hooks *hooks, struct ibs_error *err);

#endif
