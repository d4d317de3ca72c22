#include <stdio.h>
#include <string.h>

#include "source/files/topology_file.h"
#include "unit.h"

#define SIZE 4096

static const char plain[] =
	"# Initiated from node 00000000000000b0 port 00000000000000b2\n"
	"\n"
	"vendid=0x2c9\n"
	"devid=0xd2f0\n"
	"sysimgguid=0xa9\n"
	"switchguid=0xa0(a1)\n"
	"Switch\t8 \"S-00000000000000a0\"\t\t"
	"# \"a \"lid 9\" #1\" enhanced port 0 lid 5 lmc 0\n"
	"[3]\t\"H-00000000000000b0\"[1](b1) \t\t# \"1xSDR\" lid 6 2xHDR\n"
	"[4]\t\"H-00000000000000b0\"[2](b2) \t\t# \"1xSDR\" lid 8 4xFDR10\n"
	"\n"
	"caguid=0xb0\n"
	"Ca\t2 \"H-00000000000000b0\"\t\t# \"1xSDR\"\n"
	"[1](b1) \t\"S-00000000000000a0\"[3]\t\t"
	"# lid 6 lmc 1 \"a \"lid 9\" #1\" lid 5 2xHDR\n"
	"[2](b2) \t\"S-00000000000000a0\"[4]\t\t"
	"# lid 8 lmc 1 \"a \"lid 9\" #1\" lid 5 4xFDR10\n";

/* Parses the text above, with every @old in it made @new. */
static int parse_with(const char *old, const char *new,
		      struct ibs_graph **graph, struct ibs_error *err)
{
	char text[SIZE];
	size_t used = 0;

	assert_non_null(strstr(plain, old));
	for (const char *at = plain; *at;) {
		if (strncmp(at, old, strlen(old)) != 0) {
			text[used++] = *at++;
			continue;
		}
		used += (size_t)snprintf(text + used, SIZE - used, "%s", new);
		assert_true(used < SIZE);
		at += strlen(old);
	}
	return ibs_topology_parse("f", text, used, graph, err);
}

static void check_graph(const struct ibs_graph *graph)
{
	const struct ibs_node *nodes = graph->nodes;
	const struct ibs_port *ports = graph->ports;

	assert_int_equal(graph->node_count, 2);
	assert_int_equal(nodes[0].guid, 0xa0);
	assert_int_equal(nodes[0].system_guid, 0xa9);
	assert_int_equal(nodes[0].vendor_id, 0x2c9);
	assert_int_equal(nodes[0].device_id, 0xd2f0);
	assert_string_equal(nodes[0].description, "a \"lid 9\" #1");
	assert_int_equal(nodes[1].type, IBS_HCA);
	assert_int_equal(nodes[1].device_id, 0);
	assert_int_equal(ports[0].peer, IBS_NONE);
	assert_int_equal(ports[0].address.lid, 5);
	assert_int_equal(ports[2].address.port_guid, 0xa1);
	assert_int_equal(ports[2].peer, 8);
	assert_int_equal(ports[2].link.state, IBS_STATE_ACTIVE);
	assert_int_equal(ports[2].link.mode.width, 2);
	assert_int_equal(ports[2].link.mode.speed, IBS_HDR);
	assert_int_equal(ports[9].peer, 3);
	assert_int_equal(ports[9].link.mode.speed, IBS_FDR10);
	assert_int_equal(ports[9].address.port_guid, 0xb2);
	assert_int_equal(ports[9].address.lid, 8);
	assert_int_equal(ports[9].address.lmc, 1);
	assert_int_equal(graph->local_port, 9);
}

