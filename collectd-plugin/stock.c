#include "stock.h"

/* The side of a pair that has no counter, and is always 0. */
#define ZERO IBS_COUNTER_COUNT

static const char *const gauge_types[IBS_PORT_FILE_COUNT] = {
	[IBS_FILE_STATE] = "ib_state",
	[IBS_FILE_PHYS_STATE] = "ib_phys_state",
	[IBS_FILE_RATE] = "ib_rate",
	[IBS_FILE_LID] = "ib_lid",
	[IBS_FILE_SM_LID] = "ib_sm_lid",
	[IBS_FILE_CAP_MASK] = "ib_cap_mask",
	[IBS_FILE_LID_MASK_COUNT] = "ib_lid_mask_count",
	[IBS_FILE_SM_SL] = "ib_sm_sl",
};

static const struct series {
	const char *type, *instance;
	size_t count;
	enum ibs_counter counters[2]; /* received, then sent */
} series[] = {
	{ "ib_octets", "", 2, { IBS_RCV_DATA, IBS_XMIT_DATA } },
	{ "ib_packets", "total", 2, { IBS_RCV_PACKETS, IBS_XMIT_PACKETS } },
	{ "ib_packets", "unicast", 2, { IBS_RCV_UNICAST, IBS_XMIT_UNICAST } },
	{ "ib_packets",
	  "multicast",
	  2,
	  { IBS_RCV_MULTICAST, IBS_XMIT_MULTICAST } },
	{ "ib_packets", "errors", 2, { IBS_RCV_ERRORS, ZERO } },
	{ "ib_packets",
	  "remote_physical_errors",
	  2,
	  { IBS_RCV_REMOTE_ERRORS, ZERO } },
	{ "ib_packets",
	  "switch_relay_errors",
	  2,
	  { IBS_RCV_RELAY_ERRORS, ZERO } },
	{ "ib_packets", "discards", 2, { ZERO, IBS_XMIT_DISCARDS } },
	{ "ib_packets",
	  "constraint_errors",
	  2,
	  { IBS_RCV_CONSTRAINT_ERRORS, IBS_XMIT_CONSTRAINT_ERRORS } },
	{ "ib_packets", "vl15_dropped", 2, { IBS_VL15_DROPPED, ZERO } },
	{ "ib_link_error_recovery", "recovered", 1, { IBS_LINK_RECOVERIES } },
	{ "ib_link_error_recovery", "downed", 1, { IBS_LINK_DOWNS } },
	{ "ib_errors", "symbol_errors", 1, { IBS_SYMBOL_ERRORS } },
	{ "ib_errors",
	  "local_link_integrity_errors",
	  1,
	  { IBS_INTEGRITY_ERRORS } },
	{ "ib_errors",
	  "excessive_buffer_overrun_errors",
	  1,
	  { IBS_BUFFER_OVERRUNS } },
	{ "ib_xmit_wait", "", 1, { IBS_XMIT_WAIT } },
};

static void define_type(const char *type, int kind, size_t count)
{
	data_source_t sources[] = { { "rx", kind, 0, NAN },
				    { "tx", kind, 0, NAN } };
	data_set_t set = { .ds_num = count, .ds = sources };

	if (plugin_get_ds(type))
		return;
	if (count == 1)
		snprintf(sources->name, DATA_MAX_NAME_LEN, "value");
	snprintf(set.type, DATA_MAX_NAME_LEN, "%s", type);
	plugin_register_data_set(&set);
}

void ibs_stock_define_types(void)
{
	for (int file = 0; file < IBS_PORT_FILE_COUNT; file++)
		define_type(gauge_types[file], DS_TYPE_GAUGE, 1);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(series); i++)
		define_type(series[i].type, DS_TYPE_DERIVE, series[i].count);
}

static void send_list(value_list_t *list, const char *type,
		      const char *instance, size_t count)
{
	snprintf(list->type, DATA_MAX_NAME_LEN, "%s", type);
	snprintf(list->type_instance, DATA_MAX_NAME_LEN, "%s", instance);
	list->values_len = count;
	plugin_dispatch_values(list);
}

/* The file's own value, not a total: it continues the stock series. */
static bool find_value(const struct ibs_hca *hca, enum ibs_counter counter,
		       value_t *value)
{
	value->derive = 0;
	if (counter == ZERO)
		return true;

	const struct ibs_counter_file *file =
		ibs_folder_find(&hca->counters, ibs_counter_files[counter]);
	uint64_t scale = counter <= IBS_RCV_DATA ? IBS_OCTETS_PER_WORD : 1;

	if (!file || !file->present)
		return false;
	value->derive = (derive_t)(file->raw * scale & INT64_MAX);
	return true;
}

static void send_port(value_list_t *list, const struct ibs_hca *hca)
{
	snprintf(list->plugin_instance, DATA_MAX_NAME_LEN, "%s:%u", hca->device,
		 hca->port);
	for (int file = 0; file < IBS_PORT_FILE_COUNT; file++) {
		list->values->gauge = hca->numbers[file];
		if (!isnan(hca->numbers[file]))
			send_list(list, gauge_types[file], "", 1);
	}
	for (size_t i = 0; i < IBS_ARRAY_SIZE(series); i++) {
		const struct series *s = &series[i];
		bool whole = true;

		for (size_t side = 0; side < s->count && whole; side++)
			whole = find_value(hca, s->counters[side],
					   &list->values[side]);
		if (whole)
			send_list(list, s->type, s->instance, s->count);
	}
}

void ibs_stock_dispatch(const struct ibs_report *report, cdtime_t interval)
{
	value_t values[2];
	value_list_t list = { .values = values,
			      .interval = interval,
			      .plugin = "infiniband" };

	if (!report->host || !report->options->stock_names)
		return;
	for (uint32_t i = 0; i < report->host->port_count; i++) {
		const struct ibs_hca *hca = report->host->ports[i];

		list.time = ibs_cdtime(hca->counters.read_ns +
				       report->epoch_offset_ns);
		send_port(&list, hca);
	}
}
