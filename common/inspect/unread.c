/*
 * A finding covers a port if it says why the port cannot be read: its node does
 * not answer, or its link or every path to it is out of use.
 */
#include "inspect/unread.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/fabric.h"
#include "model/host.h"

/* What is known of a port of the fabric. */
enum {
	SILENT = 1,    /* a finding says that it cannot be asked */
	CUT = 2,       /* a finding says that nothing passes through it */
	CONNECTED = 4, /* cables lead to it from our own port */
	OPEN = 8,      /* and some path has no cut */
};

static bool cuts_link(const struct ibs_finding *finding)
{
	return finding->kind == IBS_LINK_DOWN ||
	       finding->kind == IBS_LINK_FLAPPING ||
	       finding->kind == IBS_PORT_NOT_ACTIVE;
}

static bool covers_hca(const struct ibs_finding_list *findings,
		       const struct ibs_hca *hca)
{
	for (uint32_t i = 0; i < findings->count; i++) {
		const struct ibs_finding *finding = &findings->items[i];
		const struct ibs_place *place = &finding->subject.place;

		if (finding->active && finding->subject.local &&
		    cuts_link(finding) && place->port == hca->port &&
		    !strcmp(place->name, hca->device))
			return true;
	}
	return false;
}

/* Marks the port at @place, or all ports if it is a whole node. */
static void mark_place(const struct ibs_graph *graph, uint8_t *marks,
		       const struct ibs_place *place, uint8_t mark)
{
	uint32_t n = ibs_graph_find(graph, place->guid);

	if (n == IBS_NONE || !place->name[0])
		return;
	for (uint32_t i = 0; i < graph->nodes[n].port_count; i++) {
		uint32_t port = graph->nodes[n].first_port + i;

		if (!place->port || graph->ports[port].number == place->port)
			marks[port] |= mark;
	}
}

/* A host with several silent ports gets one finding, at the first. */
static void mark_silent_host(const struct ibs_fabric *fabric, uint8_t *marks,
			     const struct ibs_place *place)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t n = ibs_graph_find(graph, place->guid);

	if (n == IBS_NONE || graph->nodes[n].type == IBS_SWITCH)
		return;
	for (uint32_t i = 0; i < graph->nodes[n].port_count; i++) {
		uint32_t port = graph->nodes[n].first_port + i;

		if (fabric->ports[port] &&
		    ibs_fabric_target(fabric, port)->reach == IBS_SILENT)
			marks[port] |= SILENT;
	}
}

/* Only while it is silent: a chassis may lack just one of its ASICs. */
static void mark_silent_switch(const struct ibs_fabric *fabric, uint8_t *marks,
			       const struct ibs_place *place)
{
	uint32_t n = ibs_graph_find(fabric->graph, place->guid);

	if (n != IBS_NONE && fabric->nodes[n].track.outage)
		mark_place(fabric->graph, marks, place, SILENT | CUT);
}

/* A finding is held for a while after its link is back, and cuts nothing. */
static void mark_cut(const struct ibs_fabric *fabric, uint8_t *marks,
		     const struct ibs_place *place)
{
	const struct ibs_graph *graph = fabric->graph;
	uint32_t port = ibs_graph_port(
		graph, ibs_graph_find(graph, place->guid), place->port);
	const struct ibs_end *end = ibs_fabric_end(fabric, port);

	if (end && (end->track.bounced ||
		    ibs_fabric_link_state(fabric, port) != IBS_STATE_ACTIVE))
		marks[port] |= CUT;
}

static void mark_hidden(const struct ibs_fabric *fabric, uint8_t *marks)
{
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		for (uint32_t n = 0; target->track.hole == IBS_BEHIND_HOLE &&
				     n < target->port_count;
		     n++)
			marks[target->first_port + n] |= SILENT;
	}
}

