/* Links that come and go, silent nodes, loss, and a failing helper. */
#include <string.h>

#include "ports.h"

static unsigned discoveries_begun, sweeps_awaited;

static void note_discovery(void)
{
	discoveries_begun++;
}

static void await_two_discoveries(void)
{
	fake_taps.discovery = note_discovery;
	discoveries_begun = sweeps_awaited = 0;
}

/* Returns false instead once they have ended, which a third one shows. */
static bool sweep_meanwhile(void)
{
	if (discoveries_begun > 2)
		return false;
	assert_true(++sweeps_awaited < 100);
	sweep();
	return true;
}

static void build_one_switch(int hosts)
{
	fake_do("node switch switch01 36");
	for (int n = 1; n <= hosts; n++) {
		fake_do("node hca node%04d", n);
		fake_do("cable switch01:%d node%04d", n, n);
	}
}

LOGIC_TEST(a_link_is_down_in_the_next_sweep_and_comes_back)
{
	FOR_CASES (place, "leaf02:2", "leaf01:6") {
		char tags[256];

		fake_do(SMALL_TREE);
		watch("--rediscover 0.3");
		sweep();

		const struct record *port = port_at(*place);
		unsigned tag_count = tags_in(port);

		snprintf(tags, sizeof(tags),
			 "node_guid=%s node_type=%s peer=%s peer_guid=%s "
			 "peer_port=%s",
			 text(port, "node_guid"), text(port, "node_type"),
			 text(port, "peer"), text(port, "peer_guid"),
			 text(port, "peer_port"));
		fake_do("unlink %s", *place);
		fake_do("route");
		for (await_two_discoveries(); sweep_meanwhile();) {
			assert_only_down(*place);
			assert_has(port_at(*place), "%s !width !speed", tags);
			assert_int_equal(tags_in(port_at(*place)), tag_count);
			assert_has(one("ib_fabric"), "links_down=1");
		}
		assert_has(port_at(*place), "link_downs=1");
		fake_do("relink %s", *place);
		sweeps(3, 1);
		assert_whole_fabric();
	}
}

LOGIC_TEST(a_link_is_seen_down_though_its_counter_is_stuck)
{
	fake_do(SMALL_TREE);
	for (const char *const *end = LIST("leaf01:6", "spine01:2"); *end;
	     end++) {
		fake_do("capabilities %s " NARROW_ERRORS, *end);
		fake_do("set %s link_downs=255", *end);
	}
	watch();
	sweep();
	fake_do("unlink leaf01:6");
	fake_do("route");
	sweep();
	assert_only_down("leaf01:6");
}

LOGIC_TEST(a_link_that_stays_away_is_forgotten)
{
	fake_do(SMALL_TREE);
	watch("--forget 2 --rediscover 0.3");
	sweep();
	fake_do("unlink leaf02:2");
	sweep();
	assert_has(port_at("leaf02:2"), "up=0");
	SWEEP_UNTIL(count("ib_port") == SMALL_TREE_PORTS - 2);
	FOR_EACH (port, "ib_port")
		assert_false(port_of(port)->pulled);
	assert_has(one("ib_fabric"), "hcas=7 links=15 links_down=0");
}

LOGIC_TEST(a_port_that_was_never_cabled_is_no_fault)
{
	build_one_switch(2);
	start(DEFAULTS);
	sweeps(2, 1);
	assert_whole_fabric();
	assert_has(one("ib_node"), "ports_down=0");
	assert_int_equal(count("ib_finding kind=link_down"), 0);
}

