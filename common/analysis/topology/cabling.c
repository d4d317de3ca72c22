#include "analysis/topology/cabling.h"

#include <stdlib.h>

#include "analysis/topology/node_match.h"
#include "base/array.h"

struct comparison {
	const struct ibs_graph *expected, *found;
	struct ibs_cabling *cabling;
	/* By port: its cable is right, or already has its difference. */
	bool *expected_done, *found_done;
	int rc;
};

static void add(struct comparison *c, enum ibs_difference_type type,
		uint32_t expected, uint32_t found)
{
	struct ibs_cabling *cabling = c->cabling;

	if (ibs_array_reserve(cabling->differences, cabling->capacity,
			      cabling->count + 1))
		c->rc = -ENOMEM;
	else
		cabling->differences[cabling->count++] =
			(struct ibs_difference){ type, expected, found };
}

static uint32_t if_cabled(const struct ibs_graph *graph, uint32_t port)
{
	return port != IBS_NONE && graph->ports[port].peer != IBS_NONE ?
		       port :
		       IBS_NONE;
}

/* These two give the counterpart of a port, if it has a cable. */
static uint32_t as_found(const struct comparison *c, uint32_t port)
{
	return if_cabled(c->found,
			 ibs_matched_port(c->found, c->cabling->found_node,
					  c->expected, port));
}

static uint32_t as_expected(const struct comparison *c, uint32_t port)
{
	return if_cabled(c->expected,
			 ibs_matched_port(c->expected,
					  c->cabling->expected_node, c->found,
					  port));
}

static void finish(const struct ibs_graph *graph, bool *done, uint32_t port)
{
	done[port] = done[graph->ports[port].peer] = true;
}

static bool pending(const struct ibs_graph *graph, const bool *done,
		    uint32_t port)
{
	return if_cabled(graph, port) != IBS_NONE && !done[port];
}

static bool was_replaced(const struct comparison *c, uint32_t expected_node)
{
	uint32_t n = c->cabling->found_node[expected_node];

	return n != IBS_NONE && c->found->nodes[n].guid !=
					c->expected->nodes[expected_node].guid;
}

/* Whether node @n came with another part whose replacement is reported. */
static bool is_part_of_another(struct comparison *c, uint32_t n,
			       struct ibs_index *cards)
{
	const struct ibs_node *old = &c->expected->nodes[n];
	const struct ibs_node *new =
		&c->found->nodes[c->cabling->found_node[n]];

	for (unsigned i = 0; old->type == IBS_SHARP && i < old->port_count;
	     i++) {
		uint32_t peer = c->expected->ports[old->first_port + i].peer;

		if (peer != IBS_NONE)
			return was_replaced(c, c->expected->ports[peer].node);
	}
	/* Each port of a recent card is a node; they share a system GUID. */
	if (old->type != IBS_HCA || !old->system_guid ||
	    old->system_guid == new->system_guid)
		return false;

	uint32_t first = ibs_index_get(cards, old->system_guid);

	if (first != IBS_NONE)
		return c->found->nodes[first].system_guid == new->system_guid;
	if (ibs_index_put(cards, old->system_guid, c->cabling->found_node[n]))
		c->rc = -ENOMEM;
	return false;
}

static void add_replaced_nodes(struct comparison *c)
{
	struct ibs_index cards = { 0 };

	for (uint32_t n = 0; n < c->expected->node_count; n++)
		if (was_replaced(c, n) && !is_part_of_another(c, n, &cards))
			add(c, IBS_NODE_SWAPPED, n, c->cabling->found_node[n]);
	ibs_index_release(&cards);
}

/* Whether @port is on a node that is only remembered beside its replacement. */
static bool is_superseded(const struct comparison *c, uint32_t port)
{
	uint32_t n = c->found->ports[port].node;

	return c->cabling->expected_node[n] == IBS_NONE &&
	       ibs_graph_find(c->expected, c->found->nodes[n].guid) != IBS_NONE;
}

static void pass_right_cables(struct comparison *c)
{
	for (uint32_t port = 0; port < c->found->port_count; port++) {
		uint32_t peer = c->found->ports[port].peer;

		if (peer == IBS_NONE)
			continue;

		uint32_t meant = as_expected(c, port);

		if (meant != IBS_NONE &&
		    (c->expected->ports[meant].peer == as_expected(c, peer) ||
		     is_superseded(c, peer))) {
			finish(c->expected, c->expected_done, meant);
			finish(c->found, c->found_done, port);
		} else if (is_superseded(c, port)) {
			finish(c->found, c->found_done, port);
		}
	}
}

