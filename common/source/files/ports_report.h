/* Reads what ibnetdiscover -p prints: a line for each port. */
#ifndef IBS_FILES_PORTS_REPORT_H
#define IBS_FILES_PORTS_REPORT_H

#include "source/files/topology_cables.h"

/*
 * Fills the empty graph of @cables, which is then by_port_guid. It stays empty
 * if none of @lines is a port's.
 */
int ibs_ports_report_read(struct ibs_lines *lines,
			  struct ibs_listed_cables *cables);

#endif
