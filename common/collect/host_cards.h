/* Reads this machine's cards in turn, so that a hung one costs no other. */
#ifndef IBS_COLLECT_HOST_CARDS_H
#define IBS_COLLECT_HOST_CARDS_H

#include "model/backend.h"
#include "model/host.h"

struct ibs_host_cards {
	const struct ibs_context *context;
	struct ibs_host *host;
	/* Where a sweep ran out of time: physical devices, and virtual ones. */
	uint32_t next_port[2];
	bool cut_short; /* the latest did; the caller clears it */
};

/*
 * Reads the ports that are not yet swept from the folder @class_fd. The sweep
 * was given @timeout_ns, which end at @deadline_ns. Returns 0, -ECANCELED or
 * -ENOMEM.
 */
int ibs_host_cards_read(struct ibs_host_cards *self, int class_fd,
			int64_t timeout_ns, int64_t deadline_ns,
			struct ibs_error *err);

#endif
