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
	unsigned height = ibs_fabric_height(view->fabric, ports[peer].node);

	if (node && ibs_port_is_of(view->fabric, port, node) !=
			    ibs_port_is_of(view->fabric, peer, node))
		return ibs_port_is_of(view->fabric, port, node) ? port : peer;
	if (node && !ibs_port_is_of(view->fabric, port, node))
		return IBS_NONE;
	return height && height < ibs_fabric_height(view->fabric,
						    ports[port].node) ?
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
			      ibs_guid_is_known(node->guid) ?
				      ibs_text_guid(guid, node->guid) :
				      NULL);
		ibs_rows_text(rows, keys[i][2], ibs_node_type_name(node->type));
		ibs_rows_count(rows, keys[i][3], graph->ports[port].number);
	}
}

void ibs_link_put_labels(struct ibs_rows *rows, const struct ibs_view *view,
			 uint32_t port)
{
	const struct ibs_graph *graph = view->fabric->graph;
	char label[IBS_LABEL_SIZE];

	for (int i = 0; i < 2; i++, port = graph->ports[port].peer)
		ibs_rows_label(rows, i ? "peer_label" : "label",
			       ibs_port_label(label,
					      ibs_graph_node_of(graph, port),
					      graph->ports[port].number));
}

int ibs_link_degraded(const struct ibs_view *view,
		      const struct ibs_options *options, uint32_t port)
{
	struct ibs_mode mode = ibs_view_link(view, port).mode;
	struct ibs_mode wanted = { (uint8_t)options->expect_width,
				   (uint8_t)options->expect_speed };

	if (!ibs_mode_rate_bps(mode))
		return -1;
	if (view->report)
		return ibs_marks_have(&view->port_marks[port],
				      IBS_LINK_DEGRADED);
	return wanted.width || wanted.speed ? ibs_mode_misses(mode, wanted) :
					      -1;
}

void ibs_link_cells(struct ibs_table *table, const struct ibs_view *view,
		    uint32_t port)
{
	struct ibs_mode mode = ibs_view_link(view, port).mode;
	int64_t rate_bps = ibs_mode_rate_bps(mode);
	char text[IBS_UNITS_SIZE];

	ibs_ranked_cells(table, view, &(struct ibs_ranked){ .port = port });
	ibs_table_add(table, "%s",
		      mode.width || mode.speed ? ibs_mode_text(text, mode) :
						 "-");
	ibs_table_add(table, "%s",
		      ibs_units_rate(text, rate_bps ? (double)rate_bps : NAN));
}

static void put_errors(struct ibs_rows *rows, const char *prefix,
		       const struct ibs_end *end)
{
	static const struct ibs_meter unread;
	const struct ibs_meter *meter = end ? &end->meter : &unread;
	char key[64];

	for (int counter = IBS_FIRST_ERROR; counter < IBS_XMIT_WAIT;
	     counter++) {
		uint64_t total = meter->tallies[counter].total & INT64_MAX;

		snprintf(key, sizeof(key), "%s%s", prefix,
			 ibs_counter_field_name(counter));
		ibs_rows_count(rows, key,
			       meter->present & IBS_BIT(counter) ?
				       (int64_t)total :
				       -1);
	}
	snprintf(key, sizeof(key), "%sstall_ratio", prefix);
	ibs_rows_real(rows, key,
		      meter->present ? meter->derived[IBS_STALL_RATIO] : NAN);
}

static int64_t unless_zero(int64_t value)
{
	return value ? value : -1;
}

void ibs_link_put(struct ibs_rows *rows, const struct ibs_view *view,
		  const struct ibs_options *options, uint32_t port)
{
	uint32_t peer = view->fabric->graph->ports[port].peer;
	struct ibs_mode mode = ibs_view_link(view, port).mode;
	unsigned state = ibs_view_link(view, port).state;

	ibs_link_put_ends(rows, view, port);
	ibs_rows_count(rows, "up", state ? state > IBS_STATE_DOWN : -1);
	/* A dump lists a link that has trained, in whatever state. */
	ibs_rows_count(rows, "state", view->report ? unless_zero(state) : -1);
	ibs_rows_count(rows, "width", unless_zero(mode.width));
	ibs_rows_text(rows, "speed", ibs_speed_name(mode.speed));
	ibs_rows_count(rows, "rate_bps", unless_zero(ibs_mode_rate_bps(mode)));
	ibs_rows_count(rows, "degraded",
		       ibs_link_degraded(view, options, port));
	ibs_rows_real(rows, "xmit_bps", ibs_view_link(view, port).xmit_bps);
	ibs_rows_real(rows, "rcv_bps", ibs_view_link(view, peer).xmit_bps);
	ibs_rows_real(rows, "xmit_utilization",
		      ibs_view_link(view, port).xmit_utilization);
	ibs_rows_real(rows, "rcv_utilization",
		      ibs_view_link(view, peer).xmit_utilization);
	put_errors(rows, "", ibs_fabric_end(view->fabric, port));
	put_errors(rows, "peer_", ibs_fabric_end(view->fabric, peer));
}
