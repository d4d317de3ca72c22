/* The cables of a topology file, each of which is listed from both ends. */
#ifndef IBS_FILES_TOPOLOGY_CABLES_H
#define IBS_FILES_TOPOLOGY_CABLES_H

#include "model/graph.h"
#include "source/files/text_file.h"

#define IBS_CUT_SHORT "the file is cut short or has lost lines; save it again"

/* What the line of a port says of its peer. */
struct ibs_listed_end {
	uint64_t guid; /* of the peer's node, which may come later */
	uint32_t port, peer_number;
	unsigned line;
	enum ibs_node_type peer_type;
};

/* Set the first three, and zero the rest. */
struct ibs_listed_cables {
	const struct ibs_lines *lines;
	struct ibs_error *err;
	struct ibs_graph *graph;

	struct ibs_listed_end *ends;
	uint32_t count, capacity;
	struct ibs_index by_port;
	bool unfinished; /* the last line is a port's, and has no ending */
};

/* Makes the port of @end active at @mode. Fails if it is listed already. */
int ibs_listed_cables_add(struct ibs_listed_cables *cables,
			  struct ibs_listed_end end, struct ibs_mode mode);

/* Cables the graph, or names the line of an end that has no counterpart. */
int ibs_listed_cables_connect(struct ibs_listed_cables *cables);

/* Frees all but the graph. */
void ibs_listed_cables_release(struct ibs_listed_cables *cables);

#endif
