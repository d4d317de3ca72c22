/* A state folder must not make a single check see less. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "field_fabric.h"
#include "hosts.h"
#include "ports.h"
#include "state.h"

#define COMMAND_STATE "state/command-fabric-default.state"

/* The kinds that the last check found, with a blank after each. */
static char kinds[256];

/* Runs beside the agent, if there is one. */
static enum ibs_status check_source(enum ibs_source source)
{
	struct ibs_error reason = { "" };
	struct ibs_options options;
	struct ibs *ibs;

	assert_int_equal(ibs_options_init(&options, NULL), 0);
	options.source = source;
	options.in_command = true;
	options.state_dir = strdup("state");
	free(options.sysfs_root);
	options.sysfs_root = strdup("sys");
	assert_int_equal(ibs_open(&ibs, &options, NULL, &fake_backend, NULL),
			 0);
	for (int i = 0; i < 2; i++) {
		fake_do("wait 1");
		assert_int_equal(ibs_sweep(ibs, NULL), 0);
		ibs_delivered(ibs);
	}

	const struct ibs_report *report = ibs_report(ibs);
	enum ibs_status status = ibs_verdict(report, 0, &reason);
	char *at = kinds;

	*at = '\0';
	for (uint32_t i = 0; i < report->findings.count && i < 8; i++)
		if (report->findings.items[i].active)
			at = stpcpy(
				stpcpy(at,
				       ibs_kind_name(
					       report->findings.items[i].kind)),
				" ");
	ibs_close(ibs);
	ibs_options_release(&options);
	return status;
}

static enum ibs_status check(void)
{
	return check_source(IBS_SOURCE_FABRIC);
}

/* Leaves the state of an agent that has stopped, or of an earlier check. */
static void leave_state(const char *writer)
{
	six_leaves();
	if (!strcmp(writer, "command")) {
		assert_int_equal(check(), IBS_STATUS_OK);
		return;
	}
	start_with_state("");
	settle();
	stop_agent();
}

LOGIC_TEST(a_check_does_not_wait_for_a_master_that_went_meanwhile)
{
	FOR_CASES (writer, "agent", "command") {
		leave_state(*writer);
		fake_do("sm n8 none");
		fake_do("sm n15 none");
		fake_do("wait 300");
		assert_int_equal(check(), IBS_STATUS_CRITICAL);
		assert_string_equal(kinds, "sm_missing ");
	}
}

LOGIC_TEST(a_check_does_not_wait_for_a_link_that_stuck_meanwhile)
{
	FOR_CASES (writer, "agent", "command") {
		leave_state(*writer);
		fake_do("sm n8 standby");
		fake_do("sm n15 master");
		fake_do("hold leaf4:1 Init");
		fake_do("wait 300");
		assert_int_equal(check(), IBS_STATUS_WARNING);
		assert_string_equal(kinds, "port_not_active ");
	}
}

LOGIC_TEST(a_check_does_not_wait_for_the_ports_of_a_switch_that_is_back)
{
	leave_state("command");
	fake_do("unlink leaf4");
	assert_int_equal(check(), IBS_STATUS_CRITICAL);
	fake_do("relink leaf4");
	fake_do("reboot leaf4");
	fake_do("unlink leaf4:2");
	fake_do("wait 300");
	assert_int_equal(check(), IBS_STATUS_WARNING);
	assert_string_equal(kinds, "link_down ");
}

LOGIC_TEST(a_check_shares_the_wait_of_a_running_agent)
{
	six_leaves();
	start_with_state("");
	settle();
	fake_do("sm n8 none");
	fake_do("sm n15 none");
	sweeps(2, 10);
	start_with_state("");
	sweep();
	assert_int_equal(check(), IBS_STATUS_OK);
	assert_int_equal(count_files(COMMAND_STATE), 0);
}

LOGIC_TEST(a_check_of_a_host_does_not_wait_for_its_links)
{
	FOR_CASES (state, "1: DOWN", "2: INIT") {
		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		start_with_state(HOST);
		settle();
		stop_agent();
		move_saved_time(HOST_STATE, "unix_ms", -86400);
		change_boot_id(HOST_STATE);
		fake_do("sysfs mlx5_0/ports/1/state %s", *state);
		assert_int_equal(check_source(IBS_SOURCE_HOST),
				 IBS_STATUS_WARNING);
		assert_string_equal(kinds, **state == '1' ? "link_down " :
							    "port_not_active ");
	}
}

LOGIC_TEST(checks_go_on_from_an_agent_that_has_stopped)
{
	leave_state("agent");

	char *before = read_file(FABRIC_STATE);

	fake_do("add leaf2:1 symbol_errors=1");
	fake_do("wait 3600");
	assert_int_equal(check(), IBS_STATUS_WARNING);
	assert_string_equal(kinds, "link_errors ");
	fake_do("wait 3600");
	assert_int_equal(check(), IBS_STATUS_OK);

	char *after = read_file(FABRIC_STATE);

	assert_string_equal(after, before);
	free(before);
	free(after);
}

LOGIC_TEST(going_on_from_an_agent_sets_aside_only_a_file_that_is_not_ours)
{
	FOR_CASES (own, "sound", "newer") {
		const struct timespec long_ago[2] = { { 1 }, { 1 } };

		leave_state("command");
		if (**own == 'n')
			write_sealed(COMMAND_STATE, "ibsweep-state 2\n");
		assert_int_equal(
			utimensat(AT_FDCWD, COMMAND_STATE, long_ago, 0), 0);
		start_with_state("");
		settle();
		stop_agent();
		fake_do("wait 3600");
		assert_int_equal(check(), IBS_STATUS_OK);
		assert_int_equal(count_files(COMMAND_STATE ".*-*"),
				 **own == 'n');
		assert_int_equal(count_files(COMMAND_STATE ".newer-*"),
				 **own == 'n');
	}
}

LOGIC_TEST(a_foreign_file_of_the_agent_costs_the_command_not_its_own)
{
	const struct timespec long_ago[2] = { { 1 }, { 1 } };

	leave_state("agent");

	char *foreign = read_file(FABRIC_STATE);

	for (char *at = foreign; (at = strstr(at, "=0x0002c9"));)
		at[3] = '7';
	fake_do("remove state");
	assert_int_equal(check(), IBS_STATUS_OK);
	assert_int_equal(utimensat(AT_FDCWD, COMMAND_STATE, long_ago, 0), 0);
	write_sealed(FABRIC_STATE, foreign);
	fake_do("wait 3600");
	assert_int_equal(check(), IBS_STATUS_OK);
	assert_int_equal(count_files("state/*.other-subnet-*"), 0);
	free(foreign);
}
