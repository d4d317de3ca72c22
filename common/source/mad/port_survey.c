#include "source/mad/port_survey.h"

#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <infiniband/umad.h>

#include "model/bridge.h"
#include "source/sysfs/reader.h"

#define CAP_SMI_DISABLED 0x400
#define PKEY_DEFAULT_FULL 0xffff
#define PKEY_DEFAULT_LIMITED 0x7fff
#define TEXT_SIZE 64
#define VPD_SIZE 4096
#define LEAST_PATIENCE_S 0.25

/* The hca_type of ConnectX-8 and -9, and of any recent virtual function. */
#define CONNECTX_8 "MT4131"
#define CONNECTX_9 "MT4133"
#define VIRTUAL_FUNCTION "MT4126"

/* This is the tree that libibumad reads, whatever sysfs-root says. */
static int open_file(const char *device, const char *file, int flags)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/%s", device,
		 file);
	return open(path, flags | O_CLOEXEC, 0);
}

/* Closes @fd, which may be -1. Returns how many bytes it gave. */
static size_t read_and_close(int fd, void *to, size_t size)
{
	if (fd < 0)
		return 0;

	ssize_t length = read(fd, to, size);

	close(fd);
	return length < 0 ? 0 : (size_t)length;
}

/* The same for one line. Returns @text. */
static char *first_line(int fd, char text[TEXT_SIZE])
{
	text[read_and_close(fd, text, TEXT_SIZE - 1)] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return text;
}

static int open_port_file(const struct ibs_port_name *name, const char *file)
{
	char path[TEXT_SIZE];

	snprintf(path, sizeof(path), "ports/%d/%s", name->port, file);
	return open_file(name->device, path, O_RDONLY);
}

/* One file of a device, and what came of reading it. */
struct file {
	const char *device, *name;
	bool opened;
	uint64_t inode;
	size_t size;
	char bytes[VPD_SIZE + 1];
};

/* The read may outlast @data, so it works on copies. */
static void read_file(void *data, const struct ibs_context *context)
{
	struct file *to = data, file = { to->device, to->name };
	char device[UMAD_CA_NAME_LEN], name[TEXT_SIZE];
	struct stat status;

	(void)context;
	snprintf(device, sizeof(device), "%s", to->device);
	snprintf(name, sizeof(name), "%s", to->name);
	ibs_reader_enter();

	int fd = open_file(device, name, O_RDONLY);

	file.opened = fd >= 0;
	if (file.opened && !fstat(fd, &status))
		file.inode = status.st_ino;
	file.size = read_and_close(fd, file.bytes, VPD_SIZE);
	ibs_reader_leave(NULL, NULL);
	*to = file;
}

/* libibumad reads over a hundred files in one call, so each job gets a second.
 */
static void ask(const struct ibs_context *context, const char *device,
		struct ibs_card_job job)
{
	job.patience_ns =
		ibs_ns(IBS_MAX(context->options->sweep_timeout_s / 5, 1));
	if (ibs_run_job(context, &job) == -ETIME)
		ibs_log(context->hooks, IBS_LOG_WARNING,
			"%s does not answer, so it cannot sweep the fabric: "
			"look for firmware errors in dmesg",
			device);
}

/* Returns the first line. It is empty if the card hangs. */
static const char *fetch(const struct ibs_context *context, const char *device,
			 const char *name, struct file *file)
{
	*file = (struct file){ device, name };
	ask(context, device, (struct ibs_card_job){ device, read_file, file });
	file->bytes[strcspn(file->bytes, "\n")] = '\0';
	return file->bytes;
}

/*
 * GIDs come from the kernel's cache, so a card whose firmware hangs still gives
 * them: their job has a name of its own. A new sysfs file has a new inode.
 */
bool ibs_port_identify(const struct ibs_context *context,
		       const struct ibs_port_name *name,
		       struct ibs_port_identity *identity)
{
	char path[TEXT_SIZE], job[TEXT_SIZE];
	struct file file = { name->device, path };

