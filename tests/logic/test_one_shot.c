/* A single check or discovery: under loss, and with congestion to find. */
#include <string.h>

#include "../fake/fabric.h"
#include "field_fabric.h"
#include "inspect.h"
#include "ports.h"

#define HDR_BPS 200e9

static int swept;
static struct ibs_error reason;

/* As the command does it. */
static enum ibs_status check(const char *options)
{
	int rc;

	start("%s", options);
	sweep();
	for (swept = 2;
	     !(rc = sweep()) && ibs_check_is_unfinished(last_report(), swept);)
		swept++;
	assert_int_equal(rc, 0);
	return ibs_verdict(last_report(), rc, &reason);
}

static void assert_same_graph(const struct ibs_graph *got,
			      const struct ibs_graph *want)
{
	assert_int_equal(got->node_count, want->node_count);
	assert_int_equal(got->local_port, want->local_port);
	assert_int_equal(got->lacks.in_doubt + got->lacks.withheld, 0);
	for (uint32_t n = 0; n < want->node_count; n++) {
		assert_int_equal(got->nodes[n].guid, want->nodes[n].guid);
		assert_string_equal(got->nodes[n].description,
				    want->nodes[n].description);
	}
	for (uint32_t i = 0; i < want->port_count; i++) {
		const struct ibs_port *a = &got->ports[i], *b = &want->ports[i];

		assert_int_equal(a->peer, b->peer);
		assert_int_equal(a->address.lid, b->address.lid);
		assert_int_equal(a->address.port_guid, b->address.port_guid);
		assert_int_equal(a->address.capabilities,
				 b->address.capabilities);
		assert_int_equal(a->link.state, b->link.state);
		assert_int_equal(a->link.mode.width, b->link.mode.width);
		assert_int_equal(a->link.mode.speed, b->link.mode.speed);
	}
}

LOGIC_TEST(a_discovery_under_loss_is_mended_to_the_whole)
{
	unsigned mended = 0;

	six_leaves();
	fake_do("node hca dual 2");
	fake_do("cable dual:1 leaf2:10");
	fake_do("cable dual:2 leaf5:10");
	fake_do("device-id leaf3 0xc738");
	fake_do("device-id n13 0x1003");
	fake_do("design leaf3:1 4 FDR10");
	fake_do("silence n20");

	struct ibs_graph *whole = fake_discover(0);

	assert_int_equal(whole->lacks.lost, 0);
	for (int seed = 1; seed <= 600; seed++) {
		fake_do("seed %d", seed);
		fake_do("loss %f", 0.15 * (1 + seed % 2));

		struct ibs_graph *graph = fake_discover(0);

		assert_same_graph(graph, whole);
		mended += graph->lacks.lost > 0;
		ibs_graph_destroy(graph);
	}
	assert_true(mended > 500);
	ibs_graph_destroy(whole);
}

LOGIC_TEST(a_discovery_that_cannot_be_mended_says_so)
{
	unsigned doubted = 0;

	six_leaves();

	struct ibs_graph *whole = fake_discover(0);

	for (int seed = 1; seed <= 200; seed++) {
		fake_do("seed %d", seed);
		fake_do("loss %f", 0.6 + 0.1 * (seed % 4));

		struct ibs_graph *graph = fake_discover(0);

		if (graph->lacks.in_doubt)
			doubted++;
		else
			assert_same_graph(graph, whole);
		ibs_graph_destroy(graph);
	}
	assert_in_range(doubted, 20, 150);
	ibs_graph_destroy(whole);
}

LOGIC_TEST(a_check_under_loss_blames_nobody_and_reports_the_loss)
{
	for (int seed = 1; seed <= 300; seed++) {
		double share = 0.15 + 0.05 * (seed % 4);

		six_leaves();
		fake_do("save plan");
		fake_do("seed %d", seed);
		fake_do("loss %f", share);

		enum ibs_status status =
			check(seed % 3 ? "" : "--expected-topology plan");

		assert_raised(NONE);
		assert_int_equal(count("ib_fabric hcas=36 links=54"), 1);
		assert_in_range(100 * ibs_mad_loss(last_report()->fabric),
				50 * share, 160 * share);
		assert_int_equal(
			status,
			last_report()->effort.ports_missed ||
					last_report()->effort.cut_short ?
				IBS_STATUS_UNKNOWN :
				IBS_STATUS_OK);
		if (status)
			assert_contains(reason.text, "requests are lost");
	}
}

