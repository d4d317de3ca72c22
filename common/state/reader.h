/*
 * Goes through the text of a state file, line by line. The first failure is
 * kept, and ends the lines.
 */
#ifndef IBS_STATE_READER_H
#define IBS_STATE_READER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "model/options.h"

#define IBS_STATE_MAX_LINE 16384
#define IBS_STATE_MAX_KEYS 128

/* Zero it, and set the members before the blank line. */
struct ibs_state_reader {
	const struct ibs_options *options;
	int64_t now_ns;
	bool local;	     /* it is for the host source */
	const char *boot_id; /* of this boot; "" if it is unknown */

	/* -ENOMEM, -EBADMSG, -EPROTO (newer) or -EMEDIUMTYPE (other source). */
	int rc;
	struct ibs_error why;
	int64_t saved_ns; /* not after now_ns; negative if before the boot */
	bool booted;	  /* since then */

	const char *first, *next; /* lines */
	unsigned number;

	/* The current line. */
	char record[IBS_STATE_MAX_LINE];
	const char *keys[IBS_STATE_MAX_KEYS], *values[IBS_STATE_MAX_KEYS];
	unsigned key_count;
};

/*
 * Checks the version, checksum and source of the @length bytes at @text, which
 * a NUL follows. It changes and borrows them. Returns the reader's rc.
 */
int ibs_state_open(struct ibs_state_reader *reader, char *text, size_t length,
		   int64_t epoch_offset_ns);

/* Goes back to before the first record. */
void ibs_state_rewind(struct ibs_state_reader *reader);

/* Goes to the next line. Returns false at the end, or after a failure. */
bool ibs_state_next(struct ibs_state_reader *reader);

bool ibs_state_is(const struct ibs_state_reader *reader, const char *record);

/* The value of @key in the current line, or NULL. */
const char *ibs_state_value(const struct ibs_state_reader *reader,
			    const char *key);

/* The same as a number of at most @limit; 0 if it is absent. */
uint64_t ibs_state_number(struct ibs_state_reader *reader, const char *key,
			  uint64_t limit);

/* These read one part of a value, and move *@at past it. */
uint64_t ibs_state_take_number(struct ibs_state_reader *reader, const char **at,
			       uint64_t limit);
int64_t ibs_state_take_age(struct ibs_state_reader *reader, const char **at);
bool ibs_state_take_char(const char **at, char character);

/* The current line is wrong, or memory has run out. */
void ibs_state_reject(struct ibs_state_reader *reader, const char *problem);
void ibs_state_starve(struct ibs_state_reader *reader);

/* calloc() of one item, which calls the latter if it fails. */
void *ibs_state_allocate(struct ibs_state_reader *reader, size_t size);

#endif
