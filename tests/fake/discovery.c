/* What ibsweep-discover would find, in its order and through its decoders. */
#include <stdlib.h>
#include <string.h>

#include "fabric.h"
#include "source/discovery/keyed_walk.h"
#include "source/mad/smp.h"

/* What libibnetdisc gives each request, with the default options. */
#define ATTEMPTS 4

struct search {
	uint64_t m_key;
	struct fake_node *found[FAKE_MAX_NODES];
	unsigned count;
	bool seen[FAKE_MAX_NODES], entered[FAKE_MAX_PORTS];
	bool unaddressed[FAKE_MAX_NODES];
	bool read[FAKE_MAX_PORTS], crossed[FAKE_MAX_PORTS];
};

static bool gets_through(unsigned attempts)
{
	while (world->loss > 0 && fake_is_lost())
		if (!--attempts)
			return false;
	return true;
}

static uint8_t *ask(struct fake_port *at, unsigned attribute, unsigned number,
		    struct packet *reply)
{
	struct packet request = { .mad[MAD_CLASS] = CLASS_DR };

	put_be(request.mad + MAD_ATTRIBUTE, 2, attribute);
	put_be(request.mad + MAD_MODIFIER, 4, number);
	fake_answer(at, &request, reply);
	return reply->mad + MAD_DATA;
}

static bool takes_key(const struct fake_port *at, uint64_t m_key)
{
	uint64_t wanted = agent_m_key(&(struct target){ .node = at->node->model,
							.port = at->number });

	return !wanted || wanted == m_key;
}

static bool answers(const struct fake_port *at, uint64_t m_key)
{
	return !(at->node->model->deaf & DEAF_TO_SMP) && takes_key(at, m_key);
}

static void enter(struct search *search, struct fake_port *port)
{
	struct fake_node *node = port->node;
	bool *seen = &search->seen[node - fake->nodes];
	bool is_switch = node->type == IBS_SWITCH;

	if (!answers(port, search->m_key) ||
	    search->entered[port - fake->ports])
		return;
	if (!*seen)
		search->found[search->count++] = node;
	*seen = true;

	bool unaddressed = is_switch && !gets_through(ATTEMPTS);

	search->unaddressed[node - fake->nodes] = unaddressed;
	for (unsigned n = 1; n <= node->port_count; n++) {
		size_t index = (size_t)(&node->ports[n] - fake->ports);

		if (!is_switch && n != port->number)
			continue;
		search->entered[index] = true;
		search->read[index] = !unaddressed && gets_through(ATTEMPTS);
	}
	for (unsigned n = 1; n <= node->port_count; n++) {
		struct fake_port *out = &node->ports[n];

		if (!(is_switch || (out == port && out == fake->local)) ||
		    !search->read[out - fake->ports] ||
		    fake_state(out) == IBS_STATE_DOWN ||
		    !answers(out->peer, search->m_key) ||
		    !gets_through(ATTEMPTS))
			continue;
		search->crossed[out - fake->ports] = true;
		enter(search, out->peer);
	}
}

static int switches_first(const void *a, const void *b)
{
	const struct fake_node *x = *(struct fake_node *const *)a;
	const struct fake_node *y = *(struct fake_node *const *)b;

	if ((x->type == IBS_SWITCH) != (y->type == IBS_SWITCH))
		return x->type == IBS_SWITCH ? -1 : 1;
	return (x->guid > y->guid) - (x->guid < y->guid);
}

static void fill_port(const struct search *search, struct fake_port *from,
		      struct ibs_port *port)
{
	unsigned number = from->number;
	struct packet reply;

	port->address.port_guid = fake_port_guid(from);

	bool read = search->read[from - fake->ports];
	bool is_switch = from->node->type == IBS_SWITCH;

	if (is_switch ? !search->unaddressed[from->node - fake->nodes] : read)
		ibs_smp_address(ask(from, SMP_PORT_INFO, is_switch ? 0 : number,
				    &reply),
				&port->address);
	if (!read)
		return;
	ibs_smp_link(ask(from, SMP_PORT_INFO, number, &reply), &port->address,
		     &port->link);
	if (port->link.mode.speed == IBS_QDR && gets_through(ATTEMPTS))
		ibs_smp_fdr10(ask(from, SMP_MELLANOX_PORT_INFO, number, &reply),
			      &port->link);
}

static void add_node(const struct search *search, struct ibs_graph *graph,
		     struct fake_node *from)
{
	struct ibs_node node = { 0 };
	struct packet reply;

	ibs_smp_node(ask(&from->ports[1], ATTR_NODE_INFO, 0, &reply), &node);
	if (gets_through(ATTEMPTS))
		memcpy(node.description, from->model->description,
		       SMP_DATA_SIZE);

	int index = ibs_graph_add_node(graph, &node, NULL);

	if (index < 0)
		fake_die("cannot discover %s", from->name);
	for (unsigned n = 1; n <= from->port_count; n++)
		if (search->entered[&from->ports[n] - fake->ports])
			fill_port(
				search, &from->ports[n],
				&graph->ports[ibs_graph_port(graph, index, n)]);
}

static uint32_t port_in(const struct ibs_graph *graph,
			const struct fake_port *port)
{
	return ibs_graph_port(graph, ibs_graph_find(graph, port->node->guid),
			      port->number);
}

static bool answer_queries(void *self, struct ibs_query *queries,
			   unsigned count)
{
	const struct search *search = self;

	for (struct ibs_query *query = queries; count--; query++) {
		struct packet packet = { .mad[MAD_CLASS] = CLASS_DR,
					 .mad[MAD_HOP_COUNT] =
						 query->path.hops };

		memcpy(packet.mad + MAD_PATH + 1, query->path.ports,
		       query->path.hops);

		struct fake_port *at = fake_deliver(0, packet.mad);
		uint64_t m_key = query->mkey ? query->mkey : search->m_key;

		world->stats.misaddressed += at && !takes_key(at, m_key);
		query->answered = at && answers(at, m_key) && gets_through(1);
		if (!query->answered)
			continue;
		if (query->attribute == IBS_NODE_DESCRIPTION)
			memcpy(query->data, at->node->model->description,
			       SMP_DATA_SIZE);
		else
			memcpy(query->data,
			       ask(at, query->attribute, query->modifier,
				   &packet),
			       SMP_DATA_SIZE);
	}
	return true;
}

struct ibs_graph *fake_walk(const struct ibs_discovery_keys *keys,
			    struct ibs_error *said)
{
	struct search search = { 0 };
	struct ibs_querier querier = { answer_queries, &search,
				       IBS_MAX_QUERIES };
	struct ibs_graph *graph;

	if (!ibs_keyed_walk(keys, &querier, &graph, said))
		return graph;
	ibs_graph_destroy(graph);
	return NULL;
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

		if (search.crossed[i])
			ibs_graph_connect(graph, port_in(graph, port),
					  port_in(graph, port->peer));
	}
	graph->local_port = port_in(graph, fake->local);

	struct ibs_querier querier = { answer_queries, &search, IBS_MAX_QUERIES,
				       ATTEMPTS };

	if (ibs_graph_mend(&graph, &querier, IBS_MEND_ALWAYS))
		die("out of memory");
	return graph;
}
