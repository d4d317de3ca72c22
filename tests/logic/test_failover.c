/* Subnet managers that restart, hand over, or are hard to hear. */
#include "../fake/fabric.h"
#include "gpu_site.h"
#include "state.h"

#define MISSING "sm_missing critical"

static const double intervals_s[] = { 1, 10, 30, 60 };

#define FOR_INTERVALS(each) \
	for (const double *each = intervals_s; each < intervals_s + 4; each++)

/* As opensm -r does to every @step-th node: each gets the LID of another. */
static void reassign_lids(unsigned shift, unsigned first_lid, unsigned step)
{
	for (unsigned i = 0; i < fake->node_count; i += step)
		fake_do("lid %s %u", fake->nodes[i].name,
			first_lid + (i + shift) % fake->node_count);
}

static uint16_t lid_of(const char *node)
{
	return fake_addressed(fake_port(node))->lid;
}

LOGIC_TEST(a_failover_that_reassigns_lids_is_one_event)
{
	FOR_INTERVALS(interval_s)
	{
		for (unsigned shift = 0; shift < 45; shift++) {
			build_gpu_site();
			watch_gpu_site(*interval_s);
			fake_do("sm gpu02 none");
			sweeps(shift % 3 && *interval_s < 60, *interval_s);
			reassign_lids(shift, shift % 5 ? 1 : 100, 1);
			fake_do("sm gpu20 master");
			fake_do("route");
			sweep_for(130, *interval_s);
			assert_raised("sm_changed warning gpu20:1");
			assert_has(one("ib_sm"), "node=gpu20 state=3 lid=%u",
				   lid_of("gpu20"));
		}
	}
}

/* Old and new LIDs stand side by side, and then the routes lag behind. */
LOGIC_TEST(a_slow_reassignment_of_lids_is_one_event)
{
	for (unsigned shift = 1; shift < 45; shift += 4) {
		build_gpu_site();
		watch_gpu_site(1);
		fake_do("sm gpu02 none");
		sweeps(35, 1);
		reassign_lids(shift, 1, 2);
		fake_do("sm gpu20 master");
		sweep_for(15, 1);
		reassign_lids(shift, 1, 1);
		fake_do("sm gpu20 master");
		sweep_for(10, 1);
		fake_do("route");
		sweep_for(100, 1);
		assert_raised("sm_changed warning gpu20:1");
	}
}

LOGIC_TEST(a_master_at_the_lid_of_a_standby_is_not_taken_for_it)
{
	build_gpu_site();
	fake_do("sm gpu09 standby");
	watch_gpu_site(1);

	unsigned standby = lid_of("gpu09"), master = lid_of("gpu20");

	fake_do("sm gpu02 none");
	fake_do("lid gpu09 %u", master);
	fake_do("lid gpu20 %u", standby);
	fake_do("sm gpu20 master");
	fake_do("route");
	sweeps(90, 1);
	assert_raised("sm_changed warning gpu20:1");
}

LOGIC_TEST(a_link_that_waits_for_the_next_master_is_no_fault)
{
	build_gpu_site();
	fake_do("node hca late");
	watch_gpu_site(1);
	fake_do("sm gpu02 none");
	fake_do("cable leaf3:10 late unrouted");
	sweep_for(50, 1);
	fake_do("sm gpu20 master");
	sweeps(3, 1);
	fake_do("route");
	sweeps(60, 1);
	assert_raised("sm_changed warning gpu20:1");
}

LOGIC_TEST(a_master_that_does_not_claim_to_be_one_is_found_at_the_sm_lid)
{
	build_gpu_site();
	fake_do("patch gpu02 23 0x2 0");
	watch_gpu_site(1);
	sweeps(100, 1);
	assert_raised(NONE);
	assert_has(one("ib_sm"), "node=gpu02 state=3");

	fake_do("sm gpu02 none");
	sweep_for(65, 1);
	assert_findings(MISSING);
	assert_int_equal(count("ib_sm"), 0);
	fake_do("sm gpu02 master");
	sweep_for(80, 1);
	assert_findings(NONE);
}

LOGIC_TEST(a_master_that_no_discovery_has_seen_is_not_missing)
{
	build_gpu_site();
	fake_do("node hca newcomer");
	watch_gpu_site(1);
	fake_do("helper fails");
	fake_do("sm gpu02 none");
	fake_do("cable leaf3:10 newcomer");
	fake_do("sm newcomer master");
	sweeps(200, 1);
	assert_raised(NONE);
	fake_do("helper works");
	sweeps(20, 1);
	assert_raised("sm_changed warning newcomer:1");
}

LOGIC_TEST(a_lone_manager_has_time_to_restart)
{
	FOR_INTERVALS(interval_s)
	{
		build_gpu_site();
		watch_gpu_site(*interval_s);
		fake_do("sm gpu02 none");
		sweep_for(IBS_MAX(55 - *interval_s, 1), *interval_s);
		fake_do("sm gpu02 master");
		sweep_for(120, *interval_s);
		assert_raised(NONE);
	}
}

LOGIC_TEST(a_manager_that_stays_dead_is_found_within_two_minutes)
{
	FOR_INTERVALS(interval_s)
	{
		build_gpu_site();
		watch_gpu_site(*interval_s);
		fake_do("sm gpu02 none");
		sweep_for(*interval_s > 1 ? 60 + *interval_s : 65, *interval_s);
		assert_findings(MISSING);
		sweep_for(600, *interval_s);
		assert_raised(MISSING);
		assert_cleared(NONE);
	}
}

LOGIC_TEST(an_agent_that_restarts_with_the_manager_waits_for_it)
{
	build_gpu_site();
	start_with_state("--mute sm_no_standby");
	settle();
	stop_agent();
	fake_do("sm gpu02 none");
	fake_do("wait 300");
	start_with_state("--mute sm_no_standby");
	sweep_for(40, 1);
	assert_raised(NONE);
	start_with_state("--mute sm_no_standby");
	sweep_for(25, 1);
	assert_raised(MISSING);
}

LOGIC_TEST(two_sweeps_find_that_a_fabric_has_no_manager)
{
	build_gpu_site();
	fake_do("sm gpu02 none");
	start("%s", "");
	sweeps(2, 1);
	assert_findings(MISSING);
}

LOGIC_TEST(a_dead_manager_is_asked_for_only_now_and_then)
{
	build_gpu_site();
	fake_do("sm gpu02 none");
	watch_gpu_site(1);
	world->stats.smp[SMP_SM_INFO] = 0;
	sweep_for(100, 1);
	assert_in_range(world->stats.smp[SMP_SM_INFO], 1, 11);
}

LOGIC_TEST(lost_requests_do_not_make_a_master_missing_in_two_sweeps)
{
	for (int seed = 1; seed <= 300; seed++) {
		new_world();
		managed_tree();
		fake_do("seed %d", seed);
		fake_do("loss 0.5");
		start("%s", "");
		sweeps(2, 1);
		assert_count_in(RAISED, "sm_missing", 0);
	}
}

LOGIC_TEST(lost_requests_change_nothing_about_the_managers)
{
	static const char *const second[] = { "standby", "master" };

	for (int i = 0; i < 2; i++) {
		new_world();
		managed_tree();
		fake_do("sm leaf01 %s", second[i]);
		start("%s", "");
		fake_do("loss 0.3");
		sweeps(3000, 60);
		assert_count_in(RAISED, "sm_multiple_masters", i);
		assert_count_in(RAISED, "sm_", i);
	}
}
