#include "source/mad/transport.h"

#include <fcntl.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include "source/selinux.h"

#define ABI_FILE "/sys/class/infiniband_mad/abi_version"
#define NVIDIA_CLASS 0x0a
#define BUFFER_SIZE (sizeof(ib_user_mad_t) + IBS_MAD_SIZE)

const struct ibs_class_def ibs_class_defs[IBS_CLASS_COUNT] = {
	[IBS_CLASS_PERF] = { IB_PERFORMANCE_CLASS, 1, 64, IBS_MAD_SIZE },
	[IBS_CLASS_CONGESTION] = { IB_CC_CLASS, 2, 64, IBS_MAD_SIZE,
				   .optional = true },
	[IBS_CLASS_VENDOR] = { NVIDIA_CLASS, 1, 32, IBS_MAD_SIZE,
			       .optional = true },
	[IBS_CLASS_SA] = { IB_SA_CLASS, 2, 48, 120, .optional = true },
	[IBS_CLASS_SMP] = { IB_SMI_CLASS, 1, 64, 128, .is_smp = true },
	[IBS_CLASS_DIRECTED] = { IB_SMI_DIRECT_CLASS, 1, 64, 128,
				 .is_smp = true },
};

struct umad {
	struct ibs_transport base;
	int gsi_fd, smi_fd; /* the same, unless the port is split in two */
	int last_fd;
	int agents[IBS_CLASS_COUNT];
	alignas(8) uint8_t out[BUFFER_SIZE];
	alignas(8) uint8_t in[BUFFER_SIZE];
};

static int fd_of(const struct umad *umad, enum ibs_mad_class mad_class)
{
	return ibs_class_is_smp(mad_class) ? umad->smi_fd : umad->gsi_fd;
}

static int send_mad(struct ibs_transport *self, enum ibs_mad_class mad_class,
		    const struct ibs_route *route, const uint8_t *mad,
		    int timeout_ms, int retries)
{
	struct umad *umad = (struct umad *)self;

	if (umad->agents[mad_class] < 0)
		return -EOPNOTSUPP;
	umad_set_addr(umad->out, route->lid, (int)route->qp, route->sl,
		      (int)route->qkey);
	umad_set_pkey(umad->out,
		      ibs_class_is_smp(mad_class) ? 0 : self->pkey_index);
	memcpy(umad_get_mad(umad->out), mad, IBS_MAD_SIZE);
	umad->last_fd = fd_of(umad, mad_class);
	return umad_send(umad->last_fd, umad->agents[mad_class], umad->out,
			 IBS_MAD_SIZE, timeout_ms, retries);
}

static int receive_mad(struct ibs_transport *self,
		       struct ibs_datagram *datagram, int wait_ms)
{
	struct umad *umad = (struct umad *)self;
	int fd = umad->last_fd, length = IBS_MAD_SIZE;
	int other = fd == umad->gsi_fd ? umad->smi_fd : umad->gsi_fd;

	if (other != fd && !umad_poll(other, 0))
		fd = other;

	/* With no wait at all, a simulated descriptor would block. */
	int rc = umad_recv(fd, umad->in, &length, IBS_MAX(wait_ms, 1));

	/* A signal shows as -EIO; so does a removed device, or as -EAGAIN. */
	if (rc == -ETIMEDOUT || (rc < 0 && errno == EINTR))
		return -EAGAIN;
	if (rc < 0)
		return -ENODEV;
	*datagram = (struct ibs_datagram){
		.mad = umad_get_mad(umad->in),
		.length = length,
		.expired = umad_status(umad->in) != 0,
	};
	return 0;
}

static void close_umad(struct ibs_transport *self)
{
	struct umad *umad = (struct umad *)self;

	for (int mad_class = 0; mad_class < IBS_CLASS_COUNT; mad_class++)
		if (umad->agents[mad_class] >= 0)
			umad_unregister(fd_of(umad, mad_class),
					umad->agents[mad_class]);
	if (umad->smi_fd >= 0 && umad->smi_fd != umad->gsi_fd)
		umad_close_port(umad->smi_fd);
	if (umad->gsi_fd >= 0)
		umad_close_port(umad->gsi_fd);
	free(umad);
}

