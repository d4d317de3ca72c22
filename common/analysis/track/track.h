/*
 * The stage between ledger and rules. It keeps all that remembers earlier
 * sweeps or is derived for the rules, in the members called "track".
 */
#ifndef IBS_TRACK_TRACK_H
#define IBS_TRACK_TRACK_H

#include "model/fabric.h"
#include "model/host.h"

/*
 * Both return 0, or -ENOMEM if some history could not be kept. *@rediscover is
 * set if there is a reason for a discovery.
 */
int ibs_track_fabric(struct ibs_fabric *fabric,
		     const struct ibs_options *options, int64_t now_ns,
		     const char **rediscover);
int ibs_track_host(struct ibs_host *host, const struct ibs_options *options,
		   int64_t now_ns);

/* The parts of the first, one to a file. */
void ibs_track_mad_loss(struct ibs_fabric *fabric);
void ibs_track_managers(struct ibs_fabric *fabric,
			const struct ibs_options *options, int64_t now_ns);
int ibs_track_links(struct ibs_fabric *fabric,
		    const struct ibs_options *options, int64_t now_ns);
void ibs_track_health(struct ibs_fabric *fabric,
		      const struct ibs_options *options, int64_t now_ns);
const char *ibs_track_nodes(struct ibs_fabric *fabric,
			    const struct ibs_options *options, int64_t now_ns);

/* Whether the link at @port has no width or speed that it should run at. */
bool ibs_link_has_any_mode(const struct ibs_fabric *fabric, uint32_t port);

/* Whether another node may be at one of its ends by now. */
bool ibs_link_is_unconfirmed(const struct ibs_fabric *fabric, uint32_t port);

#endif
