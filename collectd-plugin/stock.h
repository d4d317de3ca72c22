/* This host's ports as collectd's own infiniband plugin gives them. */
#ifndef IBS_STOCK_H
#define IBS_STOCK_H

#include "daemon.h"

/* Does nothing unless the options of @report ask for the stock names. */
void ibs_stock_dispatch(const struct ibs_report *report, cdtime_t interval);

/* collectd has their types only since 5.12. Call it once types.db is read. */
void ibs_stock_define_types(void);

#endif
