/* One link as the rules see it, whether it is the fabric's or this host's. */
#ifndef IBS_RULES_LINK_CONTEXT_H
#define IBS_RULES_LINK_CONTEXT_H

#include "analysis/findings/message.h"
#include "model/host.h"

#define IBS_STATE_KINDS                                        \
	(IBS_BIT(IBS_LINK_DOWN) | IBS_BIT(IBS_LINK_FLAPPING) | \
	 IBS_BIT(IBS_PORT_NOT_ACTIVE))
#define IBS_QUALITY_KINDS                                        \
	(IBS_BIT(IBS_LINK_DEGRADED) | IBS_BIT(IBS_LINK_ERRORS) | \
	 IBS_BIT(IBS_ERRORS_RISING) | IBS_BIT(IBS_PACKET_LOSS) | \
	 IBS_BIT(IBS_COUNTER_SATURATED))
#define IBS_LINK_KINDS (IBS_STATE_KINDS | IBS_QUALITY_KINDS)

struct ibs_link_context {
	struct ibs_finding_store *store;
	struct ibs_finding_id id;
	struct ibs_end *ends[2];
	unsigned end_count;
	unsigned state; /* the lower of the ends'; 0: unknown */

	/* Where it is: either of these. */
	const struct ibs_fabric *fabric;
	uint32_t ports[2];
	const struct ibs_hca *hca;

	bool known;	  /* it should be up */
	bool trunk;	  /* between switches */
	bool ours;	  /* the fabric is swept through it */
	bool any_mode;	  /* no width or speed is expected of it */
	bool unconfirmed; /* another node may be at its end by now */
	bool explained;	  /* another finding says why it is not active */
	bool starting; /* a switch at one end is still bringing its ports up */
	bool bounced;  /* it has just been down; set by the rules */
	uint32_t cut_off;
	struct ibs_mode expected_mode, parallel_mode; /* unknown: none */
};

/* A claim on the link, as seen from one of its ends. */
struct ibs_claim ibs_link_claim(const struct ibs_link_context *link,
				enum ibs_kind kind, enum ibs_severity severity,
				unsigned end, double value);

/* How much of the last @window_s lies after start-up. */
double ibs_link_watched_s(const struct ibs_link_context *link, double window_s);

/* Notes this sweep in the history of its ends, and applies all link rules. */
void ibs_link_judge(struct ibs_link_context *link);

/* The rules on a working link's counters; in rules_errors.c. */
void ibs_link_judge_counters(const struct ibs_link_context *link);

#endif