	snprintf(path, sizeof(path), "ports/%d/gids/0", name->port);
	snprintf(job, sizeof(job), "%s/gids", name->device);
	ask(context, name->device,
	    (struct ibs_card_job){ job, read_file, &file });
	if (!file.opened)
		return false;
	file.bytes[strcspn(file.bytes, "\n")] = '\0';
	identity->instance = file.inode;
	identity->guid = ibs_gid_parse(file.bytes);
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

void ibs_survey_list(struct ibs_port_survey *survey,
		     const struct ibs_context *context)
{
	char names[IBS_MAX_LOCAL_PORTS][UMAD_CA_NAME_LEN] = { { 0 } };
	int count = umad_get_cas_names(names, IBS_MAX_LOCAL_PORTS);

	survey->count = 0;
	if (count > 0)
		qsort(names, count, sizeof(names[0]), compare_names);
	for (int i = 0; i < count; i++)
		for (int n = 0; n < UMAD_CA_MAX_PORTS; n++) {
			struct ibs_surveyed_port port = { .name.port = n,
							  .context = context };

			memcpy(port.name.device, names[i],
			       sizeof(port.name.device) - 1);
			if (survey->count < IBS_MAX_LOCAL_PORTS &&
			    ibs_port_identify(context, &port.name,
					      &port.identity))
				survey->ports[survey->count++] = port;
		}
}

static void take_umad_port(struct ibs_surveyed_port *port,
			   const umad_port_t *from)
{
	port->state = from->state;
	port->lid = (uint16_t)from->base_lid;
	port->sm_lid = (uint16_t)from->sm_lid;
	/* libibumad says "IB" where the kernel has no such file. */
	port->infiniband = !strcmp(from->link_layer, "InfiniBand") ||
			   !strcmp(from->link_layer, "IB");
	port->smi = !(be32toh(from->capmask) & CAP_SMI_DISABLED);
	/* The header takes an index, and the default key need not be first. */
	for (unsigned i = from->pkeys_size; i-- > 0;) {
		bool full = from->pkeys[i] == PKEY_DEFAULT_FULL;

		if (full || (from->pkeys[i] == PKEY_DEFAULT_LIMITED &&
			     !port->full_member)) {
			port->pkey_index = (uint16_t)i;
			port->full_member = full;
		}
	}
}

static void release(void *from)
{
	umad_release_port(from);
}

static void ask_card(void *data, const struct ibs_context *context)
{
	struct ibs_surveyed_port *port = data;
	struct ibs_port_name name = port->name;
	umad_port_t from = { 0 };

	(void)context;
	ibs_reader_enter();

	bool answered = umad_get_port(name.device, name.port, &from) >= 0;

	ibs_reader_leave(answered ? release : NULL, &from);
	if (!answered)
		return;
	take_umad_port(port, &from);
	release(&from);
	port->readable = true;
}

bool ibs_survey_read(struct ibs_surveyed_port *port)
{
	const char *device = port->name.device;

	if (!port->asked)
		ask(port->context, device,
		    (struct ibs_card_job){ device, ask_card, port });
	port->asked = true;
	return port->readable;
}

static void read_state(void *data, const struct ibs_context *context)
{
	struct ibs_port_name name = *(struct ibs_port_name *)data;
	char state[TEXT_SIZE];

	(void)context;
	ibs_reader_enter();
	first_line(open_port_file(&name, "state"), state);
	ibs_reader_leave(NULL, NULL);
}

bool ibs_port_hangs(const struct ibs_context *context,
		    const struct ibs_port_name *name)
{
	double patience_s = context->options->sweep_timeout_s / 5;
	struct ibs_port_name copy = *name;
	struct ibs_card_job job = { name->device, read_state, &copy,
				    ibs_ns(IBS_MAX(patience_s,
						   LEAST_PATIENCE_S)) };

	return ibs_run_job(context, &job) != 0;
}

bool ibs_port_is_bridge(const struct ibs_context *context,
			const struct ibs_port_name *name)
{
	const char *device = name->device;
	struct file file;

	/* The vital product data is slow to read. */
	if (ibs_is_nvswitch_bridge(fetch(context, device, "board_id", &file),
				   NULL, 0))
		return true;
	file = (struct file){ device, "device/vpd" };
	ask(context, device, (struct ibs_card_job){ device, read_file, &file });
	return ibs_is_nvswitch_bridge(NULL, file.bytes, file.size);
}

/* Inside a virtual machine, a virtual function has no physfn. */
bool ibs_port_has_planes(const struct ibs_context *context,
			 const struct ibs_port_name *name)
{
	int fd = open_file(name->device, "device/physfn", O_PATH | O_NOFOLLOW);
	char rate[TEXT_SIZE];
	struct file file;

	if (fd >= 0) {
		close(fd);
		return false;
	}

	const char *type = fetch(context, name->device, "hca_type", &file);

	if (!strcmp(type, VIRTUAL_FUNCTION))
		return false;
	snprintf(rate, sizeof(rate), "ports/%d/rate", name->port);
	return !strcmp(type, CONNECTX_8) || !strcmp(type, CONNECTX_9) ||
	       strstr(fetch(context, name->device, rate, &file), "XDR");
}
