/*
 * The report has no line for a node, and its lines may have been sorted. So it
 * is read three times: for the GUIDs, their names, and then the cables.
 */
#include "source/files/ports_report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "model/description.h"
#include "source/files/ports_line.h"

#define GUID "0x%016" PRIx64
/* Room for two names of a name map, which may be longer than descriptions. */
#define MAX_NAMES_BYTES 512
/* A Connect-IB keeps eight GUIDs for each port. */
#define WIDE_GUID_STEP 8

/* Whatever has a GUID in the report: a switch, or a port of another node. */
struct device {
	struct ibs_copied_name name;
	uint64_t guid;
	unsigned line;
	uint32_t card; /* the device with its node's lowest port */
	uint32_t node; /* in the graph */
	uint16_t lid;
	uint8_t type, lowest, highest; /* port numbers */
};

struct report {
	struct ibs_lines *lines;
	struct ibs_listed_cables *cables;
	struct device *devices;
	uint32_t count, capacity;
	struct ibs_index by_guid[2];   /* the second is of switches */
	struct ibs_reported_port last; /* of all lines */
	unsigned last_line;
	/* Of the lines in the latest pass that could be split in several ways.
	 */
	uint32_t unsplit;
	unsigned first_unsplit;
};

typedef int line_taker(struct report *self, const struct ibs_ports_line *line);

#define fail_at(self, line, ...) \
	ibs_lines_fail((self)->lines, line, (self)->cables->err, __VA_ARGS__)
#define fail(self, ...) fail_at(self, (self)->lines->number, __VA_ARGS__)

static struct device *find(const struct report *self, uint8_t type,
			   uint64_t guid)
{
	uint32_t index =
		ibs_index_get(&self->by_guid[type == IBS_SWITCH], guid);

	return index == IBS_NONE ? NULL : &self->devices[index];
}

static int take_lines(struct report *self, line_taker *take)
{
	struct ibs_lines *lines = self->lines;
	int rc = 0;

	ibs_lines_rewind(lines);
	while (!rc && ibs_lines_next(lines, NULL) > 0) {
		const char *start = ibs_ports_syntax.start(lines->text);
		struct ibs_ports_line line;

		if (!start)
			continue;
		if (!ibs_ports_line_parse(start, &line) &&
		    !(ibs_lines_join(lines, &ibs_ports_syntax) &&
		      ibs_ports_line_parse(lines->text, &line)))
			return fail(
				self,
				"this line of ibnetdiscover -p is cut short, "
				"changed or wrapped beyond repair; save the "
				"report again");
		if (line.names_length >= MAX_NAMES_BYTES)
			return fail(self,
				    "the names are longer than %d bytes; "
				    "shorten them",
				    MAX_NAMES_BYTES - 1);
		rc = take(self, &line);
	}
	return rc;
}

static int take_device(struct report *self, const struct ibs_ports_line *line)
{
	const struct ibs_reported_port *port = &line->own;
	struct device *device = find(self, port->type, port->guid);

	self->last = *port;
	self->last_line = self->lines->number;
	if (device) {
		device->lowest = IBS_MIN(device->lowest, port->number);
		device->highest = IBS_MAX(device->highest, port->number);
		return 0;
	}
	if (self->count == IBS_MAX_NODES)
		return fail(self,
			    "more than %d GUIDs, which no subnet can address",
			    IBS_MAX_NODES);
	if (ibs_array_reserve(self->devices, self->capacity, self->count + 1) ||
	    ibs_index_put(&self->by_guid[port->type == IBS_SWITCH], port->guid,
			  self->count))
		return ibs_fail_memory(self->cables->err);
	self->devices[self->count] = (struct device){
		.guid = port->guid,
		.line = self->lines->number,
		.card = self->count,
		.lid = port->lid,
		.type = port->type,
		.lowest = port->number,
		.highest = port->number,
	};
	self->count++;
	return 0;
}

/* Names */

static bool fits(const struct device *device, const char *name, size_t length)
{
	struct ibs_copied_name copy = device->name;

	return ibs_name_add_copy(&copy, name, length, 1);
}

static int add_name(struct report *self, struct device *device,
		    const char *name, size_t length)
{
	if (ibs_name_add_copy(&device->name, name, length, self->lines->number))
		return 0;
	if (length >= sizeof(device->name.text))
		return fail(self, "a name is longer than %zu bytes; shorten it",
			    sizeof(device->name.text) - 1);
	return fail(self,
		    GUID " has another name on line %u; make them agree, "
			 "or " IBS_WRAPPED,
		    device->guid, device->name.line);
}

