/* What is wrong, where, and what to do about it. */
#ifndef IBS_FINDING_H
#define IBS_FINDING_H

#include <stdint.h>

#include "model/kinds.h"
#include "model/label.h"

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
	/* For messages, if the name does not tell which node it is. */
	bool ambiguous;
	char label[IBS_LABEL_SIZE];    /* of the port, if it is known */
	char cabled_to[IBS_NAME_SIZE]; /* "leaf12 port 7"; empty for a switch */
};

struct ibs_subject {
	bool local;		/* from the host source */
	struct ibs_place place; /* none: the whole fabric or host */
	struct ibs_place peer;
	bool all_planes; /* they stand for a cable or chassis of planes */
};

/* As ibs_graph_leads(), which cannot serve before the first discovery. */
bool ibs_subject_leads(const struct ibs_subject *subject);

/* With its kind, this identifies a finding from sweep to sweep. */
struct ibs_finding_id {
	uint64_t owner; /* a GUID, a local port's id, or 0 */
	unsigned port;	/* 0: the whole node, or the whole fabric */
};

/* What those who get notifications know of a finding. */
struct ibs_alarm {
	int64_t close_ns; /* of one that has ended: stay open until then */
	/* 1 + the worst severity that was sent for this trouble; or 0. */
	uint8_t level;
	/* The same, of the latest that was sent under this kind and place. */
	uint8_t sent;
	bool announced; /* under this kind and place, so a "cleared" is owed */
	bool chained;	/* it took the trouble over from another finding */
	bool blinds;	/* it keeps the collector from seeing the fabric */
	bool held;	/* by the limit, and counted in notifications_held */
};

/* The part of a host's link in a wave of hosts that went down together. */
struct ibs_wave_part {
	int64_t wave_ns;  /* when the wave formed, which identifies it; or 0 */
	int64_t fell_ns;  /* when the link last went down */
	int64_t back_ns;  /* when it came up again; 0 while it is down */
	int64_t boot_ns;  /* when it first did so in this wave, or 0 */
	uint32_t downs;	  /* the last value of link_flapping */
	bool stayed;	  /* it has been seen up for longer than a bounce */
	bool waiting;	  /* to see whether more hosts follow */
	bool lone;	  /* the wave is of this host's links alone */
	bool told;	  /* the wave has had its notification */
	bool left_behind; /* down when most of the wave was back */
	bool leads;	  /* that is this finding's own */
};

struct ibs_finding {
	enum ibs_kind kind;
	struct ibs_finding_id id;
	enum ibs_severity severity;
	struct ibs_subject subject;
	double value;
	int64_t since_s; /* when it was first raised, in Unix seconds */
	char message[IBS_MESSAGE_SIZE];
	/* Their IDs, with commas, as far as there is room; NULL: unknown. */
	const char *jobs;
	uint32_t job_count;

	bool active;  /* false in its last sweep, the one that clears it */
	bool changed; /* raised or cleared in this sweep: an event */
	bool notify; /* wake somebody in this sweep, with or without an event */
	bool muted;  /* counted, and nothing else */
	uint8_t withdrawn;   /* the alarm.sent that has ended in this sweep */
	uint32_t companions; /* other links that this notification stands for */

	/* The bookkeeping of analysis/findings. */
	int64_t raised_ns;
	int64_t true_ns, severe_ns; /* when last true; and at this severity */
	int64_t unknown_ns;	    /* since when no rule could tell; or 0 */
	bool excused; /* muted only because its cause ended under a mute */
	uint8_t verdict;
	bool reported; /* its "raised" event has been written */
	struct ibs_alarm alarm;
	struct ibs_wave_part wave;
};

/*
 * Whether it is kept for the next sweep, or the next run. One that has ended is
 * kept, with no records, while notifications depend on it.
 */
static inline bool ibs_finding_lasts(const struct ibs_finding *finding)
{
	return finding->active || finding->alarm.level ||
	       finding->alarm.announced || finding->alarm.held ||
	       finding->wave.wave_ns;
}

static inline bool ibs_finding_cleared(const struct ibs_finding *finding)
{
	return !finding->active && ibs_kind_has_state(finding->kind);
}

/*
 * The latest sweep's findings and events: the cleared, then worst first. Those
 * that are neither active nor changed ended earlier: see ibs_finding_lasts().
 */
struct ibs_finding_list {
	struct ibs_finding *items;
	uint32_t count;
};

/* Active findings, by severity. */
struct ibs_finding_counts {
	uint32_t by_severity[IBS_SEVERITY_COUNT], muted;
};

static inline void ibs_finding_counts_add(struct ibs_finding_counts *counts,
					  const struct ibs_finding *finding)
{
	if (finding->muted)
		counts->muted++;
	else
		counts->by_severity[finding->severity]++;
}

const char *ibs_severity_name(enum ibs_severity severity);

#endif
