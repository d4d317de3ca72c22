#include "analysis/topology/cabling.h"
#include "plan.h"

/* Two spines; four leaves, each with its aggregation node and four hosts. */
#define LEAF(n) (2 + 6 * (n))
#define SHARP(n) (LEAF(n) + 1)
#define HOST(n, i) (LEAF(n) + 2 + (i))

struct bench {
	struct plan plan;
	struct ibs_graph *expected, *found;
	struct ibs_cabling cabling;
};

static void begin(struct bench *b, uint64_t seed)
{
	uint64_t same_seed = seed;

	*b = (struct bench){ 0 };
	plan_node(&b->plan, IBS_SWITCH, 2);
	plan_node(&b->plan, IBS_SWITCH, 2);
	for (int i = 0; i < 4; i++) {
		uint32_t leaf = plan_node(&b->plan, IBS_SWITCH, 1);

		plan_cable(&b->plan, leaf, plan_node(&b->plan, IBS_SHARP, 0));
		plan_hosts(&b->plan, leaf, 4);
		for (uint32_t spine = 0; spine < 4; spine++)
			plan_cable(&b->plan, leaf, spine % 2);
	}
	b->expected = plan_build(&b->plan, &seed);
	b->found = plan_build(&b->plan, &same_seed);
}

/* Compares, and wants so many differences of each type. */
static void expect(struct bench *b, unsigned missing, unsigned moved,
		   unsigned extra, unsigned swapped)
{
	unsigned counts[4] = { 0 };

	assert_int_equal(
		ibs_cabling_compare(b->expected, b->found, &b->cabling), 0);
	for (uint32_t i = 0; i < b->cabling.count; i++)
		counts[b->cabling.differences[i].type]++;
	assert_int_equal(counts[IBS_CABLE_MISSING], missing);
	assert_int_equal(counts[IBS_CABLE_MOVED], moved);
	assert_int_equal(counts[IBS_CABLE_EXTRA], extra);
	assert_int_equal(counts[IBS_NODE_SWAPPED], swapped);
}

static void end(struct bench *b)
{
	ibs_cabling_release(&b->cabling);
	ibs_graph_destroy(b->expected);
	ibs_graph_destroy(b->found);
}

/* The port of @from that leads to @to or, for IBS_NONE, an empty one. */
static uint32_t port_to(const struct bench *b, uint32_t from, uint32_t to)
{
	const struct ibs_port *ports = b->found->ports;
	uint32_t port = b->found->nodes[b->plan.nodes[from].index].first_port;

	for (;; port++) {
		uint32_t peer = ports[port].peer;

		if (to == IBS_NONE ?
			    peer == IBS_NONE :
			    peer != IBS_NONE &&
				    ports[peer].node == b->plan.nodes[to].index)
			return port;
	}
}

/* Returns the other end. */
static uint32_t unplug(struct bench *b, uint32_t port)
{
	uint32_t peer = b->found->ports[port].peer;

	b->found->ports[port].peer = b->found->ports[peer].peer = IBS_NONE;
	return peer;
}

static void plug(struct bench *b, uint32_t port, uint32_t peer)
{
	assert_int_equal(ibs_graph_connect(b->found, port, peer), 0);
}

/* Moves the cables of @node to a new one. The old one is still remembered. */
static uint32_t replace(struct bench *b, uint32_t node)
{
	uint32_t old = b->plan.nodes[node].index;
	struct ibs_node copy = b->found->nodes[old];

	copy.guid++;
	copy.system_guid *= 2;
	b->found->nodes[old].origin = IBS_REMEMBERED;

	uint32_t new = (uint32_t)ibs_graph_add_node(b->found, &copy, NULL);

	for (unsigned number = 1; number <= copy.port_count; number++) {
		uint32_t port = ibs_graph_port(b->found, old, number);

		if (b->found->ports[port].peer != IBS_NONE)
			plug(b, ibs_graph_port(b->found, new, number),
			     unplug(b, port));
	}
	return new;
}

TEST(the_same_cables_make_no_difference)
{
	struct bench b;

	begin(&b, 1);
	expect(&b, 0, 0, 0, 0);
	end(&b);
}

TEST(a_missing_and_an_extra_cable_are_named_at_the_switch)
{
	struct bench b;

	begin(&b, 2);

	uint32_t gone = port_to(&b, LEAF(0), HOST(0, 1));

	plug(&b, port_to(&b, LEAF(1), IBS_NONE), port_to(&b, 0, IBS_NONE));
	unplug(&b, gone);
	expect(&b, 1, 0, 1, 0);
	assert_int_equal(b.cabling.differences[0].expected, gone);
	end(&b);
}

