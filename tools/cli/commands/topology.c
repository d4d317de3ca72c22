/* ibsweep topology: shape, tiers, counts and link speeds. */
#include <stdio.h>
#include <string.h>

#include "../format/json.h"
#include "../format/table.h"
#include "save.h"

struct topology_options {
	char *from, *save;
	bool json, force, slurm;
};

static const struct ibs_option own_options[] = {
	{ IBS_FROM_OPTION(struct topology_options) },
	{ IBS_JSON_OPTION(struct topology_options) },
	{ IBS_OWN_OPTION("save", TEXT, struct topology_options, save), "FILE",
	  NULL,
	  "Save the cabling in ibnetdiscover format (- is standard output)." },
	{ IBS_OWN_OPTION("force", FLAG, struct topology_options, force),
	  .help = "With --save, replace the file although it would lose "
		  "links." },
	{ IBS_OWN_OPTION("slurm", FLAG, struct topology_options, slurm),
	  .help = "Write Slurm's topology.conf to standard output. This does "
		  "not ask Slurm." },
	{ NULL },
};

#define MAX_LANES 12

/* Links that are not down, by mode. */
struct census {
	uint32_t links[IBS_SPEED_COUNT][MAX_LANES + 1];
};

static void take_census(const struct ibs_view *view, struct census *census)
{
	for (uint32_t port = 0; port < view->fabric->graph->port_count;
	     port++) {
		if (!ibs_view_leads(view, port) ||
		    !ibs_counts_as_link(view->fabric->planes,
					view->fabric->graph, port))
			continue;

		struct ibs_link_summary cable =
			ibs_cable_summarize(view->fabric, port);
		struct ibs_mode mode = cable.mode;

		if (cable.state != IBS_STATE_DOWN &&
		    mode.speed < IBS_SPEED_COUNT && mode.width <= MAX_LANES)
			census->links[mode.speed][mode.width]++;
	}
}

/* Steps @mode on to the next slower one in use; begin past the fastest. */
static uint32_t next_mode(const struct census *census, struct ibs_mode *mode)
{
	while (mode->speed || mode->width) {
		if (!mode->width--)
			*mode = (struct ibs_mode){ MAX_LANES, mode->speed - 1 };
		if (census->links[mode->speed][mode->width])
			return census->links[mode->speed][mode->width];
	}
	return 0;
}

/* The most oversubscribed switch of @tier, or NULL. */
static const struct ibs_fabric_node *worst_of(const struct ibs_fabric *fabric,
					      unsigned tier)
{
	const struct ibs_fabric_node *worst = NULL;

	for (uint32_t n = 0; n < fabric->graph->node_count; n++) {
		const struct ibs_fabric_node *node = &fabric->nodes[n];

		if (node->tier == tier &&
		    ibs_chassis_of(fabric->planes, n) == n &&
		    node->oversubscription >
			    (worst ? worst->oversubscription : 0))
			worst = node;
	}
	return worst;
}

static void print_tiers(const struct ibs_fabric *fabric)
{
	char text[IBS_UNITS_SIZE];
	struct ibs_table table;

	putchar('\n');
	ibs_table_begin(&table, "rrrrn",
			"TIER|SWITCHES|OVERSUBSCRIPTION|WORST|AT");
	for (unsigned tier = fabric->shape.tier_count; tier > 0; tier--) {
		const struct ibs_tier *sum = &fabric->shape.tiers[tier - 1];
		const struct ibs_fabric_node *worst = worst_of(fabric, tier);

		ibs_table_add(&table, "%u", tier);
		ibs_table_add(&table, "%u", sum->switches);
		ibs_table_add(&table, "%s",
			      ibs_units_ratio(text, sum->oversubscription));
		ibs_table_add(
			&table, "%s",
			ibs_units_ratio(text,
					worst ? worst->oversubscription : NAN));
		ibs_table_add(&table, "%s", worst ? worst->name : "-");
	}
	ibs_table_end(&table);
	if (fabric->shape.hung)
		printf("%u more switch%s below the leaves.\n",
		       fabric->shape.hung,
		       fabric->shape.hung == 1 ? " hangs" : "es hang");
}

