/* M_Keys per port, at the protection level where a Get needs them. */
#include <inttypes.h>

#include "../fake/fabric.h"
#include "collect/watched_files.h"
#include "ports.h"

/* Every key begins so. */
#define SECRET "5ec2e7"
#define KEYED "--mkey-file guid2mkey --detail full"

static uint64_t key_of(const struct fake_port *port, unsigned era)
{
	return UINT64_C(0x5ec2e70000000000) + ((uint64_t)era << 32) +
	       (uint32_t)fake_port_guid(port);
}

static void protect_ports(unsigned era)
{
	for (unsigned i = 0; i < fake->port_count; i++)
		fake_model_port(&fake->ports[i])->m_key =
			key_of(&fake->ports[i], era);
}

static void write_guid2mkey(unsigned era)
{
	FILE *file = fopen("new", "w");

	for (struct fake_port *port = fake->ports;
	     port < fake->ports + fake->port_count; port++)
		if (port->peer)
			fprintf(file, "0x%016" PRIx64 " 0x%016" PRIx64 "\n\n",
				fake_port_guid(port), key_of(port, era));
	fclose(file);
	assert_int_equal(rename("new", "guid2mkey"), 0);
}

static void write_neighbors(void)
{
	FILE *file = fopen("neighbors", "w");

	for (struct fake_port *port = fake->ports;
	     port < fake->ports + fake->port_count; port++)
		if (port->peer)
			fprintf(file,
				"0x%016" PRIx64 ":%u 0x%016" PRIx64 ":%u\n\n",
				fake_port_guid(port), port->number,
				fake_port_guid(port->peer), port->peer->number);
	fclose(file);
}

/* What a subnet manager does. Each @era has other keys. */
static void manage(unsigned era)
{
	protect_ports(era);
	write_guid2mkey(era);
	write_neighbors();
}

/* Requests that a port has turned away since the last call. */
static uint64_t violations(void)
{
	uint64_t seen = world->stats.misaddressed;

	world->stats.misaddressed = 0;
	return seen;
}

static unsigned discoveries;

static void count_discovery(void)
{
	discoveries++;
}

LOGIC_TEST(each_port_gets_its_own_m_key_by_lid_and_by_directed_route)
{
	static const char *const speeds[] = { "HDR", "XDR" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(speeds); i++) {
		new_world();
		fake_do("speed %s", speeds[i]);
		fake_do(SMALL_TREE);
		fake_do("node hca twin 2");
		fake_do("cable spine01:8 twin:1");
		fake_do("cable spine02:8 twin:2");
		fake_do("design twin:2 4 FDR10");
		manage(0);
		watch(KEYED);
		sweep();
		assert_has(port_at("twin:2"), "speed=FDR10");
		sweeps(70, 1);
		assert_whole_fabric();
		fake_do("unlink leaf02:2");
		sweep();
		assert_only_down("leaf02:2");
		assert_logged(SECRET, 0);
	}
}

LOGIC_TEST(a_walk_with_keys_finds_everything_under_loss)
{
	for (unsigned seed = 1; seed <= 20; seed++) {
		new_world();
		fake_do(SMALL_TREE);
		manage(0);
		fake_do("seed %u", seed);
		fake_do("loss 0.05");
		watch(KEYED);
		sweep();
		fake_do("loss 0");
		discoveries = 0;
		fake_taps.discovery = count_discovery;
		sweep();
		assert_whole_fabric();
		assert_int_equal(discoveries, 0);
	}
}

LOGIC_TEST(ports_that_let_anyone_read_need_no_neighbors)
{
	fake_do(SMALL_TREE);
	write_guid2mkey(0);
	watch(KEYED);
	sweep();
	assert_whole_fabric();
	assert_logged("M_Key", 0);
}

LOGIC_TEST(a_node_that_the_files_lack_is_asked_three_times_and_named)
{
	fake_do(SMALL_TREE);
	manage(0);
	fake_do("node hca late");
	fake_do("cable spine01:8 late");
	protect_ports(0);
	discoveries = 0;
	fake_taps.discovery = count_discovery;
	watch(KEYED);
	sweeps(100, 1);
	/* Each waits twice as long as the one before. */
	assert_in_range(discoveries, 1, 8);
	assert_int_equal(violations(), 3 * discoveries);
	assert_logged("W! no M_Key is known for what is cabled to 1 port", 1);
	assert_logged("port 8, and it does not answer without", 1);

	manage(0);
	sweeps(3, 1);
	assert_whole_fabric();
}

LOGIC_TEST(missing_neighbors_are_named_as_the_cause)
{
	fake_do(SMALL_TREE);
	protect_ports(0);
	write_guid2mkey(0);
	discoveries = 0;
	fake_taps.discovery = count_discovery;
	watch(KEYED);
	sweep();
	assert_logged("cannot open neighbors: No such file", 1);
	assert_int_equal(violations(), 3 * discoveries);
}

LOGIC_TEST(an_old_key_for_our_own_port_ends_the_discovery_at_once)
{
	fake_do(SMALL_TREE);
	manage(0);
	protect_ports(1);
	start(KEYED);
	assert_int_not_equal(sweep(), 0);
	assert_contains(last_error(), "may have an old M_Key");
	assert_int_equal(violations(), 3);
}

LOGIC_TEST(new_keys_are_used_at_once_and_a_bad_file_changes_nothing)
{
	fake_do(SMALL_TREE);
	manage(0);
	watch(KEYED " --rediscover 2");
	sweep();
	manage(1);
	sweeps(5, 1);
	assert_whole_fabric();
	fake_do("file guid2mkey 0x0002c90300000010 0x0001 0x0001");
	sweeps(5, 1);
	assert_logged("the previous version stays in force", 1);
	assert_logged("helper failed", 0);
	assert_whole_fabric();
}

/* Until the next discovery a LID gets the key of its former holder. */
LOGIC_TEST(lids_that_move_are_found_again)
{
	fake_do(SMALL_TREE);
	manage(0);
	watch(KEYED);
	sweeps(2, 1);
	fake_reassign_lids();
	sweep();
	assert_true(violations() > 0);
	sweeps(5, 1);
	assert_int_equal(violations(), 0);
	assert_whole_fabric();
}

LOGIC_TEST(only_other_vs_keys_count_as_a_change)
{
	struct ibs_options options = { .vs_key_file = (char[]){ "keys" } };
	const struct ibs_context context = { &options,
					     &(struct ibs_hooks){ 0 } };
	struct ibs_watched_files files = { 0 };

	fake_write("keys", "0x1 0xa\n0x2 0xb\n");
	assert_int_equal(ibs_watched_files_load(&files, &options, NULL), 0);

	uint32_t changes = files.vs_keys.changes;

	fake_write("keys", "0x2 0xb\n\n0x1 0x0a\n");
	assert_true(ibs_watched_files_refresh(&files, &context));
	fake_write("keys", "0x2 0xb\n0x2 0xc\n");
	assert_false(ibs_watched_files_refresh(&files, &context));
	assert_int_equal(files.vs_keys.changes, changes);
	assert_int_equal(ibs_key_of(&files.vs_keys.keys, 1), 0xa);
	fake_write("keys", "0x2 0xb\n");
	assert_true(ibs_watched_files_refresh(&files, &context));
	assert_int_equal(files.vs_keys.changes, changes + 1);
	ibs_watched_files_release(&files);
}
