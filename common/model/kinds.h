/* The kinds of finding. docs/findings.md has a runbook entry for each. */
#ifndef IBS_MODEL_KINDS_H
#define IBS_MODEL_KINDS_H

#include <stdbool.h>
#include <stddef.h>

/* Kinds that a rule can mark as unknown or superseded in one call. */
enum ibs_kind_group {
	IBS_NO_GROUP,
	IBS_GROUP_LINK_STATE,
	IBS_GROUP_LINK_QUALITY, /* can be judged only while the link is active
				 */
	IBS_GROUP_NODE,		/* whether and how fast it answers */
	IBS_GROUP_MANAGER,
	IBS_GROUP_CABLE, /* one that is not where it should be */
	IBS_GROUP_CONGESTION,
};

/*
 * STATE kinds are active until they clear; EVENT kinds only happen. Findings of
 * one severity are written in this order.
 */
#define IBS_KINDS(STATE, EVENT)                                               \
	STATE(IBS_COLLECTOR_BLIND, "collector_blind", IBS_NO_GROUP)           \
	STATE(IBS_LINK_DOWN, "link_down", IBS_GROUP_LINK_STATE)               \
	STATE(IBS_LINK_FLAPPING, "link_flapping", IBS_GROUP_LINK_STATE)       \
	STATE(IBS_LINK_DEGRADED, "link_degraded", IBS_GROUP_LINK_QUALITY)     \
	STATE(IBS_PORT_NOT_ACTIVE, "port_not_active", IBS_GROUP_LINK_STATE)   \
	STATE(IBS_LINK_ERRORS, "link_errors", IBS_GROUP_LINK_QUALITY)         \
	STATE(IBS_ERRORS_RISING, "errors_rising", IBS_GROUP_LINK_QUALITY)     \
	STATE(IBS_LINK_RETRAINING, "link_retraining", IBS_GROUP_LINK_QUALITY) \
	STATE(IBS_BER_HIGH, "ber_high", IBS_GROUP_LINK_QUALITY)               \
	STATE(IBS_OPTICS_OUT_OF_RANGE, "optics_out_of_range",                 \
	      IBS_GROUP_LINK_QUALITY)                                         \
	STATE(IBS_PACKET_LOSS, "packet_loss", IBS_GROUP_LINK_QUALITY)         \
	STATE(IBS_COUNTER_SATURATED, "counter_saturated",                     \
	      IBS_GROUP_LINK_QUALITY)                                         \
	STATE(IBS_NODE_UNREACHABLE, "node_unreachable", IBS_GROUP_NODE)       \
	STATE(IBS_SWITCH_RESTARTING, "switch_restarting", IBS_NO_GROUP)       \
	STATE(IBS_DEVICE_HOT, "device_hot", IBS_NO_GROUP)                     \
	STATE(IBS_FAN_FAILED, "fan_failed", IBS_NO_GROUP)                     \
	STATE(IBS_SUPPLY_FAILED, "supply_failed", IBS_NO_GROUP)               \
	STATE(IBS_SLOW_RESPONSE, "slow_response", IBS_GROUP_NODE)             \
	STATE(IBS_SM_MISSING, "sm_missing", IBS_GROUP_MANAGER)                \
	STATE(IBS_SM_MULTIPLE_MASTERS, "sm_multiple_masters",                 \
	      IBS_GROUP_MANAGER)                                              \
	STATE(IBS_SM_STALLED, "sm_stalled", IBS_GROUP_MANAGER)                \
	STATE(IBS_SM_NO_STANDBY, "sm_no_standby", IBS_GROUP_MANAGER)          \
	STATE(IBS_DUPLICATE_LID, "duplicate_lid", IBS_NO_GROUP)               \
	STATE(IBS_PCIE_DEGRADED, "pcie_degraded", IBS_NO_GROUP)               \
	STATE(IBS_PORTS_MISSING, "ports_missing", IBS_NO_GROUP)               \
	STATE(IBS_PLAN_MISMATCH, "plan_mismatch", IBS_NO_GROUP)               \
	STATE(IBS_MISCABLED, "miscabled", IBS_GROUP_CABLE)                    \
	STATE(IBS_LINK_UNEXPECTED, "link_unexpected", IBS_GROUP_CABLE)        \
	STATE(IBS_NODE_REPLACED, "node_replaced", IBS_NO_GROUP)               \
	STATE(IBS_RAIL_MISWIRED, "rail_miswired", IBS_NO_GROUP)               \
	STATE(IBS_CONGESTION_ROOT, "congestion_root", IBS_GROUP_CONGESTION)   \
	STATE(IBS_SLOW_RECEIVER, "slow_receiver", IBS_GROUP_CONGESTION)       \
	STATE(IBS_ROUTE_MISSING, "route_missing", IBS_NO_GROUP)               \
	STATE(IBS_ROUTE_LOOP, "route_loop", IBS_NO_GROUP)                     \
	STATE(IBS_CREDIT_LOOP, "credit_loop", IBS_NO_GROUP)                   \
	STATE(IBS_ROUTE_IMBALANCE, "route_imbalance", IBS_NO_GROUP)           \
	STATE(IBS_MTU_MISMATCH, "mtu_mismatch", IBS_NO_GROUP)                 \
	STATE(IBS_PEER_UNREACHABLE, "peer_unreachable", IBS_NO_GROUP)         \
	STATE(IBS_LATENCY_HIGH, "latency_high", IBS_NO_GROUP)                 \
	EVENT(IBS_SM_CHANGED, "sm_changed")                                   \
	EVENT(IBS_CABLE_REPLACED, "cable_replaced")                           \
	EVENT(IBS_HOSTS_DOWN, "hosts_down")                                   \
	EVENT(IBS_NOTIFICATIONS_HELD, "notifications_held")

