/* What the codes mean that NVIDIA's firmware gives for a link. */
#ifndef IBS_MODEL_LINK_CODES_H
#define IBS_MODEL_LINK_CODES_H

#include <stdbool.h>

/* Such as "rs_544_514_plr"; "other" for a code that has no name here. */
const char *ibs_fec_name(unsigned code);

/* Whether the link sends again what that FEC cannot correct (PLR). */
bool ibs_fec_retransmits(unsigned code);

/* Such as "high_ber"; NULL if the link has not been down. */
const char *ibs_down_reason_name(unsigned code);

/* Whether that reason says more than that the link went. */
bool ibs_down_reason_tells(unsigned code);

/* Why a link does not come up, where that lies in the module. */
enum ibs_link_trouble {
	IBS_NO_MODULE_TROUBLE,
	IBS_MODULE_UNFIT,
	IBS_MODULE_UNREADABLE,
	IBS_MODULE_TOO_HOT,
	IBS_MODULE_OVER_BUDGET,
};

enum ibs_link_trouble ibs_link_trouble_of(unsigned code);

#endif
