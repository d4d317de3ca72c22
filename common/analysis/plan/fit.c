#include "analysis/plan/fit.h"

#include <stdlib.h>

#include "analysis/plan/binding.h"
#include "analysis/topology/kept_names.h"
#include "analysis/topology/planes.h"
#include "base/array.h"

/* Fewer wrong cables are listed one by one, whatever their share. */
#define MANY_ASTRAY 32

enum side {
	HOSTS,
	SWITCHES,
};

struct overlap {
	uint32_t planned, found, common;
};

/*
 * A plan may cover a part of the fabric, and the fabric a part of the plan, so
 * the smaller of the two counts. All switches or all hosts may be new.
 */
static bool is_foreign(const struct overlap sides[2])
{
	bool comparable = false;

	for (int i = HOSTS; i <= SWITCHES; i++) {
		uint32_t fewer = IBS_MIN(sides[i].planned, sides[i].found);

		if (fewer && 4 * sides[i].common >= fewer)
			return false;
		comparable |= fewer;
	}
	return comparable;
}

static void word_foreign(struct ibs_plan_fit *fit,
			 const struct overlap sides[2], const char *remedy)
{
	fit->foreign = true;
	ibs_error_set(&fit->trouble,
		      "only %u of its %u switches and %u of its %u HCAs are "
		      "here: give the plan of this fabric%s",
		      sides[SWITCHES].common, sides[SWITCHES].planned,
		      sides[HOSTS].common, sides[HOSTS].planned, remedy);
}

static bool counts(const struct ibs_node *node)
{
	return node->origin == IBS_FOUND &&
	       (node->type == IBS_SWITCH || node->type == IBS_HCA);
}

/* The two ports of a card may be in two fabrics. */
static bool is_in_both(const struct ibs_graph *dump, uint32_t node,
		       const struct ibs_graph *graph)
{
	for (uint32_t i = 0; i < dump->nodes[node].port_count; i++) {
		uint32_t port = dump->nodes[node].first_port + i;
		uint32_t same = ibs_graph_same_port(graph, dump, port);

		if (same != IBS_NONE && dump->ports[port].peer != IBS_NONE &&
		    (graph->ports[same].peer != IBS_NONE ||
		     ibs_graph_on_switch(graph, same)))
			return true;
	}
	return false;
}

void ibs_dump_fit(const struct ibs_graph *dump, const struct ibs_graph *graph,
		  struct ibs_plan_fit *fit)
{
	struct overlap sides[2] = { 0 };

	for (uint32_t n = 0; n < graph->node_count; n++)
		sides[graph->nodes[n].type == IBS_SWITCH].found +=
			counts(&graph->nodes[n]);
	for (uint32_t n = 0; n < dump->node_count; n++) {
		struct overlap *side =
			&sides[dump->nodes[n].type == IBS_SWITCH];

		if (!counts(&dump->nodes[n]))
			continue;
		side->planned++;
		side->common += is_in_both(dump, n, graph);
	}
	/* With only our own card in sight, any plan may be right. */
	if (graph->node_count > 1 && is_foreign(sides))
		word_foreign(fit, sides, "");
}

static void check_names(struct ibs_binding *self)
{
	struct overlap sides[2] = { 0 };

	for (uint32_t n = 0; n < self->graph->node_count; n++) {
		const struct ibs_node *node = &self->graph->nodes[n];

		sides[node->type == IBS_SWITCH].found +=
			counts(node) && ibs_chassis_of(self->planes, n) == n;
	}
	for (uint32_t i = 0; i < self->party_count; i++) {
		const struct ibs_party *party = &self->parties[i];

		sides[party->is_switch].planned++;
		sides[party->is_switch].common +=
			party->other_scheme || !ibs_party_is_absent(party);
	}
	if (self->graph->node_count > 1 && is_foreign(sides))
		word_foreign(self->fit, sides,
			     ", or its names in a node name map");
}

/* Many fabrics have a leaf01, so the names can fit although nothing else does.
 */
