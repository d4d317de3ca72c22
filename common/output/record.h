/* One record on its way to a frontend. */
#ifndef IBS_RECORD_H
#define IBS_RECORD_H

#include <assert.h>
#include <math.h>

#include "base/text.h"
#include "output/catalogue.h"

#define IBS_MAX_VALUES 256

struct ibs_value {
	const struct ibs_field *field;
	union {
		int64_t integer; /* IBS_TOTAL, never negative; IBS_INTEGER */
		uint64_t raw;	 /* IBS_UNSIGNED */
		double real;
		const char *text;
	};
};

/* It and its strings last until the visitor returns. */
struct ibs_record {
	const struct ibs_record_def *def;
	int64_t time_ns; /* of its own reading, since 1970 */
	/* The next may take this long, and a sweep more; 0: just a sweep. */
	int64_t period_ns;
	/* Printable UTF-8 and never empty; NULL where it has no such tag. */
	const char *tags[IBS_TAG_COUNT];
	bool notify;	  /* an event that should also wake somebody */
	bool notify_only; /* nothing else: the event was or is written apart */
	const struct ibs_finding *finding; /* that it tells of, or NULL */
	unsigned count;			   /* of values; at least one */
	struct ibs_value values[IBS_MAX_VALUES];

	char tag_text[IBS_TAG_COUNT][IBS_GUID_TEXT_SIZE];
};

/* Returns 0 to go on; anything else ends the walk, which returns it. */
typedef int ibs_visitor(void *context, const struct ibs_record *record);

/* The value of the field called @name, or NULL. */
const struct ibs_value *ibs_record_find(const struct ibs_record *record,
					const char *name);

/* The rest is for the core, to fill a record in. */

void ibs_record_begin(struct ibs_record *record,
		      const struct ibs_record_def *def, int64_t time_ns);
void ibs_record_tag_number(struct ibs_record *record, enum ibs_tag tag,
			   unsigned number);
void ibs_record_tag_guid(struct ibs_record *record, enum ibs_tag tag,
			 uint64_t guid);

static inline struct ibs_value *ibs_record_add(struct ibs_record *record,
					       const struct ibs_field *field)
{
	assert(record->count < IBS_MAX_VALUES);
	record->values[record->count].field = field;
	return &record->values[record->count++];
}

static inline void ibs_record_integer(struct ibs_record *record,
				      const struct ibs_field *field,
				      int64_t value)
{
	assert(field->type == IBS_INTEGER);
	ibs_record_add(record, field)->integer = value;
}

/* For the many values that are 0 only when they are unknown. */
static inline void ibs_record_nonzero(struct ibs_record *record,
				      const struct ibs_field *field,
				      int64_t value)
{
	if (value)
		ibs_record_integer(record, field, value);
}

/* InfluxDB 1.x refuses integers of 2^63 and more. */
static inline void ibs_record_total(struct ibs_record *record,
				    const struct ibs_field *field,
				    uint64_t total)
{
	assert(field->type == IBS_TOTAL);
	ibs_record_add(record, field)->integer = (int64_t)(total & INT64_MAX);
}

/* Leaves NAN out. */
static inline void ibs_record_real(struct ibs_record *record,
				   const struct ibs_field *field, double value)
{
	assert(field->type == IBS_REAL);
	if (isfinite(value))
		ibs_record_add(record, field)->real = value;
}

/* Leaves NULL and "" out. */
static inline void ibs_record_text(struct ibs_record *record,
				   const struct ibs_field *field,
				   const char *text)
{
	assert(field->type == IBS_TEXT);
	if (text && *text)
		ibs_record_add(record, field)->text = text;
}

#endif
