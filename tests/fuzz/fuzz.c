#include "fuzz.h"

#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/shape.h"

void fuzz_take(struct fuzz_input *input, void *to, size_t size)
{
	size_t count = IBS_MIN(size, input->size);

	memset(to, 0, size);
	if (!count)
		return;
	memcpy(to, input->data, count);
	input->data += count;
	input->size -= count;
}

uint8_t fuzz_byte(struct fuzz_input *input)
{
	uint8_t byte;

	fuzz_take(input, &byte, 1);
	return byte;
}

bool fuzz_line(struct fuzz_input *input, char *to, size_t size)
{
	if (!input->size)
		return false;

	const uint8_t *end = memchr(input->data, '\n', input->size);
	size_t length = end ? (size_t)(end - input->data) : input->size;
	size_t kept = IBS_MIN(length, size - 1);

	memcpy(to, input->data, kept);
	to[kept] = '\0';
	input->data += length + (end != NULL);
	input->size -= length + (end != NULL);
	return true;
}

static void cable(struct ibs_graph *graph, uint32_t a, unsigned a_number,
		  uint32_t b, unsigned b_number)
{
	static const struct ibs_link link = {
		IBS_STATE_ACTIVE, IBS_PHYS_LINK_UP, { 4, IBS_QDR },
		IBS_BIT(4),	  IBS_BIT(IBS_QDR),
	};

	a = ibs_graph_port(graph, a, a_number);
	b = ibs_graph_port(graph, b, b_number);
	REQUIRE(!ibs_graph_connect(graph, a, b));
	graph->ports[a].link = graph->ports[b].link = link;
}

struct ibs_graph *fuzz_fabric(unsigned changes)
{
	struct ibs_graph *graph = ibs_graph_create();

	REQUIRE(graph);
	for (int n = 0; n < 5; n++) {
		struct ibs_node node = {
			.guid = 0x10 * (n + 1) + (n == 2 && (changes & 1)),
			.device_id = n < 2 ? 0xd2f0 : 0x101b,
			.port_count = n < 2 ? 4 + (changes >> 1 & 1) : 1,
			.type = n < 2 ? IBS_SWITCH : IBS_HCA,
			.description = "a node",
		};

		REQUIRE(ibs_graph_add_node(graph, &node, NULL) == n);
	}
	for (uint32_t i = 0; i < graph->port_count; i++) {
		uint32_t n = graph->ports[i].node;

		graph->ports[i].link.state = IBS_STATE_DOWN;
		graph->ports[i].address = (struct ibs_address){
			.port_guid = graph->nodes[n].guid,
			.capabilities = n == 3 ? 0x2 : 0, /* IsSM */
			.lid = n == 2 && (changes & 4) ? changes >> 6 : n + 1,
		};
	}
	cable(graph, 0, 3, 1, 3);
	if (!(changes & 8))
		cable(graph, 0, 4, 1, 4);
	if (!(changes & 16))
		cable(graph, 2, 1, changes & 32 ? 0 : 1, 2);
	cable(graph, 3, 1, 1, 1);
	cable(graph, 4, 1, 0, 1);
	graph->local_port = graph->port_count - 1;
	return graph;
}

/* Well-formed UTF-8 by Unicode's table of byte ranges, and no control code. */
void fuzz_check_text(const char *text)
{
	for (const uint8_t *at = (const uint8_t *)text; *at;) {
		uint8_t lead = *at++, low = 0x80, high = 0xbf;
		int more = (lead >= 0xc2) + (lead >= 0xe0) + (lead >= 0xf0);

		REQUIRE(more ? lead <= 0xf4 : lead >= ' ' && lead < 0x7f);
		if (lead == 0xc2 || lead == 0xe0)
			low = 0xa0;
		if (lead == 0xf0)
			low = 0x90;
		if (lead == 0xed || lead == 0xf4)
			high = lead == 0xed ? 0x9f : 0x8f;
		for (; more--; at++, low = 0x80, high = 0xbf)
			REQUIRE(*at >= low && *at <= high);
	}
}

void fuzz_check_error(int rc, const struct ibs_error *err)
{
	REQUIRE(rc < 0 && rc != -ENOMEM);
	REQUIRE(*err->text && memchr(err->text, 0, sizeof(err->text)));
}

static void check_log(void *context, enum ibs_log_level level, const char *line)
{
	REQUIRE(!context && level <= IBS_LOG_DEBUG && *line);
	fuzz_check_text(line);
}

const struct ibs_hooks fuzz_hooks = { .log = check_log };

void fuzz_check_graph(const struct ibs_graph *graph)
{
	struct ibs_shape shape = { 0 };
	struct ibs_cabling cabling = { 0 };
	uint32_t port = 0;

	for (uint32_t i = 0; i < graph->node_count; i++) {
		const struct ibs_node *node = &graph->nodes[i];

		REQUIRE(ibs_graph_find(graph, node->guid) == i);
		REQUIRE(node->type < IBS_NODE_TYPE_COUNT);
		REQUIRE(node->first_port == port);
		fuzz_check_text(node->description);
		for (unsigned n = 1; n <= node->port_count; n++, port++) {
			const struct ibs_port *end = &graph->ports[port];

			REQUIRE(end->node == i && end->number == n);
			REQUIRE(end->link.mode.speed < IBS_SPEED_COUNT);
			REQUIRE(end->peer == IBS_NONE ||
				(end->peer < graph->port_count &&
				 graph->ports[end->peer].peer == port));
		}
	}
	REQUIRE(port == graph->port_count);
	REQUIRE(graph->local_port == IBS_NONE || graph->local_port < port);
	REQUIRE(!ibs_shape_find(graph, NULL, &shape));
	REQUIRE(!ibs_cabling_compare(graph, graph, &cabling));
	REQUIRE(cabling.count == 0);
	ibs_shape_release(&shape);
	ibs_cabling_release(&cabling);
}
