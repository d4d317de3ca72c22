#include "analysis/track/port_use.h"

#include "model/bridge.h"
#include "model/graph.h"

/* The widest link of a card that divides an x16 connector. */
#define HALF_WIDTH 8

typedef bool relation(const struct ibs_hca *hca, const struct ibs_hca *other);

static bool has(const struct ibs_host *host, const struct ibs_hca *hca,
		relation *related)
{
	for (uint32_t i = 0; i < host->port_count; i++)
		if (host->ports[i] != hca && related(hca, host->ports[i]))
			return true;
	return false;
}

static bool same_guid(uint64_t a, uint64_t b)
{
	return a && a == b;
}

/* Not every function of a bridge carries the mark. */
static bool marked_function(const struct ibs_hca *hca,
			    const struct ibs_hca *other)
{
	return other->card.bridge_mark &&
	       !strcmp(hca->card.board, other->card.board) &&
	       (ibs_pci_same_slot(hca->path.address, other->path.address) ||
		same_guid(hca->card.system_guid, other->card.system_guid));
}

/* For a function that has never been read. */
static bool bridge_beside(const struct ibs_hca *hca,
			  const struct ibs_hca *other)
{
	return hca->identity.slot &&
	       hca->identity.slot == other->identity.slot &&
	       (other->card.bridge_mark ||
		ibs_is_nvswitch_bridge(other->card.board, NULL, 0));
}

/* Soft RoCE and soft iWARP. */
static bool is_software(const struct ibs_hca *hca)
{
	return hca->card.is_software && !hca->infiniband;
}

static bool is_hardware(const struct ibs_hca *hca, const struct ibs_hca *other)
{
	(void)hca;
	return !is_software(other);
}

static bool smi_parent(const struct ibs_hca *hca, const struct ibs_hca *other)
{
	return other->identity.port_count == 1 &&
	       same_guid(hca->card.node_guid, other->card.node_guid);
}

/* When a card bonds its ports, one device replaces theirs. */
static bool replacing_bond(const struct ibs_hca *hca,
			   const struct ibs_hca *other)
{
	return *other->bond.name && !other->left_ns &&
	       ibs_pci_same_slot(hca->path.address, other->path.address);
}

static enum ibs_port_use use_of(const struct ibs_host *host,
				const struct ibs_hca *hca, bool any_mark)
{
	const struct ibs_card *card = &hca->card;

	if (ibs_is_nvswitch_bridge(card->board, NULL, 0) || card->bridge_mark ||
	    (any_mark && has(host, hca, marked_function)))
		return IBS_USE_BRIDGE;
	if (is_software(hca))
		return has(host, hca, is_hardware) ? IBS_USE_SOFTWARE :
						     IBS_USE_DATA;
	if (card->is_virtual)
		return IBS_USE_VIRTUAL;
	if (!*card->board && !hca->reachable && has(host, hca, bridge_beside))
		return IBS_USE_BRIDGE;
	if (hca->infiniband && hca->identity.port_count > 1 &&
	    (card->is_smi || has(host, hca, smi_parent)))
		return IBS_USE_PLANE;
	if (hca->left_ns && has(host, hca, replacing_bond))
		return IBS_USE_MEMBER;
	return IBS_USE_DATA;
}

static bool outruns_link(const struct ibs_hca *hca)
{
	int64_t bps = hca->pcie_max.bps;

	if (hca->path.slot_width == HALF_WIDTH &&
	    hca->pcie_max.width == 2 * HALF_WIDTH)
		bps /= 2;
	return bps && bps < hca->end.rate_bps;
}

/* A port that is down has neither rate nor LID, so the signs are kept. */
static void note_signs_of_half(struct ibs_hca *hca)
{
	struct ibs_hca_track *track = &hca->track;
	double lid = hca->numbers[IBS_FILE_LID];

	if (hca->infiniband && lid > 0 && lid <= IBS_MAX_LID)
		track->lid = (uint16_t)lid;
	track->outruns_link |= outruns_link(hca);
	track->may_be_half =
		track->use == IBS_USE_DATA &&
		(track->may_be_half || track->outruns_link ||
		 (hca->pcie.width && hca->pcie.width <= HALF_WIDTH));
}

/* On each link of a split card, function n is physical port n. */
static bool same_function(const struct ibs_hca *a, const struct ibs_hca *b)
{
	return same_guid(a->card.system_guid, b->card.system_guid) &&
	       ibs_pci_same_function(a->path.address, b->path.address);
}

static bool same_address(const struct ibs_hca *a, const struct ibs_hca *b)
{
	return same_guid(a->port_guid, b->port_guid) ||
	       same_guid(a->card.node_guid, b->card.node_guid) ||
	       (same_function(a, b) && a->track.lid &&
		a->track.lid == b->track.lid);
}

