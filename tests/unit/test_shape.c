#include <math.h>

#include "analysis/topology/replace_graph.h"
#include "analysis/topology/shape.h"
#include "base/text.h"
#include "plan.h"

#define ROUNDS 300

struct tree {
	unsigned pods, leaves, spines, cores; /* per pod; cores per spine */
	unsigned hosts, parallel;
	unsigned idle_leaves, idle_pods;
};

/* The cores come first, then each pod's spines and leaves. */
static void draw_tree(struct plan *plan, struct tree t)
{
	*plan = (struct plan){ 0 };
	for (unsigned i = 0; i < t.spines * t.cores; i++)
		plan_node(plan, IBS_SWITCH, 3);
	for (unsigned pod = 0; pod < t.pods + t.idle_pods; pod++) {
		uint32_t spines = plan->node_count;

		for (unsigned s = 0; s < t.spines; s++) {
			plan_node(plan, IBS_SWITCH, 2);
			for (unsigned c = 0; c < t.cores; c++)
				plan_cable(plan, spines + s, s * t.cores + c);
		}
		for (unsigned l = 0; l < t.leaves + t.idle_leaves; l++) {
			uint32_t leaf = plan_node(plan, IBS_SWITCH, 1);

			for (unsigned s = 0; s < t.spines * t.parallel; s++)
				plan_cable(plan, leaf, spines + s % t.spines);
			if (l < t.leaves && pod < t.pods)
				plan_hosts(plan, leaf, t.hosts);
		}
	}
}

static struct tree any_tree(uint64_t *seed)
{
	struct tree t = { .pods = plan_pick(seed, 1, 4) };

	t.leaves = plan_pick(seed, 3, 6);
	t.spines = plan_pick(seed, 3, 5);
	t.cores = t.pods > 1 ? plan_pick(seed, 2, 3) : 0;
	t.hosts = plan_pick(seed, 5, 12);
	t.parallel = plan_pick(seed, 1, 2);
	return t;
}

/* Whether two places are one step apart; true if there are none. */
static bool next_to(const struct ibs_shape *shape, uint32_t a, uint32_t b)
{
	unsigned steps = 0;

	for (unsigned i = 0; i < shape->dimension_count; i++) {
		unsigned length = shape->dimensions[i];
		unsigned ahead = (a % length + length - b % length) % length;

		steps += IBS_MIN(ahead, length - ahead);
		a /= length;
		b /= length;
	}
	return steps == (shape->dimension_count > 0);
}

/* Checks tiers and places too. The shape comes back without its nodes. */
static struct ibs_shape shape_of(struct plan *plan, uint64_t *seed)
{
	struct ibs_graph *graph = plan_build(plan, seed);
	struct ibs_shape shape;

	assert_int_equal(ibs_shape_find(graph, NULL, &shape), 0);
	for (uint32_t n = 0; n < plan->node_count; n++)
		assert_int_equal(
			shape.nodes[plan->nodes[n].index].tier,
			shape.form == IBS_FAT_TREE ? plan->nodes[n].tier : 0);
	for (uint32_t port = 0; port < graph->port_count; port++) {
		uint32_t peer = graph->ports[port].peer;

		if (peer != IBS_NONE && ibs_graph_on_switch(graph, port) &&
		    ibs_graph_on_switch(graph, peer))
			assert_true(next_to(
				&shape,
				shape.nodes[graph->ports[port].node].place,
				shape.nodes[graph->ports[peer].node].place));
	}
	ibs_shape_release(&shape);
	ibs_graph_destroy(graph);
	return shape;
}

TEST(trees_are_recognised_with_their_figures)
{
	struct plan plan;
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct tree t = any_tree(&seed);
		double leaf = (double)t.hosts / (t.spines * t.parallel);
		double spine =
			t.cores ? 1.0 * t.leaves * t.parallel / t.cores : 0;

		draw_tree(&plan, t);
		plan_cable(&plan, 0, plan_node(&plan, IBS_SHARP, 0));

		struct ibs_shape shape = shape_of(&plan, &seed);

		assert_int_equal(shape.form, IBS_FAT_TREE);
		assert_int_equal(shape.tier_count, t.cores ? 3 : 2);
		assert_int_equal(shape.diameter, t.cores ? 4 : 2);
		assert_int_equal(shape.tiers[0].switches, t.pods * t.leaves);
		assert_true(fabs(shape.tiers[0].oversubscription - leaf) <
			    1e-9);
		assert_true(fabs(shape.oversubscription - fmax(leaf, spine)) <
			    1e-9);
		assert_true(isnan(
			shape.tiers[shape.tier_count - 1].oversubscription));
	}
}

