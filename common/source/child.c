#include "source/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/selinux.h"

/* How long one may take to finish by itself at close, and to die. */
#define PATIENCE_MS 120
/* As a wait status, this is neither an exit nor a death by signal. */
#define UNKNOWN_STATUS (-1)

/* The agent may have closed its own standard streams: avoid their numbers. */
static int create_stream(const char *text)
{
	int low = memfd_create("ibsweep", MFD_CLOEXEC);

	if (low < 0)
		return -errno;

	int fd = pwrite(low, text, strlen(text), 0) < 0 ?
			 -1 :
			 fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int rc = fd < 0 ? -errno : fd;

	close(low);
	return rc;
}

static void close_outputs(struct ibs_child *child)
{
	if (child->output_fd >= 0)
		close(child->output_fd);
	if (child->log_fd >= 0)
		close(child->log_fd);
	child->active = false;
}

static bool has_gone(struct ibs_child *child, int *status)
{
	const struct ibs_backend *backend = child->context->backend;

	if (child->pid &&
	    backend->children->reap(backend->self, child->pid, status))
		child->pid = 0;
	return !child->pid;
}

static bool goes_soon(struct ibs_child *child)
{
	int64_t until_ns =
		ibs_time_ns(child->context) + PATIENCE_MS * IBS_NS_PER_MS;
	int status;

	while (!has_gone(child, &status) &&
	       ibs_time_ns(child->context) < until_ns)
		ibs_sleep_ms(child->context, 1);
	return !child->pid;
}

/* An unreaped child keeps its id, so this cannot hit another process. */
static void kill_child(struct ibs_child *child)
{
	const struct ibs_backend *backend = child->context->backend;
	int status;

	if (!has_gone(child, &status))
		backend->children->kill(backend->self, child->pid);
	goes_soon(child);
}

int ibs_child_start(struct ibs_child *child, const char *const *argv,
		    const char *input, double timeout_s, struct ibs_error *err)
{
	const struct ibs_backend *backend = child->context->backend;
	int status;

	if (!has_gone(child, &status))
		return ibs_fail(err, EBUSY,
				"the last %s is stuck in the kernel: look for "
				"driver errors in dmesg",
				child->name);

	const int fds[3] = { create_stream(input), create_stream(""),
			     create_stream("") };
	int rc = IBS_MIN(fds[0], IBS_MIN(fds[1], fds[2]));

	child->output_fd = fds[1];
	child->log_fd = fds[2];
	if (rc >= 0)
		rc = backend->children->spawn(backend->self, argv, fds,
					      &child->pid);
	if (fds[0] >= 0)
		close(fds[0]);
	if (rc) {
		child->pid = 0;
		close_outputs(child);
		ibs_fail_errno(err, -rc, "cannot start %s", argv[0]);
		return ibs_selinux_blame(err, -rc, IBS_SELINUX_HELPER,
					 "start %s", argv[0]);
	}
	child->active = true;
	child->started_ns = ibs_time_ns(child->context);
	child->deadline_ns = child->started_ns + ibs_ns(timeout_s);
	return 0;
}

/* A program's own complaint is its last line; its libraries' come before. */
static void read_last_line(int fd, char *text, size_t size)
{
	off_t end = lseek(fd, 0, SEEK_END), room = (off_t)size - 1;
	ssize_t length = pread(fd, text, size - 1, end > room ? end - room : 0);

	while (length > 0 && text[length - 1] == '\n')
		length--;
	text[IBS_MAX(length, 0)] = '\0';

	const char *newline = strrchr(text, '\n');

	if (newline)
		memmove(text, newline + 1, strlen(newline));
}

/*
 * We may look long after it has ended, but its output or its complaint is
 * dated. One that died without either may have run until now.
 */
static int64_t running_time_ns(const struct ibs_child *child, int status)
{
	int64_t most_ns = ibs_time_ns(child->context) - child->started_ns;
	bool complained = WIFEXITED(status) && WEXITSTATUS(status);
	struct stat output;

	if (fstat(complained ? child->log_fd : child->output_fd, &output) ||
	    !output.st_size)
		return most_ns;

	int64_t took_ns = output.st_mtim.tv_sec * IBS_NS_PER_S +
			  output.st_mtim.tv_nsec -
			  ibs_epoch_ns(child->context) - child->started_ns;

	return took_ns < 0 ? 0 : IBS_MIN(took_ns, most_ns);
}

static int take_result(struct ibs_child *child, int status,
		       struct ibs_child_result *result, struct ibs_error *err)
{
	result->took_ns = running_time_ns(child, status);
	if (WIFSIGNALED(status))
		return ibs_fail(err, EIO, "the %s died of signal %d",
				child->name, WTERMSIG(status));
	result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	read_last_line(child->log_fd, result->complaint,
		       sizeof(result->complaint));
	result->output = fdopen(child->output_fd, "r");
	if (!result->output)
		return ibs_fail_memory(err);
	child->output_fd = -1;
	rewind(result->output);
	return 0;
}

int ibs_child_collect(struct ibs_child *child, struct ibs_child_result *result,
		      struct ibs_error *err)
{
	int status = UNKNOWN_STATUS, rc;

	result->output = NULL;
	if (has_gone(child, &status)) {
		rc = take_result(child, status, result, err);
	} else if (ibs_time_ns(child->context) < child->deadline_ns) {
		return -EAGAIN;
	} else {
		kill_child(child);
		result->took_ns = child->deadline_ns - child->started_ns;
		rc = ibs_fail(err, ETIMEDOUT,
			      "the %s took more than %g s and was stopped",
			      child->name, ibs_seconds(result->took_ns));
	}
	close_outputs(child);
	return rc;
}

void ibs_child_abort(struct ibs_child *child)
{
	kill_child(child);
	if (child->active)
		close_outputs(child);
}

void ibs_child_stop(struct ibs_child *child)
{
	goes_soon(child);
	ibs_child_abort(child);
}
