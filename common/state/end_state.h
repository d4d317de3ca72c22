/* What is kept of one end of a link, of the fabric or of this host. */
#ifndef IBS_STATE_END_STATE_H
#define IBS_STATE_END_STATE_H

#include "model/end.h"
#include "state/member.h"

/* For an array of struct ibs_tally. */
extern const struct ibs_codec ibs_tallies_codec;

/* For a struct ibs_recent, whose window is this member of the options. */
extern const struct ibs_codec ibs_recent_codec;
#define IBS_RECENT(key, member, window)           \
	IBS_MEMBER(key, ibs_recent_codec, member, \
		   offsetof(struct ibs_options, window))

/* Adds to the current line, and then the lines that belong to @end. */
void ibs_end_save(struct ibs_state_writer *writer, const struct ibs_end *end);

/* From that first line. */
void ibs_end_restore(struct ibs_state_reader *reader, struct ibs_end *end);

/* From any later line; one that is not its own is ignored. */
void ibs_end_restore_more(struct ibs_state_reader *reader, struct ibs_end *end);

extern const struct ibs_member ibs_trend_members[];

#endif
