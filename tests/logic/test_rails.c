/* Cards that are off the rail which their like are on. */
#include <stdio.h>

#include "findings.h"
#include "tasks.h"

#define FACTORY "MT4129 ConnectX7 Mellanox Technologies"
#define SWAPPED "rail_miswired info h3 mlx5_1:1"

/*
 * Card hNcR, named "hN mlx5_R", is on port N of leafGrR. Each group G has
 * @hosts, and goes on numbering them, but not the ports.
 */
static void build(int groups, int hosts, int rails)
{
	new_world();
	fake_do("node switch spine1 40");
	fake_do("node switch spine2 40");
	for (int leaf = 0; leaf < groups * rails; leaf++) {
		fake_do("node switch leaf%dr%d 40", leaf / rails, leaf % rails);
		for (int spine = 1; spine <= 2; spine++)
			fake_do("cable leaf%dr%d:%d spine%d:%d", leaf / rails,
				leaf % rails, 38 + spine, spine, leaf + 1);
	}
	for (int host = 0; host < groups * hosts; host++) {
		for (int rail = 0; rail < rails; rail++) {
			fake_do("node hca h%dc%d", host + 1, rail);
			fake_do("describe h%dc%d h%d mlx5_%d", host + 1, rail,
				host + 1, rail);
			fake_do("cable h%dc%d:1 leaf%dr%d:%d", host + 1, rail,
				host / hosts, rail, host % hosts + 1);
		}
	}
	fake_do("sm h1c0 master 1");
	fake_do("sm spine1 standby");
}

static void move(const char *card, const char *socket)
{
	fake_do("unlink %s", card);
	fake_do("cable %s:1 %s", card, socket);
}

static void swap_on_h3(void)
{
	fake_do("unlink h3c2");
	move("h3c1", "leaf0r2:3");
	move("h3c2", "leaf0r1:3");
}

static void repair_h3(void)
{
	fake_do("unlink h3c2");
	move("h3c1", "leaf0r1:3");
	move("h3c2", "leaf0r2:3");
}

static const char *name_at(uint32_t port)
{
	const struct ibs_fabric *fabric = last_report()->fabric;

	return fabric->nodes[fabric->graph->ports[port].node].name;
}

static void raises_nothing(void)
{
	judge("");
	assert_raised(NONE);
}

LOGIC_TEST(a_swapped_pair_is_one_finding_until_it_is_swapped_back)
{
	build(2, 8, 4);
	swap_on_h3();
	judge("--rediscover 2");
	finds(SWAPPED);
	assert_has(the_finding(), "value=2 peer=leaf0r2");
	assert_says("h3 mlx5_1 port 1 belongs on leaf0r1 port 3 and h3 mlx5_2 "
		    "port 1 "
		    "on leaf0r2 port 3, by the rails of 7 like hosts");

	const struct ibs_rails *rails = &last_report()->fabric->rails;

	assert_int_equal(rails->count, 1);
	assert_string_equal(name_at(rails->faults[0].port), "h3 mlx5_1");
	assert_string_equal(name_at(rails->faults[0].other), "h3 mlx5_2");
	assert_string_equal(tasks(), "swap h3 mlx5_1:1 h3 mlx5_2:1\n");
	repair_h3();
	ends_with_only(SWAPPED);
}

LOGIC_TEST(two_cards_are_enough_for_a_swap)
{
	build(1, 8, 2);
	fake_do("unlink h3c1");
	move("h3c0", "leaf0r1:3");
	move("h3c1", "leaf0r0:3");
	judge("");
	finds("rail_miswired info h3 mlx5_0:1");
}

LOGIC_TEST(a_swap_between_hosts_is_one_finding_too)
{
	static const char *const others[][2] = { { "h5c2", "leaf0r2:5" },
						 { "h11c1", "leaf1r1:3" } };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(others); i++) {
		build(2, 8, 4);
		fake_do("unlink %s", others[i][0]);
		move("h3c1", others[i][1]);
		move(others[i][0], "leaf0r1:3");
		judge("");
		finds(SWAPPED);
		assert_says(": swap the two cables.");
	}
}

