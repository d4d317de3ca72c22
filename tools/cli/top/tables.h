/* The tables of top. @columns is the width of the window, or 0 for any. */
#ifndef IBS_TOP_TABLES_H
#define IBS_TOP_TABLES_H

#include "snapshot.h"

/* A heading, and a line for each of @items. With @alone, it has all figures. */
void ibs_top_print_ports(const struct ibs_snapshot *snapshot,
			 const uint32_t *items, uint32_t count,
			 enum ibs_order order, bool alone, unsigned columns);

/* A line for each of @items. */
void ibs_top_print_findings(const struct ibs_snapshot *snapshot,
			    const uint32_t *items, uint32_t count,
			    unsigned columns);

#endif
