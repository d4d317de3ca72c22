#include "tables.h"

#include <string.h>

#include "../format/table.h"
#include "../names.h"

/* Columns are left out rather than cut names to less than this. */
#define NAME_ROOM 16
#define LABEL_ROOM 7 /* beyond the heading PORT */
#define GAP 2

enum column {
	NODE,
	PORT,
	PEER,
	PEER_PORT,
	SENDING,
	OUT,
	IN,
	STALL,
	NEW,
	TOTALS,
	COLUMN_COUNT,
	/* These are parts of a column. */
	LABEL = COLUMN_COUNT,
	PEER_LABEL,
};

static const struct {
	const char *heading;
	char layout;
	unsigned width; /* the least that is of use; 0: as the names need */
} definitions[COLUMN_COUNT] = {
	[NODE] = { "NODE", 'm' },	   [PORT] = { "PORT", 'r', 4 },
	[PEER] = { "PEER", 'm' },	   [PEER_PORT] = { "PORT", 'r', 4 },
	[SENDING] = { "SENDING", 'r', 9 }, [OUT] = { "OUT", 'r', 4 },
	[IN] = { "IN", 'r', 4 },	   [STALL] = { "STALL", 'r', 5 },
	[NEW] = { "NEW", 'r', 4 },	   [TOTALS] = { "TOTALS", 'n', 12 },
};

/* What a narrow window loses first. */
static const enum column dispensable[] = {
	TOTALS, SENDING, PEER_LABEL, NEW, PEER_PORT, PEER, IN, STALL, OUT, LABEL
};

#define TRAFFIC (IBS_BIT(SENDING) | IBS_BIT(OUT) | IBS_BIT(IN) | IBS_BIT(STALL))
#define ERRORS (IBS_BIT(NEW) | IBS_BIT(TOTALS))

static const uint32_t sorted_by[IBS_ORDER_COUNT] = {
	[IBS_BY_LOAD] = IBS_BIT(OUT),
	[IBS_BY_IN] = IBS_BIT(IN),
	[IBS_BY_STALL] = IBS_BIT(STALL),
	[IBS_BY_ERRORS] = ERRORS,
};

/* A window has no room for "MF0;leaf7:MQM8700/U1", nor use for a stock name. */
static const char *name_of(char to[IBS_NAME_SIZE],
			   const struct ibs_top_node *node, bool in_window)
{
	if (!in_window)
		return node->name;
	if (node->ambiguous && node->node.type == IBS_SWITCH)
		return ibs_text_guid(to, node->node.guid);
	return ibs_short_name(to, node->name);
}

static struct ibs_port_text port_text(const struct ibs_top_node *node,
				      unsigned number, bool labelled)
{
	char label[IBS_LABEL_SIZE] = "";

	if (labelled)
		ibs_port_label(label, &node->node, number);
	return ibs_port_text(number, label);
}

/* It goes by all nodes, so that columns do not come and go with the rows. */
static uint32_t fit_columns(const struct ibs_snapshot *snapshot, uint32_t shown,
			    uint32_t kept, unsigned columns)
{
	unsigned widths[PEER_LABEL + 1] = { 0 }, total = 0;
	unsigned longest = 4, label = 0;

	for (uint32_t n = 0; n < snapshot->node_count; n++) {
		const struct ibs_top_node *node = &snapshot->nodes[n];
		char name[IBS_NAME_SIZE];

		if (node->node.type == IBS_SHARP)
			continue;
		longest = IBS_MAX(
			longest, strnlen(name_of(name, node, true), NAME_ROOM));
		if (!label && strchr(port_text(node, 1, true).text, '('))
			label = LABEL_ROOM;
	}
	widths[LABEL] = widths[PEER_LABEL] = label;
	for (int i = 0; i < COLUMN_COUNT; i++)
		widths[i] = GAP + (definitions[i].width ? definitions[i].width :
							  longest);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(widths); i++)
		total += shown & IBS_BIT(i) ? widths[i] : 0;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(dispensable); i++) {
		uint32_t bit = IBS_BIT(dispensable[i]) & shown & ~kept;

		if (bit && total > columns + GAP) {
			shown &= ~bit;
			total -= widths[dispensable[i]];
		}
	}
	return shown;
}

static void add_place(struct ibs_table *table,
		      const struct ibs_snapshot *snapshot,
		      const struct ibs_top_port *port, enum column column,
		      uint32_t shown)
{
	int end = column >= PEER;
	char name[IBS_NAME_SIZE];

	if (port->nodes[end] == IBS_NONE) {
		ibs_table_add(table, "-");
		return;
	}

	const struct ibs_top_node *node = &snapshot->nodes[port->nodes[end]];

	if (column == NODE || column == PEER)
		ibs_table_add(table, "%s", name_of(name, node, table->fit));
	else
		ibs_table_add(table, "%s",
			      port_text(node, port->numbers[end],
					shown & IBS_BIT(LABEL + end))
				      .text);
}

