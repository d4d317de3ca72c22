/* Nodes that have lately taken the place of others. */
#ifndef IBS_MODEL_REPLACEMENT_H
#define IBS_MODEL_REPLACEMENT_H

#include "base/util.h"
#include "model/finding.h"

#define IBS_REPLACEMENT_S 3600

struct ibs_replacement {
	uint64_t guid, old_guid;
	uint64_t unit;	  /* the same for the nodes of one chassis or card */
	int64_t since_ns; /* the discovery that showed it */
	uint8_t cables;	  /* the most that it has had */
	bool is_part;	  /* another replacement stands for it */
	char old_name[IBS_NAME_SIZE]; /* maybe empty */
};

/* Zero-initialise, and free the items. */
struct ibs_replacements {
	struct ibs_replacement *items;
	uint32_t count, capacity;
};

/* Returns 0 or -ENOMEM. */
int ibs_replacements_add(struct ibs_replacements *list,
			 const struct ibs_replacement *replacement);

static inline bool ibs_replacement_is_recent(
	const struct ibs_replacement *replacement, int64_t now_ns)
{
	return now_ns - replacement->since_ns <
	       IBS_REPLACEMENT_S * IBS_NS_PER_S;
}

#endif
