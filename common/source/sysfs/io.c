#include "source/sysfs/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"
#include "source/sysfs/reader.h"

#undef close

#define PAGE_BYTES 4096 /* the most that sysfs gives to one read */
#define BLANKS " \t\r\n"

int ibs_sysfs_open(int dir_fd, const char *name)
{
	int fd = openat(dir_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (ibs_reader_hold(fd))
		return fd;
	close(fd);
	return -EMFILE;
}

void ibs_sysfs_close(int fd)
{
	ibs_reader_drop(fd);
	close(fd);
}

/* sysfs gives a whole value to the first read, so there is no second. */
static int read_once(int dir_fd, const char *name, void *bytes, size_t size)
{
	int fd = openat(dir_fd, name,
			O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	ssize_t length;

	if (fd < 0)
		return -errno;
	do
		length = read(fd, bytes, size);
	while (length < 0 && errno == EINTR);

	int code = errno;

	close(fd);
	if (length < 0)
		return code ? -code : -EIO;
	return (int)length;
}

/* The read may outlast its arguments, so it works on copies. */
int ibs_sysfs_read_bytes(int dir_fd, const char *name, void *bytes, size_t size)
{
	char path[PATH_MAX], page[PAGE_BYTES];

	if (!memccpy(path, name, '\0', sizeof(path)))
		return -ENAMETOOLONG;
	ibs_reader_enter();

	int length = read_once(dir_fd, path, page, IBS_MIN(size, sizeof(page)));

	ibs_reader_leave(NULL, NULL);
	if (length > 0)
		memcpy(bytes, page, (size_t)length);
	return length;
}

int ibs_sysfs_read(int dir_fd, const char *name, char text[IBS_SYSFS_TEXT_SIZE])
{
	int length =
		ibs_sysfs_read_bytes(dir_fd, name, text, IBS_SYSFS_TEXT_SIZE);

	if (length < 0)
		return length;
	if (length == IBS_SYSFS_TEXT_SIZE)
		return -EFBIG;
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	text[length] = '\0';
	/* A NUL must not make "12\0junk" a number. */
	for (char *at = text; (at += strlen(at)) < text + length;)
		*at = '?';

	size_t blanks = strspn(text, BLANKS);

	memmove(text, text + blanks, (size_t)length - blanks + 1);
	return *text ? 0 : -ENODATA;
}

int ibs_sysfs_read_link(int dir_fd, const char *name, char *target, size_t size)
{
	ssize_t length = readlinkat(dir_fd, name, target, size);

	if (length < 0)
		return -errno;
	if ((size_t)length == size)
		return -ENAMETOOLONG;
	target[length] = '\0';
	return 0;
}

/* Other file systems than sysfs use an inode's number again at once. */
uint64_t ibs_sysfs_stamp(int dir_fd, const char *name)
{
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_EMPTY_PATH))
		return 0;
	return st.st_ino * UINT64_C(0x9e3779b97f4a7c15) +
	       (uint64_t)st.st_ctim.tv_sec * IBS_NS_PER_S +
	       (uint64_t)st.st_ctim.tv_nsec;
}

/* opendir() would allocate 32 KiB each time. */
int ibs_sysfs_list(int dir_fd, ibs_sysfs_visitor *visit, void *context)
{
	alignas(struct dirent64) char buffer[4096 + sizeof(struct dirent64)];
	long length;

	while ((length = syscall(SYS_getdents64, dir_fd, buffer, 4096)) > 0) {
		for (long at = 0; at < length;) {
			const struct dirent64 *entry = (void *)(buffer + at);

			at += entry->d_reclen;
			if (entry->d_name[0] != '.')
				visit(context, dir_fd, entry->d_name,
				      entry->d_type == DT_DIR);
		}
	}
	return length < 0 ? -errno : 0;
}

bool ibs_sysfs_absent(int rc)
{
	return rc == -ENOENT || rc == -ENOTDIR;
}

static void append(struct ibs_sysfs_note_list *list, const char *folder,
		   const char *file, const char *reason)
{
	size_t room = sizeof(list->text) - list->length;
	int length = snprintf(list->text + list->length, room, "%s%s%s%s%s",
			      list->length ? ", " : "", folder ? folder : "",
			      folder ? "/" : "", file, reason);

	if (list->more || (size_t)length >= room)
		list->more++;
	else
		list->length += (size_t)length;
	list->text[list->length] = '\0';
}

void ibs_sysfs_note(struct ibs_sysfs_notes *notes, const char *folder,
		    const char *file, int rc, const char *text)
{
	char reason[96], meaning[64];

	if (!text && ibs_sysfs_absent(rc)) {
		append(&notes->missing, folder, file, "");
		return;
	}
	if (text)
		snprintf(reason, sizeof(reason), " (holds \"%.32s\")", text);
	else if (rc == -ENODATA)
		snprintf(reason, sizeof(reason), " (empty)");
	else
		snprintf(reason, sizeof(reason), " (%s)",
			 strerror_r(-rc, meaning, sizeof(meaning)));
	append(&notes->unusable, folder, file, reason);
}

void ibs_sysfs_tell(const struct ibs_sysfs_notes *notes,
		    const struct ibs_hooks *hooks, const char *device,
		    unsigned port)
{
	for (int bad = 0; bad < 2; bad++) {
		const struct ibs_sysfs_note_list *list =
			bad ? &notes->unusable : &notes->missing;
		char more[32] = "";

		if (list->more)
			snprintf(more, sizeof(more), " and %u more",
				 list->more);
		if (list->length)
			ibs_log(hooks, bad ? IBS_LOG_WARNING : IBS_LOG_INFO,
				"%s:%u is reported without what %s: %s%s",
				device, port,
				bad ? "cannot be read" : "sysfs lacks",
				list->text, more);
	}
}
