#include "analysis/routes/passes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/*
 * Nothing announces new tables. So they are read again after a rest that keeps
 * the mean rate this low, within these bounds and --rediscover.
 */
#define IDLE_MADS_PER_S 25
#define LEAST_REST_S 30

/* By default 10 s, in which OpenSM sweeps even if a trap was lost. */
#define SETTLING_GRACES (1.0 / 3)
#define COMMAND_SETTLING_S 2

int64_t ibs_settling_ns(const struct ibs_options *options)
{
	double seconds = SETTLING_GRACES * options->init_grace_s;

	return ibs_ns(options->in_command ? fmin(seconds, COMMAND_SETTLING_S) :
					    seconds);
}

/* The size is exact, as these are most of the memory. */
static int widen(struct ibs_switch_table *table, unsigned piece_count)
{
	if (table->piece_count >= piece_count)
		return 0;

	uint8_t *entries =
		realloc(table->entries, ibs_first_lid_of(piece_count));

	if (!entries)
		return -ENOMEM;
	table->entries = entries;

	uint32_t *read_in =
		reallocarray(table->read_in, piece_count, sizeof(*read_in));

	if (!read_in)
		return -ENOMEM;
	memset(read_in + table->piece_count, 0,
	       (piece_count - table->piece_count) * sizeof(*read_in));
	table->read_in = read_in;
	table->piece_count = (uint16_t)piece_count;
	return 0;
}

static void free_forgotten(struct ibs_fabric *fabric)
{
	struct ibs_routes *routes = fabric->routes;

	for (uint32_t i = 0; i < routes->table_count; i++) {
		struct ibs_switch_table *table = &routes->tables[i];
		const struct ibs_target *owner =
			ibs_switch_by_guid(fabric, table->guid);

		if (owner && owner->table_slot == i + 1)
			continue;
		free(table->entries);
		free(table->read_in);
		*table = (struct ibs_switch_table){ 0 };
	}
}

static int give_tables(struct ibs_fabric *fabric, unsigned piece_count)
{
	struct ibs_routes *routes = fabric->routes;
	uint32_t slot = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];
		const struct ibs_node *node =
			&fabric->graph->nodes[target->node];

		if (node->type != IBS_SWITCH)
			continue;
		if (target->table_slot) {
			if (widen(ibs_table_of(fabric, target), piece_count))
				return -ENOMEM;
			continue;
		}
		while (slot < routes->table_count && routes->tables[slot].guid)
			slot++;
		if (ibs_array_reserve(routes->tables, routes->table_capacity,
				      slot + 1))
			return -ENOMEM;
		if (slot == routes->table_count)
			routes->tables[routes->table_count++] =
				(struct ibs_switch_table){ 0 };
		if (widen(&routes->tables[slot], piece_count))
			return -ENOMEM;
		routes->tables[slot].guid = node->guid;
		target->table_slot = ++slot;
	}
	return 0;
}

static unsigned last_piece_of(const struct ibs_target *target)
{
	unsigned end = target->address.lid + (1U << target->address.lmc);

	return ibs_piece_of(IBS_MIN(end - 1, IBS_MAX_LID));
}

static void add_blocks(struct ibs_pieces *set, const struct ibs_target *target)
{
	for (unsigned piece = ibs_piece_of(target->address.lid);
	     piece <= last_piece_of(target); piece++)
		ibs_pieces_add(set, piece);
}

/* Of an active link: where it is, and when it last failed. */
static uint64_t link_print(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_node *node = ibs_graph_node_of(graph, port);
	uint32_t peer = graph->ports[port].peer;
	uint64_t print = ibs_index_key(node->guid, graph->ports[port].number);

	print = ibs_index_key(print, ibs_graph_node_of(graph, peer)->guid);
	print = ibs_index_key(print, (uint64_t)fabric->ports[port]->broken_ns);
	print = ibs_index_key(print, node->origin);
	return ibs_index_key(print ^ print >> 32, 0);
}

