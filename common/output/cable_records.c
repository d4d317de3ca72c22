/* ib_phy and ib_cable. */
#include "output/cable_records.h"

#include "model/link_codes.h"
#include "output/common_fields.h"
#include "output/table.h"

/* The rates and the totals are each in the order of enum ibs_ber_kind. */
enum {
	RATES,
	TOTALS = RATES + IBS_BER_KIND_COUNT,
	WINDOW = TOTALS + IBS_BER_KIND_COUNT,
	FEC,
	DOWN_REASON,
	LANE_RATES,
	PHY_COUNT = LANE_RATES + IBS_PORT_LANES,
};

#define LANE_RATE(n)                                                           \
	IBS_FIELD_AT(IBS_DETAIL_FULL, "lane" #n "_raw_ber", IBS_REAL, "ratio", \
		     "The raw rate of the port's lane " #n                     \
		     ", between the last two readings.")

static const struct ibs_field phy_fields[PHY_COUNT] = {
	[RATES] = IBS_FIELD(
		"raw_ber", IBS_REAL, "ratio",
		"Bit error rate before FEC. Every fast link has one."),
	IBS_FIELD("effective_ber", IBS_REAL, "ratio",
		  "Bit error rate after FEC. Half of all healthy links have a "
		  "small one."),
	IBS_FIELD("symbol_ber", IBS_REAL, "ratio",
		  "Bit error rate after the link's retransmission too: what "
		  "data sees. From HDR on."),
	[TOTALS] = IBS_FIELD("raw_errors", IBS_TOTAL, "bits",
			     "Wrong bits before FEC, on all lanes."),
	IBS_FIELD("effective_errors", IBS_TOTAL, "bits",
		  "Wrong bits after FEC."),
	IBS_FIELD("symbol_errors", IBS_TOTAL, "bits",
		  "Wrong bits after retransmission too."),
	[WINDOW] = IBS_FIELD("window_seconds", IBS_REAL, "s",
			     "The time that the rates cover: about "
			     "`--ber-window`, or less after a "
			     "start, a link down or a clear."),
	[FEC] = IBS_FIELD("fec", IBS_TEXT, "",
			  "Such as `none`, `rs_544_514` or `low_latency_plr`; "
			  "`plr` means that the "
			  "link retransmits."),
	[DOWN_REASON] = IBS_FIELD(
		"link_down_reason", IBS_TEXT, "",
		"Why the link last went down, as this port saw it, such as "
		"`high_ber`, `lost_lock`, `unplugged`, `command` or `peer`."),
	[LANE_RATES] = LANE_RATE(0),
	LANE_RATE(1),
	LANE_RATE(2),
	LANE_RATE(3),
};

const struct ibs_record_def ibs_phy_record = {
	.name = "ib_phy",
	.help = "What a port receives, bit by bit; with `--health`, whenever "
		"it has been read. A "
		"rate from too few bits is left out.",
	.tags = IBS_PORT_TAGS,
	.groups = { { phy_fields, PHY_COUNT } },
	.of_health = true,
};

enum {
	VENDOR,
	PART,
	SERIAL,
	MEDIA,
	LENGTH,
	GAUGES,
};

static const struct {
	enum ibs_gauge gauge;
	enum ibs_bound bound;
} gauges[] = {
	{ IBS_TEMPERATURE, IBS_HIGH }, { IBS_VOLTAGE, IBS_HIGH },
	{ IBS_RX_POWER, IBS_LOW },     { IBS_RX_POWER, IBS_HIGH },
	{ IBS_TX_POWER, IBS_LOW },     { IBS_TX_POWER, IBS_HIGH },
	{ IBS_BIAS, IBS_HIGH },
};

enum {
	RX_MARGIN = GAUGES + IBS_ARRAY_SIZE(gauges),
	CABLE_COUNT,
};

static const struct ibs_field cable_fields[CABLE_COUNT] = {
	[VENDOR] = IBS_FIELD("vendor", IBS_TEXT, "",
			     "The maker of the cable or transceiver."),
	[PART] = IBS_FIELD("part", IBS_TEXT, "", "Its part number."),
	[SERIAL] = IBS_FIELD("serial", IBS_TEXT, "", "Its serial number."),
	[MEDIA] = IBS_FIELD("media", IBS_TEXT, "",
			    "`copper`, `active_copper`, `active_optical`, "
			    "`transceiver` (with a "
			    "fibre of its own) or `unplugged`."),
	[LENGTH] = IBS_FIELD("length_m", IBS_REAL, "m",
			     "The cable's length; a transceiver has none."),
	[GAUGES] = IBS_FIELD("temperature_c", IBS_REAL, "°C",
			     "The module's temperature."),
	IBS_FIELD("voltage_v", IBS_REAL, "V", "The module's supply voltage."),
	IBS_FIELD("rx_power_min_dbm", IBS_REAL, "dBm",
		  "The weakest light received on the lanes that this port "
		  "uses; -40 is none."),
	IBS_FIELD("rx_power_max_dbm", IBS_REAL, "dBm",
		  "The strongest light received on those lanes."),
	IBS_FIELD("tx_power_min_dbm", IBS_REAL, "dBm",
		  "The weakest light sent on those lanes."),
	IBS_FIELD("tx_power_max_dbm", IBS_REAL, "dBm",
		  "The strongest light sent on those lanes."),
	IBS_FIELD("bias_max_ma", IBS_REAL, "mA",
		  "The highest current through their lasers."),
	[RX_MARGIN] = IBS_FIELD(
		"rx_margin_db", IBS_REAL, "dB",
		"How far the weakest light received is above the module's own "
		"limit, while the link is up."),
};

