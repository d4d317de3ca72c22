/* Turns findings into jobs: one for each cable, swap or part of a device. */
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/findings/message.h"
#include "analysis/plan/moves.h"
#include "analysis/topology/node_match.h"

static const char *const actions[IBS_KIND_COUNT] = {
	[IBS_MISCABLED] = "move",
	[IBS_RAIL_MISWIRED] = "move",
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
	struct ibs_moves moves;
	const struct ibs_finding *finding; /* that is being worked on */
	void (*visit)(void *context, const struct ibs_task *task);
	void *context;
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

/* A switch with no name of its own has one in a sheet, as on its rack. */
static struct ibs_place place_of(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];
	struct ibs_place place =
		ibs_fabric_place(fabric, own->node, own->number);
	uint32_t planned = fabric->plan.graph ?
				   fabric->cabling.expected_node[own->node] :
				   IBS_NONE;

	if (!place.ambiguous || planned == IBS_NONE)
		return place;

	const char *name = fabric->expected->nodes[planned].description;

	if (strcmp(name, fabric->graph->nodes[own->node].description) != 0) {
		snprintf(place.name, sizeof(place.name), "%s", name);
		place.ambiguous = false;
	}
	return place;
}

/* For a @port of the plan, whose node may not be there. */
static struct ibs_place planned_place(const struct ibs_fabric *fabric,
				      uint32_t port)
{
	const struct ibs_node *node = ibs_graph_node_of(fabric->expected, port);
	uint32_t found =
		ibs_matched_port(fabric->graph, fabric->cabling.found_node,
				 fabric->expected, port);
	struct ibs_place place = { node->guid,
				   fabric->expected->ports[port].number };

	if (found != IBS_NONE)
		return place_of(fabric, found);
	snprintf(place.name, sizeof(place.name), "%s", node->description);
	if (!*place.name)
		ibs_text_guid(place.name, node->guid);
	ibs_port_label(place.label, node, place.port);
	return place;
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

/* With @from, the plug to pull. */
static struct ibs_task begin_task(const struct lister *self, const char *action,
				  uint32_t from)
{
	const struct ibs_fabric *fabric = self->fabric;
	struct ibs_task task = { action, self->finding->kind,
				 self->finding->severity };

	if (from == IBS_NONE)
		return task;
	task.ends[0] = place_of(fabric, fabric->graph->ports[from].peer);
	task.ends[1] = place_of(fabric, from);
	task.serial = serial_at(fabric, from);
	return task;
}

static void aim_at_taken_port(const struct ibs_fabric *fabric,
			      struct ibs_task *task, uint32_t to)
{
	task->to[0] = place_of(fabric, to);
	task->to[1] = place_of(fabric, fabric->graph->ports[to].peer);
	task->to_serial = serial_at(fabric, to);
}

#define instruct(task, ...) \
	snprintf((task)->instruction, sizeof((task)->instruction), __VA_ARGS__)

static void give_swap(struct lister *self, uint32_t a, uint32_t b)
{
	const struct ibs_fabric *fabric = self->fabric;
	int order =
		strverscmp(place_of(fabric, a).name, place_of(fabric, b).name);
	bool in_order = order ? order < 0 : a < b;
	struct ibs_task task = begin_task(self, "swap", in_order ? a : b);

	aim_at_taken_port(fabric, &task, in_order ? b : a);
	instruct(&task, "Swap the plugs in %s and %s.",
		 ibs_phrase_end(&task.ends[1]).text,
		 ibs_phrase_end(&task.to[0]).text);
	self->visit(self->context, &task);
}

/* In a ring, each row but the first finds its plug pulled by the one before. */
static void give_move(struct lister *self, uint32_t index)
{
	const struct ibs_moves *moves = &self->moves;
	const struct ibs_move *move = &moves->items[index];
	struct ibs_task task = begin_task(self, "move", move->from);
	struct ibs_phrase from = ibs_phrase_end(&task.ends[1]);
	bool in_the_way = moves->ring && index + 1 < moves->count;

	if (in_the_way)
		aim_at_taken_port(self->fabric, &task, move->to);
	else if (move->to != IBS_NONE)
		task.to[0] = place_of(self->fabric, move->to);
	else if (move->meant != IBS_NONE)
		task.to[0] = planned_place(self->fabric, move->meant);
	if (*task.to[0].name) {
		instruct(&task, "Move the plug %s %s to %s%s.",
			 moves->ring && index ? "that was in" : "in", from.text,
			 ibs_phrase_end(&task.to[0]).text,
			 in_the_way ? "; pull the plug there first, for the "
				      "next row" :
				      "");
	} else {
		task.action = "remove";
		instruct(&task, "Remove the cable from %s to %s.",
			 ibs_phrase_end(&task.ends[0]).text, from.text);
	}
	self->visit(self->context, &task);
}

static void give_new_cable(struct lister *self, uint32_t planned)
{
	const struct ibs_fabric *fabric = self->fabric;
	struct ibs_task task = begin_task(self, "connect", IBS_NONE);

	task.ends[0] =
		planned_place(fabric, fabric->expected->ports[planned].peer);
	task.ends[1] = planned_place(fabric, planned);
	instruct(&task, "Connect %s to %s, once the plug there has been moved.",
		 ibs_phrase_end(&task.ends[1]).text,
		 ibs_phrase_end(&task.ends[0]).text);
	self->visit(self->context, &task);
}

static void give_moves(struct lister *self, uint32_t port)
{
	struct ibs_moves *moves = &self->moves;

	self->rc = ibs_moves_find(self->fabric, port, moves);
	for (uint32_t i = 0; !self->rc && i < moves->count; i++)
		take_on(self, key_of_cable(self->fabric, moves->items[i].from));
	if (self->rc)
		return;
	if (moves->ring && moves->count == 2) {
		give_swap(self, moves->items[0].from, moves->items[1].from);
		return;
	}
	for (uint32_t i = 0; i < moves->count; i++)
		give_move(self, i);
	if (moves->lacking != IBS_NONE)
		give_new_cable(self, moves->lacking);
}

static void give_rail_swap(struct lister *self,
			   const struct ibs_rail_fault *fault)
{
	const struct ibs_fabric *fabric = self->fabric;
	uint32_t socket = fabric->graph->ports[fault->port].peer;
	uint32_t other = fabric->graph->ports[fault->other].peer;

	take_on(self, key_of_cable(fabric, other));
	if (ibs_move_ease(fabric, fault->port, fault->other) >
	    ibs_move_ease(fabric, socket, other))
		give_swap(self, fault->port, fault->other);
	else
		give_swap(self, socket, other);
}

/* Another of the @count @faults of its host may leave it a port of its leaf. */
static void give_rail_move(struct lister *self,
			   const struct ibs_rail_fault *fault,
			   const struct ibs_rail_fault *faults, uint32_t count)
{
	const struct ibs_fabric *fabric = self->fabric;
	const struct ibs_port *ports = fabric->graph->ports;
	struct ibs_task task =
		begin_task(self, "move", ports[fault->port].peer);

	task.to[0] = ibs_fabric_place(fabric, fault->leaf, 0);
	for (uint32_t i = 0; i < count; i++)
		if (ports[ports[faults[i].port].peer].node == fault->leaf)
			aim_at_taken_port(fabric, &task,
					  ports[faults[i].port].peer);
	instruct(&task,
		 task.to[0].port ? "Move the plug in %s to %s; pull all stray "
				   "plugs of this host first." :
				   "Move the plug in %s to a free port of %s.",
		 ibs_phrase_end(&task.ends[1]).text,
		 ibs_phrase_end(&task.to[0]).text);
	self->visit(self->context, &task);
}

static void give_rail_jobs(struct lister *self, uint32_t port)
{
	const struct ibs_fabric *fabric = self->fabric;
	const struct ibs_rail_fault *faults = fabric->rails.faults;
	uint32_t first = 0, end;

	while (first < fabric->rails.count &&
	       key_of_cable(fabric, faults[first].port) !=
		       key_of_cable(fabric, port))
		first++;
	for (end = first; end < fabric->rails.count &&
			  (end == first || faults[end].continues);)
		take_on(self, key_of_cable(fabric, faults[end++].port));
	for (uint32_t i = first; i < end; i++) {
		if (faults[i].other != IBS_NONE)
			give_rail_swap(self, &faults[i]);
		else
			give_rail_move(self, &faults[i], faults + first,
				       end - first);
	}
}

/* Such a finding outlasts its repair by the hold time. */
static bool is_miscabled(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;
	uint32_t ends[] = { port, peer };

	if (!fabric->expected || peer == IBS_NONE)
		return false;
	for (int i = 0; i < 2; i++)
		ends[i] = ibs_matched_port(fabric->expected,
					   fabric->cabling.expected_node,
					   fabric->graph, ends[i]);
	return ends[0] == IBS_NONE || ends[1] == IBS_NONE ||
	       fabric->expected->ports[ends[0]].peer != ends[1];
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
	return ibs_kind_defs[finding->kind].group == IBS_GROUP_CABLE ||
	       finding->kind == IBS_RAIL_MISWIRED;
}

static void give_as_found(struct lister *self, uint32_t port)
{
	const struct ibs_finding *finding = self->finding;
	struct ibs_task task =
		begin_task(self, ibs_finding_action(finding), IBS_NONE);
	uint32_t peer = port_at(self, &finding->subject.peer);

	/* A finding from the state folder has no labels. */
	task.ends[0] = port == IBS_NONE ? finding->subject.place :
					  place_of(self->fabric, port);
	task.ends[1] = peer == IBS_NONE ? finding->subject.peer :
					  place_of(self->fabric, peer);
	if (port != IBS_NONE)
		task.serial = serial_at(self->fabric, port);
	instruct(&task, "%s", finding->message);
	self->visit(self->context, &task);
}

static void give_jobs(struct lister *self, const struct ibs_finding *finding)
{
	uint32_t port = port_at(self, &finding->subject.place);

	self->finding = finding;
	if (finding->kind == IBS_MISCABLED) {
		if (port != IBS_NONE && is_miscabled(self->fabric, port) &&
		    take_on(self, key_of_cable(self->fabric, port)))
			give_moves(self, port);
	} else if (finding->kind == IBS_RAIL_MISWIRED) {
		if (port != IBS_NONE &&
		    take_on(self, key_of_cable(self->fabric, port)))
			give_rail_jobs(self, port);
	} else if (take_on(self, key_of(self, finding, port))) {
		give_as_found(self, port);
	}
}

int ibs_work_list(const struct ibs_report *report,
		  void (*visit)(void *context, const struct ibs_task *task),
		  void *context)
{
	const struct ibs_finding_list *findings = &report->findings;
	struct lister self = { report->fabric, .visit = visit,
			       .context = context };

	/* Moving a cable reseats it too, so that comes first. */
	for (int recabling = 1; recabling >= 0; recabling--)
		for (uint32_t i = 0; i < findings->count && !self.rc; i++)
			if (is_recabling(&findings->items[i]) == recabling &&
			    ibs_finding_action(&findings->items[i]))
				give_jobs(&self, &findings->items[i]);
	ibs_index_release(&self.done);
	free(self.moves.items);
	return self.rc;
}