static void print_modes(const struct census *census)
{
	struct ibs_mode mode = { 0, IBS_SPEED_COUNT };
	char text[IBS_UNITS_SIZE];
	struct ibs_table table;
	uint32_t count;

	putchar('\n');
	ibs_table_begin(&table, "lrr", "LINK|RATE|COUNT");
	while ((count = next_mode(census, &mode))) {
		double rate_bps = (double)ibs_mode_rate_bps(mode);

		ibs_table_add(&table, "%s", ibs_mode_text(text, mode));
		ibs_table_add(
			&table, "%s",
			ibs_units_rate(text, rate_bps > 0 ? rate_bps : NAN));
		ibs_table_add(&table, "%u", count);
	}
	ibs_table_end(&table);
}

static void print_text(const struct ibs_fabric *fabric,
		       const struct census *census)
{
	static const char *const titles[] = { "Switches", "HCAs", "Routers",
					      "SHARP nodes" };
	const struct ibs_shape *shape = &fabric->shape;
	char text[IBS_DIMENSIONS_TEXT_SIZE];

	printf("%-18s%s", "Shape", ibs_form_name(shape->form));
	if (shape->tier_count)
		printf(", %u tiers", shape->tier_count);
	if (shape->dimension_count)
		printf(", %s", ibs_shape_dimensions(text, shape));
	putchar('\n');
	if (shape->diameter >= 0)
		printf("%-18s%d hop%s\n", "Diameter", shape->diameter,
		       ibs_plural((uint64_t)shape->diameter));
	if (!isnan(shape->oversubscription))
		printf("%-18s%s at worst\n", "Oversubscription",
		       ibs_units_ratio(text, shape->oversubscription));
	if (fabric->planes)
		printf("%-18s%u\n", "Planes", fabric->planes->most);
	for (int type = 0; type < IBS_NODE_TYPE_COUNT; type++)
		if (fabric->totals.nodes[type] || type <= IBS_HCA)
			printf("%-18s%u\n", titles[type],
			       fabric->totals.nodes[type]);
	printf("%-18s%u", "Links", fabric->totals.links);
	if (fabric->totals.links_down)
		ibs_paint(IBS_INK_RED, ", %u down", fabric->totals.links_down);
	putchar('\n');
	if (shape->tier_count)
		print_tiers(fabric);
	print_modes(census);
}

static void put_modes(struct ibs_json *json, const struct census *census)
{
	struct ibs_mode mode = { 0, IBS_SPEED_COUNT };
	uint32_t count;

	ibs_json_open(json, "by_speed", '[');
	while ((count = next_mode(census, &mode))) {
		ibs_json_open(json, NULL, '{');
		if (mode.width)
			ibs_json_integer(json, "width", mode.width);
		ibs_json_text(json, "speed", ibs_speed_name(mode.speed));
		if (ibs_mode_rate_bps(mode))
			ibs_json_integer(json, "rate_bps",
					 ibs_mode_rate_bps(mode));
		ibs_json_integer(json, "links", count);
		ibs_json_close(json, '}');
	}
	ibs_json_close(json, ']');
}

static void put_tiers(struct ibs_json *json, const struct ibs_fabric *fabric)
{
	ibs_json_open(json, "by_tier", '[');
	for (unsigned i = 0; i < fabric->shape.tier_count; i++) {
		const struct ibs_tier *tier = &fabric->shape.tiers[i];

		ibs_json_open(json, NULL, '{');
		ibs_json_integer(json, "tier", i + 1);
		ibs_json_integer(json, "switches", tier->switches);
		ibs_json_real(json, "oversubscription", tier->oversubscription);
		ibs_json_close(json, '}');
	}
	ibs_json_close(json, ']');

	ibs_json_open(json, "by_switch", '[');
	for (uint32_t n = 0; n < fabric->graph->node_count; n++) {
		const struct ibs_fabric_node *node = &fabric->nodes[n];

		if (fabric->graph->nodes[n].type != IBS_SWITCH ||
		    ibs_chassis_of(fabric->planes, n) != n)
			continue;
		ibs_json_open(json, NULL, '{');
		ibs_json_text(json, "node", node->name);
		ibs_json_guid(json, "node_guid", fabric->graph->nodes[n].guid);
		if (node->tier)
			ibs_json_integer(json, "tier", node->tier);
		if (node->hung)
			ibs_json_integer(json, "below_leaves", 1);
		ibs_json_real(json, "oversubscription", node->oversubscription);
		ibs_json_close(json, '}');
	}
	ibs_json_close(json, ']');
}

