/* Puts this host's ports before the link rules, and judges their rates. */
#include "analysis/rules/link_context.h"

#include <math.h>

#include "analysis/track/link.h"

/* A bridge's port and a plane are slow by design. */
static bool has_site_rate(const struct ibs_hca *hca)
{
	return hca->track.use != IBS_USE_BRIDGE &&
	       hca->track.use != IBS_USE_PLANE;
}

/* Up to FDR, InfiniBand is known by its rate before line coding. */
static double nominal_gbps(const struct ibs_hca *hca)
{
	double gbps = (double)hca->end.rate_bps / 1e9;

	return hca->infiniband ? fmax(gbps, hca->numbers[IBS_FILE_RATE]) : gbps;
}

static void judge_rate(const struct ibs_link_context *link)
{
	const struct ibs_hca *hca = link->hca;
	const struct ibs_bond *bond = &hca->bond;
	double gbps = nominal_gbps(hca);
	double wanted = link->facts->options->expect_rate_gbps;
	const char *reason = "the configuration expects";
	bool lost_member = bond->members_down && !bond->shared;

	if (!has_site_rate(hca) || gbps >= wanted) {
		wanted = link->any_mode ?
				 (double)hca->track.best_rate_bps / 1e9 :
				 0;
		reason = "it has run at";
	}
	if (!lost_member && !hca->end.rate_bps)
		ibs_store_mark_unknown(link->store, IBS_LINK_DEGRADED,
				       link->id);
	if (!lost_member && (!hca->end.rate_bps || gbps >= wanted))
		return;

	struct ibs_claim claim =
		ibs_link_claim(link, IBS_LINK_DEGRADED, IBS_WARNING, 0,
			       (double)hca->end.rate_bps);
	struct ibs_phrase what = ibs_phrase("runs at %g Gb/s, but %s %g Gb/s",
					    gbps, reason, wanted);

	if (lost_member)
		what = ibs_phrase("has lost %u of the %u members of %s",
				  bond->members_down, bond->members,
				  bond->name);
	ibs_store_raise(link->store, &claim,
			"The %s %s: check its cables and the switch port.",
			ibs_phrase_link(&claim.subject).text, what.text);
}

/* One read that was slow is not yet a hung card. */
static void judge_answers(const struct ibs_link_context *link)
{
	const struct ibs_hca *hca = link->hca;
	struct ibs_claim claim =
		ibs_link_claim(link, IBS_NODE_UNREACHABLE, IBS_WARNING, 0, 0);

	claim.id.port = claim.subject.place.port = 0;
	if (!hca->left_ns && (hca->hung_sweeps || hca->skipped || !hca->swept))
		ibs_store_mark_unknown(link->store, claim.kind, claim.id);
	if (hca->hung_sweeps >= 2)
		ibs_store_raise(link->store, &claim,
				"The card %s does not answer, and reading it "
				"hangs: look for firmware errors in dmesg, and "
				"reset the card.",
				hca->device);
}

static void judge_port(const struct ibs_facts *facts,
		       struct ibs_finding_store *store,
		       const struct ibs_hca *hca)
{
	struct ibs_link_context link = {
		.facts = facts,
		.store = store,
		.id = { hca->id, hca->port },
		.ends = { &hca->end },
		.end_count = 1,
		.state = hca->end.track.state,
		.hca = hca,
		.known = ibs_hca_is_cabled(hca),
		.starting = hca->end.track.state != IBS_STATE_ACTIVE &&
			    (ibs_within_boot_grace(
				     facts, facts->host->track.booted_ns) ||
			     ibs_port_is_awaited(facts, store, hca)),
		.any_mode = !hca->infiniband || !has_site_rate(hca),
	};

	ibs_link_judge(&link);
	judge_answers(&link);
	if (ibs_link_works(&hca->end))
		judge_rate(&link);
}

/* No finding stays under a name that its card no longer has. */
void ibs_judge_host(const struct ibs_facts *facts,
		    struct ibs_finding_store *store)
{
	const struct ibs_host *host = facts->host;

	for (uint32_t i = 0; i < host->port_count + host->displaced_count;
	     i++) {
		const struct ibs_hca *hca = host->ports[i];
		bool nameless = hca->renamed || hca->displaced;

		if (nameless)
			ibs_store_withdraw(
				store, IBS_PCIE_DEGRADED,
				(struct ibs_finding_id){ hca->id, 0 });
		if (nameless || !hca->track.judged)
			ibs_link_withdraw(store, (struct ibs_finding_id){
							 hca->id, hca->port });
		if (!hca->displaced && hca->track.judged)
			judge_port(facts, store, hca);
	}
}
