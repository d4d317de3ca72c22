/* The jobs on each link of random fabrics, against a search of every pair. */
#include <stdio.h>
#include <string.h>

#include "../fake/fabric.h"
#include "analysis/jobs/placement.h"
#include "harness.h"

enum {
	ROUNDS = 60,
	MOST_SWITCHES = 10,
	HOSTS = 12,
	MOST_CARDS = 2 * HOSTS,
	MOST_CABLES = 2 * MOST_SWITCHES,
	JOB_COUNT = 6,
	FAR = 1000,
};

struct cable {
	unsigned ends[2], ports[2];
	bool down;
};

static struct plan {
	uint64_t seed;
	unsigned switch_count, cable_count, card_count;
	unsigned used_ports[MOST_SWITCHES];
	struct cable cables[MOST_CABLES];
	struct {
		unsigned host, leaf;
	} cards[MOST_CARDS];
	unsigned jobs[JOB_COUNT]; /* a bit for each host */
} plan;

static unsigned below(unsigned count)
{
	return unit_random(&plan.seed) % count;
}

static const char *name_of(char letter, unsigned number)
{
	static char name[16];

	snprintf(name, sizeof(name), "%c%u", letter, number);
	return name;
}

static void add_cable(unsigned a, unsigned b)
{
	struct cable *cable = &plan.cables[plan.cable_count++];

	*cable = (struct cable){ { a, b } };
	for (int end = 0; end < 2; end++)
		cable->ports[end] = ++plan.used_ports[cable->ends[end]];
	fake_do("cable s%u:%u s%u:%u", a, cable->ports[0], b, cable->ports[1]);
}

static void add_card(unsigned host)
{
	unsigned card = plan.card_count++, leaf = below(plan.switch_count);

	plan.cards[card].host = host;
	plan.cards[card].leaf = leaf;
	fake_do("node hca c%u", card);
	fake_do("describe c%u h%u mlx5_%u", card, host, card);
	fake_do("cable s%u:%u c%u:1", leaf, ++plan.used_ports[leaf], card);
}

static void write_jobs(void)
{
	FILE *file = fopen("jobs", "we");

	for (unsigned job = 0; job < JOB_COUNT; job++)
		for (unsigned left = 1 + below(4); left; left--) {
			unsigned host = below(HOSTS);

			plan.jobs[job] |= 1U << host;
			fprintf(file, "%u h%u\n", job, host);
		}
	fclose(file);
}

/* Connected, with circles, parallel cables and loopbacks. */
static void build(uint64_t seed)
{
	new_world();
	plan = (struct plan){ seed };
	fake_do("lmc %u", below(2));
	plan.switch_count = 2 + below(MOST_SWITCHES - 1);
	for (unsigned s = 0; s < plan.switch_count; s++) {
		fake_do("node switch s%u 64", s);
		if (s)
			add_cable(s, below(s));
	}
	for (unsigned left = below(plan.switch_count + 1); left; left--) {
		unsigned a = below(plan.switch_count);

		add_cable(a, below(plan.switch_count));
	}
	for (unsigned host = 0; host < HOSTS; host++)
		for (unsigned left = 1 + below(2); left; left--)
			add_card(host);
	write_jobs();
}

/* The oracle */

/* Over all cables, or over those that are up and @also. */
static void measure(unsigned hops[MOST_SWITCHES][MOST_SWITCHES], bool all,
		    const struct cable *also)
{
	unsigned count = plan.switch_count;

	for (unsigned a = 0; a < count; a++)
		for (unsigned b = 0; b < count; b++)
			hops[a][b] = a == b ? 0 : FAR;
	for (unsigned i = 0; i < plan.cable_count; i++) {
		const struct cable *cable = &plan.cables[i];
		unsigned a = cable->ends[0], b = cable->ends[1];

		if (a != b && (all || !cable->down || cable == also))
			hops[a][b] = hops[b][a] = 1;
	}
	for (unsigned by = 0; by < count; by++)
		for (unsigned a = 0; a < count; a++)
			for (unsigned b = 0; b < count; b++)
				hops[a][b] = IBS_MIN(hops[a][b],
						     hops[a][by] + hops[by][b]);
}

static bool may_talk(unsigned job, unsigned from, unsigned to)
{
	unsigned a = plan.cards[from].host, b = plan.cards[to].host;

	return a != b && plan.jobs[job] >> a & plan.jobs[job] >> b & 1;
}

