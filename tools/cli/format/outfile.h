/*
 * A file that appears whole or not at all: a running agent may be watching the
 * topology that is being saved.
 */
#ifndef IBS_OUTFILE_H
#define IBS_OUTFILE_H

#include <stdio.h>

#include "ibsweep.h"

struct ibs_outfile {
	FILE *stream;
	const char *name;
	char *target, *draft; /* NULL when it is written directly */
};

/* NULL and "-" are standard output. Close it only if this succeeds. */
int ibs_outfile_open(struct ibs_outfile *file, const char *path,
		     struct ibs_error *err);

/* Puts the file in place, unless @rc is an error. Returns the first error. */
int ibs_outfile_close(struct ibs_outfile *file, int rc, struct ibs_error *err);

#endif
