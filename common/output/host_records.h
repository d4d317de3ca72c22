/* The records of this host's ports. */
#ifndef IBS_HOST_RECORDS_H
#define IBS_HOST_RECORDS_H

#include "output/emit.h"

/* The last two have no fixed fields: theirs are named after files. */
extern const struct ibs_record_def ibs_hca_record, ibs_hca_hw_record,
	ibs_stock_record;

int ibs_walk_host(struct ibs_walk *walk);

#endif
