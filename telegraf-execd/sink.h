/*
 * Standard output: whole lines in large writes, and no write that could keep
 * the program from exiting.
 */
#ifndef IBS_SINK_H
#define IBS_SINK_H

#include "ibsweep.h"
#include "triggers.h"

struct ibs_sink {
	struct ibs_triggers *triggers;
	int fd;
	bool is_file;
	int pipe_size; /* 0 if it is not a pipe */
	size_t used;
	char buffer[128 * 1024];
};

/*
 * Moves standard output to a descriptor of its own and puts standard error in
 * its place, since the InfiniBand libraries print there at times.
 */
int ibs_sink_open(struct ibs_sink *sink, struct ibs_triggers *triggers,
		  struct ibs_error *err);

/* These return -ECANCELED when the program must exit, or the write's error. */
ibs_visitor ibs_sink_put;
ibs_line_taker ibs_sink_put_line;
int ibs_sink_flush(struct ibs_sink *sink);

#endif
