#include "source/sysfs/identity.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "source/sysfs/io.h"
#include "source/sysfs/value.h"

#define LEAST_PATIENCE_S 0.05

/* A copied tree may have kept only the link named "device". */
void ibs_sysfs_locate(int class_fd, const char *entry,
		      char path[IBS_SYSFS_PATH_SIZE])
{
	char link[IBS_DEVICE_NAME_SIZE + sizeof("/device")];
	char *end = NULL;

	if (!ibs_sysfs_read_link(class_fd, entry, path, IBS_SYSFS_PATH_SIZE))
		end = strstr(path, "/infiniband/");
	if (end) {
		*end = '\0';
		return;
	}
	snprintf(link, sizeof(link), "%s/device", entry);
	if (ibs_sysfs_read_link(class_fd, link, path, IBS_SYSFS_PATH_SIZE))
		*path = '\0';
}

/* Of the last PCI address in @path, without its function; or 0. */
static uint64_t slot_of(char *path)
{
	char *colon = strrchr(path, ':');
	char *dot = colon ? colon + strcspn(colon, "./") : NULL;

	if (!dot || *dot != '.')
		return 0;
	*dot = '\0';

	const char *slash = strrchr(path, '/');

	return ibs_text_hash(slash ? slash + 1 : path);
}

void ibs_sysfs_identify(struct ibs_identity *identity, int class_fd,
			const char *entry)
{
	char text[IBS_SYSFS_TEXT_SIZE], path[IBS_SYSFS_PATH_SIZE];

	ibs_sysfs_locate(class_fd, entry, path);
	identity->place = *path ? ibs_text_hash(path) : 0;
	identity->slot = slot_of(path);
	identity->fresh = true;
	snprintf(text, sizeof(text), "%s/device/sfnum", entry);
	identity->is_virtual = ibs_sysfs_stamp(class_fd, text);
	snprintf(text, sizeof(text), "%s/device/physfn", entry);
	identity->is_virtual |= ibs_sysfs_stamp(class_fd, text) != 0;
	if (!ibs_sysfs_read_link(class_fd, text, path, sizeof(path)))
		identity->slot = slot_of(path);
}

struct guid_job {
	int class_fd;
	const char *entry;
	uint64_t *guid;
};

static void read_guid(void *data, const struct ibs_context *context)
{
	const struct guid_job *job = data;
	char text[IBS_SYSFS_TEXT_SIZE], path[IBS_SYSFS_PATH_SIZE];

	(void)context;
	snprintf(path, sizeof(path), "%s/node_guid", job->entry);
	if (!ibs_sysfs_read(job->class_fd, path, text))
		ibs_sysfs_parse_groups(text, job->guid, 1);
}

int ibs_sysfs_read_guid(struct ibs_identity *identity, int class_fd,
			const char *entry, const struct ibs_context *context)
{
	struct guid_job data = { class_fd, entry, &identity->guid };
	double patience_s = context->options->sweep_timeout_s / 16;
	struct ibs_card_job job = {
		entry, read_guid, &data,
		ibs_ns(IBS_MAX(patience_s, LEAST_PATIENCE_S)), identity->stamp
	};

	return ibs_run_job(context, &job);
}

unsigned ibs_sysfs_likeness(const struct ibs_hca *known,
			    const struct ibs_hca *arrival)
{
	const struct ibs_identity *old = &known->identity;
	const struct ibs_identity *new = &arrival->identity;
	bool folder = old->stamp && old->stamp == new->stamp;
	bool guid = old->guid && old->guid == new->guid;
	bool place = old->place && old->place == new->place;
	bool name = !strcmp(known->entry, arrival->entry);

	if (known->port != arrival->port || (old->guid && new->guid && !guid))
		return 0;
	/* An SMI device has its parent's GUID and place, but more ports. */
	if (!name && old->port_count != new->port_count)
		return 0;
	if (!folder && !guid && !place && old->place && new->place)
		return 0;
	return 8U * folder + 4U * guid + 2U * place + name;
}
