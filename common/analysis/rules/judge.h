/* The judge stage: from the facts of a sweep to its findings. */
#ifndef IBS_RULES_JUDGE_H
#define IBS_RULES_JUDGE_H

#include "analysis/findings/flags.h"
#include "analysis/findings/notify.h"

struct ibs_judge {
	struct ibs_finding_store store;
	struct ibs_notifier notifier;
	struct ibs_flags flags;
};

/* Release @judge afterwards, also after a failure. */
int ibs_judge_init(struct ibs_judge *judge, const struct ibs_options *options,
		   struct ibs_error *err);
void ibs_judge_release(struct ibs_judge *judge);

/*
 * Runs all rules, and gives @report the facts and their findings. Returns 0,
 * or -ENOMEM if some findings could not be kept.
 */
int ibs_judge_sweep(struct ibs_judge *judge, const struct ibs_facts *facts,
		    struct ibs_report *report);

#endif
