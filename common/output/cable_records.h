/* The fields of ib_phy and ib_cable, which the command shows too. */
#ifndef IBS_OUTPUT_CABLE_RECORDS_H
#define IBS_OUTPUT_CABLE_RECORDS_H

#include "model/health.h"
#include "output/record.h"

void ibs_record_phy(struct ibs_record *record,
		    const struct ibs_options *options,
		    const struct ibs_port_health *health);
void ibs_record_module(struct ibs_record *record,
		       const struct ibs_module *module);

#endif
