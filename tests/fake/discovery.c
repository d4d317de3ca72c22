/* What ibsweep-discover would find, in its order and through its decoders. */
#include <stdlib.h>
#include <string.h>

#include "fabric.h"
#include "source/mad/smp.h"

struct search {
	uint64_t m_key;
	struct fake_node *found[FAKE_MAX_NODES];
	unsigned count;
	bool seen[FAKE_MAX_NODES], entered[FAKE_MAX_PORTS];
};

static uint8_t *ask(struct fake_port *at, unsigned attribute, unsigned number,
		    struct packet *reply)
{
	struct packet request = { .mad[MAD_CLASS] = CLASS_DR };

	put_be(request.mad + MAD_ATTRIBUTE, 2, attribute);
	put_be(request.mad + MAD_MODIFIER, 4, number);
	fake_answer(at, &request, reply);
	return reply->mad + MAD_DATA;
}

static void enter(struct search *search, struct fake_port *port)
{
	struct fake_node *node = port->node;
	bool *seen = &search->seen[node - fake->nodes];
	bool is_switch = node->type == IBS_SWITCH;

	if ((node->model->deaf & DEAF_TO_SMP) ||
	    (world->m_key && world->m_key != search->m_key) ||
	    search->entered[port - fake->ports])
		return;
	if (!*seen)
		search->found[search->count++] = node;
	*seen = true;
	for (unsigned n = 1; n <= node->port_count; n++)
		search->entered[&node->ports[n] - fake->ports] |=
			is_switch || n == port->number;
	for (unsigned n = 1; n <= node->port_count; n++)
		if ((is_switch || &node->ports[n] == fake->local) &&
		    fake_state(&node->ports[n]) != IBS_STATE_DOWN)
			enter(search, node->ports[n].peer);
}

static int switches_first(const void *a, const void *b)
{
	const struct fake_node *x = *(struct fake_node *const *)a;
	const struct fake_node *y = *(struct fake_node *const *)b;

	if ((x->type == IBS_SWITCH) != (y->type == IBS_SWITCH))
		return x->type == IBS_SWITCH ? -1 : 1;
	return (x->guid > y->guid) - (x->guid < y->guid);
}

static void fill_port(struct fake_port *from, struct ibs_port *port)
{
	unsigned number = from->number;
	struct packet reply;

	port->address.port_guid = fake_port_guid(from);
	ibs_smp_address(ask(from, SMP_PORT_INFO,
			    from->node->type == IBS_SWITCH ? 0 : number,
			    &reply),
			&port->address);
	ibs_smp_link(ask(from, SMP_PORT_INFO, number, &reply), &port->address,
		     &port->link);
	if (port->link.mode.speed == IBS_QDR)
		ibs_smp_fdr10(ask(from, SMP_MELLANOX_PORT_INFO, number, &reply),
			      &port->link);
}

static void add_node(const struct search *search, struct ibs_graph *graph,
		     struct fake_node *from)
{
	struct ibs_node node = { 0 };
	struct packet reply;

	ibs_smp_node(ask(&from->ports[1], ATTR_NODE_INFO, 0, &reply), &node);
	memcpy(node.description, from->model->description, SMP_DATA_SIZE);

	int index = ibs_graph_add_node(graph, &node, NULL);

	if (index < 0)
		fake_die("cannot discover %s", from->name);
	for (unsigned n = 1; n <= from->port_count; n++)
		if (search->entered[&from->ports[n] - fake->ports])
			fill_port(
				&from->ports[n],
				&graph->ports[ibs_graph_port(graph, index, n)]);
}

static uint32_t port_in(const struct ibs_graph *graph,
			const struct fake_port *port)
{
	return ibs_graph_port(graph, ibs_graph_find(graph, port->node->guid),
			      port->number);
}

struct ibs_graph *fake_discover(uint64_t m_key)
{
	struct search search = { .m_key = m_key };

	enter(&search, fake->local);
	if (!search.count)
		return NULL;

	struct ibs_graph *graph = ibs_graph_create();

	if (!graph)
		die("out of memory");
	qsort(search.found, search.count, sizeof(struct fake_node *),
	      switches_first);
	for (unsigned i = 0; i < search.count; i++)
		add_node(&search, graph, search.found[i]);
	for (unsigned i = 0; i < fake->port_count; i++) {
		const struct fake_port *port = &fake->ports[i];

		if (search.entered[i] && fake_state(port) != IBS_STATE_DOWN &&
		    search.entered[port->peer - fake->ports])
			ibs_graph_connect(graph, port_in(graph, port),
					  port_in(graph, port->peer));
	}
	graph->local_port = port_in(graph, fake->local);
	return graph;
}
