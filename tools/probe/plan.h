/*
 * Whom each port probes. The peers stand on a ring in the order of their names'
 * hashes, and a port takes the next few after its own place that it can reach.
 * So each is probed by as many as it probes, and one more changes little.
 */
#ifndef IBS_PROBE_PLAN_H
#define IBS_PROBE_PLAN_H

#include "address.h"
#include "source/latency/peers_file.h"

#define IBS_MAX_ADDRESSES 16

struct ibs_ips {
	struct ibs_ip items[IBS_MAX_ADDRESSES];
	unsigned count;
};

/* The name service. It may take its time. */
struct ibs_resolver {
	/* Gives none if it cannot tell. */
	void (*resolve)(void *self, const char *name, struct ibs_ips *to);
	/* Leaves @name as it is if it cannot tell. */
	void (*name_of)(void *self, const struct ibs_ip *address,
			char name[IBS_NAME_SIZE]);
	void *self;
};

struct ibs_peer_plan_order {
	const struct ibs_peers *peers;
	const struct ibs_locals *locals;
	const struct ibs_resolver *resolver;
	const char *host_name; /* in lower case */
	unsigned sample;       /* peers for each port; 0: all, even ourselves */
	/* Or NULL. Its addresses outlast a failure of the name service. */
	const struct ibs_peer_plan *previous;
	/* Its peers were the same, so do not go through all of them again. */
	bool same_peers;
};

struct ibs_planned_pair {
	char peer[IBS_NAME_SIZE];
	struct ibs_ip from, to;
	enum ibs_contact contact; /* seeking, or why there is no "to" */
};

struct ibs_peer_plan {
	struct ibs_locals locals;     /* that it was made for */
	char own_name[IBS_NAME_SIZE]; /* one of ours in the list, or "" */
	bool searched;		      /* the whole list for it, if need be */
	uint32_t unresolved;
	uint32_t count;
	struct ibs_planned_pair pairs[IBS_MAX_PAIRS];
};

/* For the caller to free; NULL without memory. */
struct ibs_peer_plan *ibs_peer_plan_make(
	const struct ibs_peer_plan_order *order);

#endif
