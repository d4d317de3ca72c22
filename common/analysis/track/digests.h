/*
 * The option port-interval: sums each sweep up for each port, and chooses the
 * ports whose record is written now. It follows the judge, as a finding that
 * comes or goes is a reason to write.
 */
#ifndef IBS_TRACK_DIGESTS_H
#define IBS_TRACK_DIGESTS_H

#include "model/report.h"

/* Zero-initialise. */
struct ibs_digests {
	int64_t swept_ns;      /* when the sweep before began */
	int64_t discovered_ns; /* of its graph */
};

/* A port for which there is no memory is written in every sweep. */
void ibs_digests_update(struct ibs_digests *self,
			const struct ibs_report *report);

#endif
