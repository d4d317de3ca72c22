/*
 * Tells counts from values that no link could have counted. A ConnectX-7 has
 * been seen to give 2^64-40. Such a value is unknown, and the counter's account
 * waits at its last sound reading.
 */
#ifndef IBS_LEDGER_DOUBT_H
#define IBS_LEDGER_DOUBT_H

#include "model/end.h"

/* The counters in the reading of @end that are not to be believed. */
uint32_t ibs_doubt_reading(struct ibs_end *end);

#endif
