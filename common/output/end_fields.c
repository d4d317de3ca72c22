#include "output/end_fields.h"

#include "base/clock.h"

const struct ibs_field ibs_link_fields[IBS_LINK_FIELD_COUNT] = {
	[IBS_FIELD_UP] = IBS_FIELD(
		"up", IBS_INTEGER, "0 or 1",
		"Whether the link has trained; `state` tells whether it "
		"carries data."),
	[IBS_FIELD_REACHABLE] = IBS_FIELD("reachable", IBS_INTEGER, "0 or 1",
					  "Whether the port's device answers."),
	[IBS_FIELD_STATE] = IBS_FIELD("state", IBS_INTEGER, "code",
				      "1 Down, 2 Init, 3 Armed, 4 Active."),
	[IBS_FIELD_PHYS_STATE] =
		IBS_FIELD("phys_state", IBS_INTEGER, "code",
			  "1 Sleep, 2 Polling, 3 Disabled, 4 Training, "
			  "5 LinkUp, 6 Recovery."),
	[IBS_FIELD_LID] = IBS_FIELD("lid", IBS_INTEGER, "",
				    "The port's base LID, or its switch's."),
	[IBS_FIELD_WIDTH] =
		IBS_FIELD("width", IBS_INTEGER, "lanes", "Lanes in use."),
	[IBS_FIELD_SPEED] = IBS_FIELD("speed", IBS_TEXT, "",
				      "Lane speed, from SDR to XDR."),
	[IBS_FIELD_RATE] = IBS_FIELD(
		"rate_bps", IBS_INTEGER, "bit/s",
		"Data rate after line coding: 4X QDR is 32e9, 4X EDR 100e9."),
	[IBS_FIELD_SATURATED] = IBS_FIELD(
		"saturated", IBS_INTEGER, "counters",
		"Counters that are stuck at their limit and count no more."),
};

#define DETAIL_OF(id) \
	(IBS_BIT(id) & IBS_CAST_COUNTERS ? IBS_DETAIL_FULL : IBS_DETAIL_SUMMARY)
#define COUNTER_FIELD(id, bits, file, name, unit, help) \
	[id] = IBS_FIELD_AT(DETAIL_OF(id), name, IBS_TOTAL, unit, help),

const struct ibs_field ibs_counter_fields[IBS_COUNTER_COUNT] = { IBS_COUNTERS(
	COUNTER_FIELD) };

const struct ibs_field ibs_derived_fields[IBS_DERIVED_COUNT] = {
	[IBS_XMIT_BPS] = IBS_FIELD("xmit_bps", IBS_REAL, "bit/s",
				   "Data sent since the previous record."),
	[IBS_RCV_BPS] = IBS_FIELD("rcv_bps", IBS_REAL, "bit/s",
				  "Data received since the previous record."),
	[IBS_XMIT_UTILIZATION] =
		IBS_FIELD("xmit_utilization", IBS_REAL, "0 to 1",
			  "`xmit_bps` / `rate_bps`."),
	[IBS_RCV_UTILIZATION] = IBS_FIELD("rcv_utilization", IBS_REAL, "0 to 1",
					  "`rcv_bps` / `rate_bps`."),
	[IBS_LOSS_RATIO] = IBS_FIELD(
		"loss_ratio", IBS_REAL, "0 to 1",
		"Discards / (packets sent + discards); 0 on an idle port."),
	[IBS_STALL_RATIO] = IBS_FIELD(
		"stall_ratio", IBS_REAL, "0 to 1",
		"Share of the link's capacity lost to waiting, where the size "
		"of a tick is known."),
};

#define PEAK_FIELD(name)                                                      \
	IBS_FIELD(name "_peak", IBS_REAL, "0 to 1",                           \
		  "With `port-interval`: the highest `" name "` of a single " \
		  "sweep since the previous record.")

const struct ibs_field ibs_peak_fields[IBS_PEAK_COUNT] = {
	[IBS_XMIT_PEAK] = PEAK_FIELD("xmit_utilization"),
	[IBS_RCV_PEAK] = PEAK_FIELD("rcv_utilization"),
	[IBS_STALL_PEAK] = PEAK_FIELD("stall_ratio"),
};

static void add_link(struct ibs_record *record, const struct ibs_end *end)
{
	const struct ibs_field *fields = ibs_link_fields;
	const struct ibs_link *link = &end->link;

	if (link->state)
		ibs_record_integer(record, &fields[IBS_FIELD_UP],
				   ibs_link_up(link));
	ibs_record_nonzero(record, &fields[IBS_FIELD_STATE], link->state);
	ibs_record_nonzero(record, &fields[IBS_FIELD_PHYS_STATE],
			   link->phys_state);
	ibs_record_nonzero(record, &fields[IBS_FIELD_WIDTH], link->mode.width);
	ibs_record_text(record, &fields[IBS_FIELD_SPEED],
			ibs_speed_name(link->mode.speed));
	ibs_record_nonzero(record, &fields[IBS_FIELD_RATE], end->rate_bps);
}

static void add_totals(struct ibs_record *record, const struct ibs_meter *meter,
		       uint32_t shown)
{
	for (uint32_t left = shown; left; left &= left - 1) {
		int counter = __builtin_ctz(left);
		uint64_t total = meter->tallies[counter].total;

		if (counter <= IBS_RCV_DATA)
			total = ibs_data_octets(meter, total);
		ibs_record_total(record, &ibs_counter_fields[counter], total);
	}
	ibs_record_integer(record, &ibs_link_fields[IBS_FIELD_SATURATED],
			   __builtin_popcount(meter->saturated & shown));
}

void ibs_record_rates(struct ibs_record *record, const struct ibs_end *end)
{
	for (int i = 0; i < IBS_DERIVED_COUNT; i++)
		ibs_record_real(record, &ibs_derived_fields[i],
				end->meter.derived[i]);
	for (int i = 0; end->digest && i < IBS_PEAK_COUNT; i++)
		ibs_record_real(record, &ibs_peak_fields[i],
				ibs_end_peak(end, i));
}

void ibs_record_end(struct ibs_record *record, const struct ibs_end *end,
		    enum ibs_detail detail)
{
	uint32_t shown = end->meter.present;

	add_link(record, end);
	if (detail < IBS_DETAIL_FULL)
		shown &= ~IBS_CAST_COUNTERS;
	if (shown)
		add_totals(record, &end->meter, shown);
	if (shown || end->digest)
		ibs_record_rates(record, end);
}

int64_t ibs_end_period_ns(const struct ibs_end *end,
			  const struct ibs_options *options)
{
	return end->digest ? ibs_ns(options->port_interval_s) : 0;
}

int64_t ibs_end_time_ns(const struct ibs_end *end, int64_t otherwise_ns)
{
	if (end->meter.present & IBS_TRAFFIC_COUNTERS)
		return end->meter.traffic_ns;
	return end->meter.present ? end->meter.errors_ns : otherwise_ns;
}
