/*
 * An unmanaged switch has no name, and a managed one may not have got its own.
 * It is the switch of the sheet if most cables from known nodes say so.
 */
#include "analysis/plan/binding.h"

#include <stdlib.h>

#include "base/array.h"
#include "model/shape.h"

/* One cable in the right place may be there by chance. */
#define LEAST_VOTES 2

/* Boyer and Moore's majority vote. */
struct ballot {
	uint32_t leader, lead;
	uint32_t voters, votes;
};

struct election {
	struct ibs_binding *binding;
	struct ballot *ballots; /* by party */
	bool *named;		/* by chassis: some party is it */
};

/* The switch port that is where an absent switch should be, or IBS_NONE. */
static uint32_t occupant(const struct ibs_binding *self, uint32_t row, int end)
{
	const struct ibs_graph *graph = self->graph;
	const struct ibs_party *party = ibs_party_at(self, row, end);
	uint32_t far = ibs_party_at(self, row, !end)->node;

	if (!party->is_switch || !ibs_party_is_absent(party) || far == IBS_NONE)
		return IBS_NONE;

	int number = ibs_end_number(self, row, !end);
	uint32_t port = ibs_graph_port(graph, far, (unsigned)number);
	uint32_t peer = port == IBS_NONE ? IBS_NONE : graph->ports[port].peer;

	return peer != IBS_NONE && ibs_graph_on_switch(graph, peer) ? peer :
								      IBS_NONE;
}

static void vote(struct election *self, uint32_t row, int end, bool recount)
{
	const struct ibs_binding *binding = self->binding;
	struct ballot *ballot = &self->ballots[binding->rows[row].parties[end]];
	uint32_t port = occupant(binding, row, end);

	if (port == IBS_NONE)
		return;

	uint32_t node = ibs_chassis_of(binding->planes,
				       binding->graph->ports[port].node);

	ballot->voters += recount;
	if (self->named[node])
		return;
	ibs_party_at(binding, row, end)->doubted |= binding->nameless[node];
	if (recount) {
		ballot->votes += node == ballot->leader;
		return;
	}
	if (!ballot->lead)
		ballot->leader = node;
	ballot->lead =
		node == ballot->leader ? ballot->lead + 1 : ballot->lead - 1;
}

/* Returns whether any party has got its node. */
static bool hold_round(struct election *self)
{
	struct ibs_binding *binding = self->binding;
	bool elected = false;

	for (uint32_t i = 0; i < binding->party_count; i++) {
		self->ballots[i] = (struct ballot){ 0 };
		binding->parties[i].doubted = false;
	}
	for (int recount = 0; recount < 2; recount++)
		for (uint32_t i = 0; i < 2 * binding->sheet->count; i++)
			vote(self, i / 2, (int)(i % 2), recount);
	for (uint32_t i = 0; i < binding->party_count; i++) {
		const struct ballot *ballot = &self->ballots[i];
		struct ibs_party *party = &binding->parties[i];

		if (ballot->votes < LEAST_VOTES ||
		    2 * ballot->votes <= ballot->voters ||
		    self->named[ballot->leader])
			continue;
		party->node = ballot->leader;
		party->whole = ibs_is_asic(binding->planes, party->node);
		party->renamed = !binding->nameless[party->node];
		party->doubted = false;
		party->recognised = true;
		self->named[party->node] = elected = true;
	}
	return elected;
}

int ibs_parties_recognise(struct ibs_binding *self)
{
	struct election election = {
		self,
		ibs_array_create(self->party_count, sizeof(struct ballot)),
		ibs_array_create(self->graph->node_count, sizeof(bool)),
	};
	int rc = election.ballots && election.named ? 0 : -ENOMEM;

	for (uint32_t i = 0; !rc && i < self->party_count; i++)
		if (self->parties[i].node != IBS_NONE)
			election.named[ibs_chassis_of(
				self->planes, self->parties[i].node)] = true;
	/* Each round reaches one tier further from the nodes that have names.
	 */
	for (int round = 0; !rc && round < 2 * IBS_MAX_TIERS; round++)
		if (!hold_round(&election))
			break;
	free(election.ballots);
	free(election.named);
	return rc;
}
