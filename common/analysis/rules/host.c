/* Puts this host's ports before the link rules, and judges their cards. */
#include "analysis/rules/link_context.h"

#include <string.h>

#include "base/text.h"

/* Ethernet has no InfiniBand widths and speeds, only a rate. */
static void judge_rate(const struct ibs_link_context *link)
{
	const struct ibs_hca *hca = link->hca;
	int64_t rate_bps = hca->end.rate_bps;

	if (!rate_bps)
		ibs_store_mark_unknown(link->store, IBS_LINK_DEGRADED,
				       link->id);
	if (!rate_bps || rate_bps == hca->track.best_rate_bps)
		return;

	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_DEGRADED, IBS_WARNING, 0, (double)rate_bps);

	ibs_store_raise(
		link->store, &claim,
		"The %s runs at %.0f Gb/s, but it has run at %.0f Gb/s: "
		"check its cables and the switch port.",
		ibs_phrase_link(&claim.subject).text, claim.value / 1e9,
		(double)hca->track.best_rate_bps / 1e9);
}

static struct ibs_phrase phrase_pcie(const struct ibs_pcie_link *pcie)
{
	return ibs_phrase("x%u at %g GT/s", pcie->width, pcie->gts);
}

static void judge_pcie(const struct ibs_link_context *link, int64_t rate_bps)
{
	const struct ibs_hca *hca = link->hca;
	struct ibs_finding_id id = { link->id.owner, 0 };
	bool below = hca->pcie.bps < hca->pcie_max.bps;
	bool limits = hca->pcie.bps < rate_bps;

	if (!hca->swept || !hca->pcie.bps) {
		ibs_store_mark_unknown(link->store, IBS_PCIE_DEGRADED, id);
		return;
	}
	if (!below && !limits)
		return;

	/* An older slot that still carries the port is no harm. */
	bool harms = limits || hca->pcie.width < hca->pcie_max.width;
	struct ibs_claim claim = ibs_link_claim(link, IBS_PCIE_DEGRADED,
						harms ? IBS_WARNING : IBS_INFO,
						0, (double)hca->pcie.bps);

	claim.id = id;
	claim.subject.place.port = 0;
	ibs_store_raise(
		link->store, &claim, "The PCIe link of %s runs %s%s%s: %s.",
		hca->device, phrase_pcie(&hca->pcie).text,
		below ? ibs_phrase(" instead of %s",
				   phrase_pcie(&hca->pcie_max).text)
				.text :
			"",
		limits ?
			ibs_phrase(", and carries %.0f of its port's %.0f Gb/s",
				   claim.value / 1e9, (double)rate_bps / 1e9)
				.text :
			"",
		below ? "reseat the card, and check the slot and its BIOS "
			"settings" :
			"the port needs a faster card, or both halves of a "
			"split one");
}

/* The fastest port of the card whose first port is at @index. */
static int64_t card_rate_bps(const struct ibs_host *host, uint32_t index)
{
	int64_t rate_bps = 0;

	for (uint32_t i = index;
	     i < host->port_count &&
	     !strcmp(host->ports[i]->device, host->ports[index]->device);
	     i++)
		if (ibs_link_up(&host->ports[i]->end.link))
			rate_bps =
				IBS_MAX(rate_bps, host->ports[i]->end.rate_bps);
	return rate_bps;
}

static void judge_port(const struct ibs_facts *facts,
		       struct ibs_finding_store *store, uint32_t index)
{
	const struct ibs_host *host = facts->host;
	const struct ibs_hca *hca = host->ports[index];
	struct ibs_link_context link = {
		.facts = facts,
		.store = store,
		.id = { ibs_text_hash(hca->device), hca->port },
		.ends = { &hca->end },
		.end_count = 1,
		.state = hca->end.track.state,
		.hca = hca,
		.known = hca->end.track.was_up ||
			 ibs_port_matches(&facts->options->expect_up,
					  hca->device, hca->port),
		.any_mode = !hca->infiniband,
	};

	ibs_link_judge(&link);
	if (!hca->infiniband && link.state == IBS_STATE_ACTIVE)
		judge_rate(&link);
	if (!index || strcmp(host->ports[index - 1]->device, hca->device) != 0)
		judge_pcie(&link, card_rate_bps(host, index));
}

void ibs_judge_host(const struct ibs_facts *facts,
		    struct ibs_finding_store *store)
{
	for (uint32_t i = 0; i < facts->host->port_count; i++)
		if (!facts->host->ports[i]->track.duplicate)
			judge_port(facts, store, i);
}
