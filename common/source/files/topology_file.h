/*
 * Reads the text that ibnetdiscover prints, with or without -p, or ibdiagnet in
 * its dialect.
 */
#ifndef IBS_FILES_TOPOLOGY_FILE_H
#define IBS_FILES_TOPOLOGY_FILE_H

#include <stddef.h>

#include "model/graph.h"

/*
 * Cabled ports are Active, with whatever width, speed and address the file
 * gives. A file that is cut short or contradicts itself is refused with @name
 * and its line, and *@graph is left as it was. The caller destroys the graph.
 */
int ibs_topology_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_graph **graph, struct ibs_error *err);

#endif
