#include "textfile.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../console.h"

/* node_exporter runs as another user, whatever our umask is. */
#define MODE 0644

static const char *volatile expiring_path;

static void expire(int number)
{
	int saved = errno;

	(void)number;
	unlink(expiring_path);
	errno = saved;
}

int ibs_print_line(void *context, const char *line, size_t length)
{
	return fwrite_unlocked(line, 1, length, context) == length ? 0 : -errno;
}

/* The lock's file stays: if it went, two writers could each lock their own. */
static int lock(const char *path, struct ibs_error *err)
{
	char *name;

	ibs_must(asprintf(&name, "%s.lock", path) < 0);

	int fd = open(name,
		      O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		      0600);
	int rc = fd;

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB))
		rc = errno == EWOULDBLOCK ?
			     ibs_fail(err, EBUSY,
				      "another ibsweep export writes %s: give "
				      "each its own file",
				      path) :
			     ibs_fail_errno(err, errno,
					    "--textfile needs a folder that "
					    "this user can write to: %s",
					    name);
	if (rc < 0 && fd >= 0)
		close(fd);
	free(name);
	return rc;
}

int ibs_textfile_open(struct ibs_textfile *file, const char *path,
		      double life_s, struct ibs_error *err)
{
	struct sigaction action = { .sa_handler = expire,
				    .sa_flags = SA_RESTART };

	*file = (struct ibs_textfile){ path, NULL, lock(path, err),
				       (unsigned)ceil(life_s) };
	if (file->lock_fd < 0)
		return file->lock_fd;
	if (unlink(path) && errno != ENOENT) {
		int rc = ibs_fail_errno(err, errno, "cannot replace %s", path);

		close(file->lock_fd);
		return rc;
	}
	/* Always the same name, so that kills leave no heap of them. */
	ibs_must(asprintf(&file->draft, "%s.tmp", path) < 0);
	expiring_path = path;
	sigaction(SIGALRM, &action, NULL);
	/* A limit on file sizes is then an error, as a full disk is. */
	signal(SIGXFSZ, SIG_IGN);
	return 0;
}

/* There is no fsync: after a crash the file is out of date in any case. */
static int write_draft(const char *draft, const struct ibs_board *board)
{
	char buffer[64 * 1024];

	unlink(draft);

	FILE *stream = fopen(draft, "wxe");

	if (!stream)
		return -errno;
	setvbuf(stream, buffer, _IOFBF, sizeof(buffer));

	int rc = fchmod(fileno(stream), MODE) ?
			 -errno :
			 ibs_board_write_text(board, ibs_print_line, stream);

	if (fclose(stream) && !rc)
		rc = -errno;
	return rc;
}

static void withdraw(const struct ibs_textfile *file)
{
	unlink(file->draft);
	unlink(file->path);
}

int ibs_textfile_replace(struct ibs_textfile *file,
			 const struct ibs_board *board, struct ibs_error *err)
{
	int rc = write_draft(file->draft, board);

	alarm(file->life_s);
	if (!rc && rename(file->draft, file->path))
		rc = -errno;
	if (!rc)
		return 0;
	withdraw(file);
	return ibs_fail_errno(err, -rc, "cannot write %s", file->path);
}

void ibs_textfile_close(struct ibs_textfile *file)
{
	alarm(0);
	withdraw(file);
	close(file->lock_fd);
	free(file->draft);
}
