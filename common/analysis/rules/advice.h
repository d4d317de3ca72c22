/* The last part of a message on a link: which part to change. */
#ifndef IBS_RULES_ADVICE_H
#define IBS_RULES_ADVICE_H

#include "analysis/rules/link_context.h"
#include "model/health.h"

#define IBS_STEP_BEFORE_FAILURE \
	"replace the cable or its transceivers before it fails"

struct ibs_advice {
	char text[IBS_MESSAGE_SIZE];
};

/* The reading that tells best what is wrong with a link's optics. */
struct ibs_cause {
	unsigned end;
	enum ibs_gauge gauge;
	enum ibs_bound bound;
};

/* NULL for a link of this host, and without --health. */
const struct ibs_port_health *ibs_link_health(
	const struct ibs_link_context *link, unsigned end);

bool ibs_find_cause(const struct ibs_link_context *link,
		    struct ibs_cause *cause);

/* Whether it was seen before the link went down or gave up lanes. */
bool ibs_cause_is_past(const struct ibs_link_context *link,
		       const struct ibs_cause *cause);

/* "leaf01 port 5 sends -7.10 dBm on lane 2 (limit -4.00)". */
struct ibs_advice ibs_cause_evidence(const struct ibs_link_context *link,
				     const struct ibs_cause *cause);

/* "replace its transceiver (serial MT2243FT01234)". */
struct ibs_advice ibs_cause_remedy(const struct ibs_link_context *link,
				   const struct ibs_cause *cause);

/* Both, if there is a cause; otherwise the @usual step and the serials. */
struct ibs_advice ibs_advise(const struct ibs_link_context *link,
			     const char *usual);

/* The usual step is to @mend or replace the cable to the peer of @subject. */
struct ibs_advice ibs_advise_on_cable(const struct ibs_link_context *link,
				      const char *mend,
				      const struct ibs_subject *subject);

/* Also takes what the ports say of why the link went, or does not come. */
struct ibs_advice ibs_advise_after_down(const struct ibs_link_context *link,
					const char *usual);

#endif
