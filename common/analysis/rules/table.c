#include "analysis/rules/rule.h"

/* The order matters only where two rules raise one finding: the first wins. */
const struct ibs_rule ibs_rules[] = {
	{ 0, ibs_judge_collector },
	{ IBS_NEEDS_FABRIC, ibs_judge_managers },
	{ IBS_NEEDS_FABRIC, ibs_judge_fabric_links },
	{ IBS_NEEDS_FABRIC, ibs_judge_restarts },
	{ IBS_NEEDS_FABRIC, ibs_judge_new_cables },
	{ IBS_NEEDS_FABRIC, ibs_judge_devices },
	{ IBS_NEEDS_FABRIC, ibs_judge_fabric_waits },
	{ IBS_NEEDS_FABRIC, ibs_judge_congestion },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_nodes },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_unseen },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_cabling },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_routes },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_mtus },
	{ IBS_NEEDS_FABRIC | IBS_NEEDS_LOCAL_PORT_ACTIVE, ibs_judge_rails },
	{ IBS_NEEDS_HOST, ibs_judge_host },
	{ IBS_NEEDS_HOST, ibs_judge_host_ports },
	{ IBS_NEEDS_HOST, ibs_judge_pcie },
	{ IBS_NEEDS_HOST, ibs_judge_host_waits },
	{ IBS_NEEDS_HOST, ibs_judge_latency },
	{ 0 },
};
