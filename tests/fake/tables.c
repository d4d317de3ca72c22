/*
 * Forwarding tables, and the subnet administrator's service levels. Without
 * tables, a packet arrives wherever active links lead.
 */
#include <string.h>

#include "words.h"

enum {
	NO_ROUTE = 255,
	SWITCH_INFO = 0x12,
	SL_TO_VL = 0x17,
	LINEAR_TABLE = 0x19,
	SA_MASK = 48,
	SA_RECORD = 56,
	SA_NO_RECORDS = 0x300,
};

static bool is_trunk(const struct fake_port *port)
{
	return fake_state(port) == IBS_STATE_ACTIVE &&
	       port->peer->node->type == IBS_SWITCH;
}

static struct fake_node *home_of(const struct fake_port *port)
{
	if (port->node->type == IBS_SWITCH)
		return port->node;
	return is_trunk(port) ? port->peer->node : NULL;
}

static void measure(struct fake_node *home)
{
	struct fake_node *queue[FAKE_MAX_NODES] = { home };
	unsigned count = 1;

	for (unsigned i = 0; i < fake->node_count; i++)
		fake->nodes[i].distance = &fake->nodes[i] == home;
	for (unsigned i = 0; i < count; i++) {
		for (unsigned n = 1; n <= queue[i]->port_count; n++) {
			const struct fake_port *port = &queue[i]->ports[n];

			if (!is_trunk(port) || port->peer->node->distance)
				continue;
			port->peer->node->distance = queue[i]->distance + 1;
			queue[count++] = port->peer->node;
		}
	}
}

/* The least loaded of the ports that lead nearer, as minhop has it. */
static unsigned choose_port(struct fake_node *at, bool to_host)
{
	struct fake_port *best = NULL;

	for (unsigned n = 1; n <= at->port_count; n++) {
		struct fake_port *port = &at->ports[n];

		if (is_trunk(port) &&
		    port->peer->node->distance + 1 == at->distance &&
		    (!best || port->load < best->load))
			best = port;
	}
	if (!best)
		return NO_ROUTE;
	best->load += to_host;
	return best->number;
}

unsigned fake_lid_count(const struct fake_port *port)
{
	return port->node->type == IBS_HCA ? 1U << fake->lmc : 1;
}

static void route_to(const struct fake_port *to)
{
	struct fake_node *home = home_of(to);

	if (!home)
		return;
	measure(home);
	for (unsigned i = 0; i < fake->node_count; i++) {
		struct fake_node *at = &fake->nodes[i];

		for (unsigned n = 0; at->table && n < fake_lid_count(to); n++)
			at->table[to->lid + n] =
				(uint8_t)(at != home ?
						  choose_port(at, to->number) :
					  to->number ? to->peer->number :
						       0);
	}
}

void fake_tables_write(void)
{
	if (!fake->has_tables)
		return;
	if (fake->last_lid > FAKE_TABLE_LIDS - 1)
		die("the fake's tables are full");
	for (unsigned i = 0; i < fake->port_count; i++)
		fake->ports[i].load = 0;
	for (unsigned i = 0; i < fake->node_count; i++) {
		struct fake_node *node = &fake->nodes[i];

		if (node->type != IBS_SWITCH)
			continue;
		if (!node->table && !(node->table = malloc(FAKE_TABLE_LIDS)))
			die("out of memory");
		memset(node->table, NO_ROUTE, FAKE_TABLE_LIDS);
		node->top = fake->last_lid;
	}
	for (unsigned lid = 1; lid <= fake->last_lid; lid++)
		if (fake->routes[lid])
			route_to(fake->routes[lid]);
}

void fake_tables_destroy(void)
{
	for (unsigned i = 0; i < fake->node_count; i++)
		free(fake->nodes[i].table);
}

struct fake_trace fake_trace(const struct fake_port *from, unsigned lid)
{
	struct fake_trace trace = { 0 };
	struct fake_node *at = home_of(from);

	while (at && at->type == IBS_SWITCH) {
		unsigned out =
			at->table && lid <= at->top ? at->table[lid] : NO_ROUTE;

		if (trace.count == IBS_ARRAY_SIZE(trace.ports)) {
			trace.circles = true;
			return trace;
		}
		if (out > at->port_count ||
		    fake_state(&at->ports[out]) != IBS_STATE_ACTIVE)
			return trace;

		struct fake_port *end = out ? at->ports[out].peer : at->ports;

		trace.ports[trace.count++] = &at->ports[out];
		trace.arrives = (!out || end->node->type != IBS_SWITCH) &&
				lid - end->lid < fake_lid_count(end);
		at = out ? end->node : NULL;
	}
	return trace;
}

