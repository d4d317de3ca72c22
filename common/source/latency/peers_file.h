/* The hosts to probe: one name, address or Slurm hostlist a line. */
#ifndef IBS_LATENCY_PEERS_FILE_H
#define IBS_LATENCY_PEERS_FILE_H

#include <stddef.h>

#include "base/error.h"

#define IBS_MAX_PEERS 100000

struct ibs_peer {
	uint64_t place; /* on the ring: a hash of the name */
	uint32_t name;	/* where that is in the text */
};

/* Zero-initialise. Names are in lower case, and addresses in their usual form.
 */
struct ibs_peers {
	struct ibs_peer *items;
	uint32_t count, capacity;
	char *text;
	uint32_t text_length, text_capacity;

	uint32_t bad_lines;
	struct ibs_error first_bad;
};

static inline const char *ibs_peer_name(const struct ibs_peers *peers,
					uint32_t index)
{
	return peers->text + peers->items[index].name;
}

uint64_t ibs_peer_place(const char *name);

/* Adds what @item names. Returns 0, -EINVAL, -E2BIG or -ENOMEM. */
int ibs_peers_add(struct ibs_peers *peers, const char *item,
		  struct ibs_error *err);

/* Puts them in the order of the ring, each once. */
void ibs_peers_sort(struct ibs_peers *peers);

/*
 * These give sorted peers, or none after an error. A bad line costs only
 * itself, unless there is no other.
 */
int ibs_peers_parse(const char *name, const void *bytes, size_t size,
		    struct ibs_peers *peers, struct ibs_error *err);
int ibs_peers_load(const char *path, struct ibs_peers *peers,
		   struct ibs_error *err);

void ibs_peers_release(struct ibs_peers *peers);

#endif
