#include "page.h"

#include <stdlib.h>

#include "../ranking.h"
#include "../verdict.h"

static void put_ports(struct ibs_json *json, const char *key,
		      const struct ibs_snapshot *snapshot,
		      const struct ibs_report *report, struct ibs_choice choice)
{
	ibs_json_open(json, key, '[');
	for (uint32_t i = 0; i < choice.count; i++) {
		const struct ibs_top_port *port =
			&snapshot->ports[choice.items[i]];

		ibs_port_json(json, report, port->hca, port->index);
	}
	ibs_json_close(json, ']');
	free(choice.items);
}

static void put_findings(struct ibs_json *json,
			 const struct ibs_snapshot *snapshot,
			 const struct ibs_report *report)
{
	struct ibs_choice choice = ibs_snapshot_findings(snapshot);
	struct ibs_finding *items =
		ibs_must_allocate(choice.count, sizeof(*items));
	struct ibs_report narrow = *report;

	for (uint32_t i = 0; i < choice.count; i++)
		items[i] = snapshot->findings[choice.items[i]].finding;
	narrow.findings = (struct ibs_finding_list){ items, choice.count };
	ibs_json_open(json, "findings", '[');
	if (choice.count)
		ibs_walk_report(&narrow, ibs_json_finding, json);
	ibs_json_close(json, ']');
	free(items);
	free(choice.items);
}

void ibs_page_print_json(struct ibs_snapshot *snapshot,
			 const struct ibs_controls *controls,
			 const struct ibs_report *report)
{
	struct ibs_json json = { 0 };

	ibs_snapshot_filter(snapshot, controls->filter);
	ibs_json_open(&json, NULL, '{');
	ibs_json_integer(&json, "time", snapshot->time);
	ibs_json_text(&json, "message", snapshot->trouble.text);
	for (enum ibs_order order = 0; order < IBS_ORDER_COUNT; order++)
		if (ibs_orders[order].key)
			put_ports(&json, ibs_orders[order].key, snapshot,
				  report,
				  ibs_snapshot_ports(snapshot, order, false,
						     controls->limit));
	if (controls->order)
		put_ports(&json, "ports", snapshot, report,
			  ibs_snapshot_ports(snapshot, controls->order, true,
					     controls->limit));
	put_findings(&json, snapshot, report);
	ibs_json_close(&json, '}');
}
