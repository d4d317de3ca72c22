/*
 * Reading a card's file in sysfs is a command to its firmware. If that has
 * hung, the kernel waits for a minute or more, and no signal ends the wait. So
 * a card is read on a thread, the reader, while the caller waits. If one read
 * overruns, the caller leaves the reader in it and takes a new one.
 *
 * A reader is left only between ibs_reader_enter() and ibs_reader_leave(), and
 * then never returns to its job. So a job may use the caller's data without a
 * lock, except between those two.
 */
#ifndef IBS_SYSFS_READER_H
#define IBS_SYSFS_READER_H

#include "model/backend.h"

/* For struct ibs_backend. */
int ibs_reader_run(void *self, const struct ibs_context *context,
		   const struct ibs_card_job *job);
void ibs_reader_end_all(void *self, struct ibs_readers *readers);

/* The rest is for jobs. On any other thread it does nothing. */

/* Around a call that may hang. */
void ibs_reader_enter(void);
/* If the reader was left, calls @undo, unless NULL, and does not return. */
void ibs_reader_leave(void (*undo)(void *what), void *what);

/* A reader that was left closes what it holds. False: it can hold no more. */
bool ibs_reader_hold(int fd);
void ibs_reader_drop(int fd);

#endif
