/*
 * What a port has done since its last record, under the option port-interval.
 * analysis/track/digests.h keeps it.
 */
#ifndef IBS_MODEL_DIGEST_H
#define IBS_MODEL_DIGEST_H

#include "model/end.h"

enum ibs_peak {
	IBS_XMIT_PEAK,
	IBS_RCV_PEAK,
	IBS_STALL_PEAK,
	IBS_PEAK_COUNT,
};

/* Of the sweeps in which each value was known. Zero is no sweep. */
struct ibs_sums {
	struct {
		double amount, weight;
	} means[IBS_DERIVED_COUNT];
	double peaks[IBS_PEAK_COUNT];
	/* IBS_BIT() of the means. Spoilt: a sweep was too much to measure. */
	uint16_t known, spoilt;
	uint32_t read, saturated; /* counters, as in the meter */
};

/* Why a port should be written before its turn; the later is more urgent. */
enum ibs_news_of_port {
	IBS_PORT_CALM,
	IBS_PORT_NEW,
	IBS_PORT_ERRS,
	IBS_PORT_CHANGED,
};

struct ibs_digest {
	struct ibs_sums sums;
	/* The meter's, after the sweep before. */
	uint64_t data_totals[2];
	int64_t traffic_ns, rate_bps;

	int64_t turn_ns, last_turn_ns;
	/* As they were at the last look. */
	uint64_t tags, link;
	uint8_t reach;
	bool flagged;

	uint8_t news;	   /* enum ibs_news_of_port, since its last record */
	bool wanted;	   /* by the detail level, likewise */
	bool details_owed; /* since its last turn */
	/* These describe the latest sweep alone. */
	bool ends;	    /* the sums begin again after it */
	bool written;	    /* and it was wanted */
	bool sudden;	    /* it has news, and not only its turn */
	bool backpressured; /* in any of the sweeps */
};

/* Takes the latest sweep of @end as the start of its digest. */
void ibs_digest_begin(struct ibs_end *end);

/* Adds the latest sweep of @end to its digest. */
void ibs_digest_add(struct ibs_end *end);

/* @end as its record shows it: with means, if it has a digest. */
struct ibs_end ibs_end_digested(const struct ibs_end *end);

/* Of an end that is digested; NAN if it has no digest, or no such mean. */
double ibs_end_peak(const struct ibs_end *end, enum ibs_peak peak);

/* Whether @end has a record in this sweep; if it has no digest, @otherwise. */
static inline bool ibs_end_is_written(const struct ibs_end *end, bool otherwise)
{
	return end->digest ? end->digest->written : otherwise;
}

#endif
