/* ibsweep-probe: answers latency probes, and sends them for an agent. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "options/argv.h"
#include "options/help.h"
#include "planner.h"
#include "rdma.h"
#include "source/latency/news_line.h"

#define NAME "ibsweep-probe"
#define TICK_NS (250 * IBS_NS_PER_MS)
#define SCAN_NS (5 * IBS_NS_PER_S)
#define ROSTER_NS (60 * IBS_NS_PER_S)

struct helper {
	struct ibs_options options;
	bool respond, help, version;
	int agent, gap_us;

	struct ibs_hooks hooks;
	struct ibs_network network;
	struct ibs_sleeper sleeper;
	struct ibs_rdma rdma;
	struct ibs_responder responder;
	struct ibs_prober prober;
	struct ibs_planner planner;
	struct ibs_peer_plan *plan;
	int64_t tick_ns, scanned_ns, roster_ns;
};

#define OWN(name, type, member) \
	IBS_OWN_OPTION(name, type, struct helper, member)

static const struct ibs_option public_options[] = {
	{ OWN("respond", FLAG, respond),
	  .help = "Answer probes until it is stopped." },
	{ OWN("include", LIST, options.include), "PATTERN", NULL,
	  "Use only the ports whose DEVICE:PORT, or DEVICE, matches a shell "
	  "pattern." },
	{ OWN("exclude", LIST, options.exclude), "PATTERN", NULL,
	  "Skip the ports that match, even if they are included." },
	{ OWN("help", FLAG, help), .help = "Show this help.", .letter = 'h',
	  .final = true },
	{ OWN("version", FLAG, version), .help = "Show the version.",
	  .final = true },
	{ NULL },
};

/* collect/latency_watch.c gives these. */
static const struct ibs_option private_options[] = {
	{ OWN("agent", INTEGER, agent), .min = 1, .max = INT32_MAX },
	{ OWN("peers", TEXT, options.latency_peers) },
	{ OWN("peer", LIST, options.latency_targets) },
	{ OWN("sample", INTEGER, options.latency_sample), .min = 1,
	  .max = IBS_MAX_PEERS_PER_PORT },
	{ OWN("gap-us", INTEGER, gap_us), .min = 1000, .max = 1e6 },
	{ OWN("service-level", INTEGER, options.latency_service_level),
	  .max = 15,
	  .given = offsetof(struct helper,
			    options.latency_service_level_given) },
	{ NULL },
};

static int64_t now_ns(void *self)
{
	(void)self;
	return ibs_now_ns();
}

static void tell(void *self, const struct ibs_probe_news *news)
{
	(void)self;
	ibs_news_write(stdout, news);
}

static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	const struct helper *self = context;
	struct ibs_probe_news news = { IBS_PROBE_NOTE, ibs_now_ns(),
				       .level = level };

	snprintf(news.text, sizeof(news.text), "%s", line);
	if (self->agent)
		tell(NULL, &news);
	else
		fprintf(stderr, NAME ": %s\n", line);
}

/* The output is a file in memory, which must not grow if nobody reads it. */
static void report(struct helper *self, int64_t at_ns)
{
	const struct ibs_rdma *rdma = &self->rdma;
	bool renews = at_ns - self->roster_ns >= ROSTER_NS;

	if (self->plan && (self->prober.changed || renews)) {
		ibs_prober_tell_roster(&self->prober, self->plan,
				       rdma->stations, rdma->station_count);
		self->prober.changed = false;
	}
	tell(NULL, &(struct ibs_probe_news){ IBS_PROBE_ALIVE, at_ns });
	if (fflush(stdout) || getppid() != self->agent)
		_exit(EXIT_FAILURE);
	if (!renews)
		return;

	off_t stale = lseek(STDOUT_FILENO, 0, SEEK_CUR) - IBS_NEWS_BACKLOG;

	if (stale > 0)
		fallocate(STDOUT_FILENO,
			  FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, stale);
	self->roster_ns = at_ns;
}

static void do_chores(struct helper *self, int64_t at_ns)
{
	struct ibs_rdma *rdma = &self->rdma;
	bool probes = ibs_measures_latency(&self->options), changed = false;
	bool urgent = rdma->stirred;

	for (uint32_t i = 0; i < rdma->station_count; i++)
		urgent |= ibs_queue_of(rdma->stations[i])->broken;
	if (at_ns - self->scanned_ns >= (urgent ? IBS_NS_PER_S : SCAN_NS)) {
		self->scanned_ns = at_ns;
		changed = ibs_rdma_scan(rdma);
		ibs_responder_forget(&self->responder, NULL, at_ns);
		if (probes)
			ibs_planner_set_locals(&self->planner, &rdma->locals);
	}

	struct ibs_peer_plan *plan =
		probes ? ibs_planner_take(&self->planner, &self->hooks) : NULL;

	if (plan) {
		free(self->plan);
		self->plan = plan;
	}
	if (self->plan && (plan || changed))
		ibs_prober_follow(&self->prober, self->plan, rdma->stations,
				  rdma->station_count);
	if (self->agent)
		report(self, at_ns);
}