bool fake_tables_carry(struct fake_port *to)
{
	return !fake->has_tables || fake->tables_bypassed ||
	       to == fake->local ||
	       (fake_trace(fake->local, fake_addressed(to)->lid).arrives &&
		fake_trace(to, fake->local->lid).arrives);
}

/* Routes that pass through the first switch get a level of their own. */
static unsigned level_of(const struct fake_port *from, unsigned lid)
{
	struct fake_trace trace = fake_trace(from, lid);

	for (unsigned i = 1; fake->sa == FAKE_SA_SPLITS && i + 1 < trace.count;
	     i++)
		if (trace.ports[i]->node == fake->nodes)
			return 1;
	return 0;
}

static void answer_path(const uint8_t *request, uint8_t *reply)
{
	const uint8_t *record = request + SA_RECORD;
	unsigned lid = (unsigned)get_be(record + 40, 2);
	unsigned source = (unsigned)get_be(record + 42, 2);

	if (get_be(request + SA_MASK, 8) != 0x30 || source > IBS_MAX_LID)
		die("a path is not asked for by its two LIDs");
	fake->paths_asked++;
	if (fake->sa == FAKE_SA_REFUSES || !fake->routes[source]) {
		put_be(reply + MAD_STATUS, 2, SA_NO_RECORDS);
		return;
	}
	memcpy(reply + SA_RECORD, record, 64);
	reply[SA_RECORD + 53] = (uint8_t)level_of(fake->routes[source], lid);
}

void fake_tables_answer(const struct fake_node *node, const uint8_t *request,
			uint8_t *reply)
{
	uint64_t first_lid = 64 * get_be(request + MAD_MODIFIER, 4);
	uint8_t *data = reply + MAD_DATA;

	if (request[MAD_CLASS] == FAKE_CLASS_SA)
		answer_path(request, reply);
	if (!is_smp_class(request[MAD_CLASS]) || !node->table)
		return;
	switch (mad_attribute(request)) {
	case SWITCH_INFO:
		put_be(data, 2, FAKE_TABLE_LIDS);
		put_be(data + 6, 2, node->top);
		break;
	case LINEAR_TABLE:
		if (first_lid < FAKE_TABLE_LIDS)
			memcpy(data, node->table + first_lid, 64);
		break;
	case SL_TO_VL:
		data[0] = !fake->levels_merged;
		break;
	default:
		break;
	}
}

static void do_tables(void)
{
	fake->has_tables = true;
	fake->tables_bypassed = CHOICE(optional("used"), "used", "bypassed");
	fake_route();
}

static void do_entry(void)
{
	struct fake_node *at = fake_node(word());
	unsigned lid = fake_addressed(fake_port(word()))->lid;
	uint8_t out = (uint8_t)integer_of(word());

	at->table[lid + integer_of(optional("0"))] = out;
}

static void do_top(void)
{
	struct fake_node *at = fake_node(word());

	at->top = (uint16_t)(integer_of(word()) % FAKE_TABLE_LIDS);
}

static void do_lmc(void)
{
	fake->lmc = (uint8_t)integer_of(word());
}

static void do_sa(void)
{
	fake->sa = CHOICE(word(), "flat", "splits", "refuses", "silent");
}

static void do_lanes(void)
{
	unsigned choice = CHOICE(word(), "several", "merged", "one");

	fake->levels_merged = choice;
	fake->one_lane = choice == 2;
}

const struct fake_verb fake_table_verbs[] = {
	/* From now on packets follow tables, which only "route" renews. */
	{ "tables [used|bypassed]", do_tables },
	/* For the first LID of the port, or a later one. 255 is no route. */
	{ "entry SWITCH PORT OUT [OFFSET]", do_entry },
	{ "top SWITCH LID", do_top },
	/* Of the hosts that follow. */
	{ "lmc BITS", do_lmc },
	/* The master's paths: all on SL 0, or some on SL 1. */
	{ "sa flat|splits|refuses|silent", do_sa },
	/* SL 1 has its own VL, or shares VL 0, or there is no other. */
	{ "lanes several|merged|one", do_lanes },
	{ NULL, NULL },
};
