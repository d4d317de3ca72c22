/* The result begins as a copy of the graph, so their indices are the same. */
#include "analysis/plan/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/topology/chassis.h"
#include "base/array.h"
#include "base/text.h"
#include "model/description.h"

struct layer {
	struct ibs_binding *binding;
	struct ibs_graph *result;
	bool *listed; /* by port of the graph */
	uint32_t line_capacity;
};

/* One end of a cable: a port for each of its planes. */
struct plug {
	uint32_t ports[IBS_MAX_PLANES];
	unsigned count;
};

static void describe(struct ibs_node *node, const struct ibs_sheet *sheet,
		     const struct ibs_party *party)
{
	char text[IBS_NAME_SIZE];
	const char *name = ibs_end_name(text, sheet, party->first);

	if (party->chip.blade)
		snprintf(node->description, sizeof(node->description),
			 "%.50s/L%02u/U%u", name, party->chip.blade,
			 party->chip.unit);
	else
		ibs_text_clean(node->description, sizeof(node->description),
			       name, strlen(name));
}

/* The same in each run and in each sheet, so that findings go on. */
static uint64_t stand_in_guid(const struct layer *self, uint64_t hash)
{
	while (ibs_graph_find(self->result, ibs_guid_stand_in(hash)) !=
	       IBS_NONE)
		hash = ibs_index_key(hash, self->result->node_count);
	return ibs_guid_stand_in(hash);
}

static uint64_t hash_of(const struct ibs_node *node)
{
	return ibs_name_hash(node->description, strlen(node->description));
}

static int add_node(struct layer *self, const struct ibs_node *node)
{
	struct ibs_plan_fit *fit = self->binding->fit;
	uint32_t first = self->result->port_count;
	int index = ibs_graph_add_node(self->result, node, NULL);

	if (index < 0)
		return index;
	if (ibs_array_reserve(fit->lines, self->line_capacity,
			      self->result->port_count))
		return -ENOMEM;
	memset(fit->lines + first, 0, node->port_count * sizeof(*fit->lines));
	return index;
}

/* With another GUID, a renamed switch is reported as one that was replaced. */
static int copy_node(struct layer *self, uint32_t n,
		     const struct ibs_party *recognised)
{
	const struct ibs_binding *binding = self->binding;
	struct ibs_node node = binding->graph->nodes[n];

	node.origin = IBS_FOUND;
	memcpy(node.description, binding->descriptions[n],
	       sizeof(node.description));
	if (recognised)
		describe(&node, binding->sheet, recognised);
	if (recognised && recognised->renamed)
		node.guid = stand_in_guid(self, hash_of(&node));

	int rc = add_node(self, &node);

	for (uint32_t i = 0; rc >= 0 && i < node.port_count; i++) {
		struct ibs_port *port =
			&self->result->ports[node.first_port + i];

		*port = binding->graph->ports[node.first_port + i];
		port->peer = IBS_NONE;
		port->origin = IBS_FOUND;
	}
	return IBS_MIN(rc, 0);
}

static int copy_nodes(struct layer *self)
{
	const struct ibs_binding *binding = self->binding;
	struct ibs_index recognised = { 0 }; /* parties, by chassis */
	int rc = 0;

	for (uint32_t i = 0; i < binding->party_count && !rc; i++)
		if (binding->parties[i].recognised)
			rc = ibs_index_put(&recognised,
					   binding->parties[i].node, i);
	for (uint32_t n = 0; n < binding->graph->node_count && !rc; n++) {
		uint32_t party = ibs_index_get(
			&recognised, ibs_chassis_of(binding->planes, n));

		rc = copy_node(self, n,
			       party == IBS_NONE ? NULL :
						   &binding->parties[party]);
	}
	ibs_index_release(&recognised);
	return rc;
}

