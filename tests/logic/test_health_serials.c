/* Which cable is which: replacements, moved LIDs and restarts of the agent. */
#include "../fake/fabric.h"
#include "health.h"
#include "state.h"

static void swap_cable(const char *place, const char *module)
{
	fake_do("unlink %s", place);
	fake_do("unplug %s", place);
	run_for(20);
	fake_do("module %s %s", place, module);
	fake_do("replug %s", place);
	fake_do("relink %s", place);
	run_for(20);
}

LOGIC_TEST(a_new_cable_is_one_event_and_starts_with_no_past)
{
	optical_tree();
	fake_do("module leaf02:2 copper OLD");
	watch_health("");
	for (int i = 0; i < 3; i++)
		bounce("leaf02:2");
	assert_findings("link_flapping warning leaf02:2");
	assert_says("reseat or replace the cable (serial OLD).");
	swap_cable("leaf02:2", "copper NEW");
	run_for(80);
	assert_findings(NONE);
	bounce("leaf02:2");
	run_for(900);
	assert_count_in(RAISED, REPLACED, 1);
	assert_count_in(RAISED, "link_flapping", 1);
}

LOGIC_TEST(a_new_transceiver_ends_its_high_rate)
{
	optical_tree();
	fake_do("ber " TRUNK " 1e-4 0 0");
	watch_health("");
	fake_do("unlink " TRUNK);
	fake_do("module " TRUNK_FAR " transceiver TX-NEW");
	fake_do("ber " TRUNK " 4e-9 0 0");
	fake_do("relink " TRUNK);
	run_for(20);
	assert_contains(text(one("ib_event kind=cable_replaced"), "message"),
			"The transceiver at spine01 port 1 has been replaced, "
			"serial TX-FAR by TX-NEW");
	run_for(70);
	assert_findings(NONE);
}

LOGIC_TEST(a_cable_that_is_only_reseated_is_not_replaced)
{
	optical_tree();
	fake_do("module leaf02:2 copper SAME");
	watch_health("");
	swap_cable("leaf02:2", "copper SAME");
	fake_do("shuffle-ports leaf01");
	fake_do("unlink leaf01");
	fake_do("reboot leaf01");
	fake_do("relink leaf01");
	run_for(100);
	fake_do("reassign-lids");
	run_for(900);
	assert_count_in(RAISED, REPLACED, 0);
	assert_has(await("ib_cable node=leaf01 port=5"), "serial=TX-NEAR");
}

LOGIC_TEST(a_restart_repeats_no_finding_and_knows_the_serials)
{
	optical_tree();
	fake_do("ber " TRUNK " 1e-4 0 0");
	fake_do("bit-errors leaf01:2 30 0");
	fake_do("module leaf02:5 aoc");
	fake_do("module-heat leaf02:5 90");
	fake_do("supply spine02 1 failed");
	start_with_state("--health");
	run_for(SETTLED_S);
	fake_do("clear-phy leaf01:2");
	run_for(300);
	stop_agent();
	fake_do("unlink node0003");
	fake_do("module node0003 copper NEW");
	fake_do("relink node0003");
	start_with_state("--health");
	run_for(SETTLED_S);
	assert_findings(BER_HIGH, OPTICS "leaf02:5",
			"supply_failed warning spine02");
	assert_int_equal(count_in(RAISED, ""), 1);
	assert_count_in(RAISED, REPLACED, 1);
	assert_cleared(NONE);
	assert_has(await("ib_phy node=leaf01 port=2"), "effective_errors=30");
	stop_agent();
	start_with_state("");
	run_for(100);
	assert_findings(NONE);
}

LOGIC_TEST(a_restart_just_after_a_replacement_does_not_repeat_it)
{
	optical_tree();
	start_with_state("--health");
	run_for(SETTLED_S);
	fake_do("unlink " TRUNK);
	fake_do("module " TRUNK " transceiver NEW");
	fake_do("relink " TRUNK);
	run_for(20);
	assert_int_equal(count("ib_event kind=cable_replaced"), 1);
	stop_agent();
	start_with_state("--health");
	run_for(SETTLED_S);
	assert_raised(NONE);
}

LOGIC_TEST(a_fault_that_ended_in_a_long_gap_does_not_page)
{
	optical_tree();
	start_with_state("--health");
	run_for(SETTLED_S);
	stop_agent();
	fake_do("ber " TRUNK " 1e-3 0 0");
	fake_do("wait 1800");
	fake_do("ber " TRUNK " 4e-9 0 0");
	fake_do("wait 86400");
	start_with_state("--health");
	run_for(SETTLED_S);
	assert_raised(NONE);
}

LOGIC_TEST(a_new_module_of_two_ports_is_one_event)
{
	optical_tree();
	fake_do("module leaf01:6 transceiver");
	fake_do("twin " TRUNK " leaf01:6");
	watch_health("");
	fake_do("unlink " TRUNK);
	fake_do("unlink leaf01:6");
	fake_do("module " TRUNK " transceiver NEW");
	fake_do("relink " TRUNK);
	fake_do("relink leaf01:6");
	run_for(600);
	assert_count_in(RAISED, REPLACED, 1);
}

/* The counters of idle nodes do not show it. */
LOGIC_TEST(nodes_that_swap_their_lids_are_not_taken_for_each_other)
{
	static const char *const pairs[][2] = { { "node0006", "node0007" },
						{ "spine01", "spine02" } };

	for (unsigned i = 0; i < 6; i++, new_world()) {
		const char *const *pair = pairs[i % 2];

		optical_tree();
		fake_do("module leaf02:2 aoc");
		fake_do("module leaf02:3 aoc");
		fake_do("module spine02:1 aoc");
		fake_do("light node0006 rx 0 -9");
		fake_do("heat %s 110", pair[0]);
		watch_health("");
		run_for(50 * i);

		unsigned lid = fake_addressed(fake_port(pair[0]))->lid;

		fake_do("copy-lid %s %s", pair[0], pair[1]);
		fake_do("lid %s %u", pair[1], lid);
		fake_do("route");
		run_for(1200);
		assert_count_in(RAISED, "", 2);
		assert_cleared(NONE);
	}
}

LOGIC_TEST(changing_the_wrong_transceiver_gives_no_all_clear)
{
	optical_tree();
	fake_do("light " TRUNK_FAR " tx 1 -7");
	watch_health("");
	fake_do("unlink " TRUNK);
	fake_do("module " TRUNK " transceiver NEW");
	fake_do("relink " TRUNK);
	run_for(900);
	assert_notified("raised " OPTICS TRUNK_FAR, "raised " REPLACED TRUNK);
}

LOGIC_TEST(a_new_splitter_is_one_event_even_if_its_hosts_tell_first)
{
	optical_tree();
	fake_do("module leaf02:2 copper OLD");
	fake_do("module leaf02:3 copper OLD");
	watch_health("");
	fake_do("register-time leaf02 0.2");
	for (int port = 2; port <= 3; port++) {
		fake_do("unlink leaf02:%d", port);
		fake_do("module leaf02:%d copper NEW", port);
		fake_do("relink leaf02:%d", port);
	}
	run_for(900);
	assert_count_in(RAISED, REPLACED, 1);
}
