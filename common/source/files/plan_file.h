/* Reads a cabling plan, in the format that its content shows. */
#ifndef IBS_FILES_PLAN_FILE_H
#define IBS_FILES_PLAN_FILE_H

#include <stddef.h>

#include "model/plan.h"

/*
 * Reads the regular file at @path, and never waits on anything else. The caller
 * releases @plan, which is all zero after an error.
 */
int ibs_plan_load(const char *path, struct ibs_plan *plan,
		  struct ibs_error *err);

/* The same, from what is left in @fd, which may be a pipe and stays open. */
int ibs_plan_read(const char *name, int fd, struct ibs_plan *plan,
		  struct ibs_error *err);

/* The same, from memory. Both call the file @name in errors. */
int ibs_plan_parse(const char *name, const void *bytes, size_t size,
		   struct ibs_plan *plan, struct ibs_error *err);

#endif
