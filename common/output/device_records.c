/* ib_device. */
#include <stdio.h>

#include "model/health.h"
#include "output/common_fields.h"
#include "output/table.h"

enum {
	TEMPERATURE,
	TEMPERATURE_LIMIT,
	FIRMWARE,
	BOARD,
	PART,
	SERIAL,
	UPTIME,
	FAN_MIN,
	FANS_FAILED,
	SUPPLIES,
	SUPPLIES_FAILED,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[TEMPERATURE] = IBS_FIELD("temperature_c", IBS_REAL, "°C",
				  "The hottest place on its chip."),
	[TEMPERATURE_LIMIT] =
		IBS_FIELD("temperature_limit_c", IBS_REAL, "°C",
			  "From this on, the device calls itself too hot."),
	[FIRMWARE] = IBS_FIELD("firmware", IBS_TEXT, "",
			       "Its version, such as `28.40.1000`."),
	[BOARD] = IBS_FIELD("board", IBS_TEXT, "",
			    "The board's PSID, by which firmware is chosen."),
	[PART] = IBS_FIELD("part", IBS_TEXT, "",
			   "The part number of the card or chassis."),
	[SERIAL] = IBS_FIELD("serial", IBS_TEXT, "", "Its serial number."),
	[UPTIME] = IBS_FIELD("uptime_seconds", IBS_INTEGER, "s",
			     "Time since its firmware started."),
	[FAN_MIN] = IBS_FIELD("fan_min_rpm", IBS_INTEGER, "rpm",
			      "The speed of a switch's slowest fan."),
	[FANS_FAILED] = IBS_FIELD("fans_failed", IBS_INTEGER, "fans",
				  "Fans that have stopped, or are too slow by "
				  "the switch's own limit."),
	[SUPPLIES] = IBS_FIELD("supplies", IBS_INTEGER, "supplies",
			       "Power supplies that have been seen in it."),
	[SUPPLIES_FAILED] =
		IBS_FIELD("supplies_failed", IBS_INTEGER, "supplies",
			  "Power supplies that give no power."),
};

const struct ibs_record_def ibs_device_record = {
	.name = "ib_device",
	.help = "A switch or an HCA; with `--health`, whenever it has been "
		"read.",
	.tags = IBS_NODE_TAGS,
	.groups = { { fields, FIELD_COUNT } },
	.of_health = true,
};

static void add_enclosure(struct ibs_record *record,
			  const struct ibs_enclosure *enclosure)
{
	int slowest = ibs_slowest_fan(enclosure);
	uint16_t failed;

	if (slowest >= 0)
		ibs_record_integer(record, &fields[FAN_MIN],
				   enclosure->rpm[slowest]);
	if (ibs_fans_failed(enclosure, &failed))
		ibs_record_integer(record, &fields[FANS_FAILED],
				   __builtin_popcount(failed));
	if (!ibs_supplies_failed(enclosure, &failed))
		return;
	ibs_record_integer(record, &fields[SUPPLIES],
			   __builtin_popcount(enclosure->supplies));
	ibs_record_integer(record, &fields[SUPPLIES_FAILED],
			   __builtin_popcount(failed));
}

static int emit_device(struct ibs_walk *walk, uint32_t index,
		       const struct ibs_node_health *node)
{
	const struct ibs_device *device = &node->device;
	const uint32_t *version = device->firmware;
	struct ibs_record *record = ibs_walk_begin_node(
		walk, &ibs_device_record, index, node->turn.ended_ns);
	char firmware[40] = "";

	if (device->temperature)
		ibs_record_real(record, &fields[TEMPERATURE],
				device->temperature / IBS_STEPS_PER_DEGREE);
	if (device->temperature && device->hot_from > 0)
		ibs_record_real(record, &fields[TEMPERATURE_LIMIT],
				device->hot_from / IBS_STEPS_PER_DEGREE);
	if (version[0])
		snprintf(firmware, sizeof(firmware), "%u.%u.%04u", version[0],
			 version[1], version[2]);
	ibs_record_text(record, &fields[FIRMWARE], firmware);
	ibs_record_text(record, &fields[BOARD], device->board);
	ibs_record_text(record, &fields[PART], device->part);
	ibs_record_text(record, &fields[SERIAL], device->serial);
	/* It was the first thing to be read in this turn. */
	if (device->uptime_s)
		ibs_record_integer(record, &fields[UPTIME],
				   device->uptime_s + (node->turn.ended_ns -
						       device->uptime_ns) /
							      IBS_NS_PER_S);
	if (node->of_switch)
		add_enclosure(record, &node->of_switch->enclosure);
	return ibs_walk_emit(walk);
}

int ibs_walk_devices(struct ibs_walk *walk)
{
	const struct ibs_report *report = walk->report;
	const struct ibs_side_table *table = ibs_health_table(report->fabric);
	bool all = report->options->detail > IBS_DETAIL_SUMMARY;
	int rc = 0;

	for (uint32_t i = 0; table && i < table->node_count && !rc; i++) {
		const struct ibs_node_health *node = table->nodes[i].entry;

		if (node && node->turn.ended_ns > report->started_ns &&
		    (all || node->of_switch || node->track.confirmed))
			rc = emit_device(walk, i, node);
	}
	return rc;
}
