#include "source/discovery/questions.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "source/mad/smp.h"

struct ibs_approach {
	uint32_t from; /* the last port that it leaves by, or IBS_NONE */
	uint8_t hops;
	bool known;
};

static bool is_local(const struct ibs_graph *graph, uint32_t node)
{
	return graph->ports[graph->local_port].node == node;
}

static bool forwards(const struct ibs_graph *graph, uint32_t port)
{
	return port == graph->local_port || ibs_graph_on_switch(graph, port);
}

static void note_way(struct ibs_questions *self, uint32_t from, uint32_t node)
{
	uint8_t hops = self->ways[self->graph->ports[from].node].hops;

	self->ways[node] = (struct ibs_approach){ from, hops + 1, true };
}

static int find_ways(struct ibs_questions *self)
{
	const struct ibs_graph *graph = self->graph;
	uint32_t *queue = ibs_array_create(graph->node_count, sizeof(*queue));
	uint32_t count = 1;

	if (!queue)
		return -ENOMEM;
	queue[0] = graph->ports[graph->local_port].node;
	self->ways[queue[0]] = (struct ibs_approach){ IBS_NONE, 0, true };
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_node *node = &graph->nodes[queue[i]];

		for (uint32_t n = 0; n < node->port_count; n++) {
			uint32_t port = node->first_port + n;
			uint32_t peer = graph->ports[port].peer;

			if (peer == IBS_NONE || !forwards(graph, port) ||
			    self->ways[queue[i]].hops == IBS_MAX_HOPS ||
			    self->ways[graph->ports[peer].node].known)
				continue;
			queue[count] = graph->ports[peer].node;
			note_way(self, port, queue[count++]);
		}
	}
	free(queue);
	return 0;
}

/* The last port that @question leaves by, or IBS_NONE if it stays with us. */
static uint32_t last_exit(const struct ibs_questions *self,
			  struct ibs_question question)
{
	const struct ibs_port *port = &self->graph->ports[question.port];

	if (question.topic == IBS_ASK_FAR_END)
		return question.port;
	/* Each port of a host is asked through its own cable. */
	return forwards(self->graph, question.port) ?
		       self->ways[port->node].from :
		       port->peer;
}

static void trace(const struct ibs_questions *self, uint32_t from,
		  struct ibs_path *path)
{
	const struct ibs_port *ports = self->graph->ports;

	path->hops =
		from == IBS_NONE ? 0 : self->ways[ports[from].node].hops + 1;
	for (unsigned hop = path->hops; hop--;
	     from = self->ways[ports[from].node].from)
		path->ports[hop] = ports[from].number;
}

/* Sends @query out of the port @from, or to ourselves for IBS_NONE. */
static void aim(const struct ibs_questions *self, uint32_t from,
		struct ibs_query *query)
{
	const struct ibs_port *ports = self->graph->ports;
	uint32_t to =
		from == IBS_NONE ? self->graph->local_port : ports[from].peer;

	trace(self, from, &query->path);
	if (to != IBS_NONE)
		query->port_guid = ports[to].address.port_guid;
	if (from != IBS_NONE) {
		query->exit_guid = ports[from].address.port_guid;
		query->exit_number = ports[from].number;
	}
}

static void raise_question(struct ibs_questions *self, uint32_t port,
			   enum ibs_topic topic)
{
	struct ibs_question question = { port, topic, 0,
					 topic == IBS_ASK_FDR10 ?
						 0 :
						 self->failed_earlier };
	const struct ibs_port *ports = self->graph->ports;
	uint32_t from = last_exit(self, question);

	if (self->raised[port] & IBS_BIT(topic) ||
	    !self->ways[ports[port].node].known ||
	    (from != IBS_NONE &&
	     (!self->ways[ports[from].node].known ||
	      self->ways[ports[from].node].hops == IBS_MAX_HOPS)))
		return;
	if (ibs_array_reserve(self->open, self->open_capacity,
			      self->open_count + 1)) {
		self->out_of_memory = true;
		return;
	}
	self->raised[port] |= IBS_BIT(topic);
	self->open[self->open_count++] = question;
}

