/* What is wrong, where, and what to do about it. */
#ifndef IBS_FINDING_H
#define IBS_FINDING_H

#include <stdint.h>

#include "model/kinds.h"

/* Room for a node's name, from its description or the name map. */
#define IBS_NAME_SIZE 96
#define IBS_MESSAGE_SIZE 640

enum ibs_severity {
	IBS_INFO,
	IBS_WARNING,
	IBS_CRITICAL,
	IBS_SEVERITY_COUNT,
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
	bool all_planes; /* they stand for a cable or chassis of planes */
};

/* With its kind, this identifies a finding from sweep to sweep. */
struct ibs_finding_id {
	uint64_t owner; /* a GUID, a local port's id, or 0 */
	unsigned port;	/* 0: the whole node, or the whole fabric */
};

struct ibs_finding {
	enum ibs_kind kind;
	struct ibs_finding_id id;
	enum ibs_severity severity;
	struct ibs_subject subject;
	double value;
	char message[IBS_MESSAGE_SIZE];

	bool active;  /* false in its last sweep, the one that clears it */
	bool changed; /* raised or cleared in this sweep: an event */
	bool notify;  /* that event should also wake somebody */
	bool muted;   /* counted, and nothing else */

	/* The bookkeeping of analysis/findings/store.h. */
	int64_t true_ns, severe_ns; /* when last true; and at this severity */
	uint8_t verdict;
	bool announced;
};

static inline bool ibs_finding_cleared(const struct ibs_finding *finding)
{
	return !finding->active && ibs_kind_has_state(finding->kind);
}

/* The latest sweep's findings and events: the cleared, then worst first. */
struct ibs_finding_list {
	struct ibs_finding *items;
	uint32_t count;
};

/* Active findings, by severity. */
struct ibs_finding_counts {
	uint32_t by_severity[IBS_SEVERITY_COUNT], muted;
};

const char *ibs_severity_name(enum ibs_severity severity);

#endif
