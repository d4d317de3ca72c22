/*
 * Totals for a driver's hw_counters. Nothing says how wide they are, or whether
 * a fall is a wrap, a reset or a bad reading, so in doubt a total misses some
 * counts rather than gain what did not happen.
 */
#ifndef IBS_LEDGER_DRIVER_COUNTERS_H
#define IBS_LEDGER_DRIVER_COUNTERS_H

#include "model/host.h"

/* Adds the value of each file that has one to its total. */
void ibs_driver_counters_update(struct ibs_counter_folder *folder);

#endif
