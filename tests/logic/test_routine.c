/* Restarts, repairs and other routine work raise no alarm of their own. */
#include <inttypes.h>

#include "findings.h"

#define LEAF_DEAD "node_unreachable critical leaf02"

LOGIC_TEST(a_host_that_boots_may_answer_late)
{
	managed_tree();
	judge(GRACE " --mad-timeout 0.05");
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	fake_do("silence node0006");
	fake_do("relink node0006");
	settle();
	fake_do("revive node0006");
	ends_with_only(HOST_DOWN);
}

LOGIC_TEST(errors_from_training_are_excused_however_late_they_are_read)
{
	managed_tree();
	judge(GRACE " --mad-timeout 0.05");
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	fake_do("reboot node0006");
	fake_do("add node0006 symbol_errors=4");
	fake_do("silence node0006 pma");
	fake_do("relink node0006");
	settle();
	fake_do("revive node0006");
	SWEEP_UNTIL(has(port_at("node0006"), "symbol_errors=4"));
	ends_with_only(HOST_DOWN);
	fake_do("add node0006 symbol_errors=1");
	finds("link_errors warning node0006:1");
	assert_has(the_finding(), "value=1");
}

static void boots(const char *leaf, const char *fault)
{
	managed_tree();
	judge(GRACE);
	fake_do("unlink %s", leaf);
	finds(fault);
	fake_do("relink %s:5 unrouted", leaf);
	finds(fault);
	fake_do("relink %s:1", leaf);
	settle();
	fake_do("relink %s", leaf);
	ends_with_only(fault);
}

LOGIC_TEST(a_switch_that_boots_may_bring_its_ports_up_one_by_one)
{
	boots("leaf02", LEAF_DEAD);
}

LOGIC_TEST(our_own_switch_may_bring_its_ports_up_one_by_one)
{
	boots("leaf01", "link_down warning leaf01:1");
}

LOGIC_TEST(a_port_that_a_restart_leaves_down_is_found)
{
	managed_tree();
	judge("--init-grace 5");
	fake_do("unlink leaf02");
	finds(LEAF_DEAD);
	for (int port = 1; port <= 8; port++)
		if (port != 2)
			fake_do("relink leaf02:%d", port);
	finds(HOST_DOWN);
}

LOGIC_TEST(a_card_replaced_by_an_older_one_is_not_degraded)
{
	managed_tree();
	fake_do("node hca spare");
	start("--hold 0 --rediscover-min 0.05");
	settle();
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	fake_do("cable spare leaf02:2");
	fake_do("design spare 4 EDR");
	SWEEP_UNTIL(has(port_at("leaf02:2"), "peer=spare"));
	finds("node_replaced info spare");
	assert_raised(HOST_DOWN, "node_replaced info spare");
}

LOGIC_TEST(a_link_that_was_never_seen_has_its_grace_too)
{
	managed_tree();
	fake_do("unlink node0006");
	judge(GRACE);
	fake_do("relink node0006 unrouted");
	SWEEP_UNTIL(count("ib_port node=node0006"));
	settle();
	assert_has(port_at("leaf02:2"), "state=2");
	ends_with_only(NONE);
}

static void is_renamed(const char *name)
{
	managed_tree();
	fake_do("describe node0006 MT4123 ConnectX6");
	fake_do("train node0006 1 HDR");
	judge("--rediscover 0.1 --mute @test*");
	fake_do("describe node0006 %s", name);
	SWEEP_UNTIL(has(port_at("leaf02:2"), "peer=%s", name));

	const struct record *old = one("ib_finding active=0");

	assert_ptr_equal(old, nth(0, "ib_finding"));
	assert_string_equal(text(old, "peer"), "MT4123 ConnectX6");
	assert_memory_equal(text(old, "message"), "Superseded: ", 12);
}

LOGIC_TEST(a_finding_follows_a_host_that_gets_its_name)
{
	is_renamed("gpu06");
	assert_has(one("ib_finding active=1"), "peer=gpu06");
}

LOGIC_TEST(a_finding_ends_when_its_host_gets_a_muted_name)
{
	is_renamed("test06");
	assert_findings(NONE);
}

LOGIC_TEST(lids_that_clash_while_they_are_given_out_are_no_fault)
{
	managed_tree();
	judge(GRACE " --rediscover-min 2");

	int64_t own = integer(port_at("node0007"), "lid");
	int64_t other = integer(port_at("node0006"), "lid");

	fake_do("patch node0007 17 0xff %" PRId64, other);
	SWEEP_UNTIL(integer(port_at("node0007"), "lid") == other);
	fake_do("patch node0007 17 0 0");
	SWEEP_UNTIL(integer(port_at("node0007"), "lid") == own);
	ends_with_only(NONE);
}

/* Either end of a host's link can tell. */
static bool every_host_has_a_rate(void)
{
	const struct record *host;

	for (unsigned i = 0; (host = nth(i, "ib_port node_type=hca")); i++)
		if (!has(host, "xmit_bps") &&
		    !count("ib_port node=%s port=%s rcv_bps",
			   text(host, "peer"), text(host, "peer_port")))
			return false;
	return true;
}

LOGIC_TEST(sweeps_cut_short_give_no_alarm_and_no_partial_total)
{
	unsigned partial = 0;

	managed_tree();
	judge(GRACE " --sweep-timeout 0.2 --window 1 --slow-floor 1");
	assert_has(one("ib_fabric"), "xmit_bps");
	world->latency_ns = 8 * IBS_NS_PER_MS;
	for (int i = 0; i < 8; i++) {
		sweep();
		assert_has(one("ib_fabric"),
			   every_host_has_a_rate() ? "xmit_bps" : "!xmit_bps");
		partial += !every_host_has_a_rate();
	}
	assert_int_not_equal(partial, 0);
	ends_with_only(NONE);
}

static void set_both_ends(const char *counters)
{
	fake_do("set node0006 %s", counters);
	fake_do("set leaf02:2 %s", counters);
}

LOGIC_TEST(cleared_counters_give_no_alarm_and_no_partial_total)
{
	managed_tree();
	set_both_ends("xmit_data=1000000000 rcv_data=1000000000 link_downs=5");
	judge("");
	set_both_ends("xmit_data=0 rcv_data=0 link_downs=0");
	sweep();
	assert_has(one("ib_fabric"), "!xmit_bps");
	sweep();
	assert_has(one("ib_fabric"), "xmit_bps=0");
	ends_with_only(NONE);
}
