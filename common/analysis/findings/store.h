/*
 * The standing findings. In each sweep a rule says of a finding that it is
 * true, unknown or folded into another; one that no rule speaks of is false,
 * and clears once the hold time has passed.
 */
#ifndef IBS_FINDINGS_STORE_H
#define IBS_FINDINGS_STORE_H

#include "base/index.h"
#include "model/report.h"

/* What a finding is filed under: a port, a node (port 0) or all (both 0). */
struct ibs_anchor {
	uint64_t id; /* a GUID, or the hash of a local device's name */
	unsigned port;
};

struct ibs_claim {
	enum ibs_kind kind;
	enum ibs_severity severity;
	struct ibs_anchor anchor;
	struct ibs_subject subject;
	double value;
};

/* Zero it, and set the options. */
struct ibs_board {
	const struct ibs_options *options;
	int64_t now_ns;
	bool out_of_memory; /* in this sweep */
	/* When each source was first judged; 0 until that sweep is over. */
	int64_t fabric_since_ns, host_since_ns;

	struct ibs_finding *items;
	uint32_t count, capacity;
	struct ibs_index by_key;
	uint32_t standing[IBS_KIND_COUNT];
	bool reordered;

	int64_t minute_ns; /* when the notifications below began */
	uint32_t notified[IBS_SEVERITY_COUNT], held;
	bool held_told;
};

void ibs_board_begin(struct ibs_board *board, int64_t now_ns);

/* True. The message is one sentence that ends in the next step. */
void ibs_board_raise(struct ibs_board *board, const struct ibs_claim *claim,
		     const char *format, ...) IBS_PRINTF(3, 4);

/* Unknown: those of the @kinds, as IBS_BIT()s, that stand go on standing. */
void ibs_board_keep(struct ibs_board *board, uint32_t kinds,
		    struct ibs_anchor anchor);

/* The same for all of one source, but those that a rule speaks of. */
void ibs_board_keep_all(struct ibs_board *board, bool local);

/* Folded: another finding explains these, so they clear at once. */
void ibs_board_fold(struct ibs_board *board, uint32_t kinds,
		    struct ibs_anchor anchor);

/* Clears what is due, and gives @report its findings and their counts. */
void ibs_board_end(struct ibs_board *board, struct ibs_report *report);

void ibs_board_release(struct ibs_board *board);

#endif
