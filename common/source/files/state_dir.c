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

#include "source/selinux.h"

/* The agent may be root, and others may write to the folder. */
#define CAREFUL (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

#define CHOWN "give it to the agent's user with chown"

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

static struct path folder_of(const char *path)
{
	struct path copy, folder;

	snprintf(copy.text, sizeof(copy.text), "%s", path);
	snprintf(folder.text, sizeof(folder.text), "%s", dirname(copy.text));
	return folder;
}

/* "host", or "fabric-NAME" with all that is odd in a file name as %XX. */
int ibs_state_file_init(struct ibs_state_file *file,
			const struct ibs_options *options, bool local,
			bool of_command, struct ibs_error *err)
{
	char name[NAME_MAX + 1];
	int used = snprintf(name, sizeof(name), "%s%s",
			    of_command ? "command-" : "",
			    local ? "host" : "fabric-");

	for (const char *at = options->fabric;
	     !local && *at && used < NAME_MAX - 3; at++) {
		bool plain = (*at >= 'a' && *at <= 'z') ||
			     (*at >= 'A' && *at <= 'Z') ||
			     (*at >= '0' && *at <= '9') || strchr("-_.", *at);

		used += snprintf(name + used, 4, plain ? "%c" : "%%%02X",
				 (unsigned char)*at);
	}
	*file = (struct ibs_state_file){ .lock_fd = -1 };
	if ((size_t)snprintf(file->path, sizeof(file->path), "%s/%s.state",
			     options->state_dir, name) >= sizeof(file->path))
		return ibs_fail(
			err, ENAMETOOLONG,
			"the state folder is longer than a path can be");
	return 0;
}

/* @remedy is for a @path that belongs to another user. */
static int try_access(const char *path, const struct stat *status, int mode,
		      const char *remedy, struct ibs_error *err)
{
	const char *verb = mode == X_OK ? "enter" :
			   mode == R_OK ? "read" :
					  "write to";

	if (!faccessat(AT_FDCWD, path, mode, AT_EACCESS))
		return 0;
	if (errno != EACCES)
		return ibs_fail_errno(err, errno, "cannot %s %s", verb, path);
	if (status->st_uid == geteuid()) {
		ibs_error_set(err,
			      "user %u may not %s its own %s: allow that "
			      "with chmod",
			      geteuid(), verb, path);
		/* The owner's bits of a mode are in the order of access()'s. */
		if (mode & ~(status->st_mode >> 6))
			return -EACCES;
		return ibs_selinux_blame(err, EACCES, IBS_SELINUX_FILE, "%s %s",
					 verb, path);
	}
	return ibs_fail(err, EACCES,
			"user %u may not %s %s, which belongs to user %u: %s, "
			"and run as that user",
			geteuid(), verb, path, status->st_uid, remedy);
}

static int try_folder(struct path path, struct ibs_error *err)
{
	struct stat status;
	bool exists = true;

	/* What keeps us out may be further up. */
	while (stat(path.text, &status)) {
		int code = errno;
		struct path above = folder_of(path.text);

		if (!strcmp(above.text, path.text) ||
		    (code != ENOENT && code != ENOTDIR && code != EACCES))
			return ibs_fail_errno(err, code, "cannot use %s",
					      path.text);
		if (!lstat(path.text, &status))
			return ibs_fail(err, ENOENT,
					"%s is a link that this user cannot "
					"follow: correct or delete it",
					path.text);
		path = above;
		exists = false;
	}
	if (!S_ISDIR(status.st_mode))
		return ibs_fail(err, ENOTDIR,
				"%s is no folder: move it away, or choose "
				"another state folder",
				path.text);

	int rc = try_access(path.text, &status, X_OK,
			    exists ? CHOWN : "let the agent's user through",
			    err);

	return rc ? rc :
		    try_access(path.text, &status, W_OK,
			       exists ? CHOWN :
					"make the state folder for the agent's "
					"user with install -d -o USER",
			       err);
}

static int try_file(const char *path, int mode, struct ibs_error *err)
{
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? 0 :
					 ibs_fail_errno(err, errno,
							"cannot use %s", path);
	if (!S_ISREG(status.st_mode))
		return ibs_fail(err, EINVAL, "%s is no plain file: delete it",
				path);
	return try_access(path, &status, mode, CHOWN, err);
}

int ibs_state_file_try(const struct ibs_state_file *file, struct ibs_error *err)
{
	int rc = try_folder(folder_of(file->path), err);

	if (!rc)
		rc = try_file(with_suffix(file, ".lock").text, R_OK | W_OK,
			      err);
	return rc ? rc : try_file(file->path, R_OK, err);
}

