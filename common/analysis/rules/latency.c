/*
 * latency_high and peer_unreachable: one finding for each peer, whichever ports
 * probe it, or one about this host if most peers of a port ail.
 */
#include "analysis/rules/latency_standing.h"

#include "base/text.h"

/* In the ids of findings; no port has these numbers. */
enum {
	OF_PEER = 1000,
	OF_HOST,
	OF_STRANGERS,
};

struct court {
	const struct ibs_facts *facts;
	struct ibs_finding_store *store;
	const struct ibs_pair *pairs;
	uint32_t count;
	/* A finding about this host is being held: its last peers need none. */
	bool recovering[IBS_AILMENT_COUNT];
	struct ibs_standing standings[2 * IBS_MAX_PAIRS];
};

/* Some of the pairs. Zero-initialise. */
struct tally {
	uint32_t count, refused;
	uint32_t ports, out_of; /* that they are on, and those ports' voters */
	uint32_t said[IBS_AILMENT_COUNT][IBS_IS_TRUE + 1];
	const struct ibs_pair *worst[IBS_AILMENT_COUNT];
};

static void add(struct tally *tally, const struct court *court, uint32_t index)
{
	const struct ibs_standing *standing = &court->standings[index];
	const struct ibs_pair *pair = &court->pairs[index];

	if (standing->retired)
		return;
	tally->count++;
	tally->refused += pair->contact == IBS_CONTACT_REFUSED;
	for (int i = 0; i < IBS_AILMENT_COUNT; i++) {
		const struct ibs_pair **worst = &tally->worst[i];

		tally->said[i][standing->verdicts[i]]++;
		if (standing->verdicts[i] == IBS_IS_TRUE &&
		    (!*worst ||
		     ibs_ailment_value(pair, i) > ibs_ailment_value(*worst, i)))
			*worst = pair;
	}
}

static bool is_most(uint32_t some, uint32_t all)
{
	return some >= 2 && 2 * some > all;
}

static enum ibs_severity severity_of(enum ibs_ailment ailment)
{
	return ailment == IBS_AILS_STRANGER ? IBS_INFO : IBS_WARNING;
}

static void say(struct ibs_finding_store *store, enum ibs_verdict verdict,
		enum ibs_ailment ailment, struct ibs_finding_id id)
{
	if (verdict == IBS_IS_UNKNOWN)
		ibs_store_mark_unknown(store, ibs_ailment_kind(ailment), id);
	else if (verdict == IBS_IS_SUPERSEDED)
		ibs_store_supersede(store, ibs_ailment_kind(ailment), id);
}

/* This host */

static bool ails(const struct ibs_standing *standing, bool strangers)
{
	const uint8_t *verdicts = standing->verdicts;

	return strangers ? verdicts[IBS_AILS_STRANGER] == IBS_IS_TRUE :
			   verdicts[IBS_AILS_LOST] == IBS_IS_TRUE ||
				   verdicts[IBS_AILS_SLOW] == IBS_IS_TRUE;
}

/* Peers that never answered say nothing about a fault that has come since. */
static bool votes(const struct court *court, uint32_t index, bool strangers)
{
	return court->standings[index].votes &&
	       (strangers || court->pairs[index].has_answered);
}

/*
 * A port that loses a few percent has too few probes for each peer to cross the
 * limit at once. So if one has, and most are on their way, all those have.
 * Returns whether losses are still widespread.
 */
