/*
 * libibnetdisc passes over a request that gets no answer, so its graph may lack
 * a name, a port's state or all that lies behind a link. This asks again for
 * just those, and measures the loss on the way there to tell it from a node
 * that is dead. It does no I/O itself.
 */
#ifndef IBS_DISCOVERY_MEND_H
#define IBS_DISCOVERY_MEND_H

#include "model/graph.h"
#include "source/mad/directed_route.h"

#define IBS_SMP_DATA_SIZE 64
#define IBS_MAX_QUERIES 4

/* One attempt at a directed Get. */
struct ibs_query {
	uint64_t mkey;	    /* 0: the querier's own */
	uint64_t port_guid; /* where it arrives; 0 if that is not known yet */
	uint64_t exit_guid; /* of the last port that it leaves by */
	uint8_t exit_number;
	struct ibs_path path;
	uint16_t attribute;
	uint8_t modifier;
	bool answered, refused; /* the latter: with an error and no data */
	uint8_t data[IBS_SMP_DATA_SIZE];
};

struct ibs_querier {
	/*
	 * Sends all at once, and waits for each answer or time-out. Returns
	 * false, having sent nothing, if the time for mending is up.
	 */
	bool (*ask)(void *self, struct ibs_query *queries, unsigned count);
	void *self;
	unsigned window;  /* from 1 to IBS_MAX_QUERIES */
	unsigned earlier; /* attempts that the discovery gave each request */
};

enum ibs_mending {
	IBS_MEND_ALWAYS,
	IBS_MEND_UNDER_LOSS, /* otherwise a slow node gets no further work */
};

/*
 * Fills the gaps of *@graph and sets its lacks. It may be replaced by another,
 * with the switches first and in the order of the GUIDs. Returns 0 or -ENOMEM.
 */
int ibs_graph_mend(struct ibs_graph **graph, const struct ibs_querier *querier,
		   enum ibs_mending when);

#endif
