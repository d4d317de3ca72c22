#include "analysis/findings/alarms.h"

#include <math.h>

#include "analysis/findings/subject.h"
#include "base/text.h"

/* A switch that dies can lose its first links two slow sweeps before. */
#define DYING_S 150

/* With the default hold, the alarm lasts one flap window after its cause. */
#define LINGER_HOLDS 9

/* What findings can have in common. The first three are families of kinds. */
enum bond {
	HARDWARE,
	CONGESTION,
	MANAGER,
	IDENTITY,   /* kind and id */
	IDENTIFIER, /* kind and place, by which receivers pair notifications */
	OUTAGE,	    /* a link, and node_unreachable of a node at its end */
	RESTARTS,   /* the same for switch_restarting */
	OWN_LINK,   /* collector_blind, and our own link or its switch */
};

struct keys {
	uint64_t items[8];
	unsigned count;
};

static uint64_t key_of(enum bond bond, uint64_t owner, unsigned part)
{
	return ibs_index_key(owner, (uint64_t)bond << 56 | part);
}

static uint64_t owner_of(const struct ibs_place *place)
{
	return place->guid ? place->guid : ibs_text_hash(place->name);
}

static void add(struct keys *keys, enum bond bond, uint64_t owner,
		unsigned part)
{
	keys->items[keys->count++] = key_of(bond, owner, part);
}

static uint64_t identifier_of(const struct ibs_finding *finding)
{
	const struct ibs_place *place = &finding->subject.place;
	uint64_t owner = place->guid ^ ibs_text_hash(place->name);

	/* One port probes many hosts. */
	if (ibs_kind_is_of_latency(finding->kind))
		owner = ibs_index_key(
			owner, ibs_text_hash(finding->subject.peer.name));
	return key_of(IDENTIFIER, owner, finding->kind << 16 | place->port);
}

static enum bond family_of(enum ibs_kind kind)
{
	switch (ibs_kind_defs[kind].group) {
	case IBS_GROUP_CONGESTION:
		return CONGESTION;
	case IBS_GROUP_MANAGER:
		return MANAGER;
	case IBS_NO_GROUP:
		return kind == IBS_SWITCH_RESTARTING ? HARDWARE : IDENTITY;
	default:
		return HARDWARE;
	}
}

static struct keys own_keys(const struct ibs_finding *finding, bool with_family)
{
	const struct ibs_subject *at = &finding->subject;
	enum bond family = with_family ? family_of(finding->kind) : IDENTITY;
	struct keys keys = { 0 };

	add(&keys, IDENTITY, finding->id.owner,
	    finding->kind << 16 | finding->id.port);
	if (family == MANAGER) {
		add(&keys, MANAGER, 0, 0);
	} else if (family != IDENTITY) {
		add(&keys, family, owner_of(&at->place), at->place.port);
		if (at->peer.name[0])
			add(&keys, family, owner_of(&at->peer), at->peer.port);
	}
	return keys;
}

static void add_ends(struct keys *keys, enum bond bond,
		     const struct ibs_finding *finding)
{
	const struct ibs_subject *at = &finding->subject;

	if (!at->place.port || family_of(finding->kind) != HARDWARE)
		return;
	add(keys, bond, owner_of(&at->place), 0);
	if (at->peer.name[0])
		add(keys, bond, owner_of(&at->peer), 0);
}

static bool is_outage(const struct ibs_finding *finding)
{
	return finding->kind == IBS_NODE_UNREACHABLE &&
	       !finding->subject.place.port;
}

/*
 * A repair takes several tries, a node that hangs is restarted, and a switch
 * that restarts may do so again, ours included.
 */
static bool may_come_back(const struct ibs_finding *finding)
{
	enum ibs_kind_group group = ibs_kind_defs[finding->kind].group;

	if (group == IBS_GROUP_NODE)
		return !finding->subject.local;
	return group == IBS_GROUP_LINK_STATE ||
	       finding->kind == IBS_SWITCH_RESTARTING ||
	       finding->kind == IBS_COLLECTOR_BLIND;
}

/* Under these, a finding looks for the alarms that it takes over. */
static struct keys heir_keys(const struct ibs_finding *finding)
{
	struct keys keys = own_keys(finding, !finding->muted);
	uint64_t node = owner_of(&finding->subject.place);

