#include "source/discovery/mend.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "source/discovery/graph_order.h"
#include "source/mad/smp.h"

/* Enough for a loss of 60%. What is unanswered after that stays in doubt. */
#define MAX_ATTEMPTS 40

/* The loss is measured until either count is reached. */
#define CONTROL_ATTEMPTS 64
#define CONTROL_LOSSES 16
/* A node that fails so many in a row is too slow to measure by. */
#define CONTROL_FAILURES 12

/*
 * The first two are about a node, and are filed under one of its ports. Every
 * node must answer the first three.
 */
enum topic {
	NAME,
	ADDRESS, /* of a switch */
	LINK,
	FDR10,
	FAR_END,
};

struct question {
	uint32_t port;
	uint8_t topic;
	uint8_t failures, failed_earlier;
};

struct way {
	uint32_t from; /* the last port that it leaves by, or IBS_NONE */
	uint8_t hops;
	bool known;
};

struct mender {
	struct ibs_graph *graph;
	const struct ibs_querier *querier;
	struct way *ways; /* by node */
	uint8_t *raised; /* by port: IBS_BIT() of each topic that has come up */
	struct question *open;
	uint32_t way_capacity, raised_capacity, open_capacity, open_count;
	uint32_t attempts, lost; /* at what was answered in the end */
	uint8_t failed_earlier;	 /* of the questions that come up now */
	bool out_of_time, out_of_memory;
};

static bool is_local(const struct ibs_graph *graph, uint32_t node)
{
	return graph->ports[graph->local_port].node == node;
}

static bool forwards(const struct ibs_graph *graph, uint32_t port)
{
	return port == graph->local_port || ibs_graph_on_switch(graph, port);
}

static void note_way(struct mender *self, uint32_t from, uint32_t node)
{
	uint8_t hops = self->ways[self->graph->ports[from].node].hops;

	self->ways[node] = (struct way){ from, hops + 1, true };
}

