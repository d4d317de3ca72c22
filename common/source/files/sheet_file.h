/* Reads an installer's sheet: CSV, or the NDT of NVIDIA's UFM. */
#ifndef IBS_FILES_SHEET_FILE_H
#define IBS_FILES_SHEET_FILE_H

#include <stddef.h>

#include "model/plan.h"

/* So many lines that are not empty may be above the heading row. */
#define IBS_MAX_TITLE_LINES 200

/*
 * Returns 1 and sets the sheet of @plan, which is all zero; 0 if the file has
 * no heading row; or an error that names the file as @name, and the line.
 */
int ibs_sheet_parse(const char *name, const void *bytes, size_t size,
		    struct ibs_plan *plan, struct ibs_error *err);

#endif
