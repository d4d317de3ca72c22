/* Nodes that have no name of their own, for a while or for good. */
#include "chassis.h"
#include "gpu_site.h"
#include "ports.h"
#include "state.h"

#define FACTORY "MT4123 ConnectX6 Mellanox Technologies"
#define QUIET "--mute sm_no_standby"
#define HOSTS 60

static unsigned name_requests, discoveries;

static int count_request(const struct ibs_route *route, const uint8_t *mad)
{
	(void)route;
	name_requests += (mad[1] == 0x01 || mad[1] == 0x81) && !mad[16] &&
			 mad[17] == 0x10;
	return 0;
}

static void count_discovery(void)
{
	discoveries++;
}

static void count_from_now(void)
{
	name_requests = discoveries = 0;
	fake_taps.request = count_request;
	fake_taps.discovery = count_discovery;
}

static void reboot_as(const char *host, const char *description)
{
	fake_do("unlink %s", host);
	sweep_for(60, 10);
	fake_do("describe %s %s", host, description);
	fake_do("relink %s", host);
	sweep_for(30, 10);
}

static void each_host(const char *verb, const char *rest)
{
	for (int host = 2; host <= HOSTS + 1; host++)
		fake_do("%s node%04d %s", verb, host, rest);
}

static void sweep_with_names(unsigned times)
{
	while (times--) {
		sweeps(1, 10);
		for (int host = 2; host <= HOSTS + 1; host++) {
			assert_int_equal(count("ib_port node=node%04d", host),
					 1);
			assert_int_equal(count("ib_port peer=node%04d", host),
					 1);
		}
	}
}

LOGIC_TEST(sixty_hosts_keep_their_names_through_two_reboots)
{
	fake_do("tree 64 16");
	give_managers();
	start(" ");
	for (int wave = 0; wave < 2; wave++) {
		sweep_with_names(3);
		each_host("unlink", "");
		sweep_with_names(9);
		each_host("describe", FACTORY);
		each_host("relink", "");
		sweep_with_names(9);
		for (int host = 2; host <= HOSTS + 1; host++)
			fake_do("describe node%04d node%04d", host, host);
		sweep_with_names(90);
	}
	assert_count_in(NOTIFIED, "raised", 2);
}

LOGIC_TEST(each_kind_of_stand_in_keeps_the_name)
{
	FOR_CASES (description, "MT4129 ConnectX7   Mellanox Technologies",
		   "localhost HCA-1", "localhost.localdomain mlx5_0",
		   "(none) mlx5_0", "localhost", "HCA-1") {
		build_gpu_site();
		watch_gpu_site(10);
		reboot_as("gpu15", *description);
		assert_has(port_at("leaf3:3"), "peer=gpu15 up=1");
	}
}

LOGIC_TEST(a_name_is_kept_across_a_restart)
{
	build_gpu_site();
	start_with_state(QUIET);
	sweeps(4, 10);
	reboot_as("gpu15", FACTORY);
	stop_agent();
	fake_do("describe gpu16 " FACTORY);
	start_with_state(QUIET);
	sweeps(2, 10);
	assert_has(port_at("leaf3:3"), "peer=gpu15");
	assert_has(port_at("leaf3:4"), "peer=gpu16");
}

LOGIC_TEST(a_real_rename_takes_effect)
{
	build_gpu_site();
	watch_gpu_site(10);
	reboot_as("gpu15", FACTORY);
	fake_do("describe gpu15 login1");
	sweeps(2, 10);
	assert_has(port_at("leaf3:3"), "peer=login1");
	reboot_as("gpu15", "localhost7");
	assert_has(port_at("leaf3:3"), "peer=localhost7");
	fake_do("describe gpu15 login2");
	sweep_for(620, 10);
	assert_has(port_at("leaf3:3"), "peer=login2");
}

LOGIC_TEST(a_new_host_gets_its_name_soon_and_without_a_discovery)
{
	build_gpu_site();
	fake_do("describe gpu15 " FACTORY);
	start(QUIET " --mute @gpu15");
	sweep_for(60, 1);
	count_from_now();
	assert_string_equal(text(port_at("leaf3:3"), "peer"), FACTORY);
	fake_do("describe gpu15 gpu15");
	sweep_for(16, 1);
	assert_has(port_at("leaf3:3"), "peer=gpu15");
	assert_has(one("ib_collector"), "mutes_unmatched=0");
	assert_in_range(name_requests, 1, 3);
	count_from_now();
	sweep_for(300, 10);
	assert_int_equal(name_requests + discoveries, 0);
}

