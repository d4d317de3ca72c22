/*
 * The M_Keys or the VS_Keys of a subnet, by port GUID. A key must never reach a
 * log, a message or a command line.
 */
#ifndef IBS_MODEL_KEYS_H
#define IBS_MODEL_KEYS_H

#include <stdbool.h>

#include "base/index.h"

struct ibs_port_key {
	uint64_t port_guid, key;
};

/* Zero-initialise: every port then has the key 0, which is none. */
struct ibs_keys {
	uint64_t common; /* of each port that is not listed */
	struct ibs_port_key *listed;
	uint32_t count, capacity;
	struct ibs_index by_guid;
};

/* Returns 0, -ENOMEM, or -EEXIST if the port is listed with another key. */
int ibs_keys_add(struct ibs_keys *keys, uint64_t port_guid, uint64_t key);

bool ibs_keys_lists(const struct ibs_keys *keys, uint64_t port_guid);

/* @keys may be NULL. */
uint64_t ibs_key_of(const struct ibs_keys *keys, uint64_t port_guid);

/* Whether each port has the same key in both. */
bool ibs_keys_equal(const struct ibs_keys *a, const struct ibs_keys *b);

/* Leaves @keys empty. */
void ibs_keys_release(struct ibs_keys *keys);

#endif
