/* The graph in a state file, with its remembered and expected cables. */
#ifndef IBS_STATE_GRAPH_STATE_H
#define IBS_STATE_GRAPH_STATE_H

#include "model/planes.h"
#include "state/member.h"

void ibs_graph_save(struct ibs_state_writer *writer,
		    const struct ibs_graph *graph,
		    const struct ibs_planes *planes);

/* Reads all its lines. Returns NULL if there are none, or the reader fails. */
struct ibs_graph *ibs_graph_restore(struct ibs_state_reader *reader);

/*
 * Reads them again, so that the same plane stands for each cable and chassis as
 * before: findings are filed under it.
 */
void ibs_planes_restore(struct ibs_state_reader *reader,
			const struct ibs_graph *graph,
			struct ibs_planes *planes);

/* Begins a line about @port, which it names by two keys. */
void ibs_port_line_save(struct ibs_state_writer *writer, const char *record,
			const struct ibs_graph *graph, uint32_t port);

/* The port that the current line names; IBS_NONE rejects the line. */
uint32_t ibs_port_of_line(struct ibs_state_reader *reader,
			  const struct ibs_graph *graph);

#endif
