/*
 * When to discover the fabric, and the helper that does it. Stages only give
 * reasons for a discovery; the wish for one is kept here alone.
 */
#ifndef IBS_COLLECT_REDISCOVERY_H
#define IBS_COLLECT_REDISCOVERY_H

#include "source/discovery/helper.h"

struct ibs_rediscovery {
	const struct ibs_context *context;
	struct ibs_child helper;
	const char *reason; /* why one is wanted early, or NULL */
	int64_t due_ns;	    /* the next begins by then */
	int64_t allowed_ns; /* and one that is wanted early, not before then */
	bool early;	    /* the latest was such a one */
	bool succeeded;	    /* ever */

	int failure;	      /* of the latest */
	struct ibs_error why; /* or, after success, its warning */
	struct ibs_latch trouble, warning;
};

/* Finish with ibs_child_stop() on its helper. */
void ibs_rediscovery_init(struct ibs_rediscovery *self,
			  const struct ibs_context *context);

/* @reason is a string constant; NULL asks for nothing. */
void ibs_rediscovery_request(struct ibs_rediscovery *self, const char *reason);

/* Whether to start one. A @new_plan comes into force only with a graph. */
bool ibs_rediscovery_is_due(const struct ibs_rediscovery *self, bool new_plan);
void ibs_rediscovery_start(struct ibs_rediscovery *self, bool new_plan,
			   const struct ibs_local_port *local,
			   const struct ibs_keys *mkeys);

/* Ends the one under way, whose port has failed it, and asks for another. */
void ibs_rediscovery_abandon(struct ibs_rediscovery *self);

/* What the latest one warned of, or NULL; valid until another ends. */
const char *ibs_rediscovery_warning(const struct ibs_rediscovery *self);

/* Takes over @graph. Returns 0 or -ENOMEM. */
typedef int ibs_graph_taker(void *context, struct ibs_graph *graph,
			    int64_t started_ns, int64_t took_ns);

/* If a discovery has ended, hands its graph to @take or logs its failure. */
void ibs_rediscovery_collect(struct ibs_rediscovery *self,
			     ibs_graph_taker *take, void *context);

#endif
