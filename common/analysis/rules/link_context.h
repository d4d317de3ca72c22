/* One link as the rules see it, whether it is the fabric's or this host's. */
#ifndef IBS_RULES_LINK_CONTEXT_H
#define IBS_RULES_LINK_CONTEXT_H

#include "analysis/rules/rule.h"
#include "model/host.h"

struct ibs_link_context {
	const struct ibs_facts *facts;
	struct ibs_finding_store *store;
	struct ibs_finding_id id;
	/* A pair for each link, whose first has the link's track. */
	const struct ibs_end *ends[2 * IBS_MAX_PLANES];
	unsigned end_count;
	unsigned state; /* the lower of the ends'; 0: unknown */

	/* Where it is: either of these. */
	const struct ibs_fabric *fabric;
	uint32_t ports[2 * IBS_MAX_PLANES];
	const struct ibs_hca *hca;

	bool known;	  /* it should be up */
	bool trunk;	  /* between switches */
	bool ours;	  /* the fabric is swept through it */
	bool any_mode;	  /* no width or speed is expected of it */
	bool unconfirmed; /* another node may be at its end by now */
	bool explained;	  /* another finding says why it is not active */
	bool starting;	  /* too early to say why it is not active */
	uint32_t cut_off;
	struct ibs_mode expected_mode, parallel_mode; /* unknown: none */

	/* Of a plane; otherwise 0. */
	unsigned planes;  /* that its cable is built of */
	double cable_bps; /* what the active ones carry */
};

/* A claim on the link, as seen from one of its ends. */
struct ibs_claim ibs_link_claim(const struct ibs_link_context *link,
				enum ibs_kind kind, enum ibs_severity severity,
				unsigned end, double value);

/* How much of the last @window_s lies after start-up. */
double ibs_link_watched_s(const struct ibs_link_context *link, double window_s);

/* For a port that is no longer judged, or no longer meant to be up. */
void ibs_link_withdraw(struct ibs_finding_store *store,
		       struct ibs_finding_id id);

/* For a link that is back with a fault: ends what is held of its outage. */
void ibs_link_withdraw_state(const struct ibs_link_context *link);

/* Whether each end that has @counter gave it in this sweep. */
static inline bool ibs_link_was_read(const struct ibs_link_context *link,
				     enum ibs_counter counter)
{
	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_meter *meter = &link->ends[i]->meter;

		if (meter->primed & ~meter->present & IBS_BIT(counter))
			return false;
	}
	return true;
}

/* All rules on the link; in link.c. */
void ibs_link_judge(const struct ibs_link_context *link);

/* Those on the mode of a link that works, from severity @least; likewise. */
void ibs_link_judge_mode(const struct ibs_link_context *link,
			 enum ibs_severity least);

/* All rules on a cable, given a link for each of its planes; in cable.c. */
void ibs_cable_judge(struct ibs_link_context *links, unsigned count);

/* Those on the counters of a link that works; in errors.c. */
void ibs_link_judge_counters(const struct ibs_link_context *link);

/* Those on its errors; in damage.c. Returns the counters that it reports. */
uint32_t ibs_link_judge_damage(const struct ibs_link_context *link);

#endif
