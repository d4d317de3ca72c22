/*
 * Every record, tag and field that ibsweep reports. The frontends, the
 * reference manual and the index template all come from these tables.
 */
#ifndef IBS_CATALOGUE_H
#define IBS_CATALOGUE_H

#include <stddef.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/options.h"

/* A field keeps its type for good. */
enum ibs_type {
	IBS_TOTAL,    /* integer that only grows, but for wrapping at 2^63 */
	IBS_INTEGER,  /* integer gauge */
	IBS_REAL,     /* finite floating-point gauge */
	IBS_TEXT,     /* printable UTF-8 */
	IBS_UNSIGNED, /* raw 64-bit reading, under --stock-names only */
};

struct ibs_field {
	const char *name; /* of a-z, A-Z, 0-9 and '_': it needs no escaping */
	uint8_t name_length;
	bool rare; /* may come only once in detail-sweeps sweeps */
	enum ibs_type type;
	enum ibs_detail detail; /* the lowest level that has it */
	const char *unit;	/* "" for none */
	const char *help;
};

#define IBS_FIELD_AT(detail, name, type, unit, help)                    \
	{                                                               \
		name, sizeof(name) - 1, false, type, detail, unit, help \
	}
#define IBS_RARE_FIELD(name, type, unit, help)                             \
	{                                                                  \
		name, sizeof(name) - 1, true, type, IBS_DETAIL_FULL, unit, \
			help                                               \
	}
#define IBS_FIELD(name, type, unit, help) \
	IBS_FIELD_AT(IBS_DETAIL_SUMMARY, name, type, unit, help)

/* Fields that several records may share. */
struct ibs_field_group {
	const struct ibs_field *fields;
	size_t count;
};

/* In the order of their names, which is how InfluxDB likes them. */
enum ibs_tag {
	IBS_TAG_ACTION,
	IBS_TAG_DEVICE,
	IBS_TAG_FABRIC,
	IBS_TAG_JOB_ID,
	IBS_TAG_KIND,
	IBS_TAG_LINK_LAYER,
	IBS_TAG_NODE,
	IBS_TAG_NODE_GUID,
	IBS_TAG_NODE_TYPE,
	IBS_TAG_PEER,
	IBS_TAG_PEER_GUID,
	IBS_TAG_PEER_PORT,
	IBS_TAG_PORT,
	IBS_TAG_SEVERITY,
	IBS_TAG_TIER,
	IBS_TAG_COUNT,
};

struct ibs_tag_def {
	const char *name, *help;
};

extern const struct ibs_tag_def ibs_tag_defs[IBS_TAG_COUNT];

#define IBS_MAX_GROUPS 7

struct ibs_record_def {
	const char *name, *help;
	uint32_t tags; /* IBS_BIT() of those that it may carry */
	struct ibs_field_group
		groups[IBS_MAX_GROUPS]; /* the unused are empty */
	bool of_rises;	/* only for stores that keep every record */
	bool of_health; /* it may come only once in health-period */
};

/* All records, in the manual's order, and then NULL. */
extern const struct ibs_record_def *const ibs_record_defs[];

#endif