static uint64_t trunk_print(const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;
	uint64_t sum = 0;

	for (uint32_t port = 0; port < graph->port_count; port++)
		if (ibs_graph_on_switch(graph, port) &&
		    ibs_route_exit(fabric, port) == IBS_ROUTE_GOES_ON)
			sum += link_print(fabric, port);
	return sum;
}

/* Returns the print of the nodes in use, and sets the pieces that they need. */
static uint64_t survey_nodes(struct ibs_passes *passes,
			     struct ibs_fabric *fabric, unsigned *piece_count)
{
	uint64_t sum = 0;

	passes->used = (struct ibs_pieces){ 0 };
	ibs_pieces_add(&passes->used, IBS_TOP_PIECE);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];
		uint32_t port = target->first_port;
		bool routed = ibs_target_is_routed(fabric, target);
		bool is_switch = ibs_graph_on_switch(fabric->graph, port);

		/* While it was away, the manager took it out of the tables. */
		if (!routed ||
		    (!is_switch &&
		     fabric->ports[port]->broken_ns > passes->began_ns &&
		     target->track.hole != IBS_BEHIND_HOLE))
			target->track.read_lid = 0;
		if (!routed)
			continue;
		add_blocks(&passes->used, target);
		*piece_count = IBS_MAX(*piece_count, last_piece_of(target) + 1);
		sum += (is_switch ? fabric->graph->nodes[target->node].guid :
				    link_print(fabric, port)) *
		       (2U * target->address.lid + 1);
	}
	return sum;
}

static void want(struct ibs_passes *passes, int64_t now_ns)
{
	if (!passes->wanted_ns)
		passes->wanted_ns = now_ns;
}

static void upset(struct ibs_passes *passes, int64_t now_ns)
{
	want(passes, now_ns);
	passes->wants_all = true;
	passes->upset_ns = now_ns;
}

/* Of several, the same one each time. */
uint64_t ibs_answering_master(const struct ibs_fabric *fabric)
{
	uint64_t guid = 0;

	for (uint32_t i = 0; i < fabric->manager_count; i++)
		if (fabric->managers[i].answered &&
		    fabric->managers[i].state == IBS_SM_MASTER)
			guid = IBS_MAX(guid, fabric->managers[i].port_guid);
	return guid;
}

int ibs_passes_survey(struct ibs_passes *passes, struct ibs_fabric *fabric,
		      bool tables_in_use, int64_t now_ns)
{
	uint64_t master_guid = ibs_answering_master(fabric);
	unsigned piece_count = ibs_piece_of(1) + 1;

	if (!master_guid)
		master_guid = passes->master_guid;
	if (passes->began_ns &&
	    (master_guid != passes->master_guid || fabric->readdressed))
		upset(passes, now_ns);
	passes->master_guid = master_guid;
	if (passes->surveyed && passes->link_changes == fabric->link_changes)
		return 0;

	uint64_t trunks = trunk_print(fabric);
	uint64_t hosts = survey_nodes(passes, fabric, &piece_count);

	if (passes->began_ns && trunks != passes->trunk_print)
		upset(passes, now_ns);
	if (passes->began_ns && hosts != passes->host_print)
		want(passes, now_ns);
	passes->trunk_print = trunks;
	passes->host_print = hosts;
	passes->link_changes = fabric->link_changes;
	if (!tables_in_use)
		free_forgotten(fabric);
	passes->surveyed = !give_tables(fabric, piece_count);
	return passes->surveyed ? 0 : -ENOMEM;
}

void ibs_passes_doubt(struct ibs_routes *routes, unsigned lid)
{
	ibs_pieces_add(&routes->changed, ibs_piece_of(lid));
}

static bool has_rested(const struct ibs_passes *passes,
		       const struct ibs_routes *routes,
		       const struct ibs_options *options, int64_t now_ns)
{
	double pieces = 0;

	IBS_FOR_PIECES(piece, &passes->used)
	pieces += routes->table_count;
	return !passes->read_ns ||
	       ibs_seconds(now_ns - passes->rested_ns) >=
		       fmin(fmax(pieces / IDLE_MADS_PER_S, LEAST_REST_S),
			    options->rediscover_s);
}

/*
 * A switch that is new, or was out of reach, keeps its arrears. A new LID may
 * have raised the top.
 */
