#include "analysis/plan/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "model/description.h"

/* A card has two ports, or four planes. */
#define CARD_PORTS 2

/* So many host names that all fit nothing were made up for the sheet. */
#define MADE_UP_NAMES 4

/* UFM's word for the port of a host that had no name yet. */
#define PLACEHOLDER "IB Port"

const char *ibs_end_name(char to[IBS_NAME_SIZE], const struct ibs_sheet *sheet,
			 const struct ibs_sheet_end *end)
{
	const char *name = sheet->text + end->name;
	const char *card = sheet->text + end->port;
	size_t length = strlen(name), tail = strlen(card);

	if (end->spelling.form ||
	    (length >= tail && !strcasecmp(name + length - tail, card)))
		return name;
	if (strcasestr(card, name) ||
	    (strchr(card, ' ') && !strcasestr(card, PLACEHOLDER)))
		return card;
	snprintf(to, IBS_NAME_SIZE, "%s %s", name, card);
	return to;
}

int ibs_end_number(const struct ibs_binding *self, uint32_t row, int end)
{
	const struct ibs_party *party = ibs_party_at(self, row, end);
	struct ibs_spelling spelling =
		self->sheet->rows[row].ends[end].spelling;

	if (!spelling.form)
		return party->node == IBS_NONE || !party->is_switch;
	if (party->chip.blade)
		spelling.form = IBS_LABEL_BLADE;
	if (party->node == IBS_NONE)
		return ibs_label_guess(spelling);
	return ibs_label_number(spelling, &self->graph->nodes[party->node]);
}

static const char *mapped_name(const struct ibs_binding *self, uint32_t node)
{
	return self->namer.find ?
		       self->namer.find(self->namer.map,
					self->graph->nodes[node].guid) :
		       NULL;
}

const char *ibs_binding_name(const struct ibs_binding *self, uint32_t node)
{
	const char *mapped = mapped_name(self, node);

	return mapped ? mapped : self->descriptions[node];
}

struct finder {
	struct ibs_binding *binding;
	struct ibs_name_index names;
	struct ibs_index parties; /* by the hash of what names them */
};

static struct ibs_candidates only(uint32_t node)
{
	return (struct ibs_candidates){ node != IBS_NONE, { node } };
}

/* "4/2/17" is a director's only if the name is. */
static struct ibs_chip chip_of(const struct finder *self,
			       const struct ibs_sheet_end *end,
			       const char *name)
{
	struct ibs_spelling label = end->spelling;
	struct ibs_chip none = { 0 }, chip = { label.parts[0], label.parts[1] };

	if (label.form != IBS_LABEL_PATH || label.count < 3)
		return label.form == IBS_LABEL_BLADE ? chip : none;
	if (ibs_name_index_find(&self->names, name, chip).count)
		return chip;

	struct ibs_candidates chips =
		ibs_name_index_find(&self->names, name, none);

	return chips.count && ibs_is_director(
				      self->binding
					      ->descriptions[chips.nodes[0]]) ?
		       chip :
		       none;
}

static struct ibs_candidates look_up(const struct finder *self,
				     const struct ibs_sheet_end *end,
				     const char *name, struct ibs_chip chip)
{
	const struct ibs_graph *graph = self->binding->graph;
	const char *device = self->binding->sheet->text + end->name;
	struct ibs_chip none = { 0 };
	struct ibs_candidates found =
		ibs_name_index_find(&self->names, name, chip);
	uint32_t stated =
		end->guid ? ibs_graph_find(graph, end->guid) : IBS_NONE;
	uint64_t guid;

	/* A GUID outlives neither a replacement nor a row that was edited. */
	if (end->guid &&
	    (found.count > 1 || ibs_naming_of(name) != IBS_NAMING_OWN))
		return only(stated);
	found.loose |= end->guid && stated != found.nodes[0];

	if (found.count)
		return found;
	if (!strncasecmp(name, "0x", 2) && !ibs_text_parse_guid(name, &guid))
		return only(ibs_graph_find(graph, guid));
	if (end->spelling.form && !chip.blade)
		return found;

	/* The device may be known, and its port be no port of it. */
	struct ibs_candidates named =
		ibs_name_index_find(&self->names, device, none);

	if (named.count && graph->nodes[named.nodes[0]].type == IBS_SWITCH &&
	    (!chip.blade ||
	     !ibs_is_director(self->binding->descriptions[named.nodes[0]])))
		return only(named.nodes[0]);
	return found;
}

