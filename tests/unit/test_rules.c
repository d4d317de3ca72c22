/* The rules and the store on an injected clock, with host ports as subjects. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/ledger/ledger.h"
#include "analysis/rules/judge.h"
#include "analysis/track/history.h"
#include "analysis/track/link.h"
#include "analysis/track/track.h"
#include "model/port_details.h"
#include "options/parse.h"
#include "unit.h"

#define PORTS 50
#define HOUR 3600

static struct ibs_options options;
static struct ibs_hca hcas[PORTS], *ports[PORTS];
static struct ibs_host host;
static struct ibs_judge judge;
static struct ibs_facts facts;
static struct ibs_report report;
static int64_t now_ns;
static unsigned raised[IBS_KIND_COUNT], cleared[IBS_KIND_COUNT], notified;

static int set_up(void **state)
{
	(void)state;
	for (int i = 0; i < PORTS; i++) {
		hcas[i] = (struct ibs_hca){
			.id = (uint64_t)i + 1,
			.port = 1,
			.swept = true,
			.infiniband = true,
			.end.link = { IBS_STATE_ACTIVE,
				      IBS_PHYS_LINK_UP,
				      { 4, IBS_HDR } },
			.end.rate_bps = 200000000000,
		};
		snprintf(hcas[i].device, sizeof(hcas[i].device), "mlx5_%d", i);
		ports[i] = &hcas[i];
	}
	host = (struct ibs_host){ ports, PORTS };
	facts = (struct ibs_facts){ &options, .host = &host };
	memset(raised, 0, sizeof(raised));
	memset(cleared, 0, sizeof(cleared));
	notified = 0;
	now_ns = IBS_NS_PER_S;
	return ibs_options_init(&options, NULL) ||
	       ibs_judge_init(&judge, &options, NULL);
}

static int tear_down(void **state)
{
	(void)state;
	for (int i = 0; i < PORTS; i++)
		ibs_end_release(&hcas[i].end);
	ibs_judge_release(&judge);
	ibs_options_release(&options);
	return 0;
}

/* Time passes, and the first port counts @errors. */
static void sweep(double seconds, uint64_t errors)
{
	struct ibs_end *end = &hcas[0].end;

	now_ns += ibs_ns(seconds);
	end->reading.errors_ns = now_ns;
	ibs_reading_set(&end->reading, IBS_RCV_ERRORS,
			end->reading.raw[IBS_RCV_ERRORS] + errors, true);
	ibs_ledger_update(end, 0);
	facts.now_ns = now_ns;
	assert_int_equal(ibs_track_host(&host, &options, now_ns), 0);
	assert_int_equal(ibs_judge_sweep(&judge, &facts, &report), 0);
	for (uint32_t i = 0; i < report.findings.count; i++) {
		const struct ibs_finding *finding = &report.findings.items[i];
		bool gone = ibs_finding_cleared(finding);

		(gone ? cleared : raised)[finding->kind] += finding->changed;
		notified += finding->notify;
	}
}

static unsigned active_count(enum ibs_kind kind)
{
	return raised[kind] - cleared[kind];
}

/* Twelve sweeps, with the errors spread over them. */
static void an_hour_with(unsigned errors)
{
	for (unsigned i = 0; i < 12; i++)
		sweep(HOUR / 12.0, (errors + i) / 12);
}

TEST(a_finding_holds_and_so_does_not_flicker)
{
	sweep(1, 0);
	hcas[0].end.link.mode.width = 1;
	for (int i = 0; i < 10; i++) {
		sweep(20, 0);
		hcas[0].end.link.mode.width ^= 1 ^ 4;
	}
	hcas[0].end.link.mode.width = 4;
	sweep(39, 0);
	assert_int_equal(active_count(IBS_LINK_DEGRADED), 1);
	sweep(1, 0);
	assert_int_equal(raised[IBS_LINK_DEGRADED], 1);
	assert_int_equal(cleared[IBS_LINK_DEGRADED], 1);
	assert_non_null(
		strstr(report.findings.items[0].message, "Cleared: The"));
	sweep(1, 0);
	assert_int_equal(report.findings.count, 0);
}