/* libibumad would remember a missing module for the life of the process. */
static int check_module(struct ibs_error *err)
{
	int fd = open(ABI_FILE, O_RDONLY | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		return ibs_fail(err, EOPNOTSUPP,
				"the kernel module ib_umad is not loaded: run "
				"modprobe ib_umad");
	if (fd < 0)
		return ibs_fail_errno(err, errno, "cannot read " ABI_FILE);
	close(fd);
	return 0;
}

static int open_port(const struct ibs_port_name *name, struct ibs_error *err)
{
	errno = 0;

	int fd = umad_open_port(name->device, name->port), cause = errno;

	if (fd >= 0) {
		fcntl(fd, F_SETFD, FD_CLOEXEC);
		return fd;
	}
	if (cause == EACCES || cause == EPERM) {
		ibs_error_set(err,
			      "no permission to open the umad device of "
			      "%s:%d: give this user read and write access "
			      "to /dev/infiniband/umad* (ibsweep ships a "
			      "udev rule), or run as root",
			      name->device, name->port);
		ibs_selinux_blame(err, cause, IBS_SELINUX_FABRIC,
				  "open the umad device of %s:%d", name->device,
				  name->port);
		return -EACCES;
	}
	if (cause == ENOENT || fd == -EINVAL)
		return ibs_fail(err, ENODEV,
				"%s:%d has no umad device in /dev/infiniband: "
				"run modprobe ib_umad, or pass that folder "
				"into the container",
				name->device, name->port);
	return ibs_fail_errno(err, cause ? cause : -fd,
			      "cannot open the umad device of %s:%d",
			      name->device, name->port);
}

static int explain_refusal(const struct ibs_port_name *name,
			   const struct ibs_class_def *def, int cause,
			   struct ibs_error *err)
{
	int rc = ibs_fail_errno(err, cause,
				"cannot send management class %#x from %s:%d; "
				"is it a virtual function?",
				def->code, name->device, name->port);

	return ibs_selinux_blame(err, -rc, IBS_SELINUX_FABRIC,
				 "manage the subnet from %s:%d", name->device,
				 name->port);
}

static int attach(struct umad *umad, const struct ibs_local_port *local,
		  struct ibs_error *err)
{
	umad->last_fd = umad->smi_fd = umad->gsi_fd =
		open_port(&local->gsi, err);
	if (umad->gsi_fd >= 0 && ibs_local_port_is_split(local))
		umad->smi_fd = open_port(&local->smi, err);
	if (umad->smi_fd < 0)
		return umad->smi_fd;

	for (int i = 0; i < IBS_CLASS_COUNT; i++) {
		const struct ibs_class_def *def = &ibs_class_defs[i];

		umad->agents[i] = umad_register(fd_of(umad, i), def->code,
						def->version, 0, NULL);
		if (umad->agents[i] < 0 && !def->optional)
			return explain_refusal(&local->gsi, def, errno, err);
	}
	return 0;
}

int ibs_umad_open(const struct ibs_local_port *local,
		  struct ibs_transport **transport, struct ibs_error *err)
{
	int rc = check_module(err);

	if (rc)
		return rc;

	struct umad *umad = calloc(1, sizeof(*umad));

	if (!umad)
		return ibs_fail_memory(err);
	umad->base = (struct ibs_transport){ send_mad, receive_mad, close_umad,
					     local->pkey_index };
	for (int i = 0; i < IBS_CLASS_COUNT; i++)
		umad->agents[i] = -1;
	rc = attach(umad, local, err);
	if (rc)
		close_umad(&umad->base);
	else
		*transport = &umad->base;
	return rc;
}
