/* The records of this host's ports. */
#include "output/table.h"

#include <math.h>
#include <string.h>

#include "model/host.h"
#include "output/end_fields.h"

#define PORT_TAGS (IBS_BIT(IBS_TAG_DEVICE) | IBS_BIT(IBS_TAG_PORT))

/* What some cards show until the subnet manager gives them a LID. */
#define PERMISSIVE_LID 0xffff

enum {
	SM_LID,
	NODE_GUID,
	PORT_GUID,
	GID,
	FIRMWARE,
	BOARD,
	PCIE_GTS,
	PCIE_WIDTH,
	PCIE_BPS,
	PCIE_MAX_GTS,
	PCIE_MAX_WIDTH,
	PCIE_MAX_BPS,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[SM_LID] = IBS_FIELD("sm_lid", IBS_INTEGER, "",
			     "The LID of the port's subnet manager."),
	[NODE_GUID] =
		IBS_FIELD("node_guid", IBS_TEXT, "",
			  "The device's GUID, as `ib_port` has it in a tag."),
	[PORT_GUID] = IBS_FIELD("port_guid", IBS_TEXT, "",
				"The port's GUID, where it has one."),
	[GID] = IBS_FIELD("gid", IBS_TEXT, "", "The port's first GID."),
	[FIRMWARE] = IBS_FIELD("firmware", IBS_TEXT, "", "Firmware version."),
	[BOARD] = IBS_FIELD("board", IBS_TEXT, "",
			    "The board's identifier, or PSID."),
	[PCIE_GTS] = IBS_FIELD("pcie_gts", IBS_REAL, "GT/s",
			       "Speed of each lane of the card's PCIe link."),
	[PCIE_WIDTH] = IBS_FIELD("pcie_width", IBS_INTEGER, "lanes",
				 "PCIe lanes in use."),
	[PCIE_BPS] = IBS_FIELD("pcie_bps", IBS_INTEGER, "bit/s",
			       "PCIe data rate, each way, after line coding."),
	[PCIE_MAX_GTS] = IBS_FIELD("pcie_max_gts", IBS_REAL, "GT/s",
				   "The card's best PCIe lane speed."),
	[PCIE_MAX_WIDTH] = IBS_FIELD("pcie_max_width", IBS_INTEGER, "lanes",
				     "The PCIe lanes that the card has."),
	[PCIE_MAX_BPS] = IBS_FIELD("pcie_max_bps", IBS_INTEGER, "bit/s",
				   "`pcie_bps` at the card's best."),
};

const struct ibs_record_def ibs_hca_record = {
	.name = "ib_hca",
	.help = "An RDMA port of this host, read from sysfs.",
	.tags = PORT_TAGS | IBS_BIT(IBS_TAG_LINK_LAYER),
	.groups = { IBS_END_GROUPS, { fields, FIELD_COUNT } },
};

const struct ibs_record_def ibs_hca_hw_record = {
	.name = "ib_hca_hw",
	.help = "The driver's `hw_counters`, from standard detail on: one "
		"integer field per file, under its name and in its unit. "
		"Counters of a whole device have no `port` tag.",
	.tags = PORT_TAGS,
};

const struct ibs_record_def ibs_stock_record = {
	.name = "infiniband",
	.help = "With `stock-names`, in place of `ib_hca` and `ib_hca_hw`: one "
		"unsigned field per file of `counters` and `hw_counters`, as "
		"Telegraf's own input gives them.",
	.tags = PORT_TAGS,
};

static struct ibs_record *begin(struct ibs_walk *walk,
				const struct ibs_record_def *def,
				const struct ibs_hca *hca, int64_t when_ns)
{
	struct ibs_record *record = ibs_walk_begin(walk, def, when_ns);

	if (def != &ibs_stock_record)
		record->period_ns =
			ibs_end_period_ns(&hca->end, walk->report->options);
	record->tags[IBS_TAG_DEVICE] = hca->device;
	ibs_record_tag_number(record, IBS_TAG_PORT, hca->port);
	return record;
}

static void add_lid(struct ibs_record *record, const struct ibs_field *field,
		    double lid)
{
	if (lid > 0 && lid != PERMISSIVE_LID)
		ibs_record_integer(record, field, (int64_t)lid);
}

static void add_pcie(struct ibs_record *record, int first_field,
		     const struct ibs_pcie_link *link)
{
	if (link->gts > 0)
		ibs_record_real(record, &fields[first_field], link->gts);
	ibs_record_nonzero(record, &fields[first_field + 1], link->width);
	ibs_record_nonzero(record, &fields[first_field + 2], link->bps);
}

/*
 * Leaves out what another port's record has: planes repeat their parent's
 * traffic, and the halves of a split card their physical port's errors.
 */
static void add_end(struct ibs_record *record, const struct ibs_hca *hca,
		    struct ibs_end end, enum ibs_detail detail)
{
	double *derived = end.meter.derived;

	if (hca->track.use == IBS_USE_PLANE) {
		end.meter.present &= ~IBS_TRAFFIC_COUNTERS;
		for (int i = IBS_XMIT_BPS; i <= IBS_RCV_UTILIZATION; i++)
			derived[i] = NAN;
	} else if (hca->track.use == IBS_USE_HALF) {
		end.meter.present &= IBS_TRAFFIC_COUNTERS;
		derived[IBS_LOSS_RATIO] = derived[IBS_STALL_RATIO] = NAN;
	}
	ibs_record_end(record, &end, detail);
}

