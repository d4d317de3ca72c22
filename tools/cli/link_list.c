#include "link_list.h"

#include <string.h>

int ibs_links_by_name(const void *a, const void *b, void *view)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
	int order = strverscmp(ibs_view_name_at(view, x),
			       ibs_view_name_at(view, y));

	return order ? order : (x > y) - (x < y);
}

uint32_t ibs_link_first_end(const struct ibs_view *view, const char *node,
			    uint32_t port)
{
	const struct ibs_port *ports = view->fabric->graph->ports;
	uint32_t peer = ports[port].peer;
	uint8_t tier = view->fabric->nodes[ports[peer].node].tier;

	if (node && ibs_port_is_of(view->fabric, port, node) !=
			    ibs_port_is_of(view->fabric, peer, node))
		return ibs_port_is_of(view->fabric, port, node) ? port : peer;
	if (node && !ibs_port_is_of(view->fabric, port, node))
		return IBS_NONE;
	return tier && tier < view->fabric->nodes[ports[port].node].tier ?
		       peer :
		       port;
}

void ibs_link_put_ends(struct ibs_rows *rows, const struct ibs_view *view,
		       uint32_t port)
{
	static const char *const keys[2][4] = {
		{ "node", "node_guid", "node_type", "port" },
		{ "peer", "peer_guid", "peer_type", "peer_port" },
	};
	const struct ibs_graph *graph = view->fabric->graph;
	char guid[IBS_GUID_TEXT_SIZE];

	for (int i = 0; i < 2; i++, port = graph->ports[port].peer) {
		const struct ibs_node *node = ibs_graph_node_of(graph, port);

		ibs_rows_text(rows, keys[i][0], ibs_view_name_at(view, port));
		ibs_rows_text(rows, keys[i][1],
			      ibs_text_guid(guid, node->guid));
		ibs_rows_text(rows, keys[i][2], ibs_node_type_name(node->type));
		ibs_rows_count(rows, keys[i][3], graph->ports[port].number);
	}
}
