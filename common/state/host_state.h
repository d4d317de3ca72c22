/* This host's ports in a state file. */
#ifndef IBS_STATE_HOST_STATE_H
#define IBS_STATE_HOST_STATE_H

#include "model/host.h"
#include "state/member.h"

void ibs_host_save(struct ibs_state_writer *writer,
		   const struct ibs_host *host);

/*
 * Fills the empty @host, whose next scan finds each card again by its GUID.
 * Release it if the reader fails.
 */
void ibs_host_restore(struct ibs_state_reader *reader, struct ibs_host *host);

#endif
