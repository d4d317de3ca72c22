/* Judges the PCIe links between each of this host's cards and its root port. */
#include "analysis/rules/rule.h"

#include "model/host.h"

/* What a hypervisor's bridges and some links within a chip claim to be. */
#define PLACEHOLDER_BPS INT64_C(2000000000)

/* x16 at 32 GT/s. A faster port is meant for a GPU on the card's own switch. */
#define BEST_ROOT_PORT_BPS INT64_C(504000000000)

#define FULL_WIDTH 16

/* What a device asks of each link on its path. */
struct demand {
	int64_t port_bps; /* of its fastest physical port */
	int64_t bond_bps; /* the same, but a bond counts whole */
	bool cabled;
	/* The other links of a split card. */
	int64_t others_bps, others_best_bps;
	unsigned others_width; /* of the widest */
};

struct fault {
	bool found, unknown;
	enum ibs_severity severity;
	const struct ibs_pcie_hop *hop; /* NULL for the card's own link */
	struct ibs_pcie_link now, best;
	int64_t carried_bps, needed_bps;
};

static bool starts_device(const struct ibs_host *host, uint32_t index)
{
	return !index || strcmp(host->ports[index - 1]->entry,
				host->ports[index]->entry) != 0;
}

/* Each half of a divided connector may claim all of its lanes. */
static struct ibs_pcie_link best_link(const struct ibs_hca *hca,
				      unsigned others_width)
{
	struct ibs_pcie_link best = hca->pcie_max;

	if (others_width && best.width == FULL_WIDTH &&
	    IBS_MAX(hca->pcie.width, others_width) == FULL_WIDTH / 2) {
		best.width /= 2;
		best.bps /= 2;
	}
	return best;
}

static void add_other_links(struct demand *demand, const struct ibs_host *host,
			    const struct ibs_hca *hca)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *other = host->ports[i];

		if (other == hca || other->track.lead != hca->track.lead ||
		    other->left_ns)
			continue;

		const struct ibs_pcie_link *now =
			other->pcie.bps ? &other->pcie : &other->pcie_max;
		struct ibs_pcie_link best = best_link(other, hca->pcie.width);

		demand->others_bps += now->bps;
		demand->others_best_bps += IBS_MAX(now->bps, best.bps);
		demand->others_width =
			IBS_MAX(demand->others_width, now->width);
	}
}

static struct demand demand_of(const struct ibs_host *host, uint32_t first)
{
	struct demand demand = { 0 };

	for (uint32_t i = first;
	     i < host->port_count && (i == first || !starts_device(host, i));
	     i++) {
		const struct ibs_hca *hca = host->ports[i];
		const struct ibs_hca *lead = hca->track.lead;
		int64_t bps = hca->end.rate_bps;

		demand.cabled |= lead->track.judged && ibs_hca_is_cabled(lead);
		/* A bridge's link is slower than its ports by design. */
		if (!ibs_link_up(&hca->end.link) ||
		    hca->track.use == IBS_USE_BRIDGE)
			continue;
		demand.bond_bps = IBS_MAX(demand.bond_bps, bps);
		/* Newer drivers give a bond's whole rate as the port's. */
		if (hca->bond.adds && !hca->bond.shared)
			bps = IBS_MIN(
				hca->bond.member_bps,
				bps / IBS_MAX(hca->bond.members -
						      hca->bond.members_down,
					      1));
		demand.port_bps = IBS_MAX(demand.port_bps, bps);
	}
	if (host->ports[first]->track.may_be_half)
		add_other_links(&demand, host, host->ports[first]);
	return demand;
}

static bool is_below(const struct fault *fault)
{
	return fault->now.bps < fault->best.bps;
}

static bool limits(const struct fault *fault)
{
	return fault->carried_bps < fault->needed_bps;
}

/*
 * Few cards have a link that carries two ports at once, so a bond counts whole
 * only against a link that is below its best. A sound half of a split card is
 * not to blame for the other.
 */
static void weigh(struct fault *fault, const struct ibs_hca *hca,
		  const struct demand *demand)
{
	bool below = is_below(fault);
	bool blameless = hca->track.use == IBS_USE_HALF ||
			 (fault->hop && fault->now.bps >= BEST_ROOT_PORT_BPS);

	fault->carried_bps = fault->now.bps + (below ? demand->others_bps :
						       demand->others_best_bps);
	if (below || !blameless)
		fault->needed_bps = below ? demand->bond_bps : demand->port_bps;

	unsigned slot_width =
		hca->path.slot_width ? hca->path.slot_width : UINT8_MAX;
	bool lost_lanes =
		!fault->hop &&
		fault->now.width < IBS_MIN(fault->best.width, slot_width);

	/* A switch may slow an idle link, but does not narrow it. */
	fault->found =
		limits(fault) ||
		(fault->hop ? fault->now.width < fault->best.width : below);
	fault->severity = limits(fault) || lost_lanes ? IBS_WARNING : IBS_INFO;
}

