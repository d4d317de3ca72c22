/*
 * The wait counter marks the port that is held back, seldom the cause: an
 * overloaded egress sends at line rate and hardly waits, while its feeders
 * stall. So each stall is followed one hop on.
 */
#include "analysis/rules/table.h"

#include <math.h>

#include "analysis/findings/message.h"

#define ROOT IBS_BIT(IBS_CONGESTION_ROOT)

enum load {
	LOAD_NONE,
	LOAD_UNKNOWN,
	LOAD_FULL,
	LOAD_STALLED
};

static enum load load_of(const struct ibs_options *options,
			 const struct ibs_end *end)
{
	if (!end || ibs_link_down(&end->link))
		return LOAD_NONE;

	double stall = end->meter.derived[IBS_STALL_RATIO];
	double utilization = end->meter.derived[IBS_XMIT_UTILIZATION];

	if (stall >= options->stall_threshold)
		return LOAD_STALLED;
	if (isnan(stall) || isnan(utilization))
		return LOAD_UNKNOWN;
	return utilization >= options->busy_threshold ? LOAD_FULL : LOAD_NONE;
}

/* Its waiting will not show again until somebody clears the counter. */
static bool is_stuck(const struct ibs_end *end)
{
	return end && (end->meter.saturated & IBS_BIT(IBS_XMIT_WAIT));
}

/* One switch: what each port sends, and what waits to come in by it. */
struct crossing {
	const struct ibs_node *node;
	uint8_t out[IBS_MAX_NODE_PORTS], in[IBS_MAX_NODE_PORTS];
	unsigned outs[LOAD_STALLED + 1];
	unsigned feeders;
	bool feeders_unknown; /* for whatever reason */
	bool feeders_unread, feeders_stuck;
};

static void survey(const struct ibs_options *options,
		   const struct ibs_fabric *fabric, struct crossing *crossing)
{
	const struct ibs_graph *graph = fabric->graph;

	for (unsigned n = 0; n < crossing->node->port_count; n++) {
		uint32_t port = crossing->node->first_port + n;
		uint32_t peer = graph->ports[port].peer;
		bool inner = peer != IBS_NONE &&
			     ibs_graph_node_of(graph, peer)->type == IBS_SHARP;

		crossing->out[n] =
			load_of(options, ibs_fabric_end(fabric, port));
		crossing->in[n] =
			load_of(options, ibs_fabric_end(fabric, peer));
		if (inner && crossing->out[n] == LOAD_UNKNOWN)
			crossing->out[n] = LOAD_NONE;
		crossing->outs[crossing->out[n]]++;
		crossing->feeders += crossing->in[n] == LOAD_STALLED;
		/* The tick of a host's counter is seldom known. */
		if (crossing->in[n] != LOAD_UNKNOWN ||
		    !ibs_graph_on_switch(graph, peer))
			continue;

		const struct ibs_end *feeder = ibs_fabric_end(fabric, peer);

		crossing->feeders_unknown = true;
		crossing->feeders_unread |= !feeder->meter.present;
		crossing->feeders_stuck |= is_stuck(feeder);
	}
}

/* Whether a claim has lasted; until then one that stands is kept. */
static bool has_lasted(struct ibs_finding_store *store, uint8_t *sweeps,
		       bool holds, uint32_t kind, struct ibs_finding_id id)
{
	if (holds)
		ibs_store_mark_unknown(store, kind, id);
	return ibs_lasts(sweeps, holds, store->options->congestion_sweeps);
}

static void judge_egress(struct ibs_finding_store *store,
			 const struct ibs_fabric *fabric,
			 const struct crossing *crossing, unsigned n)
{
	uint32_t port = crossing->node->first_port + n;
	struct ibs_end *end = ibs_fabric_end(fabric, port);
	struct ibs_finding_id id = ibs_id_of_port(fabric->graph, port);
	/* Nothing is sent back by the link that it came in on. */
	unsigned feeders =
		crossing->feeders - (crossing->in[n] == LOAD_STALLED);
	bool full = crossing->out[n] == LOAD_FULL;
	/* A port with room to spare is no root, whatever else is unknown. */
	bool has_room = end->meter.derived[IBS_XMIT_UTILIZATION] <
			store->options->busy_threshold;

	if ((crossing->outs[LOAD_UNKNOWN] && !has_room) ||
	    (full && !feeders && crossing->feeders_unknown)) {
		ibs_store_mark_unknown(store, ROOT, id);
		end->congested_sweeps = 0;
		return;
	}
	if (!has_lasted(store, &end->congested_sweeps, full && feeders, ROOT,
			id))
		return;

	struct ibs_claim claim = { IBS_CONGESTION_ROOT, IBS_WARNING, id,
				   ibs_subject_port(fabric, port), feeders };
	const struct ibs_place *peer = &claim.subject.peer;

	ibs_store_raise(
		store, &claim,
		"%s is full with traffic for %s, and holds back %u port%s "
		"feeding it: %s.",
		ibs_phrase_place(&claim.subject.place).text,
		peer->name[0] ? peer->name : "its peer", feeders,
		ibs_plural(feeders),
		peer->type == IBS_SWITCH ?
			"check the routing, or turn adaptive routing on" :
			"find the job that sends many-to-one to that host");
}

