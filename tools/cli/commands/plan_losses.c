#include "plan_losses.h"

#include <string.h>
#include <sys/stat.h>

#include "../format/table.h"
#include "../view.h"

#define LINE_SIZE (3 * IBS_SUBJECT_SIZE)

/* In the order of the list. */
enum change {
	DROPPED,
	MOVED,
	SLOWER,
	REPLACED,
	CHANGE_COUNT,
};

static const char *const words[] = { "dropped", "moved", "slower", "replaced" };

struct comparison {
	const struct ibs_fabric *fabrics[2];
	uint32_t counts[CHANGE_COUNT];
	char lines[CHANGE_COUNT][IBS_LISTED_MOST][LINE_SIZE];
};

static struct ibs_mode mode_at(const struct comparison *self,
			       const struct ibs_change *change,
			       enum ibs_side side)
{
	const struct ibs_fabric *fabric = self->fabrics[side];

	return ibs_cable_mode(fabric->planes, fabric->graph, change->at[side]);
}

/* Returns CHANGE_COUNT for what only adds to the plan. */
static enum change classify(const struct comparison *self,
			    const struct ibs_change *change)
{
	if (!strcmp(change->kind, "link_removed"))
		return DROPPED;
	if (!strcmp(change->kind, "link_moved"))
		return MOVED;
	if (!strcmp(change->kind, "node_replaced"))
		return REPLACED;
	/* This alone tells of the plane that each of its cables loses. */
	if (!strcmp(change->kind, "node_removed") &&
	    ibs_is_asic(self->fabrics[IBS_OLD]->planes, change->at[IBS_OLD]))
		return DROPPED;
	if (!strcmp(change->kind, "link_changed") &&
	    ibs_mode_rate_bps(mode_at(self, change, IBS_NEW)) <
		    ibs_mode_rate_bps(mode_at(self, change, IBS_OLD)))
		return SLOWER;
	return CHANGE_COUNT;
}

static struct ibs_place place_of(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port *own = &fabric->graph->ports[port];

	return ibs_fabric_place(fabric, own->node, own->number);
}

static void describe_link(char *line, const struct comparison *self,
			  const struct ibs_change *change, enum change kind)
{
	const struct ibs_fabric *old = self->fabrics[IBS_OLD];
	const struct ibs_fabric *new = self->fabrics[IBS_NEW];
	uint32_t port = change->at[IBS_OLD];
	struct ibs_subject link = {
		.place = place_of(old, port),
		.peer = place_of(old, old->graph->ports[port].peer),
	};
	char text[IBS_SUBJECT_SIZE], was[IBS_UNITS_SIZE], is[IBS_UNITS_SIZE];

	ibs_subject_text(text, &link);
	if (kind == MOVED) {
		struct ibs_place now = place_of(
			new, new->graph->ports[change->at[IBS_NEW]].peer);

		snprintf(line, LINE_SIZE, "%s, now to %s port %s", text,
			 now.name, ibs_port_text(now.port, now.label).text);
	} else if (kind == SLOWER) {
		snprintf(line, LINE_SIZE, "%s, from %s to %s", text,
			 ibs_mode_text(was, mode_at(self, change, IBS_OLD)),
			 ibs_mode_text(is, mode_at(self, change, IBS_NEW)));
	} else {
		snprintf(line, LINE_SIZE, "%s", text);
	}
}

static void describe_node(char *line, const struct comparison *self,
			  const struct ibs_change *change, enum change kind)
{
	struct ibs_place old = ibs_fabric_place(self->fabrics[IBS_OLD],
						change->at[IBS_OLD], 0);
	char was[IBS_GUID_TEXT_SIZE], is[IBS_GUID_TEXT_SIZE];

	ibs_text_guid(was, old.guid);
	if (kind == DROPPED) {
		snprintf(line, LINE_SIZE,
			 "%s (%s), with its part of each cable", old.name, was);
		return;
	}

	struct ibs_place new = ibs_fabric_place(self->fabrics[IBS_NEW],
						change->at[IBS_NEW], 0);

	snprintf(line, LINE_SIZE, "%s (%s) by %s (%s)", old.name, was, new.name,
		 ibs_text_guid(is, new.guid));
}

static void note(void *context, const struct ibs_change *change)
{
	struct comparison *self = context;
	enum change kind = classify(self, change);

	if (kind == CHANGE_COUNT || self->counts[kind]++ >= IBS_LISTED_MOST)
		return;
	(change->of_link ? describe_link : describe_node)(
		self->lines[kind][self->counts[kind] - 1], self, change, kind);
}

static bool tell_changes(struct ibs_saved *before, struct ibs_saved *after,
			 const char *path, const struct ibs_options *options)
{
	const struct ibs_fabric *old = ibs_saved_fabric(before);
	const struct ibs_fabric *new = ibs_saved_fabric(after);
	struct comparison *self = ibs_must_allocate(1, sizeof(*self));
	uint32_t total = 0;

	ibs_must(ibs_saved_align(before, new, options));
	ibs_must(ibs_saved_align(after, old, options));
	self->fabrics[IBS_OLD] = old;
	self->fabrics[IBS_NEW] = new;
	ibs_must(ibs_fabric_diff(old, new, note, self));
	for (int kind = 0; kind < CHANGE_COUNT; kind++)
		total += self->counts[kind];
	if (total)
		ibs_complain("%u change%s from the plan in %s:", total,
			     ibs_plural(total), path);
	for (int kind = 0; kind < CHANGE_COUNT; kind++) {
		uint32_t count = self->counts[kind];

		for (uint32_t i = 0; i < count && i < IBS_LISTED_MOST; i++)
			ibs_complain("%s: %s", words[kind],
				     self->lines[kind][i]);
		if (count > IBS_LISTED_MOST)
			ibs_complain("... and %u more %s",
				     count - IBS_LISTED_MOST, words[kind]);
	}
	total -= self->counts[REPLACED];
	free(self);
	return total;
}

bool ibs_plan_tell_losses(const char *old, const char *new,
			  const struct ibs_options *options)
{
	struct ibs_saved *before = NULL, *after = NULL;
	struct ibs_error err;
	struct stat status;
	bool loses = true;

	if (!stat(old, &status) && !status.st_size) {
		ibs_complain(
			"%s was empty, so there is no plan to compare with",
			old);
		return false;
	}
	if (ibs_saved_open(&before, old, options, &err))
		ibs_complain("%s exists, and cannot be read as a plan: %s", old,
			     err.text);
	else if (ibs_saved_is_sheet(before))
		ibs_complain(
			"%s is a plan by names, which a dump would replace",
			old);
	else if (ibs_saved_open(&after, new, options, &err))
		ibs_complain("cannot compare with the plan in %s: %s", old,
			     err.text);
	else
		loses = tell_changes(before, after, old, options);
	ibs_saved_close(before);
	ibs_saved_close(after);
	return loses;
}
