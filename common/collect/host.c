#include "collect/host.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/ledger/driver_counters.h"
#include "analysis/ledger/ledger.h"
#include "source/sysfs/io.h"
#include "source/sysfs/port.h"
#include "source/sysfs/scan.h"

struct ibs_host_collector {
	const struct ibs_context *context;
	struct ibs_host host;
	uint32_t next_port; /* where a sweep ran out of time */
	struct ibs_latch failure, vacancy, lack, lateness;
	char class_path[PATH_MAX];
};

int ibs_host_collector_open(struct ibs_host_collector **collector,
			    const struct ibs_context *context,
			    struct ibs_error *err)
{
	struct ibs_host_collector *c = calloc(1, sizeof(*c));

	*collector = NULL;
	if (!c)
		return ibs_fail_memory(err);
	if (snprintf(c->class_path, sizeof(c->class_path),
		     "%s/class/infiniband",
		     context->options->sysfs_root) >= PATH_MAX) {
		free(c);
		return ibs_fail(err, ENAMETOOLONG,
				"the sysfs root is longer than a path can be");
	}
	c->context = context;
	*collector = c;
	return 0;
}

void ibs_host_collector_close(struct ibs_host_collector *collector)
{
	if (!collector)
		return;
	ibs_host_release(&collector->host);
	free(collector);
}

static bool same_device(const struct ibs_host *host, uint32_t a, uint32_t b)
{
	return !strcmp(host->ports[a]->entry, host->ports[b]->entry);
}

/* Goes round the devices once, from the one that the last sweep missed. */
static int read_devices(struct ibs_host_collector *c, int class_fd,
			struct ibs_error *err)
{
	const struct ibs_host *host = &c->host;
	int64_t deadline_ns = ibs_time_ns(c->context) +
			      ibs_ns(c->context->options->sweep_timeout_s);
	uint32_t at = c->next_port < host->port_count ? c->next_port : 0;
	int rc = 0;

	while (at && same_device(host, at - 1, at))
		at--;
	c->next_port = 0;
	for (uint32_t done = 0, count; done < host->port_count; done += count) {
		if (ibs_should_stop(c->context->hooks))
			return ibs_fail(err, ECANCELED, "asked to stop");
		if (done && ibs_time_ns(c->context) > deadline_ns) {
			c->next_port = at;
			ibs_log_once(c->context->hooks, &c->lateness,
				     IBS_LOG_WARNING,
				     "this host's ports take longer to read "
				     "than the sweep timeout, so they take "
				     "turns; raise it, or exclude some");
			break;
		}
		for (count = 1; at + count < host->port_count; count++)
			if (!same_device(host, at, at + count))
				break;
		if (ibs_sysfs_read_device(&host->ports[at], count, class_fd,
					  c->context))
			rc = ibs_fail_memory(err);
		at = (at + count) % host->port_count;
	}
	return rc;
}

/* Another card under the same name: its past errors are not news. */
static void start_afresh(struct ibs_hca *hca)
{
	struct ibs_counter_folder *folders[] = { &hca->hw_counters,
						 &hca->device_counters };

	ibs_end_release(&hca->end);
	hca->track.best_rate_bps = 0;
	hca->end = (struct ibs_end){ .link = hca->end.link,
				     .rate_bps = hca->end.rate_bps,
				     .reading = hca->end.reading };
	for (size_t f = 0; f < IBS_ARRAY_SIZE(folders); f++)
		for (uint32_t i = 0; i < folders[f]->count; i++) {
			folders[f]->files[i].primed = false;
			folders[f]->files[i].fell_from = 0;
		}
}

static void account(struct ibs_hca *hca, const struct ibs_options *options,
		    struct ibs_effort *effort)
{
	struct ibs_end *end = &hca->end;
	uint64_t guid = hca->card.node_guid;

	if (guid && hca->counted_guid && guid != hca->counted_guid)
		start_afresh(hca);
	if (guid)
		hca->counted_guid = guid;
	/* A counter that proves to be wide is still the same counter. */
	end->meter.wide |= hca->known_wide;
	ibs_ledger_update(end, hca->infiniband ? options->wait_tick_bytes *
							 end->link.mode.width :
						 0);
	ibs_driver_counters_update(&hca->hw_counters);
	ibs_driver_counters_update(&hca->device_counters);
	if (hca->reachable)
		effort->ports_read++;
	else
		effort->ports_missed++;
}

static void tell_vacancy(struct ibs_host_collector *c)
{
	const struct ibs_options *options = c->context->options;
	bool no_root = access(options->sysfs_root, F_OK) != 0;
	char line[512];

	if (no_root)
		snprintf(line, sizeof(line),
			 "there is no folder %.300s; set the sysfs root to "
			 "where sysfs is mounted",
			 options->sysfs_root);
	else
		snprintf(line, sizeof(line),
			 "no RDMA port in %.300s%s; any that appears will be "
			 "reported",
			 c->class_path,
			 options->include.count || options->exclude.count ?
				 " passes the include and exclude patterns" :
				 "");
	ibs_log_once(c->context->hooks, &c->vacancy,
		     no_root ? IBS_LOG_WARNING : IBS_LOG_INFO, line);
}

/* A card that was gone before start-up has no port to hang a finding on. */
static void tell_lack(struct ibs_host_collector *c)
{
	const char *pattern = ibs_host_lacks(&c->host, c->context->options);
	char line[256];

	if (!pattern) {
		ibs_latch_reset(&c->lack);
		return;
	}
	snprintf(line, sizeof(line),
		 "\"%.80s\" is expected up but matches no port: look for the "
		 "card in lspci and dmesg, or correct the pattern",
		 pattern);
	ibs_log_once(c->context->hooks, &c->lack, IBS_LOG_WARNING, line);
}

static int read_host(struct ibs_host_collector *c, struct ibs_error *err)
{
	struct ibs_host *host = &c->host;
	int fd = ibs_sysfs_open(AT_FDCWD, c->class_path);
	int rc = fd >= 0 || ibs_sysfs_absent(fd) ?
			 ibs_sysfs_scan(host, fd, c->context->options,
					c->context->hooks, err) :
			 ibs_fail_errno(err, -fd, "cannot open %s",
					c->class_path);

	for (uint32_t i = 0; i < host->port_count; i++) {
		ibs_sysfs_forget_port(host->ports[i]);
		host->ports[i]->swept = host->ports[i]->gone;
	}
	if (fd >= 0) {
		int read_rc = read_devices(c, fd, err);

		close(fd);
		rc = read_rc ? read_rc : rc;
	}
	if (host->port_count)
		ibs_latch_reset(&c->vacancy);
	else if (!rc)
		tell_vacancy(c);
	if (!rc)
		tell_lack(c);
	return rc;
}

int ibs_host_collector_sweep(struct ibs_host_collector *collector,
			     struct ibs_report *report, struct ibs_error *err)
{
	struct ibs_error why;
	int rc = read_host(collector, &why);

	report->host = &collector->host;
	for (uint32_t i = 0; i < collector->host.port_count; i++)
		account(collector->host.ports[i], collector->context->options,
			&report->effort);
	if (!rc) {
		ibs_latch_reset(&collector->failure);
		return 0;
	}
	if (rc != -ECANCELED)
		ibs_log_once(collector->context->hooks, &collector->failure,
			     IBS_LOG_ERROR, why.text);
	return ibs_fail(err, -rc, "%s", why.text);
}
