/* What a mute covers, and what is said of one that covers nothing. */
#include <stdio.h>
#include <unistd.h>

#include "chassis.h"
#include "hosts.h"
#include "mutes.h"
#include "ports.h"

enum {
	CARD_0 = 1,
	CARD_1 = 2,
	OTHER_HOST = 4,
	UPLINK = 8,
	ALL = 15
};

/* Four narrow links, under the names that hosts and switches really have. */
static void build_site(void)
{
	new_world();
	managed_tree();
	fake_do("describe node0002 gpu01 mlx5_0");
	fake_do("describe node0003 gpu01 mlx5_1");
	fake_do("describe node0006 gpu010.example.org HCA-1");
	fake_do("describe spine02 MF0;core2:MQM8700/U1");
	fake_do("guid node0006 0x0002c90300a1b2c3");
	fake_do("train leaf01:2 1 HDR");
	fake_do("train leaf01:3 1 HDR");
	fake_do("train leaf02:2 1 HDR");
	fake_do("train leaf02:7 1 HDR");
}

static unsigned muted_links(void)
{
	unsigned shown = 0;

	FOR_EACH (finding, "ib_finding kind=link_degraded active=1")
		shown |= has(finding, "node=leaf01 port=2") ? CARD_0 :
			 has(finding, "node=leaf01 port=3") ? CARD_1 :
			 has(finding, "node=leaf02 port=2") ? OTHER_HOST :
							      UPLINK;
	return ALL & ~shown;
}

static void assert_muted(const char *mute, unsigned links, unsigned unmatched)
{
	if (muted_links() != links)
		fail_msg("%s mutes %#x, not %#x", mute, muted_links(), links);
	assert_mutes(__builtin_popcount(links), unmatched);
	assert_count_in(RAISED, "", 4 - __builtin_popcount(links));
}

LOGIC_TEST(a_line_covers_what_it_names_and_no_more)
{
	static const struct {
		const char *line;
		unsigned links;
	} cases[] = {
		{ "# nothing", 0 },
		{ "link_degraded", ALL },
		{ "link_down", 0 },
		{ "@*", ALL },
		{ "@gpu01", CARD_0 | CARD_1 },
		{ "@GPU01", CARD_0 | CARD_1 },
		{ "@gpu01:1", CARD_0 | CARD_1 },
		{ "link_down@gpu01", 0 },
		{ "@gpu01 mlx5_1", CARD_1 },
		{ "@\"gpu01 mlx5_1\":1", CARD_1 },
		{ "@gpu[01-16] mlx5_0", CARD_0 },
		{ "@gpu[01-16]", CARD_0 | CARD_1 },
		{ "@gpu[001-016]", OTHER_HOST },
		{ "@gpu01,gpu010", CARD_0 | CARD_1 | OTHER_HOST },
		{ "@gpu010.example.org", OTHER_HOST },
		{ "@gpu0?", CARD_0 | CARD_1 },
		{ "@*mlx5_1", CARD_1 },
		{ "@g*10.*hca-?", OTHER_HOST },
		{ "@[f-h]pu01", CARD_0 | CARD_1 },
		{ "@gpu01 mlx5_[!0]", CARD_1 },
		{ "@0x0002c90300a1b2c3", OTHER_HOST },
		{ "@0002:C903:00A1:B2C3:1", OTHER_HOST },
		{ "@leaf01:1-2", CARD_0 },
		{ "@leaf02:3-6", 0 },
		{ "@leaf02:1,3-7", UPLINK },
		{ "@leaf[01-02]:[2,8]", CARD_0 | OTHER_HOST },
		{ "@leaf01,leaf02:2", CARD_0 | OTHER_HOST },
		{ "@core2", UPLINK },
		{ "@MF0;core2:MQM8700/U1", UPLINK },
		{ "@MF0;core2:MQM8700/U1:1-8", UPLINK },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		build_site();
		write_mutes(cases[i].line);
		judge(MUTE_FILE);
		assert_muted(cases[i].line, cases[i].links, 0);
		assert_logged("W! ", 0);
	}
}

