/* Turns findings into jobs: one for each cable, swap or part of a device. */
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/findings/message.h"
#include "analysis/topology/node_match.h"
#include "model/description.h"

static const char *const actions[IBS_KIND_COUNT] = {
	[IBS_MISCABLED] = "move",
	[IBS_LINK_UNEXPECTED] = "remove",
	[IBS_LINK_DOWN] = "connect",
	[IBS_LINK_FLAPPING] = "reseat",
	[IBS_LINK_DEGRADED] = "reseat",
	[IBS_PCIE_DEGRADED] = "reseat",
	[IBS_LINK_ERRORS] = "clean or replace",
	[IBS_ERRORS_RISING] = "clean or replace",
	[IBS_LINK_RETRAINING] = "clean or replace",
	[IBS_BER_HIGH] = "clean or replace",
	[IBS_OPTICS_OUT_OF_RANGE] = "clean or replace",
	[IBS_NODE_UNREACHABLE] = "inspect",
	[IBS_SWITCH_RESTARTING] = "inspect",
	[IBS_DEVICE_HOT] = "inspect",
	[IBS_PORTS_MISSING] = "inspect",
	[IBS_FAN_FAILED] = "replace",
	[IBS_SUPPLY_FAILED] = "replace",
};

struct lister {
	const struct ibs_fabric *fabric; /* or NULL */
	struct ibs_index done;		 /* jobs, by the key of their place */
	int rc;
};

const char *ibs_finding_action(const struct ibs_finding *finding)
{
	return finding->active && !finding->muted ? actions[finding->kind] :
						    NULL;
}

static uint32_t port_at(const struct lister *self,
			const struct ibs_place *place)
{
	const struct ibs_graph *graph =
		self->fabric ? self->fabric->graph : NULL;
	uint32_t node = graph && place->guid ?
				ibs_graph_find(graph, place->guid) :
				IBS_NONE;

	return node == IBS_NONE ? IBS_NONE :
				  ibs_graph_port(graph, node, place->port);
}

static struct ibs_place place_of(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];

	return ibs_fabric_place(fabric, own->node, own->number);
}

/* The far end of a cable that is plugged in at @port, or IBS_NONE. */
static uint32_t plugged_peer(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return peer != IBS_NONE && ibs_fabric_cable_state(fabric, port) !=
					   IBS_STATE_DOWN ?
		       peer :
		       IBS_NONE;
}

/* Of the plug at @port, or else of the other end of its cable. */
static const char *serial_at(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_HEALTH_PROBE);

	for (int end = 0; end < 2 && port != IBS_NONE; end++) {
		const struct ibs_port_health *health =
			ibs_side_port(table, port);

		if (health && *ibs_health_serial(health))
			return ibs_health_serial(health);
		port = fabric->graph->ports[port].peer;
	}
	return NULL;
}

static uint64_t key_of_cable(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;
	uint32_t own = ibs_cable_of(fabric->planes, port);

	return peer == IBS_NONE ?
		       own :
		       IBS_MIN(own, ibs_cable_of(fabric->planes, peer));
}

/* Returns whether the job with @key is new. */
static bool take_on(struct lister *self, uint64_t key)
{
	if (ibs_index_get(&self->done, key) != IBS_NONE)
		return false;
	if (ibs_index_put(&self->done, key, 0))
		self->rc = -ENOMEM;
	return true;
}

/* The far end of the plan's cable at @port, in the plan; or IBS_NONE. */
static uint32_t meant_for(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t planned = ibs_matched_port(fabric->expected,
					    fabric->cabling.expected_node,
					    fabric->graph, port);

	return planned == IBS_NONE ? IBS_NONE :
				     fabric->expected->ports[planned].peer;
}

/* The same in the fabric, if it is there. */
static uint32_t planned_peer(const struct ibs_fabric *fabric, uint32_t port)
{
	return ibs_matched_port(fabric->graph, fabric->cabling.found_node,
				fabric->expected, meant_for(fabric, port));
}

/* Whether one person reaches both ports without walking. */
static bool are_neighbours(const struct ibs_fabric *fabric, uint32_t a,
			   uint32_t b)
{
	uint32_t one = fabric->graph->ports[a].node;
	uint32_t other = fabric->graph->ports[b].node;
	const char *name = fabric->nodes[one].name;

	if (ibs_chassis_of(fabric->planes, one) ==
	    ibs_chassis_of(fabric->planes, other))
		return true;
	return !ibs_graph_on_switch(fabric->graph, a) &&
	       !fabric->nodes[one].ambiguous &&
	       !strncmp(name, fabric->nodes[other].name,
			ibs_host_name(name).length + 1);
}

/* How easily two plugs are swapped: side by side, or else at switches. */
static unsigned ease_of(const struct ibs_fabric *fabric, uint32_t a, uint32_t b)
{
	return 4 * are_neighbours(fabric, a, b) +
	       ibs_graph_on_switch(fabric->graph, a) +
	       ibs_graph_on_switch(fabric->graph, b);
}

static bool comes_first(const struct ibs_fabric *fabric, uint32_t a, uint32_t b)
{
	const struct ibs_port *ports = fabric->graph->ports;
	int order = strverscmp(fabric->nodes[ports[a].node].name,
			       fabric->nodes[ports[b].node].name);

	return order ? order < 0 : a < b;
}