TEST(a_day_without_data_clears_nothing)
{
	sweep(1, 0);
	hcas[0].end.link.state = IBS_STATE_DOWN;
	sweep(1, 0);
	hcas[0].swept = false;
	sweep(24 * HOUR, 0);
	facts.host = NULL;
	sweep(24 * HOUR, 0);
	assert_int_equal(active_count(IBS_LINK_DOWN), 1);
}

TEST(a_new_link_has_its_grace)
{
	sweep(1, 0);
	hcas[0].end.link.state = IBS_STATE_INIT;
	sweep(1, 0);
	sweep(29, 0);
	assert_int_equal(raised[IBS_PORT_NOT_ACTIVE], 0);
	sweep(1, 0);
	assert_int_equal(raised[IBS_PORT_NOT_ACTIVE], 1);
}

TEST(errors_are_added_up_over_the_window)
{
	sweep(1, 1000);
	sweep(100, 30);
	sweep(200, 8);
	assert_string_equal(
		report.findings.items[0].message,
		"mlx5_0 port 1 has had 38 receive errors in 5 minutes: "
		"clean or replace its cable.");
	sweep(200, 0);
	assert_true(report.findings.items[0].value == 8);
	sweep(200, 0);
	assert_int_equal(cleared[IBS_LINK_ERRORS], 1);
}

TEST(a_message_gives_no_more_time_than_was_watched)
{
	sweep(1, 0);
	sweep(1, 12);
	assert_int_equal(report.findings.items[0].severity, IBS_WARNING);
	assert_non_null(strstr(report.findings.items[0].message,
			       "12 receive errors in 1 second: "));
	sweep(9, 1988);
	assert_non_null(strstr(report.findings.items[1].message,
			       "in 10 seconds, a bit error rate of 1e-09: "));
}

TEST(a_finding_that_grows_worse_sends_no_all_clear)
{
	sweep(1, 0);
	sweep(1, 5);
	sweep(1, 5000);
	assert_non_null(
		strstr(report.findings.items[0].message, "Superseded: "));
	assert_false(report.findings.items[0].notify);
	assert_int_equal(report.findings.items[1].severity, IBS_CRITICAL);
	assert_int_equal(notified, 2);
	sweep(HOUR, 0);
	assert_int_equal(active_count(IBS_LINK_ERRORS), 0);
	assert_int_equal(notified, 3);
}

TEST(errors_of_a_long_gap_are_not_taken_for_a_burst)
{
	sweep(1, 0);
	sweep(24 * HOUR, 1000);
	assert_int_equal(report.findings.items[0].severity, IBS_WARNING);
}

TEST(errors_that_grow_for_hours_replace_the_plain_finding)
{
	sweep(1, 0);
	an_hour_with(12);
	an_hour_with(24);
	an_hour_with(48);
	assert_int_equal(raised[IBS_ERRORS_RISING], 0);
	an_hour_with(96);
	assert_int_equal(active_count(IBS_ERRORS_RISING), 1);
	assert_int_equal(active_count(IBS_LINK_ERRORS), 0);
	an_hour_with(0);
	assert_int_equal(cleared[IBS_ERRORS_RISING], 1);
}

TEST(a_steady_but_noisy_error_rate_is_not_rising)
{
	uint64_t seed = 1;

	sweep(1, 0);
	for (int hour = 0; hour < 500; hour++)
		an_hour_with(70 + unit_random(&seed) % 60);
	assert_int_equal(raised[IBS_ERRORS_RISING], 0);
}

