#include "analysis/rules/table.h"

#include <string.h>

void ibs_rules_wait_counters(struct ibs_finding_store *store, bool local,
			     uint32_t stuck)
{
	struct ibs_claim claim = { IBS_COUNTER_SATURATED,
				   IBS_INFO,
				   { local, 0 },
				   { .local = local },
				   stuck };

	if (stuck)
		ibs_store_raise(
			store, &claim,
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

		if (finding->muted || !ibs_kind_has_state(finding->kind))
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
	struct ibs_finding_store *store = &rules->store;

	ibs_store_begin(store, now_ns);
	if (fabric) {
		ibs_rules_managers(rules, fabric);
		ibs_rules_links(rules, fabric);
		ibs_rules_congestion(rules, fabric);
	}
	if (fabric && !fabric->local_port_inactive) {
		ibs_rules_nodes(rules, fabric);
		ibs_rules_cabling(store, fabric);
	} else {
		ibs_store_mark_source_unknown(store, false);
	}
	if (report->host)
		ibs_rules_host(store, report->host);
	else
		ibs_store_mark_source_unknown(store, true);
	if (fabric && !store->fabric_since_ns)
		store->fabric_since_ns = now_ns;
	if (report->host && !store->host_since_ns)
		store->host_since_ns = now_ns;
	ibs_store_end(store, report);
	flag_ends(report);
	return store->out_of_memory ? -ENOMEM : 0;
}