static bool is_one_chassis(const struct ibs_binding *self,
			   const struct ibs_candidates *candidates)
{
	uint32_t first = ibs_chassis_of(self->planes, candidates->nodes[0]);

	if (!candidates->count || candidates->count > IBS_CANDIDATES_KEPT)
		return false;
	for (uint32_t i = 1; i < candidates->count; i++)
		if (ibs_chassis_of(self->planes, candidates->nodes[i]) != first)
			return false;
	return true;
}

/* "mlx5_0" and "mlx5_3" are of one scheme, and "HCA-1" is of another. */
static bool is_same_scheme(const char *a, const char *b)
{
	a += ibs_host_name(a).length;
	b += ibs_host_name(b).length;
	for (;; a++, b++) {
		a += strspn(a, " 0123456789");
		b += strspn(b, " 0123456789");
		if (!*a || strncasecmp(a, b, 1) != 0)
			return !*a && !*b;
	}
}

/* No rule joins two schemes, so only a host's one card can be told. */
static void try_host(const struct finder *self, struct ibs_party *party,
		     const char *name)
{
	char host[IBS_NAME_SIZE];

	snprintf(host, sizeof(host), "%.*s", (int)ibs_host_name(name).length,
		 name);

	struct ibs_candidates cards =
		ibs_name_index_find(&self->names, host, (struct ibs_chip){ 0 });

	if (!cards.count || !strchr(name, ' ') ||
	    self->binding->graph->nodes[cards.nodes[0]].type == IBS_SWITCH)
		return;
	for (uint32_t i = 0; i < IBS_MIN(cards.count, IBS_CANDIDATES_KEPT); i++)
		if (is_same_scheme(name, ibs_binding_name(self->binding,
							  cards.nodes[i])))
			return;
	party->other_scheme = true;
	if (cards.count == 1) {
		party->candidates = cards;
		party->candidates.loose = true;
	}
}

/* What a switch calls itself before anybody names it. */
static bool is_unnamed_switch(const char *name)
{
	return ibs_naming_of(name) == IBS_NAMING_FACTORY &&
	       !strcasestr(name, "Aggregation") &&
	       (strcasestr(name, "Switch") || strcasestr(name, "Quantum"));
}

static struct ibs_party make_party(const struct finder *self,
				   const struct ibs_sheet_end *end,
				   const char *name, struct ibs_chip chip)
{
	const struct ibs_binding *binding = self->binding;
	struct ibs_party party = { .first = end,
				   .candidates = look_up(self, end, name, chip),
				   .chip = chip,
				   .node = IBS_NONE,
				   .stand_in = IBS_NONE };

	if (!party.candidates.count)
		try_host(self, &party, name);
	if (party.candidates.count) {
		uint32_t node = party.candidates.nodes[0];

		party.is_switch =
			binding->graph->nodes[node].type == IBS_SWITCH;
		party.whole = party.candidates.count > 1 &&
			      is_one_chassis(binding, &party.candidates);
		if (party.whole)
			party.node = ibs_chassis_of(binding->planes, node);
		else if (party.candidates.count == 1)
			party.node = node;
		return party;
	}
	party.is_switch = end->type == IBS_SWITCH || strchr(name, ';') ||
			  is_unnamed_switch(name) || end->spelling.count > 1;
	party.anonymous = !party.is_switch && !end->guid &&
			  (ibs_naming_of(name) != IBS_NAMING_OWN ||
			   strcasestr(name, PLACEHOLDER));
	return party;
}

static int find_party(struct finder *self, const struct ibs_sheet_end *end,
		      uint32_t *index)
{
	struct ibs_binding *binding = self->binding;
	char text[IBS_NAME_SIZE];
	const char *name = ibs_end_name(text, binding->sheet, end);
	struct ibs_chip chip = chip_of(self, end, name);
	uint64_t key = ibs_index_key(
		ibs_index_key(ibs_name_hash(name, strlen(name)), end->guid),
		(unsigned)chip.blade << 8 | chip.unit);

	*index = ibs_index_get(&self->parties, key);
	if (*index != IBS_NONE)
		return 0;
	if (ibs_array_reserve(binding->parties, binding->party_capacity,
			      binding->party_count + 1))
		return -ENOMEM;
	*index = binding->party_count++;
	binding->parties[*index] = make_party(self, end, name, chip);
	/* Each mention of such a name is another host. */
	if (binding->parties[*index].anonymous)
		return 0;
	return ibs_index_put(&self->parties, key, *index);
}

