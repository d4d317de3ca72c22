/* ib_link. */
#include "model/fabric.h"
#include "output/common_fields.h"
#include "output/table.h"

/* Each has a field for both ends, and then one for the peer's. */
static const enum ibs_counter summed[] = {
	IBS_SYMBOL_ERRORS,
	IBS_RCV_ERRORS,
	IBS_LINK_RECOVERIES,
	IBS_XMIT_DISCARDS,
};

enum {
	DOWNS = 2 * IBS_ARRAY_SIZE(summed),
	CABLE_DOWNS,
	FIELD_COUNT
};

#define BOTH_ENDS(name, unit)                                    \
	IBS_FIELD(name, IBS_INTEGER, unit, "New at both ends."), \
		IBS_FIELD("peer_" name, IBS_INTEGER, unit,       \
			  "The peer's part of them.")

static const struct ibs_field fields[FIELD_COUNT] = {
	BOTH_ENDS("symbol_errors", "errors"),
	BOTH_ENDS("rcv_errors", "packets"),
	BOTH_ENDS("link_recoveries", "events"),
	BOTH_ENDS("xmit_discards", "packets"),
	[DOWNS] = IBS_FIELD("link_downs", IBS_INTEGER, "events",
			    "New downs. One that both ends count is one."),
	[CABLE_DOWNS] = IBS_FIELD(
		"cable_downs", IBS_INTEGER, "events",
		"The same without a host's boots. A host's link counts once "
		"the host is back and has counted the down too."),
};

const struct ibs_record_def ibs_link_record = {
	.name = "ib_link",
	.help = "What a link's [error counters](counters.md#links-and-the-"
		"whole-fabric) rose by, only in a sweep in which they did: for "
		"adding up. `node` is the end that findings name. collectd and "
		"Prometheus, which take samples, do not get it.",
	.tags = IBS_PORT_TAGS,
	.groups = { { fields, FIELD_COUNT } },
	.of_rises = true,
};

static bool has_news(const struct ibs_fabric_port *port)
{
	return port && ibs_port_has_error_news(port);
}

static bool was_read(const struct ibs_fabric_port *port,
		     enum ibs_counter counter)
{
	return port && port->end.meter.present & IBS_BIT(counter);
}

static int64_t rise(const struct ibs_fabric_port *port,
		    enum ibs_counter counter)
{
	return has_news(port) ? ibs_error_rise(&port->end.meter, counter) : 0;
}

static int64_t new_downs(const struct ibs_fabric_port *port)
{
	return has_news(port) ? port->errors.new_downs : 0;
}

/* A boot starts all counters again, and the link may drop until it is over. */
static bool is_booting(const struct ibs_fabric_port *host)
{
	const struct ibs_meter *meter = &host->end.meter;

	return ibs_meter_begun_again(meter) & IBS_TRAFFIC_COUNTERS ||
	       (host->errors.booted_ns &&
		meter->errors_ns - host->errors.booted_ns < IBS_BOOT_NS);
}

static int64_t remembered_downs(const struct ibs_fabric_port *host)
{
	return is_booting(host) ?
		       0 :
		       rise(host, IBS_LINK_DOWNS) + host->errors.uncounted;
}

static int emit_link(struct ibs_walk *walk, uint32_t index)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t peer = graph->ports[index].peer;
	const struct ibs_fabric_port *near = fabric->ports[index];
	const struct ibs_fabric_port *far =
		peer == IBS_NONE ? NULL : fabric->ports[peer];

	if (!ibs_guid_is_known(ibs_graph_node_of(graph, index)->guid))
		return 0;

	struct ibs_record *record = ibs_walk_begin_fabric(
		walk, &ibs_link_record, walk->report->finished_ns);

	ibs_record_port(record, fabric, index);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(summed); i++) {
		if (!was_read(near, summed[i]) && !was_read(far, summed[i]))
			continue;
		ibs_record_integer(record, &fields[2 * i],
				   rise(near, summed[i]) +
					   rise(far, summed[i]));
		if (was_read(far, summed[i]))
			ibs_record_integer(record, &fields[2 * i + 1],
					   rise(far, summed[i]));
	}
	if (was_read(near, IBS_LINK_DOWNS) || was_read(far, IBS_LINK_DOWNS)) {
		int64_t downs = new_downs(near) + new_downs(far);
		bool to_host =
			far && ibs_graph_node_of(graph, peer)->type == IBS_HCA;

		ibs_record_integer(record, &fields[DOWNS], downs);
		ibs_record_integer(record, &fields[CABLE_DOWNS],
				   to_host ? remembered_downs(far) : downs);
	}
	return ibs_walk_emit(walk);
}

int ibs_walk_links(struct ibs_walk *walk)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	int rc = 0;

	if (walk->report->options->in_collectd)
		return 0;
	for (uint32_t at = fabric ? fabric->error_news.first : 0; at && !rc;
	     at = fabric->ports[at - 1]->errors.next) {
		uint32_t peer = fabric->graph->ports[at - 1].peer;

		if (ibs_graph_leads(fabric->graph, at - 1))
			rc = emit_link(walk, at - 1);
		else if (!has_news(fabric->ports[peer]))
			rc = emit_link(walk, peer);
	}
	return rc;
}
