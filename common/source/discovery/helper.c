#include "source/discovery/helper.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/discovery/graph_stream.h"

/* How long one may take to finish by itself at close, and to die. */
#define PATIENCE_MS 120

/* A file and not a pipe, so that the helper never waits for the next sweep. */
static int create_output(const char *name)
{
	int fd = memfd_create(name, MFD_CLOEXEC);

	if (fd >= 0 && fd <= STDERR_FILENO) {
		int low = fd;

		fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close(low);
	}
	return fd;
}

static void close_outputs(struct ibs_helper *helper)
{
	if (helper->graph_fd >= 0)
		close(helper->graph_fd);
	if (helper->log_fd >= 0)
		close(helper->log_fd);
	helper->active = false;
}

/* In a group of its own, it misses the signals that are meant for the agent. */
static int spawn(struct ibs_helper *helper, const char *const *argv)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&files);

	int code = posix_spawn_file_actions_adddup2(&files, helper->graph_fd,
						    STDOUT_FILENO);

	if (!code)
		code = posix_spawn_file_actions_adddup2(&files, helper->log_fd,
							STDERR_FILENO);
	if (!code)
		code = posix_spawn_file_actions_addopen(
			&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (!code)
		code = posix_spawn(&helper->pid, argv[0], &files, &attributes,
				   (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return code;
}

/* Another plugin may reap it first; then @status stays as it is. */
static bool has_gone(struct ibs_helper *helper, int *status)
{
	if (helper->pid && waitpid(helper->pid, status, WNOHANG))
		helper->pid = 0;
	return !helper->pid;
}

static bool goes_soon(struct ibs_helper *helper)
{
	int64_t until_ns = ibs_now_ns() + PATIENCE_MS * IBS_NS_PER_MS;

	while (!has_gone(helper, NULL) && ibs_now_ns() < until_ns)
		usleep(1000);
	return !helper->pid;
}

/* An unreaped child keeps its id, so this cannot hit another process. */
static void kill_helper(struct ibs_helper *helper)
{
	if (!has_gone(helper, NULL))
		kill(-helper->pid, SIGKILL);
	goes_soon(helper);
}

int ibs_helper_start(struct ibs_helper *helper,
		     const struct ibs_options *options,
		     const struct ibs_port_name *port, struct ibs_error *err)
{
	char path[PATH_MAX], numbers[4][16];
	const char *const argv[] = {
		path,	    port->device, numbers[0],	      numbers[1],
		numbers[2], numbers[3],	  options->mkey_file, NULL
	};

	if (!has_gone(helper, NULL))
		return ibs_fail(err, EBUSY,
				"the last discovery helper is stuck in the "
				"kernel: look for driver errors in dmesg");
	if (ibs_helper_locate(path, err))
		return -ENOENT;
	snprintf(numbers[0], sizeof(numbers[0]), "%d", port->port);
	snprintf(numbers[1], sizeof(numbers[1]), "%ld",
		 lround(options->mad_timeout_s * 1000));
	snprintf(numbers[2], sizeof(numbers[2]), "%d",
		 options->mad_retries + 1);
	snprintf(numbers[3], sizeof(numbers[3]), "%d", options->smp_window);

	helper->graph_fd = create_output("ibsweep-graph");
	helper->log_fd =
		helper->graph_fd < 0 ? -1 : create_output("ibsweep-log");

	int code = helper->log_fd < 0 ? errno : spawn(helper, argv);

	if (code) {
		helper->pid = 0;
		close_outputs(helper);
		return ibs_fail_errno(err, code, "cannot start %s", path);
	}
	helper->active = true;
	helper->started_ns = ibs_now_ns();
	helper->deadline_ns =
		helper->started_ns + ibs_ns(options->discovery_timeout_s);
	return 0;
}

/* The helper's own complaint is its last line; the library's come before. */
static const char *last_words(int fd, char *text, size_t size)
{
	off_t end = lseek(fd, 0, SEEK_END), room = (off_t)size - 1;
	ssize_t length = pread(fd, text, size - 1, end > room ? end - room : 0);

	while (length > 0 && text[length - 1] == '\n')
		length--;
	text[IBS_MAX(length, 0)] = '\0';

	const char *line = strrchr(text, '\n');

	return line ? line + 1 : text;
}

static int read_result(struct ibs_helper *helper, int status,
		       struct ibs_graph **graph, struct ibs_error *err)
{
	if (WIFSIGNALED(status))
		return ibs_fail(err, EIO,
				"the discovery helper died of signal %d",
				WTERMSIG(status));

	FILE *stream = fdopen(helper->graph_fd, "r");
	struct ibs_error why;
	char log[400];

	if (!stream)
		return ibs_fail_memory(err);
	helper->graph_fd = -1;
	rewind(stream);

	int rc = ibs_graph_read(stream, graph, &why);

	fclose(stream);
	if (!rc)
		return 0;

	const char *said = last_words(helper->log_fd, log, sizeof(log));

	return ibs_fail(err, -rc, "the discovery helper failed: %s",
			*said && rc == -EBADMSG ? said : why.text);
}

/*
 * We may look long after it has ended, but its graph or its complaint is dated.
 * One that died without either may have walked the whole fabric until now.
 */
static int64_t running_time_ns(const struct ibs_helper *helper, int status)
{
	int64_t most_ns = ibs_now_ns() - helper->started_ns;
	bool complained = WIFEXITED(status) && WEXITSTATUS(status);
	struct stat output;

	if (fstat(complained ? helper->log_fd : helper->graph_fd, &output) ||
	    !output.st_size)
		return most_ns;

	int64_t took_ns = output.st_mtim.tv_sec * IBS_NS_PER_S +
			  output.st_mtim.tv_nsec - ibs_epoch_offset_ns() -
			  helper->started_ns;

	return took_ns < 0 ? 0 : IBS_MIN(took_ns, most_ns);
}

int ibs_helper_collect(struct ibs_helper *helper, struct ibs_graph **graph,
		       int64_t *took_ns, struct ibs_error *err)
{
	int status = 0, rc;

	if (has_gone(helper, &status)) {
		*took_ns = running_time_ns(helper, status);
		rc = read_result(helper, status, graph, err);
	} else if (ibs_now_ns() < helper->deadline_ns) {
		return -EAGAIN;
	} else {
		kill_helper(helper);
		*took_ns = helper->deadline_ns - helper->started_ns;
		rc = ibs_fail(
			err, ETIMEDOUT,
			"the discovery helper took more than %g s and was "
			"stopped; raise discovery-timeout if the fabric "
			"needs longer",
			ibs_seconds(helper->deadline_ns - helper->started_ns));
	}
	close_outputs(helper);
	return rc;
}

void ibs_helper_stop(struct ibs_helper *helper)
{
	if (!goes_soon(helper))
		kill_helper(helper);
	if (helper->active)
		close_outputs(helper);
}
