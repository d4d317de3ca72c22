/* What is wrong, where, and what to do about it. */
#ifndef IBS_FINDING_H
#define IBS_FINDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for a node's name, from its description or the name map. */
#define IBS_NAME_SIZE 96
#define IBS_MESSAGE_SIZE 640

enum ibs_severity {
	IBS_INFO,
	IBS_WARNING,
	IBS_CRITICAL,
	IBS_SEVERITY_COUNT,
};

enum ibs_kind {
	IBS_LINK_DOWN,
	IBS_LINK_FLAPPING,
	IBS_LINK_DEGRADED,
	IBS_PORT_NOT_ACTIVE,
	IBS_LINK_ERRORS,
	IBS_ERRORS_RISING,
	IBS_PACKET_LOSS,
	IBS_COUNTER_SATURATED,
	IBS_NODE_UNREACHABLE,
	IBS_SLOW_RESPONSE,
	IBS_SM_MISSING,
	IBS_SM_MULTIPLE_MASTERS,
	IBS_SM_STALLED,
	IBS_SM_NO_STANDBY,
	IBS_DUPLICATE_LID,
	IBS_PCIE_DEGRADED,
	IBS_MISCABLED,
	IBS_LINK_UNEXPECTED,
	IBS_NODE_REPLACED,
	IBS_CONGESTION_ROOT,
	IBS_SLOW_RECEIVER,
	/* These happen and do not stand: they are events only. */
	IBS_SM_CHANGED,
	IBS_NOTIFICATIONS_HELD,
	IBS_KIND_COUNT,
};

/* A node or one of its ports; for the host source, a local device. */
struct ibs_place {
	uint64_t guid;		  /* 0 for a local device */
	unsigned port;		  /* 0: the whole node */
	uint8_t type;		  /* enum ibs_node_type */
	char name[IBS_NAME_SIZE]; /* empty: no such place */
};

struct ibs_subject {
	bool local;		/* from the host source */
	struct ibs_place place; /* none: the whole fabric or host */
	struct ibs_place peer;
};

struct ibs_finding {
	enum ibs_kind kind;
	enum ibs_severity severity;
	struct ibs_subject subject;
	double value;
	char message[IBS_MESSAGE_SIZE];

	bool active;  /* false in its last sweep, the one that clears it */
	bool changed; /* raised or cleared in this sweep: an event */
	bool notify;  /* that event should also wake somebody */
	bool muted;   /* counted, and nothing else */

	/* The bookkeeping of analysis/findings/store.h. */
	uint64_t key;
	int64_t true_ns, severe_ns; /* when last true; and at this severity */
	uint8_t verdict;
	bool announced;
};

/* The latest sweep's findings and events: the cleared, then worst first. */
struct ibs_finding_list {
	struct ibs_finding *items;
	uint32_t count;
};

/* Standing findings, by severity. */
struct ibs_finding_counts {
	uint32_t by_severity[IBS_SEVERITY_COUNT], muted;
};

const char *ibs_kind_name(enum ibs_kind kind);
const char *ibs_severity_name(enum ibs_severity severity);

/* Of @length bytes in any letter case; IBS_KIND_COUNT if there is none. */
enum ibs_kind ibs_kind_parse(const char *name, size_t length);

static inline bool ibs_kind_has_state(enum ibs_kind kind)
{
	return kind < IBS_SM_CHANGED;
}

#endif