TEST(idle_leaves_idle_pods_and_management_hosts_move_no_tier)
{
	struct plan plan;
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		struct tree t = any_tree(&seed);

		t.idle_leaves = plan_pick(&seed, 0, 2);
		t.idle_pods = t.cores ? plan_pick(&seed, 0, 1) : 0;
		draw_tree(&plan, t);
		plan_hosts(&plan, 0, 1);
		plan_hosts(&plan, t.spines * t.cores + 1, 2);
		assert_int_equal(shape_of(&plan, &seed).form, IBS_FAT_TREE);
	}
}

static uint32_t any_leaf(const struct plan *plan, uint64_t *seed)
{
	for (;;) {
		uint32_t node = plan_pick(seed, 0, plan->node_count - 1);

		if (plan->nodes[node].tier == 1)
			return node;
	}
}

static uint32_t hang(struct plan *plan, uint32_t on, unsigned hosts)
{
	uint32_t hung = plan_node(plan, IBS_SWITCH, 0);

	plan_cable(plan, hung, on);
	plan_cable(plan, hung, on);
	plan_hosts(plan, hung, hosts);
	return hung;
}

TEST(switches_hung_below_leaves_change_no_tier_and_no_figure)
{
	struct plan plan;
	uint64_t seed = 12;

	for (int round = 0; round < ROUNDS; round++) {
		struct tree t = any_tree(&seed);

		t.leaves += 2;
		t.idle_leaves = round % 4 == 0;
		draw_tree(&plan, t);
		if (round % 2)
			plan_hosts(&plan, t.spines * t.cores, 1);

		struct ibs_shape before = shape_of(&plan, &seed);
		uint32_t leaf = any_leaf(&plan, &seed), count = 1;
		uint32_t hung = hang(&plan, leaf, plan_pick(&seed, 1, 8));

		if (round % 4 == 1)
			hang(&plan, hung, 2 * count++);
		if (round % 4 == 2)
			hang(&plan, any_leaf(&plan, &seed), 2 * count++);
		/* The first two leaves of a pod. */
		if (round % 4 == 3) {
			leaf = t.spines * (t.cores + 1);
			plan_cable(&plan, hang(&plan, leaf, 2 * count++),
				   leaf + 1 + t.hosts);
		}

		struct ibs_shape after = shape_of(&plan, &seed);

		assert_int_equal(after.form, IBS_FAT_TREE);
		assert_int_equal(after.hung, count);
		assert_int_equal(after.tier_count, before.tier_count);
		assert_true(after.oversubscription == before.oversubscription);
		assert_true(after.tiers[0].oversubscription ==
			    before.tiers[0].oversubscription);
	}
}

TEST(a_hung_switch_may_have_a_third_of_the_hosts)
{
	struct plan plan;
	uint64_t seed = 13;

	for (unsigned spines = 1; spines <= 2; spines++) {
		draw_tree(&plan, (struct tree){ 1, 2, spines, 0, 4, 1, 0, 0 });
		hang(&plan, spines, 4);
		assert_int_equal(shape_of(&plan, &seed).hung, 1);
	}
}

TEST(leaves_on_a_spine_that_has_hosts_are_not_hung)
{
	struct plan plan;
	uint64_t seed = 14;

	for (unsigned spines = 1; spines <= 2; spines++) {
		draw_tree(&plan, (struct tree){ 1, 4, spines, 0, 8, 1, 0, 0 });
		plan_hosts(&plan, 0, 1);
		plan.nodes[hang(&plan, 0, 4)].tier = 1;
		assert_int_equal(shape_of(&plan, &seed).tiers[0].switches, 5);
	}
}

TEST(a_tree_that_has_lost_a_cable_keeps_its_tiers)
{
	struct plan plan;
	uint64_t seed = 3;

	for (int round = 0; round < ROUNDS; round++) {
		struct tree t = any_tree(&seed);

		/* A core left with one pod is cabled just as an idle leaf. */
		t.pods += t.pods == 2;
		draw_tree(&plan, t);
		plan_cut(&plan, plan_pick(&seed, 0, plan.cable_count - 1));
		assert_int_equal(shape_of(&plan, &seed).form, IBS_FAT_TREE);
	}
}