static struct fault own_link(const struct ibs_hca *hca,
			     const struct demand *demand)
{
	return (struct fault){ .now = hca->pcie,
			       .best = best_link(hca, demand->others_width) };
}

static bool is_worse(const struct fault *a, const struct fault *b)
{
	if (!a->found || !b->found)
		return a->found;
	return a->severity != b->severity ? a->severity > b->severity :
					    a->now.bps < b->now.bps;
}

/* The worst link of the device whose first port is at @first. */
static struct fault assess(const struct ibs_host *host, uint32_t first)
{
	const struct ibs_hca *hca = host->ports[first];
	struct demand demand = demand_of(host, first);
	struct fault worst = { 0 };
	bool unknown = false;

	if (!demand.cabled || hca->card.is_virtual ||
	    hca->track.use == IBS_USE_PLANE)
		return worst;
	if (!hca->swept || hca->left_ns)
		return (struct fault){ .unknown = true };
	for (unsigned i = 0; i <= hca->path.hop_count; i++) {
		const struct ibs_pcie_hop *hop =
			i ? &hca->path.hops[i - 1] : NULL;
		struct fault fault = hop ? (struct fault){ .hop = hop,
							   .now = hop->now,
							   .best = hop->best } :
					   own_link(hca, &demand);

		unknown |= !fault.now.bps && (!hop || fault.best.bps);
		if (!fault.now.bps || fault.best.bps == PLACEHOLDER_BPS)
			continue;
		weigh(&fault, hca, &demand);
		if (is_worse(&fault, &worst))
			worst = fault;
	}
	worst.unknown = unknown;
	return worst;
}

/* The functions of a card share its link, and one of them speaks for it. */
static bool is_told_by_another(const struct ibs_host *host, uint32_t first,
			       const struct fault *fault)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		if (i == first || !starts_device(host, i) ||
		    !ibs_pci_same_slot(host->ports[first]->path.address,
				       host->ports[i]->path.address))
			continue;

		struct fault other = assess(host, i);

		if (other.now.bps == fault->now.bps &&
		    (i < first ? !is_worse(fault, &other) :
				 is_worse(&other, fault)))
			return true;
	}
	return false;
}

static struct ibs_phrase phrase_pcie(const struct ibs_pcie_link *pcie)
{
	return ibs_phrase("x%u at %g GT/s", pcie->width, pcie->gts);
}

static const char *next_step(const struct fault *fault)
{
	if (fault->hop)
		return is_below(fault) ? "check that link's riser, cable or "
					 "slot, and its "
					 "BIOS settings" :
					 "move the card to a faster slot";
	return is_below(fault) ? "reseat the card, and check the slot and its "
				 "BIOS settings" :
				 "the port needs a faster card, or both halves "
				 "of a split one";
}

static void raise_fault(struct ibs_finding_store *store,
			const struct ibs_hca *hca, const struct fault *fault)
{
	struct ibs_claim claim = { IBS_PCIE_DEGRADED,
				   fault->severity,
				   { hca->id, 0 },
				   { .local = true },
				   (double)fault->now.bps };
	struct ibs_phrase which = ibs_phrase("of %s", hca->device);
	struct ibs_phrase instead = { "" }, carries = { "" };

	memcpy(claim.subject.place.name, hca->device, sizeof(hca->device));
	if (fault->hop)
		which = ibs_phrase("from %s to %s, above %s,",
				   fault->hop->upper, fault->hop->lower,
				   hca->device);
	if (is_below(fault))
		instead = ibs_phrase(" instead of %s",
				     phrase_pcie(&fault->best).text);
	if (limits(fault))
		carries = ibs_phrase(
			", and %scarries %.0f of its port's %.0f Gb/s",
			fault->carried_bps > fault->now.bps ?
				"with the card's other link " :
				"",
			(double)fault->carried_bps / 1e9,
			(double)fault->needed_bps / 1e9);
	ibs_store_raise(store, &claim, "The PCIe link %s runs %s%s%s: %s.",
			which.text, phrase_pcie(&fault->now).text, instead.text,
			carries.text, next_step(fault));
}

void ibs_judge_pcie(const struct ibs_facts *facts,
		    struct ibs_finding_store *store)
{
	const struct ibs_host *host = facts->host;

	for (uint32_t i = 0; i < host->port_count; i++) {
		if (!starts_device(host, i))
			continue;

		struct ibs_finding_id id = { host->ports[i]->id, 0 };
		struct fault fault = assess(host, i);

		if (fault.found && is_told_by_another(host, i, &fault))
			ibs_store_supersede(store, IBS_PCIE_DEGRADED, id);
		else if (fault.found)
			raise_fault(store, host->ports[i], &fault);
		else if (fault.unknown)
			ibs_store_mark_unknown(store, IBS_PCIE_DEGRADED, id);
	}
}
