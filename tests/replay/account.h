/* Tells what was done and what the product said, for whoever must mend it. */
#ifndef REPLAY_ACCOUNT_H
#define REPLAY_ACCOUNT_H

#include "oracle.h"

/* One line. Either of @fault and @entry may be NULL. */
void tell_offence(const struct week *week, enum offence offence, double time,
		  const struct fault *fault, const struct entry *entry);

/*
 * The steps and entries of @period in the order of time: those that concern
 * @fault, or with NULL all of them.
 */
void tell_period(const struct week *week, const struct diary *diary,
		 struct period period, const struct fault *fault);

#endif