LOGIC_TEST(a_check_under_loss_finds_the_node_that_is_dead)
{
	static const char *const cases[][3] = {
		{ "silence n20 pma", "", "node_unreachable warning n20:1" },
		{ "silence n20", "", "node_unreachable warning leaf4:2" },
		{ "silence n20", "--expected-topology plan",
		  "node_unreachable warning n20:1" },
	};

	for (int seed = 0; seed < 30; seed++) {
		six_leaves();
		fake_do("save plan");
		fake_do("%s", cases[seed % 3][0]);
		fake_do("seed %d", seed);
		fake_do("loss 0.3");
		check(cases[seed % 3][1]);
		assert_raised(cases[seed % 3][2]);
	}
}

LOGIC_TEST(a_check_whose_discovery_is_in_doubt_blames_nobody)
{
	unsigned doubted = 0;

	for (int seed = 1; seed <= 20; seed++) {
		six_leaves();
		fake_do("save plan");
		fake_do("seed %d", seed);
		fake_do("loss 0.92");
		start("%s", seed % 2 ? "" : "--expected-topology plan");
		fake_do("helper works 0");
		sweep();
		fake_do("loss 0");
		fake_do("helper hangs");
		sweeps(3, 1);
		if (!last_report()->fabric->graph->lacks.in_doubt)
			continue;
		doubted++;
		assert_count_in(RAISED, "node_unreachable", 0);
		assert_count_in(RAISED, "link_down", 0);
		assert_int_equal(ibs_verdict(last_report(), 0, &reason),
				 IBS_STATUS_UNKNOWN);
		assert_contains(reason.text, "the discovery is incomplete");
	}
	assert_true(doubted > 10);
}

static void slow_receiver(void)
{
	fake_do("traffic leaf2:1 %f", 0.3 * HDR_BPS);
	fake_do("rate leaf2:1 xmit_wait=%f", 0.6 * HDR_BPS / 64);
}

LOGIC_TEST(a_check_goes_on_only_while_a_stall_has_yet_to_last)
{
	six_leaves();
	assert_int_equal(check(""), IBS_STATUS_OK);
	assert_int_equal(swept, 2);
	assert_true(ibs_congestion_was_checked(last_report(), swept, NULL));
	slow_receiver();
	assert_int_equal(check(""), IBS_STATUS_WARNING);
	assert_findings("slow_receiver warning n7:1");
	assert_int_equal(swept, 4);
	assert_true(ibs_congestion_was_checked(last_report(), swept, NULL));
	check("--congestion-sweeps 7");
	assert_findings("slow_receiver warning n7:1");
	assert_int_equal(swept, 8);
}

static void assert_unchecked(const char *words)
{
	start("%s", "");
	sweeps(2, 1);
	assert_false(ibs_congestion_was_checked(last_report(), 2, &reason));
	assert_contains(reason.text, words);
}

LOGIC_TEST(a_check_says_where_it_could_not_look_for_congestion)
{
	six_leaves();
	slow_receiver();
	assert_unchecked("give --sweeps 4");

	six_leaves();
	fake_do("device-id leaf2 0xbeef");
	assert_unchecked("at 9 of 72 switch ports, because the tick");

	six_leaves();
	fake_do("capabilities leaf2 0x5a00 0");
	fake_do("set leaf2:6 xmit_wait=0x100000000");
	assert_unchecked(
		"at 1 of 72 switch ports, because the wait counter is");
}

/* No switch port stalls: only the hosts could show that they are held back. */
LOGIC_TEST(a_lost_reading_is_not_blamed_on_the_wait_counter)
{
	unsigned unchecked = 0;

	for (int seed = 1; seed <= 50; seed++) {
		six_leaves();
		/* Traffic and errors then take a request each. */
		for (int leaf = 1; leaf <= 6; leaf++)
			fake_do("capabilities leaf%d 0x5a00 0", leaf);
		fake_do("seed %d", seed);
		fake_do("loss 0.3");
		check("");
		if (ibs_congestion_was_checked(last_report(), swept, &reason))
			continue;
		unchecked++;
		assert_contains(reason.text,
				"ports, because the counters could");
	}
	assert_true(unchecked);
}

LOGIC_TEST(a_check_says_that_it_cannot_see_hosts_wait_for_a_full_port)
{
	FOR_CASES (full, "leaf2:1", "leaf2:7") {
		six_leaves();
		fake_do("flow %s 0.99 0", *full);
		fake_do("flow n9:1 0.5 0");
		check("");
		assert_true(
			ibs_congestion_was_checked(last_report(), swept, NULL));
		fake_do("flow n9:1 0.5 0.1");
		fake_do("flow n10:1 0.5 0.1");
		fake_do("flow n20:1 0.5 0.1");
		assert_unchecked("at 2 HCA ports that may be waiting for a "
				 "full port, because the tick");
	}
}