LOGIC_TEST(a_new_node_is_picked_up_before_the_periodic_discovery)
{
	FOR_CASES (newcomer, "node0006", "spine02") {
		fake_do(SMALL_TREE);
		fake_do("unlink %s", *newcomer);
		watch("--rediscover 3600");
		sweep();
		assert_true(count(PORTS_READ) > 0);
		assert_int_equal(count("ib_port node=%s", *newcomer), 0);
		fake_do("relink %s", *newcomer);
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
}

LOGIC_TEST(swapped_cables_get_their_new_peers)
{
	fake_do(SMALL_TREE);
	watch();
	sweep();
	fake_do("unlink node0002");
	fake_do("unlink node0007");
	fake_do("cable leaf01:2 node0007");
	fake_do("cable leaf02:3 node0002");
	SWEEP_UNTIL(is_whole() && has(port_at("node0002"), "peer=leaf02"));
	assert_whole_fabric();
}

LOGIC_TEST(a_silent_node_costs_only_its_own_ports)
{
	static const char *const nodes[] = { "node0006", "leaf02", "spine01" };

	for (int i = 0; i < 6; i++, new_world()) {
		const char *node = nodes[i / 2];

		fake_do(SMALL_TREE);
		watch("--rediscover 0.3 --mad-timeout 0.03");
		sweep();
		fake_do("silence %s %s", node, i % 2 ? "all" : "pma");
		/* What they cannot find is not therefore down. */
		for (await_two_discoveries(); sweep_meanwhile();) {
			unsigned silent = assert_only_silent(LIST(node));

			assert_int_equal(count("ib_port up=0"), 0);
			assert_has(one("ib_collector"), "ports_missed=%u",
				   silent);
		}
		one("ib_finding kind=node_unreachable node=%s", node);
		fake_do("revive %s", node);
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
}

LOGIC_TEST(a_node_may_be_silent_from_the_start)
{
	FOR_CASES (node, "node0006", "leaf02") {
		fake_do(SMALL_TREE);
		fake_do("silence %s pma", *node);
		watch("--mad-timeout 0.03");
		sweep();
		assert_only_silent(LIST(*node));
		fake_do("revive %s", *node);
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
}

LOGIC_TEST(a_dual_port_host_keeps_its_other_port)
{
	FOR_CASES (lost, "dual:1", "dual:2") {
		const char *kept = strchr(*lost, '1') ? "dual:2" : "dual:1";

		build_one_switch(1);
		fake_do("node hca dual 2");
		fake_do("cable switch01:2 dual:1");
		fake_do("cable switch01:3 dual:2");
		start("--rediscover 0.2");
		sweep();
		fake_do("unlink %s", *lost);
		fake_do("set %s rcv_errors=3", kept);
		for (await_two_discoveries(); sweep_meanwhile();) {
			assert_only_down(*lost);
			assert_has(port_at(kept), "rcv_errors=3");
			assert_int_equal(
				count("ib_finding kind=node_unreachable"), 0);
		}
		fake_do("relink %s", *lost);
		SWEEP_UNTIL(is_whole());
		assert_whole_fabric();
	}
}

LOGIC_TEST(eleven_silent_nodes_among_280_cost_a_few_time_outs_each)
{
	const char *const *silent =
		LIST("node0008", "node0035", "node0062", "node0068", "node0096",
		     "node0123", "node0141", "node0156", "node0191", "node0244",
		     "leaf07");

	fake_do("tree 257 36");
	assert_true(fake->node_count >= 280);
	start(DEFAULTS);
	sweep();
	for (int i = 0; silent[i]; i++)
		fake_do("silence %s", silent[i]);
	for (int i = 0; i < 2; i++) {
		sweep();
		assert_int_equal(assert_only_silent(silent), 10 + 36);
		/* Not one for each of the switch's ports. */
		assert_in_range(integer(one("ib_collector"), "timeouts"), 11,
				45);
	}
}

static int silence_after_two(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route, (void)mad;
	if (fake_requests("leaf02") == 2)
		fake_do("silence leaf02");
	return 0;
}

LOGIC_TEST(a_switch_that_dies_within_a_sweep_costs_a_few_time_outs)
{
	fake_do("tree 72 36");
	start("--sweep-timeout 60");
	sweeps(2, 1);
	fake_node("leaf02")->model->requests = 0;
	fake_taps.request = silence_after_two;
	sweep();
	assert_int_equal(count(PORTS_READ " node=leaf02"), 2);
	assert_int_equal(count(PORTS_READ), cabled_ports() - 34);
	assert_in_range(integer(one("ib_collector"), "timeouts"), 1, 33);
}

LOGIC_TEST(every_port_is_read_at_one_percent_loss)
{
	fake_do("tree 256 36");
	fake_do("loss 0.01");
	start("--sweep-timeout 60");
	sweep();
	for (int i = 0; i < 3; i++) {
		sweep();
		assert_whole_fabric();
	}
	assert_true(world->stats.lost > 20);
}

LOGIC_TEST(a_sweep_that_runs_out_of_time_starves_nobody)
{
	bool seen[FAKE_MAX_PORTS] = { false };
	unsigned readings = 0, ports = 0;

	fake_do("tree 72 36");
	start("--sweep-timeout 0.2 --window 4");
	sweep();
	fake_do("service all 0.01"); /* a whole sweep: over 0.9 s */
	while (ports < cabled_ports()) {
		sweep();
		assert_true(integer(one("ib_collector"), "ports_missed") > 0);
		assert_int_equal(count("ib_port reachable=0"), 0);
		assert_true(count(PORTS_READ) > 0);
		FOR_EACH (port, PORTS_READ) {
			bool *known = &seen[port_of(port) - fake->ports];

			ports += !*known;
			*known = true;
			readings++;
		}
		/* Fair turns would take one reading a port. */
		assert_in_range(readings, 0, 4 * cabled_ports());
	}
}

LOGIC_TEST(the_windows_are_kept)
{
	fake_do("tree 256 36");
	fake_do("service all 0.0002");
	start(DEFAULTS);
	sweeps(2, 1);
	assert_in_range(world->stats.peak_mads, 32, 64);
	assert_in_range(world->stats.peak_smps, 1, 4);
}

LOGIC_TEST(a_fabric_that_was_never_routed_is_swept_once_it_is)
{
	fake_do("node switch switch01 8");
	for (int n = 1; n <= 4; n++) {
		fake_do("node hca node%04d", n);
		fake_do("cable switch01:%d node%04d unrouted", n, n);
	}
	watch();
	SWEEP_UNTIL(count("ib_port"));
	assert_int_equal(count("ib_port state=2"), 8);
	fake_do("route");
	SWEEP_UNTIL(is_whole());
	assert_whole_fabric();
}

LOGIC_TEST(a_bad_helper_leaves_the_previous_graph)
{
	FOR_CASES (fault, "fails", "crashes", "hangs") {
		fake_do(SMALL_TREE);
		watch("--rediscover 0.1 --discovery-timeout 1.5");
		sweep();
		assert_logged("discover", 1);
		fake_do("helper %s", *fault);
		for (await_two_discoveries(); sweep_meanwhile();)
			assert_whole_fabric();
		assert_true(count_in(LOGGED, "discover") > 1);
		fake_do("describe node0002 renamed");
		fake_do("helper works");
		SWEEP_UNTIL(count("ib_port node=renamed"));
	}
}

LOGIC_TEST(collection_begins_when_the_helper_works)
{
	fake_do(SMALL_TREE);
	fake_do("helper crashes");
	watch();
	for (await_two_discoveries(); sweep_meanwhile();)
		assert_int_equal(count("ib_port"), 0);
	fake_do("helper works");
	SWEEP_UNTIL(count(PORTS_READ));
	assert_whole_fabric();
}
