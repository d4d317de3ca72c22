/* The fields that ib_port and ib_hca have in common. */
#ifndef IBS_END_FIELDS_H
#define IBS_END_FIELDS_H

#include "model/digest.h"
#include "output/record.h"

enum ibs_link_field {
	IBS_FIELD_UP,
	IBS_FIELD_REACHABLE,
	IBS_FIELD_STATE,
	IBS_FIELD_PHYS_STATE,
	IBS_FIELD_LID,
	IBS_FIELD_WIDTH,
	IBS_FIELD_SPEED,
	IBS_FIELD_RATE,
	IBS_FIELD_SATURATED,
	IBS_LINK_FIELD_COUNT,
};

extern const struct ibs_field ibs_link_fields[IBS_LINK_FIELD_COUNT];
extern const struct ibs_field ibs_counter_fields[IBS_COUNTER_COUNT];
extern const struct ibs_field ibs_derived_fields[IBS_DERIVED_COUNT];
extern const struct ibs_field ibs_peak_fields[IBS_PEAK_COUNT];

#define IBS_END_GROUPS                                     \
	{ ibs_link_fields, IBS_LINK_FIELD_COUNT },         \
		{ ibs_counter_fields, IBS_COUNTER_COUNT }, \
		{ ibs_derived_fields, IBS_DERIVED_COUNT }, \
	{                                                  \
		ibs_peak_fields, IBS_PEAK_COUNT            \
	}

/*
 * Adds all of them that @end knows: all but "reachable" and "lid". Here @end is
 * what ibs_end_digested() gives.
 */
void ibs_record_end(struct ibs_record *record, const struct ibs_end *end,
		    enum ibs_detail detail);

/* Adds only its rates and their peaks. */
void ibs_record_rates(struct ibs_record *record, const struct ibs_end *end);

/* How long its next record may take, beyond a sweep. */
int64_t ibs_end_period_ns(const struct ibs_end *end,
			  const struct ibs_options *options);

/* When @end was read in this sweep, or else @otherwise_ns. */
int64_t ibs_end_time_ns(const struct ibs_end *end, int64_t otherwise_ns);

#endif
