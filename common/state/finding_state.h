/* The findings of one source in a state file, and who has been told of them. */
#ifndef IBS_STATE_FINDING_STATE_H
#define IBS_STATE_FINDING_STATE_H

#include "analysis/findings/store.h"
#include "state/member.h"

/* Of the host source if @local, or else of the fabric. */
void ibs_findings_save(struct ibs_state_writer *writer,
		       const struct ibs_finding_store *store, bool local);

/* With no @store, it only checks their lines. */
void ibs_findings_restore(struct ibs_state_reader *reader,
			  struct ibs_finding_store *store, bool local);

#endif
