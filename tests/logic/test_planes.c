/* XDR fabrics, where an SMP that is routed by LID need not arrive. */
#include "ports.h"

LOGIC_TEST(a_link_is_seen_to_go_and_return)
{
	FOR_CASES (place, "leaf02:2", "leaf01:5", "leaf02:5") {
		build_planar_tree();
		watch();
		sweep();
		fake_do("unlink %s", *place);
		fake_do("route");
		sweep();
		assert_only_down(*place);
		fake_do("relink %s", *place);
		sweeps(3, 1);
		assert_whole_fabric();
	}
}

LOGIC_TEST(counters_go_on_after_a_clear)
{
	FOR_CASES (node, "node0001", "node0006", "leaf02") {
		build_planar_tree();
		fake_do("set %s rcv_errors=600", *node);
		watch();
		sweep();
		fake_do("set %s rcv_errors=7", *node);
		sweep();
		assert_has(port_at(*node), "rcv_errors=607");
	}
}

LOGIC_TEST(managers_and_fec_modes_are_read)
{
	build_planar_tree();
	fake_do("sm node0007 master");
	fake_do("sm spine02 standby");
	fake_do("set node0006 fec_corrected_blocks=9");
	watch("--detail full");
	sweeps(2, 1);
	one("ib_sm node=node0007");
	one("ib_sm node=spine02");
	assert_int_equal(count("ib_sm"), 2);
	assert_has(port_at("node0006"), "fec_corrected_blocks=9");
	assert_findings(NONE);
}

/* leaf01:5 is the first way to spine01, and now ends at spine02. */
LOGIC_TEST(a_moved_cable_does_not_lead_to_the_wrong_switch)
{
	build_planar_tree();
	fake_do("train spine02:4 1 XDR");
	watch();
	sweep();
	fake_do("unlink leaf01:5");
	fake_do("unlink leaf01:7");
	fake_do("cable leaf01:5 spine02:1");
	fake_do("cable leaf01:7 spine01:1");
	sweep();
	assert_has(port_at("spine01:4"), "width=4");
	assert_has(port_at("spine02:4"), "width=1");
	assert_int_equal(count("ib_port reachable=1"), SMALL_TREE_PORTS);
}
