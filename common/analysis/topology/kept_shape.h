/* A fabric's shape is found again only when its cables have changed. */
#ifndef IBS_TOPOLOGY_KEPT_SHAPE_H
#define IBS_TOPOLOGY_KEPT_SHAPE_H

#include "model/fabric.h"
#include "model/options.h"

/* Finds the shape of @next unless that of @before fits. 0 or -ENOMEM. */
int ibs_shape_renew(struct ibs_fabric *next, const struct ibs_fabric *before,
		    const struct ibs_options *options);

/* Then takes the shape of @before if it fits, and gives each node its tier. */
void ibs_shape_take_over(struct ibs_fabric *next, struct ibs_fabric *before);

#endif