static bool pool_losses(struct court *court, uint32_t first, uint32_t end)
{
	uint32_t voters = 0, lossy = 0, leaky = 0, touched = 0;

	for (uint32_t i = first; i < end; i++) {
		const struct ibs_pair *pair = &court->pairs[i];

		if (!votes(court, i, false))
			continue;
		voters++;
		touched += pair->figures.lost > 0;
		lossy += pair->figures.lossy && ibs_pair_answers(pair);
		leaky += pair->figures.leaky && ibs_pair_answers(pair);
	}
	for (uint32_t i = first; lossy && is_most(leaky, voters) && i < end;
	     i++) {
		const struct ibs_pair *pair = &court->pairs[i];
		uint8_t *verdicts = court->standings[i].verdicts;

		if (votes(court, i, false) && pair->figures.leaky &&
		    ibs_pair_answers(pair)) {
			verdicts[IBS_AILS_LOST] = IBS_IS_TRUE;
			verdicts[IBS_AILS_SLOW] = IBS_IS_SUPERSEDED;
		}
	}
	return leaky >= 2 && is_most(touched, voters);
}

static bool host_is_blamed(const struct court *court, enum ibs_ailment ailment)
{
	struct ibs_finding_id id = { 0, ailment == IBS_AILS_STRANGER ?
						OF_STRANGERS :
						OF_HOST };

	return ibs_store_is_active(court->store, ibs_ailment_kind(ailment), id);
}

/*
 * Looks at the pairs of one port. If most ail, they go into @blamed. Raises
 * @verdicts to what the port says of a finding that is not true.
 */
static void try_port(struct court *court, uint32_t first, uint32_t end,
		     bool strangers, struct tally *blamed, uint8_t *verdicts)
{
	uint32_t voters = 0, ill = 0, suspects = 0;
	struct tally all = { 0 };
	bool doubts[IBS_AILMENT_COUNT] = {
		[IBS_AILS_LOST] = !strangers && pool_losses(court, first, end),
	};

	for (uint32_t i = first; i < end; i++) {
		const struct ibs_standing *standing = &court->standings[i];

		if (!standing->muted &&
		    (strangers || court->pairs[i].has_answered))
			add(&all, court, i);
		if (!votes(court, i, strangers))
			continue;
		voters++;
		ill += ails(standing, strangers);
		suspects += ails(standing, strangers) ||
			    (strangers ? !court->pairs[i].has_answered :
					 standing->suspect);
	}
	for (int i = 0; i < IBS_AILMENT_COUNT; i++) {
		doubts[i] |= is_most(all.said[i][IBS_IS_UNKNOWN] +
					     all.said[i][IBS_IS_TRUE],
				     all.count);
		if (doubts[i])
			verdicts[i] = IBS_IS_UNKNOWN;
	}
	for (uint32_t i = first; i < end; i++) {
		struct ibs_standing *standing = &court->standings[i];

		if (!votes(court, i, strangers) || !ails(standing, strangers))
			continue;
		standing->waits = is_most(suspects, voters);
		for (enum ibs_ailment a = 0; a < IBS_AILMENT_COUNT; a++)
			standing->covered |=
				standing->verdicts[a] == IBS_IS_TRUE &&
				doubts[a] && host_is_blamed(court, a);
		if (!is_most(ill, voters))
			continue;
		add(blamed, court, i);
		memset(standing->verdicts, IBS_IS_SUPERSEDED,
		       sizeof(standing->verdicts));
	}
	if (is_most(ill, voters)) {
		blamed->ports++;
		blamed->out_of += voters;
	}
}

static void blame_host(const struct court *court, const struct tally *blamed,
		       enum ibs_ailment ailment, struct ibs_finding_id id)
{
	const struct ibs_pair *worst = blamed->worst[ailment];
	struct ibs_claim claim = { ibs_ailment_kind(ailment),
				   severity_of(ailment), id,
				   ibs_subject_pair(worst),
				   ibs_ailment_value(worst, ailment) };
	struct ibs_phrase where = ibs_phrase_place(&claim.subject.place);
	const char *state = "are slow or lose probes";
	const char *remedy = "the cause is near this host, so check its link, "
			     "its card and its switch";

