#include "source/files/state_dir.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The agent may be root, and others may write to the folder. */
#define CAREFUL (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

struct path {
	char text[PATH_MAX];
};

static struct path with_suffix(const struct ibs_state_file *file,
			       const char *suffix)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s%s", file->path, suffix);
	return path;
}

int ibs_state_file_init(struct ibs_state_file *file, const char *folder,
			const char *name, struct ibs_error *err)
{
	*file = (struct ibs_state_file){ .lock_fd = -1 };
	if ((size_t)snprintf(file->path, sizeof(file->path), "%s/%s.state",
			     folder, name) >= sizeof(file->path))
		return ibs_fail(
			err, ENAMETOOLONG,
			"the state folder is longer than a path can be");
	return 0;
}

void ibs_state_file_unlock(struct ibs_state_file *file)
{
	if (file->lock_fd >= 0)
		close(file->lock_fd);
	file->lock_fd = -1;
}

/* A lock is worth nothing once somebody has deleted its file. */
static bool holds_lock(const struct ibs_state_file *file, const char *path)
{
	struct stat held, named;

	return file->lock_fd >= 0 && !fstat(file->lock_fd, &held) &&
	       !stat(path, &named) && held.st_ino == named.st_ino &&
	       held.st_dev == named.st_dev;
}

static int make_folders(struct path path, struct ibs_error *err)
{
	for (char *at = path.text; (at = strchr(at + 1, '/')); *at = '/') {
		*at = '\0';
		if (mkdir(path.text, 0755) && errno != EEXIST)
			return ibs_fail_errno(err, errno, "cannot make %s",
					      path.text);
	}
	return 0;
}

int ibs_state_file_lock(struct ibs_state_file *file, struct ibs_error *err)
{
	struct path path = with_suffix(file, ".lock");

	if (holds_lock(file, path.text))
		return 0;
	ibs_state_file_unlock(file);

	int rc = make_folders(path, err);

	if (rc)
		return rc;
	/* Whoever can open it can keep us out. */
	file->lock_fd = open(path.text, O_RDWR | O_CREAT | CAREFUL, 0600);
	if (file->lock_fd < 0)
		return ibs_fail_errno(err, errno, "cannot open %s", path.text);
	if (!flock(file->lock_fd, LOCK_EX | LOCK_NB))
		return 0;
	rc = errno == EWOULDBLOCK ?
		     ibs_fail(err, EWOULDBLOCK, "another instance is using %s",
			      file->path) :
		     ibs_fail_errno(err, errno, "cannot lock %s", path.text);
	ibs_state_file_unlock(file);
	return rc;
}

int64_t ibs_state_file_time(const struct ibs_state_file *file)
{
	struct stat status;

	if (stat(file->path, &status))
		return 0;
	return status.st_mtim.tv_sec * IBS_NS_PER_S + status.st_mtim.tv_nsec;
}

static int read_stream(FILE *stream, char **text, size_t *length,
		       struct ibs_error *err)
{
	struct stat status;

	if (fstat(fileno(stream), &status) || !S_ISREG(status.st_mode))
		return ibs_fail(err, EBADMSG, "it is no plain file");
	if (status.st_size > IBS_MAX_STATE_BYTES)
		return ibs_fail(err, EBADMSG, "it is larger than 1 GiB");
	*text = malloc(status.st_size + 1);
	if (!*text)
		return ibs_fail_memory(err);
	*length = fread(*text, 1, status.st_size, stream);
	(*text)[*length] = '\0';
	return ferror(stream) ? ibs_fail_errno(err, EIO, "it cannot be read") :
				0;
}

int ibs_state_file_read(struct ibs_state_file *file, char **text,
			size_t *length, struct ibs_error *err)
{
	int fd = open(file->path, O_RDONLY | CAREFUL);

	*text = NULL;
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (fd < 0)
		return ibs_fail_errno(err, errno, "it cannot be opened");

	FILE *stream = fdopen(fd, "r");

	if (!stream) {
		close(fd);
		return ibs_fail_memory(err);
	}

	int rc = read_stream(stream, text, length, err);

	fclose(stream);
	file->seen = !rc;
	return rc;
}

void ibs_state_file_disown(struct ibs_state_file *file, const char *reason,
			   int64_t unix_ns)
{
	snprintf(file->aside, sizeof(file->aside), "%s.%.24s-%lld", file->path,
		 reason, (long long)(unix_ns / IBS_NS_PER_MS));
}

/* A file that we have not seen may be on a disk that was mounted late. */
static int set_aside(struct ibs_state_file *file, struct ibs_error *err)
{
	if (!file->seen && !*file->aside)
		ibs_state_file_disown(file, "unread",
				      ibs_state_file_time(file));
	if (*file->aside && rename(file->path, file->aside) && errno != ENOENT)
		return ibs_fail_errno(err, errno, "cannot set %s aside",
				      file->path);
	*file->aside = '\0';
	file->seen = true;
	return 0;
}

/* Returns 0 or an errno. */
static int write_through(const char *path, const char *text, size_t length)
{
	unlink(path);

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | CAREFUL, 0644),
	    code = 0;

	if (fd < 0)
		return errno;
	while (length && !code) {
		ssize_t count = write(fd, text, length);

		if (count < 0) {
			code = errno;
		} else {
			text += count;
			length -= count;
		}
	}
	if (!code && fsync(fd))
		code = errno;
	return close(fd) && !code ? errno : code;
}

/* Until then, a loss of power can undo the rename. */
static void sync_folder(struct path path)
{
	int fd = open(dirname(path.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

int ibs_state_file_replace(struct ibs_state_file *file, const char *text,
			   size_t length, struct ibs_error *err)
{
	struct path fresh = with_suffix(file, ".new");
	int rc = ibs_state_file_lock(file, err);

	if (!rc)
		rc = set_aside(file, err);
	if (rc)
		return rc;

	int code = write_through(fresh.text, text, length);

	if (!code && rename(fresh.text, file->path))
		code = errno;
	if (code) {
		unlink(fresh.text);
		return ibs_fail_errno(err, code, "cannot write %s", file->path);
	}
	sync_folder(fresh);
	return 0;
}
