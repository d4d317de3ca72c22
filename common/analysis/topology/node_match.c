#include "analysis/topology/node_match.h"

#include <stdlib.h>

#include "base/array.h"

struct matcher {
	const struct ibs_graph *expected, *found;
	struct ibs_cabling *cabling;
	/* New nodes that are due another look, each at most once. */
	uint32_t *stack, depth;
	bool *stacked;
};

/* A live graph may still remember a node that nothing real is cabled to. */
static bool has_gone(const struct matcher *matcher, uint32_t expected_node)
{
	const struct ibs_graph *found = matcher->found;
	uint32_t n = matcher->cabling->found_node[expected_node];

	if (n == IBS_NONE)
		return true;
	if (found->nodes[n].origin == IBS_FOUND)
		return false;
	for (unsigned i = 0; i < found->nodes[n].port_count; i++) {
		const struct ibs_port *port =
			&found->ports[found->nodes[n].first_port + i];

		if (port->peer != IBS_NONE && port->origin == IBS_FOUND)
			return false;
	}
	return true;
}

/* The node that was meant to be at this end of the cable at @port. */
static uint32_t meant_at(const struct matcher *matcher, uint32_t port)
{
	const struct ibs_graph *expected = matcher->expected;
	uint32_t far = ibs_matched_port(
		expected, matcher->cabling->expected_node, matcher->found,
		matcher->found->ports[port].peer);

	if (far == IBS_NONE || expected->ports[far].peer == IBS_NONE)
		return IBS_NONE;
	return expected->ports[expected->ports[far].peer].node;
}

/* The node that most of @node's known neighbours expect there, or IBS_NONE. */
static uint32_t elect(const struct matcher *matcher,
		      const struct ibs_node *node)
{
	uint32_t end = node->first_port + node->port_count;
	uint32_t leader = IBS_NONE, lead = 0, votes = 0, voters = 0;

	/* Boyer and Moore's majority vote, and then the recount. */
	for (uint32_t port = node->first_port; port < end; port++) {
		uint32_t vote = meant_at(matcher, port);

		if (vote == IBS_NONE)
			continue;
		if (!lead)
			leader = vote;
		lead = vote == leader ? lead + 1 : lead - 1;
		voters++;
	}
	for (uint32_t port = node->first_port; voters && port < end; port++)
		votes += meant_at(matcher, port) == leader;
	return 2 * votes > voters ? leader : IBS_NONE;
}

static void push_if_new(struct matcher *matcher, uint32_t n)
{
	if (matcher->stacked[n] ||
	    matcher->cabling->expected_node[n] != IBS_NONE ||
	    ibs_graph_find(matcher->expected, matcher->found->nodes[n].guid) !=
		    IBS_NONE)
		return;
	matcher->stacked[n] = true;
	matcher->stack[matcher->depth++] = n;
}

static void try_replacement(struct matcher *matcher, uint32_t n)
{
	const struct ibs_graph *found = matcher->found;
	const struct ibs_node *node = &found->nodes[n];
	struct ibs_cabling *cabling = matcher->cabling;
	uint32_t old = elect(matcher, node);

	if (old == IBS_NONE ||
	    matcher->expected->nodes[old].type != node->type ||
	    !has_gone(matcher, old))
		return;

	uint32_t holder = cabling->found_node[old];

	if (holder != IBS_NONE) {
		/* Among replacements, only a real one ousts another. */
		if (node->origin != IBS_FOUND &&
		    found->nodes[holder].guid !=
			    matcher->expected->nodes[old].guid)
			return;
		cabling->expected_node[holder] = IBS_NONE;
	}
	cabling->found_node[old] = n;
	cabling->expected_node[n] = old;
	for (unsigned i = 0; i < node->port_count; i++) {
		uint32_t peer = found->ports[node->first_port + i].peer;

		if (peer != IBS_NONE)
			push_if_new(matcher, found->ports[peer].node);
	}
}

static void match(struct matcher *matcher)
{
	const struct ibs_graph *expected = matcher->expected;
	const struct ibs_graph *found = matcher->found;

	for (uint32_t n = 0; n < expected->node_count; n++)
		matcher->cabling->found_node[n] =
			ibs_graph_find(found, expected->nodes[n].guid);
	for (uint32_t n = found->node_count; n--;) {
		matcher->cabling->expected_node[n] =
			ibs_graph_find(expected, found->nodes[n].guid);
		push_if_new(matcher, n);
	}
	while (matcher->depth) {
		uint32_t n = matcher->stack[--matcher->depth];

		matcher->stacked[n] = false;
		try_replacement(matcher, n);
	}
}

int ibs_nodes_match(const struct ibs_graph *expected,
		    const struct ibs_graph *found, struct ibs_cabling *cabling)
{
	struct matcher matcher = {
		.expected = expected,
		.found = found,
		.cabling = cabling,
		.stack = ibs_array_create(found->node_count, sizeof(uint32_t)),
		.stacked = ibs_array_create(found->node_count, sizeof(bool)),
	};
	int rc = -ENOMEM;

	cabling->found_node =
		ibs_array_create(expected->node_count, sizeof(uint32_t));
	cabling->expected_node =
		ibs_array_create(found->node_count, sizeof(uint32_t));
	if (matcher.stack && matcher.stacked && cabling->found_node &&
	    cabling->expected_node) {
		match(&matcher);
		rc = 0;
	}
	free(matcher.stack);
	free(matcher.stacked);
	return rc;
}
