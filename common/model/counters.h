/* A port's counters: as the hardware gave them, and as we account for them. */
#ifndef IBS_COUNTERS_H
#define IBS_COUNTERS_H

#include <assert.h>
#include <stdbool.h>

#include "base/util.h"
#include "model/counter_table.h"

#define IBS_COUNTER_ID(id, ...) id,

enum ibs_counter {
	IBS_COUNTERS(IBS_COUNTER_ID) IBS_COUNTER_COUNT
};

static_assert(IBS_COUNTER_COUNT < 32, "sets of counters have 32 bits");

#define IBS_FIRST_ERROR IBS_SYMBOL_ERRORS

static_assert(IBS_XMIT_WAIT - IBS_FIRST_ERROR == 12,
	      "the next CounterSelect bit would clear PortXmitData");

/* Sets of counters, as bit masks. */
#define IBS_TRAFFIC_COUNTERS (IBS_BIT(IBS_FIRST_ERROR) - 1)
#define IBS_CAST_COUNTERS (IBS_BIT(IBS_FIRST_ERROR) - IBS_BIT(IBS_XMIT_UNICAST))
#define IBS_ERROR_COUNTERS (IBS_BIT(IBS_XMIT_WAIT) - IBS_BIT(IBS_FIRST_ERROR))

/* The counters that indicate a bad cable at their own port. */
#define IBS_CABLE_COUNTERS                                           \
	(IBS_BIT(IBS_SYMBOL_ERRORS) | IBS_BIT(IBS_LINK_RECOVERIES) | \
	 IBS_BIT(IBS_RCV_ERRORS) | IBS_BIT(IBS_INTEGRITY_ERRORS))

/* Those that are added up by link, and in the whole fabric. */
#define IBS_LINK_COUNTERS                                            \
	(IBS_BIT(IBS_SYMBOL_ERRORS) | IBS_BIT(IBS_LINK_RECOVERIES) | \
	 IBS_BIT(IBS_LINK_DOWNS) | IBS_BIT(IBS_RCV_ERRORS) |         \
	 IBS_BIT(IBS_XMIT_DISCARDS))

#define IBS_OCTETS_PER_WORD 4

/* A counter's width in PortCounters; 0 if that attribute lacks it. */
extern const uint8_t ibs_narrow_bits[IBS_COUNTER_COUNT];

/* No link is faster, nor will be soon. */
#define IBS_FASTEST_LINK_BPS 1e13

/* Whether @raw is a count that went below zero, as 2^64-40 is. */
static inline bool ibs_count_is_negative(uint64_t raw)
{
	return raw >> 60 == 0xf;
}

/* Traffic may fill its 64 bits in time. No link counts 2^60 errors. */
static inline bool ibs_counter_possible(enum ibs_counter counter, uint64_t raw)
{
	if (counter < IBS_FIRST_ERROR)
		return !ibs_count_is_negative(raw);
	return !(raw >> (IBS_BIT(counter) & IBS_ERROR_COUNTERS ? 60 : 63));
}

/* What a source read in one sweep. Traffic and errors may take a MAD each. */
struct ibs_reading {
	uint64_t raw[IBS_COUNTER_COUNT];
	int64_t traffic_ns, errors_ns; /* monotonic; errors include the wait */
	uint32_t present;
	uint32_t wide; /* those that have 64 bits, not ibs_narrow_bits */
};

static inline void ibs_reading_set(struct ibs_reading *reading,
				   enum ibs_counter counter, uint64_t raw,
				   bool wide)
{
	reading->raw[counter] = raw;
	reading->present |= IBS_BIT(counter);
	reading->wide &= ~IBS_BIT(counter);
	reading->wide |= (uint32_t)wide << counter;
}

/* One counter's account. The total never falls. */
struct ibs_tally {
	uint64_t total, last_raw;
};

/* Of analysis/ledger/doubt.h. Zero-initialise. */
struct ibs_doubt {
	uint64_t raw;	  /* a value that is not believed; 0: none */
	int64_t sound_ns; /* the last reading that was */
};

struct ibs_narrow_counter {
	uint32_t raw, last;
	/* Counts that the wide one has yet to show; below 0, the reverse. */
	int64_t lead;
};

/* The errors and the wait in PortCounters, of a port that has wide ones too. */
struct ibs_narrow_copy {
	struct ibs_narrow_counter counters[IBS_COUNTER_COUNT - IBS_FIRST_ERROR];
	/* From the source, with each raw. */
	uint32_t present;
	bool is_newer; /* than the wide reply */
	/* From analysis/ledger/both_widths.h. */
	uint32_t primed, wide_fails;
};

enum ibs_derived {
	IBS_XMIT_BPS,
	IBS_RCV_BPS,
	IBS_XMIT_UTILIZATION,
	IBS_RCV_UTILIZATION,
	IBS_LOSS_RATIO,
	IBS_STALL_RATIO,
	IBS_DERIVED_COUNT,
};

/* A port's account, kept by analysis/ledger/ledger.h. Zero-initialise. */
struct ibs_meter {
	struct ibs_tally tallies[IBS_COUNTER_COUNT];
	int64_t traffic_ns, errors_ns; /* of the last reading */
	int64_t wait_cleared_ns;       /* when we last cleared the wait */
	uint32_t primed, wide;	       /* counters ever read, and their width */
	uint32_t timed; /* those whose last_raw dates from the times above */
	uint8_t data_octets; /* in a unit of data, unless that is a word */

	/* The rest describes the latest sweep alone. */
	uint32_t present;   /* were read */
	uint32_t risen;	    /* rose */
	uint32_t exact;	    /* have a rise, or none, that is no lower bound */
	uint32_t saturated; /* are at their limit */
	float errors_s;	    /* the time that the rise of the errors took */
			    /* Capped; 0 where unknown. */
	uint32_t packets_sent, error_rises[IBS_XMIT_WAIT - IBS_FIRST_ERROR];
	double derived[IBS_DERIVED_COUNT]; /* NAN where unknown */
};

/* What @count of a data counter's units come to. */
static inline uint64_t ibs_data_octets(const struct ibs_meter *meter,
				       uint64_t count)
{
	return count *
	       (meter->data_octets ? meter->data_octets : IBS_OCTETS_PER_WORD);
}

static inline double ibs_data_bits(const struct ibs_meter *meter,
				   uint64_t count)
{
	return (double)count * (double)ibs_data_octets(meter, 1) * 8;
}

/* The counters that began again in the latest sweep: cleared, or new to us. */
static inline uint32_t ibs_meter_begun_again(const struct ibs_meter *meter)
{
	return meter->present & ~meter->exact & ~meter->saturated;
}

/* Whether errors were counted in the latest sweep, or a counter began again. */
static inline bool ibs_meter_has_news(const struct ibs_meter *meter)
{
	return (meter->risen & IBS_ERROR_COUNTERS) ||
	       ibs_meter_begun_again(meter);
}

/* How much one of IBS_ERROR_COUNTERS rose in the latest sweep. */
static inline uint32_t ibs_error_rise(const struct ibs_meter *meter,
				      enum ibs_counter counter)
{
	return meter->error_rises[counter - IBS_FIRST_ERROR];
}

#endif
