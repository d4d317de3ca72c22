/*
 * What one probe keeps beside each port and node. A table exists only if its
 * probe is enabled, and follows ports and nodes from graph to graph.
 */
#ifndef IBS_MODEL_SIDE_TABLE_H
#define IBS_MODEL_SIDE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IBS_MAX_SIDE_TABLES 16

struct ibs_side_layout {
	size_t port_bytes, node_bytes; /* of an entry; 0: it has none */
	/* Frees what a node's entry owns, but not the entry. May be NULL. */
	void (*release_node)(void *entry);
};

/* The requests that a probe sends for one port or node: see probes/turns.h. */
struct ibs_turn {
	uint16_t step;
	uint8_t cuts; /* sweeps that ended while this step was in flight */
	bool due : 1, in_flight : 1;
};

struct ibs_side_slot {
	void *entry; /* NULL until the probe first comes here; then zeroed */
	struct ibs_turn turn;
	uint32_t shares; /* that it has been offered */
};

struct ibs_side_table {
	const char *name;
	struct ibs_side_layout layout;
	uint32_t shares;      /* sweeps that began with no turn unfinished */
	uint32_t next_target; /* who is served first in the next sweep */
	bool short_of_mads;   /* in the last sweep */
	struct ibs_side_slot *ports, *nodes; /* by the graph's index, or NULL */
	uint32_t port_count, node_count;
};

/* Gives @table empty slots. Returns 0 or -ENOMEM; release it either way. */
int ibs_side_table_allocate(struct ibs_side_table *table, uint32_t port_count,
			    uint32_t node_count);
void ibs_side_table_release(struct ibs_side_table *table);

/* These give NULL if there is no entry, or no @table. */
static inline void *ibs_side_port(const struct ibs_side_table *table,
				  uint32_t port)
{
	return table && port < table->port_count ? table->ports[port].entry :
						   NULL;
}

static inline void *ibs_side_node(const struct ibs_side_table *table,
				  uint32_t node)
{
	return table && node < table->node_count ? table->nodes[node].entry :
						   NULL;
}

#endif
