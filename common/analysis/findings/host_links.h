/* The findings on hosts' links, as parts of a wave: see waves.h. */
#ifndef IBS_FINDINGS_HOST_LINKS_H
#define IBS_FINDINGS_HOST_LINKS_H

#include "analysis/findings/store.h"

/* A wave has settled when no link has fallen or come back for this long. */
#define IBS_SETTLE_S 300

/* Notes when each link fell and came back, and which wait for a wave. */
void ibs_host_links_follow(struct ibs_finding_store *store,
			   const struct ibs_fabric *fabric,
			   struct ibs_index *scratch);

/* It says that the link falls; the others of a wave, that the host boots. */
static inline bool ibs_is_fall(const struct ibs_finding *finding)
{
	return finding->kind == IBS_LINK_DOWN ||
	       finding->kind == IBS_LINK_FLAPPING;
}

static inline bool ibs_host_link_is_down(const struct ibs_finding *finding)
{
	return finding->wave.fell_ns && !finding->wave.back_ns;
}

/* Whether it fell again while the hosts of its wave may still be booting. */
bool ibs_host_link_may_bounce(const struct ibs_finding_store *store,
			      const struct ibs_finding *finding);

/* Whether it has just fallen again, although its host has had time to boot. */
bool ibs_host_link_outlasts_boot(const struct ibs_finding_store *store,
				 const struct ibs_finding *finding);

/* A link that is up or down for less time than this only bounces. */
int64_t ibs_bounce_ns(const struct ibs_options *options);

/* The same for all cards of a host. */
uint64_t ibs_host_key(const struct ibs_finding *finding);

/* Raises hosts_down for the wave @wave_ns: for all of it, or what is down. */
void ibs_raise_hosts_down(struct ibs_finding_store *store, int64_t wave_ns,
			  bool only_down, struct ibs_index *scratch);

#endif
