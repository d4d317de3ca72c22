/*
 * The parts of the probe behind --health. health_plan.c says whose turn it is,
 * health.c sends the requests, and health_replies.c takes what comes back.
 */
#ifndef IBS_PROBES_HEALTH_H
#define IBS_PROBES_HEALTH_H

#include "source/mad/registers.h"
#include "source/probes/probe.h"

#define IBS_QUERY(name) IBS_BIT(IBS_QUERY_##name)

/* No other request is sent to a device while one of these is wanted. */
#define IBS_FIRST_QUERIES (IBS_QUERY(GENERAL) | IBS_QUERY(FEATURES))

struct ibs_health_run {
	const struct ibs_options *options;
	struct ibs_fabric *fabric;
	struct ibs_side_table *table;
	int64_t now_ns;	     /* when this sweep came to the probe */
	uint8_t key_changes; /* counts those of the VS_Keys */
};

/*
 * Begins the turns that are due at the node of @target, which may be silent.
 * Returns its entry, or NULL if nothing can be asked there.
 */
struct ibs_node_health *ibs_health_plan(const struct ibs_health_run *run,
					const struct ibs_target *target);

/* Takes @query off the @turn of the port or node with @index. */
void ibs_health_finish(const struct ibs_health_run *run,
		       struct ibs_health_turn *turn, uint32_t index,
		       uint16_t queries, int64_t when_ns);

/* After a restart it may have other firmware, and other local ports. */
void ibs_health_meet_again(struct ibs_node_health *node);

void ibs_health_take(const struct ibs_health_run *run,
		     const struct ibs_target *target,
		     const struct ibs_reply *reply);

/* Does without the answer to @query, of @port or, for IBS_NONE, the device. */
void ibs_health_do_without(const struct ibs_health_run *run,
			   const struct ibs_target *target, uint32_t port,
			   enum ibs_query query);

#endif
