/* Whether this host has as many active data ports as it should. */
#include "analysis/rules/rule.h"

/* Muting a port that has worked is for repairs, and covers its absence too. */
static bool is_muted_spare(const struct ibs_finding_store *store,
			   const struct ibs_hca *hca)
{
	struct ibs_finding finding = { .kind = IBS_PORT_NOT_ACTIVE,
				       .subject.local = true,
				       .subject.place.port = hca->port };

	memcpy(finding.subject.place.name, hca->device, sizeof(hca->device));
	return !hca->track.named && !hca->track.best_rate_bps &&
	       ibs_muted(&store->mutes, &finding);
}

bool ibs_port_is_awaited(const struct ibs_facts *facts,
			 const struct ibs_finding_store *store,
			 const struct ibs_hca *hca)
{
	return !hca->left_ns &&
	       ibs_within_boot_grace(facts, hca->track.absent_ns) &&
	       ibs_store_is_active(store, IBS_PORTS_MISSING,
				   (struct ibs_finding_id){ 0 });
}

/* Whether a finding on its link says, or soon will, why it is not active. */
static bool is_explained(const struct ibs_finding_store *store,
			 const struct ibs_hca *hca)
{
	const struct ibs_end_track *track = &hca->end.track;
	unsigned state = track->state ? track->state : track->last_state;

	if (state == IBS_STATE_DOWN)
		return ibs_hca_is_cabled(hca) || track->flaps;
	return state && state != IBS_STATE_ACTIVE &&
	       !is_muted_spare(store, hca);
}

static void judge_count(const struct ibs_facts *facts,
			struct ibs_finding_store *store)
{
	const struct ibs_host *host = facts->host;
	uint32_t expected = (uint32_t)facts->options->expect_ports;
	uint32_t active = 0, explained = 0, unread = 0, awaited = 0;

	for (uint32_t i = 0; expected && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		if (hca->track.use != IBS_USE_DATA)
			continue;
		if (hca->end.track.state == IBS_STATE_ACTIVE)
			active++;
		else if (!hca->end.track.state && !hca->left_ns)
			unread++;
		else if (ibs_port_is_awaited(facts, store, hca))
			awaited++;
		else if (!hca->track.surplus)
			explained += is_explained(store, hca);
	}
	if (active >= expected)
		return;

	struct ibs_claim claim = { IBS_PORTS_MISSING,
				   active + unread ? IBS_WARNING : IBS_CRITICAL,
				   .subject.local = true,
				   .value = expected - active - unread };

	if (active + explained >= expected)
		ibs_store_supersede(store, claim.kind, claim.id);
	else if (active + explained + unread + awaited >= expected ||
		 !host->all_listed)
		ibs_store_mark_unknown(store, claim.kind, claim.id);
	else
		ibs_store_raise(
			store, &claim,
			"This host has %s%u active data port%s, but the "
			"configuration expects %u: look for a port that is "
			"down in ibstat, and for a missing card in lspci and "
			"dmesg.",
			unread ? "at most " : "", active + unread,
			ibs_plural(active + unread), expected);
}

void ibs_judge_host_ports(const struct ibs_facts *facts,
			  struct ibs_finding_store *store)
{
	const struct ibs_host *host = facts->host;
	struct ibs_claim claim = { IBS_PORTS_MISSING, IBS_WARNING,
				   .subject.local = true,
				   .value = host->track.lost_count };

	/* The driver brings the cards one by one, under any names. */
	if (ibs_within_boot_grace(facts, host->track.booted_ns)) {
		ibs_store_mark_unknown(store, claim.kind, claim.id);
		return;
	}
	judge_count(facts, store);
	if (host->track.lost)
		ibs_store_raise(store, &claim,
				"The card that was %s is expected up but has "
				"vanished, and another has its name: look for "
				"it in lspci and dmesg.",
				host->track.lost->device);
}
