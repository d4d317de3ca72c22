/* The event of a cable or transceiver whose serial has changed. */
#include "analysis/rules/rule.h"

#include "model/health.h"

static void announce(const struct ibs_fabric *fabric,
		     struct ibs_finding_store *store, uint32_t port,
		     const struct ibs_port_health *health)
{
	struct ibs_claim claim = {
		IBS_CABLE_REPLACED,
		IBS_INFO,
		ibs_id_of_link(fabric->graph,
			       ibs_cable_of(fabric->planes, port)),
		ibs_subject_port(fabric, port),
		1,
		ibs_subject_cable(fabric, port),
	};
	const char *const ending =
		"its link's past errors and downs no longer count";

	if (health->module.media == IBS_TRANSCEIVER)
		ibs_store_raise(store, &claim,
				"The transceiver at %s has been replaced, "
				"serial %s by %s: %s.",
				ibs_phrase_place(&claim.subject.place).text,
				health->track.serial, health->module.serial,
				ending);
	else
		ibs_store_raise(store, &claim,
				"The cable of the %s has been replaced, serial "
				"%s by %s: %s.",
				ibs_phrase_link(&claim.subject).text,
				health->track.serial, health->module.serial,
				ending);
}

void ibs_judge_new_cables(const struct ibs_facts *facts,
			  struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	for (uint32_t port = 0; fabric->track.health.has_new_cables &&
				port < fabric->graph->port_count;
	     port++) {
		const struct ibs_port_health *health =
			ibs_health_of_port(fabric, port);

		if (health && health->track.replaced)
			announce(fabric, store, port, health);
	}
}
