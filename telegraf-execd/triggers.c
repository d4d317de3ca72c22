#include "triggers.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

/* Time for a last sweep after end of input; we must exit within a second. */
#define GRACE_NS (600 * IBS_NS_PER_MS)
#define NEVER INT64_MAX

int ibs_triggers_open(struct ibs_triggers *triggers, struct ibs_error *err)
{
	static const int taken[] = { SIGHUP, SIGUSR1, SIGUSR2, SIGTERM,
				     SIGINT };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(taken); i++)
		sigaddset(&set, taken[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);

	*triggers = (struct ibs_triggers){
		.input_fd = -1,
		.signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK),
		.due_ns = NEVER,
		.exit_ns = NEVER,
	};
	if (triggers->signal_fd < 0)
		return ibs_fail_errno(err, errno,
				      "cannot set up signal handling");
	return 0;
}

static bool has_writer(int fd)
{
	struct stat info;

	return !fstat(fd, &info) &&
	       (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode));
}

void ibs_triggers_listen(struct ibs_triggers *triggers, double interval_s)
{
	/* A service's input is /dev/null, whose end is no request to exit. */
	if (interval_s == 0 || has_writer(STDIN_FILENO))
		triggers->input_fd = STDIN_FILENO;
	if (interval_s != 0) {
		triggers->interval_ns = ibs_ns(interval_s);
		triggers->due_ns = ibs_now_ns();
	}
}

static void read_signals(struct ibs_triggers *triggers)
{
	struct signalfd_siginfo got[8];
	ssize_t size = read(triggers->signal_fd, got, sizeof(got));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*got); i++) {
		if (got[i].ssi_signo == SIGTERM || got[i].ssi_signo == SIGINT)
			triggers->exit_ns = 0;
		else
			triggers->pending = true;
	}
}

static void read_input(struct ibs_triggers *triggers)
{
	char text[65536]; /* a whole pipe, so that its end shows next time */
	ssize_t length = read(triggers->input_fd, text, sizeof(text));

	if (length > 0) {
		if (memchr(text, '\n', (size_t)length))
			triggers->pending = true;
	} else if (!length || (errno != EINTR && errno != EAGAIN)) {
		int64_t exit_ns = ibs_now_ns() + GRACE_NS;

		triggers->input_fd = -1;
		triggers->exit_ns = IBS_MIN(triggers->exit_ns, exit_ns);
	}
}

/* Waits for one event until @until_ns. Returns whether @fd is writable. */
static bool attend(struct ibs_triggers *triggers, int fd, int64_t until_ns)
{
	struct pollfd fds[] = {
		{ .fd = triggers->signal_fd, .events = POLLIN },
		{ .fd = triggers->input_fd, .events = POLLIN },
		{ .fd = fd, .events = POLLOUT },
	};
	int timeout_ms = -1;

	if (until_ns != NEVER) {
		int64_t left_ns = until_ns - ibs_now_ns() + IBS_NS_PER_MS - 1;

		timeout_ms = (int)IBS_MAX(left_ns / IBS_NS_PER_MS, 0);
	}
	if (poll(fds, IBS_ARRAY_SIZE(fds), timeout_ms) <= 0)
		return false;
	if (fds[0].revents)
		read_signals(triggers);
	if (fds[1].revents)
		read_input(triggers);
	return fds[2].revents != 0;
}

/* Ticks missed during a slow sweep are dropped; later ones stay on schedule. */
static void tick(struct ibs_triggers *triggers)
{
	int64_t late_ns = ibs_now_ns() - triggers->due_ns;

	if (late_ns < 0)
		return;
	triggers->pending = true;
	triggers->due_ns +=
		(late_ns / triggers->interval_ns + 1) * triggers->interval_ns;
}

bool ibs_triggers_next(struct ibs_triggers *triggers)
{
	while (!ibs_triggers_stop(triggers)) {
		tick(triggers);
		if (triggers->pending) {
			triggers->pending = false;
			return true;
		}
		if (triggers->exit_ns != NEVER)
			break;
		attend(triggers, -1, triggers->due_ns);
	}
	return false;
}

bool ibs_triggers_stop(struct ibs_triggers *triggers)
{
	attend(triggers, -1, 0);
	return ibs_now_ns() >= triggers->exit_ns;
}

bool ibs_triggers_await_room(struct ibs_triggers *triggers, int fd)
{
	while (!attend(triggers, fd, triggers->exit_ns))
		if (ibs_now_ns() >= triggers->exit_ns)
			return false;
	return true;
}
