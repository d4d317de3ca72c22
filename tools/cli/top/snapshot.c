#include "snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "../ranking.h"

/* A link goes down when its host restarts, which is not a port error. */
#define ERRING_COUNTERS (IBS_ERROR_COUNTERS & ~IBS_BIT(IBS_LINK_DOWNS))

const struct ibs_order_names ibs_orders[IBS_ORDER_COUNT] = {
	[IBS_OVERVIEW] = { "overview" },
	[IBS_BY_LOAD] = { "load", "Busiest", "busiest" },
	[IBS_BY_IN] = { "in", "Receiving most" },
	[IBS_BY_STALL] = { "stall", "Most stalled", "stalled" },
	[IBS_BY_ERRORS] = { "errors", "Most errors", "erring" },
	[IBS_BY_NAME] = { "name", "By name" },
};

static uint32_t add_node(struct ibs_snapshot *self, const struct ibs_node *node,
			 const char *name)
{
	struct ibs_top_node *to = &self->nodes[self->node_count];

	to->node = *node;
	to->chassis = self->node_count;
	memcpy(to->name, name, strnlen(name, sizeof(to->name) - 1));
	return self->node_count++;
}

static double new_errors(const struct ibs_end *end)
{
	double sum = 0;

	for (uint32_t left = end->meter.risen & ERRING_COUNTERS; left;
	     left &= left - 1)
		sum += ibs_error_rise(&end->meter, __builtin_ctz(left));
	return sum;
}

static void add_port(struct ibs_snapshot *self, const struct ibs_end *end,
		     struct ibs_top_port port)
{
	const double *derived = end->meter.derived;
	bool read = end->meter.present & ERRING_COUNTERS;
	char text[IBS_ERRORS_TEXT_SIZE];

	if (!end->meter.present)
		return;
	port.xmit_bps = derived[IBS_XMIT_BPS];
	port.out = derived[IBS_XMIT_UTILIZATION];
	port.in = derived[IBS_RCV_UTILIZATION];
	port.stall = derived[IBS_STALL_RATIO];
	port.new_errors = read && self->span_s > 0 ? new_errors(end) : NAN;
	port.old_errors = read ? ibs_end_total(end, ERRING_COUNTERS) : NAN;
	if (port.old_errors > 0) {
		port.errors = strdup(
			ibs_errors_text(text, end, NULL, ERRING_COUNTERS));
		ibs_must(!port.errors);
	}
	self->ports[self->port_count++] = port;
}

/* Its nodes must come first, to keep their indices. */
static void add_fabric(struct ibs_snapshot *self,
		       const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	for (uint32_t n = 0; n < graph->node_count; n++) {
		add_node(self, &graph->nodes[n], fabric->nodes[n].name);
		self->nodes[n].chassis = ibs_chassis_of(fabric->planes, n);
		self->nodes[n].ambiguous = fabric->nodes[n].ambiguous;
	}
	for (uint32_t i = 0; i < graph->port_count; i++) {
		const struct ibs_port *own = &graph->ports[i];
		const struct ibs_end *end = ibs_fabric_end(fabric, i);
		struct ibs_top_port port = { { own->node, IBS_NONE },
					     { own->number },
					     .index = i };

		if (own->peer != IBS_NONE) {
			port.nodes[1] = graph->ports[own->peer].node;
			port.numbers[1] = graph->ports[own->peer].number;
		}
		if (!ibs_graph_on_switch(graph, i))
			port.guid = own->address.port_guid;
		if (end)
			add_port(self, end, port);
	}
	self->xmit_bps = fabric->totals.xmit_bps;
}

static void add_host(struct ibs_snapshot *self, const struct ibs_host *host)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];
		uint32_t node =
			add_node(self, &(struct ibs_node){ .type = IBS_HCA },
				 hca->device);

		add_port(self, &hca->end,
			 (struct ibs_top_port){ { node, IBS_NONE },
						{ hca->port },
						.hca = hca,
						.index = i });
	}
}

