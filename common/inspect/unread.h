/* Which unread ports the findings account for. */
#ifndef IBS_INSPECT_UNREAD_H
#define IBS_INSPECT_UNREAD_H

#include "model/report.h"

/*
 * Counts the missed ports of @report that no active finding covers, muted or
 * not. If memory is short, it may count too many.
 */
uint32_t ibs_unread_unexplained(const struct ibs_report *report);

#endif
