/* Finds the targets whose LID another one has too. */
#ifndef IBS_TOPOLOGY_SHARED_LIDS_H
#define IBS_TOPOLOGY_SHARED_LIDS_H

#include "model/fabric.h"

/* Sets their same_lid, or doubts their GUID. Returns 0 or -ENOMEM. */
int ibs_shared_lids_find(struct ibs_fabric *fabric);

#endif
