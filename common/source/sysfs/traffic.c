#include "source/sysfs/traffic.h"

#include <errno.h>
#include <stdio.h>

#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

/* hfi1 puts Omni-Path's flits where InfiniBand has words. */
#define OCTETS_PER_FLIT 8

#define COUNTERS (IBS_RCV_PACKETS + 1)
#define MASK (IBS_BIT(COUNTERS) - 1)

/*
 * The files of hw_counters for data sent and received, in bytes, and packets
 * sent and received. Two files are added. EFA's other counters of bytes each
 * count one kind of operation, and are not added to its totals.
 */
static const struct ibs_traffic_files {
	const char *files[COUNTERS][2];
} drivers[] = {
	/* efa, bnxt_re */
	{ { { "tx_bytes" }, { "rx_bytes" }, { "tx_pkts" }, { "rx_pkts" } } },
	/* mana */
	{ { { "tx_bytes" },
	    { "rx_bytes" },
	    { "tx_packets" },
	    { "rx_packets" } } },
	/* irdma, i40iw */
	{ { { "ip4OutOctets", "ip6OutOctets" },
	    { "ip4InOctets", "ip6InOctets" },
	    { "ip4OutPkts", "ip6OutPkts" },
	    { "ip4InPkts", "ip6InPkts" } } },
	/* erdma, in Linux and from its maker */
	{ { { "tx_bytes_cnt" },
	    { "rx_bytes_cnt" },
	    { "tx_packets_cnt" },
	    { "rx_packets_cnt" } } },
	{ { { "hw_tx_bytes_cnt" },
	    { "hw_rx_bytes_cnt" },
	    { "hw_tx_packets_cnt" },
	    { "hw_rx_packets_cnt" } } },
	/* ionic */
	{ { { "tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes" },
	    { "rx_rdma_ucast_bytes", "rx_rdma_mcast_bytes" },
	    { "tx_rdma_ucast_pkts", "tx_rdma_mcast_pkts" },
	    { "rx_rdma_ucast_pkts", "rx_rdma_mcast_pkts" } } },
	/* rxe counts no bytes. */
	{ { { NULL }, { NULL }, { "sent_pkts" }, { "rcvd_pkts" } } },
};

struct source {
	const struct ibs_counter_folder *folder; /* NULL if it is not read */
	int port_fd;
};

static int fetch(const struct source *source, const char *file, uint64_t *raw)
{
	char path[IBS_FILE_NAME_SIZE], text[IBS_SYSFS_TEXT_SIZE];

	if (source->folder) {
		const struct ibs_counter_file *entry =
			ibs_folder_find(source->folder, file);

		if (!entry || !entry->present)
			return entry ? -EINVAL : -ENOENT;
		*raw = entry->raw;
		return 0;
	}
	snprintf(path, sizeof(path), "hw_counters/%s", file);

	int rc = ibs_sysfs_read(source->port_fd, path, text);

	return rc ? rc : ibs_sysfs_parse_number(text, raw);
}

/* Returns the counters that were found. Half a sum would look like a reset. */
static uint32_t fetch_all(const struct source *source,
			  const struct ibs_traffic_files *driver,
			  uint64_t raw[COUNTERS])
{
	uint32_t found = 0;

	for (int i = 0; i < COUNTERS; i++) {
		const char *const *files = driver->files[i];
		uint64_t more = 0;

		if (!files[0] || fetch(source, files[0], &raw[i]))
			continue;

		int rc = files[1] ? fetch(source, files[1], &more) : 0;

		raw[i] += more;
		if (!rc || ibs_sysfs_absent(rc))
			found |= IBS_BIT(i);
	}
	return found;
}

/* The row that names most of the driver's files, or NULL. */
static const struct ibs_traffic_files *recognise(const struct source *source)
{
	const struct ibs_traffic_files *best = NULL;
	uint64_t raw[COUNTERS];
	int most = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(drivers) && most < COUNTERS;
	     i++) {
		int count =
			__builtin_popcount(fetch_all(source, &drivers[i], raw));

		if (count > most) {
			most = count;
			best = &drivers[i];
		}
	}
	return best;
}

/* A port keeps its first source of traffic: another has another origin. */
void ibs_sysfs_complete_traffic(struct ibs_hca *hca, int port_fd,
				const struct ibs_options *options)
{
	struct ibs_reading *reading = &hca->end.reading;
	bool listed = options->detail > IBS_DETAIL_SUMMARY;
	struct source source = { listed ? &hca->hw_counters : NULL, port_fd };
	uint64_t raw[COUNTERS];

	hca->data_octets = hca->omni_path ? OCTETS_PER_FLIT : 0;
	if (options->stock_names ||
	    (!hca->traffic_files &&
	     ((reading->present | hca->end.meter.primed) & MASK)))
		return;
	if (!hca->traffic_files)
		hca->traffic_files = recognise(&source);
	if (!hca->traffic_files)
		return;

	uint32_t found = fetch_all(&source, hca->traffic_files, raw);

	hca->data_octets = 1;
	reading->present &= ~MASK;
	for (int i = 0; i < COUNTERS; i++)
		if (found & IBS_BIT(i))
			ibs_reading_set(reading, i, raw[i], true);
	reading->traffic_ns =
		listed ? hca->hw_counters.read_ns : reading->errors_ns;
}
