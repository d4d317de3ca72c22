/* Sets up the survey's sweep, and sums up what its probe has read. */
#include "inspect.h"

#include <math.h>

/* One sweep has to do, even if many devices ignore many attributes. */
#define LEAST_TIMEOUT_S 60

void ibs_survey_begin(struct ibs_survey *survey, struct ibs_options *options)
{
	options->survey = survey;
	options->source = IBS_SOURCE_FABRIC;
	options->detail = IBS_DETAIL_SUMMARY;
	options->expected_topology = NULL;
	options->state_dir = NULL;
	options->health = false;
	options->sweep_timeout_s =
		fmax(options->sweep_timeout_s, LEAST_TIMEOUT_S);
}

static enum ibs_agreement compare(const struct ibs_survey_port *port,
				  enum ibs_counter counter)
{
	uint64_t before = port->before[counter], after = port->after[counter];
	uint64_t wide = port->wide[counter];

	if (wide > INT64_MAX)
		return IBS_WIDE_IMPOSSIBLE;
	if (after < before)
		return IBS_NARROW_FELL;
	if (!wide)
		return before ? IBS_WIDE_ZERO : IBS_BOTH_ZERO;
	if (wide < before)
		return IBS_WIDE_LOWER;
	if (after == UINT64_MAX >> (64 - ibs_narrow_bits[counter]))
		return IBS_NARROW_AT_LIMIT;
	return wide > after ? IBS_WIDE_HIGHER : IBS_WIDE_AGREES;
}

/* The counters that the device says it has in both widths. */
static uint32_t offered(const struct ibs_pma_caps *caps)
{
	uint32_t errors =
		IBS_ERROR_COUNTERS | (caps->wait ? IBS_BIT(IBS_XMIT_WAIT) : 0);

	return (caps->wide_data ? IBS_TRAFFIC_COUNTERS & ~IBS_CAST_COUNTERS :
				  0) |
	       (caps->wide_errors ? errors : 0);
}

static void compare_port(const struct ibs_survey_node *node,
			 const struct ibs_survey_port *port)
{
	uint32_t counters = offered(&node->pma_caps);
	bool disagrees = false;

	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		if (!(counters & IBS_BIT(i)))
			continue;

		enum ibs_agreement agreement = compare(port, i);

		node->kind->agreement[i][agreement]++;
		disagrees |= agreement >= IBS_WIDE_ZERO;
	}
	node->kind->ports_compared += counters != 0;
	node->kind->ports_disagreeing += disagrees;
}

static void note_links(struct ibs_survey_topic *topic,
		       const struct ibs_graph *graph,
		       const struct ibs_node *node)
{
	for (unsigned i = 0; i < node->port_count; i++) {
		const struct ibs_port *port =
			&graph->ports[node->first_port + i];
		char mode[IBS_MODE_TEXT_SIZE];

		if (port->peer == IBS_NONE)
			continue;

		const struct ibs_node *far =
			ibs_graph_node_of(graph, port->peer);

		ibs_mode_text(mode, port->link.mode);
		ibs_survey_note(topic, "links", "%s", *mode ? mode : "unknown");
		if (node->system_guid && far->system_guid == node->system_guid)
			ibs_survey_note(topic, "links_in_system",
					"port %u to %s at %s", port->number,
					ibs_node_type_name(far->type), mode);
	}
}

/* Planes share a port GUID. Do they meet the same port number on each ASIC? */
static void note_planes(struct ibs_survey_topic *topic,
			const struct ibs_graph *graph,
			const struct ibs_node *node)
{
	const struct ibs_port *ports = &graph->ports[node->first_port];

	for (unsigned i = 0; i < node->port_count; i++) {
		unsigned planes = 0, first = 0, last = 0;
		bool alike = true;

		if (ports[i].peer == IBS_NONE)
			continue;
		for (unsigned j = 0; j < node->port_count; j++) {
			if (ports[j].peer == IBS_NONE ||
			    ports[j].address.port_guid !=
				    ports[i].address.port_guid)
				continue;
			first = planes++ ? first : j;
			last = j;
			alike &= graph->ports[ports[j].peer].number ==
				 graph->ports[ports[i].peer].number;
		}
		if (planes > 1 && first == i)
			ibs_survey_note(topic, "planes",
					"%u on ports %u-%u, to %s", planes,
					first + 1, last + 1,
					alike ? "one port number" :
						"several port numbers");
	}
}

static uint32_t switches_in_system(const struct ibs_graph *graph,
				   const struct ibs_node *node)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < graph->node_count; i++)
		count += graph->nodes[i].type == IBS_SWITCH &&
			 graph->nodes[i].system_guid == node->system_guid;
	return count;
}

static void sum_up_node(const struct ibs_graph *graph,
			const struct ibs_side_table *table, uint32_t index)
{
	const struct ibs_survey_node *entry = ibs_side_node(table, index);
	const struct ibs_node *node = &graph->nodes[index];

	if (!entry || !entry->kind)
		return;

	struct ibs_survey_topic *cabling = &entry->kind->cabling;

	cabling->name = "cabling";
	ibs_survey_note(cabling, "ports", "%u", node->port_count);
	if (node->type != IBS_SWITCH)
		note_planes(cabling, graph, node);
	else if (node->system_guid)
		ibs_survey_note(cabling, "switches_in_system", "%u",
				switches_in_system(graph, node));
	note_links(cabling, graph, node);
	for (unsigned i = 0; i < node->port_count; i++) {
		const struct ibs_survey_port *port =
			ibs_side_port(table, node->first_port + i);

		if (port && port->has_after)
			compare_port(entry, port);
	}
}

void ibs_survey_end(struct ibs_survey *survey, const struct ibs_fabric *fabric)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_SURVEY_PROBE);

	ibs_survey_count(survey, fabric);
	for (uint32_t i = 0; i < fabric->graph->node_count; i++)
		sum_up_node(fabric->graph, table, i);
}
