/* The diameter of seeded fabrics, against a plain search from every switch. */
#include <string.h>

#include "analysis/topology/shape.h"
#include "plan.h"

#define ROUNDS 72
#define SUBNET_HOPS 126

static int farthest_from(const struct ibs_graph *graph, uint32_t start,
			 uint32_t switch_count)
{
	uint32_t queue[PLAN_MAX], count = 1;
	int hops[PLAN_MAX];

	memset(hops, 0xff, graph->node_count * sizeof(*hops));
	queue[0] = start;
	hops[start] = 0;
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_node *node = &graph->nodes[queue[i]];

		for (unsigned n = 0; n < node->port_count; n++) {
			uint32_t peer = graph->ports[node->first_port + n].peer;

			if (peer == IBS_NONE ||
			    !ibs_graph_on_switch(graph, peer) ||
			    hops[graph->ports[peer].node] >= 0)
				continue;
			queue[count] = graph->ports[peer].node;
			hops[queue[count++]] = hops[queue[i]] + 1;
		}
	}
	return count == switch_count ? hops[queue[count - 1]] : SUBNET_HOPS + 1;
}

/* Returns the diameter. */
static int check(struct plan *plan, uint64_t *seed)
{
	struct ibs_graph *graph = plan_build(plan, seed);
	struct ibs_shape shape;
	uint32_t count = 0;
	int longest = -1;

	for (uint32_t n = 0; n < graph->node_count; n++)
		count += graph->nodes[n].type == IBS_SWITCH;
	for (uint32_t n = 0; n < graph->node_count; n++) {
		int hops = graph->nodes[n].type == IBS_SWITCH ?
				   farthest_from(graph, n, count) :
				   -1;

		longest = IBS_MAX(longest, hops);
	}
	assert_int_equal(ibs_shape_find(graph, NULL, &shape), 0);
	assert_int_equal(shape.diameter, longest > SUBNET_HOPS ? -1 : longest);
	ibs_shape_release(&shape);
	ibs_graph_destroy(graph);
	return shape.diameter;
}

static void draw_switches(struct plan *plan, uint32_t count)
{
	*plan = (struct plan){ 0 };
	while (count--)
		plan_node(plan, IBS_SWITCH, 0);
}

/* Cuts cables, adds stray ones, and makes routers of switches. */
static void damage(struct plan *plan, uint32_t switches, uint64_t *seed)
{
	for (uint32_t i = plan_pick(seed, 0, 12); i && plan->cable_count; i--)
		plan_cut(plan, plan_pick(seed, 0, plan->cable_count - 1));
	for (uint32_t i = plan_pick(seed, 0, 5) / 4; i; i--)
		plan_cable(plan, plan_pick(seed, 0, switches - 1),
			   plan_pick(seed, 0, switches - 1));
	for (uint32_t i = plan_pick(seed, 0, 3); i; i--)
		plan->nodes[plan_pick(seed, 0, switches - 1)].type = IBS_ROUTER;
}

/* Two of them, which no landmark is likely to be, may be the farthest pair. */
static void hang_switches(struct plan *plan, uint32_t switches, uint64_t *seed)
{
	for (uint32_t i = plan_pick(seed, 2, 12); i; i--)
		plan_cable(plan, plan_pick(seed, 0, switches - 1),
			   plan_node(plan, IBS_SWITCH, 0));
}

static void check_variants(struct plan *plan, uint32_t switches, uint64_t *seed)
{
	check(plan, seed);
	damage(plan, switches, seed);
	check(plan, seed);
	hang_switches(plan, switches, seed);
	check(plan, seed);
}

TEST(tori_and_hypercubes)
{
	/* The longest ring, by the number of dimensions. */
	static const unsigned longest[] = { 0, 250, 26, 9, 5, 3, 2, 2, 2 };
	struct plan plan;
	uint64_t seed = 1;

	for (unsigned round = 0; round < ROUNDS; round++) {
		unsigned sizes[8], count = 1 + round % 8;
		uint32_t switches = 1;

		for (unsigned i = 0; i < count; i++) {
			sizes[i] = plan_pick(&seed, (longest[count] + 2) / 2,
					     longest[count]);
			switches *= sizes[i];
		}
		plan_torus(&plan, sizes, count, round % 5 == 0);
		check_variants(&plan, switches, &seed);
	}
}

