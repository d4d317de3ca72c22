#include "output/common_fields.h"

const struct ibs_field ibs_finding_count_fields[IBS_SEVERITY_COUNT + 1] = {
	[IBS_INFO] = IBS_FIELD("findings_info", IBS_INTEGER, "findings",
			       "Active findings that are for information."),
	[IBS_WARNING] = IBS_FIELD("findings_warning", IBS_INTEGER, "findings",
				  "Active warnings."),
	[IBS_CRITICAL] = IBS_FIELD("findings_critical", IBS_INTEGER, "findings",
				   "Active critical findings."),
	[IBS_SEVERITY_COUNT] =
		IBS_FIELD("findings_muted", IBS_INTEGER, "findings",
			  "Active findings that are muted; they are counted "
			  "here alone."),
};

void ibs_record_finding_counts(struct ibs_record *record,
			       const struct ibs_finding_counts *counts)
{
	for (int severity = 0; severity < IBS_SEVERITY_COUNT; severity++)
		ibs_record_integer(record, &ibs_finding_count_fields[severity],
				   counts->by_severity[severity]);
	ibs_record_integer(record,
			   &ibs_finding_count_fields[IBS_SEVERITY_COUNT],
			   counts->muted);
}

void ibs_record_port(struct ibs_record *record, const struct ibs_fabric *fabric,
		     uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_node *node = ibs_graph_node_of(graph, port);
	uint32_t peer = graph->ports[port].peer;

	ibs_record_node(record, fabric->nodes[graph->ports[port].node].name,
			node->guid, node->type);
	ibs_record_tag_number(record, IBS_TAG_PORT, graph->ports[port].number);
	if (peer != IBS_NONE)
		ibs_record_peer(record,
				fabric->nodes[graph->ports[peer].node].name,
				ibs_graph_node_of(graph, peer)->guid,
				graph->ports[peer].number);
}
