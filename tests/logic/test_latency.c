/* ib_latency, and what becomes of the helper. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "latency.h"
#include "source/latency/news_line.h"

LOGIC_TEST(nothing_is_started_without_the_option)
{
	add_peers(1, 1);
	start(HOST);
	sweeps(3, 1);
	assert_int_equal(fake_probe.starts, 0);
	assert_int_equal(count("ib_latency"), 0);
}

LOGIC_TEST(the_helper_gets_the_options_and_ends_with_the_agent)
{
	add_peers(1, 1);
	start(PEERS "--latency-service-level 0 --latency-rate 50 --exclude x*");
	assert_int_equal(fake_probe.starts, 0);
	sweep();
	assert_contains(fake_probe.words,
			"--sample=8 --gap-us=20000 --service-level=0 --respond "
			"--peers peers --exclude x* ");
	stop_agent();
	assert_null(fake_probe.output);
}

LOGIC_TEST(a_missing_peers_file_stops_the_start)
{
	assert_int_not_equal(try_start(PEERS), 0);
	assert_contains(last_error(), "peers");
}

LOGIC_TEST(percentiles_are_by_nearest_rank)
{
	add_peers(1, 1);
	start(PEERS);
	sweep();
	let_probe(0);
	/* 1 to 200 us, shuffled. */
	for (int i = 0; i < 200; i++)
		tell_of(peers, (struct ibs_probe_news){
				       IBS_PROBE_ANSWER, .by_card = true,
				       .rtt_ns = 1000L * (i * 77 % 200 + 1) });
	for (int i = 0; i < 50; i++)
		tell_of(peers, (struct ibs_probe_news){ IBS_PROBE_LOST });
	sweep();
	assert_has(one("ib_latency device=mlx5_0 port=1 peer=gpu1"),
		   "idle_rtt_us=1 rtt_p50_us=100 rtt_p99_us=198 probes=250 "
		   "lost=50 clock=card reachable=1");
	assert_near(one("ib_latency"), "loss_ratio", 0.2, 1e-9);
}

LOGIC_TEST(few_answers_give_no_99th_percentile)
{
	add_peers(1, 2);
	peers[1].contact = IBS_CONTACT_SEEKING;
	start(PEERS);
	watch(5);
	assert_has(one("ib_latency peer=gpu1"), "rtt_p50_us=2 !rtt_p99_us");
	assert_has(one("ib_latency peer=gpu2"),
		   "probes=0 !reachable !idle_rtt_us !loss_ratio !clock");
}

LOGIC_TEST(a_long_interval_loses_no_probe_and_keeps_no_memory)
{
	struct stat file;

	add_peers(1, 8);
	start(PEERS);
	watch(5);
	peers[0].rtt_us = 50;
	let_probe(20);
	peers[0].rtt_us = 2;
	let_probe(580);
	sweeps(1, 0);
	assert_has(one("ib_latency peer=gpu1"), "probes=3025 rtt_p99_us=50");
	assert_int_equal(fstat(fileno(fake_probe.output), &file), 0);
	assert_true(file.st_size > 1000000 && file.st_blocks < 100);
	assert_int_equal(fake_probe.starts, 1);
}

LOGIC_TEST(a_broken_or_unfinished_line_costs_no_other)
{
	add_peers(1, 1);
	start(PEERS);
	watch(5);
	fprintf(fake_probe.output, "libibverbs: %30000s\nlost 1 mlx5_0\n", "");
	let_probe(1);
	fprintf(fake_probe.output, "lost %lld mlx5_0 1 gp",
		(long long)fake_now_ns());
	fflush(fake_probe.output);
	sweep();
	assert_has(one("ib_latency"), "probes=30 lost=0");
	fputs("u1\n", fake_probe.output);
	let_probe(0);
	sweep();
	assert_has(one("ib_latency"), "probes=31 lost=1");
}

LOGIC_TEST(a_crash_costs_one_message_and_no_total)
{
	add_peers(1, 1);
	start(PEERS);
	watch(10);
	for (int i = 0; i < 100; i++) {
		fake_probe_end(W_EXITCODE(0, SIGSEGV));
		sweep();
		assert_int_equal(count("ib_latency"), 0);
	}
	assert_in_range(fake_probe.starts, 3, 8);
	assert_logged("latency helper died of signal 11", 1);
	SWEEP_UNTIL(fake_probe.output);
	watch(10);
	assert_has(one("ib_latency"), "probes=100 reachable=1");
}