static bool on_shortest(unsigned job, const struct cable *cable, int end)
{
	unsigned hops[MOST_SWITCHES][MOST_SWITCHES];

	for (int all = 0; all < 2; all++) {
		measure(hops, all, cable);
		for (unsigned from = 0; from < plan.card_count; from++)
			for (unsigned to = 0; to < plan.card_count; to++) {
				unsigned a = plan.cards[from].leaf;
				unsigned b = plan.cards[to].leaf;

				if (may_talk(job, from, to) &&
				    hops[a][b] < FAR &&
				    hops[a][cable->ends[end]] + 1 +
						    hops[cable->ends[!end]]
							[b] ==
					    hops[a][b])
					return true;
			}
	}
	return false;
}

/* As the fake's own switches forward, to each LID of each card. */
static bool in_tables(unsigned job, const struct cable *cable, int end)
{
	const struct fake_port *out = &fake_node(name_of('s', cable->ends[end]))
					       ->ports[cable->ports[end]];

	if (cable->down)
		return on_shortest(job, cable, end);
	for (unsigned i = 0; i < plan.card_count * plan.card_count; i++) {
		unsigned from = i / plan.card_count, to = i % plan.card_count;
		const struct fake_port *goal = fake_port(name_of('c', to));

		for (unsigned n = 0;
		     may_talk(job, from, to) && n < fake_lid_count(goal); n++) {
			struct fake_trace trace = fake_trace(
				fake_port(name_of('c', from)), goal->lid + n);

			while (trace.count)
				if (trace.ports[--trace.count] == out)
					return true;
		}
	}
	return false;
}

/* The comparison */

static uint32_t port_of(const struct cable *cable, int end)
{
	const struct ibs_fabric *fabric = last_report()->fabric;
	const char *name = name_of('s', cable->ends[end]);
	uint32_t node = 0;

	while (strcmp(fabric->nodes[node].name, name) != 0)
		node++;
	return ibs_graph_port(fabric->graph, node, cable->ports[end]);
}

/* Returns how many pairs of a job and a direction of a cable belong together.
 */
static unsigned compare(bool (*oracle)(unsigned job, const struct cable *cable,
				       int end))
{
	const struct ibs_report *report = last_report();
	struct ibs_placement placement = { 0 };
	struct ibs_footprint footprint = { .count = 1 };
	unsigned used = 0, wrong = 0;

	assert_int_equal(ibs_placement_update(&placement, report->schedule,
					      report->fabric, report->options),
			 1);
	for (unsigned i = 0; i < 2 * plan.cable_count; i++) {
		const struct cable *cable = &plan.cables[i / 2];

		footprint.ports[0] = port_of(cable, (int)i % 2);
		ibs_placement_touch(&placement, &footprint);
		for (unsigned job = 0; job < JOB_COUNT; job++) {
			bool expected = oracle(job, cable, (int)i % 2);

			used += expected;
			wrong += placement.touched[job] != expected;
			wrong += ibs_footprint_touches(
					 &footprint, &placement.site,
					 &placement.placed[job].group) !=
				 expected;
		}
	}
	ibs_placement_release(&placement);
	assert_int_equal(wrong, 0);
	return used;
}

/* Only spare cables, so that both ends of each can still be asked. */
static void pull_some_cables(void)
{
	unsigned hops[MOST_SWITCHES][MOST_SWITCHES];

	for (unsigned left = 3; left; left--) {
		struct cable *cable = &plan.cables[below(plan.cable_count)];

		cable->down = true;
		measure(hops, false, NULL);
		cable->down = hops[cable->ends[0]][cable->ends[1]] < FAR;
		if (cable->down)
			fake_do("unlink s%u:%u", cable->ends[0],
				cable->ports[0]);
	}
}

LOGIC_TEST(adaptive_paths_are_the_shortest_as_cabled_and_as_they_are)
{
	unsigned whole = 0, broken = 0;

	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		build(seed);
		start("--jobs-file jobs");
		sweep();
		whole += compare(on_shortest);
		pull_some_cables();
		sweeps(10, 1);
		broken += compare(on_shortest);
	}
	assert_in_range(whole, 10 * ROUNDS, broken - 1);
}

LOGIC_TEST(static_paths_are_those_that_the_switches_take)
{
	unsigned by_tables = 0;

	for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
		build(seed);
		fake_do("sm c0 master");
		fake_do("tables");
		start("--jobs-file jobs --routes --paths static");
		SWEEP_UNTIL(count("ib_routes"));
		by_tables += compare(in_tables);
		pull_some_cables();
		fake_do("route");
		sweeps(60, 1);
		compare(in_tables);
	}
	assert_true(by_tables >= 10 * ROUNDS);
}