	if (is_outage(finding))
		add(&keys, OUTAGE, node, 0);
	if (finding->kind == IBS_SWITCH_RESTARTING)
		add(&keys, RESTARTS, node, 0);
	if (finding->alarm.blinds)
		add(&keys, OWN_LINK, 0, 0);
	return keys;
}

/* An old fault of one link does not excuse the death of its switch. */
static struct keys covering_keys(const struct ibs_finding_store *store,
				 const struct ibs_finding *finding)
{
	double age_s = ibs_seconds(store->now_ns - finding->raised_ns);

	struct keys keys =
		own_keys(finding, !ibs_kind_is_apart_from_cable(finding->kind));

	/* Discards soon fill a narrow counter, and show again after a clear. */
	if (ibs_kind_is_apart_from_cable(finding->kind)) {
		enum ibs_kind other = finding->kind == IBS_PACKET_LOSS ?
					      IBS_COUNTER_SATURATED :
					      IBS_PACKET_LOSS;

		add(&keys, IDENTITY, finding->id.owner,
		    other << 16 | finding->id.port);
		return keys;
	}
	if (age_s <= DYING_S)
		add_ends(&keys, OUTAGE, finding);
	if (age_s <= store->options->flap_window_s)
		add_ends(&keys, RESTARTS, finding);
	if (finding->alarm.blinds)
		add(&keys, OWN_LINK, 0, 0);
	return keys;
}

static unsigned highest(const struct ibs_index *index, const struct keys *keys)
{
	unsigned most = 0;

	for (unsigned i = 0; i < keys->count; i++) {
		uint32_t level = ibs_index_get(index, keys->items[i]);

		if (level != IBS_NONE)
			most = IBS_MAX(most, level);
	}
	return most;
}

static void raise_to(struct ibs_finding_store *store, struct ibs_index *index,
		     const struct keys *keys, unsigned level)
{
	for (unsigned i = 0; i < keys->count; i++) {
		uint32_t was = ibs_index_get(index, keys->items[i]);

		if ((was == IBS_NONE || was < level) &&
		    ibs_index_put(index, keys->items[i], level))
			store->out_of_memory = true;
	}
}

static bool is_open(const struct ibs_finding *finding)
{
	return ibs_finding_cleared(finding) &&
	       (finding->alarm.level || finding->alarm.announced);
}

/* @twin has its identifier, so one "cleared" will do for both. */
static void take_over(struct ibs_finding *finding, struct ibs_finding *twin)
{
	finding->alarm.announced = true;
	finding->alarm.sent = twin->alarm.sent;
	finding->alarm.chained |= twin->alarm.chained;
	/* The peer is no part of the identifier, but it is of a series. */
	if (!ibs_same_place(&finding->subject.peer, &twin->subject.peer))
		twin->withdrawn = twin->alarm.sent;
	twin->alarm = (struct ibs_alarm){ 0 };
}

static void inherit(struct ibs_finding_store *store,
		    const struct ibs_index *open, struct ibs_finding *finding)
{
	struct ibs_alarm *alarm = &finding->alarm;
	struct keys keys = heir_keys(finding);
	uint32_t twin = ibs_index_get(open, identifier_of(finding));
	unsigned level = highest(open, &keys);

	if (twin != IBS_NONE) {
		unsigned own = IBS_MAX(store->items[twin].alarm.level,
				       finding->severity + 1U);

		/* A worse outage in between must not cover the next one. */
		level = IBS_MIN(level, own);
		take_over(finding, &store->items[twin]);
	} else if (level) {
		alarm->chained = true;
	}
	/* Info is sent as OKAY: it ends a warning rather than continues it. */
	if (finding->severity > IBS_INFO || level == IBS_INFO + 1)
		alarm->level = (uint8_t)IBS_MAX(alarm->level, level);
}

/* An agent that starts without its link has no fabric to ask, so it is kept. */
static void note_blinding(const struct ibs_fabric *fabric,
			  struct ibs_finding *finding)
{
	if (finding->kind == IBS_COLLECTOR_BLIND)
		finding->alarm.blinds = true;
	else if (finding->kind == IBS_SWITCH_RESTARTING)
		finding->alarm.blinds |=
			ibs_subject_is_own_switch(fabric, &finding->subject);
	else if (ibs_kind_defs[finding->kind].group == IBS_GROUP_LINK_STATE)
		finding->alarm.blinds |=
			ibs_subject_is_own_link(fabric, &finding->subject);
}

