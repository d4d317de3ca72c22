/* Finds the nodes of a graph by the names that a sheet may have for them. */
#ifndef IBS_PLAN_NAME_INDEX_H
#define IBS_PLAN_NAME_INDEX_H

#include "model/plan.h"

/* Zero-initialise. */
struct ibs_name_index {
	struct ibs_index heads; /* an entry for the hash of each name */
	struct ibs_name_entry *entries;
	uint32_t count, capacity;
};

#define IBS_CANDIDATES_KEPT 4

/* The nodes that a name fits best. */
struct ibs_candidates {
	uint32_t count;
	uint32_t nodes[IBS_CANDIDATES_KEPT]; /* the first few */
	bool by_host; /* only the host's name fits, and not the card's */
	bool loose;   /* it is a guess, such as without its domain */
};

/* Of @length bytes, in any letter case and with any run of blanks as one. */
uint64_t ibs_name_hash(const char *name, size_t length);

/*
 * Makes @node known by its name in the name map, which may be NULL, and by its
 * @description. Returns 0 or -ENOMEM.
 */
int ibs_name_index_add(struct ibs_name_index *index,
		       const struct ibs_graph *graph, uint32_t node,
		       const char *mapped, const char *description);

/* With a @chip, @name is that of a director switch. */
struct ibs_candidates ibs_name_index_find(const struct ibs_name_index *index,
					  const char *name,
					  struct ibs_chip chip);

void ibs_name_index_release(struct ibs_name_index *index);

#endif