static uint32_t node_at(struct ibs_snapshot *self, const struct ibs_view *view,
			const struct ibs_place *place)
{
	struct ibs_node gone = { place->guid, .type = place->type };
	uint32_t node = IBS_NONE;

	if (!place->name[0])
		return IBS_NONE;
	if (view->fabric && place->guid)
		node = ibs_graph_find(view->fabric->graph, place->guid);
	return node == IBS_NONE ? add_node(self, &gone, place->name) : node;
}

static void add_findings(struct ibs_snapshot *self, const struct ibs_view *view)
{
	const struct ibs_finding_list *list = &view->report->findings;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct ibs_subject *subject = &list->items[i].subject;

		if (!ibs_finding_shown(&list->items[i]))
			continue;

		struct ibs_top_finding *to =
			&self->findings[self->finding_count++];

		to->finding = list->items[i];
		to->nodes[0] = node_at(self, view, &subject->place);
		to->nodes[1] = node_at(self, view, &subject->peer);
	}
}

struct ibs_snapshot *ibs_snapshot_create(const struct ibs_view *view,
					 double span_s, const char *trouble)
{
	const struct ibs_report *report = view->report;
	struct ibs_snapshot *self = ibs_must_allocate(1, sizeof(*self));
	size_t ports = report->host ? report->host->port_count : 0;
	size_t nodes = ports + 2 * (size_t)report->findings.count;

	if (view->fabric) {
		nodes += view->fabric->graph->node_count;
		ports += view->fabric->graph->port_count;
	}
	*self = (struct ibs_snapshot){
		.time = (report->finished_ns + report->epoch_offset_ns) /
			IBS_NS_PER_S,
		.sweep_s =
			ibs_seconds(report->finished_ns - report->started_ns),
		.xmit_bps = NAN,
		.span_s = span_s,
		.effort = report->effort,
		.counts = report->all_findings,
		.nodes = ibs_must_allocate(nodes, sizeof(*self->nodes)),
		.ports = ibs_must_allocate(ports, sizeof(*self->ports)),
		.findings = ibs_must_allocate(report->findings.count,
					      sizeof(*self->findings)),
	};
	if (trouble)
		ibs_text_clean(self->trouble.text, sizeof(self->trouble.text),
			       trouble, sizeof(self->trouble.text));
	if (view->fabric)
		add_fabric(self, view->fabric);
	if (report->host)
		add_host(self, report->host);
	add_findings(self, view);
	return self;
}

void ibs_snapshot_destroy(struct ibs_snapshot *self)
{
	if (!self)
		return;
	for (uint32_t i = 0; i < self->port_count; i++)
		free(self->ports[i].errors);
	free(self->nodes);
	free(self->ports);
	free(self->findings);
	free(self);
}

/* A fit is kept at the node that stands for the chassis. */
static void note_fit(struct ibs_snapshot *self, uint32_t node,
		     enum ibs_node_fit fit)
{
	struct ibs_top_node *first = &self->nodes[self->nodes[node].chassis];

	first->fit = IBS_MAX(first->fit, fit);
	self->least_fit = IBS_MAX(self->least_fit, fit);
}

bool ibs_snapshot_filter(struct ibs_snapshot *self, const char *text)
{
	self->least_fit = IBS_FITS_NOT;
	if (!*text)
		return true;

	struct ibs_node_pattern *pattern = ibs_node_pattern_create(text);

	ibs_must(!pattern);
	for (uint32_t n = 0; n < self->node_count; n++)
		self->nodes[n].fit = IBS_FITS_NOT;
	for (uint32_t n = 0; n < self->node_count; n++) {
		const struct ibs_top_node *own = &self->nodes[n];

		note_fit(self, n,
			 ibs_node_pattern_fit(pattern, own->node.guid,
					      own->node.type, own->name));
	}
	for (uint32_t i = 0; i < self->port_count; i++)
		if (self->ports[i].guid)
			note_fit(self, self->ports[i].nodes[0],
				 ibs_node_pattern_fit(pattern,
						      self->ports[i].guid,
						      IBS_HCA, ""));
	ibs_node_pattern_destroy(pattern);

	bool any = self->least_fit;

	self->least_fit = IBS_MAX(self->least_fit, IBS_FITS_PART);
	return any;
}

