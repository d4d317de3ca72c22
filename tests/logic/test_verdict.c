/* An unread port makes the verdict unknown, unless a finding covers it. */
#include "harness.h"
#include "inspect.h"

static void build_tree(void)
{
	new_world();
	fake_do("tree 8 8");
	fake_do("sm node0001 master 1");
	fake_do("sm leaf01 standby");
}

/* Requires @status, with @count ports blamed for it. */
static void assert_verdict(enum ibs_status status, unsigned count)
{
	struct ibs_error reason = { "" };
	char words[64];

	assert_true(last_report()->effort.ports_missed > 0);
	assert_int_equal(ibs_verdict(last_report(), 0, &reason), status);
	snprintf(words, sizeof(words), "the counters of %u port", count);
	if (count)
		assert_contains(reason.text, words);
	else
		assert_string_equal(reason.text, "");
}

/* Until a second sweep has confirmed the silence, it has no finding. */
LOGIC_TEST(a_finding_elsewhere_does_not_explain_an_unread_port)
{
	static const char *const faults[] = {
		"train node0003:1 1 HDR", "unlink node0003",
		"train node0006:1 1 HDR", /* at the port, but not its cause */
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(faults); i++) {
		build_tree();
		start("--mute %s", i % 2 ? "@*" : "sm_changed");
		sweep();
		fake_do("%s", faults[i / 2]);
		SWEEP_UNTIL(last_report()->findings.count);
		fake_do("silence node0006 pma");
		sweep();
		assert_int_equal(last_report()->all_findings.muted, i % 2);
		assert_verdict(IBS_STATUS_UNKNOWN, 1);
	}
}

LOGIC_TEST(a_finding_explains_its_ports_and_those_behind_even_if_muted)
{
	static const struct {
		const char *fault, *more;
		enum ibs_status status;
	} cases[] = {
		{ "silence node0006", NULL, IBS_STATUS_WARNING },
		{ "hold node0006:1 Init", NULL, IBS_STATUS_WARNING },
		{ "silence leaf02", NULL, IBS_STATUS_CRITICAL },
		{ "unlink spine01", "unlink spine02", IBS_STATUS_CRITICAL },
		{ "unlink node0001", NULL, IBS_STATUS_WARNING },
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(cases); i++) {
		build_tree();
		start("--init-grace 0 --mute %s",
		      i % 2 ? "@* --mute collector_blind" : "sm_changed");
		sweep();
		fake_do("%s", cases[i / 2].fault);
		if (cases[i / 2].more)
			fake_do("%s", cases[i / 2].more);
		sweeps(8, 1);
		assert_verdict(i % 2 ? IBS_STATUS_OK : cases[i / 2].status, 0);
	}
}

LOGIC_TEST(only_the_ports_that_no_finding_covers_are_counted)
{
	build_tree();
	start("--init-grace 0 --mute @leaf02");
	sweep();
	fake_do("silence leaf02");
	sweeps(8, 1);
	fake_do("silence node0002 pma");
	sweep();
	assert_verdict(IBS_STATUS_UNKNOWN, 1);
}

LOGIC_TEST(a_vanished_card_explains_its_own_port_and_no_other)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	fake_do("card mlx5_2");
	start("--source host --expect-up mlx5_* --mute @mlx5_1");
	sweep();
	fake_do("sysfs mlx5_1");
	sweeps(2, 1);
	assert_verdict(IBS_STATUS_OK, 0);
	fake_do("sysfs mlx5_2/ports/1/state");
	fake_do("sysfs mlx5_2/ports/1/counters");
	fake_do("sysfs mlx5_2/ports/1/hw_counters");
	sweep();
	assert_verdict(IBS_STATUS_UNKNOWN, 1);
}

LOGIC_TEST(a_finding_that_is_only_held_explains_nothing)
{
	static const char *const faults[][2] = {
		{ "unlink node0006", "relink node0006" },
		{ "unlink node0001", "relink node0001" },
		{ "silence leaf02", "revive leaf02" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++) {
		build_tree();
		start("--init-grace 0 --rediscover-min 1 --mute @*");
		sweep();
		fake_do("%s", faults[i][0]);
		SWEEP_UNTIL(last_report()->findings.count);
		fake_do("%s", faults[i][1]);
		sweeps(6, 1);
		fake_do("silence node0006 pma");
		sweep();
		assert_int_equal(last_report()->all_findings.muted, 1);
		assert_verdict(IBS_STATUS_UNKNOWN, 1);
	}
}

static void assert_host_verdict(enum ibs_status status, const char *words)
{
	struct ibs_error reason = { "" };

	sweep();
	assert_int_equal(ibs_verdict(last_report(), 0, &reason), status);
	assert_contains(reason.text, words);
}

LOGIC_TEST(a_card_that_is_only_remembered_is_not_part_of_the_verdict)
{
	fake_do("card mlx5_0");
	fake_do("card mlx5_1");
	fake_do("card mlx5_2");
	start("--source host --expect-up mlx5_0");
	sweep();
	fake_do("sysfs mlx5_0");
	fake_do("sysfs mlx5_1");
	assert_host_verdict(IBS_STATUS_WARNING, "");

	start("--source host");
	sweep();
	fake_do("sysfs mlx5_2");
	assert_host_verdict(IBS_STATUS_UNKNOWN, "no RDMA port to check");
}

LOGIC_TEST(a_port_with_counters_but_no_state_is_not_ok)
{
	fake_do("card mlx5_0");
	fake_do("sysfs mlx5_0/ports/1/state");
	start("--source host");
	assert_host_verdict(IBS_STATUS_UNKNOWN, "the state of mlx5_0 port 1");
}