static void make_due(struct ibs_switch_table *table, enum ibs_haste haste,
		     const struct ibs_pieces *pieces)
{
	struct ibs_pieces *due = &table->due[haste];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(due->bits); i++)
		due->bits[i] |= pieces->bits[i];
	if (ibs_pieces_next(due, ibs_piece_of(table->top + 1U)) != IBS_NONE)
		ibs_pieces_add(due, IBS_TOP_PIECE);
}

static bool is_newcomer(const struct ibs_fabric *fabric,
			const struct ibs_target *target)
{
	return target->track.read_lid != target->address.lid &&
	       ibs_target_is_routed(fabric, target);
}

static void begin(struct ibs_passes *passes, struct ibs_fabric *fabric,
		  bool is_full, int64_t now_ns)
{
	struct ibs_routes *routes = fabric->routes;
	struct ibs_pieces wanted = is_full ? passes->used : routes->changed;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!is_newcomer(fabric, target))
			continue;
		add_blocks(&wanted, target);
		target->track.read_lid = target->address.lid;
	}
	for (uint32_t i = 0; i < routes->table_count; i++) {
		make_due(&routes->tables[i], IBS_IN_PASS, &wanted);
		routes->tables[i].strikes = 0;
	}
	routes->changed = (struct ibs_pieces){ 0 };
	routes->pass_pieces = ibs_routes_due(fabric, IBS_IN_PASS);
	passes->under_way = true;
	passes->is_full = is_full;
	passes->began_ns = now_ns;
	passes->wanted_ns = 0;
	passes->wants_all = false;
}

/* What has changed on one switch may be about to change on the others. */
void ibs_pass_begin_if_due(struct ibs_passes *passes, struct ibs_fabric *fabric,
			   const struct ibs_options *options, int64_t now_ns)
{
	if (passes->under_way)
		return;
	if (ibs_pieces_next(&fabric->routes->changed, 0) != IBS_NONE)
		want(passes, now_ns);

	bool rested = has_rested(passes, fabric->routes, options, now_ns);

	if (passes->wanted_ns ?
		    now_ns - passes->wanted_ns >= ibs_settling_ns(options) :
		    rested)
		begin(passes, fabric, rested || passes->wants_all, now_ns);
}

/* One block at a time, so that other urgent pieces do not wait for long. */
void ibs_pass_catch_up(struct ibs_passes *passes, struct ibs_fabric *fabric)
{
	struct ibs_routes *routes = fabric->routes;
	struct ibs_pieces wanted = { 0 };
	unsigned piece = 0;

	for (uint32_t i = 0; i < fabric->target_count && !passes->catching_up;
	     i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->track.hole != IBS_BEHIND_HOLE ||
		    !is_newcomer(fabric, target) ||
		    (piece && piece != last_piece_of(target)))
			continue;
		piece = last_piece_of(target);
		add_blocks(&wanted, target);
		if (!target->track.hole_ahead)
			add_blocks(&wanted,
				   ibs_fabric_target(
					   fabric, fabric->graph->local_port));
		target->track.read_lid = target->address.lid;
	}
	for (uint32_t i = 0; piece && i < routes->table_count; i++)
		make_due(&routes->tables[i], IBS_AT_ONCE, &wanted);
	passes->catching_up |= piece != 0;
}

bool ibs_pass_has_caught_up(struct ibs_passes *passes,
			    const struct ibs_fabric *fabric)
{
	if (!passes->catching_up || ibs_routes_due(fabric, IBS_AT_ONCE))
		return false;
	passes->catching_up = false;
	return true;
}

bool ibs_pass_end_if_read(struct ibs_passes *passes, struct ibs_fabric *fabric,
			  int64_t now_ns)
{
	struct ibs_routes *routes = fabric->routes;

	if (!passes->under_way || ibs_routes_due(fabric, IBS_IN_PASS))
		return false;
	passes->under_way = false;
	if (passes->is_full) {
		passes->read_ns = passes->began_ns;
		passes->rested_ns = now_ns;
	}
	routes->version += routes->has_news;
	routes->has_news = false;
	return true;
}
