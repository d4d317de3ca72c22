#include "source/probes/probe.h"

#define PROBES(ROW)                       \
	ROW(ibs_local_link_probe)         \
	ROW(ibs_counters_probe)           \
	ROW(ibs_suspects_probe)           \
	ROW(ibs_identity_probe)           \
	ROW(ibs_links_probe)              \
	ROW(ibs_moved_lids_probe)         \
	ROW(ibs_managers_probe)           \
	ROW(ibs_names_probe)              \
	ROW(ibs_congestion_control_probe) \
	ROW(ibs_details_probe)            \
	ROW(ibs_survey_probe)             \
	ROW(ibs_register_survey_probe)    \
	ROW(ibs_routes_probe)             \
	ROW(ibs_clear_probe)              \
	ROW(ibs_health_probe)

#define DECLARE(probe) extern const struct ibs_probe probe;
#define ADDRESS(probe) &(probe),

PROBES(DECLARE)

const struct ibs_probe *const ibs_probes[] = { PROBES(ADDRESS) NULL };