/* The cable at expected @port is still plugged in there, and goes astray. */
static void add_moved(struct comparison *c, uint32_t port)
{
	uint32_t found = as_found(c, port);

	add(c, IBS_CABLE_MOVED, port, found);
	finish(c->expected, c->expected_done, port);
	finish(c->found, c->found_done, found);
}

/*
 * A stray cable takes the socket of another, which was plugged in elsewhere in
 * turn. Following that chain gives each cable exactly one difference.
 */
static void follow_moves(struct comparison *c, uint32_t port)
{
	while (as_found(c, port) != IBS_NONE) {
		uint32_t taken =
			as_expected(c, c->found->ports[as_found(c, port)].peer);

		add_moved(c, port);
		if (!pending(c->expected, c->expected_done, taken))
			return;
		port = c->expected->ports[taken].peer;
	}
}

static bool is_astray(const struct comparison *c, uint32_t port)
{
	return pending(c->expected, c->expected_done, port) &&
	       as_found(c, port) != IBS_NONE;
}

static void add_moved_cables(struct comparison *c)
{
	const struct ibs_graph *expected = c->expected;

	/* A host's cable stays with the host. */
	for (uint32_t port = 0; port < expected->port_count; port++)
		if (is_astray(c, port) && !ibs_graph_on_switch(expected, port))
			add_moved(c, port);
	/* A chain begins at the cable that left an empty socket, if any. */
	for (uint32_t port = 0; port < expected->port_count; port++)
		if (is_astray(c, port) &&
		    as_found(c, expected->ports[port].peer) == IBS_NONE)
			follow_moves(c, port);
	for (uint32_t port = 0; port < expected->port_count; port++)
		if (is_astray(c, port) && !c->found_done[as_found(c, port)])
			follow_moves(c, port);
	for (uint32_t port = 0; port < expected->port_count; port++)
		if (is_astray(c, port))
			add_moved(c, port);
	/* More cables than were meant to be: each one in a wrong socket. */
	for (uint32_t port = 0; port < c->found->port_count; port++)
		if (pending(c->found, c->found_done, port) &&
		    as_expected(c, port) != IBS_NONE)
			add_moved(c, as_expected(c, port));
}

static void compare(struct comparison *c)
{
	add_replaced_nodes(c);
	pass_right_cables(c);
	add_moved_cables(c);
	for (uint32_t port = 0; port < c->expected->port_count; port++)
		if (pending(c->expected, c->expected_done, port) &&
		    ibs_graph_leads(c->expected, port))
			add(c, IBS_CABLE_MISSING, port, IBS_NONE);
	for (uint32_t port = 0; port < c->found->port_count; port++)
		if (pending(c->found, c->found_done, port) &&
		    ibs_graph_leads(c->found, port))
			add(c, IBS_CABLE_EXTRA, IBS_NONE, port);
}

int ibs_cabling_compare(const struct ibs_graph *expected,
			const struct ibs_graph *found,
			struct ibs_cabling *cabling)
{
	struct comparison c = {
		.expected = expected,
		.found = found,
		.cabling = cabling,
		.expected_done =
			ibs_array_create(expected->port_count, sizeof(bool)),
		.found_done = ibs_array_create(found->port_count, sizeof(bool)),
		.rc = -ENOMEM,
	};

	*cabling = (struct ibs_cabling){ 0 };
	if (c.expected_done && c.found_done)
		c.rc = ibs_nodes_match(expected, found, cabling);
	if (!c.rc)
		compare(&c);
	if (c.rc)
		ibs_cabling_release(cabling);
	free(c.expected_done);
	free(c.found_done);
	return c.rc;
}

bool ibs_difference_is_inner(const struct ibs_planes *planes,
			     const struct ibs_graph *found,
			     const struct ibs_graph *expected,
			     const struct ibs_cabling *cabling,
			     const struct ibs_difference *difference)
{
	uint32_t at = difference->found;

	if (!planes || at == IBS_NONE)
		return false;
	if (difference->type != IBS_NODE_SWAPPED)
		return ibs_is_inner(planes, at);
	IBS_FOR_ASICS (asic, planes, at) {
		uint32_t old = cabling->expected_node[asic];

		if (old != IBS_NONE &&
		    expected->nodes[old].guid != found->nodes[asic].guid &&
		    !planes->nodes[asic].inner)
			return asic != at;
	}
	return true;
}