	claim.subject.peer = (struct ibs_place){ 0 };
	if (blamed->ports > 1) {
		claim.subject.place = claim.subject.peer;
		where = ibs_phrase("%u ports of this host", blamed->ports);
	}
	if (ailment == IBS_AILS_STRANGER) {
		state = "have never answered";
		remedy = ibs_contact_remedy(worst->contact);
	} else if (blamed->refused == blamed->count) {
		state = "run no responder";
		remedy = "start their agents";
	} else if (blamed->said[ailment][IBS_IS_TRUE] == blamed->count) {
		state = ailment == IBS_AILS_SLOW ? "are slow" : "lose probes";
	}
	ibs_store_raise(
		court->store, &claim,
		"Of the %u peers of %s, %u %s; for one, %s %s: %s.",
		blamed->out_of, where.text, blamed->count, state,
		worst->name.peer,
		ibs_phrase_ailment(worst, ailment, court->facts->now_ns).text,
		remedy);
}

/* The commoner, but an even mix must not change the kind in every sweep. */
static enum ibs_ailment chief_ailment(const struct court *court,
				      const struct tally *blamed)
{
	uint32_t slow = blamed->said[IBS_AILS_SLOW][IBS_IS_TRUE];
	uint32_t lost = blamed->said[IBS_AILS_LOST][IBS_IS_TRUE];

	if (host_is_blamed(court, IBS_AILS_SLOW))
		slow *= 3;
	if (host_is_blamed(court, IBS_AILS_LOST))
		lost *= 3;
	return slow > lost ? IBS_AILS_SLOW : IBS_AILS_LOST;
}

static void try_host(struct court *court, bool strangers)
{
	struct ibs_finding_id id = { 0, strangers ? OF_STRANGERS : OF_HOST };
	uint8_t verdicts[IBS_AILMENT_COUNT] = { 0 };
	struct tally blamed = { 0 };

	for (uint32_t first = 0, end = 0; first < court->count; first = end) {
		while (end < court->count &&
		       ibs_same_port(&court->pairs[first].name,
				     &court->pairs[end].name))
			end++;
		try_port(court, first, end, strangers, &blamed, verdicts);
	}

	enum ibs_ailment chief =
		strangers ? IBS_AILS_STRANGER : chief_ailment(court, &blamed);
	/* In collectd, two findings of one kind and place have one name. */
	bool hidden = strangers && host_is_blamed(court, IBS_AILS_LOST);

	for (enum ibs_ailment i = 0; i < IBS_AILMENT_COUNT; i++) {
		if ((i == IBS_AILS_STRANGER) != strangers)
			continue;
		if (blamed.ports && i == chief && !hidden)
			blame_host(court, &blamed, i, id);
		else
			say(court->store,
			    blamed.ports || hidden ? IBS_IS_SUPERSEDED :
						     verdicts[i],
			    i, id);
		court->recovering[i] = !blamed.ports && !verdicts[i] &&
				       host_is_blamed(court, i);
	}
}

/* One peer */

static void blame_peer(const struct court *court, const struct tally *tally,
		       enum ibs_ailment ailment, struct ibs_finding_id id)
{
	const struct ibs_pair *worst = tally->worst[ailment];
	uint32_t others = tally->said[ailment][IBS_IS_TRUE] - 1;
	struct ibs_claim claim = { ibs_ailment_kind(ailment),
				   severity_of(ailment), id,
				   ibs_subject_pair(worst),
				   ibs_ailment_value(worst, ailment) };
	struct ibs_phrase where = ibs_phrase_place(&claim.subject.place);

	if (others) {
		claim.subject.place = (struct ibs_place){ 0 };
		where = ibs_phrase("%s and %u more port%s", where.text, others,
				   ibs_plural(others));
	}
	ibs_store_raise(
		court->store, &claim, "The peer %s, probed from %s, %s: %s.",
		worst->name.peer, where.text,
		ibs_phrase_ailment(worst, ailment, court->facts->now_ns).text,
		ibs_ailment_remedy(worst, ailment));
}