static int add_stand_in(struct layer *self, uint32_t row, int end)
{
	const struct ibs_sheet *sheet = self->binding->sheet;
	struct ibs_party *party = ibs_party_at(self->binding, row, end);
	const struct ibs_sheet_end *said = party->first;
	struct ibs_node node = { .guid = said->guid,
				 .type = party->is_switch ? IBS_SWITCH :
							    IBS_HCA,
				 .port_count = party->highest };

	if (party->node != IBS_NONE || party->stand_in != IBS_NONE)
		return 0;
	if (said->type != IBS_NODE_TYPE_COUNT)
		node.type = said->type;
	describe(&node, sheet, party);

	uint64_t hash = hash_of(&node);

	/* Namesakes differ in where they are. */
	if (party->anonymous) {
		const char *far =
			sheet->text + sheet->rows[row].ends[!end].name;

		hash = ibs_index_key(ibs_name_hash(far, strlen(far)),
				     self->binding->rows[row].numbers[!end]);
	}
	if (!node.guid || ibs_graph_find(self->result, node.guid) != IBS_NONE)
		node.guid = stand_in_guid(self, hash);

	int index = add_node(self, &node);

	if (index >= 0)
		party->stand_in = (uint32_t)index;
	return IBS_MIN(index, 0);
}

static struct plug plug_of(const struct layer *self, uint32_t row, int end)
{
	const struct ibs_binding *binding = self->binding;
	const struct ibs_party *party = ibs_party_at(binding, row, end);
	unsigned number = binding->rows[row].numbers[end];
	bool absent = party->node == IBS_NONE;
	uint32_t port = ibs_graph_port(
		self->result, absent ? party->stand_in : party->node, number);
	struct plug plug = { { port }, port != IBS_NONE };

	if (absent ||
	    !(party->whole || ibs_party_at(binding, row, !end)->whole))
		return plug;
	if (party->is_switch) {
		plug.count = 0;
		IBS_FOR_ASICS (asic, binding->planes, party->node) {
			plug.ports[plug.count] =
				ibs_graph_port(self->result, asic, number);
			plug.count += plug.ports[plug.count] != IBS_NONE;
		}
	} else if (ibs_port_shares_guid(binding->graph, port)) {
		const struct ibs_node *card =
			&binding->graph->nodes[party->node];

		plug.count = IBS_MIN(card->port_count, IBS_MAX_PLANES);
		for (unsigned i = 0; i < plug.count; i++)
			plug.ports[i] = card->first_port + i;
	}
	return plug;
}

static uint32_t found_peer(const struct layer *self, uint32_t port)
{
	const struct ibs_graph *graph = self->binding->graph;

	return port < graph->port_count ? graph->ports[port].peer : IBS_NONE;
}

/* What is plugged in there now, or IBS_NONE. */
static uint32_t occupant(const struct layer *self, const struct plug *plug)
{
	for (unsigned i = 0; i < plug->count; i++)
		if (found_peer(self, plug->ports[i]) != IBS_NONE)
			return found_peer(self, plug->ports[i]);
	return IBS_NONE;
}

static bool joins(const struct layer *self, const struct plug plugs[2])
{
	uint32_t there = occupant(self, &plugs[0]);

	for (unsigned i = 0; there != IBS_NONE && i < plugs[1].count; i++)
		if (plugs[1].ports[i] == there)
			return true;
	return false;
}

static void join_ports(struct layer *self, uint32_t a, uint32_t b,
		       unsigned line)
{
	struct ibs_port *ports = self->result->ports;

	if (ibs_graph_connect(self->result, a, b))
		return;
	self->binding->fit->lines[a] = self->binding->fit->lines[b] = line;
	/* The shape counts a cable at the rate that is found at one end. */
	if (found_peer(self, a) == IBS_NONE)
		ports[a].link = ports[b].link;
	else if (found_peer(self, a) != b)
		ports[b].link = ports[a].link;
}

static void tally(struct layer *self, uint32_t row, bool astray)
{
	struct ibs_binding *binding = self->binding;

	binding->laid++;
	binding->astray += astray;
	for (int end = 0; end < 2; end++) {
		const struct ibs_party *party = ibs_party_at(binding, row, end);

		binding->hosts += !party->is_switch;
		binding->strangers += !party->is_switch && astray &&
				      party->node == IBS_NONE &&
				      !party->other_scheme;
	}
}

