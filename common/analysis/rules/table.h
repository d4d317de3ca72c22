/* Judges a sweep. docs/findings.md gives each rule with its reasons. */
#ifndef IBS_RULES_TABLE_H
#define IBS_RULES_TABLE_H

#include "analysis/findings/store.h"
#include "model/fabric.h"
#include "model/host.h"

/* Zero it, set the board's options, and release the board at the end. */
struct ibs_rules {
	struct ibs_finding_store store;

	int64_t first_discovery_ns;
	uint64_t master_guid; /* the port of the last sole master */
	int64_t mastered_ns;  /* when any master last answered */
	/* Sweeps in a row. */
	uint8_t without_master, many_masters, without_standby;
	bool congested; /* any port was stalled in the last sweep */
};

/*
 * Judges @fabric, which may be NULL, and the host of @report, and gives @report
 * its findings. Returns 0, or -ENOMEM if some could not be kept.
 */
int ibs_rules_judge(struct ibs_rules *rules, struct ibs_fabric *fabric,
		    struct ibs_report *report, int64_t now_ns);

/* Its parts, one to a file. */
void ibs_rules_managers(struct ibs_rules *rules,
			const struct ibs_fabric *fabric);
void ibs_rules_links(struct ibs_rules *rules, struct ibs_fabric *fabric);
void ibs_rules_nodes(struct ibs_rules *rules, struct ibs_fabric *fabric);
void ibs_rules_cabling(struct ibs_finding_store *store,
		       const struct ibs_fabric *fabric);
void ibs_rules_congestion(struct ibs_rules *rules, struct ibs_fabric *fabric);
void ibs_rules_host(struct ibs_finding_store *store,
		    const struct ibs_host *host);

/* One finding for all the @stuck wait counters of a source. */
void ibs_rules_wait_counters(struct ibs_finding_store *store, bool local,
			     uint32_t stuck);

/* Counts the sweeps in a row in which @holds; returns whether it is @enough. */
static inline bool ibs_lasts(uint8_t *sweeps, bool holds, int enough)
{
	*sweeps = holds ? IBS_MIN(*sweeps + 1, UINT8_MAX) : 0;
	return *sweeps >= enough;
}

/* Whether @since_ns, which is 0 for never, lies less than init-grace back. */
static inline bool ibs_within_grace(const struct ibs_finding_store *store,
				    int64_t since_ns)
{
	return since_ns &&
	       store->now_ns - since_ns < ibs_ns(store->options->init_grace_s);
}

#endif
