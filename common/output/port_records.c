/* ib_port. */
#include "model/fabric.h"
#include "model/port_details.h"
#include "model/read_ahead.h"
#include "output/common_fields.h"
#include "output/end_fields.h"
#include "output/table.h"

static const struct ibs_field backpressured_field = IBS_FIELD(
	"backpressured", IBS_INTEGER, "0 or 1",
	"Whether the port is stalled by congestion further on, or was in any "
	"sweep since its last record; given with `stall_ratio`.");

static const struct ibs_field label_field =
	IBS_FIELD("label", IBS_TEXT, "",
		  "The port's [label on the switch](plans.md#port-labels), "
		  "where the model is known.");

#define DETAIL(name, unit, help) IBS_RARE_FIELD(name, IBS_TOTAL, unit, help)
#define SIXTEEN(ROW)                                                         \
	ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7),      \
		ROW(8), ROW(9), ROW(10), ROW(11), ROW(12), ROW(13), ROW(14), \
		ROW(15)
#define VL_WAIT(n)                            \
	DETAIL("vl" #n "_xmit_wait", "ticks", \
	       "`xmit_wait` of virtual lane " #n ".")
#define XMIT_SL(n)                             \
	DETAIL("sl" #n "_xmit_bytes", "bytes", \
	       "Data sent on service level " #n ".")
#define RCV_SL(n)                             \
	DETAIL("sl" #n "_rcv_bytes", "bytes", \
	       "Data received on service level " #n ".")

/* Up to FEC, the fields are in the order of the cells. */
enum {
	FEC_CORRECTED = IBS_CELL_LANE_CORRECTED,
	FEC_UNCORRECTED,
	FEC_SYMBOLS,
	PRE_FEC_BER,
	DETAILS_SATURATED,
	DETAIL_COUNT,
};

static const struct ibs_field detail_fields[DETAIL_COUNT] = {
	[IBS_CELL_RCV_ERRORS] = DETAIL("rcv_local_physical_errors", "packets",
				       "Packets damaged on this link."),
	DETAIL("rcv_malformed_packets", "packets",
	       "Packets with a bad length, version or lane."),
	DETAIL("rcv_buffer_overrun_errors", "packets",
	       "Packets dropped by a full receive buffer."),
	DETAIL("rcv_dlid_mapping_errors", "packets",
	       "Packets for a LID that has no route."),
	DETAIL("rcv_vl_mapping_errors", "packets",
	       "Packets whose service level has no lane."),
	DETAIL("rcv_looping_errors", "packets",
	       "Packets routed back out of the port they came in by."),
	[IBS_CELL_DISCARDS] = DETAIL("xmit_inactive_discards", "packets",
				     "Discarded as the port was not active."),
	DETAIL("xmit_mtu_discards", "packets",
	       "Discarded as larger than the peer's MTU."),
	DETAIL("xmit_lifetime_discards", "packets",
	       "Discarded after too long inside the switch."),
	DETAIL("xmit_hoq_discards", "packets",
	       "Discarded after too long at the head of the queue."),
	[IBS_CELL_VL_WAIT] = SIXTEEN(VL_WAIT),
	[IBS_CELL_XMIT_SL] = SIXTEEN(XMIT_SL),
	[IBS_CELL_RCV_SL] = SIXTEEN(RCV_SL),
	[IBS_CELL_NOTICES] = DETAIL("rcv_fecn", "packets",
				    "Packets marked as having met congestion."),
	DETAIL("rcv_becn", "packets", "Packets that asked for slower sending."),
	[FEC_CORRECTED] = DETAIL("fec_corrected_blocks", "blocks",
				 "Blocks that FEC repaired, on all lanes."),
	[FEC_UNCORRECTED] = DETAIL("fec_uncorrected_blocks", "blocks",
				   "Blocks that FEC could not repair."),
	[FEC_SYMBOLS] = DETAIL("fec_corrected_symbols", "symbols",
			       "Symbols that Reed-Solomon FEC repaired."),
	[PRE_FEC_BER] = IBS_RARE_FIELD(
		"pre_fec_ber", IBS_REAL, "ratio",
		"Estimated bit error rate before FEC, at one bit per "
		"correction: a lower bound."),
	[DETAILS_SATURATED] = IBS_RARE_FIELD(
		"details_saturated", IBS_INTEGER, "counters",
		"Detail, per-VL, per-SL and FEC counters that are stuck at "
		"their limit."),
};

const struct ibs_record_def ibs_port_record = {
	.name = "ib_port",
	.help = "A port that is or was cabled. At full detail the further "
		"counters come in the sweeps that read them, and a VL or SL "
		"above 0 appears once it has counted something.",
	.tags = IBS_PORT_TAGS,
	.groups = { IBS_END_GROUPS,
		    { &backpressured_field, 1 },
		    { detail_fields, DETAIL_COUNT },
		    { &label_field, 1 } },
};

static void add_attribute(struct ibs_record *record,
			  const struct ibs_details *details,
			  enum ibs_detail_attribute which)
{
	const struct ibs_attribute_def *def = &ibs_attribute_defs[which];
	bool data =
		which == IBS_ATTRIBUTE_XMIT_SL || which == IBS_ATTRIBUTE_RCV_SL;
	bool sparse = data || which == IBS_ATTRIBUTE_VL_WAIT;

	for (unsigned i = 0; i < def->cell_count; i++) {
		unsigned cell = def->first_cell + i;
		uint64_t total = details->tallies[cell].total;

		if ((total || !i || !sparse) &&
		    !ibs_details_lack(details, cell))
			ibs_record_total(record, &detail_fields[cell],
					 data ? total * IBS_OCTETS_PER_WORD :
						total);
	}
}

/* Both layouts are added up, so that a change of FEC mode loses nothing. */
static void add_fec(struct ibs_record *record,
		    const struct ibs_details *details)
{
	const struct ibs_tally *tallies = details->tallies;
	uint64_t corrected = tallies[IBS_CELL_RS_CORRECTED].total;
	uint64_t uncorrected = tallies[IBS_CELL_RS_UNCORRECTED].total;

	for (int lane = 0; lane < IBS_MAX_LANES; lane++) {
		corrected += tallies[IBS_CELL_LANE_CORRECTED + lane].total;
		uncorrected += tallies[IBS_CELL_LANE_UNCORRECTED + lane].total;
	}
	ibs_record_total(record, &detail_fields[FEC_CORRECTED], corrected);
	ibs_record_total(record, &detail_fields[FEC_UNCORRECTED], uncorrected);
	if (details->present & IBS_BIT(IBS_ATTRIBUTE_FEC_RS))
		ibs_record_total(record, &detail_fields[FEC_SYMBOLS],
				 tallies[IBS_CELL_RS_SYMBOLS].total);
	ibs_record_real(record, &detail_fields[PRE_FEC_BER],
			details->pre_fec_ber);
}

static void add_details(struct ibs_record *record,
			const struct ibs_details *details)
{
	for (int which = 0; which < IBS_ATTRIBUTE_FEC_PLAIN; which++)
		if (details->present & IBS_BIT(which))
			add_attribute(record, details, which);
	if (details->present >> IBS_ATTRIBUTE_FEC_PLAIN)
		add_fec(record, details);
	ibs_record_integer(record, &detail_fields[DETAILS_SATURATED],
			   details->saturated);
}

static int emit_port(struct ibs_walk *walk, uint32_t index,
		     const struct ibs_end *end,
		     const struct ibs_details *details)
{
	const struct ibs_report *report = walk->report;
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_target *target = ibs_fabric_target(fabric, index);
	struct ibs_record *record = ibs_walk_begin_fabric(
		walk, &ibs_port_record,
		ibs_end_time_ns(end, report->finished_ns));
	char label[IBS_LABEL_SIZE];

	record->period_ns = ibs_end_period_ns(end, report->options);
	ibs_record_port(record, fabric, index);
	ibs_record_text(record, &label_field,
			ibs_port_label(label,
				       ibs_graph_node_of(fabric->graph, index),
				       fabric->graph->ports[index].number));
	if (target->reach != IBS_REACH_UNKNOWN && !fabric->local_port_inactive)
		ibs_record_integer(record,
				   &ibs_link_fields[IBS_FIELD_REACHABLE],
				   target->reach == IBS_ANSWERS);
	ibs_record_nonzero(record, &ibs_link_fields[IBS_FIELD_LID],
			   target->address.lid);
	if (fabric->ports[index]->track.stale) {
		/* What it did until it fell silent may be why. */
		if (end->digest)
			ibs_record_rates(record, end);
		return ibs_walk_emit(walk);
	}

	ibs_record_end(record, end, report->options->detail);
	if ((end->meter.present || end->digest) &&
	    !isnan(end->meter.derived[IBS_STALL_RATIO]))
		ibs_record_integer(record, &backpressured_field,
				   end->track.backpressured);
	if (details && details->present)
		add_details(record, details);
	return ibs_walk_emit(walk);
}

int ibs_walk_ports(struct ibs_walk *walk)
{
	const struct ibs_report *report = walk->report;
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_side_table *details =
		fabric ? ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE) :
			 NULL;
	bool all = report->options->detail > IBS_DETAIL_SUMMARY;
	int rc = 0;

	for (uint32_t i = 0; fabric && i < fabric->graph->port_count && !rc;
	     i++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, i);
		struct ibs_end digested;

		if (!end ||
		    !ibs_end_is_written(
			    end, all || ibs_port_flagged(&report->fabric_flags,
							 i)) ||
		    !ibs_guid_is_known(
			    ibs_graph_node_of(fabric->graph, i)->guid))
			continue;
		ibs_fabric_read_ahead(fabric, i);
		if (end->digest) {
			digested = ibs_end_digested(end);
			end = &digested;
		}
		rc = emit_port(walk, i, end, ibs_side_port(details, i));
	}
	return rc;
}