LOGIC_TEST(a_hung_helper_is_replaced_and_its_findings_stay)
{
	add_peers(1, 1);
	start(PEERS "--hold 0");
	watch(30);
	peers[0].rtt_us = 500;
	watch(60);
	assert_findings("latency_high warning mlx5_0:1");
	sweeps(4, 1);
	assert_int_equal(count("ib_latency"), 0);
	sweeps(100, 1);
	assert_true(fake_probe.kills >= 1 && fake_probe.starts >= 2);
	assert_logged("latency helper hung", 1);
	assert_cleared(NONE);
}

LOGIC_TEST(an_absent_helper_costs_one_message)
{
	add_peers(1, 1);
	fake_probe.missing = true;
	start(PEERS);
	assert_int_equal(sweeps(100, 10), 0);
	assert_logged("cannot start ibsweep-probe", 1);
	assert_int_equal(count("ib_hca"), 1);
}

LOGIC_TEST(a_late_answer_and_a_restart_are_no_loss)
{
	add_peers(1, 2);
	start(PEERS);
	watch(30);
	for (int round = 0; round < 5; round++) {
		int64_t at_ns = fake_now_ns() + 1;

		/* The first waits in a stalled responder; the others overflow.
		 */
		for (int i = 0; i < 6; i++)
			tell_of(&peers[i % 2],
				(struct ibs_probe_news){ IBS_PROBE_LOST,
							 at_ns + i });
		tell_of(&peers[0],
			(struct ibs_probe_news){
				IBS_PROBE_LATE, at_ns, .by_card = true,
				.rtt_ns = 2000, .waited_ns = 150000000 });
		tell_of(&peers[1],
			(struct ibs_probe_news){ IBS_PROBE_RESTART });
		watch(5);
	}
	assert_int_equal(count("ib_latency lost=15 loss_ratio=0"), 2);
	assert_raised(NONE);
}

LOGIC_TEST(the_baseline_follows_over_days_unless_it_is_slow)
{
	add_peers(1, 2);
	start(PEERS);
	watch(30);
	peers[0].rtt_us = 3;
	peers[1].rtt_us = 500;
	for (int day = 1; day <= 8; day++) {
		for (int i = 0; i < 4; i++) {
			fake_wait_ns(6 * 3600 * IBS_NS_PER_S);
			watch(25);
		}
		if (day != 3 && day != 6)
			continue;
		assert_has(one("ib_latency peer=gpu1"), "idle_rtt_us=3");
		assert_has(one("ib_latency peer=gpu2"), "idle_rtt_us=2");
	}
	assert_has(one("ib_latency peer=gpu2"), "idle_rtt_us=500");
}

LOGIC_TEST(a_stall_too_long_to_time_is_no_loss)
{
	add_peers(1, 1);
	start(PEERS);
	watch(60);

	int64_t at_ns = fake_now_ns() + 1;

	for (int i = 0; i < 30; i++)
		tell_of(peers,
			(struct ibs_probe_news){ IBS_PROBE_LOST, at_ns + i });
	tell_of(peers,
		(struct ibs_probe_news){ IBS_PROBE_LATE, at_ns,
					 .waited_ns = 8 * IBS_NS_PER_S });
	watch(20);
	assert_has(one("ib_latency"), "lost=30 loss_ratio=0");
}

LOGIC_TEST(a_host_that_is_throttled_from_the_start_gives_no_time)
{
	add_peers(1, 1);
	peers[0] = (struct peer){ peers[0].name, IBS_CONTACT_MADE, 1,
				  216000,	 215000,	   true };
	start(PEERS);
	watch(60);
	assert_has(one("ib_latency"),
		   "reachable=1 !idle_rtt_us !rtt_p50_us !rtt_p99_us");
	peers[0].rtt_us = 40;
	peers[0].doubt_us = 20;
	watch(120);
	assert_has(one("ib_latency"), "idle_rtt_us=40 rtt_p50_us=40");
	assert_raised(NONE);
}
