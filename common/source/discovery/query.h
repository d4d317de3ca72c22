/* The requests that the discovery helper makes itself, and who sends them. */
#ifndef IBS_DISCOVERY_QUERY_H
#define IBS_DISCOVERY_QUERY_H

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

#endif
