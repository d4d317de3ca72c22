/*
 * Hosts that go down together get one notification, the event hosts_down, and
 * so do the links of one host. The findings of their links stay silent, unless
 * they outlast the others. docs/paging.md gives the rules.
 */
#ifndef IBS_FINDINGS_WAVES_H
#define IBS_FINDINGS_WAVES_H

#include "analysis/findings/store.h"

/* Zero-initialise. What must outlive a restart is in the findings. */
struct ibs_waves {
	int64_t swept_ns; /* the sweep before this one */
	struct ibs_wave *items;
	uint32_t count, capacity;
	struct ibs_index index;
};

/* Comes while the findings that are new are still marked as changed. */
void ibs_waves_follow(struct ibs_waves *waves, struct ibs_finding_store *store,
		      const struct ibs_fabric *fabric,
		      struct ibs_index *scratch);

static inline bool ibs_wave_silences(const struct ibs_finding *finding)
{
	return (finding->wave.waiting || finding->wave.wave_ns) &&
	       !finding->wave.leads;
}

void ibs_waves_release(struct ibs_waves *waves);

#endif