TEST(tori_are_recognised_with_their_dimensions)
{
	struct plan plan;
	uint64_t seed = 4;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned count = plan_pick(&seed, 2, 4), sizes[4];
		int diameter = 0;

		for (unsigned i = 0; i < count; i++) {
			sizes[i] = i ? plan_pick(&seed, 3, sizes[i - 1]) :
				       plan_pick(&seed, 5, 13 - 2 * count);
			diameter += (int)sizes[i] / 2;
		}
		plan_torus(&plan, sizes, count, 0);

		struct ibs_shape shape = shape_of(&plan, &seed);

		assert_int_equal(shape.form, IBS_TORUS);
		assert_int_equal(shape.dimension_count, count);
		assert_memory_equal(shape.dimensions, sizes,
				    count * sizeof(*sizes));
		assert_int_equal(shape.diameter, diameter);
	}
}

TEST(hypercubes_are_recognised_and_a_4x4_torus_is_one)
{
	static const unsigned twos[] = { 2, 2, 2, 2, 2, 2, 2, 2 };
	struct plan plan;
	uint64_t seed = 5;

	for (unsigned round = 0; round < 70; round++) {
		unsigned count = 2 + round % 7;

		plan_torus(&plan, twos, count, 0);

		struct ibs_shape shape = shape_of(&plan, &seed);

		assert_int_equal(shape.form, IBS_HYPERCUBE);
		assert_int_equal(shape.dimension_count, count);
		assert_int_equal(shape.diameter, count);
	}
	plan_torus(&plan, (unsigned[]){ 4, 4 }, 2, 0);
	assert_int_equal(shape_of(&plan, &seed).dimension_count, 4);
}

TEST(a_cut_crossed_or_twisted_torus_is_irregular)
{
	struct plan plan;
	uint64_t seed = 6;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned count = plan_pick(&seed, 2, 3), sizes[3], total = 1;

		for (unsigned i = 0; i < count; i++)
			total *= sizes[i] = plan_pick(&seed, 4, 7);
		plan_torus(&plan, sizes, count, round % 3 == 0);
		if (round % 3 == 1)
			plan_cut(&plan, plan_pick(&seed, 0, total * count - 1));
		if (round % 3 == 2) {
			/* Every switch keeps its number of neighbours. */
			uint32_t *far = &plan.cables[2 * sizes[0] + 2][1];

			plan.cables[0][1] = *far;
			*far = 1;
		}
		assert_int_equal(shape_of(&plan, &seed).form, IBS_IRREGULAR);
	}
}

TEST(a_cut_lattice_with_its_hosts_on_one_side_is_no_tree)
{
	static const unsigned lattices[][4] = {
		{ 2, 2, 2, 1 },
		{ 2, 2, 2, 2 },
		{ 6, 4, 1, 1 },
		{ 6, 4, 2, 1 },
	};
	struct plan plan;
	uint64_t seed = 11;

	for (int round = 0; round < ROUNDS; round++) {
		const unsigned *sizes = lattices[round % 4];
		uint32_t total = sizes[0] * sizes[1] * sizes[2] * sizes[3];

		plan_torus(&plan, sizes, 2 + (sizes[2] > 1) + (sizes[3] > 1),
			   0);
		/* Switch 0 loses its first neighbour, even in a ring of two. */
		for (uint32_t i = plan.cable_count; i--;)
			if (plan.cables[i][0] + plan.cables[i][1] == 1)
				plan_cut(&plan, i);
		for (uint32_t s = 0; s < total; s++) {
			unsigned steps = 0;

			for (uint32_t i = 0, at = s; i < 4; at /= sizes[i++])
				steps += at % sizes[i];
			if (steps % 2)
				plan_hosts(&plan, s, plan_pick(&seed, 2, 4));
		}
		assert_int_equal(shape_of(&plan, &seed).form, IBS_IRREGULAR);
	}
}

TEST(a_cable_between_leaves_needs_the_roots_to_be_named)
{
	struct plan plan;
	struct ibs_shape shape;
	char names[2][IBS_GUID_TEXT_SIZE];
	char absent[] = "0xdead";
	char *items[] = { names[0], absent, names[1] };
	uint64_t seed = 7;

	draw_tree(&plan, (struct tree){ 1, 3, 2, 0, 4, 1, 0, 0 });
	plan_cable(&plan, 2, 7);
	assert_int_equal(shape_of(&plan, &seed).form, IBS_IRREGULAR);

	struct ibs_graph *graph = plan_build(&plan, &seed);

	for (int i = 0; i < 2; i++)
		ibs_text_guid(names[i], graph->nodes[plan.nodes[i].index].guid);
	assert_int_equal(ibs_shape_find(graph,
					&(struct ibs_strings){ items, 3, 3 },
					&shape),
			 0);
	assert_int_equal(shape.form, IBS_FAT_TREE);
	assert_int_equal(shape.tiers[0].switches, 3);
	assert_int_equal(shape.tiers[1].switches, 2);
	assert_true(shape.oversubscription == 2);
	ibs_shape_release(&shape);
	ibs_graph_destroy(graph);
}