/* A card's name has a blank after its host's. */
static bool is_card(const struct ibs_binding *self,
		    const struct ibs_party *party)
{
	char text[IBS_NAME_SIZE];

	if (!ibs_party_is_absent(party))
		return !party->is_switch;
	return party->anonymous || party->first->type == IBS_HCA ||
	       strchr(ibs_end_name(text, self->sheet, party->first), ' ');
}

static void guess_type(struct ibs_binding *self, uint32_t row, int end)
{
	struct ibs_party *party = ibs_party_at(self, row, end);
	const struct ibs_sheet_end *said = &self->sheet->rows[row].ends[end];
	int number = ibs_end_number(self, row, end);

	if (!ibs_party_is_absent(party))
		return;
	party->highest = (uint8_t)IBS_MAX(party->highest, number);
	if (said->type != IBS_NODE_TYPE_COUNT || party->anonymous)
		return;
	if (is_card(self, party))
		party->is_switch |= number > IBS_MAX_PLANES;
	else
		party->is_switch |=
			number > CARD_PORTS ||
			is_card(self, ibs_party_at(self, row, !end));
}

static void pass_made_up_names(struct ibs_binding *self)
{
	uint32_t absent = 0;

	for (uint32_t i = 0; i < self->party_count; i++) {
		const struct ibs_party *party = &self->parties[i];

		if (!party->is_switch &&
		    (party->other_scheme || !ibs_party_is_absent(party)))
			return;
		absent += !party->is_switch && !party->anonymous;
	}
	for (uint32_t i = 0; absent >= MADE_UP_NAMES && i < self->party_count;
	     i++)
		self->parties[i].anonymous = !self->parties[i].is_switch;
}

/* A guess stands only if no other name of the sheet means that node. */
static int drop_guesses(struct ibs_binding *self)
{
	uint8_t *uses =
		ibs_array_create(self->graph->node_count, sizeof(*uses));

	if (!uses)
		return -ENOMEM;
	for (uint32_t i = 0; i < self->party_count; i++)
		if (self->parties[i].node != IBS_NONE &&
		    uses[self->parties[i].node] < 2)
			uses[self->parties[i].node]++;
	for (uint32_t i = 0; i < self->party_count; i++) {
		struct ibs_party *party = &self->parties[i];

		if (party->node == IBS_NONE || !party->candidates.loose ||
		    uses[party->node] < 2)
			continue;
		party->candidates.count = 0;
		party->node = IBS_NONE;
		party->whole = false;
	}
	free(uses);
	return 0;
}

static void find_nameless(const struct finder *self)
{
	struct ibs_binding *binding = self->binding;

	for (uint32_t n = 0; n < binding->graph->node_count; n++) {
		const char *name = ibs_binding_name(binding, n);

		binding->nameless[n] =
			ibs_naming_of(name) != IBS_NAMING_OWN ||
			ibs_name_index_find(&self->names, name,
					    (struct ibs_chip){ 0 })
					.count > 1;
	}
}

int ibs_parties_find(struct ibs_binding *self)
{
	struct finder finder = { self };
	uint32_t ends = 2 * self->sheet->count;
	int rc = 0;

	for (uint32_t n = 0; n < self->graph->node_count && !rc; n++)
		rc = ibs_name_index_add(&finder.names, self->graph, n,
					mapped_name(self, n),
					self->descriptions[n]);
	for (uint32_t i = 0; i < ends && !rc; i++)
		rc = find_party(&finder, &self->sheet->rows[i / 2].ends[i % 2],
				&self->rows[i / 2].parties[i % 2]);
	if (!rc)
		rc = drop_guesses(self);
	find_nameless(&finder);
	for (uint32_t i = 0; i < ends && !rc; i++)
		guess_type(self, i / 2, (int)(i % 2));
	if (!rc && self->graph->node_count)
		pass_made_up_names(self);
	ibs_name_index_release(&finder.names);
	ibs_index_release(&finder.parties);
	return rc;
}