LOGIC_TEST(a_host_of_planes_is_asked_once_by_directed_route)
{
	build_chassis_tree(4, 0);
	fake_do("describe host4 " FACTORY);
	start(" ");
	sweep();
	count_from_now();
	sweep_for(15, 1);
	assert_int_equal(name_requests, 1);
	fake_do("describe host4 host4");
	sweep_for(10, 1);
	assert_has(port_at("leaf2/U1:2"), "peer=host4");
}

LOGIC_TEST(a_host_that_never_sets_a_name_is_not_asked_for_ever)
{
	build_gpu_site();
	fake_do("describe gpu15 " FACTORY);
	count_from_now();
	watch_gpu_site(1);
	sweep_for(1000, 1);
	assert_in_range(name_requests, 10, 20);
	count_from_now();
	sweep_for(7200, 60);
	assert_int_equal(name_requests, 0);

	reboot_as("gpu15", FACTORY);
	fake_do("describe gpu15 gpu15");
	sweeps(2, 10);
	assert_has(port_at("leaf3:3"), "peer=gpu15");
}

static unsigned stolen;

/* The LIDs change hands in the middle of a sweep. */
static int swap_lids(const struct ibs_route *route, const uint8_t *mad)
{
	if (mad[1] == 0x01 && !mad[16] && mad[17] == 0x10 && !stolen++) {
		fake_do("lid gpu15 900");
		fake_do("lid gpu16 %u", route->lid);
	}
	return 0;
}

LOGIC_TEST(a_name_is_not_taken_from_whoever_has_the_lid_now)
{
	build_gpu_site();
	fake_do("describe gpu15 " FACTORY);
	stolen = 0;
	fake_taps.request = swap_lids;
	start(QUIET);
	for (int i = 0; i < 30; i++) {
		sweep();
		assert_string_equal(text(port_at("leaf3:3"), "peer"), FACTORY);
	}
	assert_true(stolen);
}

static void judge_twins(const char *description)
{
	managed_tree();
	fake_do("describe node0006 %s", description);
	fake_do("describe node0007 %s", description);
	fake_do("guid node0006 0x0002c90300100000");
	judge("--wait-tick-bytes 8");
}

LOGIC_TEST(a_link_to_one_of_two_namesakes_gives_its_guid)
{
	judge_twins(FACTORY);
	fake_do("unlink node0006");
	finds(HOST_DOWN);
	assert_says("The link from leaf02 port 2 to " FACTORY
		    " port 1 (0x0002c90300100000) is down");
	assert_string_equal(text(the_finding(), "peer"), FACTORY);
}

LOGIC_TEST(a_host_among_namesakes_is_given_by_guid_and_switch_port)
{
	judge_twins("ubuntu");
	fake_do("sm node0006 standby");
	fake_do("sm leaf01 none");
	fake_do("sm node0001 none");
	sweep_for(700, 10);
	assert_says("the one on ubuntu (0x0002c90300100000 on leaf02 port 2)");
}

LOGIC_TEST(a_switch_among_namesakes_is_given_by_guid)
{
	managed_tree();
	fake_do("describe spine01 Quantum Mellanox Technologies");
	fake_do("describe spine02 Quantum Mellanox Technologies");
	fake_do("guid spine02 0x0002c90300100000");
	judge("");
	fake_do("unlink spine02");
	sweeps(5, 1);
	assert_says("The switch Quantum Mellanox Technologies "
		    "(0x0002c90300100000) has lost all its links");
	assert_string_equal(text(the_finding(), "node"),
			    "Quantum Mellanox Technologies");
}

LOGIC_TEST(a_wave_of_hosts_without_names_gives_guids_and_switch_ports)
{
	FOR_CASES (description, FACTORY, "localhost mlx5_0") {
		build_gpu_site();
		fake_do("guid gpu13 0x0002c90300100000");
		for (int host = 13; host <= 24; host++)
			fake_do("describe gpu%d %s", host, *description);
		watch_gpu_site(10);
		for (int host = 13; host <= 24; host++)
			fake_do("unlink gpu%d", host);
		SWEEP_UNTIL(count("ib_event kind=hosts_down"));
		assert_contains(
			text(one("ib_event kind=hosts_down"), "message"),
			"12 hosts went down together (0x0002c90300100000 on "
			"leaf3 port 1, 0x");
	}
}