TEST(fec_corrections_alarm_only_when_they_grow)
{
	static const double per_hour[] = { 1e6, 1e6, 1e6, 1e6,
					   2e6, 4e6, 8e6, 8e6 };
	struct ibs_details details = { .fec_seconds = HOUR,
				       .pre_fec_ber = 1e-9 };
	struct ibs_tracked_link link = { &options, .state = IBS_STATE_ACTIVE,
					 .end_count = 1,
					 .ends = { &hcas[0].end },
					 .details = { &details } };

	for (unsigned hour = 0; hour < IBS_ARRAY_SIZE(per_hour); hour++) {
		details.corrections = per_hour[hour];
		assert_int_equal(ibs_track_link(&link), 0);
		sweep(HOUR, 0);
		assert_int_equal(active_count(IBS_ERRORS_RISING), hour == 6);
	}
}

TEST(a_storm_is_capped_and_says_how_many_were_held_back)
{
	sweep(1, 0);
	for (int i = 0; i < 45; i++)
		hcas[i].end.link.state = IBS_STATE_DOWN;
	sweep(1, 0);
	assert_int_equal(raised[IBS_LINK_DOWN], 45);
	assert_int_equal(notified, 20 + 1);
	assert_true(report.findings.items[45].value == 25);

	hcas[45].end.link.state = IBS_STATE_DOWN;
	sweep(1, 0);
	assert_int_equal(notified, 20 + 1);
	sweep(60, 0);
	assert_int_equal(raised[IBS_NOTIFICATIONS_HELD], 2);
	assert_int_equal(notified, 2 * (20 + 1));

	/* Only those that were announced are announced as over. */
	notified = 0;
	for (int i = 0; i < PORTS; i++)
		hcas[i].end.link.state = IBS_STATE_ACTIVE;
	sweep(61, 0);
	assert_int_equal(cleared[IBS_LINK_DOWN], 46);
	assert_int_equal(notified, 0);
	sweep(540, 0);
	assert_int_equal(notified, 2 * 20);
}

TEST(warnings_do_not_crowd_out_a_critical_notification)
{
	sweep(1, 0);
	for (int i = 1; i < PORTS; i++)
		hcas[i].end.link.state = IBS_STATE_DOWN;
	sweep(1, 0);
	sweep(1, 1000000);
	assert_int_equal(report.findings.items[0].severity, IBS_CRITICAL);
	assert_true(report.findings.items[0].notify);
}

TEST(a_sliding_sum_is_within_a_tenth_of_its_window)
{
	struct ibs_recent recent = { 0 };
	uint64_t seed = 7;
	int64_t at_ns[400];

	for (int i = 0; i < 400; i++) {
		double least = 0, most = 0;

		now_ns += ibs_ns(
			(double)(unit_random(&seed) % (i % 50 ? 30 : 900)));
		at_ns[i] = now_ns;
		ibs_recent_add(&recent, 1, now_ns, 300);
		for (int j = 0; j <= i; j++) {
			least += now_ns - at_ns[j] <= ibs_ns(300);
			most += now_ns - at_ns[j] <= ibs_ns(330);
		}
		assert_in_range(ibs_recent_sum(&recent, now_ns, 300), least,
				most);
	}
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		CASE(a_finding_holds_and_so_does_not_flicker),
		CASE(a_day_without_data_clears_nothing),
		CASE(a_new_link_has_its_grace),
		CASE(errors_are_added_up_over_the_window),
		CASE(a_message_gives_no_more_time_than_was_watched),
		CASE(a_finding_that_grows_worse_sends_no_all_clear),
		CASE(errors_of_a_long_gap_are_not_taken_for_a_burst),
		CASE(errors_that_grow_for_hours_replace_the_plain_finding),
		CASE(a_steady_but_noisy_error_rate_is_not_rising),
		CASE(fec_corrections_alarm_only_when_they_grow),
		CASE(a_storm_is_capped_and_says_how_many_were_held_back),
		CASE(warnings_do_not_crowd_out_a_critical_notification),
		CASE(a_sliding_sum_is_within_a_tenth_of_its_window),
	};

	return cmocka_run_group_tests_name("rules", tests, NULL, NULL);
}