TEST(a_link_of_unknown_mode_leaves_the_ratio_unknown)
{
	struct plan plan;
	struct ibs_shape shape;
	uint64_t seed = 8;

	draw_tree(&plan, (struct tree){ 1, 2, 2, 0, 4, 1, 0, 0 });

	struct ibs_graph *graph = plan_build(&plan, &seed);

	for (uint32_t port = 0; port < graph->port_count; port++) {
		struct ibs_port *end = &graph->ports[port];

		if (end->peer != IBS_NONE && end->node == plan.nodes[3].index)
			end->link.mode = graph->ports[end->peer].link.mode =
				(struct ibs_mode){ 0 };
	}
	assert_int_equal(ibs_shape_find(graph, NULL, &shape), 0);
	assert_int_equal(shape.form, IBS_FAT_TREE);
	assert_true(isnan(shape.oversubscription));
	assert_true(isnan(shape.nodes[plan.nodes[2].index].oversubscription));
	assert_true(shape.nodes[plan.nodes[7].index].oversubscription == 2);
	ibs_shape_release(&shape);
	ibs_graph_destroy(graph);
}

TEST(no_switch_one_switch_and_two_islands)
{
	struct plan plan = { 0 };
	uint64_t seed = 9;

	assert_int_equal(shape_of(&plan, &seed).diameter, -1);
	plan_hosts(&plan, plan_node(&plan, IBS_SWITCH, 0), 3);
	plan_cable(&plan, 0, 0);
	assert_int_equal(shape_of(&plan, &seed).form, IBS_SINGLE_SWITCH);
	assert_int_equal(shape_of(&plan, &seed).diameter, 0);
	plan_hosts(&plan, plan_node(&plan, IBS_SWITCH, 0), 3);
	assert_int_equal(shape_of(&plan, &seed).form, IBS_IRREGULAR);
	assert_int_equal(shape_of(&plan, &seed).diameter, -1);
}

TEST(a_discovery_that_changes_nothing_is_not_analysed_again)
{
	struct ibs_options options = { 0 };
	struct ibs_fabric fabric = { 0 };
	struct plan plan;

	draw_tree(&plan, (struct tree){ 1, 3, 2, 0, 4, 1, 0, 0 });
	for (int round = 0; round < 3; round++) {
		uint64_t seed = 10;
		struct ibs_graph *graph = plan_build(&plan, &seed);

		for (uint32_t i = 0; round == 2 && i < graph->port_count; i++)
			graph->ports[i].link.mode.speed = IBS_EDR;
		assert_int_equal(ibs_fabric_replace_graph(&fabric, graph, round,
							  NULL, &options),
				 0);
		assert_int_equal(fabric.shape.diameter, round == 1 ? 99 : 2);
		/* A mark that only a new analysis would wipe. */
		fabric.shape.diameter = 99;
	}
	ibs_fabric_release(&fabric);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trees_are_recognised_with_their_figures),
		cmocka_unit_test(
			idle_leaves_idle_pods_and_management_hosts_move_no_tier),
		cmocka_unit_test(
			switches_hung_below_leaves_change_no_tier_and_no_figure),
		cmocka_unit_test(a_hung_switch_may_have_a_third_of_the_hosts),
		cmocka_unit_test(leaves_on_a_spine_that_has_hosts_are_not_hung),
		cmocka_unit_test(a_tree_that_has_lost_a_cable_keeps_its_tiers),
		cmocka_unit_test(tori_are_recognised_with_their_dimensions),
		cmocka_unit_test(
			hypercubes_are_recognised_and_a_4x4_torus_is_one),
		cmocka_unit_test(a_cut_crossed_or_twisted_torus_is_irregular),
		cmocka_unit_test(
			a_cut_lattice_with_its_hosts_on_one_side_is_no_tree),
		cmocka_unit_test(
			a_cable_between_leaves_needs_the_roots_to_be_named),
		cmocka_unit_test(
			a_link_of_unknown_mode_leaves_the_ratio_unknown),
		cmocka_unit_test(no_switch_one_switch_and_two_islands),
		cmocka_unit_test(
			a_discovery_that_changes_nothing_is_not_analysed_again),
	};

	return cmocka_run_group_tests_name("shape", tests, NULL, NULL);
}
