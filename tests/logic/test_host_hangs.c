/* Cards whose reads hang, or are refused. */
#include <sys/inotify.h>
#include <unistd.h>

#include "hosts.h"
#include "source/mad/port_survey.h"

#define CARDS "sys/class/infiniband/"

static void add_cards(unsigned number)
{
	for (unsigned i = 0; i < number; i++)
		fake_do("card mlx5_%u", i);
}

static double took_s(void)
{
	return ibs_seconds(last_report()->finished_ns -
			   last_report()->started_ns);
}

LOGIC_TEST(a_hung_card_is_named_and_costs_no_other)
{
	struct ibs_error reason;

	add_cards(3);
	start(HOST "--hold 0");
	sweep();
	fake_do("hang mlx5_1");
	for (int i = 0; i < 5; i++) {
		assert_int_equal(sweep(), 0);
		assert_true(took_s() <= (i ? 0 : 1));
		assert_int_equal(count("ib_hca reachable=1 xmit_bytes"), 2);
		assert_has(one("ib_hca device=mlx5_1"),
			   "reachable=0 !up !state !xmit_bytes");
		assert_findings(i ? "node_unreachable warning mlx5_1" : NONE);
		assert_int_equal(ibs_verdict(last_report(), 0, &reason),
				 IBS_STATUS_UNKNOWN);
		assert_contains(reason.text, "mlx5_1 does not answer");
	}
	assert_logged("W! mlx5_1 does not answer", 1);

	fake_do("resume mlx5_1");
	sweep();
	assert_int_equal(count("ib_hca reachable=1 xmit_bytes"), 3);
	assert_logged("I! mlx5_1 answers again", 1);
	SWEEP_UNTIL(list_is(ACTIVE, LIST(NONE)));
	assert_int_equal(ibs_verdict(last_report(), 0, &reason), IBS_STATUS_OK);
}

LOGIC_TEST(a_hung_card_keeps_its_findings)
{
	add_cards(2);
	fake_do("sysfs mlx5_0/device/current_link_width 8");
	start(HOST "--hold 0");
	sweep();
	fake_do("sysfs mlx5_0/ports/1/state 1: DOWN");
	fake_do("sysfs mlx5_0/ports/1/phys_state 2: Polling");
	SWEEP_UNTIL(count("ib_finding kind=link_down"));
	fake_do("hang mlx5_0");
	sweeps(20, 60);
	assert_int_equal(count("ib_finding kind=link_down"), 1);
	assert_int_equal(count("ib_finding kind=pcie_degraded"), 1);
	assert_cleared(NONE);
}

LOGIC_TEST(seven_hung_cards_leave_time_for_the_eighth)
{
	add_cards(8);
	for (int i = 0; i < 7; i++)
		fake_do("hang mlx5_%d", i);
	start(HOST "--sweep-timeout 1");
	sweep();
	assert_true(took_s() < 1);
	assert_has(one("ib_hca reachable=1"), "device=mlx5_7");
	assert_logged("does not answer", 7);
}

LOGIC_TEST(the_guid_of_a_hung_card_is_not_read_at_start_up)
{
	char events[256];
	int watch = inotify_init1(IN_NONBLOCK);

	add_cards(2);
	fake_do("hang mlx5_0");
	assert_true(inotify_add_watch(watch, CARDS "mlx5_0/node_guid",
				      IN_OPEN) >= 0);
	start(HOST);
	sweep();
	assert_int_equal(read(watch, events, sizeof(events)), -1);
	assert_has(one("ib_hca reachable=1"), "device=mlx5_1");
	assert_logged("W! mlx5_0 does not answer", 1);
	close(watch);
}

static int never_return(void *self, const struct ibs_context *context,
			const struct ibs_card_job *job)
{
	(void)context;
	assert_true(job->patience_ns > 0);
	++*(unsigned *)self;
	return -EBUSY;
}

LOGIC_TEST(each_read_for_the_choice_of_a_local_port_is_bounded)
{
	unsigned jobs = 0;
	const struct ibs_options options = { 0 };
	const struct ibs_backend backend = { .run_job = never_return,
					     .self = &jobs };
	const struct ibs_context context = { &options, NULL, &backend };
	const struct ibs_port_name name = { "hung", 1 };
	struct ibs_port_identity identity;

	assert_false(ibs_port_identify(&context, &name, &identity));
	assert_int_equal(jobs, 1);
	assert_false(ibs_port_is_bridge(&context, &name));
	assert_int_equal(jobs, 3);
	assert_false(ibs_port_has_planes(&context, &name));
	assert_int_equal(jobs, 5);
}

/* They come before their card by name, and are on another bus. */
static void add_hung_functions(unsigned number)
{
	for (unsigned i = 0; i < number; i++) {
		char name[16], link[64];

		snprintf(name, sizeof(name), "a%u", i);
		add_card(name, 16 + i / 8, i % 8);
		snprintf(link, sizeof(link), CARDS "%s/device/physfn", name);
		assert_int_equal(
			symlink("../../0000:00:01.0/0000:01:00.0", link), 0);
		fake_do("hang %s", name);
	}
}