static bool lacks_address(const struct ibs_graph *graph, uint32_t port)
{
	const struct ibs_address *address = &graph->ports[port].address;

	return ibs_graph_on_switch(graph, port) && !address->lid &&
	       !address->capabilities;
}

/* A lost answer about FDR10 leaves a link that looks like any at QDR. */
static bool may_be_fdr10(const struct ibs_questions *self, uint32_t port)
{
	const struct ibs_graph *graph = self->graph;
	const struct ibs_port *own = &graph->ports[port];

	return ibs_smp_may_be_fdr10(&graph->nodes[own->node], &own->link) &&
	       (self->lossy || self->raised[port] & IBS_BIT(IBS_ASK_LINK) ||
		(own->peer != IBS_NONE &&
		 graph->ports[own->peer].link.mode.speed == IBS_FDR10));
}

static void examine_port(struct ibs_questions *self, uint32_t port)
{
	const struct ibs_port *own = &self->graph->ports[port];
	bool leads_on = forwards(self->graph, port);

	if (!leads_on && own->peer == IBS_NONE)
		return;
	if (!own->link.state)
		raise_question(self, port, IBS_ASK_LINK);
	if (may_be_fdr10(self, port))
		raise_question(self, port, IBS_ASK_FDR10);
	if (leads_on && own->peer == IBS_NONE &&
	    own->link.phys_state == IBS_PHYS_LINK_UP)
		raise_question(self, port, IBS_ASK_FAR_END);
}

static void examine_node(struct ibs_questions *self, uint32_t index)
{
	const struct ibs_graph *graph = self->graph;
	const struct ibs_node *node = &graph->nodes[index];

	if (!self->ways[index].known)
		return;

	uint32_t entry = is_local(graph, index) ?
				 graph->local_port :
				 graph->ports[self->ways[index].from].peer;

	if (!node->description[0])
		raise_question(self, entry, IBS_ASK_NAME);
	/* A switch's capabilities say how its ports are to be read. */
	if (lacks_address(graph, entry) &&
	    !(self->raised[entry] & IBS_BIT(IBS_ASK_ADDRESS))) {
		raise_question(self, entry, IBS_ASK_ADDRESS);
		return;
	}
	for (uint32_t n = 0; n < node->port_count; n++)
		examine_port(self, node->first_port + n);
}

/* Makes the side arrays cover the nodes from @first on. */
static int cover(struct ibs_questions *self, uint32_t first)
{
	const struct ibs_graph *graph = self->graph;
	uint32_t port = graph->nodes[first].first_port;

	if (ibs_array_reserve(self->ways, self->way_capacity,
			      graph->node_count) ||
	    ibs_array_reserve(self->raised, self->raised_capacity,
			      graph->port_count))
		return -ENOMEM;
	memset(self->ways + first, 0,
	       (graph->node_count - first) * sizeof(*self->ways));
	memset(self->raised + port, 0, graph->port_count - port);
	return 0;
}

void ibs_questions_find(struct ibs_questions *self, struct ibs_graph *graph,
			uint8_t failed_earlier)
{
	*self = (struct ibs_questions){ graph,
					.failed_earlier = failed_earlier };
	self->out_of_memory = cover(self, 0) || find_ways(self);
	for (uint32_t n = 0; n < graph->node_count && !self->out_of_memory; n++)
		examine_node(self, n);
	self->failed_earlier = 0;
}

void ibs_questions_release(struct ibs_questions *self)
{
	free(self->ways);
	free(self->raised);
	free(self->open);
}

void ibs_questions_doubt_speeds(struct ibs_questions *self)
{
	for (uint32_t port = 0; port < self->graph->port_count; port++)
		if (may_be_fdr10(self, port))
			raise_question(self, port, IBS_ASK_FDR10);
}

