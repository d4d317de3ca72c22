#include "sink.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "line.h"

/* The most that Linux grants without privileges. */
#define PIPE_SIZE (1024 * 1024)

int ibs_sink_open(struct ibs_sink *sink, struct ibs_triggers *triggers,
		  struct ibs_error *err)
{
	struct stat info;

	sink->triggers = triggers;
	sink->used = 0;
	sink->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (sink->fd < 0 || fstat(sink->fd, &info) ||
	    dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return ibs_fail_errno(err, errno, "cannot use standard output");
	sink->is_file = S_ISREG(info.st_mode);
	sink->pipe_size = 0;
	if (S_ISFIFO(info.st_mode)) {
		fcntl(sink->fd, F_SETPIPE_SZ, PIPE_SIZE);
		sink->pipe_size = fcntl(sink->fd, F_GETPIPE_SZ);
	}
	return 0;
}

/*
 * How much can be written without blocking, once poll() has seen room.
 * O_NONBLOCK is unsafe: it cuts lines, and a cut line can read as a wrong
 * number.
 */
static size_t room(const struct ibs_sink *sink)
{
	int unread;

	if (sink->is_file)
		return SIZE_MAX;
	if (sink->pipe_size <= 0 || ioctl(sink->fd, FIONREAD, &unread))
		return PIPE_BUF;

	/* A pipe counts pages, and at worst they are half full. */
	long vacant = sink->pipe_size - 2L * unread - 3L * getpagesize();

	return (size_t)IBS_MAX(vacant, PIPE_BUF);
}

int ibs_sink_flush(struct ibs_sink *sink)
{
	const char *at = sink->buffer, *end = at + sink->used;

	sink->used = 0;
	while (at < end) {
		if (!ibs_triggers_await_room(sink->triggers, sink->fd))
			return -ECANCELED;

		size_t size = room(sink);

		size = IBS_MIN(size, (size_t)(end - at));

		const char *last = memrchr(at, '\n', size);
		ssize_t written = write(sink->fd, at,
					last ? (size_t)(last + 1 - at) : size);

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return -errno;
		at += IBS_MAX(written, 0);
		if (at > sink->buffer && at[-1] == '\n' &&
		    ibs_triggers_stop(sink->triggers))
			return -ECANCELED;
	}
	return 0;
}

static bool append(struct ibs_sink *sink, const struct ibs_record *record)
{
	size_t length =
		ibs_line_format(sink->buffer + sink->used,
				sizeof(sink->buffer) - sink->used, record);

	sink->used += length;
	return length != 0;
}

int ibs_sink_put(void *context, const struct ibs_record *record)
{
	struct ibs_sink *sink = context;

	if (record->notify_only || append(sink, record))
		return 0;

	int rc = ibs_sink_flush(sink);

	if (rc)
		return rc;
	return append(sink, record) ? 0 : -EMSGSIZE;
}

int ibs_sink_put_line(void *context, const char *line, size_t length)
{
	struct ibs_sink *sink = context;
	int rc = length > sizeof(sink->buffer) - sink->used ?
			 ibs_sink_flush(sink) :
			 0;

	static_assert(sizeof(sink->buffer) >= IBS_BOARD_LINE_SIZE,
		      "a line must fit");
	if (rc)
		return rc;
	memcpy(sink->buffer + sink->used, line, length);
	sink->used += length;
	return 0;
}