static void add_figure(struct ibs_table *table, const struct ibs_top_port *port,
		       enum column column)
{
	char rate[IBS_UNITS_SIZE];

	if (column == SENDING)
		ibs_table_add(table, "%s",
			      ibs_units_rate(rate, port->xmit_bps));
	else if (column == OUT || column == IN)
		ibs_table_percent(table, column == IN ? port->in : port->out);
	else if (column == STALL)
		ibs_table_percent(table, port->stall);
	else if (column == NEW)
		ibs_table_add(table, isnan(port->new_errors) ? "-" : "%.15g",
			      port->new_errors);
	else if (port->errors)
		ibs_table_add(table, "%s", port->errors);
	else
		ibs_table_add(table, isnan(port->old_errors) ? "-" : "none");
	if (column == NEW && port->new_errors > 0)
		ibs_table_ink(table, IBS_INK_RED);
}

void ibs_top_print_ports(const struct ibs_snapshot *snapshot,
			 const uint32_t *items, uint32_t count,
			 enum ibs_order order, bool alone, unsigned columns)
{
	uint32_t shown = IBS_BIT(PEER_LABEL + 1) - 1;
	enum column list[COLUMN_COUNT];
	char layout[COLUMN_COUNT + 1] = "";
	struct ibs_table table;
	size_t width = 0;

	if (order == IBS_BY_ERRORS && (!alone || (columns && columns < 120)))
		shown &= ~TRAFFIC;
	else if (!alone)
		shown &= ~ERRORS;
	if (columns)
		shown = fit_columns(snapshot, shown, sorted_by[order], columns);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		if (!(shown & IBS_BIT(column)))
			continue;
		layout[width] = definitions[column].layout;
		list[width++] = column;
	}
	ibs_table_begin(&table, layout, NULL);
	table.fit = columns;
	for (size_t i = 0; i < width; i++) {
		ibs_table_add(&table, "%s", definitions[list[i]].heading);
		ibs_table_ink(&table, IBS_INK_BOLD);
	}
	for (size_t i = 0; i < count * width; i++) {
		const struct ibs_top_port *port =
			&snapshot->ports[items[i / width]];

		if (list[i % width] < SENDING)
			add_place(&table, snapshot, port, list[i % width],
				  shown);
		else
			add_figure(&table, port, list[i % width]);
	}
	ibs_table_end(&table);
}

/* In fewer letters than ibs_subject_text(): "leaf7:24 (1/12/2)". */
static void add_end(struct ibs_table *table,
		    const struct ibs_snapshot *snapshot,
		    const struct ibs_top_finding *entry, int end)
{
	const struct ibs_subject *subject = &entry->finding.subject;
	const struct ibs_place *place = end ? &subject->peer : &subject->place;
	char name[IBS_SUBJECT_SIZE];

	if (entry->nodes[end] == IBS_NONE) {
		ibs_table_add(table, "%s",
			      end ? "" : ibs_subject_text(name, subject));
		return;
	}
	ibs_table_add(
		table, "%s%s%s",
		name_of(name, &snapshot->nodes[entry->nodes[end]], table->fit),
		place->port ? ":" : "",
		place->port ? ibs_port_text(place->port, place->label).text :
			      "");
}

void ibs_top_print_findings(const struct ibs_snapshot *snapshot,
			    const uint32_t *items, uint32_t count,
			    unsigned columns)
{
	bool wide = !columns || columns >= 150, narrow = !wide && columns < 72;
	struct ibs_table table;

	ibs_table_begin(&table, wide ? "llmmn" : narrow ? "lnm" : "llmm", NULL);
	table.fit = columns;
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_top_finding *entry =
			&snapshot->findings[items[i]];
		enum ibs_severity severity = entry->finding.severity;

		ibs_table_add(&table, narrow ? "%.4s" : "%s",
			      ibs_severity_name(severity));
		ibs_table_ink(&table, ibs_severity_ink(severity));
		ibs_table_add(&table, "%s", ibs_kind_name(entry->finding.kind));
		add_end(&table, snapshot, entry, 0);
		if (!narrow)
			add_end(&table, snapshot, entry, 1);
		if (wide)
			ibs_table_add(&table, "%s", entry->finding.message);
	}
	ibs_table_end(&table);
}
