/* The counters that only full detail reads, a few ports in each sweep. */
#ifndef IBS_MODEL_PORT_DETAILS_H
#define IBS_MODEL_PORT_DETAILS_H

#include "model/counters.h"

/* Its side table has a struct ibs_details for each port. */
#define IBS_DETAILS_PROBE "details"

#define IBS_MAX_LANES 12
#define IBS_VLS 16
#define IBS_SLS 16

/* Each is one attribute, and one MAD. */
enum ibs_detail_attribute {
	IBS_ATTRIBUTE_RCV_ERRORS,
	IBS_ATTRIBUTE_DISCARDS,
	IBS_ATTRIBUTE_VL_WAIT,
	IBS_ATTRIBUTE_XMIT_SL,
	IBS_ATTRIBUTE_RCV_SL,
	IBS_ATTRIBUTE_NOTICES,
	IBS_ATTRIBUTE_FEC_PLAIN, /* one attribute has these two layouts */
	IBS_ATTRIBUTE_FEC_RS,
	IBS_ATTRIBUTE_COUNT,
};

/* Where each attribute's counters begin. */
enum ibs_cell {
	IBS_CELL_RCV_ERRORS = 0,
	IBS_CELL_DISCARDS = IBS_CELL_RCV_ERRORS + 6,
	IBS_CELL_VL_WAIT = IBS_CELL_DISCARDS + 4,
	IBS_CELL_XMIT_SL = IBS_CELL_VL_WAIT + IBS_VLS,
	IBS_CELL_RCV_SL = IBS_CELL_XMIT_SL + IBS_SLS,
	IBS_CELL_NOTICES = IBS_CELL_RCV_SL + IBS_SLS, /* FECN, BECN */
	IBS_CELL_LANE_CORRECTED = IBS_CELL_NOTICES + 2,
	IBS_CELL_LANE_UNCORRECTED = IBS_CELL_LANE_CORRECTED + IBS_MAX_LANES,
	IBS_CELL_RS_CORRECTED = IBS_CELL_LANE_UNCORRECTED + IBS_MAX_LANES,
	IBS_CELL_RS_UNCORRECTED,
	IBS_CELL_RS_SYMBOLS,
	IBS_CELL_COUNT,
};

/* What a port's FEC mode says of the layout of its FEC counters. */
enum ibs_fec_layout {
	IBS_FEC_UNKNOWN,
	IBS_FEC_PLAIN,
	IBS_FEC_RS,
	IBS_FEC_LIKELY_RS, /* the reply has to bear it out */
};

struct ibs_attribute_def {
	uint8_t first_cell, cell_count;
	uint8_t bits; /* of each counter */
};

extern const struct ibs_attribute_def ibs_attribute_defs[IBS_ATTRIBUTE_COUNT];

#define IBS_OPTIONS_SETTLED 3

/* Attributes are given as bit masks. Zero-initialise. */
struct ibs_details {
	/* From the source. */
	uint32_t raw[IBS_CELL_COUNT];
	uint32_t read; /* in this sweep */
	int64_t fec_ns;
	uint64_t option_mask;  /* of PortSamplesControl; 0: it states none */
	uint8_t options_asked; /* in vain so often, or IBS_OPTIONS_SETTLED */
	uint8_t fec_layout;    /* enum ibs_fec_layout */
	uint8_t refused; /* by this port; both layouts count as the plain */
	int64_t refused_after_ns; /* the silent_ns of its target then */

	/* From the ledger. */
	struct ibs_tally tallies[IBS_CELL_COUNT];
	uint32_t primed;
	int64_t last_fec_ns;
	/* These describe the latest sweep alone. */
	uint32_t present;
	unsigned saturated;
	double corrections, lost_blocks, fec_seconds; /* NAN where unknown */
	double pre_fec_ber;
};

/* Whether the port says that it does not have the counter in @cell. */
bool ibs_details_lack(const struct ibs_details *details, unsigned cell);

#endif
