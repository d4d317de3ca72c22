/*
 * Tells counts from values that no link could have counted. A ConnectX-7 has
 * been seen to give 2^64-40. Such a value is unknown, and the counter's account
 * waits at its last sound reading.
 */
#ifndef IBS_LEDGER_DOUBT_H
#define IBS_LEDGER_DOUBT_H

#include "model/end.h"

enum ibs_credence {
	IBS_SOUND,
	IBS_UNSOUND,
	/* It has kept to its jump for so long that it counts on from there. */
	IBS_NEW_ORIGIN,
};

/* Two readings of one counter. */
struct ibs_step {
	uint64_t last, raw;
	int64_t last_ns, now_ns;
	bool possible; /* as a value, whatever came before */
	double most_per_s;
};

/* Judges the later reading. @doubt carries on from call to call. */
enum ibs_credence ibs_doubt_update(struct ibs_doubt *doubt,
				   const struct ibs_step *step);

/* The counters in the reading of @end that are not to be believed. */
uint32_t ibs_doubt_reading(struct ibs_end *end);

#endif
