/* Links, ports and switches for the command. The rest is in inspect/. */
#include "inspect.h"

#include <stdlib.h>

#include "analysis/ledger/totals.h"
#include "analysis/topology/switch_graph.h"
#include "output/common_fields.h"
#include "output/end_fields.h"
#include "output/table.h"

static struct ibs_link_summary summarize_saved(const struct ibs_link *link)
{
	return (struct ibs_link_summary){
		link->state,
		ibs_link_up(link) ? link->mode : (struct ibs_mode){ 0 },
		NAN,
		NAN,
	};
}

struct ibs_link_summary ibs_link_summarize(const struct ibs_fabric *fabric,
					   uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	const struct ibs_end *end = ibs_fabric_end(fabric, port);
	const struct ibs_end *far = ibs_fabric_end(fabric, own->peer);

	if (!end)
		return summarize_saved(&own->link);

	struct ibs_link_summary link = {
		.state = ibs_fabric_link_state(fabric, port),
		.xmit_bps = NAN,
		.xmit_utilization = NAN,
	};

	if (fabric->ports[port]->track.stale && link.state != IBS_STATE_DOWN)
		link.state = 0;
	if (link.state <= IBS_STATE_DOWN)
		return link;
	link.mode = end->link.mode;
	link.xmit_bps = ibs_port_xmit_bps(fabric, port);
	link.xmit_utilization = end->meter.derived[IBS_XMIT_UTILIZATION];
	if (isnan(link.xmit_utilization) && far)
		link.xmit_utilization = far->meter.derived[IBS_RCV_UTILIZATION];
	/* A host's own counters may be those of all its planes. */
	if (ibs_is_plane(fabric->planes, port) && end->rate_bps)
		link.xmit_utilization = link.xmit_bps / (double)end->rate_bps;
	return link;
}

struct ibs_link_summary ibs_cable_summarize(const struct ibs_fabric *fabric,
					    uint32_t port)
{
	if (!ibs_is_plane(fabric->planes, port))
		return ibs_link_summarize(fabric, port);

	struct ibs_link_summary sum = { .xmit_utilization = NAN };

	IBS_FOR_PLANES (plane, fabric->planes, port) {
		struct ibs_link_summary link =
			ibs_link_summarize(fabric, plane);

		sum.state = IBS_MAX(sum.state, link.state);
		if (link.state <= IBS_STATE_DOWN)
			continue;
		if (!sum.mode.width || link.mode.speed < sum.mode.speed)
			sum.mode.speed = link.mode.speed;
		sum.mode.width += link.mode.width;
		sum.xmit_bps += link.xmit_bps;
		sum.xmit_utilization =
			fmax(sum.xmit_utilization, link.xmit_utilization);
	}
	if (sum.state <= IBS_STATE_DOWN)
		sum.xmit_bps = NAN;
	return sum;
}

const char *ibs_counter_field_name(enum ibs_counter counter)
{
	return ibs_counter_fields[counter].name;
}

void ibs_port_describe(struct ibs_record *record,
		       const struct ibs_report *report,
		       const struct ibs_hca *hca, uint32_t port)
{
	ibs_record_begin(record, &ibs_port_record, 0);
	if (hca) {
		record->tags[IBS_TAG_DEVICE] = hca->device;
		ibs_record_tag_number(record, IBS_TAG_PORT, hca->port);
	} else {
		ibs_record_port(record, report->fabric, port);
	}
	ibs_record_end(record,
		       hca ? &hca->end : ibs_fabric_end(report->fabric, port),
		       report->options->detail);
}

/* The public part comes first, so one pointer serves for both. */
struct switches {
	struct ibs_switches shown;
	struct ibs_switch_graph graph;
	uint32_t *hops;
};

struct ibs_switches *ibs_switches_create(const struct ibs_fabric *fabric)
{
	struct switches *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;

	struct ibs_switch_graph *graph = &self->graph;

	if (!ibs_switch_graph_init(graph, fabric->graph, fabric->planes))
		self->hops =
			ibs_array_create(graph->count, sizeof(*self->hops));
	if (!self->hops) {
		ibs_switches_destroy(&self->shown);
		return NULL;
	}
	for (uint32_t s = 0; s < graph->count; s++)
		self->hops[s] = graph->hosts[s] ? 0 : IBS_NONE;
	ibs_switch_graph_measure(graph, self->hops);
	self->shown = (struct ibs_switches){
		.count = graph->count,
		.node = graph->node,
		.switch_of = graph->switch_of,
		.first = graph->first,
		.neighbours = graph->neighbours,
		.hops = self->hops,
	};
	return &self->shown;
}

void ibs_switches_destroy(struct ibs_switches *switches)
{
	struct switches *self = (struct switches *)switches;

	if (!self)
		return;
	ibs_switch_graph_release(&self->graph);
	free(self->hops);
	free(self);
}