static int emit_hca(struct ibs_walk *walk, const struct ibs_hca *hca)
{
	char node_guid[IBS_GUID_TEXT_SIZE], port_guid[IBS_GUID_TEXT_SIZE];
	struct ibs_end end = ibs_end_digested(&hca->end);
	struct ibs_record *record =
		begin(walk, &ibs_hca_record, hca,
		      ibs_end_time_ns(&end, walk->report->finished_ns));

	if (*hca->link_layer)
		record->tags[IBS_TAG_LINK_LAYER] = hca->link_layer;
	ibs_record_integer(record, &ibs_link_fields[IBS_FIELD_REACHABLE],
			   hca->reachable);
	add_lid(record, &ibs_link_fields[IBS_FIELD_LID],
		hca->numbers[IBS_FILE_LID]);
	add_end(record, hca, end, walk->report->options->detail);
	add_lid(record, &fields[SM_LID], hca->numbers[IBS_FILE_SM_LID]);
	if (hca->card.node_guid)
		ibs_record_text(record, &fields[NODE_GUID],
				ibs_text_guid(node_guid, hca->card.node_guid));
	if (hca->port_guid)
		ibs_record_text(record, &fields[PORT_GUID],
				ibs_text_guid(port_guid, hca->port_guid));
	ibs_record_text(record, &fields[GID], hca->gid);
	ibs_record_text(record, &fields[FIRMWARE], hca->card.firmware);
	ibs_record_text(record, &fields[BOARD], hca->card.board);
	add_pcie(record, PCIE_GTS, &hca->pcie);
	add_pcie(record, PCIE_MAX_GTS, &hca->pcie_max);
	return ibs_walk_emit(walk);
}

/*
 * Adds a field named after @entry, whose definition is kept in @defs. A full
 * record is handed over first, and goes on with the same tags and time.
 */
static int add_file(struct ibs_walk *walk, struct ibs_field *defs,
		    const struct ibs_counter_file *entry, bool stock)
{
	struct ibs_record *record = &walk->record;
	bool gauge = entry->role == IBS_ROLE_GAUGE;

	if (record->count == IBS_MAX_VALUES) {
		int rc = ibs_walk_emit(walk);

		if (rc)
			return rc;
		record->count = 0;
	}

	struct ibs_field *field = &defs[record->count];

	*field = (struct ibs_field){ .name = entry->name,
				     .name_length = strlen(entry->name),
				     .type = gauge ? IBS_INTEGER : IBS_TOTAL,
				     .unit = "",
				     .help = "" };
	if (stock) {
		field->type = IBS_UNSIGNED;
		ibs_record_add(record, field)->raw = entry->raw;
	} else if (gauge) {
		ibs_record_integer(record, field,
				   (int64_t)(entry->raw & INT64_MAX));
	} else {
		ibs_record_total(record, field, entry->tally.total);
	}
	return 0;
}

static int emit_driver_counters(struct ibs_walk *walk,
				const struct ibs_hca *hca,
				const struct ibs_counter_folder *folder)
{
	struct ibs_field defs[IBS_MAX_VALUES];
	struct ibs_record *record =
		begin(walk, &ibs_hca_hw_record, hca, folder->read_ns);
	int rc = 0;

	if (folder == &hca->device_counters)
		record->tags[IBS_TAG_PORT] = NULL;
	for (uint32_t i = 0; i < folder->count && !rc; i++)
		if (folder->files[i].sound)
			rc = add_file(walk, defs, &folder->files[i], false);
	return rc ? rc : ibs_walk_emit(walk);
}

static bool has_field(const struct ibs_counter_folder *folder, const char *name)
{
	for (uint32_t i = 0; i < folder->count; i++)
		if (folder->files[i].present &&
		    !strcmp(folder->files[i].name, name))
			return true;
	return false;
}

static int emit_stock(struct ibs_walk *walk, const struct ibs_hca *hca)
{
	const struct ibs_counter_folder *plain = &hca->counters;
	const struct ibs_counter_folder *hw = &hca->hw_counters;
	struct ibs_field defs[IBS_MAX_VALUES];
	int rc = 0;

	begin(walk, &ibs_stock_record, hca, plain->read_ns);
	for (uint32_t i = 0; i < plain->count && !rc; i++)
		if (plain->files[i].present)
			rc = add_file(walk, defs, &plain->files[i], true);
	for (uint32_t i = 0; i < hw->count && !rc; i++)
		if (hw->files[i].present &&
		    !has_field(plain, hw->files[i].name))
			rc = add_file(walk, defs, &hw->files[i], true);
	return rc ? rc : ibs_walk_emit(walk);
}

static int emit_port(struct ibs_walk *walk, uint32_t index)
{
	const struct ibs_hca *hca = walk->report->host->ports[index];
	const struct ibs_options *options = walk->report->options;

	/* For collectd's stock names, its plugin reads the report itself. */
	if (options->stock_names)
		return options->in_collectd ? 0 : emit_stock(walk, hca);
	if (!ibs_end_is_written(
		    &hca->end,
		    options->detail > IBS_DETAIL_SUMMARY ||
			    ibs_port_flagged(&walk->report->host_flags, index)))
		return 0;
	if (options->detail == IBS_DETAIL_SUMMARY)
		return emit_hca(walk, hca);

	int rc = emit_hca(walk, hca);

	if (!rc)
		rc = emit_driver_counters(walk, hca, &hca->hw_counters);
	return rc ? rc : emit_driver_counters(walk, hca, &hca->device_counters);
}

int ibs_walk_host(struct ibs_walk *walk)
{
	const struct ibs_host *host = walk->report->host;
	int rc = 0;

	for (uint32_t i = 0; host && i < host->port_count && !rc; i++)
		if (host->ports[i]->swept)
			rc = emit_port(walk, i);
	return rc;
}
