/*
 * The active findings. In each sweep a rule says that a finding is true,
 * unknown or superseded by another. One that no rule mentions is false, and
 * clears once the hold time has passed.
 */
#ifndef IBS_FINDINGS_STORE_H
#define IBS_FINDINGS_STORE_H

#include "analysis/findings/mute.h"
#include "base/index.h"
#include "model/report.h"

/* What the rules say of a finding. The higher wins when they disagree. */
enum ibs_verdict {
	IBS_IS_FALSE,
	IBS_IS_UNKNOWN,
	IBS_IS_SUPERSEDED,
	IBS_IS_TRUE
};

/* What a rule says is true. */
struct ibs_claim {
	enum ibs_kind kind;
	enum ibs_severity severity;
	struct ibs_finding_id id;
	struct ibs_subject subject;
	double value;
	/* If that is a plane: its cable or chassis, which gets the finding. */
	struct ibs_subject whole;
};

/* Zero it, and set the options. */
struct ibs_finding_store {
	const struct ibs_options *options;
	struct ibs_mutes mutes;
	int64_t now_ns, epoch_offset_ns;
	bool out_of_memory; /* in this sweep */

	struct ibs_finding *items;
	uint32_t count, capacity;
	struct ibs_index by_key;
	uint32_t active_count[IBS_KIND_COUNT];
	uint32_t ended_count[IBS_KIND_COUNT]; /* whose alarms are open */
	bool reordered;
};

/*
 * Between sweeps: puts back a finding of an earlier run, one for which
 * ibs_finding_lasts() held, with no event. Returns 0, -ENOMEM, or -EEXIST if it
 * is active already.
 */
int ibs_store_restore(struct ibs_finding_store *store,
		      const struct ibs_finding *saved);

/*
 * Between sweeps: forgets the findings of the host source, if @local, or else
 * those of the fabric except collector_blind, with no event. The faults of
 * cards that are not here are over, so their alarms get an all-clear.
 */
void ibs_store_drop(struct ibs_finding_store *store, bool local);

void ibs_store_begin(struct ibs_finding_store *store,
		     const struct ibs_facts *facts);

/*
 * True. The message is one sentence that ends in the next step. If several
 * rules raise one finding in a sweep, the first wins.
 */
void ibs_store_raise(struct ibs_finding_store *store,
		     const struct ibs_claim *claim, const char *format, ...)
	IBS_PRINTF(3, 4);

bool ibs_store_is_active(const struct ibs_finding_store *store,
			 enum ibs_kind kind, struct ibs_finding_id id);
bool ibs_store_is_muted(const struct ibs_finding_store *store,
			enum ibs_kind kind, struct ibs_finding_id id);

/* Whether it is active, not muted, and a warning or worse. */
bool ibs_store_warns(const struct ibs_finding_store *store, enum ibs_kind kind,
		     struct ibs_finding_id id);

/* Unknown: if it is active, it stays so. */
void ibs_store_mark_unknown(struct ibs_finding_store *store, enum ibs_kind kind,
			    struct ibs_finding_id id);
void ibs_store_mark_group_unknown(struct ibs_finding_store *store,
				  enum ibs_kind_group group,
				  struct ibs_finding_id id);
void ibs_store_mark_source_unknown(struct ibs_finding_store *store, bool local);

/* Another finding explains it, so it clears at once unless it is raised. */
void ibs_store_supersede(struct ibs_finding_store *store, enum ibs_kind kind,
			 struct ibs_finding_id id);
void ibs_store_supersede_group(struct ibs_finding_store *store,
			       enum ibs_kind_group group,
			       struct ibs_finding_id id);

/*
 * It no longer applies, so it clears at once. Its alarm closes in due course,
 * where that of a superseded one stays open for as long as a rule says so.
 */
void ibs_store_withdraw(struct ibs_finding_store *store, enum ibs_kind kind,
			struct ibs_finding_id id);
void ibs_store_withdraw_group(struct ibs_finding_store *store,
			      enum ibs_kind_group group,
			      struct ibs_finding_id id);

/* Clears what is due, and sorts. Only events may be raised after this. */
void ibs_store_end(struct ibs_finding_store *store);

/* For one that was superseded, when what took its place is over too. */
void ibs_store_word_as_cleared(struct ibs_finding *finding);

bool ibs_same_place(const struct ibs_place *a, const struct ibs_place *b);

/* Lends @report the findings, and counts them. */
void ibs_store_publish(const struct ibs_finding_store *store,
		       struct ibs_report *report);

void ibs_store_release(struct ibs_finding_store *store);

#endif
