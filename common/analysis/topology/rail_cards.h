/* The first half of rails.h: which cards are of one host, and which alike. */
#ifndef IBS_TOPOLOGY_RAIL_CARDS_H
#define IBS_TOPOLOGY_RAIL_CARDS_H

#include "model/fabric.h"

/* A cabled port of a card that is named "HOST DEVICE". */
struct ibs_rail_card {
	uint64_t device; /* a hash of its name and the port's number */
	uint32_t port;
	uint32_t leaf; /* the switch or chassis that it is cabled to */
};

/*
 * Hosts are of one build if their cards have the same names. That sets apart
 * another way of naming, a server of another kind, and one that is booting or
 * has lost a card, which shifts the names of the others.
 */
struct ibs_rail_host {
	uint64_t build;
	struct ibs_rail_card *cards; /* by device */
	uint32_t count;
};

/* Those with several cards, none of which has another's name. */
struct ibs_rail_hosts {
	struct ibs_rail_host *items;
	struct ibs_rail_card *cards; /* of all of them */
	uint32_t count, card_count;
};

/* Returns 0 or -ENOMEM; release @hosts either way. */
int ibs_rail_hosts_list(struct ibs_rail_hosts *hosts,
			const struct ibs_fabric *fabric);
void ibs_rail_hosts_release(struct ibs_rail_hosts *hosts);

#endif
