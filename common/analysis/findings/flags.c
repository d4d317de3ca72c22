#include "analysis/findings/flags.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/fabric.h"
#include "model/host.h"

static int reset(struct ibs_port_flags *flags, uint32_t count)
{
	int rc = ibs_array_reserve(flags->ports, flags->capacity, count);

	flags->count = rc ? 0 : count;
	if (flags->count)
		memset(flags->ports, 0, count * sizeof(*flags->ports));
	return rc;
}

static void flag_port(struct ibs_port_flags *flags,
		      const struct ibs_graph *graph,
		      const struct ibs_place *place)
{
	uint32_t port = ibs_graph_port(
		graph, ibs_graph_find(graph, place->guid), place->port);

	if (port < flags->count)
		flags->ports[port] = true;
}

static void flag_device(struct ibs_port_flags *flags,
			const struct ibs_host *host,
			const struct ibs_place *place)
{
	for (uint32_t i = 0; i < flags->count; i++)
		if ((!place->port || place->port == host->ports[i]->port) &&
		    !strcmp(place->name, host->ports[i]->device))
			flags->ports[i] = true;
}

/* Also in the sweep that clears a finding, so that the recovery shows. */
int ibs_flags_update(struct ibs_flags *flags, struct ibs_report *report)
{
	const struct ibs_graph *graph =
		report->fabric ? report->fabric->graph : NULL;
	int fabric_rc = reset(&flags->fabric, graph ? graph->port_count : 0);
	int host_rc = reset(&flags->host,
			    report->host ? report->host->port_count : 0);

	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];
		const struct ibs_subject *subject = &finding->subject;

		if (finding->muted || !ibs_kind_has_state(finding->kind) ||
		    !(finding->active || finding->changed))
			continue;
		if (subject->local && report->host) {
			flag_device(&flags->host, report->host,
				    &subject->place);
		} else if (!subject->local && graph) {
			struct ibs_place places[2 * IBS_MAX_PLANES];
			unsigned count = ibs_fabric_places(report->fabric,
							   subject, places);

			while (count--)
				flag_port(&flags->fabric, graph,
					  &places[count]);
		}
	}
	report->fabric_flags = flags->fabric;
	report->host_flags = flags->host;
	return fabric_rc ? fabric_rc : host_rc;
}

void ibs_flags_release(struct ibs_flags *flags)
{
	free(flags->fabric.ports);
	free(flags->host.ports);
}
