/* A hash table from 64-bit keys, usually GUIDs, to array indices. */
#ifndef IBS_INDEX_H
#define IBS_INDEX_H

#include "base/util.h"

/* Zero-initialise. */
struct ibs_index {
	struct ibs_index_slot *slots;
	uint32_t capacity, count;
};

/* One key of two numbers. */
static inline uint64_t ibs_index_key(uint64_t owner, uint64_t part)
{
	return owner * UINT64_C(0x9e3779b97f4a7c15) + part;
}

/* Sets or replaces the value of @key. Returns 0 or -ENOMEM. */
int ibs_index_put(struct ibs_index *index, uint64_t key, uint32_t value);

/* Returns the value of @key, or IBS_NONE. */
uint32_t ibs_index_get(const struct ibs_index *index, uint64_t key);

/* Empties @index; putting as many keys back cannot fail. */
void ibs_index_clear(struct ibs_index *index);

void ibs_index_release(struct ibs_index *index);

#endif
