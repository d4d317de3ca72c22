#include "analysis/rules/latency_standing.h"

#include <math.h>
#include <stdio.h>

/* With fewer probes, finding no loss proves nothing. */
#define PROBES_TO_ACQUIT 50
/* A port that is not down, nor back by then, was renamed or taken out. */
#define RETIRED_NS (600 * IBS_NS_PER_S)

struct ibs_subject ibs_subject_pair(const struct ibs_pair *pair)
{
	struct ibs_subject subject = { .local = true,
				       .place.port = pair->name.port,
				       .peer.type = IBS_HCA };

	memcpy(subject.place.name, pair->name.device,
	       sizeof(pair->name.device));
	memcpy(subject.peer.name, pair->name.peer, sizeof(pair->name.peer));
	return subject;
}

static bool port_is_down(const struct ibs_host *host,
			 const struct ibs_pair *pair)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		if (hca->port == pair->name.port &&
		    !strcmp(hca->device, pair->name.device))
			return hca->end.track.state &&
			       hca->end.track.state != IBS_STATE_ACTIVE;
	}
	return false;
}

static bool is_retired(const struct ibs_facts *facts,
		       const struct ibs_pair *pair)
{
	const struct ibs_latency *latency = &facts->host->latency;

	if (facts->now_ns - pair->dormant_ns < RETIRED_NS)
		return false;
	for (uint32_t i = 0; i < latency->count; i++)
		if (!latency->pairs[i].dormant_ns)
			return true;
	return false;
}

static enum ibs_verdict loss_verdict(const struct ibs_facts *facts,
				     const struct ibs_pair *pair)
{
	const struct ibs_options *options = facts->options;
	double grace_s = fmax(options->init_grace_s, options->reboot_grace_s);

	if (pair->contact == IBS_CONTACT_SEEKING ||
	    (pair->has_answered && ibs_pair_has_no_address(pair)))
		return IBS_IS_UNKNOWN;
	if (pair->failing_ns)
		return facts->now_ns - pair->failing_ns >= ibs_ns(grace_s) ?
			       IBS_IS_TRUE :
			       IBS_IS_UNKNOWN;
	if (!pair->has_answered)
		return IBS_IS_UNKNOWN;
	if (pair->figures.lossy)
		return IBS_IS_TRUE;
	return pair->figures.counted < PROBES_TO_ACQUIT ? IBS_IS_UNKNOWN :
							  IBS_IS_FALSE;
}

/* Slow only if it is so after all that a busy CPU may have added. */
static enum ibs_verdict speed_verdict(const struct ibs_pair *pair)
{
	const struct ibs_pair_figures *figures = &pair->figures;

	if (pair->failing_ns || pair->contact != IBS_CONTACT_MADE)
		return IBS_IS_UNKNOWN;
	if (figures->least_us > figures->limit_us)
		return IBS_IS_TRUE;
	return figures->most_us <= figures->limit_us ? IBS_IS_FALSE :
						       IBS_IS_UNKNOWN;
}

/* Whether a mute names the peer, which is then under repair. */
static bool is_muted(const struct ibs_finding_store *store,
		     const struct ibs_pair *pair, enum ibs_kind kind)
{
	struct ibs_finding finding = { kind,
				       .subject = ibs_subject_pair(pair) };

	finding.subject.place = (struct ibs_place){ 0 };
	if (!ibs_muted(&store->mutes, &finding))
		return false;
	finding.subject.peer.name[0] = '\0';
	return !ibs_muted(&store->mutes, &finding);
}

struct ibs_standing ibs_standing_of(const struct ibs_facts *facts,
				    const struct ibs_finding_store *store,
				    const struct ibs_pair *pair)
{
	struct ibs_standing standing = { 0 };
	uint8_t *verdicts = standing.verdicts;
	bool down = port_is_down(facts->host, pair);

	if (down || pair->dormant_ns) {
		memset(verdicts, down ? IBS_IS_SUPERSEDED : IBS_IS_UNKNOWN,
		       sizeof(standing.verdicts));
		standing.retired = !down && is_retired(facts, pair);
		return standing;
	}
	verdicts[pair->has_answered ? IBS_AILS_LOST : IBS_AILS_STRANGER] =
		loss_verdict(facts, pair);
	if (pair->has_answered)
		verdicts[IBS_AILS_SLOW] =
			verdicts[IBS_AILS_LOST] == IBS_IS_TRUE ?
				IBS_IS_SUPERSEDED :
				speed_verdict(pair);
	standing.muted = is_muted(store, pair,
				  verdicts[IBS_AILS_SLOW] == IBS_IS_TRUE ?
					  IBS_LATENCY_HIGH :
					  IBS_PEER_UNREACHABLE);
	standing.votes = !standing.muted;
	standing.suspect = pair->figures.slowing || pair->figures.lost ||
			   pair->failing_ns || !pair->has_answered;
	return standing;
}

double ibs_ailment_value(const struct ibs_pair *pair, enum ibs_ailment ailment)
{
	if (ailment == IBS_AILS_SLOW)
		return round(pair->figures.most_us);
	return pair->failing_ns ? 1 : pair->figures.loss_ratio;
}

struct ibs_phrase ibs_phrase_ailment(const struct ibs_pair *pair,
				     enum ibs_ailment ailment, int64_t now_ns)
{
	const struct ibs_pair_figures *figures = &pair->figures;
	char median[IBS_RTT_TEXT_SIZE], idle[IBS_RTT_TEXT_SIZE];

	if (ailment == IBS_AILS_STRANGER)
		return ibs_phrase("has never answered (%s)",
				  ibs_contact_cause(pair->contact));
	if (ailment == IBS_AILS_SLOW)
		return ibs_phrase("has a median round trip of %s, against %s "
				  "when idle",
				  ibs_rtt_text(median, figures->most_us),
				  ibs_rtt_text(idle, figures->idle_us));
	if (pair->failing_ns)
		return ibs_phrase(
			"has not answered for %s (%s)",
			ibs_phrase_time(ibs_seconds(now_ns - pair->failing_ns))
				.text,
			ibs_contact_cause(pair->contact));
	return ibs_phrase("has lost %u of its last %u probes", figures->lost,
			  figures->counted);
}

const char *ibs_ailment_remedy(const struct ibs_pair *pair,
			       enum ibs_ailment ailment)
{
	if (ailment == IBS_AILS_SLOW)
		return "look for congestion on the way with ibsweep path and "
		       "ibsweep top";
	if (pair->failing_ns)
		return ibs_contact_remedy(pair->contact);
	return "look for errors and discards on the way with ibsweep path";
}
