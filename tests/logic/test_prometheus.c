/* What a scrape shows, from sweep to sweep. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "health.h"
#include "state.h"

#define AT_TRUNK "{*node=\"leaf01\"*,port=\"5\"*"

static struct ibs_board board;
static char *page;

static int print(void *context, const char *line, size_t length)
{
	return fwrite(line, 1, length, context) != length;
}

static void forget(void)
{
	ibs_board_release(&board);
	free(page);
	page = NULL;
}

static void write_page(void)
{
	size_t size;

	free(page);

	FILE *to = open_memstream(&page, &size);

	assert_int_equal(ibs_board_write_text(&board, print, to), 0);
	fclose(to);
}

/* Sweeps ten seconds apart, and scrapes after the last. */
static void export_for(unsigned seconds)
{
	for (unsigned i = 0; i < seconds; i += 10) {
		sweeps(1, 10);
		assert_int_equal(ibs_board_update(&board, last_report()), 0);
	}
	write_page();
}

static void begin(const char *options)
{
	forget();
	optical_tree();
	start("%s", options);
	export_for(30);
}

/* How many lines of the page match a shell pattern. */
static unsigned lines(const char *pattern)
{
	unsigned found = 0;

	for (char *at = page, *end; (end = strchr(at, '\n')); at = end + 1) {
		*end = '\0';
		found += !fnmatch(pattern, at, FNM_NOESCAPE);
		*end = '\n';
	}
	return found;
}

#define assert_lines(pattern, number) assert_int_equal(lines(pattern), number)

LOGIC_TEST(names_have_base_units_and_totals_keep_all_their_bits)
{
	begin("--health --health-period 10");
	fake_do("bias " TRUNK " all 8");
	fake_do("describe leaf02 a \"b\" \\ c\\");
	fake_do("set " TRUNK " xmit_data=288230376151711745");
	forget();
	start("--health --health-period 10");
	export_for(50);
	assert_lines(
		"ib_port_xmit_bytes_total" AT_TRUNK "} 1152921504606846980", 1);
	assert_lines("# TYPE ib_port_xmit_bytes_total counter", 1);
	assert_lines("ib_port_info" AT_TRUNK ",speed=\"NDR\"} 1", 1);
	assert_lines("ib_cable_bias_max_amperes" AT_TRUNK "} 0.008", 1);
	assert_lines("ib_node_ports_up{*,node=\"a \\\"b\\\" \\\\ c\\\\\",*", 1);
	assert_lines("ib_node_response_seconds{*", count("ib_node"));
	assert_lines("*_us{*", 0);
	forget();
}

LOGIC_TEST(slow_records_and_rare_fields_stay_between_their_readings)
{
	fake_do("tree 128 16");
	start("--health --detail full");
	export_for(SETTLED_S);

	unsigned ports = count("ib_port");

	for (int i = 0; i < 40; i++) {
		export_for(10);
		assert_true(count("ib_cable") < ports);
		assert_true(count("ib_port rcv_looping_errors") < ports);
		assert_lines("ib_cable_info{*", ports);
		assert_lines("ib_port_rcv_looping_errors_total{*", ports);
	}
	forget();
}

LOGIC_TEST(every_port_stays_under_a_port_interval_until_it_is_gone)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	begin("--source all --port-interval 60");
	export_for(60);
	for (int i = 0; i < 20; i++) {
		export_for(10);
		assert_in_range(count("ib_port"), 1, 31);
		assert_lines("ib_port_up{*", 32);
		assert_lines("ib_port_xmit_utilization_peak{*", 32);
		assert_lines("ib_hca_up{*", 2);
	}
	fake_do("rename-card mlx5_1 ibp7");
	export_for(10);
	assert_lines("ib_hca*mlx5_1*", 0);
	export_for(60);
	assert_lines("ib_hca_up{device=\"ibp7\"*", 1);
	forget();
}

#define TRUNK_PEAK "ib_port_xmit_utilization_peak" AT_TRUNK

LOGIC_TEST(an_early_record_does_not_take_a_peak_away_before_a_scrape)
{
	/* At each place between two turns. */
	for (unsigned wait = 0; wait < 60; wait += 10) {
		new_world();
		begin("--port-interval 60");
		export_for(120 + wait);
		fake_do("traffic " TRUNK " 202e9");
		fake_do("add " TRUNK " xmit_discards=1");
		export_for(10);
		fake_do("traffic " TRUNK " 0");
		for (int i = 0; i < 6; i++) {
			assert_lines(TRUNK_PEAK "} 0.50*", 1);
			if (wait % 20)
				fake_do("add " TRUNK " xmit_discards=1");
			export_for(10);
		}
		export_for(60);
		assert_lines(TRUNK_PEAK "} 0.50*", 0);
		/* The burst ran a moment into the next sweep. */
		export_for(120);
		assert_lines(TRUNK_PEAK "} 0", 1);
	}
	forget();
}

LOGIC_TEST(a_peak_that_comes_in_its_turn_stays_for_one_interval)
{
	unsigned shown = 0;

	begin("--port-interval 60");
	export_for(120);
	fake_do("traffic " TRUNK " 202e9");
	for (int i = 0; i < 24; i++) {
		export_for(10);
		fake_do("traffic " TRUNK " 0");
		shown += lines(TRUNK_PEAK "} 0.50*");
	}
	assert_int_equal(shown, 6);
	forget();
}

