/* A host's state that came with the image of another machine. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hosts.h"
#include "ports.h"
#include "state.h"

#define CARD_DOWN "link_down warning mlx5_1:1"
#define SET_ASIDE HOST_STATE ".other-host-*"

/* Each device that is added has a new GUID. */
static void add_device(const char *name, const char *sort)
{
	char entry[64], home[64], link[64];

	fake_do("card %s", name);
	if (!strcmp(sort, "virtual"))
		fake_do("sysfs %s/device/physfn/vendor 0x15b3", name);
	if (strcmp(sort, "software") != 0)
		return;
	snprintf(entry, sizeof(entry), "sys/class/infiniband/%s", name);
	snprintf(home, sizeof(home), "sys/devices/virtual/infiniband/%s", name);
	snprintf(link, sizeof(link), "../../devices/virtual/infiniband/%s",
		 name);
	set_ethernet(name);
	fake_write("sys/devices/virtual/infiniband/.keep", "");
	assert_int_equal(rename(entry, home), 0);
	assert_int_equal(symlink(link, entry), 0);
}

static void save_two_devices_with_one_down(const char *sort)
{
	add_device("mlx5_0", sort);
	add_device("mlx5_1", sort);
	fake_do("sysfs mlx5_0/ports/1/counters/VL15_dropped 9");
	start_with_state(HOST);
	settle();
	set_up("mlx5_1", false);
	finds(CARD_DOWN);
	stop_agent();
}

static void remove_both(void)
{
	fake_do("sysfs mlx5_0");
	fake_do("sysfs mlx5_1");
}

static void assert_nothing_stays(void)
{
	assert_findings(NONE);
	assert_raised(NONE);
	assert_logged("shares no card with this host", 1);
	assert_int_equal(last_report()->host->displaced_count, 0);
	assert_int_equal(last_report()->host->port_count, count("ib_hca"));
	assert_has(one("ib_hca device=mlx5_0"), "vl15_dropped=0");
	stop_agent();
	assert_int_equal(count_files(SET_ASIDE), 1);
	start_with_state(HOST);
	sweeps(3, 10);
	assert_findings(NONE);
	assert_logged("W! ", 0);
}

static void assert_kept(void)
{
	start_with_state(HOST);
	sweeps(20, 10);
	assert_findings(CARD_DOWN);
	assert_cleared(NONE);
	assert_logged("starting without", 0);
	assert_int_equal(count_files(SET_ASIDE), 0);
}

LOGIC_TEST(the_cards_of_another_host_are_not_missed)
{
	FOR_CASES (sort, "physical", "virtual") {
		save_two_devices_with_one_down("physical");

		char *saved = read_file(HOST_STATE);

		remove_both();
		add_device("mlx5_0", *sort);
		start_with_state(HOST);
		sweep();
		assert_int_equal(verdict(), IBS_STATUS_OK);
		assert_logged("W! ", 1);
		assert_nothing_stays();

		char *kept = read_only_file(SET_ASIDE);

		assert_string_equal(kept, saved);
		free(kept);
		free(saved);
	}
}

LOGIC_TEST(a_driver_that_comes_late_shows_whose_state_it_is)
{
	FOR_CASES (first, "nothing", "software") {
		save_two_devices_with_one_down("physical");
		fake_do("remove sys/class");
		if (**first == 's')
			add_device("rxe0", "software");
		assert_kept();
		add_device("mlx5_0", "physical");
		sweeps(2, 10);
		assert_nothing_stays();
	}
}

LOGIC_TEST(a_host_whose_cards_have_vanished_keeps_its_state)
{
	save_two_devices_with_one_down("physical");
	remove_both();
	assert_kept();
	assert_kept();
}

LOGIC_TEST(one_card_in_common_is_enough)
{
	save_two_devices_with_one_down("physical");
	fake_do("sysfs mlx5_0");
	add_device("mlx5_0", "physical");
	assert_kept();
}

LOGIC_TEST(a_card_that_gives_no_guid_may_be_ours)
{
	FOR_CASES (trouble, "hang mlx5_1", "sysfs mlx5_1/node_guid") {
		save_two_devices_with_one_down("physical");
		fake_do("sysfs mlx5_0/node_guid 0002:c903:0099:0000");
		fake_do("%s", *trouble);
		start_with_state(HOST);
		sweep();
		assert_count_in(ACTIVE, CARD_DOWN, 1);
		assert_logged("starting without", 0);
	}
}

LOGIC_TEST(a_device_that_a_clone_has_too_does_not_outweigh_the_cards)
{
	FOR_CASES (sort, "virtual", "software") {
		add_device("shared0", *sort);
		save_two_devices_with_one_down("physical");
		remove_both();
		add_device("mlx5_0", "physical");
		start_with_state(HOST);
		sweep();
		assert_nothing_stays();
	}
}

LOGIC_TEST(a_host_without_physical_cards_keeps_its_state)
{
	FOR_CASES (sort, "virtual", "software") {
		save_two_devices_with_one_down(*sort);
		assert_kept();
	}
}

LOGIC_TEST(virtual_functions_may_all_change)
{
	save_two_devices_with_one_down("virtual");
	remove_both();
	add_device("mlx5_0", "virtual");
	start_with_state(HOST);
	sweeps(20, 10);
	assert_findings(NONE);
	assert_logged("W! ", 0);
}

LOGIC_TEST(soft_roce_tells_hosts_apart_that_have_nothing_else)
{
	save_two_devices_with_one_down("software");
	remove_both();
	fake_do("remove sys/devices");
	add_device("mlx5_0", "software");
	start_with_state(HOST);
	sweep();
	assert_nothing_stays();
}
