/* What a field is called in Prometheus. Every route takes its names from here.
 */
#ifndef IBS_PROMETHEUS_METRIC_H
#define IBS_PROMETHEUS_METRIC_H

#include "output/catalogue.h"

/* For a record's name, a field's of up to 255 bytes, and a suffix. */
#define IBS_METRIC_NAME_SIZE 320

struct ibs_metric {
	char name[IBS_METRIC_NAME_SIZE];
	size_t name_length;
	char help[320];	  /* needs no escaping */
	const char *type; /* "counter", "gauge" or "untyped" */
	enum ibs_type held_as;
	double per_unit; /* how many of the field's unit make one of its own */
	bool rare;
};

/* The fields that only Prometheus has. */
extern const struct ibs_field ibs_info_field, ibs_timestamp_field;

/* @field is not text. The result borrows nothing from it. */
void ibs_metric_describe(struct ibs_metric *metric,
			 const struct ibs_record_def *def,
			 const struct ibs_field *field);

/* Whether the fields of @def are named after a driver's files. */
static inline bool ibs_has_driver_fields(const struct ibs_record_def *def)
{
	return !def->groups[0].count;
}

#endif