LOGIC_TEST(a_lone_stray_is_told_its_leaf)
{
	build(2, 8, 4);
	move("h11c1", "leaf1r3:20");
	judge("");
	finds("rail_miswired info h11 mlx5_1:1");
	assert_says("is cabled to leaf1r3 port 20, but 7 like hosts have that "
		    "card on "
		    "leaf1r1: move the cable there.");

	const struct ibs_fabric *fabric = last_report()->fabric;

	assert_int_equal(fabric->rails.faults[0].other, IBS_NONE);
	assert_string_equal(fabric->nodes[fabric->rails.faults[0].leaf].name,
			    "leaf1r1");
	assert_string_equal(tasks(), "move leaf1r3:20 leaf1r1:0\n");
}

LOGIC_TEST(cables_that_went_round_one_host_are_one_finding)
{
	build(1, 8, 4);
	fake_do("unlink h3c2");
	fake_do("unlink h3c3");
	move("h3c1", "leaf0r2:3");
	move("h3c2", "leaf0r3:3");
	move("h3c3", "leaf0r1:3");
	judge("");
	assert_has(the_finding(), "kind=rail_miswired value=3");
	assert_says("h3 mlx5_1 port 1");
	assert_says("h3 mlx5_2 port 1");
	assert_says("h3 mlx5_3 port 1");
	assert_int_equal(last_report()->fabric->rails.count, 3);
	assert_string_equal(tasks(), "move leaf0r2:3 leaf0r1:3\nmove leaf0r3:3 "
				     "leaf0r2:3\nmove leaf0r1:3 leaf0r3:3\n");
}

LOGIC_TEST(hosts_of_another_build_are_not_held_to_the_pattern)
{
	build(1, 16, 4);
	for (int rail = 0; rail < 4; rail++) {
		fake_do("describe h2c%d h2 HCA-%d", rail, rail + 1);
		fake_do("describe h4c%d " FACTORY, rail);
		fake_do("describe h5c%d localhost mlx5_%d", rail, 3 - rail);
		/* Two hosts that kept the name of their image. */
		fake_do("describe h6c%d ubuntu mlx5_%d", rail, rail);
		fake_do("describe h7c%d ubuntu mlx5_%d", rail, 3 - rail);
	}
	/* A dead card shifts the names of those after it. */
	fake_do("unlink h8c1");
	fake_do("describe h8c2 h8 mlx5_1");
	fake_do("describe h8c3 h8 mlx5_2");
	/* A manager's two cards, wherever there was room. */
	for (int card = 0; card < 2; card++) {
		fake_do("node hca ufm%d", card);
		fake_do("describe ufm%d ufm mlx5_%d", card, card);
		fake_do("cable ufm%d:1 leaf0r%d:30", card, 2 + card);
	}
	raises_nothing();
	swap_on_h3();
	judge("");
	finds(SWAPPED);
}

LOGIC_TEST(five_hosts_make_a_pattern_and_four_do_not)
{
	build(1, 5, 4);
	swap_on_h3();
	raises_nothing();
	build(1, 6, 4);
	swap_on_h3();
	judge("");
	finds(SWAPPED);
}

LOGIC_TEST(cards_that_were_plugged_in_at_random_have_no_rails)
{
	uint64_t seed = 1;

	for (int round = 0; round < 20; round++) {
		build(6, 8, 2);
		for (int host = 0; host < 48; host++) {
			if (unit_random(&seed) >> 20 & 1)
				continue;
			for (int card = 0; card < 2; card++)
				fake_do("describe h%dc%d h%d mlx5_%d", host + 1,
					card, host + 1, !card);
		}
		raises_nothing();
	}
}

