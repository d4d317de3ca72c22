/*
 * The parts of the probe behind --health. health_plan.c says whose turn it is,
 * health.c sends the requests, health_replies.c takes the answers, and
 * health_back_off.c deals with devices that give none.
 */
#ifndef IBS_PROBES_HEALTH_H
#define IBS_PROBES_HEALTH_H

#include "source/mad/registers.h"
#include "source/probes/probe.h"

#define IBS_QUERY(name) IBS_BIT(IBS_QUERY_##name)

/* No other request is sent to a device while one of these is wanted. */
#define IBS_FIRST_QUERIES (IBS_QUERY(GENERAL) | IBS_QUERY(FEATURES))

/* What a device is asked only once, or once a day. */
#define IBS_STATIC_QUERIES \
	(IBS_QUERY(FEATURES) | IBS_QUERY(LABEL) | IBS_QUERY(FAN_LIST))

/* A device that does not answer is left alone for a period, or this long. */
#define IBS_LEAST_BACK_OFF_S 60.0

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

/* Takes @queries off the @turn of the port or node with @index. */
void ibs_health_finish(const struct ibs_health_run *run,
		       struct ibs_health_turn *turn, uint32_t index,
		       uint16_t queries, int64_t when_ns);

/* It may have other firmware now, and other local ports. */
void ibs_health_note_restart(struct ibs_node_health *node);

void ibs_health_take(const struct ibs_health_run *run,
		     struct ibs_target *target, const struct ibs_reply *reply);

/* Does without the answer to @query, of @port or, for IBS_NONE, the device. */
void ibs_health_do_without(const struct ibs_health_run *run,
			   struct ibs_target *target, uint32_t port,
			   enum ibs_query query);

/*
 * Takes note of how @node has dealt with a request. Returns whether to try that
 * again once its pause is over.
 */
bool ibs_health_back_off(const struct ibs_health_run *run,
			 struct ibs_node_health *node,
			 const struct ibs_reply *reply);

/* The queries that are not sent to @node for now. */
static inline uint16_t ibs_health_shunned(const struct ibs_node_health *node)
{
	return node->turn.refused | node->ignored;
}

#endif
