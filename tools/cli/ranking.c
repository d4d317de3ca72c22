#include "ranking.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int highest_first(const void *a, const void *b)
{
	const struct ibs_ranked *x = a, *y = b;

	if (x->score != y->score)
		return x->score < y->score ? 1 : -1;
	return (x->port > y->port) - (x->port < y->port);
}

struct ibs_ranking ibs_rank(const struct ibs_view *view,
			    double (*score)(const struct ibs_view *view,
					    const struct ibs_ranked *port))
{
	const struct ibs_host *host = view->report->host;
	uint32_t local = host ? host->port_count : 0;
	uint32_t far = view->fabric ? view->fabric->graph->port_count : 0;
	struct ibs_ranking ranking = { 0 };

	for (uint32_t i = 0; i < local + far; i++) {
		struct ibs_ranked port = { .port = i < local ? i : i - local };

		port.hca = i < local ? host->ports[i] : NULL;
		port.end = i < local ? &port.hca->end :
				       ibs_fabric_end(view->fabric, port.port);
		if (!port.end || !port.end->meter.present)
			continue;
		port.score = score(view, &port);
		if (!(port.score > 0))
			continue;
		ibs_must(ibs_array_reserve(ranking.items, ranking.capacity,
					   ranking.count + 1));
		ranking.items[ranking.count++] = port;
	}
	if (ranking.count)
		qsort(ranking.items, ranking.count, sizeof(*ranking.items),
		      highest_first);
	return ranking;
}

void ibs_ranked_cells(struct ibs_table *table, const struct ibs_view *view,
		      const struct ibs_ranked *port)
{
	uint32_t peer = IBS_NONE;

	if (port->hca) {
		ibs_table_add(table, "%s", port->hca->device);
		ibs_table_add(table, "%u", port->hca->port);
	} else {
		const struct ibs_port *own =
			&view->fabric->graph->ports[port->port];

		ibs_table_add(table, "%s", ibs_view_name_at(view, port->port));
		ibs_table_add(table, "%s",
			      ibs_view_port_at(view, port->port).text);
		peer = own->peer;
	}
	if (peer == IBS_NONE) {
		ibs_table_add(table, "-");
		ibs_table_add(table, "-");
	} else {
		ibs_table_add(table, "%s", ibs_view_name_at(view, peer));
		ibs_table_add(table, "%s", ibs_view_port_at(view, peer).text);
	}
}

void ibs_port_json(struct ibs_json *json, const struct ibs_report *report,
		   const struct ibs_hca *hca, uint32_t port)
{
	struct ibs_record record;

	ibs_port_describe(&record, report, hca, port);
	ibs_json_open(json, NULL, '{');
	ibs_json_record(json, &record);
	ibs_json_close(json, '}');
}

void ibs_ranking_json(struct ibs_json *json, const char *key,
		      const struct ibs_view *view,
		      const struct ibs_ranking *ranking, uint32_t limit)
{
	ibs_json_open(json, key, '[');
	for (uint32_t i = 0; i < ranking->count && i < limit; i++)
		ibs_port_json(json, view->report, ranking->items[i].hca,
			      ranking->items[i].port);
	ibs_json_close(json, ']');
}

double ibs_end_total(const struct ibs_end *end, uint32_t counters)
{
	double sum = 0;

	for (uint32_t left = end ? end->meter.present & counters : 0; left;
	     left &= left - 1)
		sum += (double)end->meter.tallies[__builtin_ctz(left)].total;
	return sum;
}

const char *ibs_errors_text(char to[IBS_ERRORS_TEXT_SIZE],
			    const struct ibs_end *end,
			    const struct ibs_end *other, uint32_t counters)
{
	uint32_t read = end->meter.present | (other ? other->meter.present : 0);
	uint32_t stuck =
		end->meter.saturated | (other ? other->meter.saturated : 0);
	size_t used = 0;

	for (uint32_t left = read & counters; left; left &= left - 1) {
		int counter = __builtin_ctz(left);
		double sum = ibs_end_total(end, IBS_BIT(counter)) +
			     ibs_end_total(other, IBS_BIT(counter));

		if (sum > 0)
			used += snprintf(to + used, IBS_ERRORS_TEXT_SIZE - used,
					 "%s%s=%.15g%s", used ? " " : "",
					 ibs_counter_field_name(counter), sum,
					 stuck & IBS_BIT(counter) ? "+" : "");
	}
	if (used)
		return to;
	return read & counters ? "none" : "-";
}

void ibs_errors_cell(struct ibs_table *table, const struct ibs_end *end,
		     const struct ibs_end *other, uint32_t counters)
{
	char text[IBS_ERRORS_TEXT_SIZE];

	ibs_table_add(table, "%s", ibs_errors_text(text, end, other, counters));
}
