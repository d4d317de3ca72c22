/*
 * Background probes. This program has its own table of probes, so the linker
 * leaves out the product's.
 */
#include <stdlib.h>
#include <string.h>

#include "ports.h"
#include "source/mad/pma.h"
#include "source/probes/runner.h"
#include "source/probes/turns.h"

#define STEPS 3
#define BIG_TREE "tree 648 36"
#define BIG_TREE_PORTS 2592

static struct {
	bool greedy_enabled, sets;
	unsigned turns[FAKE_MAX_PORTS], replies, greedy_replies, released;
	unsigned last_share;
} seen;

struct port_entry {
	uint64_t guid;
	unsigned number, next_step;
};

static unsigned fake_index(const struct ibs_visit *visit)
{
	const struct ibs_graph *graph = visit->fabric->graph;
	const struct ibs_port *port = &graph->ports[visit->port];

	return (unsigned)(&fake_node(graph->nodes[port->node].description)
				   ->ports[port->number] -
			  fake->ports);
}

static bool always(const struct ibs_visit *visit)
{
	(void)visit;
	return true;
}

static bool next_of_port(const struct ibs_visit *visit,
			 struct ibs_request *request)
{
	request->mad_class = IBS_CLASS_PERF;
	request->attribute = IBS_PORT_COUNTERS;
	request->is_set = seen.sets;
	seen.last_share = visit->share;
	return *visit->step < STEPS;
}

/* Steps come in order, to the entry of the port that the payload selected. */
static void port_done(const struct ibs_visit *visit,
		      const struct ibs_reply *reply)
{
	const struct ibs_graph *graph = visit->fabric->graph;
	uint64_t guid = ibs_graph_node_of(graph, visit->port)->guid;
	struct port_entry *entry = visit->entry;

	if (reply->outcome != IBS_REPLIED)
		return;
	if (!entry->guid)
		*entry = (struct port_entry){ guid, reply->data[1] };
	assert_int_equal(entry->guid, guid);
	assert_int_equal(entry->number, graph->ports[visit->port].number);
	assert_int_equal(entry->number, reply->data[1]);
	if (*visit->step)
		assert_int_equal(*visit->step, entry->next_step);
	entry->next_step = *visit->step + 1;
	seen.turns[fake_index(visit)] += entry->next_step == STEPS;
	seen.replies++;
}

/* A node's turn never ends, as if it read a huge table. */
static bool next_of_node(const struct ibs_visit *visit,
			 struct ibs_request *request)
{
	void **memory = visit->entry;

	if (!*memory)
		*memory = malloc(1);
	request->mad_class = IBS_CLASS_PERF;
	request->attribute = IBS_CLASS_PORT_INFO;
	return true;
}

static void node_done(const struct ibs_visit *visit,
		      const struct ibs_reply *reply)
{
	(void)visit, (void)reply;
	seen.greedy_replies++;
}

static void release_node(void *entry)
{
	free(*(void **)entry);
	seen.released++;
}

static bool greedy_enabled(const struct ibs_options *options)
{
	(void)options;
	return seen.greedy_enabled;
}

static const struct ibs_probe greedy = {
	.name = "greedy",
	.pace = IBS_BACKGROUND,
	.enabled = greedy_enabled,
	.turns = &(const struct ibs_turn_job){ 1, 1, always, next_of_node,
					       node_done },
	.side = { .node_bytes = sizeof(void *), .release_node = release_node },
};

static const struct ibs_probe per_port = {
	.name = "per_port",
	.pace = IBS_BACKGROUND,
	.turns = &(const struct ibs_turn_job){ 1, 1, always, next_of_port,
					       port_done, ibs_pma_select_port },
	.side = { .port_bytes = sizeof(struct port_entry) },
};

extern const struct ibs_probe ibs_local_link_probe, ibs_counters_probe,
	ibs_suspects_probe, ibs_identity_probe, ibs_links_probe;

const struct ibs_probe *const ibs_probes[] = {
	&ibs_local_link_probe,
	&ibs_counters_probe,
	&ibs_suspects_probe,
	&ibs_identity_probe,
	&ibs_links_probe,
	&greedy,
	&per_port,
	NULL,
};