static void take_far_end(struct ibs_questions *self, uint32_t port,
			 uint8_t *data)
{
	struct ibs_graph *graph = self->graph;
	struct ibs_node found = { 0 };
	unsigned number = ibs_smp_node(data, &found);
	uint32_t node = ibs_graph_find(graph, found.guid);
	bool is_new = node == IBS_NONE;

	if (is_new) {
		int rc = ibs_graph_add_node(graph, &found, NULL);

		/* One node that talks nonsense must not cost the others. */
		self->out_of_memory |=
			rc == -ENOMEM || (rc >= 0 && cover(self, (uint32_t)rc));
		if (rc < 0 || self->out_of_memory)
			return;
		node = (uint32_t)rc;
	}

	uint32_t far = ibs_graph_port(graph, node, number);

	if (ibs_graph_connect(graph, port, far))
		return;
	for (unsigned n = 0; n < graph->nodes[node].port_count; n++)
		if (n + 1 == number || graph->nodes[node].type == IBS_SWITCH)
			graph->ports[graph->nodes[node].first_port + n]
				.address.port_guid = ibs_smp_port_guid(data);
	if (self->ways[node].known) {
		if (!lacks_address(graph, far))
			examine_port(self, far);
		return;
	}
	note_way(self, port, node);
	examine_node(self, node);
}

void ibs_questions_answer(struct ibs_questions *self,
			  struct ibs_question question, uint8_t *data)
{
	struct ibs_graph *graph = self->graph;
	struct ibs_port *port = &graph->ports[question.port];
	struct ibs_node *node = &graph->nodes[port->node];

	switch ((enum ibs_topic)question.topic) {
	case IBS_ASK_NAME:
		memcpy(node->description, data, IBS_SMP_DATA_SIZE);
		break;
	case IBS_ASK_ADDRESS:
		for (uint32_t n = 0; n < node->port_count; n++)
			ibs_smp_address(
				data,
				&graph->ports[node->first_port + n].address);
		examine_node(self, port->node);
		break;
	case IBS_ASK_LINK:
		if (node->type != IBS_SWITCH)
			ibs_smp_address(data, &port->address);
		ibs_smp_link(data, &port->address, &port->link);
		examine_port(self, question.port);
		break;
	case IBS_ASK_FDR10:
		ibs_smp_fdr10(data, &port->link);
		break;
	case IBS_ASK_FAR_END:
		take_far_end(self, question.port, data);
		break;
	}
}

struct ibs_query ibs_questions_query(const struct ibs_questions *self,
				     struct ibs_question question)
{
	static const uint16_t attributes[] = {
		[IBS_ASK_NAME] = IBS_NODE_DESCRIPTION,
		[IBS_ASK_ADDRESS] = IBS_PORT_INFO,
		[IBS_ASK_LINK] = IBS_PORT_INFO,
		[IBS_ASK_FDR10] = IBS_VENDOR_PORT_INFO,
		[IBS_ASK_FAR_END] = IBS_NODE_INFO,
	};
	struct ibs_query query = { .attribute = attributes[question.topic] };

	if (question.topic == IBS_ASK_LINK || question.topic == IBS_ASK_FDR10)
		query.modifier = self->graph->ports[question.port].number;
	aim(self, last_exit(self, question), &query);
	return query;
}

static bool is_fully_read(const struct ibs_questions *self, uint32_t index)
{
	const struct ibs_node *node = &self->graph->nodes[index];

	for (uint32_t n = 0; n < node->port_count; n++)
		if (self->raised[node->first_port + n] &
		    (IBS_BIT(IBS_ASK_FDR10) - 1))
			return false;
	return true;
}

struct ibs_query ibs_questions_control(const struct ibs_questions *self,
				       struct ibs_question question)
{
	struct ibs_query query = { .attribute = IBS_NODE_INFO };
	uint32_t from = last_exit(self, question);

	while (from != IBS_NONE) {
		uint32_t node = self->graph->ports[from].node;

		from = self->ways[node].from;
		if (is_fully_read(self, node))
			break;
	}
	aim(self, from, &query);
	return query;
}