static bool differ(int64_t a, int64_t b)
{
	return a && b && a != b;
}

static bool links_agree(const struct ibs_hca *a, const struct ibs_hca *b)
{
	return !differ(a->end.link.state, b->end.link.state) &&
	       !differ(a->end.rate_bps, b->end.rate_bps);
}

/*
 * The ports of an ordinary card share a system image GUID too, and a guest may
 * see them in different slots. But their one link can carry a port.
 */
static bool same_port(const struct ibs_hca *a, const struct ibs_hca *b)
{
	if (a->port != b->port || a->infiniband != b->infiniband ||
	    ibs_pci_same_slot(a->path.address, b->path.address))
		return false;
	return same_address(a, b) ||
	       (same_function(a, b) && a->track.outruns_link &&
		b->track.outruns_link && links_agree(a, b));
}

/* By what outlasts a rename, unless the operator has named one of them. */
static bool leads(const struct ibs_hca *a, const struct ibs_hca *b)
{
	int order = strcmp(a->path.address, b->path.address);

	if (a->track.named != b->track.named)
		return a->track.named;
	if (!a->left_ns != !b->left_ns)
		return !a->left_ns;
	return order ? order < 0 : a->id < b->id;
}

static void find_lead(const struct ibs_host *host, struct ibs_hca *hca)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *other = host->ports[i];

		if (other->track.may_be_half && same_port(hca, other) &&
		    leads(other, hca->track.lead))
			hca->track.lead = other;
	}
	/* Halves that disagree are judged apart, but keep both PCIe links. */
	if (hca->track.lead != hca && links_agree(hca, hca->track.lead))
		hca->track.use = IBS_USE_HALF;
	hca->track.surely_half = hca->track.use == IBS_USE_HALF &&
				 same_address(hca, hca->track.lead);
}

static bool is_named(const struct ibs_host *host, const struct ibs_hca *hca,
		     const struct ibs_strings *patterns)
{
	/* A bond that is named stands in for its members. */
	for (uint32_t i = 0;
	     hca->track.use == IBS_USE_MEMBER && i < host->port_count; i++) {
		const struct ibs_hca *other = host->ports[i];

		if (replacing_bond(hca, other) &&
		    ibs_port_matches(patterns, other->device, other->port))
			return false;
	}
	return ibs_port_matches(patterns, hca->device, hca->port);
}

static bool is_expected_card(const struct ibs_hca *hca)
{
	return hca->track.named && !hca->card.is_virtual && !hca->card.is_smi;
}

/* When a card dies and the driver reloads, the next one takes its name. */
static void find_lost(struct ibs_host *host)
{
	uint32_t named = 0, by_right = 0;

	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		named += is_expected_card(hca);
		by_right += is_expected_card(hca) && !hca->track.bystander;
	}
	host->track.lost_count = 0;
	host->track.lost = NULL;
	for (uint32_t i = 0; i < host->port_count + host->displaced_count;
	     i++) {
		struct ibs_hca *hca = host->ports[i];
		uint32_t *peers = &hca->track.named_peers;

		if (!hca->displaced) {
			*peers = is_expected_card(hca) ? named : 0;
		} else if (*peers <= by_right || hca->renamed ||
			   has(host, hca, replacing_bond)) {
			*peers = 0;
		} else if (*peers - by_right > host->track.lost_count) {
			host->track.lost_count = *peers - by_right;
			host->track.lost = hca;
		}
	}
}

/* Such a card may get the name of one that is lost, but does not replace it. */
static void note_bystanders(struct ibs_host *host)
{
	for (uint32_t i = 0; i < host->port_count + host->displaced_count; i++)
		if (host->ports[i]->left_ns &&
		    host->ports[i]->track.named_peers)
			return;
	for (uint32_t i = 0; i < host->port_count; i++)
		host->ports[i]->track.bystander = !host->ports[i]->track.named;
}

void ibs_track_port_uses(struct ibs_host *host,
			 const struct ibs_options *options)
{
	bool any_mark = false, physical[2] = { false };

	for (uint32_t i = 0; i < host->port_count; i++)
		any_mark |= host->ports[i]->card.bridge_mark;
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];
		struct ibs_hca_track *track = &hca->track;

		track->use = use_of(host, hca, any_mark);
		track->lead = hca;
		track->named = is_named(host, hca, &options->expect_up);
		note_signs_of_half(hca);
		physical[hca->infiniband] |= track->use == IBS_USE_DATA;
	}
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if (hca->track.may_be_half)
			find_lead(host, hca);
		/* A guest or a container has nothing else of that kind. */
		if (hca->track.use == IBS_USE_VIRTUAL &&
		    !physical[hca->infiniband] &&
		    (*hca->link_layer || !physical[true]))
			hca->track.use = IBS_USE_DATA;
	}
	find_lost(host);
	note_bystanders(host);
}