LOGIC_TEST(a_line_that_matches_nothing_is_counted_and_named_once)
{
	static const struct {
		const char *line, *words;
		unsigned links;
	} cases[] = {
		{ "@gpu1", "\"gpu1\" matches no known node: check its spell" },
		{ "@gpu", "\"gpu\" matches no known node" },
		{ "@cpu[01-16]", "\"cpu[01-16]\" matches no known node" },
		{ "@0x1234", "\"0x1234\" matches no known node" },
		{ "@gpu01 gpu010", "put commas between names" },
		{ "@gpu01 bad cable", "# before a reason" },
		{ "@leaf01:9-12", "no node that has such a port" },
		{ "@gpu01:2", "no node that has such a port" },
		{ "@gpu01, gup010", "\"gup010\" matches no", CARD_0 | CARD_1 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		build_site();
		fake_do("file mutes # first|%s", cases[i].line);
		judge(MUTE_FILE "--rediscover 1");
		assert_muted(cases[i].line, cases[i].links, 1);
		assert_logged("W! mutes:2: ", 1);
		fake_do("file mutes # moved|sm_stalled|%s", cases[i].line);
		sweeps(10, 1);
		assert_mutes(__builtin_popcount(cases[i].links), 1);
		assert_logged("W! ", 1);
		assert_logged(cases[i].words, 1);
	}
}

LOGIC_TEST(an_option_keeps_its_meaning_and_says_what_needs_a_file)
{
	static const struct {
		const char *mute, *words;
		unsigned links;
	} cases[] = {
		{ "@gpu01", "give the whole name, as in \"gpu01 mlx5_" },
		{ "@leaf01:2-3", "list of ports needs a --mute-file" },
		{ "@leaf[01-02]", "a host list needs a --mute-file" },
		{ "@laef01", "matches no known node: check its spelling" },
		{ "@LEAF01", "give the whole name, as in \"leaf01\"" },
		{ "@leaf01:9", "no node that has such a port" },
		/* Either digit, where a host list would mean leaf012. */
		{ "@leaf0[12]:2", NULL, CARD_0 | OTHER_HOST },
		{ "@gpu01?mlx5_[0-1]", NULL, CARD_0 | CARD_1 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		const char *words = cases[i].words;

		build_site();
		start("--mute %s", cases[i].mute);
		settle();
		assert_muted(cases[i].mute, cases[i].links, words != NULL);
		assert_logged("W! ", words != NULL);
		if (words)
			assert_logged(words, 1);
	}
}

LOGIC_TEST(a_file_for_another_fabric_does_not_flood_the_log)
{
	FILE *file = fopen("mutes", "we");

	for (int i = 0; i < 1000; i++)
		fprintf(file, "@other%d\n", i);
	fclose(file);
	managed_tree();
	judge(MUTE_FILE);
	assert_mutes(0, 1000);
	assert_logged("matches no known node", 100);
	assert_logged("W! mutes has 900 more mutes that match nothing", 1);
}

LOGIC_TEST(a_mute_waits_for_its_host_and_stays_with_it_while_it_is_down)
{
	managed_tree();
	write_mutes("@gpu07\n");
	judge(MUTE_FILE "--rediscover 1");
	assert_mutes(0, 1);
	fake_do("describe node0006 gpu07 mlx5_0");
	settle();
	assert_mutes(0, 0);
	fake_do("unlink node0006");
	sweeps(20, 10);
	assert_mutes(1, 0);
	assert_raised(NONE);
	assert_logged("matches no", 1);
}

LOGIC_TEST(a_mute_follows_the_name_map)
{
	build_site();
	fake_do("file names 0x1 \"unused\"");
	write_mutes("@store1\n");
	judge(MUTE_FILE "--node-name-map names");
	assert_mutes(0, 1);
	fake_do("file names 0x0002c90300a1b2c3 \"store1 ib0\"");
	settle();
	assert_int_equal(muted_links(), OTHER_HOST);
	assert_mutes(1, 0);
}

LOGIC_TEST(no_mute_is_blamed_while_the_nodes_are_unknown)
{
	FOR_CASES (fault, "device denied", "unlink node0001") {
		new_world();
		managed_tree();
		fake_do("%s", *fault);
		write_mutes("@leaf02\n");
		judge(MUTE_FILE "--mute @leaf01:7");
		assert_has(one("ib_collector"), "!mutes_unmatched");
		assert_logged("matches no", 0);
	}
}

LOGIC_TEST(a_line_covers_a_cable_by_any_plane_or_by_its_chassis)
{
	FOR_CASES (line, "@leaf2:2", "@leaf2/U3:2", "@host[4-5]", "@host4:4") {
		build_chassis_tree(4, 0);
		write_mutes(*line);
		judge(MUTE_FILE);
		fake_do("unlink host4");
		fake_do("unlink host3");
		finds("link_down warning leaf2/U1:1");
		assert_mutes(1, 0);
	}
}

/* A line for another host cannot be told from a misspelt one. */
LOGIC_TEST(all_hosts_can_share_one_file)
{
	static const struct {
		bool ours;
		const char *rest;
		unsigned muted, unmatched;
	} cases[] = {
		{ true, "", 2 },
		{ true, " mlx5_1", 1 },
		{ true, ":2", 0, 1 },
		{ false, "mlx5_[1-3]", 1 },
		{ false, "0002:c903:0001:0000", 1 },
		{ false, "another-host", 0 },
	};
	char host[65] = "";

	assert_int_equal(gethostname(host, sizeof(host) - 1), 0);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		new_world();
		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		set_lanes("mlx5_0", 4, 16);
		set_lanes("mlx5_1", 4, 16);
		fake_do("file mutes @%s%s", cases[i].ours ? host : "",
			cases[i].rest);
		judge(HOST MUTE_FILE);
		assert_mutes(cases[i].muted, cases[i].unmatched);
	}
}

LOGIC_TEST(a_mute_that_covers_our_own_link_does_not_hide_blindness)
{
	FOR_CASES (line, "link_down\n", "@node*\n", "@leaf01\n") {
		new_world();
		managed_tree();
		write_mutes(*line);
		judge(MUTE_FILE "--state-dir state");
		fake_do("unlink node0001");
		finds(BLIND);
		assert_says("its own link is not active");
		judge(MUTE_FILE "--state-dir state");
		finds(BLIND);
		fake_do("relink node0001");
		finds(NONE);
		assert_notified("cleared " BLIND);
	}
}

LOGIC_TEST(muting_our_own_link_after_it_has_paged_sends_nothing)
{
	managed_tree();
	write_mutes("");
	judge(MUTE_FILE);
	fake_do("unlink node0001");
	finds("link_down warning leaf01:1");
	write_mutes("link_down\n");
	sweeps(10, 1);
	assert_findings(NONE);
	assert_notified("raised link_down warning leaf01:1");
}

LOGIC_TEST(a_muted_symptom_of_a_cable_hides_no_other)
{
	static const char *const rates[] = { "link_recoveries=0.2",
					     "symbol_errors=0.1" };
	static const char *const kinds[] = { "link_retraining", "link_errors" };

	for (int first = 0; first < 2; first++, new_world()) {
		char other[64];

		snprintf(other, sizeof(other), "%s warning leaf02:7",
			 kinds[!first]);
		managed_tree();
		fake_do("file mutes %s", kinds[first]);
		start(MUTE_FILE);
		sweeps(4, 10);
		fake_do("rate leaf02:7 %s", rates[first]);
		sweeps(6, 10);
		assert_findings(NONE);
		fake_do("rate leaf02:7 %s", rates[!first]);
		sweeps(6, 10);
		assert_findings(other);
		assert_mutes(1, 0);
		fake_do("file mutes # none");
		sweeps(6, 10);
		assert_int_equal(count("ib_finding"), 1);
		assert_count_in(NOTIFIED, "", 1);
	}
}

LOGIC_TEST(no_mute_turns_unknown_into_ok)
{
	FOR_CASES (fault, "device gone", "device denied", "loss 0.7",
		   "silence node0006 pma", "service all 5") {
		for (int muting = 0; muting < 2; muting++) {
			struct ibs_error reason = { "" };
			FILE *file;

			new_world();
			managed_tree();
			fake_do("train leaf02:2 1 HDR");
			file = fopen("mutes", "we");
			for (int kind = 0; muting && kind < IBS_KIND_COUNT;
			     kind++)
				fprintf(file, "%s\n", ibs_kind_name(kind));
			fclose(file);
			judge(MUTE_FILE);
			fake_do("%s", *fault);

			int rc = sweep();

			if (ibs_verdict(last_report(), rc, &reason) !=
			    IBS_STATUS_UNKNOWN)
				fail_msg("%s, muting %d", *fault, muting);
			assert_int_equal(last_report()->all_findings.muted > 0,
					 muting);
		}
	}
}
