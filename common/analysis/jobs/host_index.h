/* Finds a host's cards by the name that a scheduler has for it. */
#ifndef IBS_JOBS_HOST_INDEX_H
#define IBS_JOBS_HOST_INDEX_H

#include "analysis/findings/message.h"
#include "model/fabric.h"

/* More cards than this share a name by mistake, and are no one host. */
#define IBS_MAX_HOST_CARDS 256

/* It lasts until the fabric's nodes are named again. */
struct ibs_host_index {
	const struct ibs_fabric *fabric;
	struct ibs_index first; /* by the name without its domain */
	uint32_t *next;		/* by node */
	uint32_t nameless;	/* cards whose name is of no host */
};

/* Returns 0 or -ENOMEM; release @self either way. */
int ibs_host_index_init(struct ibs_host_index *self,
			const struct ibs_fabric *fabric);
void ibs_host_index_release(struct ibs_host_index *self);

/* Whether @node is a card, and its name tells its host. */
bool ibs_node_names_host(const struct ibs_fabric *fabric, uint32_t node);

/*
 * Lists the cards of the host @name in the graph's order, and returns how many.
 * Letter case does not count, nor does a domain that only one side gives.
 */
unsigned ibs_host_index_find(const struct ibs_host_index *self,
			     const char *name,
			     uint32_t cards[IBS_MAX_HOST_CARDS]);

/* Words that no card has these @names, and what to do. */
void ibs_unmapped_describe(const struct ibs_roll *names,
			   struct ibs_error *text);

#endif
