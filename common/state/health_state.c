#include "state/health_state.h"

#include "model/health.h"
#include "state/end_state.h"

/* Of the limit. A raw rate below it is too far off for its trend to matter. */
#define TREND_FROM 0.001

#define ALL_KINDS (IBS_BIT(IBS_BER_KIND_COUNT) - 1)

/* The window is not kept: the last counters give an interval at once. */
#define OWNER struct ibs_port_health
static const struct ibs_member port_members[] = {
	IBS_STRING("serial", track.serial),
	IBS_FLAG("up", link_up),
	IBS_UP_TO("kinds", ber.kinds, ALL_KINDS),
	IBS_NUMBER("raw", ber.totals[IBS_BER_RAW]),
	IBS_NUMBER("effective", ber.totals[IBS_BER_EFFECTIVE]),
	IBS_NUMBER("symbol", ber.totals[IBS_BER_SYMBOL]),
	IBS_NUMBER("last_raw", ber.last.errors[IBS_BER_RAW]),
	IBS_NUMBER("last_effective", ber.last.errors[IBS_BER_EFFECTIVE]),
	IBS_NUMBER("last_symbol", ber.last.errors[IBS_BER_SYMBOL]),
	IBS_NUMBER("last_bits", ber.last.bits),
	IBS_NUMBER("last_ms", ber.last.clock_ms),
	IBS_TIME("last_age", ber.last.read_ns),
	IBS_FLAG("interrupted", ber.interrupted),
	IBS_UP_TO("high_rates", track.high_rates, ALL_KINDS),
	IBS_UP_TO("optics", track.optics.confirmed,
		  IBS_FAULT(IBS_GAUGE_COUNT, 0) - 1),
	IBS_NUMBER("effective_quiet", track.quiet[0]),
	IBS_NUMBER("symbol_quiet", track.quiet[1]),
	IBS_FLAG("bad_when_wide", track.bad_when_wide),
	IBS_FLAG("rising", track.rising),
	IBS_FLAG("replaced", track.ever_replaced),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_node_health
static const struct ibs_member device_members[] = {
	IBS_UP_TO("faults", track.confirmed,
		  IBS_BIT(IBS_DEVICE_FAULT_COUNT) - 1),
	{ NULL },
};
#undef OWNER

void ibs_port_health_save(struct ibs_state_writer *writer,
			  const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port_health *health = ibs_health_of_port(fabric, port);

	if (!health || (!*health->track.serial && !health->ber.kinds &&
			!health->track.optics.confirmed))
		return;

	const struct ibs_trend *trend = &health->track.raw_errors;
	struct ibs_port_health saved = *health;

	ibs_health_adopt_serial(&saved);
	if (!saved.track.high_rates)
		saved.track.quiet[0] = saved.track.quiet[1] = 0;
	ibs_line_save(writer, "cable", port_members, &saved);
	if (trend->rates[IBS_TREND_PERIODS - 1] >
	    TREND_FROM * writer->options->raw_ber_limit *
		    (double)fabric->ports[port]->end.rate_bps)
		ibs_line_save(writer, "raw_trend", ibs_trend_members, trend);
}

void ibs_port_health_restore(struct ibs_state_reader *reader,
			     struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_side_table *table = ibs_health_table(fabric);
	struct ibs_port_health *health = ibs_side_port(table, port);

	if (health && ibs_state_is(reader, "raw_trend"))
		ibs_members_restore(reader, ibs_trend_members,
				    &health->track.raw_errors);
	if (!table || health || !ibs_state_is(reader, "cable"))
		return;
	health = table->ports[port].entry =
		ibs_state_allocate(reader, table->layout.port_bytes);
	if (!health)
		return;
	ibs_members_restore(reader, port_members, health);
	/* The mean of a long gap may be that of a fault that is over. */
	health->ber.interrupted |=
		ibs_seconds(reader->now_ns - reader->saved_ns) >
		reader->options->ber_window_s;
}

void ibs_devices_save(struct ibs_state_writer *writer,
		      const struct ibs_fabric *fabric)
{
	for (uint32_t i = 0;
	     fabric->side_table_count && i < fabric->graph->node_count; i++) {
		const struct ibs_node_health *node =
			ibs_health_of_node(fabric, i);

		if (!node || !node->track.confirmed)
			continue;
		ibs_line_save(writer, "device", device_members, node);
		ibs_state_add_key(writer, "node");
		ibs_state_add_number(writer, i);
	}
}

void ibs_device_restore(struct ibs_state_reader *reader,
			struct ibs_fabric *fabric)
{
	const struct ibs_side_table *table = ibs_health_table(fabric);
	uint64_t index =
		ibs_state_number(reader, "node", fabric->graph->node_count - 1);

	if (!table || table->nodes[index].entry)
		return;
	table->nodes[index].entry =
		ibs_state_allocate(reader, table->layout.node_bytes);
	if (table->nodes[index].entry)
		ibs_members_restore(reader, device_members,
				    table->nodes[index].entry);
}
