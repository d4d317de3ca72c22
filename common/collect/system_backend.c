#include "collect/system_backend.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/mad/transport.h"
#include "source/sysfs/reader.h"

static int64_t clock_ns(void *self, clockid_t clock)
{
	(void)self;
	return ibs_clock_read(clock);
}

static void sleep_ns(void *self, int64_t ns)
{
	(void)self;
	nanosleep(&(struct timespec){ ns / IBS_NS_PER_S, ns % IBS_NS_PER_S },
		  NULL);
}

static int find_port(void *self, const char *wanted,
		     struct ibs_local_port *local, struct ibs_error *err)
{
	(void)self;
	return ibs_local_port_find(wanted, local, err);
}

static int follow_port(void *self, struct ibs_local_port *local,
		       struct ibs_error *err)
{
	(void)self;
	return ibs_local_port_follow(local, err);
}

static int refresh_port(void *self, struct ibs_local_port *local)
{
	(void)self;
	return ibs_local_port_refresh(local);
}

static int open_port(void *self, const struct ibs_local_port *local,
		     struct ibs_transport **transport, struct ibs_error *err)
{
	(void)self;
	return ibs_umad_open(local, transport, err);
}

static int start_task(void *self, void *(*run)(void *data), void *data)
{
	sigset_t all, before;
	pthread_t thread;

	(void)self;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int code = pthread_create(&thread, NULL, run, data);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!code)
		pthread_detach(thread);
	return -code;
}

/* In a group of its own, it misses the signals that are meant for the agent. */
static int spawn(void *self, const char *const *argv, const int fds[3],
		 pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int code = 0;

	(void)self;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&files);
	for (int fd = 0; fd < 3 && !code; fd++)
		code = posix_spawn_file_actions_adddup2(&files, fds[fd], fd);
	if (!code)
		code = posix_spawn(pid, argv[0], &files, &attributes,
				   (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return -code;
}

static bool reap(void *self, pid_t pid, int *status)
{
	(void)self;
	return waitpid(pid, status, WNOHANG) != 0;
}

static void kill_group(void *self, pid_t pid)
{
	(void)self;
	kill(-pid, SIGKILL);
}

static const struct ibs_child_ops children = { spawn, reap, kill_group };

static void boot_id(void *self, char id[IBS_BOOT_ID_SIZE])
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, id, IBS_BOOT_ID_SIZE - 1);

	(void)self;
	id[length == IBS_BOOT_ID_SIZE - 1 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

const struct ibs_backend ibs_system_backend = {
	.clock_ns = clock_ns,
	.sleep_ns = sleep_ns,
	.find_port = find_port,
	.follow_port = follow_port,
	.refresh_port = refresh_port,
	.open_port = open_port,
	.run_job = ibs_reader_run,
	.end_jobs = ibs_reader_end_all,
	.start_task = start_task,
	.children = &children,
	.boot_id = boot_id,
};
