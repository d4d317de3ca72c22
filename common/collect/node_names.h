/* Gives each node of a fabric the name that records and messages use. */
#ifndef IBS_COLLECT_NODE_NAMES_H
#define IBS_COLLECT_NODE_NAMES_H

#include "model/fabric.h"
#include "source/files/name_map.h"

/* @map may be NULL. The names last as long as it and the graph do. */
void ibs_name_nodes(struct ibs_fabric *fabric, const struct ibs_name_map *map);

#endif