static void mark_finding(const struct ibs_fabric *fabric, uint8_t *marks,
			 const struct ibs_finding *finding)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_subject *subject = &finding->subject;
	struct ibs_place places[2 * IBS_MAX_PLANES];
	unsigned count = ibs_fabric_places(fabric, subject, places);

	if (cuts_link(finding) ||
	    (finding->kind == IBS_LINK_DEGRADED && subject->all_planes)) {
		while (count--)
			mark_cut(fabric, marks, &places[count]);
	} else if (finding->kind == IBS_NODE_UNREACHABLE) {
		if (subject->place.port)
			mark_silent_host(fabric, marks, &subject->place);
		while (!subject->place.port && count--)
			mark_silent_switch(fabric, marks, &places[count]);
	} else if (finding->kind == IBS_DUPLICATE_LID) {
		struct ibs_subject both = *subject;

		both.all_planes = subject->place.port && subject->peer.port;
		for (count = ibs_fabric_places(fabric, &both, places); count--;)
			mark_place(graph, marks, &places[count], SILENT);
	} else if (finding->kind == IBS_ROUTE_MISSING ||
		   finding->kind == IBS_ROUTE_LOOP) {
		mark_hidden(fabric, marks);
	} else if (finding->kind == IBS_SM_MISSING) {
		/* It replaces the findings of links that wait for a master. */
		for (uint32_t port = 0; port < graph->port_count; port++)
			if (fabric->ports[port] &&
			    ibs_fabric_link_state(fabric, port) !=
				    IBS_STATE_ACTIVE)
				marks[port] |= CUT;
	}
}

/* Gives @mark to @port and, on a switch, to all others; and queues them. */
static uint32_t arrive(const struct ibs_graph *graph, uint8_t *marks,
		       uint8_t mark, uint32_t port, uint32_t *queue_end)
{
	const struct ibs_node *node = ibs_graph_node_of(graph, port);
	bool whole = node->type == IBS_SWITCH;
	uint32_t first = whole ? node->first_port : port;
	uint32_t count = whole ? node->port_count : 1;

	for (uint32_t i = 0; i < count; i++) {
		marks[first + i] |= mark;
		queue_end[i] = first + i;
	}
	return count;
}

/* Spreads @mark from our own port, over links with no end marked @barrier. */
static void spread(const struct ibs_graph *graph, uint8_t *marks,
		   uint32_t *queue, uint8_t mark, uint8_t barrier)
{
	uint32_t count = arrive(graph, marks, mark, graph->local_port, queue);

	for (uint32_t head = 0; head < count; head++) {
		uint32_t port = queue[head], peer = graph->ports[port].peer;

		if (peer != IBS_NONE && !(marks[peer] & (mark | barrier)) &&
		    !(marks[port] & barrier))
			count +=
				arrive(graph, marks, mark, peer, queue + count);
	}
}

/* A switch answers for a port whose own link is cut; a host cannot. */
static bool is_covered(const struct ibs_graph *graph, uint32_t port,
		       uint8_t marks)
{
	return (marks & SILENT) || (marks & (CONNECTED | OPEN)) == CONNECTED ||
	       ((marks & CUT) && !ibs_graph_on_switch(graph, port));
}

static uint32_t count_in_fabric(const struct ibs_report *report)
{
	const struct ibs_fabric *fabric = report->fabric;
	const struct ibs_finding_list *findings = &report->findings;
	const struct ibs_graph *graph = fabric->graph;
	uint8_t *marks = ibs_array_create(graph->port_count, sizeof(*marks));
	uint32_t *queue = ibs_array_create(graph->port_count, sizeof(*queue));
	uint32_t count = 0;

	for (uint32_t i = 0; marks && i < findings->count; i++)
		if (findings->items[i].active &&
		    !findings->items[i].subject.local)
			mark_finding(fabric, marks, &findings->items[i]);
	/* A cut elsewhere hides the ports in scope, and says nothing of them.
	 */
	for (uint32_t port = 0; marks && port < graph->port_count; port++)
		if (!ibs_port_in_scope(report, port))
			marks[port] = 0;
	if (marks && queue && graph->local_port != IBS_NONE) {
		spread(graph, marks, queue, CONNECTED, 0);
		spread(graph, marks, queue, OPEN, CUT);
	}
	for (uint32_t port = 0; port < graph->port_count; port++) {
		const struct ibs_end *end = ibs_fabric_end(fabric, port);

		count += end && !end->meter.present &&
			 ibs_port_in_scope(report, port) &&
			 !ibs_link_down(&end->link) &&
			 !(marks && is_covered(graph, port, marks[port]));
	}
	free(marks);
	free(queue);
	return count;
}

uint32_t ibs_unread_unexplained(const struct ibs_report *report)
{
	const struct ibs_host *host = report->host;
	uint32_t count = 0;

	if (!report->effort.ports_missed)
		return 0;
	for (uint32_t i = 0; host && i < host->port_count; i++)
		count += !host->ports[i]->reachable &&
			 !ibs_hca_only_remembered(host->ports[i]) &&
			 !covers_hca(&report->findings, host->ports[i]);
	if (report->fabric)
		count += count_in_fabric(report);
	return count;
}
