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
struct ibs_finding_id {
	uint64_t owner; /* a GUID, or the hash of a local device's name */
	unsigned port;
};

struct ibs_claim {
	enum ibs_kind kind;
	enum ibs_severity severity;
	struct ibs_finding_id id;
	struct ibs_subject subject;
	double value;
};

/* Zero it, and set the options. */
struct ibs_finding_store {
	const struct ibs_options *options;
	int64_t now_ns;
	bool out_of_memory; /* in this sweep */
	/* When each source was first judged; 0 until that sweep is over. */
	int64_t fabric_since_ns, host_since_ns;

	struct ibs_finding *items;
	uint32_t count, capacity;
	struct ibs_index by_key;
	uint32_t active_count[IBS_KIND_COUNT];
	bool reordered;

	int64_t minute_ns; /* when the notifications below began */
	uint32_t notified[IBS_SEVERITY_COUNT], held;
	bool held_told;
};

void ibs_store_begin(struct ibs_finding_store *store, int64_t now_ns);

/* True. The message is one sentence that ends in the next step. */
void ibs_store_raise(struct ibs_finding_store *store,
		     const struct ibs_claim *claim, const char *format, ...)
	IBS_PRINTF(3, 4);

/* Unknown: those of the @kinds, as IBS_BIT()s, that stand go on standing. */
void ibs_store_mark_unknown(struct ibs_finding_store *store, uint32_t kinds,
			    struct ibs_finding_id id);

/* The same for all of one source, but those that a rule speaks of. */
void ibs_store_mark_source_unknown(struct ibs_finding_store *store, bool local);

/* Folded: another finding explains these, so they clear at once. */
void ibs_store_supersede(struct ibs_finding_store *store, uint32_t kinds,
			 struct ibs_finding_id id);

/* Clears what is due, and gives @report its findings and their counts. */
void ibs_store_end(struct ibs_finding_store *store, struct ibs_report *report);

void ibs_store_release(struct ibs_finding_store *store);

#endif
