/* A fabric in a state file: its graph, and what the sweeps have learnt. */
#ifndef IBS_STATE_FABRIC_STATE_H
#define IBS_STATE_FABRIC_STATE_H

#include "model/fabric.h"
#include "state/member.h"

/* One from an earlier run, which waits for the first discovery. */
struct ibs_saved_fabric {
	struct ibs_fabric fabric; /* with no graph if there is none */
	uint64_t plan_print; /* of the expected topology that it had, or 0 */
};

void ibs_fabric_save(struct ibs_state_writer *writer,
		     const struct ibs_fabric *fabric, uint64_t plan_print);

/* @saved has only its side tables. Release its fabric if the reader fails. */
void ibs_fabric_restore(struct ibs_state_reader *reader,
			struct ibs_saved_fabric *saved);

/* Whether @found is the subnet of @saved, or the part that is still in reach.
 */
bool ibs_same_subnet(const struct ibs_graph *saved,
		     const struct ibs_graph *found);

#endif