static void begin(const char *tree)
{
	memset(&seen, 0, sizeof(seen));
	fake_do("%s", tree);
}

static unsigned ports_with_turns(unsigned turns)
{
	unsigned ports = 0;

	for (unsigned i = 0; i < FAKE_MAX_PORTS; i++)
		ports += seen.turns[i] == turns;
	return ports;
}

LOGIC_TEST(the_budget_paces_it_and_using_it_up_is_no_overrun)
{
	begin(BIG_TREE);
	watch();
	sweep();
	for (int seconds = 1; seconds <= 4; seconds++) {
		int64_t before_ns = last_report()->started_ns;

		seen.replies = 0;
		sweeps(1, seconds);

		double budget =
			IBS_BACKGROUND_MADS_PER_S *
			ibs_seconds(last_report()->started_ns - before_ns);

		assert_in_range(seen.replies, budget - 10, budget + 1);
		assert_false(last_report()->effort.cut_short);
	}
}

LOGIC_TEST(every_port_has_one_turn_before_any_has_two_across_discoveries)
{
	begin(BIG_TREE);
	watch("--rediscover 2");
	sweeps(4, 1);
	/* Switches come first in a graph, so this shifts every host's index. */
	fake_do("node switch new 4");
	fake_do("unlink node0648");
	fake_do("cable leaf36:18 new:1");
	SWEEP_UNTIL(ports_with_turns(1) >= BIG_TREE_PORTS - 1);
	assert_int_equal(count("ib_node node=new"), 1);
	assert_int_equal(seen.last_share, 0);
	assert_in_range(seen.replies, STEPS * (BIG_TREE_PORTS - 1),
			STEPS * BIG_TREE_PORTS);
	SWEEP_UNTIL(ports_with_turns(2) >= BIG_TREE_PORTS - 1);
}

LOGIC_TEST(two_probes_share_the_budget_and_entries_are_released)
{
	begin(BIG_TREE);
	seen.greedy_enabled = true;
	watch();
	sweeps(5, 1);
	assert_in_range(seen.replies, seen.greedy_replies - 5,
			seen.greedy_replies + 5);
	assert_in_range(seen.replies + seen.greedy_replies,
			5 * IBS_BACKGROUND_MADS_PER_S,
			7 * IBS_BACKGROUND_MADS_PER_S);

	unsigned nodes = fake->node_count;

	new_world();
	assert_int_equal(seen.released, nodes);
}

LOGIC_TEST(a_probe_that_is_not_enabled_has_no_side_table)
{
	begin(SMALL_TREE);
	watch();
	sweep();
	assert_null(ibs_fabric_side_table(last_report()->fabric, "greedy"));
	assert_non_null(
		ibs_fabric_side_table(last_report()->fabric, "per_port"));
	assert_int_equal(seen.greedy_replies, 0);
}

LOGIC_TEST(it_gets_only_the_time_that_is_left)
{
	begin(SMALL_TREE);
	fake_do("service all 0.02");
	watch("--sweep-timeout 0.6");
	sweep();
	for (int i = 0; i < 6; i++) {
		sweep();
		assert_near(one("ib_collector"), "sweep_seconds", 0.4, 0.21);
		assert_int_equal(count(PORTS_READ), SMALL_TREE_PORTS);
		assert_false(last_report()->effort.cut_short);
	}
	assert_int_equal(ports_with_turns(0),
			 FAKE_MAX_PORTS - SMALL_TREE_PORTS);
}

LOGIC_TEST(a_silent_node_holds_up_no_round)
{
	begin(SMALL_TREE);
	watch();
	sweep();
	fake_do("silence spine01");
	sweeps(4, 1);
	assert_int_equal(ports_with_turns(5), SMALL_TREE_PORTS - 4);
}

LOGIC_TEST(its_sets_never_leave_the_host)
{
	begin(SMALL_TREE);
	seen.sets = true;
	watch();
	sweeps(2, 1);
	assert_int_equal(seen.last_share, 1);
	assert_int_equal(world->stats.sets, 0);
	assert_int_equal(seen.replies, 0);
}
