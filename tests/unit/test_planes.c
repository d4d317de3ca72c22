/* The planes of one XDR port, which ibsim cannot give a common GUID and LID. */
#include "analysis/topology/replace_graph.h"
#include "analysis/track/reachability.h"
#include "options/parse.h"
#include "source/mad/smp.h"
#include "source/probes/managers.h"
#include "unit.h"

#define PLANES 4

static struct ibs_fabric fabric;

/* A host with a subnet manager, seen from a switch. Its port 1 is down. */
static void adopt_host(uint64_t port_guid_step)
{
	struct ibs_node node = { .guid = 0x10, .port_count = PLANES };
	struct ibs_graph *graph = ibs_graph_create();
	struct ibs_options options = { 0 };

	assert_int_equal(ibs_graph_add_node(graph, &node, NULL), 0);
	node.guid = 0x20;
	node.type = IBS_HCA;
	assert_int_equal(ibs_graph_add_node(graph, &node, NULL), 1);
	for (uint32_t i = 0; i < PLANES; i++) {
		struct ibs_port *own = &graph->ports[i], *host = own + PLANES;

		own->address = (struct ibs_address){ 0x10, .lid = 1 };
		host->address = (struct ibs_address){ 0x20 + i * port_guid_step,
						      IBS_CAP_IS_SM, .lid = 2 };
		own->link.state = host->link.state =
			i ? IBS_STATE_ACTIVE : IBS_STATE_DOWN;
		assert_int_equal(ibs_graph_connect(graph, i, i + PLANES), 0);
	}
	graph->local_port = 1;
	assert_int_equal(
		ibs_fabric_replace_graph(&fabric, graph, 1, NULL, &options), 0);
	ibs_reachability_update(&fabric);
	ibs_probe_list_managers(&fabric);
}

static unsigned duplicates(void)
{
	unsigned count = 0;

	for (uint32_t i = 0; i < fabric.target_count; i++)
		count += fabric.targets[i].same_lid != IBS_NONE;
	return count;
}

TEST(planes_share_a_lid_and_a_manager)
{
	adopt_host(0);
	assert_int_equal(duplicates(), 0);
	assert_int_equal(fabric.manager_count, 1);
	assert_true(fabric.targets[fabric.managers[0].target].track.routable);
	ibs_fabric_release(&fabric);
}

TEST(ports_with_guids_of_their_own_share_neither)
{
	adopt_host(1);
	assert_int_equal(duplicates(), PLANES - 1);
	assert_int_equal(fabric.manager_count, PLANES);
	ibs_fabric_release(&fabric);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(planes_share_a_lid_and_a_manager),
		cmocka_unit_test(ports_with_guids_of_their_own_share_neither),
	};

	return cmocka_run_group_tests_name("planes", tests, NULL, NULL);
}