void ibs_alarms_inherit(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric,
			struct ibs_index *scratch)
{
	ibs_index_clear(scratch);
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		note_blinding(fabric, finding);
		/* Blindness and its cause are active side by side. */
		if (finding->active && finding->alarm.blinds)
			raise_to(
				store, scratch,
				&(struct keys){ { key_of(OWN_LINK, 0, 0) }, 1 },
				finding->alarm.level);
		/* One that has simply cleared closes in this sweep. */
		if (!is_open(finding) ||
		    !(finding->alarm.chained || may_come_back(finding) ||
		      finding->verdict == IBS_IS_SUPERSEDED))
			continue;

		struct keys keys = covering_keys(store, finding);

		raise_to(store, scratch, &keys, finding->alarm.level);
		if (finding->alarm.announced &&
		    ibs_index_put(scratch, identifier_of(finding), i))
			store->out_of_memory = true;
	}
	for (uint32_t i = 0; i < store->count && scratch->count; i++)
		if (store->items[i].active && !store->items[i].alarm.announced)
			inherit(store, scratch, &store->items[i]);
}

static void set_closing_time(const struct ibs_finding_store *store,
			     struct ibs_finding *finding)
{
	const struct ibs_options *options = store->options;
	struct ibs_alarm *alarm = &finding->alarm;
	bool superseded = finding->verdict == IBS_IS_SUPERSEDED;
	double stay_s = 0;

	if (alarm->close_ns && !superseded)
		return;
	if (superseded)
		stay_s = options->hold_s;
	if (may_come_back(finding))
		stay_s = fmax(stay_s, fmin(LINGER_HOLDS * options->hold_s,
					   options->flap_window_s));
	alarm->chained |= superseded || may_come_back(finding);
	alarm->close_ns = store->now_ns + ibs_ns(stay_s);
}

/* Rules go on saying "superseded" for as long as something else explains it. */
static bool is_due(const struct ibs_finding_store *store,
		   const struct ibs_finding *finding)
{
	return is_open(finding) && finding->verdict == IBS_IS_FALSE &&
	       store->now_ns >= finding->alarm.close_ns;
}

/*
 * The highest level of the alarms that it keeps open: those that it relies on,
 * or, if it has been announced itself, those that it has made worse.
 */
static unsigned level_kept_open(const struct ibs_finding *finding)
{
	if (finding->alarm.announced)
		return finding->severity;
	return finding->severity == IBS_INFO ? 1 : IBS_SEVERITY_COUNT;
}

static bool goes_on(const struct ibs_index *heirs,
		    const struct ibs_finding *finding)
{
	struct keys keys = own_keys(finding, true);

	add_ends(&keys, OUTAGE, finding);
	add_ends(&keys, RESTARTS, finding);
	if (finding->alarm.blinds)
		add(&keys, OWN_LINK, 0, 0);
	return finding->alarm.announced && finding->alarm.chained &&
	       highest(heirs, &keys) >= IBS_MAX(finding->alarm.level, 1U);
}

void ibs_alarms_close(struct ibs_finding_store *store,
		      struct ibs_index *scratch)
{
	bool any_due = false;

	for (uint32_t i = 0; i < store->count; i++) {
		if (is_open(&store->items[i]))
			set_closing_time(store, &store->items[i]);
		any_due |= is_due(store, &store->items[i]);
	}
	if (!any_due)
		return;
	ibs_index_clear(scratch);
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (!finding->active &&
		    (!is_open(finding) || is_due(store, finding)))
			continue;

		struct keys keys = heir_keys(finding);

		raise_to(store, scratch, &keys, level_kept_open(finding));
	}
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!is_due(store, finding) || goes_on(scratch, finding))
			continue;
		finding->notify = finding->alarm.announced;
		finding->withdrawn = finding->alarm.sent;
		finding->alarm = (struct ibs_alarm){ 0 };
		ibs_store_word_as_cleared(finding);
	}
}