/* An errno says neither which part of a path is at fault, nor what to do. */
static int explain(const struct ibs_state_file *file, int code,
		   const char *verb, const char *path, struct ibs_error *err)
{
	int rc = ibs_state_file_try(file, err);

	return rc ? rc : ibs_fail_errno(err, code, "cannot %s %s", verb, path);
}

/*
 * What root leaves behind must not keep the agent out. If root may not give it
 * away, it still serves this run.
 */
static bool give_to_owner(int fd, int folder_fd)
{
	struct stat folder;

	return !geteuid() && !fstat(folder_fd, &folder) && folder.st_uid &&
	       !fchown(fd, folder.st_uid, folder.st_gid);
}

/*
 * Makes and opens a file, or with S_IFDIR a folder, that is not there yet.
 * Returns its descriptor or a negative errno.
 */
static int create(const char *path, mode_t mode)
{
	const char *slash = strrchr(path, '/'),
		   *name = slash ? slash + 1 : path;
	int folder_fd =
		open(folder_of(path).text, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = -1;

	if (folder_fd < 0)
		return -errno;
	if (!S_ISDIR(mode))
		fd = openat(folder_fd, name,
			    O_RDWR | O_CREAT | O_EXCL | CAREFUL, mode);
	else if (!mkdirat(folder_fd, name, mode & ~S_IFMT))
		fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | CAREFUL);
	if (fd < 0)
		fd = -errno;
	else
		give_to_owner(fd, folder_fd);
	close(folder_fd);
	return fd;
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

static int make_folders(const struct ibs_state_file *file,
			struct ibs_error *err)
{
	struct path path = with_suffix(file, "");

	for (char *at = path.text; (at = strchr(at + 1, '/')); *at = '/') {
		*at = '\0';
		if (!access(path.text, F_OK))
			continue;

		int fd = create(path.text, S_IFDIR | 0755);

		if (fd >= 0)
			close(fd);
		else if (fd != -EEXIST)
			return explain(file, -fd, "make", path.text, err);
	}
	return 0;
}

/* Whoever can open it can keep us out. */
static int open_lock(const char *path)
{
	int fd = create(path, 0600);

	if (fd != -EEXIST)
		return fd;
	fd = open(path, O_RDWR | CAREFUL);
	return fd < 0 ? -errno : fd;
}

int ibs_state_file_lock(struct ibs_state_file *file, struct ibs_error *err)
{
	struct path path = with_suffix(file, ".lock");

	if (holds_lock(file, path.text))
		return 0;
	ibs_state_file_unlock(file);

	int rc = make_folders(file, err);

	if (rc)
		return rc;

	int fd = open_lock(path.text);

	if (fd < 0)
		return explain(file, -fd, "open", path.text, err);
	file->lock_fd = fd;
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

/* Nothing is known of a file in a folder that we may not enter. */
static bool is_out_of_sight(const char *path, int code)
{
	struct stat status;

	return code == ENOENT || code == ENOTDIR ||
	       (code == EACCES && lstat(path, &status));
}

int ibs_state_file_read(struct ibs_state_file *file, char **text,
			size_t *length, struct ibs_error *err)
{
	int fd = open(file->path, O_RDONLY | CAREFUL), code = errno;

	*text = NULL;
	if (fd < 0 && is_out_of_sight(file->path, code))
		return 0;
	if (fd < 0)
		return ibs_fail_errno(err, code, "it cannot be opened");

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
int ibs_state_file_set_aside(struct ibs_state_file *file, struct ibs_error *err)
{
	int rc = ibs_state_file_lock(file, err);

	if (rc)
		return rc;
	if (!file->seen && !*file->aside)
		ibs_state_file_disown(file, "unread",
				      ibs_state_file_time(file));
	if (*file->aside && rename(file->path, file->aside) && errno != ENOENT)
		return explain(file, errno, "rename", file->path, err);
	*file->aside = '\0';
	file->seen = true;
	return 0;
}

/* Returns 0 or an errno. */
static int write_through(const char *path, const char *text, size_t length)
{
	unlink(path);

	int fd = create(path, 0644), code = 0;

	if (fd < 0)
		return -fd;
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
static void sync_folder(const char *path)
{
	int fd = open(folder_of(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

int ibs_state_file_replace(struct ibs_state_file *file, const char *text,
			   size_t length, struct ibs_error *err)
{
	struct path fresh = with_suffix(file, ".new");
	int rc = ibs_state_file_set_aside(file, err);

	if (rc)
		return rc;

	int code = write_through(fresh.text, text, length);

	if (!code && rename(fresh.text, file->path))
		code = errno;
	if (code) {
		unlink(fresh.text);
		return explain(file, code, "write", file->path, err);
	}
	sync_folder(file->path);
	return 0;
}