#define IBS_KIND_ID(id, ...) id,

enum ibs_kind {
	IBS_KINDS(IBS_KIND_ID, IBS_KIND_ID) IBS_KIND_COUNT
};

struct ibs_kind_def {
	const char *name;
	enum ibs_kind_group group;
	bool event_only;
};

extern const struct ibs_kind_def ibs_kind_defs[IBS_KIND_COUNT];

/* Of @length bytes in any letter case; IBS_KIND_COUNT if there is none. */
enum ibs_kind ibs_kind_parse(const char *name, size_t length);

static inline const char *ibs_kind_name(enum ibs_kind kind)
{
	return ibs_kind_defs[kind].name;
}

/* Whether its findings are always of the whole fabric. */
static inline bool ibs_kind_names_no_node(enum ibs_kind kind)
{
	return kind == IBS_COLLECTOR_BLIND || kind == IBS_SM_MISSING ||
	       kind == IBS_HOSTS_DOWN || kind == IBS_PLAN_MISMATCH;
}

/* Who was told of these does not expect the link to fail or be pulled. */
static inline bool ibs_kind_is_apart_from_cable(enum ibs_kind kind)
{
	return kind == IBS_COUNTER_SATURATED || kind == IBS_PACKET_LOSS;
}

/* Whether it is one of the ways in which a bad cable shows. */
static inline bool ibs_kind_is_of_cable(enum ibs_kind kind)
{
	enum ibs_kind_group group = ibs_kind_defs[kind].group;

	return (group == IBS_GROUP_LINK_STATE ||
		group == IBS_GROUP_LINK_QUALITY) &&
	       !ibs_kind_is_apart_from_cable(kind);
}

/* Whether it is found in the forwarding tables. */
static inline bool ibs_kind_is_of_tables(enum ibs_kind kind)
{
	return kind == IBS_ROUTE_MISSING || kind == IBS_ROUTE_LOOP ||
	       kind == IBS_CREDIT_LOOP || kind == IBS_ROUTE_IMBALANCE;
}

/* Whether only --routes raises it. */
static inline bool ibs_kind_is_of_routes(enum ibs_kind kind)
{
	return ibs_kind_is_of_tables(kind) || kind == IBS_MTU_MISMATCH;
}

/* Whether only --latency-peers raises it. */
static inline bool ibs_kind_is_of_latency(enum ibs_kind kind)
{
	return kind == IBS_PEER_UNREACHABLE || kind == IBS_LATENCY_HIGH;
}

static inline bool ibs_kind_has_state(enum ibs_kind kind)
{
	return !ibs_kind_defs[kind].event_only;
}

#endif
