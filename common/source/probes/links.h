/* What other probes use of the one that reads PortInfo. */
#ifndef IBS_PROBES_LINKS_H
#define IBS_PROBES_LINKS_H

#include "source/probes/probe.h"

/* Has it read @port and its peer when it next runs. */
void ibs_probe_suspect(struct ibs_fabric *fabric, uint32_t port);

/* From the PortInfo in @data. */
void ibs_take_address(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, uint8_t *data);

/* If @link is a change, the peer is asked within the job that is running. */
void ibs_take_link(struct ibs_scheduler *scheduler, uint32_t port,
		   const struct ibs_link *link, int64_t when_ns);

/* Until the vendor attribute is read, QDR is what the link was before. */
void ibs_withhold_qdr(struct ibs_link *link, const struct ibs_link *before);

#endif
