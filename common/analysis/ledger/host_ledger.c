#include "analysis/ledger/host_ledger.h"

#include "analysis/ledger/driver_counters.h"
#include "analysis/ledger/ledger.h"

/* Another card under the same name: its past errors are not news. */
static void start_again(struct ibs_hca *hca)
{
	struct ibs_counter_folder *folders[] = { &hca->hw_counters,
						 &hca->device_counters };

	ibs_end_release(&hca->end);
	hca->track = (struct ibs_hca_track){ 0 };
	hca->end = (struct ibs_end){ .link = hca->end.link,
				     .rate_bps = hca->end.rate_bps,
				     .reading = hca->end.reading };
	for (size_t f = 0; f < IBS_ARRAY_SIZE(folders); f++)
		for (uint32_t i = 0; i < folders[f]->count; i++) {
			folders[f]->files[i].primed = false;
			folders[f]->files[i].fell_from = 0;
		}
}

/* Ports that name the same bond are its members, and have their own rates. */
static void share_bond(const struct ibs_host *host, struct ibs_hca *hca)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		const struct ibs_hca *other = host->ports[i];

		if (other != hca && !other->left_ns &&
		    !strcmp(other->bond.name, hca->bond.name)) {
			hca->bond.shared = true;
			hca->end.rate_bps = hca->bond.member_bps;
		}
	}
}

static void account(struct ibs_hca *hca, const struct ibs_options *options,
		    struct ibs_effort *effort)
{
	struct ibs_end *end = &hca->end;
	uint64_t guid = hca->card.node_guid;

	if (guid && hca->counted_guid && guid != hca->counted_guid)
		start_again(hca);
	if (guid)
		hca->counted_guid = guid;
	/* A counter that proves to be wide is still the same counter. */
	end->meter.wide |= hca->known_wide;
	end->meter.data_octets = hca->data_octets;
	ibs_ledger_update(end, hca->infiniband ? options->wait_tick_bytes *
							 end->link.mode.width :
						 0);
	ibs_driver_counters_update(&hca->hw_counters);
	ibs_driver_counters_update(&hca->device_counters);
	effort->counters_changed |= ibs_meter_has_news(&end->meter);
	if (hca->reachable)
		effort->ports_read++;
	else if (!ibs_hca_only_remembered(hca))
		effort->ports_missed++;
}

void ibs_host_ledger_update(struct ibs_host *host,
			    const struct ibs_options *options,
			    struct ibs_effort *effort)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if (*hca->bond.name && ibs_link_up(&hca->end.link))
			share_bond(host, hca);
		account(hca, options, effort);
	}
}
