/* The host input: this machine's ports, from sysfs. */
#include "collect/input.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/ledger/host_ledger.h"
#include "analysis/track/latency.h"
#include "analysis/track/track.h"
#include "collect/host_match.h"
#include "collect/latency_watch.h"
#include "source/sysfs/identity.h"
#include "source/sysfs/io.h"
#include "source/sysfs/port.h"
#include "source/sysfs/scan.h"
#include "state/host_state.h"

#define MIN_PATIENCE_NS (50 * IBS_NS_PER_MS)

struct host_input {
	const struct ibs_context *context;
	struct ibs_host host;
	struct ibs_latency_watch latency;
	enum ibs_host_match match; /* of the state that was restored */
	/* Where a sweep ran out of time: physical devices, and virtual ones. */
	uint32_t next_port[2];
	bool cut_short; /* the latest did */
	struct ibs_latch failure, vacancy, lack, lateness, no_counters;
	char class_path[PATH_MAX];
};

/* The ports of one device, and what came of reading them. */
struct device {
	struct ibs_hca *const *ports;
	uint32_t count;
	int class_fd, rc;
	bool present; /* in sysfs */
	bool hung;    /* at its latest reading */
	bool swept;
};

/* The time that this sweep has. */
struct allowance {
	int64_t whole_ns, deadline_ns;
	int64_t left_ns; /* at the latest look */
};

static bool same_device(const struct ibs_host *host, uint32_t a, uint32_t b)
{
	return !strcmp(host->ports[a]->entry, host->ports[b]->entry);
}

static struct device device_at(const struct ibs_host *host, uint32_t at,
			       int class_fd)
{
	struct device device = { &host->ports[at], 1, class_fd };

	while (at + device.count < host->port_count &&
	       same_device(host, at, at + device.count))
		device.count++;
	for (uint32_t i = 0; i < device.count; i++) {
		const struct ibs_hca *hca = device.ports[i];

		device.present |= !hca->left_ns;
		device.hung |= hca->hung_sweeps > 0;
		device.swept |= hca->swept && !hca->left_ns;
	}
	return device;
}

static void read_files(void *data, const struct ibs_context *context)
{
	struct device *device = data;

	device->rc = ibs_sysfs_read_device(device->ports, device->count,
					   device->class_fd, context);
}

/* The functions of a card share its firmware, and each hang costs a thread. */
static void skip_relatives(const struct ibs_host *host,
			   const struct ibs_hca *hung)
{
	for (uint32_t i = 0; i < host->port_count; i++) {
		struct ibs_hca *hca = host->ports[i];

		if (!hca->swept && !hca->left_ns && !hca->hung_sweeps &&
		    ibs_sysfs_hangs_with(&hung->identity, &hca->identity))
			hca->skipped = hca->swept = true;
	}
}

/* Half a reading is worth nothing: the card may be in the middle of a reset. */
static void note_outcome(const struct host_input *c,
			 const struct device *device, int rc)
{
	const struct ibs_hca *first = device->ports[0];

	if (!rc && device->hung)
		ibs_log(c->context->hooks, IBS_LOG_INFO, "%s answers again",
			first->device);
	if (rc && rc != -ECANCELED && !device->hung)
		ibs_log(c->context->hooks, IBS_LOG_WARNING,
			"%s does not answer: a read of its files in sysfs "
			"hangs; look for firmware errors in dmesg",
			first->device);
	for (uint32_t i = 0; i < device->count; i++) {
		struct ibs_hca *hca = device->ports[i];

		if (!rc || hca->left_ns) {
			hca->hung_sweeps = 0;
			continue;
		}
		ibs_sysfs_abandon_port(hca);
		hca->swept = true;
		hca->hung_sweeps += rc != -ECANCELED;
	}
}

/* A read may take a fifth of the time left, so several cards can hang. */
static int read_device(const struct host_input *c, struct device *device,
		       const struct allowance *time)
{
	int64_t least_ns = IBS_MAX(time->whole_ns / 16, MIN_PATIENCE_NS);
	struct ibs_card_job job = { device->ports[0]->entry, read_files, device,
				    IBS_MAX(time->left_ns / 5, least_ns),
				    device->ports[0]->identity.stamp };
	int rc = ibs_should_stop(c->context->hooks) ?
			 -ECANCELED :
			 ibs_run_job(c->context, &job);

	note_outcome(c, device, rc);
	if (rc == -ETIME || rc == -EBUSY)
		skip_relatives(&c->host, device->ports[0]);
	return rc;
}