LOGIC_TEST(a_hung_card_is_waited_for_once_whatever_its_functions)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 1, 1);
	add_card("mlx5_2", 2, 0);
	add_hung_functions(16);
	fake_do("hang mlx5_0");
	fake_do("hang mlx5_1");
	start(HOST "--sweep-timeout 1");
	for (int i = 0; i < 3; i++) {
		sweep();
		assert_true(took_s() < (i ? 0.01 : 0.5));
		assert_has(one("ib_hca reachable=1"), "device=mlx5_2");
		assert_int_equal(count("ib_hca reachable=0"), 18);
	}
	assert_logged("does not answer", 1);
	for (int i = 0; i < 16; i++)
		fake_do("resume a%d", i);
	fake_do("resume mlx5_0");
	fake_do("resume mlx5_1");
	sweeps(2, 1);
	assert_int_equal(count("ib_hca reachable=1"), 19);
}

LOGIC_TEST(hung_virtual_functions_do_not_cost_their_card)
{
	add_card("mlx5_0", 1, 0);
	add_hung_functions(16);
	start(HOST);
	sweeps(2, 1);
	assert_has(one("ib_hca reachable=1"), "device=mlx5_0");
	assert_logged("does not answer", 1);
}

/* Each read gives up after a minute, and the next one hangs too. */
LOGIC_TEST(cards_that_hang_again_come_after_the_others)
{
	add_cards(41);
	for (int i = 0; i < 40; i++)
		fake_do("hang mlx5_%d", i);
	start(HOST);
	SWEEP_UNTIL(count_in(LOGGED, "does not answer") == 40);
	for (int i = 0; i < 40; i++) {
		fake_do("resume mlx5_%d", i);
		fake_do("hang mlx5_%d", i);
	}
	sweep();
	assert_true(took_s() < 5.5);
	assert_has(one("ib_hca reachable=1"), "device=mlx5_40");
	assert_int_equal(count("ib_hca reachable=0"), 40);
	assert_logged("does not answer", 40);
}

LOGIC_TEST(a_hung_card_that_leaves_is_no_longer_hung)
{
	struct ibs_error reason = { "" };

	add_cards(2);
	fake_do("hang mlx5_1");
	start(HOST "--hold 0");
	sweeps(2, 1);
	fake_do("sysfs mlx5_1");
	SWEEP_UNTIL(list_is(ACTIVE, LIST(NONE)));
	assert_int_equal(ibs_verdict(last_report(), 0, &reason), IBS_STATUS_OK);
	assert_logged("answers again", 0);
}

/* A link to a folder opens, and reading it fails. Returns a watch on that. */
static int refuse(const char *file)
{
	char path[128];
	int watch = inotify_init1(IN_NONBLOCK);

	fake_do("file refuser/file 0");
	fake_do("sysfs %s 0", file);
	snprintf(path, sizeof(path), CARDS "%s", file);
	assert_int_equal(unlink(path), 0);
	assert_int_equal(symlink("/proc/self/cwd/refuser", path), 0);
	assert_true(inotify_add_watch(watch, "refuser", IN_OPEN) >= 0);
	return watch;
}

static void allow(const char *file)
{
	char path[128];

	snprintf(path, sizeof(path), CARDS "%s", file);
	assert_int_equal(unlink(path), 0);
	fake_do("sysfs %s 7", file);
}

static unsigned tries_in(int watch, unsigned sweep_count)
{
	char events[256];
	unsigned tries = 0;

	while (sweep_count--) {
		sweep();
		assert_int_equal(count("ib_hca state=4 xmit_bytes"), 2);
		tries += read(watch, events, sizeof(events)) > 0;
	}
	return tries;
}

LOGIC_TEST(a_refused_read_is_tried_less_and_less_often)
{
	static const char *const files[] = {
		"mlx5_0/ports/1/counters/symbol_error",
		"mlx5_0/ports/1/counters_ext/port_rcv_data_64",
		"mlx5_0/ports/1/hw_counters/out_of_buffer",
		"mlx5_0/hw_counters/submitted_cmds",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(files); i++, new_world()) {
		add_cards(2);

		int watch = refuse(files[i]);

		start(HOST);
		assert_int_equal(tries_in(watch, 40), 7);
		assert_int_equal(tries_in(watch, 320), 10);
		assert_logged("W! ", 1);
		close(watch);
	}
}

#define SYMBOLS "mlx5_0/ports/1/counters/symbol_error"

LOGIC_TEST(one_refusal_costs_only_that_reading)
{
	add_cards(1);
	start(HOST);
	for (int i = 0; i < 3; i++) {
		close(refuse(SYMBOLS));
		sweep();
		assert_has(one("ib_hca"), "!symbol_errors");
		allow(SYMBOLS);
		sweep();
		assert_has(one("ib_hca"), "symbol_errors=7");
	}
}

LOGIC_TEST(a_link_that_comes_up_ends_the_wait)
{
	add_cards(1);
	close(refuse(SYMBOLS));
	fake_do("sysfs mlx5_0/ports/1/state 1: DOWN");
	start(HOST);
	sweeps(34, 1);
	allow(SYMBOLS);
	fake_do("sysfs mlx5_0/ports/1/state 4: ACTIVE");
	sweep();
	assert_has(one("ib_hca"), "symbol_errors=7");
}

LOGIC_TEST(a_sysfs_without_any_counters_is_explained_once)
{
	add_cards(2);
	fake_do("sysfs mlx5_0/ports/1/counters");
	fake_do("sysfs mlx5_0/ports/1/hw_counters");
	start(HOST);
	sweep();
	assert_logged("container", 0);
	fake_do("sysfs mlx5_1/ports/1/counters");
	fake_do("sysfs mlx5_1/ports/1/hw_counters");
	sweeps(3, 1);
	assert_logged("W! no port has counters", 1);
}