/* Peers cross the limit one by one, so the first waits to see who follows. */
static bool must_wait(const struct court *court, enum ibs_ailment ailment,
		      const struct ibs_pair *pair)
{
	const struct ibs_options *options = court->facts->options;
	const struct ibs_standing *standing =
		&court->standings[pair - court->pairs];
	int64_t now_ns = court->facts->now_ns;
	double patience_s = options->latency_window_s;

	/* The window is longer if the probes are few. */
	if (pair->count)
		patience_s = IBS_MAX(
			patience_s,
			ibs_seconds(pair->window[pair->count - 1].sent_ns -
				    pair->window[0].sent_ns));
	/* These are the last losses of a fault that is over. */
	if (ailment == IBS_AILS_LOST && !pair->failing_ns &&
	    !pair->figures.losing && pair->troubled_ns != now_ns)
		return true;
	if (pair->failing_ns)
		patience_s = IBS_MAX(options->init_grace_s,
				     options->reboot_grace_s) +
			     options->init_grace_s;
	return court->recovering[ailment] || standing->covered ||
	       (standing->waits &&
		now_ns - pair->troubled_ns < ibs_ns(patience_s));
}

static void try_ailment(const struct court *court, const struct tally *tally,
			enum ibs_ailment ailment, struct ibs_finding_id id)
{
	const uint32_t *said = tally->said[ailment];

	if (tally->worst[ailment]) {
		if (ibs_store_is_active(court->store, ibs_ailment_kind(ailment),
					id) ||
		    !must_wait(court, ailment, tally->worst[ailment]))
			blame_peer(court, tally, ailment, id);
	} else if (said[IBS_IS_UNKNOWN]) {
		say(court->store, IBS_IS_UNKNOWN, ailment, id);
	} else if (said[IBS_IS_SUPERSEDED] && !said[IBS_IS_FALSE]) {
		say(court->store, IBS_IS_SUPERSEDED, ailment, id);
	}
}

static void try_peer(struct court *court, uint32_t first)
{
	const char *peer = court->pairs[first].name.peer;
	struct ibs_finding_id id = { ibs_text_hash(peer), OF_PEER };
	struct tally known = { 0 }, strange = { 0 };

	for (uint32_t i = first; i < court->count; i++) {
		if (strcmp(court->pairs[i].name.peer, peer) != 0)
			continue;
		add(court->pairs[i].has_answered ? &known : &strange, court, i);
		court->standings[i].done = true;
	}
	try_ailment(court, &known, IBS_AILS_LOST, id);

	bool warns =
		ibs_store_is_active(court->store, IBS_PEER_UNREACHABLE, id);

	if (known.worst[IBS_AILS_LOST] && warns)
		say(court->store, IBS_IS_SUPERSEDED, IBS_AILS_SLOW, id);
	else
		try_ailment(court, &known, IBS_AILS_SLOW, id);
	id.port = OF_STRANGERS;
	if (warns)
		say(court->store, IBS_IS_SUPERSEDED, IBS_AILS_STRANGER, id);
	else
		try_ailment(court, &strange, IBS_AILS_STRANGER, id);
}

void ibs_judge_latency(const struct ibs_facts *facts,
		       struct ibs_finding_store *store)
{
	const struct ibs_latency *latency = &facts->host->latency;

	if (!ibs_measures_latency(facts->options))
		return;
	if (!latency->current) {
		for (uint32_t i = 0; i < store->count; i++)
			if (ibs_kind_is_of_latency(store->items[i].kind))
				ibs_store_mark_unknown(store,
						       store->items[i].kind,
						       store->items[i].id);
		return;
	}

	struct court court = { facts, store, latency->pairs, latency->count };

	for (uint32_t i = 0; i < court.count; i++)
		court.standings[i] =
			ibs_standing_of(facts, store, &court.pairs[i]);
	try_host(&court, false);
	try_host(&court, true);
	for (uint32_t i = 0; i < court.count; i++)
		if (!court.standings[i].done)
			try_peer(&court, i);
}
