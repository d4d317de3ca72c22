/* Which ports are reported, and under which names, widths and speeds. */
#include <inttypes.h>
#include <string.h>

#include "ports.h"

#define DEGRADED "ib_finding kind=link_degraded"

LOGIC_TEST(every_width_speed_and_kind_of_node_is_reported)
{
	static const int widths[] = { 1, 2, 4, 8, 12 };
	int hosts = 0;

	fake_do("node switch switch01 254");
	for (unsigned speed = 0; speed <= fake_speed("XDR"); speed++) {
		for (size_t w = 0; w < IBS_ARRAY_SIZE(widths); w++) {
			fake_do("node hca host%d", ++hosts);
			fake_do("cable switch01:%d host%d", hosts, hosts);
			fake_do("design host%d %d %s", hosts, widths[w],
				fake_speed_name(speed));
		}
	}
	fake_do("node router gateway");
	fake_do("node hca dual 2");
	fake_do("cable switch01:252 dual:1");
	fake_do("cable switch01:253 gateway");
	fake_do("cable switch01:254 dual:2");

	const char *const *places = LIST("dual:1", "dual:2", "gateway");

	for (int i = 0; places[i]; i++)
		fake_do("set %s rcv_errors=%d", places[i], i + 1);
	start(DEFAULTS);
	sweep();
	assert_whole_fabric();
	for (int i = 0; places[i]; i++)
		assert_has(port_at(places[i]), "rcv_errors=%d lid=%u", i + 1,
			   fake_port(places[i])->lid);
	assert_has(one("ib_fabric"), "hcas=%d", hosts + 1);
	assert_int_equal(count(DEGRADED), 0);
}

LOGIC_TEST(two_hosts_need_no_switch)
{
	fake_do("node hca left");
	fake_do("node hca right");
	fake_do("cable left right");
	start(DEFAULTS);
	sweep();
	assert_whole_fabric();
}

LOGIC_TEST(an_unknown_speed_costs_only_the_rate)
{
	fake_do(SMALL_TREE);
	fake_do("design leaf02:1 4 XDR");
	/* What follows XDR. */
	fake_do("patch leaf02:1 56 0x60 0x40");
	fake_do("patch node0005 56 0x60 0x40");
	fake_do("traffic node0005 1e9");
	watch();
	sweeps(2, 1);
	assert_has(port_at("node0005"),
		   "!rate_bps !xmit_utilization up=1 width=4");
	assert_near(port_at("node0005"), "xmit_bps", 1e9, 1e7);
	sweep();
	assert_int_equal(count(DEGRADED), 0);
}

LOGIC_TEST(an_unknown_width_costs_only_the_rate)
{
	fake_do(SMALL_TREE);
	fake_do("patch leaf02:1 31 0xff 0x40");
	fake_do("patch node0005 31 0xff 0x40");
	watch();
	sweep();
	assert_has(port_at("node0005"),
		   "!rate_bps !width speed=HDR rcv_errors=0");
}

/* LinkWidthEnabled has 1 for 1X, 2 for 4X and 0x10 for 2X. */
LOGIC_TEST(the_code_of_2x_is_not_taken_for_wider_than_4x)
{
	fake_do(SMALL_TREE);
	fake_do("patch leaf01:2 29 0xff 0x13");
	fake_do("patch node0002 29 0xff 0x13");
	watch();
	sweep();
	assert_has(port_at("leaf01:2"), "width=4");
	sweep();
	assert_int_equal(count(DEGRADED), 0);
}

/* The switch enables only 2X there; the host would take 4X. */
LOGIC_TEST(a_split_port_is_two_lanes_by_design)
{
	fake_do(SMALL_TREE);
	fake_do("design leaf02:1 2 HDR");
	fake_port("node0005")->best.width = 4;
	watch();
	sweeps(2, 1);
	assert_has(port_at("leaf02:1"), "width=2 rate_bps=100000000000");
	assert_has(port_at("node0005"), "width=2 rate_bps=100000000000");
	assert_int_equal(count(DEGRADED), 0);
}

LOGIC_TEST(two_nodes_with_one_description_are_two_series)
{
	const char *const *twins = LIST("node0002", "node0003");

	fake_do(SMALL_TREE);
	for (int i = 0; twins[i]; i++) {
		fake_do("describe %s localhost mlx5_0", twins[i]);
		fake_do("set %s rcv_errors=%d", twins[i], i + 1);
	}
	watch();
	sweep();
	for (int i = 0; twins[i]; i++) {
		assert_has(port_by_guid(twins[i]), "rcv_errors=%d", i + 1);
		assert_contains(text(port_by_guid(twins[i]), "node"),
				"localhost mlx5_0");
	}
}

LOGIC_TEST(the_name_map_names_both_ends)
{
	fake_do(SMALL_TREE);
	fake_do("file names %#" PRIx64 " \"rack 7, top\"",
		fake_node("leaf02")->guid);
	watch("--node-name-map names --fabric rail1");
	sweep();
	assert_string_equal(text(port_by_guid("leaf02"), "node"),
			    "rack 7, top");
	assert_has(port_by_guid("leaf02"), "peer=node0005");
	assert_string_equal(text(port_at("node0005"), "peer"), "rack 7, top");

	const struct record *node = one("ib_node node_guid=%#018" PRIx64,
					fake_node("leaf02")->guid);

	assert_string_equal(text(node, "node"), "rack 7, top");
	assert_has(node, "fabric=rail1");
}

static void assert_peer_stays(const char *name)
{
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_has(port_at("node0005"), "peer=%s", name);
	}
}

static void write_names(const char *content)
{
	FILE *file = fopen("names", "we");

	assert_true(file && fputs(content, file) >= 0 && !fclose(file));
}

LOGIC_TEST(a_name_map_that_is_emptied_renames_nothing)
{
	FOR_CASES (empty, "", "# exported names\n") {
		fake_do(SMALL_TREE);

		uint64_t guid = fake_node("leaf02")->guid;

		write_names(*empty);
		watch("--node-name-map names");
		assert_peer_stays("leaf02");
		fake_do("file names %#" PRIx64 " \"top\"", guid);
		assert_peer_stays("top");
		write_names(*empty);
		assert_peer_stays("top");
		fake_do("file names %#" PRIx64 " \"rack\"", guid);
		assert_peer_stays("rack");
		assert_logged("has no names", 1);
	}
}