TEST(every_form_gives_the_same_graph)
{
	static const char *const forms[][2] = {
		{ "\n", "\n" },
		{ "\n", "\r\n" },
		{ "\n", "\r" },
		{ "\n", "  \033[0m\r\r\n\n\033[?2004l\r" },
		{ "\t", " " },
		{ "\t", "" },
		{ "\n", "\nmgmt01: " },
		{ "\n", "\n[12:00:01] > " },
		{ "\n", "\nibwarn: [4711] mad_rpc: failed\n[1] 4711\n" },
		{ "# Init", "\xef\xbb\xbf# Init" },
		{ "# Init",
		  "Switch 7 is down!\n[a@b ~]# ibnetdiscover\n# Init" },
		{ "\nvendid", "\nChassis 1 (guid 0xa9)\n# Line Nodes\nvendid" },
		{ "0xa9\n", "0xa9\t\t# Chassis 1\n" },
		{ "[3]", "[3][ext 12]" },
		{ "[3]", "[3](1/2/1)" },
		{ "[3]", "[3](3)" },
		{ "[2]", "[2](1/1/2)" },
		{ "2xHDR", "2Xhdr s=4 w=16 v=4" },
		{ "lid 5 4xFDR10", "lid 5 4xQDR" },
		{ "lid 6 2xHDR", "lid 6 2x???" },
		{ "Ca\t", "HCA " },
		{ "00000000000000b0", "B0" },
		{ "\n[3]", "\n#[1] \"H-00000000000000c0\"[1]\n[3]" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++) {
		struct ibs_graph *graph;
		struct ibs_error err;

		if (parse_with(forms[i][0], forms[i][1], &graph, &err))
			fail_msg("form %zu: %s", i, err.text);
		check_graph(graph);
		ibs_graph_destroy(graph);
	}
}

TEST(a_contradiction_is_refused_with_its_line)
{
	static const char *const faults[][3] = {
		{ "a0\"[3]", "a0\"[4]", "f:8: the cable leads to port 1" },
		{ "b0\"[1]", "c0\"[1]", "f:8: the cable leads to node" },
		{ "\n[4]", "\n[3]", "f:9: port 3 is on line 8 too" },
		{ "\n[4]", "\n[9]", "f:9: node 0x00000000000000a0 has ports" },
		{ "lid 5 2xHDR", "lid 5 1xHDR", "f:13: this link is 1X HDR" },
		{ "caguid=0xb0", "caguid=0xb1", "f:12: this is node" },
		{ "caguid=0xb0", "Switch 8 \"S-a0\"", "f:11: node 0x0" },
		{ "Ca\t2", "Ca\t258", "f:12: a node has at most 254" },
		{ "Ca\t2", "Switch 2", "f:12: cannot read" },
		{ "Ca\t2", "#", "f:13: a port with no" },
		{ "[3]\t\"H", "[3]\t\"S", "f:8: node 0x00000000000000b0 is" },
		{ "\"", "", "f:3: no node follows" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++) {
		struct ibs_graph *graph = NULL;
		struct ibs_error err = { "" };

		parse_with(faults[i][0], faults[i][1], &graph, &err);
		if (graph ||
		    strncmp(err.text, faults[i][2], strlen(faults[i][2])) != 0)
			fail_msg("fault %zu: %s", i, err.text);
	}
}

TEST(a_file_cut_anywhere_is_refused)
{
	struct ibs_graph *graph = NULL;
	size_t size = 0;

	for (; size < strlen(plain) - 1; size++)
		assert_int_equal(
			ibs_topology_parse("f", plain, size, &graph, NULL),
			-EINVAL);
	/* All but the last newline is the whole. */
	assert_int_equal(ibs_topology_parse("f", plain, size, &graph, NULL), 0);
	check_graph(graph);
	ibs_graph_destroy(graph);
}

TEST(whatever_survives_damage_has_two_ends_to_each_cable)
{
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		struct ibs_graph *graph;
		char text[sizeof(plain)];

		memcpy(text, plain, sizeof(text));
		for (int i = 0; i < 3; i++)
			text[unit_random(&seed) % sizeof(text)] =
				plain[unit_random(&seed) % sizeof(text)];
		if (ibs_topology_parse("f", text, sizeof(text), &graph, NULL))
			continue;
		for (uint32_t port = 0; port < graph->port_count; port++) {
			uint32_t peer = graph->ports[port].peer;

			assert_int_equal(ibs_link_up(&graph->ports[port].link),
					 peer != IBS_NONE);
			assert_true(peer == IBS_NONE ||
				    graph->ports[peer].peer == port);
		}
		ibs_graph_destroy(graph);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_gives_the_same_graph),
		cmocka_unit_test(a_contradiction_is_refused_with_its_line),
		cmocka_unit_test(a_file_cut_anywhere_is_refused),
		cmocka_unit_test(
			whatever_survives_damage_has_two_ends_to_each_cable),
	};

	return cmocka_run_group_tests_name("topology_file", tests, NULL, NULL);
}