TEST(dragonflies)
{
	struct plan plan;
	uint64_t seed = 2;

	for (unsigned round = 0; round < ROUNDS / 3; round++) {
		uint32_t groups = plan_pick(&seed, 2, 40);
		uint32_t size = plan_pick(&seed, 2, 9);

		draw_switches(&plan, groups * size);
		for (uint32_t s = 0; s < groups * size; s++)
			for (uint32_t other = s - s % size; other < s; other++)
				plan_cable(&plan, s, other);
		for (uint32_t a = 0; a < groups; a++)
			for (uint32_t b = 0; b < a; b++)
				plan_cable(&plan, a * size + b % size,
					   b * size + a % size);
		check_variants(&plan, groups * size, &seed);
	}
}

/* Many switches of a tree lie alike, and are ruled out together. */
TEST(trees_of_three_tiers)
{
	struct plan plan;
	uint64_t seed = 3;

	for (unsigned round = 0; round < ROUNDS / 3; round++) {
		uint32_t width = plan_pick(&seed, 2, 4);
		uint32_t cores = width * width;
		uint32_t pod = width + plan_pick(&seed, 2, 30);
		uint32_t switches = cores + pod * plan_pick(&seed, 1, 16);

		draw_switches(&plan, switches);
		for (uint32_t s = cores; s < switches; s++) {
			uint32_t place = (s - cores) % pod;
			uint32_t above =
				place < width ? place * width : s - place;

			for (uint32_t i = 0; i < width; i++)
				plan_cable(&plan, s, above + i);
		}
		check_variants(&plan, switches, &seed);
	}
}

/* A short reach makes them long and thin; a long one, small worlds. */
TEST(random_graphs)
{
	struct plan plan;
	uint64_t seed = 4;

	for (unsigned round = 0; round < ROUNDS; round++) {
		uint32_t switches = plan_pick(&seed, 1, 500);
		uint32_t reach = 1 << plan_pick(&seed, 2, 9);

		draw_switches(&plan, switches);
		for (uint32_t s = 1; s < switches; s++)
			for (uint32_t i = 0; i <= round % 4; i++)
				plan_cable(&plan, s,
					   s - plan_pick(&seed, 1,
							 IBS_MIN(s, reach)));
		check_variants(&plan, switches, &seed);
	}
}

/* From every other switch, the two that lack their cable look alike. */
TEST(a_full_mesh_but_for_one_cable)
{
	struct plan plan;
	uint64_t seed = 6;

	draw_switches(&plan, 90);
	for (uint32_t s = 2; s < plan.node_count; s++)
		for (uint32_t other = 0; other < s; other++)
			plan_cable(&plan, s, other);
	for (unsigned round = 0; round < ROUNDS / 2; round++)
		assert_int_equal(check(&plan, &seed), 2);
}

TEST(rings_and_chains_up_to_what_a_subnet_allows)
{
	struct plan plan;
	uint64_t seed = 5;

	for (unsigned length = 250; length < 258; length++) {
		plan_torus(&plan, &length, 1, 0);
		assert_int_equal(check(&plan, &seed),
				 length < 254 ? (int)length / 2 : -1);
	}
	for (unsigned length = 120; length < 300;
	     length += length < 130 ? 1 : 9) {
		plan_torus(&plan, &length, 1, 0);
		plan_cut(&plan, 0);
		assert_int_equal(check(&plan, &seed),
				 length < 128 ? (int)length - 1 : -1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tori_and_hypercubes),
		cmocka_unit_test(dragonflies),
		cmocka_unit_test(trees_of_three_tiers),
		cmocka_unit_test(random_graphs),
		cmocka_unit_test(a_full_mesh_but_for_one_cable),
		cmocka_unit_test(rings_and_chains_up_to_what_a_subnet_allows),
	};

	return cmocka_run_group_tests_name("diameter", tests, NULL, NULL);
}
