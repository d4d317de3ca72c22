/* The host input: this machine's ports, from sysfs. */
#include "collect/input.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/ledger/host_ledger.h"
#include "analysis/track/track.h"
#include "source/sysfs/io.h"
#include "source/sysfs/port.h"
#include "source/sysfs/scan.h"

struct host_input {
	const struct ibs_context *context;
	struct ibs_host host;
	uint32_t next_port; /* where a sweep ran out of time */
	bool cut_short;	    /* the latest did */
	struct ibs_latch failure, vacancy, lack, lateness;
	char class_path[PATH_MAX];
};

static bool same_device(const struct ibs_host *host, uint32_t a, uint32_t b)
{
	return !strcmp(host->ports[a]->entry, host->ports[b]->entry);
}

/* Goes round the devices once, from the one that the last sweep missed. */
static int read_devices(struct host_input *c, int class_fd, int64_t timeout_ns,
			struct ibs_error *err)
{
	const struct ibs_host *host = &c->host;
	int64_t deadline_ns = ibs_time_ns(c->context) + timeout_ns;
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
			c->cut_short = true;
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
	int fd = ibs_sysfs_open(AT_FDCWD, c->class_path);
	int rc = fd >= 0 || ibs_sysfs_absent(fd) ?
			 ibs_sysfs_scan(host, fd, c->context, err) :
			 ibs_fail_errno(err, -fd, "cannot open %s",
					c->class_path);

	for (uint32_t i = 0; i < host->port_count; i++) {
		ibs_sysfs_forget_port(host->ports[i]);
		host->ports[i]->swept = host->ports[i]->gone;
	}
	if (fd >= 0) {
		int read_rc = read_devices(c, fd, timeout_ns, err);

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

/* Having no port is no error. What could be read counts even after one. */
static int read_input(void *self, int64_t timeout_ns, struct ibs_facts *facts,
		      struct ibs_error *err)
{
	struct host_input *c = self;
	struct ibs_error why;

	c->cut_short = false;

	int rc = read_host(c, timeout_ns, &why);

	if (c->cut_short)
		ibs_log_once(c->context->hooks, &c->lateness, IBS_LOG_WARNING,
			     "this host's ports take longer to read than the "
			     "sweep timeout allows, so they take turns; "
			     "raise it, or exclude some");
	else if (!rc)
		ibs_latch_reset(&c->lateness);
	facts->effort.cut_short |= c->cut_short;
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

	return ibs_track_host(&c->host, c->context->options, now_ns);
}

static bool enabled(const struct ibs_options *options)
{
	return options->source != IBS_SOURCE_FABRIC;
}

static int open_input(void **self, const struct ibs_context *context,
		      struct ibs_error *err)
{
	struct host_input *c = *self = calloc(1, sizeof(*c));

	if (!c)
		return ibs_fail_memory(err);
	c->context = context;
	if (snprintf(c->class_path, sizeof(c->class_path),
		     "%s/class/infiniband",
		     context->options->sysfs_root) >= PATH_MAX)
		return ibs_fail(err, ENAMETOOLONG,
				"the sysfs root is longer than a path can be");
	return 0;
}

static void close_input(void *self)
{
	struct host_input *c = self;

	ibs_host_release(&c->host);
	free(c);
}

const struct ibs_input ibs_host_input = {
	.enabled = enabled,
	.open = open_input,
	.read = read_input,
	.track = track_input,
	.close = close_input,
};
