/*
 * A file for node_exporter's textfile collector. It is whole whenever it is
 * there, and goes when its writer ends, fails or hangs. One per process.
 */
#ifndef IBS_TEXTFILE_H
#define IBS_TEXTFILE_H

#include "ibsweep.h"

struct ibs_textfile {
	const char *path;
	char *draft;
	int lock_fd;
	unsigned life_s;
};

/*
 * Claims @path and removes what a killed predecessor has left. Each version is
 * removed unless the next comes within @life_s. Close it only if this succeeds.
 */
int ibs_textfile_open(struct ibs_textfile *file, const char *path,
		      double life_s, struct ibs_error *err);

int ibs_textfile_replace(struct ibs_textfile *file,
			 const struct ibs_board *board, struct ibs_error *err);

void ibs_textfile_close(struct ibs_textfile *file);

/* Writes to the FILE that is its context. */
ibs_line_taker ibs_print_line;

#endif