/* A cable that is right keeps its planes as they were found. */
static int lay_row(struct layer *self, uint32_t row)
{
	struct ibs_binding *binding = self->binding;
	unsigned line = binding->sheet->rows[row].line;
	int rc = add_stand_in(self, row, 0);

	if (!rc)
		rc = add_stand_in(self, row, 1);
	if (rc)
		return rc;

	struct plug plugs[] = { plug_of(self, row, 0), plug_of(self, row, 1) };
	bool right = joins(self, plugs);

	for (unsigned i = 0; i < plugs[0].count; i++) {
		uint32_t port = plugs[0].ports[i];

		if (right)
			join_ports(self, port, found_peer(self, port), line);
		else if (i < plugs[1].count)
			join_ports(self, port, plugs[1].ports[i], line);
	}
	binding->rows[row].state = IBS_ROW_LAID;
	tally(self, row,
	      !right && (occupant(self, &plugs[0]) != IBS_NONE ||
			 occupant(self, &plugs[1]) != IBS_NONE));
	return 0;
}

static bool is_of_host(const struct ibs_binding *binding,
		       const struct ibs_party *party, uint32_t node)
{
	char text[IBS_NAME_SIZE];
	struct ibs_host_name one =
		ibs_host_name(ibs_end_name(text, binding->sheet, party->first));
	struct ibs_host_name other =
		ibs_host_name(ibs_binding_name(binding, node));

	return one.label == other.label &&
	       !strncasecmp(one.text, other.text, one.label);
}

/* Whether what is at the known @end of @row shows that the other is not. */
static bool shows_absence(const struct layer *self, uint32_t row, int end)
{
	const struct ibs_binding *binding = self->binding;
	const struct ibs_party *absent = ibs_party_at(binding, row, !end);
	struct plug plug = plug_of(self, row, end);
	uint32_t there = occupant(self, &plug);

	if (absent->doubted)
		return false;
	if (there == IBS_NONE)
		return true;
	/* The row of that cable tells, and this host may be in its place. */
	if (self->listed[there] && !absent->is_switch)
		return false;

	uint32_t node = binding->graph->ports[there].node;

	return ibs_graph_on_switch(binding->graph, there) ||
	       !(absent->anonymous || binding->nameless[node] ||
		 (absent->other_scheme && is_of_host(binding, absent, node)));
}

static bool is_checked(const struct layer *self, uint32_t row)
{
	bool known[] = { ibs_party_at(self->binding, row, 0)->node != IBS_NONE,
			 ibs_party_at(self->binding, row, 1)->node !=
				 IBS_NONE };

	if (known[0] != known[1])
		return shows_absence(self, row, known[1]);
	return known[0] || !self->binding->graph->node_count;
}

/* The hosts of a missing switch are missing too; the plan may go on beyond. */
static bool is_cut_off(const struct layer *self, uint32_t row)
{
	for (int end = 0; end < 2; end++) {
		const struct ibs_party *party =
			ibs_party_at(self->binding, row, end);
		const struct ibs_party *far =
			ibs_party_at(self->binding, row, !end);

		if (party->is_switch && party->stand_in != IBS_NONE &&
		    far->node == IBS_NONE && !far->is_switch)
			return true;
	}
	return false;
}

static int lay_rows(struct layer *self,
		    bool (*is_due)(const struct layer *self, uint32_t row))
{
	int rc = 0;

	for (uint32_t row = 0; row < self->binding->sheet->count && !rc; row++)
		if (self->binding->rows[row].state == IBS_ROW_OPEN &&
		    is_due(self, row))
			rc = lay_row(self, row);
	return rc;
}

static void mark_listed(struct layer *self)
{
	const struct ibs_binding *binding = self->binding;

	for (uint32_t i = 0; i < 2 * binding->sheet->count; i++) {
		if (binding->rows[i / 2].state != IBS_ROW_OPEN)
			continue;

		struct plug plug = plug_of(self, i / 2, (int)(i % 2));

		while (plug.count--)
			self->listed[plug.ports[plug.count]] = true;
	}
}

int ibs_cables_lay(struct ibs_binding *self)
{
	struct layer layer = {
		.binding = self,
		.result = ibs_graph_create(),
		.listed =
			ibs_array_create(self->graph->port_count, sizeof(bool)),
	};
	int rc = layer.result && layer.listed ? copy_nodes(&layer) : -ENOMEM;

	self->fit->graph = layer.result;
	if (!rc) {
		mark_listed(&layer);
		rc = lay_rows(&layer, is_checked);
	}
	if (!rc)
		rc = lay_rows(&layer, is_cut_off);
	for (uint32_t port = 0; !rc && port < self->graph->port_count; port++)
		ibs_graph_connect(layer.result, port, found_peer(&layer, port));
	free(layer.listed);
	return rc;
}