TEST(a_cable_moved_to_another_port_is_one_difference_at_the_host)
{
	struct bench b;

	begin(&b, 3);

	uint32_t host = port_to(&b, HOST(0, 0), LEAF(0));

	unplug(&b, host);
	plug(&b, host, port_to(&b, LEAF(2), IBS_NONE));
	expect(&b, 0, 1, 0, 0);
	assert_int_equal(b.cabling.differences[0].found, host);
	assert_int_equal(b.cabling.differences[0].expected, host);
	end(&b);
}

TEST(cables_passed_round_or_along_are_one_difference_each)
{
	for (uint64_t seed = 0; seed < 600; seed++) {
		unsigned count = 2 + seed % 3;
		bool hosts = seed / 3 % 2, closed = seed / 6 % 2;
		uint32_t kept[4], sockets[5];
		struct bench b;

		begin(&b, seed);

		uint32_t spare = port_to(&b, 0, IBS_NONE);

		for (unsigned i = 0; i < count; i++) {
			kept[i] = hosts ? port_to(&b, HOST(i, 0), LEAF(i)) :
					  port_to(&b, LEAF(i), i % 2);
			sockets[i] = unplug(&b, kept[i]);
		}
		sockets[count] = closed ? sockets[0] : spare;
		for (unsigned i = 0; i < count; i++)
			plug(&b, kept[i], sockets[i + 1]);
		expect(&b, 0, count, 0, 0);
		end(&b);
	}
}

TEST(a_host_that_lost_its_socket_to_another_is_not_overlooked)
{
	struct bench b;

	begin(&b, 4);

	uint32_t host = port_to(&b, HOST(0, 0), LEAF(0));
	uint32_t socket = unplug(&b, port_to(&b, HOST(1, 0), LEAF(1)));

	unplug(&b, host);
	plug(&b, host, socket);
	expect(&b, 0, 2, 0, 0);
	assert_int_equal(b.cabling.differences[1].expected, socket);
	end(&b);
}

TEST(a_replaced_switch_with_its_aggregation_node_is_one_difference)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		struct bench b;

		begin(&b, seed);
		replace(&b, SHARP(1));

		uint32_t new = replace(&b, LEAF(1));

		expect(&b, 0, 0, 0, 1);
		assert_int_equal(b.cabling.differences[0].found, new);
		assert_int_equal(b.cabling.expected_node[new],
				 b.plan.nodes[LEAF(1)].index);
		end(&b);
	}
}

TEST(a_host_replaced_along_with_its_switch_is_still_placed)
{
	struct bench b;

	begin(&b, 5);
	replace(&b, HOST(2, 0));
	replace(&b, LEAF(2));
	expect(&b, 0, 0, 0, 2);
	end(&b);
}

TEST(a_card_that_shows_as_two_nodes_is_one_replacement)
{
	struct bench b;

	begin(&b, 6);
	for (int i = 0; i < 2; i++) {
		uint32_t n = b.plan.nodes[HOST(i, 0)].index;

		b.expected->nodes[n].system_guid = 7;
		b.found->nodes[n].system_guid = 7;
		replace(&b, HOST(i, 0));
	}
	expect(&b, 0, 0, 0, 1);
	end(&b);
}

TEST(a_stranger_in_the_place_of_a_host_that_moved_replaces_nobody)
{
	struct bench b;

	begin(&b, 7);

	uint32_t host = port_to(&b, HOST(0, 0), LEAF(0));

	replace(&b, HOST(0, 0));
	plug(&b, host, port_to(&b, LEAF(3), IBS_NONE));
	expect(&b, 0, 2, 0, 0);
	end(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_cables_make_no_difference),
		cmocka_unit_test(
			a_missing_and_an_extra_cable_are_named_at_the_switch),
		cmocka_unit_test(
			a_cable_moved_to_another_port_is_one_difference_at_the_host),
		cmocka_unit_test(
			cables_passed_round_or_along_are_one_difference_each),
		cmocka_unit_test(
			a_host_that_lost_its_socket_to_another_is_not_overlooked),
		cmocka_unit_test(
			a_replaced_switch_with_its_aggregation_node_is_one_difference),
		cmocka_unit_test(
			a_host_replaced_along_with_its_switch_is_still_placed),
		cmocka_unit_test(
			a_card_that_shows_as_two_nodes_is_one_replacement),
		cmocka_unit_test(
			a_stranger_in_the_place_of_a_host_that_moved_replaces_nobody),
	};

	return cmocka_run_group_tests_name("cabling", tests, NULL, NULL);
}