static bool is_late(const struct host_input *c, struct allowance *time)
{
	time->left_ns = time->deadline_ns - ibs_time_ns(c->context);
	return time->left_ns < 0;
}

/* Goes round one kind of device, from the one that the last sweep missed. */
static int read_sound_devices(struct host_input *c, int class_fd, bool virtual,
			      struct allowance *time)
{
	const struct ibs_host *host = &c->host;
	uint32_t *next = &c->next_port[virtual];
	uint32_t at = *next < host->port_count ? *next : 0;
	bool begun = false;
	int rc = 0;

	while (at && same_device(host, at - 1, at))
		at--;
	*next = 0;
	for (uint32_t done = 0; done < host->port_count;) {
		struct device device = device_at(host, at, class_fd);

		if (device.present && !device.hung && !device.swept &&
		    device.ports[0]->identity.is_virtual == virtual) {
			if (is_late(c, time) && begun) {
				*next = at;
				c->cut_short = true;
				break;
			}
			if (read_device(c, &device, time) == -ECANCELED)
				return -ECANCELED;
			begun = true;
		}
		rc = device.rc ? device.rc : rc;
		done += device.count;
		at = (at + device.count) % host->port_count;
	}
	return rc;
}

/* Those that hung in an earlier sweep come last; at least one is tried. */
static int read_hung_devices(struct host_input *c, int class_fd,
			     struct allowance *time)
{
	const struct ibs_host *host = &c->host;
	struct device device;
	bool begun = false;
	int rc = 0;

	for (uint32_t at = 0; at < host->port_count; at += device.count) {
		device = device_at(host, at, class_fd);
		if (!device.hung || device.swept)
			continue;
		if (is_late(c, time) && begun) {
			note_outcome(c, &device, -EBUSY);
			continue;
		}

		int outcome = read_device(c, &device, time);

		if (outcome == -ECANCELED)
			return outcome;
		begun |= outcome != -EBUSY;
		rc = device.rc ? device.rc : rc;
	}
	return rc;
}

static int read_devices(struct host_input *c, int class_fd,
			struct allowance *time, struct ibs_error *err)
{
	for (uint32_t i = 0; i < c->host.port_count; i++)
		if (c->host.ports[i]->hung_sweeps)
			skip_relatives(&c->host, c->host.ports[i]);

	int rc = 0;

	for (int pass = 0; pass < 3; pass++) {
		int outcome =
			pass < 2 ? read_sound_devices(c, class_fd, pass, time) :
				   read_hung_devices(c, class_fd, time);

		if (outcome == -ECANCELED)
			return ibs_fail(err, ECANCELED, "asked to stop");
		rc = outcome ? outcome : rc;
	}
	return rc ? ibs_fail_memory(err) : 0;
}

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
	struct allowance time = { timeout_ns,
				  ibs_time_ns(c->context) + timeout_ns,
				  timeout_ns };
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
		int read_rc = read_devices(c, fd, &time, err);

		ibs_sysfs_close(fd);
		rc = read_rc ? read_rc : rc;
	}
	if (host->port_count)
		ibs_latch_reset(&c->vacancy);
	else if (!rc)
		tell_vacancy(c);
	if (!rc)
		tell_lack(c);
	if (!rc && !c->cut_short)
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

	c->cut_short = false;
	verify_state(c);

	int rc = read_host(c, timeout_ns, &why);

	if (c->cut_short)
		ibs_log_once(c->context->hooks, &c->lateness, IBS_LOG_WARNING,
			     "this host's ports take longer to read than the "
			     "sweep timeout allows, so they take turns; "
			     "raise it, or exclude some");
	else if (!rc)
		ibs_latch_reset(&c->lateness);
	if (rc != -ECANCELED)
		ibs_latency_watch_read(&c->latency, &c->host.latency);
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
