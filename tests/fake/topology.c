/* Whole fabrics: generated, read from a topology text, and written as one. */
#include <inttypes.h>
#include <string.h>

#include "fabric.h"
#include "source/files/plan_file.h"

static struct fake_node *add_numbered(enum ibs_node_type type, const char *role,
				      unsigned number, unsigned ports)
{
	char name[32];

	snprintf(name, sizeof(name), "%s%0*u", role, type == IBS_HCA ? 4 : 2,
		 number + 1);
	return fake_add_node(type, name, ports);
}

/* The two tiers of fat_tree() in ../support/topologies.py, with its GUIDs. */
void fake_build_tree(unsigned hosts, unsigned radix)
{
	struct fake_node *leaves = &fake->nodes[fake->node_count];
	unsigned half = radix / 2, leaf_count = (hosts + half - 1) / half;
	unsigned spine_count = 2;

	for (unsigned i = 0; i < leaf_count; i++)
		add_numbered(IBS_SWITCH, "leaf", i, radix);
	for (unsigned i = 0; i < hosts; i++)
		fake_cable(&leaves[i / half].ports[i % half + 1],
			   &add_numbered(IBS_HCA, "node", i, 1)->ports[1]);
	while (spine_count < half &&
	       (half % spine_count || leaf_count * half / spine_count > radix))
		spine_count++;

	unsigned each = half / spine_count;

	if (leaf_count * each > radix)
		fake_die("%u hosts do not fit in two tiers", hosts);
	for (unsigned s = 0; s < spine_count; s++) {
		struct fake_node *spine =
			add_numbered(IBS_SWITCH, "spine", s, radix);

		for (unsigned i = 0; i < leaf_count * each; i++)
			fake_cable(&spine->ports[i + 1],
				   &leaves[i / each].ports[half + 1 + s * each +
							   i % each]);
	}
}

/* A node's name is its description. */
void fake_load(const char *path)
{
	struct fake_node *nodes = &fake->nodes[fake->node_count];
	struct ibs_plan plan;
	struct ibs_error err;

	if (ibs_plan_load(path, &plan, &err))
		die(err.text);

	struct ibs_graph *graph = plan.dump;

	if (!graph)
		die("the fake takes a dump, not a sheet");
	for (uint32_t i = 0; i < graph->node_count; i++) {
		const struct ibs_node *from = &graph->nodes[i];
		struct fake_node *node = fake_add_node(
			from->type, from->description, from->port_count);

		node->guid = node->model->guid = from->guid;
		node->system_guid = from->system_guid;
		node->device_id = from->device_id;
	}
	for (uint32_t i = 0; i < graph->port_count; i++) {
		const struct ibs_port *own = &graph->ports[i];
		struct fake_port *port = &nodes[own->node].ports[own->number];

		if (own->peer == IBS_NONE)
			continue;

		const struct ibs_port *peer = &graph->ports[own->peer];

		fake_cable(port, &nodes[peer->node].ports[peer->number]);
		port->mode = port->best = (struct fake_mode){
			own->link.mode.width,
			fake_speed(ibs_speed_name(own->link.mode.speed)),
		};
		fake_link_changed(port);
		if (i == graph->local_port)
			fake->local = port;
	}
	ibs_graph_destroy(graph);
}

static const struct {
	const char *word, *prefix;
} syntax[] = {
	[IBS_SWITCH] = { "Switch", "S" },
	[IBS_HCA] = { "Ca", "H" },
	[IBS_ROUTER] = { "Rt", "R" },
	[IBS_SHARP] = { "Ca", "H" },
};

static void save_node(FILE *to, const struct fake_node *node, bool design)
{
	bool begun = false;

	for (unsigned n = 1; n <= node->port_count; n++) {
		const struct fake_port *port = &node->ports[n];
		struct fake_mode mode = design ? port->best : port->mode;

		if (design ? !port->peer : fake_state(port) == IBS_STATE_DOWN)
			continue;
		if (!begun)
			fprintf(to,
				"\ndevid=%#x\nsysimgguid=%#" PRIx64
				"\n%s %u \"%s-%016" PRIx64 "\" # \"%.64s\"\n",
				node->device_id, node->system_guid,
				syntax[node->type].word, node->port_count,
				syntax[node->type].prefix, node->guid,
				node->model->description);
		begun = true;
		fprintf(to, "[%u] \"%s-%016" PRIx64 "\"[%u] # \"\" %ux%s\n", n,
			syntax[port->peer->node->type].prefix,
			port->peer->node->guid, port->peer->number, mode.width,
			fake_speed_name(mode.speed));
	}
}

void fake_save(FILE *to, bool design)
{
	for (unsigned i = 0; i < fake->node_count; i++)
		save_node(to, &fake->nodes[i], design);
}