static void check_cables(struct ibs_binding *self)
{
	if (self->strangers >= MANY_ASTRAY && 2 * self->strangers > self->hosts)
		ibs_error_set(&self->fit->trouble,
			      "other hosts are in the places of %u of its %u "
			      "HCAs: give the plan of this fabric",
			      self->strangers, self->hosts);
	else if (self->astray >= MANY_ASTRAY && 2 * self->astray > self->laid)
		ibs_error_set(&self->fit->trouble,
			      "%u of its %u cables are elsewhere: give the "
			      "plan of this "
			      "fabric, and check that it counts ports as the "
			      "switches do",
			      self->astray, self->laid);
	else
		return;
	self->fit->foreign = true;
}

static bool has_known_end(const struct ibs_binding *self, uint32_t row)
{
	return ibs_party_at(self, row, 0)->node != IBS_NONE ||
	       ibs_party_at(self, row, 1)->node != IBS_NONE;
}

/* Adds the rows with one end that was found, or those with none, to the note.
 */
static void note_unverified(struct ibs_binding *self, bool one_end)
{
	struct ibs_plan_fit *fit = self->fit;
	char text[IBS_NAME_SIZE];
	uint32_t first = 0, count = 0;

	for (uint32_t row = self->sheet->count; row--;) {
		if (self->rows[row].state != IBS_ROW_OPEN ||
		    has_known_end(self, row) != one_end)
			continue;
		count++;
		first = row;
	}
	if (!count)
		return;

	const struct ibs_sheet_row *row = &self->sheet->rows[first];
	/* The end that was not found, or else the switch. */
	int end = one_end ? ibs_party_at(self, first, 0)->node != IBS_NONE :
			    !ibs_party_at(self, first, 0)->is_switch;

	fit->unverified += count;
	ibs_error_set(&fit->note,
		      "%s%s%u cable%s of the plan %s unverified, as %s (first "
		      "\"%s\", line %u): %s.",
		      fit->note.text, *fit->note.text ? " " : "", count,
		      ibs_plural(count), count == 1 ? "is" : "are",
		      one_end ? "no node has the name at one end" :
				"neither end is in the fabric",
		      ibs_end_name(text, self->sheet, &row->ends[end]),
		      row->line,
		      one_end ? "a host may have yet to set its name" :
				"check that this switch is up and cabled");
}

static int bind_sheet(struct ibs_binding *self)
{
	int rc = ibs_planes_find(self->graph, &self->planes);

	if (!rc)
		rc = ibs_parties_find(self);
	if (!rc)
		rc = ibs_parties_recognise(self);
	if (!rc)
		check_names(self);
	if (rc || self->fit->foreign)
		return rc;
	rc = ibs_sockets_claim(self);
	if (!rc)
		rc = ibs_cables_lay(self);
	if (rc == -E2BIG) {
		self->fit->foreign = true;
		ibs_error_set(&self->fit->trouble,
			      "it makes more than %d nodes or %d ports: keep a "
			      "plan for each subnet",
			      IBS_MAX_NODES, IBS_MAX_PORTS);
		return 0;
	}
	if (!rc)
		check_cables(self);
	for (int one_end = 0; one_end < 2 && !rc; one_end++)
		note_unverified(self, one_end);
	return rc;
}

int ibs_sheet_fit(const struct ibs_plan *plan, const struct ibs_graph *graph,
		  const struct ibs_graph *before, struct ibs_plan_fit *fit)
{
	static const struct ibs_graph empty;
	struct ibs_binding self = {
		.sheet = plan->sheet,
		.graph = graph ? graph : &empty,
		.namer = plan->namer,
		.fit = fit,
		.rows = ibs_array_create(plan->sheet->count,
					 sizeof(*self.rows)),
	};
	int rc = -ENOMEM;

	self.descriptions =
		ibs_array_create(self.graph->node_count, sizeof(char *));
	self.nameless = ibs_array_create(self.graph->node_count, sizeof(bool));
	fit->sheet = plan->sheet;
	if (self.rows && self.descriptions && self.nameless) {
		for (uint32_t n = 0; n < self.graph->node_count; n++)
			self.descriptions[n] = ibs_kept_description(
				&self.graph->nodes[n], before);
		rc = bind_sheet(&self);
	}
	if (fit->foreign) {
		struct ibs_error why = fit->trouble;

		ibs_plan_fit_release(fit);
		*fit = (struct ibs_plan_fit){ .foreign = true, .trouble = why };
	}
	ibs_planes_destroy(self.planes);
	free(self.descriptions);
	free(self.nameless);
	free(self.rows);
	free(self.parties);
	return rc;
}