LOGIC_TEST(hosts_with_all_cards_on_one_leaf_have_no_rails)
{
	build(1, 16, 2);
	for (int host = 1; host <= 16; host++)
		for (int card = 0; card < 2; card++)
			fake_do("describe h%dc%d n%d-%d mlx5_%d", host, card,
				card, (host - 1) / 2, host % 2);
	fake_do("describe h3c0 n1-1 mlx5_1");
	fake_do("describe h3c1 n0-1 mlx5_1");
	raises_nothing();
}

static void each_card(int host, const char *verb, const char *rest)
{
	for (int rail = 0; rail < 4; rail++)
		fake_do("%s h%dc%d %s", verb, host, rail, rest);
}

LOGIC_TEST(reboots_neither_clear_nor_raise_it)
{
	build(1, 6, 4);
	swap_on_h3();
	judge("--rediscover 2");
	for (int host = 2; host <= 3; host++) {
		each_card(host, "unlink", "");
		settle();
		each_card(host, "describe", FACTORY);
		each_card(host, "relink", "");
		settle();
		/* It comes back with names of another kind, one after another.
		 */
		for (int rail = 0; rail < 4; rail++) {
			fake_do("describe h%dc%d h%d HCA-%d", host, rail, host,
				rail + 1);
			settle();
		}
		for (int rail = 0; rail < 4; rail++)
			fake_do("describe h%dc%d h%d mlx5_%d", host, rail, host,
				rail);
		settle();
	}
	finds(SWAPPED);
	assert_count_in(RAISED, "rail_miswired", 1);
	assert_count_in(CLEARED, "rail_miswired", 0);
}

LOGIC_TEST(a_host_that_names_itself_later_is_judged_then)
{
	build(1, 8, 4);
	swap_on_h3();
	each_card(3, "describe", FACTORY);
	raises_nothing();
	for (int rail = 0; rail < 4; rail++)
		fake_do("describe h3c%d h3 mlx5_%d", rail, rail);
	finds(SWAPPED);
}

LOGIC_TEST(the_rails_are_not_worked_out_in_each_sweep)
{
	build(1, 8, 4);
	swap_on_h3();
	judge("");
	last_report()->fabric->rails.faults[0].hosts = 99;
	settle();
	assert_says("99 like hosts");
}

LOGIC_TEST(a_plan_speaks_instead)
{
	build(1, 8, 4);
	fake_do("save plan");
	swap_on_h3();
	judge("--expected-topology plan");
	finds("miscabled warning h3 mlx5_1:1", "miscabled warning h3 mlx5_2:1");
	fake_do("save plan");
	finds(NONE);
	assert_count_in(RAISED, "rail_miswired", 0);
}

LOGIC_TEST(a_plan_that_lacks_the_host_leaves_it_to_the_rails)
{
	build(1, 8, 4);
	each_card(3, "unlink", "");
	fake_do("save plan");
	each_card(3, "relink", "");
	swap_on_h3();
	judge("--expected-topology plan --mute link_unexpected");
	finds(SWAPPED);
	fake_do("save plan");
	ends_with_only(SWAPPED);
}

static void write_sheet(int host)
{
	FILE *to = fopen("sheet", "w");

	assert_non_null(to);
	fputs("node,port,peer,peer_port\n", to);
	for (int rail = 0; rail < 4; rail++)
		fprintf(to, "leaf0r%d,%d,h%d mlx5_%d,1\n", rail, host, host,
			rail);
	assert_int_equal(fclose(to), 0);
}

LOGIC_TEST(a_sheet_speaks_only_of_the_ports_that_it_lists)
{
	build(1, 8, 4);
	swap_on_h3();
	write_sheet(2);
	judge("--expected-topology sheet");
	finds(SWAPPED);
	write_sheet(3);
	finds("miscabled warning h3 mlx5_1:1", "miscabled warning h3 mlx5_2:1");
}