static bool passes(const struct ibs_snapshot *self, const uint32_t nodes[2])
{
	for (int i = 0; i < 2; i++)
		if (nodes[i] != IBS_NONE &&
		    self->nodes[self->nodes[nodes[i]].chassis].fit >=
			    self->least_fit)
			return true;
	return false;
}

/* -1 if it is unknown. */
static double score(const struct ibs_top_port *port, enum ibs_order order)
{
	double value = 0;

	/* What a fabric port receives, its peer is listed as sending. */
	if (order == IBS_BY_LOAD)
		value = port->hca ? fmax(port->out, port->in) : port->out;
	else if (order == IBS_BY_IN)
		value = port->in;
	else if (order == IBS_BY_STALL)
		value = port->stall;
	else if (order == IBS_BY_ERRORS) /* one new error outranks all old */
		value = fmax(port->new_errors, 0) +
			port->old_errors / (port->old_errors + 1e6);
	return isnan(value) ? -1 : value;
}

struct sorting {
	const struct ibs_snapshot *snapshot;
	enum ibs_order order;
};

static int compare(const void *a, const void *b, void *context)
{
	const struct sorting *sorting = context;
	const struct ibs_snapshot *self = sorting->snapshot;
	const struct ibs_top_port *x = &self->ports[*(const uint32_t *)a];
	const struct ibs_top_port *y = &self->ports[*(const uint32_t *)b];
	double lead = score(x, sorting->order) - score(y, sorting->order);

	if (lead != 0)
		return lead < 0 ? 1 : -1;

	int order = sorting->order != IBS_BY_NAME ?
			    0 :
			    strverscmp(self->nodes[x->nodes[0]].name,
				       self->nodes[y->nodes[0]].name);

	return order ? order : (x > y) - (x < y);
}

static void keep_first(struct ibs_choice *choice, uint32_t limit,
		       struct sorting *sorting)
{
	qsort_r(choice->items, choice->count, sizeof(*choice->items), compare,
		sorting);
	choice->count = IBS_MIN(choice->count, limit);
}

/* A key may be answered within a sweep, so this sorts no more than it must. */
struct ibs_choice ibs_snapshot_ports(const struct ibs_snapshot *self,
				     enum ibs_order order, bool all,
				     uint32_t limit)
{
	struct sorting sorting = { self, order };
	uint32_t most = IBS_MAX(1, IBS_MIN(limit, self->port_count));
	struct ibs_choice choice = { ibs_must_allocate(2 * (size_t)most,
						       sizeof(uint32_t)) };
	bool full = false;

	for (uint32_t i = 0; i < self->port_count; i++) {
		if (!passes(self, self->ports[i].nodes) ||
		    (!all && score(&self->ports[i], order) <= 0))
			continue;
		choice.total++;
		if (full && compare(&i, &choice.items[most - 1], &sorting) > 0)
			continue;
		choice.items[choice.count++] = i;
		if (choice.count == 2 * most) {
			keep_first(&choice, most, &sorting);
			full = true;
		}
	}
	keep_first(&choice, limit, &sorting);
	return choice;
}

struct ibs_choice ibs_snapshot_findings(const struct ibs_snapshot *self)
{
	struct ibs_choice choice = { ibs_must_allocate(self->finding_count,
						       sizeof(uint32_t)) };

	for (uint32_t i = 0; i < self->finding_count; i++)
		if (self->findings[i].nodes[0] == IBS_NONE ||
		    passes(self, self->findings[i].nodes))
			choice.items[choice.count++] = i;
	choice.total = choice.count;
	return choice;
}
