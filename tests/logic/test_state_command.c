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

/* Runs beside the agent, if there is one. Does @meanwhile between its sweeps.
 */
static enum ibs_status run_check(enum ibs_source source, bool with_state,
				 const char *meanwhile)
{
	struct ibs_error reason = { "" };
	struct ibs_options options;
	struct ibs *ibs;

	assert_int_equal(ibs_options_init(&options, NULL), 0);
	options.source = source;
	options.in_command = true;
	options.state_dir = with_state ? strdup("state") : NULL;
	free(options.sysfs_root);
	options.sysfs_root = strdup("sys");
	assert_int_equal(ibs_open(&ibs, &options, NULL, &fake_backend, NULL),
			 0);
	for (int i = 0; i < 2; i++) {
		fake_do("wait 1");
		if (i && meanwhile)
			fake_do("%s", meanwhile);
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
	return run_check(IBS_SOURCE_FABRIC, true, NULL);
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

static void assert_sees_as_much(const char *before, const char *fault,
				const char *meanwhile)
{
	char plain[sizeof(kinds)];

	leave_state("agent");
	fake_do("%s", before);
	fake_do("%s", fault);
	fake_do("wait 300");

	enum ibs_status status = run_check(IBS_SOURCE_FABRIC, false, meanwhile);

	assert_in_range(status, IBS_STATUS_WARNING, IBS_STATUS_CRITICAL);
	memcpy(plain, kinds, sizeof(kinds));
	assert_in_range(run_check(IBS_SOURCE_FABRIC, true, meanwhile), status,
			IBS_STATUS_CRITICAL);
	for (char *kind = strtok(plain, " "); kind; kind = strtok(NULL, " "))
		if (!strstr(kinds, kind))
			fail_msg("%s, %s: no %s in \"%s\"", before, fault, kind,
				 kinds);
}

LOGIC_TEST(a_check_with_state_finds_all_that_one_without_does)
{
	FOR_CASES (before, "wait 1", "unlink leaf2:7", "unlink n36",
		   "unlink spine3", "reboot spine2", "reboot leaf4",
		   "reassign-lids", "sm n8 none", "hold leaf2:8 Init") {
		FOR_CASES (fault, "silence leaf4 pma", "silence leaf4 lids",
			   "silence n20", "silence n20 pma", "silence spine1",
			   "hold leaf4:1 Init", "train leaf4:7 1 HDR",
			   "copy-lid n20 n30")
			assert_sees_as_much(*before, *fault, NULL);
		assert_sees_as_much(*before, "wait 1",
				    "add leaf4:7 symbol_errors=1000");
	}
}

LOGIC_TEST(the_first_check_after_a_repair_counts_errors)
{
	FOR_CASES (place, "leaf4:7", "leaf4:1", "leaf4") {
		leave_state("command");
		fake_do("unlink %s", *place);
		assert_int_not_equal(check(), IBS_STATUS_OK);
		fake_do("relink %s", *place);
		fake_do("wait 300");
		assert_int_equal(
			run_check(IBS_SOURCE_FABRIC, true,
				  strcmp(*place, "leaf4:1") ?
					  "add leaf4:7 symbol_errors=1000" :
					  "add leaf4:1 symbol_errors=1000"),
			IBS_STATUS_CRITICAL);
		assert_string_equal(kinds, "link_errors ");
	}
}

LOGIC_TEST(the_first_check_of_a_repaired_host_counts_only_new_errors)
{
	FOR_CASES (errors, "40", "1040") {
		char meanwhile[80];

		add_card("mlx5_0", 1, 0);
		add_card("mlx5_1", 2, 0);
		run_check(IBS_SOURCE_HOST, true, NULL);
		set_up("mlx5_1", false);
		run_check(IBS_SOURCE_HOST, true, NULL);
		assert_string_equal(kinds, "link_down ");
		set_up("mlx5_1", true);
		fake_do("sysfs mlx5_1/ports/1/counters/symbol_error 40");
		fake_do("wait 300");
		snprintf(meanwhile, sizeof(meanwhile),
			 "sysfs mlx5_1/ports/1/counters/symbol_error %s",
			 *errors);
		run_check(IBS_SOURCE_HOST, true, meanwhile);
		assert_string_equal(kinds,
				    **errors == '4' ? "" : "link_errors ");
	}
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
		assert_int_equal(run_check(IBS_SOURCE_HOST, true, NULL),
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