/* The plug in @from goes to @to, and the plug that is there comes back. */
static void plan_swap(struct lister *self, struct ibs_task *task, uint32_t from,
		      uint32_t to)
{
	const struct ibs_fabric *fabric = self->fabric;
	const struct ibs_port *ports = fabric->graph->ports;

	take_on(self, key_of_cable(fabric, to));
	/* It is the same swap at the other ends. */
	if (ease_of(fabric, ports[from].peer, ports[to].peer) >
	    ease_of(fabric, from, to)) {
		from = ports[from].peer;
		to = ports[to].peer;
	}
	if (comes_first(fabric, to, from)) {
		uint32_t first = to;

		to = from;
		from = first;
	}
	task->action = "swap";
	task->ends[0] = place_of(fabric, ports[from].peer);
	task->ends[1] = place_of(fabric, from);
	task->to[0] = place_of(fabric, to);
	task->to[1] = place_of(fabric, ports[to].peer);
	task->serial = serial_at(fabric, from);
	task->to_serial = serial_at(fabric, to);
	snprintf(task->instruction, sizeof(task->instruction),
		 "Swap the plugs in %s and %s.",
		 ibs_phrase_end(&task->ends[1]).text,
		 ibs_phrase_end(&task->to[0]).text);
}

static void plan_move(struct lister *self, struct ibs_task *task, uint32_t from,
		      uint32_t to)
{
	const struct ibs_fabric *fabric = self->fabric;
	uint32_t other = plugged_peer(fabric, to);

	task->ends[0] = place_of(fabric, fabric->graph->ports[from].peer);
	task->ends[1] = place_of(fabric, from);
	task->to[0] = place_of(fabric, to);
	task->serial = serial_at(fabric, from);
	if (other != IBS_NONE) {
		task->to[1] = place_of(fabric, other);
		task->to_serial = serial_at(fabric, to);
	}
	snprintf(task->instruction, sizeof(task->instruction),
		 "Move the plug in %s to %s%s.",
		 ibs_phrase_end(&task->ends[1]).text,
		 ibs_phrase_end(&task->to[0]).text,
		 other == IBS_NONE ? "" :
				     ", once the plug there has been moved");
}

/* The cable stays at @port. Without a place to go, the finding's words stand.
 */
static void plan_recabling(struct lister *self, struct ibs_task *task,
			   uint32_t port)
{
	const struct ibs_fabric *fabric = self->fabric;
	uint32_t from = fabric->graph->ports[port].peer;
	uint32_t to = fabric->expected ? planned_peer(fabric, port) : IBS_NONE;

	if (from == IBS_NONE || to == IBS_NONE || to == from)
		return;

	uint32_t other = plugged_peer(fabric, to);

	/* A cable that the plan lacks, as of a nameless host, must go too. */
	if (other != IBS_NONE && (planned_peer(fabric, other) == from ||
				  (meant_for(fabric, other) == IBS_NONE &&
				   meant_for(fabric, from) == IBS_NONE)))
		plan_swap(self, task, from, to);
	else
		plan_move(self, task, from, to);
}

/* A device can need several things done; a cable is handled once. */
static uint64_t key_of(const struct lister *self,
		       const struct ibs_finding *finding, uint32_t port)
{
	const struct ibs_place *place = &finding->subject.place;
	bool of_cable = ibs_kind_defs[finding->kind].group != IBS_NO_GROUP &&
			ibs_kind_defs[finding->kind].group != IBS_GROUP_NODE;

	if (of_cable && port != IBS_NONE)
		return key_of_cable(self->fabric, port);
	return ibs_index_key(
		ibs_index_key(ibs_text_hash(place->name) + finding->id.owner,
			      finding->id.port),
		of_cable ? IBS_KIND_COUNT : finding->kind);
}

static bool is_recabling(const struct ibs_finding *finding)
{
	return ibs_kind_defs[finding->kind].group == IBS_GROUP_CABLE;
}

static bool make_task(struct lister *self, const struct ibs_finding *finding,
		      struct ibs_task *task)
{
	const struct ibs_subject *subject = &finding->subject;
	uint32_t port = port_at(self, &subject->place);

	if (!take_on(self, key_of(self, finding, port)))
		return false;
	*task = (struct ibs_task){ .action = ibs_finding_action(finding),
				   .kind = finding->kind,
				   .severity = finding->severity,
				   .ends = { subject->place, subject->peer } };
	memcpy(task->instruction, finding->message, sizeof(task->instruction));
	if (port == IBS_NONE)
		return true;
	/* A finding from the state folder has no labels. */
	task->ends[0] = place_of(self->fabric, port);
	task->serial = serial_at(self->fabric, port);
	if (finding->kind == IBS_MISCABLED)
		plan_recabling(self, task, port);
	return true;
}

int ibs_work_list(const struct ibs_report *report,
		  void (*visit)(void *context, const struct ibs_task *task),
		  void *context)
{
	const struct ibs_finding_list *findings = &report->findings;
	struct lister self = { report->fabric };
	struct ibs_task task;

	/* Moving a cable reseats it too, so that comes first. */
	for (int recabling = 1; recabling >= 0; recabling--) {
		for (uint32_t i = 0; i < findings->count && !self.rc; i++) {
			const struct ibs_finding *finding = &findings->items[i];

			if (is_recabling(finding) == recabling &&
			    ibs_finding_action(finding) &&
			    make_task(&self, finding, &task))
				visit(context, &task);
		}
	}
	ibs_index_release(&self.done);
	return self.rc;
}
