/* The host input: this machine's ports, from sysfs. */
#include "collect/input.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/ledger/host_ledger.h"
#include "analysis/track/latency.h"
#include "analysis/track/track.h"
#include "collect/host_cards.h"
#include "collect/host_match.h"
#include "collect/latency_watch.h"
#include "source/sysfs/io.h"
#include "source/sysfs/port.h"
#include "source/sysfs/scan.h"
#include "state/host_state.h"

struct host_input {
	const struct ibs_context *context;
	struct ibs_host host;
	struct ibs_host_cards cards;
	struct ibs_latency_watch latency;
	enum ibs_host_match match; /* of the state that was restored */
	struct ibs_latch failure, vacancy, lack, lateness, no_counters;
	char class_path[PATH_MAX];
};

/* A sysfs of another network namespace has the ports without their counters. */
static void tell_no_counters(struct host_input *c)
{
	bool lacking = false;

	for (uint32_t i = 0; i < c->host.port_count; i++) {
		const struct ibs_hca *hca = c->host.ports[i];

		if (hca->counters.exists || hca->counters_ext.exists ||
		    hca->hw_counters.exists)
			return;
		lacking |= hca->reachable && hca->infiniband;
	}
	if (lacking)
		ibs_log_once(c->context->hooks, &c->no_counters,
			     IBS_LOG_WARNING,
			     "no port has counters in this sysfs, as in a "
			     "container with its own network namespace: mount "
			     "the host's /sys, and set the sysfs root to it");
}

static void tell_vacancy(struct host_input *c)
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

/* A card that was gone before start-up has no port to raise a finding on. */
static void tell_lack(struct host_input *c)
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

static int read_host(struct host_input *c, int64_t timeout_ns,
		     struct ibs_error *err)
{
	struct ibs_host *host = &c->host;
	int64_t deadline_ns = ibs_time_ns(c->context) + timeout_ns;
	int fd = ibs_sysfs_open(AT_FDCWD, c->class_path);
	int rc = fd >= 0 || ibs_sysfs_absent(fd) ?
			 ibs_sysfs_scan(host, fd, c->context, err) :
			 ibs_fail_errno(err, -fd, "cannot open %s",
					c->class_path);

	for (uint32_t i = 0; i < host->port_count; i++) {
		ibs_sysfs_forget_port(host->ports[i]);
		host->ports[i]->swept = host->ports[i]->gone;
		if (host->ports[i]->left_ns)
			host->ports[i]->hung_sweeps = 0;
	}
	if (fd >= 0) {
		int read_rc = ibs_host_cards_read(&c->cards, fd, timeout_ns,
						  deadline_ns, err);

		ibs_sysfs_close(fd);
		rc = read_rc ? read_rc : rc;
	}
	if (host->port_count)
		ibs_latch_reset(&c->vacancy);
	else if (!rc)
		tell_vacancy(c);
	if (!rc)
		tell_lack(c);
	if (!rc && !c->cards.cut_short)
		tell_no_counters(c);
	return rc;
}

static void verify_state(struct host_input *c)
{
	if (c->match != IBS_NO_CARD_YET)
		return;
	c->match = ibs_host_match(&c->host, c->class_path, c->context);
	if (c->match != IBS_OTHER_HOST)
		return;

	/* No new port may pass for the subject of a finding that is dropped. */
	uint64_t last_id = c->host.arrivals;

	ibs_host_release(&c->host);
	c->host.arrivals = last_id;
}

/* Having no port is no error. What could be read counts even after one. */
static int read_input(void *self, int64_t timeout_ns, struct ibs_facts *facts,
		      struct ibs_error *err)
{
	struct host_input *c = self;
	struct ibs_error why;

	c->cards.cut_short = false;
	verify_state(c);

	int rc = read_host(c, timeout_ns, &why);

	if (c->cards.cut_short)
		ibs_log_once(c->context->hooks, &c->lateness, IBS_LOG_WARNING,
			     "this host's ports take longer to read than the "
			     "sweep timeout allows, so they take turns; "
			     "raise it, or exclude some");
	else if (!rc)
		ibs_latch_reset(&c->lateness);
	if (rc != -ECANCELED)
		ibs_latency_watch_read(&c->latency, &c->host.latency);
	facts->effort.cut_short |= c->cards.cut_short;
	facts->host = &c->host;
	ibs_host_ledger_update(&c->host, c->context->options, &facts->effort);
	if (!rc) {
		ibs_latch_reset(&c->failure);
		return 0;
	}
	if (rc != -ECANCELED)
		ibs_log_once(c->context->hooks, &c->failure, IBS_LOG_ERROR,
			     why.text);
	return ibs_fail(err, -rc, "%s", why.text);
}

static int track_input(void *self, int64_t now_ns)
{
	struct host_input *c = self;

	int rc = ibs_track_host(&c->host, c->context->options, now_ns);

	return ibs_track_latency(&c->host.latency, c->context->options,
				 now_ns) ?
		       -ENOMEM :
		       rc;
}

static bool enabled(const struct ibs_options *options)
{
	return ibs_has_source(options, true);
}

static int open_input(void **self, const struct ibs_context *context,
		      struct ibs_error *err)
{
	struct host_input *c = *self = calloc(1, sizeof(*c));

	if (!c)
		return ibs_fail_memory(err);
	c->context = context;
	c->cards = (struct ibs_host_cards){ context, &c->host };
	if (snprintf(c->class_path, sizeof(c->class_path),
		     "%s/class/infiniband",
		     context->options->sysfs_root) >= PATH_MAX)
		return ibs_fail(err, ENAMETOOLONG,
				"the sysfs root is longer than a path can be");
	return ibs_latency_watch_open(&c->latency, context, err);
}

static void close_input(void *self)
{
	struct host_input *c = self;

	ibs_latency_watch_close(&c->latency);
	ibs_host_release(&c->host);
	free(c);
}

static void save(const void *self, struct ibs_state_writer *writer)
{
	const struct host_input *c = self;

	ibs_host_save(writer, &c->host);
}

static void restore(void *self, struct ibs_state_reader *reader)
{
	struct host_input *c = self;

	ibs_host_restore(reader, &c->host);
	if (reader->rc)
		ibs_host_release(&c->host);
	else
		c->match = IBS_NO_CARD_YET;
}

static bool refuses_state(const void *self)
{
	const struct host_input *c = self;

	return c->match == IBS_OTHER_HOST;
}

const struct ibs_input ibs_host_input = {
	.enabled = enabled,
	.open = open_input,
	.read = read_input,
	.track = track_input,
	.close = close_input,
	.local = true,
	.save = save,
	.restore = restore,
	.refuses_state = refuses_state,
};
