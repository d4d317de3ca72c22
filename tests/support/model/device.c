#include "device.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "uplink.h"
#include "wire.h"

enum {
	MAX_FD = 1024,
	MAX_AGENTS = 32,
	SHORTEST_WRITE = 36
};

/* How soon a sleeper notices that its device is gone. */
#define LONGEST_NAP_NS UINT64_C(5000000)

struct agent {
	bool registered;
	uint8_t class;
	uint32_t tid_high;
};

struct device {
	bool open;
	int umad_number;
	uint64_t generation;
	struct agent agents[MAX_AGENTS];
	struct mailbox mailbox;
};

static struct device *_Atomic by_fd[MAX_FD];
static struct device devices[16];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* umad2sim crashes when it is torn down with MADs in flight. */
static void drain_at_exit(void)
{
	uint64_t deadline_ns = now_ns() + 2000000000;

	pthread_mutex_lock(&lock);
	wire_abandon(NULL);
	while (wire_awaits_ibsim() && now_ns() < deadline_ns) {
		uplink_wait();
		wire_advance();
	}
	pthread_mutex_unlock(&lock);
}

static void start(void)
{
	uplink_connect();
	(void)atexit(drain_at_exit);
	/* The default slack would add 50 us to every modelled delay. */
	prctl(PR_SET_TIMERSLACK, 1UL);
}

void device_open(int fd, int umad_number)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct device *device = devices;

	pthread_once(&once, start);
	pthread_mutex_lock(&lock);
	while (device->open)
		if (++device == devices + sizeof(devices) / sizeof(*devices))
			die("too many umad devices are open");
	if (fd >= MAX_FD)
		die("too many files are open");
	*device = (struct device){ .open = true,
				   .umad_number = umad_number,
				   .generation = world->device_generation };
	TAILQ_INIT(&device->mailbox.ready);
	by_fd[fd] = device;
	pthread_mutex_unlock(&lock);
}

struct device *device_find(int fd)
{
	return fd >= 0 && fd < MAX_FD ? by_fd[fd] : NULL;
}

void device_close(struct device *device)
{
	pthread_mutex_lock(&lock);
	wire_abandon(&device->mailbox);
	for (int fd = 0; fd < MAX_FD; fd++)
		if (by_fd[fd] == device)
			by_fd[fd] = NULL;
	device->open = false;
	pthread_mutex_unlock(&lock);
}

static bool is_dead(const struct device *device)
{
	return device->generation != world->device_generation;
}

static int add_agent(struct device *device, struct ib_user_mad_reg_req *wish)
{
	static uint32_t agents_ever;
	unsigned needed = wish->qpn == 0 ? PORT_SMI : PORT_GSI;
	uint32_t id = 0;

	if (is_dead(device))
		return -EPIPE;
	if (!(world->umad_flags[device->umad_number] & needed))
		return -EPROTONOSUPPORT;
	if (needed == PORT_SMI &&
	    world->umad_flags[device->umad_number] & PORT_SMI_DENIED)
		return -EACCES;
	while (device->agents[id].registered)
		if (++id == MAX_AGENTS)
			return -ENOMEM;
	device->agents[id] = (struct agent){ true, wish->mgmt_class,
					     0x00c0ffee + agents_ever++ };
	wish->id = id;
	if (wish->method_mask[0])
		wire_listen(&device->mailbox, wish->mgmt_class, id);
	return 0;
}

static int remove_agent(struct device *device, uint32_t id)
{
	if (id >= MAX_AGENTS || !device->agents[id].registered)
		return -EINVAL;
	device->agents[id].registered = false;
	return 0;
}

int device_ioctl(struct device *device, unsigned long command, void *argument)
{
	int result = -ENOTTY;

	pthread_mutex_lock(&lock);
	if (command == IB_USER_MAD_ENABLE_PKEY)
		result = 0;
	else if (command == IB_USER_MAD_REGISTER_AGENT)
		result = add_agent(device, argument);
	else if (command == IB_USER_MAD_UNREGISTER_AGENT)
		result = remove_agent(device, *(uint32_t *)argument);
	pthread_mutex_unlock(&lock);
	return result;
}

