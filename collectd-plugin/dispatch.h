/* Records become value lists and notifications. */
#ifndef IBS_DISPATCH_H
#define IBS_DISPATCH_H

#include "names.h"

/* What an instance adds to its records. */
struct ibs_sender {
	struct ibs_label label;
	cdtime_t interval;
	int detail_sweeps;
	bool meta_data; /* collectd copies it for each value */
};

/* How many values ibs_dispatch() makes of @record, give or take one. */
unsigned ibs_dispatch_count(const struct ibs_record *record);

void ibs_dispatch(const struct ibs_sender *sender,
		  const struct ibs_record *record);

#endif