/* If a name holds the separator, the other node's name shows where it ends. */
static int take_names(struct report *self, const struct ibs_ports_line *line)
{
	struct device *own = find(self, line->own.type, line->own.guid);
	struct device *peer = find(self, line->peer.type, line->peer.guid);
	const char *names = line->names, *end = names + line->names_length;
	const char *first_end = NULL, *second = NULL, *after;
	unsigned ways = 0;

	if (!line->peer.number)
		return add_name(self, own, names, line->names_length);
	if (!peer)
		return fail(self,
			    "the cable leads to " GUID ", which has no line "
			    "of its own: " IBS_CUT_SHORT,
			    line->peer.guid);
	for (const char *at = names;
	     (at = ibs_ports_separator(at, &after)) && after <= end; at++) {
		bool fit = fits(own, names, (size_t)(at - names)) &&
			   fits(peer, after, (size_t)(end - after));

		if (fit || !first_end) {
			first_end = at;
			second = after;
		}
		ways += fit;
	}
	if (ways > 1) {
		if (!self->unsplit++)
			self->first_unsplit = self->lines->number;
		return 0;
	}

	int rc = add_name(self, own, names, (size_t)(first_end - names));

	return rc ? rc : add_name(self, peer, second, (size_t)(end - second));
}

static int find_names(struct report *self)
{
	int rc = take_lines(self, take_names);

	if (!rc && self->unsplit) {
		self->unsplit = 0;
		rc = take_lines(self, take_names);
	}
	if (!rc && self->unsplit)
		return fail_at(
			self, self->first_unsplit,
			"cannot tell where the first name ends; give the "
			"output of ibnetdiscover without -p");
	for (uint32_t i = 0; !rc && i < self->count; i++)
		rc = ibs_name_require_certain(&self->devices[i].name,
					      self->lines, self->cables->err);
	return rc;
}

/* Nodes */

static bool may_share_card(const struct device *lower,
			   const struct device *upper)
{
	return lower && lower->type == upper->type &&
	       lower->highest < upper->lowest &&
	       !strcmp(lower->name.text, upper->name.text);
}

/*
 * The ports of a card have one name, and GUIDs in a row. With other GUIDs, the
 * name must be that of a device, and the lower port on the next line.
 */
static struct device *lower_port_of(const struct report *self, uint32_t index)
{
	const struct device *upper = &self->devices[index];

	for (uint64_t step = 1; step <= WIDE_GUID_STEP; step *= WIDE_GUID_STEP)
		for (unsigned gap = 1; gap < upper->lowest; gap++) {
			struct device *lower = find(self, upper->type,
						    upper->guid - gap * step);

			if (may_share_card(lower, upper) &&
			    lower->lowest + gap == upper->lowest)
				return lower;
		}
	if (index + 1 < self->count && may_share_card(upper + 1, upper) &&
	    ibs_naming_of(upper->name.text) == IBS_NAMING_OWN &&
	    strchr(upper->name.text, ' '))
		return &self->devices[index + 1];
	return NULL;
}

static struct device *card_of(const struct report *self, uint32_t index)
{
	while (self->devices[index].card != index)
		index = self->devices[index].card;
	return &self->devices[index];
}

static void join_cards(struct report *self)
{
	for (uint32_t i = 0; i < self->count; i++) {
		const struct device *lower =
			self->devices[i].type == IBS_SWITCH ?
				NULL :
				lower_port_of(self, i);

		if (lower)
			self->devices[i].card =
				(uint32_t)(lower - self->devices);
	}
	for (uint32_t i = 0; i < self->count; i++) {
		struct device *card = card_of(self, i);

		card->highest =
			IBS_MAX(card->highest, self->devices[i].highest);
	}
}

static int add_node(struct report *self, struct device *device)
{
	struct ibs_graph *graph = self->cables->graph;
	struct ibs_node node = {
		.guid = device->guid,
		.type = device->type,
		.port_count = device->highest,
	};
	struct ibs_error why;

	/* Only a simulator gives a card's port the GUID of a switch. */
	if (ibs_graph_find(graph, node.guid) != IBS_NONE)
		node.guid -= device->lowest;

	int index = ibs_graph_add_node(graph, &node, &why);

	if (index == -ENOMEM)
		return ibs_fail_memory(self->cables->err);
	if (index < 0)
		return fail_at(self, device->line, "%s", why.text);
	device->node = (uint32_t)index;
	ibs_graph_describe(graph, device->node, device->name.text);
	for (uint32_t port = graph->nodes[index].first_port;
	     node.type == IBS_SWITCH && port < graph->port_count; port++)
		graph->ports[port].address =
			(struct ibs_address){ .port_guid = device->guid,
					      .lid = device->lid };
	return 0;
}

