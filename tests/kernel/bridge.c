/* bridge NAME: plays the card NAME of simhca.c until SIGTERM, by passing its
 * MADs to ibsim one at a time. Runs under libumad2sim, as the node SIM_HOST. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include "simhca.h"

#define WAIT_MS 1000
#define PERMISSIVE_LID 0xffff
#define SOUND_BYTES 224 /* ibsim's replies are junk from here on */

static int agent_for(int port, const struct umad_hdr *mad)
{
	static int agents[256]; /* each id plus one */
	int *agent = &agents[mad->mgmt_class];

	if (*agent <= 0)
		*agent = 1 + umad_register(port, mad->mgmt_class,
					   mad->class_version, 0, NULL);
	return *agent - 1;
}

/* Replaces the request in @message by its reply, if there is one. */
static bool exchange(int port, struct simhca_message *message)
{
	static uint32_t serial;
	uint64_t buffer[(sizeof(ib_user_mad_t) + SIMHCA_MAD_SIZE) / 8] = { 0 };
	struct umad_smp *smp = umad_get_mad(buffer);

	memcpy(smp, message->mad, SIMHCA_MAD_SIZE);

	bool directed = smp->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
	int agent = agent_for(port, umad_get_mad(buffer)), length;
	__be64 tid = smp->tid;

	/* ibsim writes in the upper half, where the kernel keeps its agent. */
	smp->tid = htobe64(++serial);
	/* The kernel has taken the first hop, and ibsim takes it again. */
	if (directed)
		smp->hop_ptr = 0;
	if (directed && message->ticket)
		message->lid = PERMISSIVE_LID;
	umad_set_addr(buffer, message->lid, message->qp, 0, UMAD_QKEY);
	if (umad_send(port, agent, buffer, SIMHCA_MAD_SIZE, WAIT_MS, 0) < 0)
		return false;
	do {
		length = SIMHCA_MAD_SIZE;
		if (umad_recv(port, buffer, &length, WAIT_MS) < 0)
			return false;
	} while ((uint32_t)be64toh(smp->tid) != serial);
	/* ibsim reports a time-out at once; a cable just stays silent. */
	if (umad_status(buffer))
		return false;

	smp->tid = tid;
	/* The kernel takes the last hop too. */
	if (directed)
		smp->hop_ptr = smp->hop_cnt ? 1 : 0;
	memset(message->mad, 0, SIMHCA_MAD_SIZE);
	memcpy(message->mad, smp, SOUND_BYTES);
	return true;
}

static void interrupt(int number)
{
	(void)number;
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = interrupt };
	struct simhca_message message;
	sigset_t term, waiting;

	if (argc != 2)
		errx(2, "usage: bridge NAME");
	/* Leaving in mid-exchange would hang, or keep one of ibsim's slots. */
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, &waiting);
	sigaction(SIGTERM, &action, NULL);

	int port = umad_open_port(NULL, 0);
	int card = open("/dev/simhca", O_RDWR);

	if (port < 0)
		errx(1, "cannot reach ibsim");
	if (card < 0 || write(card, argv[1], strlen(argv[1])) < 0)
		err(1, "cannot add the card %s", argv[1]);
	for (;;) {
		struct pollfd request = { .fd = card, .events = POLLIN };

		if (ppoll(&request, 1, NULL, &waiting) < 0)
			return errno != EINTR;
		if (read(card, &message, sizeof(message)) < 0)
			err(1, "cannot read a request");
		message.failed = !exchange(port, &message);
		if (write(card, &message, sizeof(message)) < 0)
			err(1, "cannot write a reply");
	}
}