static void print_json(const struct ibs_fabric *fabric,
		       const struct census *census)
{
	static const char *const keys[] = { "switches", "hcas", "routers",
					    "sharp_nodes" };
	const struct ibs_shape *shape = &fabric->shape;
	char text[IBS_DIMENSIONS_TEXT_SIZE];
	struct ibs_json json = { 0 };

	ibs_json_open(&json, NULL, '{');
	for (int type = 0; type < IBS_NODE_TYPE_COUNT; type++)
		ibs_json_integer(&json, keys[type], fabric->totals.nodes[type]);
	ibs_json_integer(&json, "links", fabric->totals.links);
	ibs_json_integer(&json, "links_down", fabric->totals.links_down);
	ibs_json_text(&json, "shape", ibs_form_name(shape->form));
	ibs_json_text(&json, "dimensions", ibs_shape_dimensions(text, shape));
	if (shape->tier_count)
		ibs_json_integer(&json, "tiers", shape->tier_count);
	if (shape->diameter >= 0)
		ibs_json_integer(&json, "diameter", shape->diameter);
	ibs_json_real(&json, "oversubscription", shape->oversubscription);
	if (fabric->planes)
		ibs_json_integer(&json, "planes", fabric->planes->most);
	put_modes(&json, census);
	put_tiers(&json, fabric);
	ibs_json_close(&json, '}');
}

/* Slurm schedules no job across hosts that the file lacks. */
static enum ibs_status print_for_slurm(const struct ibs_view *view)
{
	struct ibs_error err;
	uint32_t nameless;

	if (ibs_discovery_check(view->fabric, &err) ||
	    ibs_slurm_tree_write(stdout, view->fabric, &nameless, &err))
		return ibs_complain("%s", err.text);
	if (nameless)
		ibs_complain(
			"%u card%s left out for lack of a host's name: run "
			"rdma-ndd there, or give --node-name-map",
			nameless, nameless == 1 ? " is" : "s are");
	return IBS_STATUS_OK;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct topology_options *own = values;
	const char *save = own->save;
	bool piped = save && !strcmp(save, "-");
	enum ibs_status status = IBS_STATUS_OK;
	struct census census = { 0 };
	struct ibs_view view = { 0 };
	struct ibs_error err;

	if (piped && own->json)
		return ibs_complain("--json needs standard output: give --save "
				    "a file");
	if (own->slurm && (save || own->json))
		return ibs_complain("--slurm writes to standard output, and "
				    "nothing else: remove --%s",
				    save ? "save" : "json");
	if (own->force && !save)
		return ibs_complain("--force is for --save FILE");
	if (!ibs_view_open(&view, call, own->from, 1, 0))
		return IBS_STATUS_UNKNOWN;
	take_census(&view, &census);
	if (save && ibs_topology_save(&view, call, save, own->force, &err))
		status = ibs_complain("%s", err.text);
	else if (own->slurm)
		status = print_for_slurm(&view);
	else if (own->json)
		print_json(view.fabric, &census);
	else if (!piped)
		print_text(view.fabric, &census);
	ibs_view_close(&view);
	return status;
}

const struct ibs_command ibs_topology_command = {
	.name = "topology",
	.summary = "Describe the fabric's shape, or save its cabling",
	.own = own_options,
	.own_size = sizeof(struct topology_options),
	.run = run,
};
