#include "output/emit.h"

#include "base/clock.h"
#include "output/common_fields.h"

struct ibs_record *ibs_walk_begin(struct ibs_walk *walk,
				  const struct ibs_record_def *def,
				  int64_t when_ns)
{
	ibs_record_begin(&walk->record, def,
			 when_ns + walk->report->epoch_offset_ns);
	if (def->of_health)
		walk->record.period_ns =
			ibs_ns(walk->report->options->health_period_s);
	return &walk->record;
}

struct ibs_record *ibs_walk_begin_fabric(struct ibs_walk *walk,
					 const struct ibs_record_def *def,
					 int64_t when_ns)
{
	struct ibs_record *record = ibs_walk_begin(walk, def, when_ns);

	record->tags[IBS_TAG_FABRIC] = walk->report->options->fabric;
	return record;
}

struct ibs_record *ibs_walk_begin_node(struct ibs_walk *walk,
				       const struct ibs_record_def *def,
				       uint32_t index, int64_t when_ns)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	const struct ibs_node *node = &fabric->graph->nodes[index];
	struct ibs_record *record = ibs_walk_begin_fabric(walk, def, when_ns);

	ibs_record_node(record, fabric->nodes[index].name, node->guid,
			node->type);
	return record;
}

int ibs_walk_emit(struct ibs_walk *walk)
{
	if (!walk->record.count)
		return 0;
	return walk->visit(walk->context, &walk->record);
}
