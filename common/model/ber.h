/*
 * Bit error rates over a sliding window, from a port's physical counters. The
 * firmware's own rates are not used: they average since the last clear, which
 * may be months ago, and so hide a new fault.
 */
#ifndef IBS_MODEL_BER_H
#define IBS_MODEL_BER_H

#include <stdbool.h>

#include "base/util.h"

#define IBS_PORT_LANES 4
#define IBS_BER_SLOTS 4

enum ibs_ber_kind {
	IBS_BER_RAW,	   /* before FEC */
	IBS_BER_EFFECTIVE, /* after FEC */
	IBS_BER_SYMBOL,	   /* after the link's retransmission too */
	IBS_BER_KIND_COUNT,
};

/* The counters of one reply. All began together, at the last clear. */
struct ibs_phy_counters {
	uint64_t clock_ms, bits;
	uint64_t errors[IBS_BER_KIND_COUNT];
	int64_t read_ns; /* 0: there is no reply */
};

struct ibs_phy_reading {
	struct ibs_phy_counters counters;
	uint64_t lane_errors[IBS_PORT_LANES];
	uint8_t kinds; /* IBS_BIT() of those that the device counts */
};

/* What was counted in some time. */
struct ibs_ber_span {
	float seconds, bits, errors[IBS_BER_KIND_COUNT];
};

/* Zero-initialise. */
struct ibs_ber {
	struct ibs_phy_counters last;
	uint64_t totals[IBS_BER_KIND_COUNT];
	struct ibs_ber_span slots[IBS_BER_SLOTS]; /* the newest first */
	/* By slot: the readings that brought symbol errors. */
	uint8_t symbol_readings[IBS_BER_SLOTS];
	/* Between the last two readings; both 0 if they make no interval. */
	float latest_s, latest_raw_errors;
	uint8_t kinds;
	bool interrupted; /* since the last reading */
};

/* Raw errors by lane, between the last two readings. */
struct ibs_lane_ber {
	uint64_t last[IBS_PORT_LANES];
	float rates[IBS_PORT_LANES]; /* NAN: unknown */
	bool primed;
};

struct ibs_ber_window {
	struct ibs_ber_span sum;
	unsigned symbol_readings;
	uint8_t kinds;
};

/* The link has been down, so what was counted says nothing of it now. */
void ibs_ber_interrupt(struct ibs_ber *ber);

/*
 * A @reading that does not follow from the last begins a new window. Returns
 * the bits of the interval that it adds, or 0.
 */
double ibs_ber_add(struct ibs_ber *ber, const struct ibs_phy_reading *reading,
		   double window_s);

/* @bits is what that returned, for a link of @width lanes. */
void ibs_lane_ber_add(struct ibs_lane_ber *lanes,
		      const struct ibs_phy_reading *reading, double bits,
		      unsigned width);

struct ibs_ber_window ibs_ber_window(const struct ibs_ber *ber,
				     double window_s);

/* NAN if the device does not count @kind, or the bits are too few. */
double ibs_ber_rate(const struct ibs_ber_window *window,
		    enum ibs_ber_kind kind);

/* "raw", "effective" or "symbol". */
const char *ibs_ber_name(enum ibs_ber_kind kind);

#endif
