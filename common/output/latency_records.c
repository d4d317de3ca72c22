/* ib_latency. */
#include "model/host.h"
#include "output/table.h"

enum {
	REACHABLE,
	IDLE,
	P50,
	P99,
	PROBES,
	LOST,
	LOSS_RATIO,
	CLOCK,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[REACHABLE] = IBS_FIELD("reachable", IBS_INTEGER, "0 or 1",
				"Whether the peer answers. Absent while it is "
				"being looked up."),
	[IDLE] = IBS_FIELD("idle_rtt_us", IBS_REAL, "microseconds",
			   "The baseline: the shortest round trip of the last "
			   "day or two."),
	[P50] = IBS_FIELD("rtt_p50_us", IBS_REAL, "microseconds",
			  "The median round trip in the window. Absent if a "
			  "busy CPU may account for it."),
	[P99] = IBS_FIELD("rtt_p99_us", IBS_REAL, "microseconds",
			  "The 99th percentile, likewise. It takes 100 "
			  "answers."),
	[PROBES] = IBS_FIELD("probes", IBS_TOTAL, "probes",
			     "Probes sent. None go to a peer that is not "
			     "found."),
	[LOST] = IBS_FIELD("lost", IBS_TOTAL, "probes",
			   "Probes that had no answer within a second."),
	[LOSS_RATIO] = IBS_FIELD(
		"loss_ratio", IBS_REAL, "ratio",
		"The share of the window's probes that was lost on the way "
		"there or back. Late answers and a responder's restart do not "
		"count."),
	[CLOCK] = IBS_FIELD("clock", IBS_TEXT, "",
			    "`card` if both cards stamp the packets, else "
			    "`software`."),
};

const struct ibs_record_def ibs_latency_record = {
	.name = "ib_latency",
	.help = "The round trips from a port of this host to another host, "
		"with `--latency-peers`.",
	.tags = IBS_BIT(IBS_TAG_DEVICE) | IBS_BIT(IBS_TAG_PORT) |
		IBS_BIT(IBS_TAG_PEER),
	.groups = { { fields, FIELD_COUNT } },
};

/* They were kept as floats, whose further digits mean nothing. */
static double to_ns(double us)
{
	return round(us * 1e3) / 1e3;
}

static int emit_pair(struct ibs_walk *walk, const struct ibs_pair *pair)
{
	const struct ibs_pair_figures *figures = &pair->figures;
	struct ibs_record *record = ibs_walk_begin(walk, &ibs_latency_record,
						   walk->report->finished_ns);

	record->tags[IBS_TAG_DEVICE] = pair->name.device;
	ibs_record_tag_number(record, IBS_TAG_PORT, pair->name.port);
	record->tags[IBS_TAG_PEER] = pair->name.peer;
	if (pair->failing_ns || ibs_pair_answers(pair))
		ibs_record_integer(record, &fields[REACHABLE],
				   !pair->failing_ns);
	ibs_record_real(record, &fields[IDLE], to_ns(figures->idle_us));
	ibs_record_real(record, &fields[P50], to_ns(figures->p50_us));
	ibs_record_real(record, &fields[P99], to_ns(figures->p99_us));
	ibs_record_total(record, &fields[PROBES], pair->probes);
	ibs_record_total(record, &fields[LOST], pair->lost);
	/* The window of a peer that gets no probes is of the past. */
	if (pair->contact <= IBS_CONTACT_MADE)
		ibs_record_real(record, &fields[LOSS_RATIO],
				figures->loss_ratio);
	if (!isnan(figures->idle_us))
		ibs_record_text(record, &fields[CLOCK], ibs_pair_clock(pair));
	return ibs_walk_emit(walk);
}

int ibs_walk_latency(struct ibs_walk *walk)
{
	const struct ibs_host *host = walk->report->host;
	int rc = 0;

	for (uint32_t i = 0; host && i < host->latency.count && !rc; i++)
		if (ibs_pair_is_current(&host->latency,
					&host->latency.pairs[i]))
			rc = emit_pair(walk, &host->latency.pairs[i]);
	return rc;
}
