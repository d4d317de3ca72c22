#include "analysis/rules/table.h"

#include <string.h>

void ibs_rules_wait_counters(struct ibs_board *board, bool local,
			     uint32_t stuck)
{
	struct ibs_claim claim = { IBS_COUNTER_SATURATED,
				   IBS_INFO,
				   { local, 0 },
				   { .local = local },
				   stuck };

	if (stuck)
		ibs_board_raise(
			board, &claim,
			"The wait counter of %u port%s is stuck at its "
			"limit, so congestion does not show there: %s.",
			stuck, ibs_plural(stuck),
			local ? "clear it with perfquery -R" :
				"set clear-counters to keep them counting");
}

static void flag_place(const struct ibs_fabric *fabric,
		       const struct ibs_place *place)
{
	uint32_t node = ibs_graph_find(fabric->graph, place->guid);
	struct ibs_end *end = ibs_fabric_end(
		fabric, ibs_graph_port(fabric->graph, node, place->port));

	if (end)
		end->flagged = true;
}

static void flag_device(const struct ibs_host *host,
			const struct ibs_place *place)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if ((!place->port || place->port == hca->port) &&
		    !strcmp(place->name, hca->device))
			hca->end.flagged = true;
	}
}

/* Also in the sweep that clears a finding, so that the recovery shows. */
static void flag_ends(const struct ibs_report *report)
{
	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];
		const struct ibs_subject *subject = &finding->subject;

		if (finding->muted || !ibs_kind_stands(finding->kind))
			continue;
		if (subject->local && report->host) {
			flag_device(report->host, &subject->place);
		} else if (!subject->local && report->fabric) {
			flag_place(report->fabric, &subject->place);
			flag_place(report->fabric, &subject->peer);
		}
	}
}

int ibs_rules_judge(struct ibs_rules *rules, struct ibs_fabric *fabric,
		    struct ibs_report *report, int64_t now_ns)
{
	struct ibs_board *board = &rules->board;

	ibs_board_begin(board, now_ns);
	if (fabric) {
		ibs_rules_managers(rules, fabric);
		ibs_rules_links(rules, fabric);
		ibs_rules_congestion(rules, fabric);
	}
	if (fabric && !fabric->blind) {
		ibs_rules_nodes(rules, fabric);
		ibs_rules_cabling(board, fabric);
	} else {
		ibs_board_keep_all(board, false);
	}
	if (report->host)
		ibs_rules_host(board, report->host);
	else
		ibs_board_keep_all(board, true);
	if (fabric && !board->fabric_since_ns)
		board->fabric_since_ns = now_ns;
	if (report->host && !board->host_since_ns)
		board->host_since_ns = now_ns;
	ibs_board_end(board, report);
	flag_ends(report);
	return board->out_of_memory ? -ENOMEM : 0;
}
