/* Builds the text of a state file in memory. See docs/state-format.md. */
#ifndef IBS_STATE_WRITER_H
#define IBS_STATE_WRITER_H

#include <stdbool.h>
#include <stddef.h>

#include "model/options.h"

#define IBS_STATE_MAGIC "ibsweep-state"
#define IBS_STATE_VERSION 1

/* The word for it on the line "saved". */
static inline const char *ibs_state_source(bool local)
{
	return local ? "host" : "fabric";
}

/* Zero it, and set the members before the blank line. */
struct ibs_state_writer {
	const struct ibs_options *options;
	int64_t now_ns;	     /* times are written as ages at this moment */
	bool local;	     /* it is of the host source */
	const char *boot_id; /* "" if it is unknown */

	char *text;
	uint32_t length, capacity;
	bool out_of_memory;
};

/* Writes the first line. @epoch_offset_ns makes a time stamp of now_ns. */
void ibs_state_begin(struct ibs_state_writer *writer, int64_t epoch_offset_ns);

/* Ends a line, and begins the next with the name of its @record. */
void ibs_state_add_record(struct ibs_state_writer *writer, const char *record);

/* Adds " KEY=", for one of the values below to follow. */
void ibs_state_add_key(struct ibs_state_writer *writer, const char *key);

void ibs_state_add_char(struct ibs_state_writer *writer, char character);
void ibs_state_add_number(struct ibs_state_writer *writer, uint64_t number);
void ibs_state_add_age(struct ibs_state_writer *writer, int64_t when_ns);

/* Writes blanks, control codes and '%' as %XX. */
void ibs_state_add_text(struct ibs_state_writer *writer, const char *text);

/* Adds the checksum. Returns 0 or -ENOMEM; free the text either way. */
int ibs_state_finish(struct ibs_state_writer *writer);

#endif
