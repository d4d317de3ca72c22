#include "sleeper.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"

/* A poll() that took no longer than this found its work waiting. */
#define NO_SLEEP_NS 100000

/* Unlike the time-out of poll(), a timerfd has no slack. */
int ibs_sleeper_open(struct ibs_sleeper *self, struct ibs_error *err)
{
	*self = (struct ibs_sleeper){
		.schedstat_fd = open("/proc/thread-self/schedstat",
				     O_RDONLY | O_CLOEXEC),
		.woke_ns = ibs_now_ns(),
	};
	self->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	return self->timer_fd < 0 ?
		       ibs_fail_errno(err, errno, "cannot make a timer") :
		       0;
}

/* All the time that this thread has waited for a CPU: the second number. */
static int64_t run_delay_ns(const struct ibs_sleeper *self)
{
	char text[64] = "";
	const char *blank =
		pread(self->schedstat_fd, text, sizeof(text) - 1, 0) > 0 ?
			strchr(text, ' ') :
			NULL;

	return blank ? strtoll(blank, NULL, 10) : 0;
}

void ibs_sleeper_sleep(struct ibs_sleeper *self, struct pollfd *fds,
		       unsigned count, int64_t until_ns, bool careful)
{
	struct itimerspec when = { .it_value = { until_ns / IBS_NS_PER_S,
						 until_ns % IBS_NS_PER_S } };

	if (until_ns != self->armed_ns)
		timerfd_settime(self->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
	self->armed_ns = until_ns;
	fds[0] = (struct pollfd){ self->timer_fd, POLLIN };

	int64_t before_ns = careful ? run_delay_ns(self) : 0;
	int64_t slept_ns = ibs_now_ns();

	poll(fds, count, -1);

	int64_t now_ns = ibs_now_ns();
	int64_t queued_ns = careful ? run_delay_ns(self) - before_ns : 0;

	self->unseen_ns = now_ns - slept_ns - queued_ns < NO_SLEEP_NS ?
				  now_ns - self->woke_ns :
				  IBS_MAX(queued_ns, 0);
	self->woke_ns = now_ns;
	/*
	 * The run queue knows nothing of a hypervisor, a cgroup's quota or a
	 * deep sleep. What they do to a timer, they also do to a packet.
	 */
	if (now_ns >= until_ns)
		self->late_ns = now_ns - IBS_MAX(until_ns, slept_ns);
}

struct ibs_stamp ibs_sleeper_stamp(const struct ibs_sleeper *self)
{
	int64_t now_ns = ibs_now_ns();

	return (struct ibs_stamp){
		.host_ns = now_ns,
		.doubt_ns = IBS_MAX(self->unseen_ns, self->late_ns) + now_ns -
			    self->woke_ns,
	};
}