static void await_events(struct helper *self, int64_t until_ns)
{
	struct ibs_rdma *rdma = &self->rdma;
	struct pollfd fds[2 + IBS_MAX_STATIONS + IBS_MAX_CARDS];
	struct pollfd *queues = fds + 2, *cards = queues + rdma->station_count;
	bool by_software = false;

	fds[1] = (struct pollfd){ rdma->channel ? rdma->channel->fd : -1,
				  POLLIN };
	for (uint32_t i = 0; i < rdma->station_count; i++) {
		const struct ibs_queue *queue = ibs_queue_of(rdma->stations[i]);

		queues[i] = (struct pollfd){ queue->broken ? -1 :
							     queue->channel->fd,
					     POLLIN };
		by_software |= !queue->station.clock_khz;
	}
	for (uint32_t i = 0; i < rdma->card_count; i++)
		cards[i] = (struct pollfd){ rdma->cards[i]->verbs->async_fd,
					    POLLIN };
	ibs_sleeper_sleep(&self->sleeper, fds,
			  2 + rdma->station_count + rdma->card_count, until_ns,
			  by_software);
	for (uint32_t i = 0; i < rdma->station_count; i++)
		if (queues[i].revents)
			ibs_queue_drain(ibs_queue_of(rdma->stations[i]),
					&self->sleeper, &self->prober,
					&self->responder);
	for (uint32_t i = 0; i < rdma->card_count; i++)
		if (cards[i].revents)
			ibs_rdma_hear_card(rdma, rdma->cards[i]->verbs);
	if (fds[1].revents)
		ibs_rdma_hear_channel(rdma);
}

static int set_up(struct helper *self, struct ibs_error *err)
{
	struct ibs_prober *prober = &self->prober;

	self->hooks = (struct ibs_hooks){ log_line, .context = self };
	self->network = (struct ibs_network){
		now_ns,
		ibs_queue_send,
		ibs_queue_way_back,
		ibs_way_release,
		ibs_rdma_look_up,
		ibs_rdma_end_look_up,
		tell,
		&self->rdma,
	};
	self->rdma = (struct ibs_rdma){ &self->options, &self->hooks, prober,
					&self->responder, self->respond };
	self->options.in_command = !self->respond;
	self->responder.network = prober->network = &self->network;
	prober->rate = 1e6 / self->gap_us;
	if (getrandom(&prober->first, sizeof(prober->first), 0) < 0 ||
	    getrandom(prober->dice, sizeof(prober->dice), 0) < 0)
		return ibs_fail_errno(err, errno, "cannot get random numbers");
	if (ibs_sleeper_open(&self->sleeper, err))
		return -EIO;
	ibs_rdma_scan(&self->rdma);
	self->scanned_ns = ibs_now_ns();
	if (!ibs_measures_latency(&self->options))
		return 0;
	return ibs_planner_start(&self->planner, &self->options,
				 &self->rdma.locals, err);
}

/* Chores come first, so that they do not hold up the answer to a new probe. */
static void serve(struct helper *self)
{
	while (!self->rdma.must_leave) {
		int64_t at_ns = ibs_now_ns();

		if (at_ns >= self->tick_ns) {
			do_chores(self, at_ns);
			self->tick_ns = at_ns + TICK_NS;
		}

		int64_t due_ns = ibs_prober_run(&self->prober);

		await_events(self, IBS_MIN(due_ns, self->tick_ns));
	}
}

static void print_usage(FILE *to)
{
	fputs("Usage: " NAME " --respond [OPTION]...\n"
	      "Answer the latency probes of ibsweep on a host that runs no "
	      "agent.\n\n",
	      to);
	ibs_options_write_help(to, public_options);
}

int main(int argc, char **argv)
{
	static struct helper self;
	const struct ibs_option_set sets[] = { { public_options, &self },
					       { private_options, &self },
					       { NULL } };
	struct ibs_error err;

	self.options.latency_sample = 1;
	self.gap_us = 1000000;
	if (ibs_argv_parse(sets, argv + (argc > 0), NULL, &err)) {
		fprintf(stderr, NAME ": %s\n", err.text);
		return 2;
	}
	if (self.version)
		return puts(NAME " " IBS_VERSION) < 0;
	if (self.help || !(self.respond || self.agent)) {
		print_usage(self.help ? stdout : stderr);
		return self.help ? 0 : 2;
	}
	if (self.agent)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, NAME);
#ifdef SYS_close_range
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
#endif
	if (!set_up(&self, &err)) {
		serve(&self);
		/* A driver that is being unloaded waits for us to let go. */
		ibs_log(&self.hooks, IBS_LOG_INFO,
			"a card has changed, so the latency probe starts anew");
		fflush(stdout);
		execv("/proc/self/exe", argv);
		ibs_fail_errno(&err, errno, "cannot start anew");
	}
	fprintf(stderr, "%s\n", err.text);
	return EXIT_FAILURE;
}