/* Switches come first, as in a dump. */
static int add_nodes(struct report *self)
{
	int rc = 0;

	join_cards(self);
	for (int switches = 1; switches >= 0; switches--)
		for (uint32_t i = 0; !rc && i < self->count; i++)
			if (self->devices[i].card == i &&
			    (self->devices[i].type == IBS_SWITCH) == switches)
				rc = add_node(self, &self->devices[i]);
	for (uint32_t i = 0; i < self->count; i++)
		self->devices[i].node = card_of(self, i)->node;
	return rc;
}

/*
 * The report has no system GUIDs, by which planes are found. The ASICs of a
 * chassis are NAME/U1 to NAME/U4 and its router NAME/RT, so the first one's
 * GUID stands in.
 */
static int join_chassis(struct ibs_graph *graph)
{
	struct ibs_index firsts = { 0 };
	int rc = 0;

	for (uint32_t n = 0; !rc && n < graph->node_count; n++) {
		struct ibs_node *node = &graph->nodes[n];
		const char *unit = strrchr(node->description, '/');
		char name[IBS_DESCRIPTION_SIZE];

		if (!unit ||
		    (node->type == IBS_SWITCH ? unit[1] != 'U' :
						node->type != IBS_ROUTER))
			continue;
		ibs_text_clean(name, sizeof(name), node->description,
			       (size_t)(unit - node->description));

		uint32_t first = ibs_index_get(&firsts, ibs_text_hash(name));

		if (first == IBS_NONE)
			rc = ibs_index_put(&firsts, ibs_text_hash(name), n);
		else if (strcmp(node->description,
				graph->nodes[first].description) != 0)
			node->system_guid = graph->nodes[first].system_guid =
				graph->nodes[first].guid;
	}
	ibs_index_release(&firsts);
	return rc;
}

static int take_cable(struct report *self, const struct ibs_ports_line *line)
{
	struct ibs_graph *graph = self->cables->graph;

	if (!line->peer.number)
		return 0;

	const struct device *own = find(self, line->own.type, line->own.guid);
	const struct device *peer =
		find(self, line->peer.type, line->peer.guid);
	struct ibs_listed_end end = {
		.guid = graph->nodes[peer->node].guid,
		.port = ibs_graph_port(graph, own->node, line->own.number),
		.peer_number = line->peer.number,
		.line = self->lines->number,
		.peer_type = line->peer.type,
	};

	if (own->type != IBS_SWITCH)
		graph->ports[end.port].address =
			(struct ibs_address){ .port_guid = own->guid,
					      .lid = line->own.lid };
	return ibs_listed_cables_add(self->cables, end, line->mode);
}

/*
 * The report ends with our own switch, from its last port to its first, and our
 * own card. A cut there takes both lines of a cable.
 */
static int require_end(const struct report *self)
{
	const struct device *last =
		find(self, self->last.type, self->last.guid);

	if (last->type != IBS_SWITCH || last->lowest == 1 ||
	    last->lowest != self->last.number || last->lowest == last->highest)
		return 0;
	return fail_at(self, self->last_line,
		       "port %u of this switch does not follow: " IBS_CUT_SHORT,
		       last->lowest - 1U);
}

static int read_devices(struct report *self)
{
	int rc = find_names(self);

	self->cables->graph->by_port_guid = true;
	if (!rc)
		rc = add_nodes(self);
	if (!rc && join_chassis(self->cables->graph))
		rc = ibs_fail_memory(self->cables->err);
	if (!rc)
		rc = take_lines(self, take_cable);
	if (!rc)
		rc = ibs_listed_cables_connect(self->cables);
	return rc ? rc : require_end(self);
}

int ibs_ports_report_read(struct ibs_lines *lines,
			  struct ibs_listed_cables *cables)
{
	struct report self = { lines, cables };
	int rc = take_lines(&self, take_device);

	if (!rc && self.count)
		rc = read_devices(&self);
	free(self.devices);
	ibs_index_release(&self.by_guid[0]);
	ibs_index_release(&self.by_guid[1]);
	return rc;
}
