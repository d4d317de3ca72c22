/* How one pair stands, before the rule of latency weighs them together. */
#ifndef IBS_RULES_LATENCY_STANDING_H
#define IBS_RULES_LATENCY_STANDING_H

#include "analysis/rules/rule.h"

enum ibs_ailment {
	IBS_AILS_LOST, /* it is silent, or loses probes */
	IBS_AILS_SLOW,
	IBS_AILS_STRANGER, /* it has never answered */
	IBS_AILMENT_COUNT,
};

struct ibs_standing {
	uint8_t verdicts[IBS_AILMENT_COUNT]; /* one at most is true */
	bool votes;   /* on whether the fault is this host's */
	bool muted;   /* that is why it does not */
	bool retired; /* its port has long left the probing to others */
	bool suspect; /* it may be about to join those that ail */
	bool waits;   /* for the suspects on its port */
	bool covered; /* by a finding about this host that may yet be true */
	bool done;    /* a finding has dealt with it */
};

static inline enum ibs_kind ibs_ailment_kind(enum ibs_ailment ailment)
{
	return ailment == IBS_AILS_SLOW ? IBS_LATENCY_HIGH :
					  IBS_PEER_UNREACHABLE;
}

struct ibs_standing ibs_standing_of(const struct ibs_facts *facts,
				    const struct ibs_finding_store *store,
				    const struct ibs_pair *pair);

struct ibs_subject ibs_subject_pair(const struct ibs_pair *pair);

/* The value of its finding: a round trip in microseconds, or a share lost. */
double ibs_ailment_value(const struct ibs_pair *pair, enum ibs_ailment ailment);

/* "has lost 12 of its last 150 probes", and what to do about it. */
struct ibs_phrase ibs_phrase_ailment(const struct ibs_pair *pair,
				     enum ibs_ailment ailment, int64_t now_ns);
const char *ibs_ailment_remedy(const struct ibs_pair *pair,
			       enum ibs_ailment ailment);

#endif
