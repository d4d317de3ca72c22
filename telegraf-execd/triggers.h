/* What tells the program to sweep or to exit: input, signals, a timer. */
#ifndef IBS_TRIGGERS_H
#define IBS_TRIGGERS_H

#include <stdbool.h>
#include <stdint.h>

#include "ibsweep.h"

struct ibs_triggers {
	int input_fd; /* -1 if it is not watched, or no longer */
	int signal_fd;
	bool pending; /* pending triggers are merged */
	int64_t interval_ns, due_ns;
	int64_t exit_ns; /* when to abandon work; INT64_MAX until asked */
};

/*
 * Blocks the signals and takes them from a descriptor, so that none interrupts
 * a MAD. Call it first: a trigger that came before would end the process.
 */
int ibs_triggers_open(struct ibs_triggers *triggers, struct ibs_error *err);

/* Adds standard input and, unless @interval_s is 0, a timer that is due now. */
void ibs_triggers_listen(struct ibs_triggers *triggers, double interval_s);

/* Waits. Returns true for a sweep, false if the program must exit. */
bool ibs_triggers_next(struct ibs_triggers *triggers);

/* Whether the current work must be abandoned. Does not wait. */
bool ibs_triggers_stop(struct ibs_triggers *triggers);

/* Waits until @fd is writable. Returns false if the program must exit. */
bool ibs_triggers_await_room(struct ibs_triggers *triggers, int fd);

#endif
