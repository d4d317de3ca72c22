/* A file of mutes, one to a line. docs/muting.md describes it. */
#ifndef IBS_FILES_MUTE_FILE_H
#define IBS_FILES_MUTE_FILE_H

#include <stddef.h>

#include "base/error.h"
#include "base/hooks.h"
#include "model/mute_list.h"

#define IBS_MAX_MUTE_FILE_MIB 16
/* The wrong file altogether must not flood the log. */
#define IBS_MAX_MUTES_NAMED 100

/*
 * Fills the empty @list, and leaves it empty on failure. A bad line is no
 * failure: it is logged as a warning, and left out. Messages call the file
 * @name.
 */
int ibs_mute_file_parse(const char *name, const void *bytes, size_t size,
			struct ibs_mute_list *list,
			const struct ibs_hooks *hooks, struct ibs_error *err);

#endif
