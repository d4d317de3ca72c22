/* The host source, from sysfs through the ledger into a report. */
#ifndef IBS_COLLECT_HOST_H
#define IBS_COLLECT_HOST_H

#include "base/error.h"
#include "model/backend.h"
#include "model/report.h"

struct ibs_host_collector;

/* Touches no file. @options and @hooks must outlive the collector. */
int ibs_host_collector_open(struct ibs_host_collector **collector,
			    const struct ibs_context *context,
			    struct ibs_error *err);

/*
 * Reads every port, sets the host of @report and adds to its effort. Having no
 * port is no error. But for -ECANCELED, an error is logged, once while it
 * lasts, and what could be read is in the report all the same.
 */
int ibs_host_collector_sweep(struct ibs_host_collector *collector,
			     struct ibs_report *report, struct ibs_error *err);

/* Accepts NULL. */
void ibs_host_collector_close(struct ibs_host_collector *collector);

#endif
