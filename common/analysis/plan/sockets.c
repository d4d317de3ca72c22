#include "analysis/plan/binding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* Returns whether this is the first refusal: only that one is worded. */
static bool refuse(struct ibs_binding *self, uint32_t row)
{
	if (self->rows[row].state == IBS_ROW_REFUSED)
		return false;
	self->rows[row].state = IBS_ROW_REFUSED;
	return !self->fit->refused++;
}

static void word(struct ibs_binding *self, uint32_t row, const char *format,
		 ...) IBS_PRINTF(3, 4);

static void word(struct ibs_binding *self, uint32_t row, const char *format,
		 ...)
{
	struct ibs_error why;
	va_list args;

	va_start(args, format);
	vsnprintf(why.text, sizeof(why.text), format, args);
	va_end(args);
	ibs_error_set(&self->fit->trouble, "%.160s:%u: %s", self->sheet->text,
		      self->sheet->rows[row].line, why.text);
}

static void word_ambiguous(struct ibs_binding *self, uint32_t row, int end)
{
	const struct ibs_party *party = ibs_party_at(self, row, end);
	const struct ibs_candidates *candidates = &party->candidates;
	char text[IBS_NAME_SIZE], guid[IBS_GUID_TEXT_SIZE];
	struct ibs_error list = { "" };
	uint32_t shown = 0;

	while (shown < IBS_MIN(candidates->count, IBS_CANDIDATES_KEPT) &&
	       strlen(list.text) < 150) {
		uint32_t node = candidates->nodes[shown++];

		ibs_error_set(
			&list, "%s%s%s (%s)", list.text, shown > 1 ? ", " : "",
			ibs_binding_name(self, node),
			ibs_text_guid(guid, self->graph->nodes[node].guid));
	}
	word(self, row, "\"%s\" fits %u nodes: %s%s; %s",
	     ibs_end_name(text, self->sheet, party->first), candidates->count,
	     list.text, shown < candidates->count ? " and more" : "",
	     candidates->by_host ?
		     "name the card too" :
		     "write a whole name, or tell them apart in a name map");
}

static void word_bad_port(struct ibs_binding *self, uint32_t row, int end,
			  int number)
{
	const struct ibs_sheet_end *said = &self->sheet->rows[row].ends[end];
	const char *name = self->sheet->text + said->name;
	const char *port = self->sheet->text + said->port;
	uint32_t node = ibs_party_at(self, row, end)->node;

	if (number < 0)
		word(self, row,
		     "on %s, \"%s\" is a cage or half of the first; write "
		     "P1/2 for the half, and P2 for the cage",
		     name, port);
	else if (said->spelling.count == 1)
		word(self, row, "%s has no port \"%s\": its last is %u", name,
		     port, self->graph->nodes[node].port_count);
	else
		word(self, row,
		     "%s has no port \"%s\"; write its number or its label, "
		     "after the word Port if a spreadsheet makes a date of it",
		     name, port);
}

static void number_end(struct ibs_binding *self, uint32_t row, int end)
{
	const struct ibs_party *party = ibs_party_at(self, row, end);
	bool known = party->node != IBS_NONE;
	int number = ibs_end_number(self, row, end);

	if (!known && party->candidates.count) {
		if (refuse(self, row))
			word_ambiguous(self, row, end);
	} else if (number <= 0) {
		if (refuse(self, row))
			word_bad_port(self, row, end, number);
	} else {
		self->rows[row].numbers[end] = (uint8_t)number;
	}
}

/* Tells the ports of all nodes apart, whether they are there or not. */
static uint64_t socket_of(const struct ibs_binding *self, uint32_t row, int end)
{
	const struct ibs_party *party = ibs_party_at(self, row, end);
	uint64_t owner = party->node;
	unsigned number = self->rows[row].numbers[end];

	if (party->node == IBS_NONE)
		owner = (uint64_t)IBS_NONE + self->rows[row].parties[end];
	/* A card's planes are one socket, as the ASICs that they lead to are.
	 */
	else if (!party->is_switch && ibs_party_at(self, row, !end)->whole)
		number = 1;
	return owner << 8 | number;
}

static void word_contradiction(struct ibs_binding *self, uint32_t row, int end,
			       uint32_t other, int other_end)
{
	const char *text = self->sheet->text;
	const struct ibs_sheet_end *ends = self->sheet->rows[row].ends;
	const struct ibs_sheet_end *far =
		&self->sheet->rows[other].ends[!other_end];

	word(self, row,
	     "%s [%s] is cabled to %s [%s] here, but to %s [%s] on line %u; "
	     "correct one of them",
	     text + ends[end].name, text + ends[end].port,
	     text + ends[!end].name, text + ends[!end].port, text + far->name,
	     text + far->port, self->sheet->rows[other].line);
}

static void pass_over(struct ibs_binding *self, uint32_t row)
{
	if (self->rows[row].state == IBS_ROW_OPEN)
		self->rows[row].state = IBS_ROW_REPEATED;
}

/* @holders has twice the row that speaks for each socket, plus its end. */
static int claim(struct ibs_binding *self, struct ibs_index *holders,
		 uint32_t row, int end)
{
	uint64_t socket = socket_of(self, row, end);
	uint32_t holder = ibs_index_get(holders, socket), other = holder / 2;
	int other_end = (int)(holder % 2);

	if (ibs_party_at(self, row, end)->anonymous)
		return 0;
	if (holder != IBS_NONE &&
	    !ibs_party_at(self, other, !other_end)->anonymous) {
		if (ibs_party_at(self, row, !end)->anonymous ||
		    socket_of(self, row, !end) ==
			    socket_of(self, other, !other_end)) {
			pass_over(self, row);
			return 0;
		}
		/* Either may be the wrong one, so neither is used. */
		if (refuse(self, row))
			word_contradiction(self, row, end, other, other_end);
		refuse(self, other);
		return 0;
	}
	if (holder != IBS_NONE)
		pass_over(self, other);
	return ibs_index_put(holders, socket, 2 * row + (uint32_t)end);
}

int ibs_sockets_claim(struct ibs_binding *self)
{
	struct ibs_index holders = { 0 };
	int rc = 0;

	for (uint32_t row = 0; row < self->sheet->count && !rc; row++) {
		number_end(self, row, 0);
		number_end(self, row, 1);
		if (self->rows[row].state == IBS_ROW_REFUSED)
			continue;
		if (socket_of(self, row, 0) == socket_of(self, row, 1)) {
			if (refuse(self, row))
				word(self, row,
				     "a port cannot be cabled to itself");
			continue;
		}
		for (int end = 0; end < 2 && !rc; end++)
			rc = claim(self, &holders, row, end);
	}
	ibs_index_release(&holders);
	return rc;
}
