/* How the record files of this folder hand their records to the frontend. */
#ifndef IBS_OUTPUT_EMIT_H
#define IBS_OUTPUT_EMIT_H

#include "model/report.h"
#include "output/record.h"

struct ibs_walk {
	const struct ibs_report *report;
	ibs_visitor *visit;
	void *context;
	struct ibs_record record;
};

/* Begins the next record, which was read at monotonic time @when_ns. */
struct ibs_record *ibs_walk_begin(struct ibs_walk *walk,
				  const struct ibs_record_def *def,
				  int64_t when_ns);

/* The same, with the fabric's tag. */
struct ibs_record *ibs_walk_begin_fabric(struct ibs_walk *walk,
					 const struct ibs_record_def *def,
					 int64_t when_ns);

/* The same, with the tags of the node at @index too. */
struct ibs_record *ibs_walk_begin_node(struct ibs_walk *walk,
				       const struct ibs_record_def *def,
				       uint32_t index, int64_t when_ns);

/* Hands the record over unless it is empty; returns what the visitor did. */
int ibs_walk_emit(struct ibs_walk *walk);

#endif