static int find_ways(struct mender *self)
{
	const struct ibs_graph *graph = self->graph;
	uint32_t *queue = ibs_array_create(graph->node_count, sizeof(*queue));
	uint32_t count = 1;

	if (!queue)
		return -ENOMEM;
	queue[0] = graph->ports[graph->local_port].node;
	self->ways[queue[0]] = (struct way){ IBS_NONE, 0, true };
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
static uint32_t last_exit(const struct mender *self, struct question question)
{
	const struct ibs_port *port = &self->graph->ports[question.port];

	if (question.topic == FAR_END)
		return question.port;
	/* Each port of a host is asked through its own cable. */
	return forwards(self->graph, question.port) ?
		       self->ways[port->node].from :
		       port->peer;
}

static void trace(const struct mender *self, uint32_t from,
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
static void aim(const struct mender *self, uint32_t from,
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

static void raise_question(struct mender *self, uint32_t port, enum topic topic)
{
	struct question question = { port, topic, 0,
				     topic == FDR10 ? 0 :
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
static bool may_be_fdr10(const struct mender *self, uint32_t port)
{
	const struct ibs_graph *graph = self->graph;
	const struct ibs_port *own = &graph->ports[port];

	return ibs_smp_may_be_fdr10(&graph->nodes[own->node], &own->link) &&
	       (self->lost || self->raised[port] & IBS_BIT(LINK) ||
		(own->peer != IBS_NONE &&
		 graph->ports[own->peer].link.mode.speed == IBS_FDR10));
}

static void examine_port(struct mender *self, uint32_t port)
{
	const struct ibs_port *own = &self->graph->ports[port];
	bool leads_on = forwards(self->graph, port);

	if (!leads_on && own->peer == IBS_NONE)
		return;
	if (!own->link.state)
		raise_question(self, port, LINK);
	if (may_be_fdr10(self, port))
		raise_question(self, port, FDR10);
	if (leads_on && own->peer == IBS_NONE &&
	    own->link.phys_state == IBS_PHYS_LINK_UP)
		raise_question(self, port, FAR_END);
}

static void examine_node(struct mender *self, uint32_t index)
{
	const struct ibs_graph *graph = self->graph;
	const struct ibs_node *node = &graph->nodes[index];

	if (!self->ways[index].known)
		return;

	uint32_t entry = is_local(graph, index) ?
				 graph->local_port :
				 graph->ports[self->ways[index].from].peer;

	if (!node->description[0])
		raise_question(self, entry, NAME);
	/* A switch's capabilities say how its ports are to be read. */
	if (lacks_address(graph, entry) &&
	    !(self->raised[entry] & IBS_BIT(ADDRESS))) {
		raise_question(self, entry, ADDRESS);
		return;
	}
	for (uint32_t n = 0; n < node->port_count; n++)
		examine_port(self, node->first_port + n);
}

static void examine_graph(struct mender *self)
{
	for (uint32_t node = 0; node < self->graph->node_count; node++)
		examine_node(self, node);
}

/* Makes the side arrays cover the nodes from @first on. */
static int cover(struct mender *self, uint32_t first)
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

static void take_far_end(struct mender *self, uint32_t port, uint8_t *data)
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

static void take_answer(struct mender *self, struct question question,
			uint8_t *data)
{
	struct ibs_graph *graph = self->graph;
	struct ibs_port *port = &graph->ports[question.port];
	struct ibs_node *node = &graph->nodes[port->node];

	switch ((enum topic)question.topic) {
	case NAME:
		memcpy(node->description, data, IBS_SMP_DATA_SIZE);
		break;
	case ADDRESS:
		for (uint32_t n = 0; n < node->port_count; n++)
			ibs_smp_address(
				data,
				&graph->ports[node->first_port + n].address);
		examine_node(self, port->node);
		break;
	case LINK:
		if (node->type != IBS_SWITCH)
			ibs_smp_address(data, &port->address);
		ibs_smp_link(data, &port->address, &port->link);
		examine_port(self, question.port);
		break;
	case FDR10:
		ibs_smp_fdr10(data, &port->link);
		break;
	case FAR_END:
		take_far_end(self, question.port, data);
		break;
	}
}

static bool ask(struct mender *self, struct ibs_query *queries, unsigned count)
{
	self->out_of_time =
		self->out_of_time ||
		!self->querier->ask(self->querier->self, queries, count);
	return !self->out_of_time;
}

static void note_answered(struct mender *self, unsigned failures)
{
	self->attempts += failures + 1;
	self->lost += failures;
}

static bool is_fully_read(const struct mender *self, uint32_t index)
{
	const struct ibs_node *node = &self->graph->nodes[index];

	for (uint32_t n = 0; n < node->port_count; n++)
		if (self->raised[node->first_port + n] & (IBS_BIT(FDR10) - 1))
			return false;
	return true;
}

/* Asks the last node on the way of @question that cannot be a slow one. */
static struct ibs_query control_for(const struct mender *self,
				    struct question question)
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

static void measure_loss(struct mender *self)
{
	unsigned window = self->querier->window, given_up = 0;
	struct ibs_query queries[IBS_MAX_QUERIES];
	uint8_t failures[IBS_MAX_QUERIES] = { 0 };
	uint32_t next = 0, stride = self->open_count / CONTROL_ATTEMPTS + 1;

	while (self->attempts < CONTROL_ATTEMPTS &&
	       self->lost < CONTROL_LOSSES && given_up < window) {
		for (unsigned i = 0; i < window; i++)
			if (!failures[i])
				queries[i] = control_for(
					self, self->open[next++ * stride %
							 self->open_count]);
		if (!ask(self, queries, window))
			return;
		for (unsigned i = 0; i < window; i++) {
			if (queries[i].answered)
				note_answered(self, failures[i]);
			else if (++failures[i] < CONTROL_FAILURES)
				continue;
			given_up += !queries[i].answered;
			failures[i] = 0;
		}
	}
}

/* Three more of each give a share that the true one is unlikely to exceed. */
static bool loss_explains(const struct mender *self, struct question question)
{
	return question.failures + question.failed_earlier <
	       (int)ibs_attempts_beyond_loss((self->lost + 3.0) /
					     (self->attempts + 3.0));
}

static struct ibs_query query_for(const struct mender *self,
				  struct question question)
{
	static const uint16_t attributes[] = {
		[NAME] = IBS_NODE_DESCRIPTION, [ADDRESS] = IBS_PORT_INFO,
		[LINK] = IBS_PORT_INFO,	       [FDR10] = IBS_VENDOR_PORT_INFO,
		[FAR_END] = IBS_NODE_INFO,
	};
	struct ibs_query query = { .attribute = attributes[question.topic] };

	if (question.topic == LINK || question.topic == FDR10)
		query.modifier = self->graph->ports[question.port].number;
	aim(self, last_exit(self, question), &query);
	return query;
}

static bool is_worth_asking(const struct mender *self, struct question question)
{
	return !question.failures || (question.failures < MAX_ATTEMPTS &&
				      loss_explains(self, question));
}

/* Gives each open question one attempt. Returns whether any was made. */
static bool ask_round(struct mender *self)
{
	uint32_t kept = 0, next = 0;
	bool asked = false;

	while (next < self->open_count) {
		struct question batch[IBS_MAX_QUERIES];
		struct ibs_query queries[IBS_MAX_QUERIES];
		unsigned count = 0;

		while (next < self->open_count &&
		       count < self->querier->window) {
			batch[count] = self->open[next++];
			if (is_worth_asking(self, batch[count])) {
				queries[count] = query_for(self, batch[count]);
				count++;
			} else {
				self->open[kept++] = batch[count];
			}
		}

		bool sent = count && ask(self, queries, count);

		for (unsigned i = 0; i < count && !self->out_of_memory; i++) {
			if (!queries[i].answered) {
				batch[i].failures += sent;
				self->open[kept++] = batch[i];
				continue;
			}
			note_answered(self, batch[i].failures);
			if (!queries[i].refused)
				take_answer(self, batch[i], queries[i].data);
		}
		asked |= sent;
	}
	self->open_count = kept;
	return asked && !self->out_of_memory;
}

static struct ibs_lacks sum_up(const struct mender *self)
{
	struct ibs_lacks lacks = { self->attempts, self->lost };
	bool lossless = self->attempts && !self->lost;

	for (uint32_t i = 0; i < self->open_count; i++) {
		struct question question = self->open[i];

		if (!lossless && loss_explains(self, question))
			lacks.in_doubt++;
		else if (question.topic < FDR10 && !lacks.withheld++)
			lacks.withholder =
				ibs_graph_node_of(self->graph, question.port)
					->guid;
	}
	return lacks;
}

static void mend(struct mender *self, enum ibs_mending when)
{
	examine_graph(self);
	if (!self->open_count)
		return;
	self->failed_earlier = 0;
	measure_loss(self);
	if (!self->lost && when == IBS_MEND_UNDER_LOSS)
		return;
	/* Now that loss is known, links at QDR are suspect too. */
	for (uint32_t port = 0; port < self->graph->port_count; port++)
		if (may_be_fdr10(self, port))
			raise_question(self, port, FDR10);
	while (ask_round(self))
		;
}

int ibs_graph_mend(struct ibs_graph **graph, const struct ibs_querier *querier,
		   enum ibs_mending when)
{
	struct mender self = { *graph, querier,
			       .failed_earlier = (uint8_t)querier->earlier };

	if (self.graph->local_port == IBS_NONE)
		return 0;
	self.out_of_memory = cover(&self, 0) || find_ways(&self);
	if (!self.out_of_memory)
		mend(&self, when);
	self.graph->lacks = sum_up(&self);
	free(self.ways);
	free(self.raised);
	free(self.open);
	if (self.out_of_memory)
		return -ENOMEM;
	return self.attempts ? ibs_graph_order(graph) : 0;
}
