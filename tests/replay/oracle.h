/* Holds what the product said against what was injected. */
#ifndef REPLAY_ORACLE_H
#define REPLAY_ORACLE_H

#include "diary.h"

enum offence {
	MISSED,
	FALSE_PAGE,
	REPEATED_PAGE,
	FALSE_FINDING,
	NEVER_CLEARED,
	CLEARED_EARLY,
	RAISED_TWICE,
	TOTAL_FELL,
	ALARM_DIFFERS,
	OFFENCE_COUNT
};

/* What became of one fault. A time is INFINITY if that never happened. */
struct outcome {
	double found, paged;
	double shown_until;  /* by one finding or another, without a break */
	double fallen_until; /* its link is shown as down or flapping; or 0 */
	bool shared_page;    /* a hosts_down that it caused with others */
	enum ibs_severity loudest;
	unsigned pages, escalations;
	const struct entry *open_page; /* no all-clear has followed it */
};

/* Either of @fault and @entry may be NULL. */
typedef void offence_fn(void *context, enum offence offence, double time,
			const struct fault *fault, const struct entry *entry);

/* Fills in one of @outcomes for each of the week's faults. */
void oracle_judge(const struct week *week, const struct diary *diary,
		  struct outcome *outcomes, offence_fn *offend, void *context);

#endif
