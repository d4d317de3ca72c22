/* An event as a collectd notification. */
#ifndef IBS_NOTIFY_H
#define IBS_NOTIFY_H

#include "names.h"

/* Returns when every receiver has had it. */
void ibs_notify(const struct ibs_record *event, const struct ibs_label *label);

#endif
