/*
 * What each kind of device answered, for a bug report. It holds counts and our
 * own words for numeric fields, and nothing that tells one device from another.
 */
#ifndef IBS_MODEL_SURVEY_H
#define IBS_MODEL_SURVEY_H

#include "model/fabric.h"

#define IBS_SURVEY_PROBE "survey"

#define IBS_SURVEY_KINDS 32
#define IBS_SURVEY_TOPICS 32
#define IBS_SURVEY_REGISTERS 16
#define IBS_SURVEY_LINES 8
#define IBS_SURVEY_VALUES 12

/* One field, and how often it had each value. */
struct ibs_survey_line {
	const char *key;
	struct {
		char text[48];
		uint32_t count;
	} values[IBS_SURVEY_VALUES];
	uint32_t value_count;
	uint32_t others; /* how often it had a value for which there is no room
			  */
};

/* Of the requests that were answered. */
struct ibs_survey_times {
	uint32_t count;
	int64_t least_ns, most_ns, total_ns;
};

/* One attribute or register, or the cabling. */
struct ibs_survey_topic {
	const char *name;
	uint32_t answered, refused, ignored; /* requests */
	struct ibs_survey_line lines[IBS_SURVEY_LINES];
	uint32_t line_count;
	struct ibs_survey_times times; /* only of a register */
};

/* How a wide counter compares with its narrow one, read before and after. */
enum ibs_agreement {
	IBS_WIDE_AGREES,
	IBS_WIDE_HIGHER, /* as after a clear of the narrow one alone */
	IBS_NARROW_AT_LIMIT,
	IBS_NARROW_FELL,
	IBS_BOTH_ZERO,
	/* From here on the wide one cannot replace the narrow one. */
	IBS_WIDE_ZERO,
	IBS_WIDE_LOWER,
	IBS_WIDE_IMPOSSIBLE,
	IBS_AGREEMENT_COUNT,
};

struct ibs_survey_kind {
	uint32_t vendor_id, revision;
	uint16_t device_id;
	uint8_t type; /* enum ibs_node_type */

	uint32_t devices, ports; /* in the fabric; cabled ports only */
	/* Each is a part of the one before. */
	uint32_t responding, sampled, sampled_fully;

	struct ibs_survey_topic cabling;
	/* By the rows of source/probes/survey.c; no name: never asked. */
	struct ibs_survey_topic attributes[IBS_SURVEY_TOPICS];
	struct ibs_survey_times smp_times, perf_times;

	uint32_t sampled_for_registers; /* devices */
	/* By enum ibs_query; no name: never asked. */
	struct ibs_survey_topic registers[IBS_SURVEY_REGISTERS];

	uint32_t ports_compared, ports_disagreeing;
	uint32_t agreement[IBS_COUNTER_COUNT][IBS_AGREEMENT_COUNT]; /* ports */
};

/* Zero-initialise. */
struct ibs_survey {
	struct ibs_survey_kind kinds[IBS_SURVEY_KINDS];
	uint32_t kind_count;
	uint32_t other_devices; /* of kinds for which there is no room */
	bool counted, registers_asked;
};

/* The entries of the probe's side table. */
struct ibs_survey_node {
	struct ibs_survey_kind *kind; /* NULL unless it is in the sample */
	bool seen, fully, first_of_kind;
	uint8_t ignored[IBS_SURVEY_TOPICS]; /* requests */
	struct ibs_pma_caps pma_caps;
};

struct ibs_survey_port {
	uint32_t before[IBS_COUNTER_COUNT], after[IBS_COUNTER_COUNT];
	uint64_t wide[IBS_COUNTER_COUNT];
	bool has_before, has_wide, has_after;
	bool has_options, has_fec, has_vendor_fec;
	uint8_t vendor_fec;
	uint16_t fec;
	uint64_t options;
};

/* Finds the kinds in @fabric and counts their devices, unless that is done. */
void ibs_survey_count(struct ibs_survey *survey,
		      const struct ibs_fabric *fabric);

/* NULL if @node is not counted in any. */
struct ibs_survey_kind *ibs_survey_kind_of(struct ibs_survey *survey,
					   const struct ibs_node *node);

void ibs_survey_time(struct ibs_survey_times *times, int64_t took_ns);

/* Counts one value of the field @key, which must be a literal. */
void ibs_survey_note(struct ibs_survey_topic *topic, const char *key,
		     const char *format, ...) IBS_PRINTF(3, 4);

#endif
