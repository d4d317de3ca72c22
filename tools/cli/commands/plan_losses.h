/* What a cabling plan would lose if a newer file took its place. */
#ifndef IBS_PLAN_LOSSES_H
#define IBS_PLAN_LOSSES_H

#include "../command.h"

/* Lines in a list on standard error. */
#define IBS_LISTED_MOST 20

/*
 * Lists on standard error the cables of the file at @old that @new drops, moves
 * or slows, and the nodes that it replaces. Returns whether anything is lost,
 * which is so too if @old has content that is no plan. A replaced node that is
 * cabled alike is no loss.
 */
bool ibs_plan_tell_losses(const char *old, const char *new,
			  const struct ibs_options *options);

#endif
