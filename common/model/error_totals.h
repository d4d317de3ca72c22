/* The errors of a whole fabric. They outlast its graphs and its ports. */
#ifndef IBS_MODEL_ERROR_TOTALS_H
#define IBS_MODEL_ERROR_TOTALS_H

#include <stdint.h>

#include "base/clock.h"

/* Firmware and then the driver each restart the link of a host that boots. */
#define IBS_BOOT_NS (600 * IBS_NS_PER_S)

/* Of analysis/ledger/error_totals.h. Zero-initialise. */
struct ibs_error_totals {
	uint64_t symbol_errors, rcv_errors, xmit_discards;
	uint64_t link_recoveries, link_downs;
};

/* What the latest sweep added to them. */
struct ibs_error_news {
	uint32_t read;	/* the counters that any port gave */
	uint32_t first; /* 1 + the index of a port with new errors, or 0 */
};

/* A port's part in both. */
struct ibs_error_share {
	uint32_t next;	    /* the next port with new errors, as @first is */
	uint16_t new_downs; /* of its rise, those that no other end had shown */
	uint16_t downs_owed; /* shown by another end, and not yet by this one */
	uint16_t owed_lately; /* of those: its next reading may be older */
	uint16_t uncounted;   /* owed downs that its full counter cannot show */
	int64_t booted_ns; /* when its traffic last began again after a down */
};

#endif
