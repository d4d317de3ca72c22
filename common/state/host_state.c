#include "state/host_state.h"

#include <string.h>

#include "base/array.h"
#include "state/end_state.h"

#define OWNER struct ibs_host
static const struct ibs_member host_members[] = {
	IBS_TIME("watched_age", track.since_ns),
	IBS_TIME("booted_age", track.booted_ns),
	IBS_NUMBER("last_id", arrivals),
	{ NULL },
};
#undef OWNER

/* With all that the rules need of a card that has vanished. */
#define OWNER struct ibs_hca
static const struct ibs_member port_members[] = {
	IBS_NUMBER("id", id),
	IBS_STRING("device", device),
	IBS_BYTES("entry", entry),
	IBS_NUMBER("port", port),
	IBS_GUID("guid", identity.guid),
	IBS_GUID("place", identity.place),
	IBS_GUID("slot", identity.slot),
	IBS_NUMBER("ports", identity.port_count),
	IBS_GUID("counted_guid", counted_guid),
	IBS_GUID("node_guid", card.node_guid),
	IBS_GUID("system", card.system_guid),
	IBS_GUID("port_guid", port_guid),
	IBS_STRING("board", card.board),
	IBS_STRING("link_layer", link_layer),
	IBS_STRING("pci", path.address),
	IBS_FLAG("infiniband", infiniband),
	IBS_FLAG("omni_path", omni_path),
	IBS_FLAG("virtual", card.is_virtual),
	IBS_FLAG("software", card.is_software),
	IBS_FLAG("smi", card.is_smi),
	IBS_FLAG("bridge", card.bridge_mark),
	IBS_TIME("left_age", left_ns),
	IBS_TIME("absent_age", track.absent_ns),
	IBS_FLAG("gone", gone),
	IBS_FLAG("displaced", displaced),
	IBS_NUMBER("known_wide", known_wide),
	IBS_UP_TO("use", track.use, IBS_USE_MEMBER),
	IBS_FLAG("named", track.named),
	IBS_FLAG("bystander", track.bystander),
	IBS_FLAG("surplus", track.surplus),
	IBS_NUMBER("named_peers", track.named_peers),
	IBS_FLAG("may_be_half", track.may_be_half),
	IBS_FLAG("outruns_link", track.outruns_link),
	IBS_NUMBER("lid", track.lid),
	IBS_SIGNED("best_bps", track.best_rate_bps),
	IBS_FLAG("best_on_infiniband", track.best_on_infiniband),
	IBS_FLAG("best_is_sum", track.best_is_sum),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_counter_file
static const struct ibs_member file_members[] = {
	IBS_BYTES("file", file),
	IBS_STRING("field", name),
	IBS_UP_TO("role", role, IBS_ROLE_SETTING),
	IBS_NUMBER("total", tally.total),
	IBS_NUMBER("last", tally.last_raw),
	IBS_NUMBER("fell_from", fell_from),
	IBS_NUMBER("credited", credited),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_pair
static const struct ibs_member pair_members[] = {
	IBS_STRING("device", name.device),
	IBS_NUMBER("port", name.port),
	IBS_STRING("peer", name.peer),
	IBS_FLAG("answered", has_answered),
	IBS_NUMBER("probes", probes),
	IBS_NUMBER("lost", lost),
	IBS_FLOAT("low_us", baseline.low_us),
	IBS_FLOAT("earlier_low_us", baseline.earlier_low_us),
	IBS_FLOAT("least_doubt_us", baseline.least_doubt_us),
	IBS_TIME("period_age", baseline.period_ns),
	IBS_GUID("route", baseline.route),
	IBS_FLAG("by_card", baseline.by_card),
	IBS_TIME("dormant_age", dormant_ns),
	{ NULL },
};
#undef OWNER

static void save_folder(struct ibs_state_writer *writer, const char *record,
			const struct ibs_counter_folder *folder)
{
	for (uint32_t i = 0; i < folder->count; i++)
		if (folder->files[i].primed)
			ibs_line_save(writer, record, file_members,
				      &folder->files[i]);
}

void ibs_host_save(struct ibs_state_writer *writer, const struct ibs_host *host)
{
	ibs_line_save(writer, "host", host_members, host);
	for (uint32_t i = 0; i < host->port_count + host->displaced_count;
	     i++) {
		const struct ibs_hca *hca = host->ports[i];

		ibs_line_save(writer, "hca", port_members, hca);
		ibs_end_save(writer, &hca->end);
		save_folder(writer, "hw_counter", &hca->hw_counters);
		save_folder(writer, "device_counter", &hca->device_counters);
	}
	for (uint32_t i = 0; i < host->latency.count; i++)
		ibs_line_save(writer, "pair", pair_members,
			      &host->latency.pairs[i]);
}

/* The command reports its own probes, not the agent's. */
static void restore_pair(struct ibs_state_reader *reader,
			 struct ibs_latency *latency)
{
	const struct ibs_options *options = reader->options;
	struct ibs_pair saved = { 0 };

	ibs_members_restore(reader, pair_members, &saved);
	if (reader->rc || !options->latency_peers || options->in_command ||
	    !ibs_port_selected(options, saved.name.device, saved.name.port))
		return;

	struct ibs_pair *pair = ibs_latency_add(latency, &saved.name);

	if (pair)
		*pair = saved;
	else
		ibs_state_starve(reader);
}

static void restore_file(struct ibs_state_reader *reader,
			 struct ibs_counter_folder *folder)
{
	struct ibs_counter_file entry = { .primed = true };

	ibs_members_restore(reader, file_members, &entry);
	if (folder->count == IBS_MAX_FOLDER_FILES ||
	    ibs_folder_place(folder, entry.file) != folder->count)
		ibs_state_reject(reader, "is out of order");
	else if (ibs_array_reserve(folder->files, folder->capacity,
				   folder->count + 1))
		ibs_state_starve(reader);
	else
		folder->files[folder->count++] = entry;
}

static bool add_port(struct ibs_state_reader *reader, struct ibs_host *host,
		     struct ibs_hca *hca)
{
	uint32_t count = host->port_count + host->displaced_count;

	if (count == IBS_MAX_HOST_PORTS ||
	    (host->displaced_count && !hca->displaced))
		ibs_state_reject(reader, "is out of order");
	else if (ibs_array_grow(&host->ports, &host->port_capacity, count + 1,
				sizeof(void *)))
		ibs_state_starve(reader);
	if (reader->rc)
		return false;
	host->ports[count] = hca;
	host->port_count += !hca->displaced;
	host->displaced_count += hca->displaced;
	return true;
}

/* Returns NULL also for a port that the options now leave out. */
static struct ibs_hca *restore_port(struct ibs_state_reader *reader,
				    struct ibs_host *host)
{
	struct ibs_hca *hca = ibs_state_allocate(reader, sizeof(*hca));

	if (!hca)
		return NULL;
	ibs_members_restore(reader, port_members, hca);
	ibs_end_restore(reader, &hca->end);
	hca->identity.is_virtual = hca->card.is_virtual;
	hca->track.lead = hca;
	/* A link that trains makes errors that say nothing of it. */
	hca->end.track.unread_bounce |= reader->booted;
	if (ibs_port_selected(reader->options, hca->device, hca->port) &&
	    add_port(reader, host, hca))
		return hca;
	ibs_hca_destroy(hca);
	return NULL;
}

void ibs_host_restore(struct ibs_state_reader *reader, struct ibs_host *host)
{
	struct ibs_hca *hca = NULL;

	for (ibs_state_rewind(reader); ibs_state_next(reader);) {
		if (ibs_state_is(reader, "host"))
			ibs_members_restore(reader, host_members, host);
		else if (ibs_state_is(reader, "hca"))
			hca = restore_port(reader, host);
		else if (ibs_state_is(reader, "pair"))
			restore_pair(reader, &host->latency);
		else if (hca && ibs_state_is(reader, "hw_counter"))
			restore_file(reader, &hca->hw_counters);
		else if (hca && ibs_state_is(reader, "device_counter"))
			restore_file(reader, &hca->device_counters);
		else if (hca)
			ibs_end_restore_more(reader, &hca->end);
	}
	if (reader->booted)
		host->track.booted_ns = reader->now_ns;
}
