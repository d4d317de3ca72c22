#include "collect/host_cards.h"

#include <string.h>

#include "source/sysfs/identity.h"
#include "source/sysfs/port.h"

#define MIN_PATIENCE_NS (50 * IBS_NS_PER_MS)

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
static void note_outcome(const struct ibs_host_cards *self,
			 const struct device *device, int rc)
{
	const struct ibs_hca *first = device->ports[0];

	if (!rc && device->hung)
		ibs_log(self->context->hooks, IBS_LOG_INFO, "%s answers again",
			first->device);
	if (rc && rc != -ECANCELED && !device->hung)
		ibs_log(self->context->hooks, IBS_LOG_WARNING,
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
static int read_device(const struct ibs_host_cards *self, struct device *device,
		       const struct allowance *time)
{
	int64_t least_ns = IBS_MAX(time->whole_ns / 16, MIN_PATIENCE_NS);
	struct ibs_card_job job = { device->ports[0]->entry, read_files, device,
				    IBS_MAX(time->left_ns / 5, least_ns),
				    device->ports[0]->identity.stamp };
	int rc = ibs_should_stop(self->context->hooks) ?
			 -ECANCELED :
			 ibs_run_job(self->context, &job);

	note_outcome(self, device, rc);
	if (rc == -ETIME || rc == -EBUSY)
		skip_relatives(self->host, device->ports[0]);
	return rc;
}

static bool is_late(const struct ibs_host_cards *self, struct allowance *time)
{
	time->left_ns = time->deadline_ns - ibs_time_ns(self->context);
	return time->left_ns < 0;
}

/* Goes round one kind of device, from the one that the last sweep missed. */
static int read_sound_devices(struct ibs_host_cards *self, int class_fd,
			      bool virtual, struct allowance *time)
{
	const struct ibs_host *host = self->host;
	uint32_t *next = &self->next_port[virtual];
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
			if (is_late(self, time) && begun) {
				*next = at;
				self->cut_short = true;
				break;
			}
			if (read_device(self, &device, time) == -ECANCELED)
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
static int read_hung_devices(struct ibs_host_cards *self, int class_fd,
			     struct allowance *time)
{
	const struct ibs_host *host = self->host;
	struct device device;
	bool begun = false;
	int rc = 0;

	for (uint32_t at = 0; at < host->port_count; at += device.count) {
		device = device_at(host, at, class_fd);
		if (!device.hung || device.swept)
			continue;
		if (is_late(self, time) && begun) {
			note_outcome(self, &device, -EBUSY);
			continue;
		}

		int outcome = read_device(self, &device, time);

		if (outcome == -ECANCELED)
			return outcome;
		begun |= outcome != -EBUSY;
		rc = device.rc ? device.rc : rc;
	}
	return rc;
}

int ibs_host_cards_read(struct ibs_host_cards *self, int class_fd,
			int64_t timeout_ns, int64_t deadline_ns,
			struct ibs_error *err)
{
	struct allowance time = { timeout_ns, deadline_ns, timeout_ns };

	for (uint32_t i = 0; i < self->host->port_count; i++)
		if (self->host->ports[i]->hung_sweeps)
			skip_relatives(self->host, self->host->ports[i]);

	int rc = 0;

	for (int pass = 0; pass < 3; pass++) {
		int outcome = pass < 2 ?
				      read_sound_devices(self, class_fd, pass,
							 &time) :
				      read_hung_devices(self, class_fd, &time);

		if (outcome == -ECANCELED)
			return ibs_fail(err, ECANCELED, "asked to stop");
		rc = outcome ? outcome : rc;
	}
	return rc ? ibs_fail_memory(err) : 0;
}