const struct ibs_record_def ibs_cable_record = {
	.name = "ib_cable",
	.help = "What is plugged into a port; with `--health`, whenever it has "
		"been read. Passive "
		"copper has no sensors.",
	.tags = IBS_PORT_TAGS,
	.groups = { { cable_fields, CABLE_COUNT } },
	.of_health = true,
};

static void add_rates(struct ibs_record *record,
		      const struct ibs_options *options,
		      const struct ibs_port_health *health)
{
	const struct ibs_ber *ber = &health->ber;
	struct ibs_ber_window window =
		ibs_ber_window(ber, options->ber_window_s);

	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		ibs_record_real(record, &phy_fields[RATES + kind],
				ibs_ber_rate(&window, kind));
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		if (ber->kinds & IBS_BIT(kind))
			ibs_record_total(record, &phy_fields[TOTALS + kind],
					 ber->totals[kind]);
	if (!(window.sum.seconds > 0))
		return;
	ibs_record_real(record, &phy_fields[WINDOW],
			round(window.sum.seconds * 1e3) / 1e3);
	for (int lane = 0;
	     options->detail == IBS_DETAIL_FULL && lane < IBS_PORT_LANES;
	     lane++)
		ibs_record_real(record, &phy_fields[LANE_RATES + lane],
				health->lane_ber->rates[lane]);
}

void ibs_record_phy(struct ibs_record *record,
		    const struct ibs_options *options,
		    const struct ibs_port_health *health)
{
	if (health->ber.last.read_ns >= health->turn.begun_ns &&
	    health->turn.begun_ns)
		add_rates(record, options, health);
	if (health->fec_known)
		ibs_record_text(record, &phy_fields[FEC],
				ibs_fec_name(health->fec));
	ibs_record_text(record, &phy_fields[DOWN_REASON],
			ibs_down_reason_name(health->down_reason));
}

void ibs_record_module(struct ibs_record *record,
		       const struct ibs_module *module)
{
	const struct ibs_field *f = cable_fields;
	double margin = ibs_module_value(module, IBS_RX_POWER, IBS_LOW) -
			ibs_module_limit(module, IBS_RX_POWER, IBS_LOW);

	ibs_record_text(record, &f[VENDOR], module->vendor);
	ibs_record_text(record, &f[PART], module->part);
	ibs_record_text(record, &f[SERIAL], module->serial);
	ibs_record_text(record, &f[MEDIA], ibs_media_name(module->media));
	if (module->length_dm)
		ibs_record_real(record, &f[LENGTH], module->length_dm / 10.0);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(gauges); i++)
		ibs_record_real(record, &f[GAUGES + i],
				ibs_module_value(module, gauges[i].gauge,
						 gauges[i].bound));
	if (module->link_up)
		ibs_record_real(record, &f[RX_MARGIN],
				round(margin * 100) / 100);
}

static struct ibs_record *begin(struct ibs_walk *walk,
				const struct ibs_record_def *def, uint32_t port,
				const struct ibs_port_health *health)
{
	struct ibs_record *record =
		ibs_walk_begin_fabric(walk, def, health->turn.ended_ns);

	ibs_record_port(record, walk->report->fabric, port);
	return record;
}

static int emit_port(struct ibs_walk *walk, uint32_t port,
		     const struct ibs_port_health *health)
{
	ibs_record_phy(begin(walk, &ibs_phy_record, port, health),
		       walk->report->options, health);

	int rc = ibs_walk_emit(walk);

	if (rc)
		return rc;
	ibs_record_module(begin(walk, &ibs_cable_record, port, health),
			  &health->module);
	return ibs_walk_emit(walk);
}

int ibs_walk_cables(struct ibs_walk *walk)
{
	const struct ibs_report *report = walk->report;
	const struct ibs_side_table *table = ibs_health_table(report->fabric);
	bool all = report->options->detail > IBS_DETAIL_SUMMARY;
	int rc = 0;

	for (uint32_t i = 0; table && i < table->port_count && !rc; i++) {
		const struct ibs_port_health *health = table->ports[i].entry;

		if (health && health->turn.ended_ns > report->started_ns &&
		    (all || ibs_port_flagged(&report->fabric_flags, i)))
			rc = emit_port(walk, i, health);
	}
	return rc;
}