LOGIC_TEST(what_is_no_longer_known_leaves_at_once_or_when_overdue)
{
	begin("--health --detail full --detail-sweeps 4");
	export_for(SETTLED_S);
	fake_do("silence leaf01");
	export_for(30);
	assert_lines("ib_port_xmit_bps" AT_TRUNK, 0);
	assert_lines("ib_port_rcv_looping_errors_total" AT_TRUNK, 1);
	export_for(110);
	assert_lines("ib_port_rcv_looping_errors_total" AT_TRUNK, 0);
	assert_lines("ib_cable_temperature_c" AT_TRUNK, 1);
	export_for(800);
	assert_lines("ib_cable_temperature_c" AT_TRUNK, 0);
	assert_lines("ib_port_reachable" AT_TRUNK "} 0", 1);
	forget();
}

LOGIC_TEST(a_new_name_reaches_slow_records_at_once_and_leaves_no_twin)
{
	begin("--health --rediscover 10");
	export_for(SETTLED_S);

	unsigned named = lines("*\"spine01\"*");

	fake_do("describe spine01 top");
	export_for(30);
	assert_lines("*\"spine01\"*", 0);
	assert_lines("*\"top\"*", named);
	assert_lines("ib_cable_info{*peer=\"top\"*serial=\"TX-NEAR\"*", 1);
	forget();
}

LOGIC_TEST(slow_records_go_with_their_subject)
{
	begin("--health --rediscover 10 --forget 20");
	export_for(SETTLED_S);
	assert_lines("ib_device_info{*node=\"node0006\"*", 1);
	fake_do("unlink node0006");
	export_for(80);
	assert_lines("ib_[dpc]*\"node0006\"*", 0);
	forget();
}

LOGIC_TEST(a_reading_of_a_cable_is_not_shown_with_another_peer)
{
	begin("--health --health-period 1h --rediscover 10");
	export_for(3700);
	assert_lines("ib_cable_info{*peer=\"node0006\"*", 1);
	fake_do("guid node0006 0x77770");
	for (int i = 0; i < 10 && !lines("ib_port_up{*peer_guid=\"*77770\"*");
	     i++)
		export_for(10);
	assert_lines("ib_port_up{*peer_guid=\"*77770\"*", 1);
	assert_lines("ib_cable_info{*peer=\"node0006\"*",
		     count("ib_cable peer=node0006"));
	forget();
}

LOGIC_TEST(events_add_up_and_stay_for_five_minutes)
{
	begin("--hold 0");
	for (int i = 0; i < 2; i++) {
		fake_do("unlink " TRUNK);
		export_for(20);
		fake_do("relink " TRUNK);
		export_for(20);
	}
	export_for(250);
	assert_lines("ib_event_count{action=\"raised\"*\"link_down\"*} 2", 1);
	assert_lines(
		"ib_event_info{action=\"raised\"*\"link_down\"*message=*} 1",
		1);
	export_for(70);
	assert_lines("ib_event_*", 0);
	fake_do("unlink " TRUNK);
	export_for(20);
	assert_lines("ib_event_count{action=\"raised\"*} 1",
		     lines("ib_event_count{*"));
	assert_true(lines("ib_event_count{*"));
	forget();
}

LOGIC_TEST(new_figures_in_a_message_make_a_new_series_only_now_and_then)
{
	char shown[IBS_MESSAGE_SIZE] = "";
	unsigned changes = 0;

	begin("--error-window 1h");
	fake_do("rate leaf02:2 rcv_errors=0.1");
	export_for(60);
	for (int i = 0; i < 60; i++) {
		export_for(10);

		const char *message = text(one("ib_finding"), "message");

		assert_string_not_equal(message, shown);
		snprintf(shown, sizeof(shown), "%s", message);
		changes += strstr(strstr(page, "ib_finding_info{"), message) !=
			   NULL;
		assert_lines("ib_finding_info{*", 1);
	}
	assert_in_range(changes, 2, 6);
	forget();
}

LOGIC_TEST(a_bad_cable_is_one_fault_whatever_its_kind_and_end)
{
	const char *const faults[] = { "add leaf01:5 rcv_errors=5",
				       "add spine01:1 rcv_errors=5",
				       "unlink leaf01:5",
				       "add node0001 rcv_errors=5",
				       "add leaf01:1 rcv_errors=5" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++) {
		char pattern[100];

		new_world();
		begin("--state-dir state");
		snprintf(pattern, sizeof(pattern),
			 "ib_alarm_info{*,fault=\"link@%s:%d\"} 1",
			 text(port_at(TRUNK), "node_guid"), i < 3 ? 5 : 1);
		fake_do("%s", faults[i]);
		export_for(30);
		assert_lines(pattern, 1);

		/* Before a discovery, only the saved state tells the ends. */
		fake_do("helper hangs");
		forget();
		start_with_state("");
		export_for(10);
		assert_lines(pattern, 1);
	}
	forget();
}

LOGIC_TEST(each_source_has_its_timestamp)
{
	fake_do("card mlx5_0");
	fake_do("sysfs mlx5_0/ports/1/hw_counters/Rx-Words 4");
	fake_do("sysfs mlx5_0/ports/1/hw_counters/rx_words 4");
	begin("--source all");
	assert_lines(
		"ib_collector_timestamp_seconds{fabric=\"default\"} [1-9]*", 1);
	assert_lines("ib_collector_timestamp_seconds [1-9]*", 1);
	assert_lines("ib_hca_hw_rx_words_total{*} 4", 1);
	forget();
}
