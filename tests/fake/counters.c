/* The model's counters, by the names that ../support/layout.py gives them. */
#include <string.h>

#include "fabric.h"

static const char *const singles[C_COUNT] = {
	[C_ERRORS] = "symbol_errors",
	"link_recoveries",
	"link_downs",
	"rcv_errors",
	"rcv_remote_physical_errors",
	"rcv_switch_relay_errors",
	"xmit_discards",
	"xmit_constraint_errors",
	"rcv_constraint_errors",
	"link_integrity_errors",
	"buffer_overruns",
	"vl15_dropped",
	[C_XMIT_WAIT] = "xmit_wait",
	[C_DATA] = "xmit_data",
	"rcv_data",
	"xmit_packets",
	"rcv_packets",
	[C_CAST] = "xmit_unicast",
	"rcv_unicast",
	"xmit_multicast",
	"rcv_multicast",
	[C_RCV_DETAILS] = "local_physical_errors",
	"malformed_packets",
	"buffer_overrun_errors",
	"dlid_mapping_errors",
	"vl_mapping_errors",
	"looping_errors",
	[C_DISCARD_DETAILS] = "inactive_discards",
	"mtu_discards",
	"lifetime_discards",
	"hoq_discards",
	[C_FECN_BECN] = "rcv_fecn",
	"rcv_becn",
	[C_PORT_FEC] = "fec_corrected_blocks",
	"fec_uncorrectable_blocks",
	"fec_corrected_symbols",
};

static const struct {
	const char *head, *tail;
	unsigned first, count;
} numbered[] = {
	{ "vl", "_xmit_wait", C_VL_WAIT, 16 },
	{ "sl", "_xmit_data", C_SL_XMIT, 16 },
	{ "sl", "_rcv_data", C_SL_RCV, 16 },
	{ "lane", "_errors", C_LANE_ERRORS, 12 },
	{ "lane", "_corrected", C_LANE_CORRECTED, 12 },
	{ "lane", "_uncorrectable", C_LANE_UNCORRECTABLE, 12 },
};

unsigned fake_counter_index(const char *name)
{
	char known[32];

	for (unsigned i = 0; i < C_COUNT; i++)
		if (singles[i] && !strcmp(singles[i], name))
			return i;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(numbered); i++) {
		for (unsigned n = 0; n < numbered[i].count; n++) {
			snprintf(known, sizeof(known), "%s%u%s",
				 numbered[i].head, n, numbered[i].tail);
			if (!strcmp(known, name))
				return numbered[i].first + n;
		}
	}
	fake_die("no counter %s", name);
}

/* With its growth so far added to its base, so that it can be changed. */
struct counter *fake_counter(struct fake_port *port, const char *name)
{
	unsigned index = fake_counter_index(name);
	struct counter *counter = &fake_bank(port)->counters[index];

	counter->base =
		counter_read(fake_model_port(port), index) + counter->cleared;
	counter->since_ns = now_ns();
	return counter;
}

void fake_zero_counters(struct fake_node *node)
{
	for (unsigned number = 0; number <= node->port_count; number++) {
		struct counter *counters =
			fake_bank(&node->ports[number])->counters;

		for (unsigned i = 0; i < C_COUNT; i++)
			counters[i] = (struct counter){
				.since_ns = now_ns(),
				.per_second = counters[i].per_second,
			};
	}
}

uint64_t fake_total(const char *place, const char *counter)
{
	return fake_counter(fake_port(place), counter)->base;
}