static void judge_receiver(struct ibs_finding_store *store,
			   const struct ibs_fabric *fabric, uint32_t port,
			   enum load load)
{
	const uint32_t kind = IBS_BIT(IBS_SLOW_RECEIVER);
	struct ibs_end *end = ibs_fabric_end(fabric, port);
	uint32_t host = fabric->graph->ports[port].peer;
	struct ibs_finding_id id = ibs_id_of_port(fabric->graph, port);

	if (is_stuck(end))
		ibs_store_supersede(store, kind, id);
	else if (load == LOAD_UNKNOWN)
		ibs_store_mark_unknown(store, kind, id);
	if (!has_lasted(store, &end->slow_sweeps, load == LOAD_STALLED, kind,
			id))
		return;

	struct ibs_claim claim = { IBS_SLOW_RECEIVER, IBS_WARNING, id,
				   ibs_subject_port(fabric, host),
				   end->meter.derived[IBS_STALL_RATIO] };

	ibs_store_raise(
		store, &claim,
		"%s does not take its traffic in, so %s waits %.0f%% of "
		"the time: check that host's PCIe link, memory and CPU load.",
		ibs_phrase_place(&claim.subject.place).text,
		ibs_phrase_place(&claim.subject.peer).text, claim.value * 100);
}

/* Feeders that no full or stalled egress explains: the stall ends here. */
static void judge_dead_end(struct ibs_finding_store *store,
			   struct ibs_fabric *fabric,
			   const struct crossing *crossing, uint32_t index)
{
	struct ibs_finding_id id = { crossing->node->guid, 0 };
	unsigned loaded =
		crossing->outs[LOAD_FULL] + crossing->outs[LOAD_STALLED];
	unsigned feeders = 0;

	for (unsigned n = 0; n < crossing->node->port_count; n++)
		feeders += crossing->in[n] == LOAD_STALLED &&
			   loaded == (crossing->out[n] >= LOAD_FULL);
	if (!feeders && crossing->feeders_stuck)
		ibs_store_supersede(store, ROOT, id);
	if (feeders ? crossing->outs[LOAD_UNKNOWN] : crossing->feeders_unread) {
		ibs_store_mark_unknown(store, ROOT, id);
		feeders = 0;
	}
	if (!has_lasted(store, &fabric->nodes[index].congested_sweeps, feeders,
			ROOT, id))
		return;

	struct ibs_claim claim = { IBS_CONGESTION_ROOT, IBS_WARNING, id,
				   ibs_subject_node(fabric, index), feeders };

	ibs_store_raise(
		store, &claim,
		"The switch %s holds back %u port%s feeding it, though none "
		"of its own is full or waits: sweep more often to catch "
		"bursts, and check the switch.",
		claim.subject.place.name, feeders, ibs_plural(feeders));
}

static void judge_switch(struct ibs_finding_store *store,
			 struct ibs_fabric *fabric, uint32_t index)
{
	const struct ibs_graph *graph = fabric->graph;
	struct crossing crossing = { .node = &graph->nodes[index] };

	survey(store->options, fabric, &crossing);
	for (unsigned n = 0; n < crossing.node->port_count; n++) {
		uint32_t port = crossing.node->first_port + n;
		uint32_t peer = graph->ports[port].peer;

		if (!fabric->ports[port])
			continue;
		if (ibs_link_down(&fabric->ports[port]->end.link))
			ibs_store_supersede(store,
					    ROOT | IBS_BIT(IBS_SLOW_RECEIVER),
					    ibs_id_of_port(graph, port));
		judge_egress(store, fabric, &crossing, n);
		if (peer != IBS_NONE && !ibs_graph_on_switch(graph, peer))
			judge_receiver(store, fabric, port, crossing.out[n]);
	}
	judge_dead_end(store, fabric, &crossing, index);
}

static void count_known(uint32_t *count, bool one_more)
{
	*count = (*count == IBS_NONE ? 0 : *count) + one_more;
}

/* Returns whether any port is stalled. */
static bool mark_backpressure(const struct ibs_options *options,
			      struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	bool any = false;

	fabric->totals.ports_backpressured = IBS_NONE;
	for (uint32_t i = 0; i < graph->node_count; i++)
		fabric->nodes[i].ports_backpressured = IBS_NONE;
	for (uint32_t i = 0; i < graph->port_count; i++) {
		const struct ibs_port *port = &graph->ports[i];
		struct ibs_end *end = ibs_fabric_end(fabric, i);

		if (!end || isnan(end->meter.derived[IBS_STALL_RATIO]))
			continue;

		bool stalled = end->meter.derived[IBS_STALL_RATIO] >=
			       options->stall_threshold;

		any |= stalled;
		end->backpressured = stalled && port->peer != IBS_NONE &&
				     ibs_graph_on_switch(graph, port->peer);
		count_known(&fabric->nodes[port->node].ports_backpressured,
			    end->backpressured);
		count_known(&fabric->totals.ports_backpressured,
			    end->backpressured);
	}
	return any;
}

void ibs_rules_congestion(struct ibs_rules *rules, struct ibs_fabric *fabric)
{
	struct ibs_finding_store *store = &rules->store;
	bool was_congested = rules->congested;

	rules->congested = mark_backpressure(store->options, fabric);
	if (!rules->congested && !was_congested &&
	    !store->active_count[IBS_CONGESTION_ROOT] &&
	    !store->active_count[IBS_SLOW_RECEIVER])
		return;
	for (uint32_t i = 0; i < fabric->graph->node_count; i++)
		if (fabric->graph->nodes[i].type == IBS_SWITCH)
			judge_switch(store, fabric, i);
}