/* What can be told before the MAD leaves; its receiver checks the keys. */
static bool is_well_addressed(const struct agent *agent,
			      const struct packet *packet)
{
	const struct ib_user_mad_hdr *to = &packet->header;
	unsigned class = packet->mad[MAD_CLASS];

	if (class != agent->class || packet->mad[0] != 1)
		return false;
	if (is_smp_class(class))
		return to->qpn == 0 &&
		       (class == CLASS_DR) == (ntohs(to->lid) == 0xffff);
	return to->qpn != 0 && to->pkey_index < 64 &&
	       world->pkey_indexes >> to->pkey_index & 1;
}

static int send_packet(struct device *device, struct packet *packet)
{
	uint8_t *mad = packet->mad;
	uint32_t id = packet->header.id;

	if (is_dead(device))
		return -EIO;
	if (id >= MAX_AGENTS || !device->agents[id].registered)
		return -EINVAL;
	if (mad[MAD_METHOD] & METHOD_RESPONSE ||
	    mad[MAD_METHOD] == METHOD_REPRESS) {
		uplink_send(packet);
		return 0;
	}
	/* A directed route must leave by the port that was opened. */
	if (mad[MAD_CLASS] == CLASS_DR && mad[MAD_HOP_COUNT] &&
	    mad[MAD_PATH + 1] != 1)
		return -EINVAL;
	put_be(mad + MAD_TID_HIGH, 4, device->agents[id].tid_high);

	bool doomed =
		!(world->umad_flags[device->umad_number] & PORT_ON_FABRIC) ||
		!is_well_addressed(&device->agents[id], packet);

	world->stats.misaddressed += doomed;
	return wire_send(&device->mailbox, packet, doomed);
}

int device_write(struct device *device, const void *buffer, size_t size)
{
	struct packet packet = { 0 };

	if (size < sizeof(packet.header) + SHORTEST_WRITE)
		return -EINVAL;
	memcpy(&packet, buffer, size < sizeof(packet) ? size : sizeof(packet));
	pthread_mutex_lock(&lock);

	int result = send_packet(device, &packet);

	pthread_mutex_unlock(&lock);
	return result < 0 ? result : (int)size;
}

static int take_packet(struct device *device, void *buffer, size_t size)
{
	if (is_dead(device))
		return -EIO;

	const struct packet *packet = wire_peek(&device->mailbox);

	if (!packet)
		return -EAGAIN;

	uint32_t length = packet->header.length;

	if (size < length)
		return -EINVAL;
	memcpy(buffer, packet, length);
	wire_pop(&device->mailbox);
	return (int)length;
}

int device_read(struct device *device, void *buffer, size_t size)
{
	pthread_mutex_lock(&lock);

	int result = take_packet(device, buffer, size);

	pthread_mutex_unlock(&lock);
	return result;
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* Waits, unlocked, until something may have happened. */
static int nap(const struct device *device, uint64_t deadline_ns)
{
	uint64_t now = now_ns();
	uint64_t until_ns = least(wire_next_due_ns(), deadline_ns);
	/* umad2sim's wait is in milliseconds, and no signal ends it. */
	bool on_ibsim = wire_awaits_ibsim() ||
			(device->mailbox.listens && until_ns > now + 1000000);
	int result = 0;

	until_ns = least(until_ns, now + LONGEST_NAP_NS);
	pthread_mutex_unlock(&lock);
	if (on_ibsim) {
		uplink_wait();
	} else {
		struct timespec at = { (time_t)(until_ns / 1000000000),
				       (long)(until_ns % 1000000000) };

		result = -clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at,
					  NULL);
	}
	pthread_mutex_lock(&lock);
	return result;
}

int device_poll(struct device *device, int timeout_ms)
{
	uint64_t deadline_ns =
		timeout_ms < 0 ? UINT64_MAX :
				 now_ns() + (uint64_t)timeout_ms * 1000000;
	int result = 0;

	pthread_mutex_lock(&lock);
	while (result == 0) {
		if (!device->open || is_dead(device))
			result = POLLERR;
		else if (wire_peek(&device->mailbox))
			result = POLLIN;
		else if (now_ns() >= deadline_ns)
			break;
		else
			result = nap(device, deadline_ns);
	}
	pthread_mutex_unlock(&lock);
	return result;
}
