/*
 * Reading sysfs with no allocation, and keeping note of what was wrong. No
 * descriptor outlives a sweep: a host with hundreds of virtual functions has
 * tens of thousands of files, and the descriptors are the target's.
 *
 * Reading a file may hang: do it within a job (reader.h). In a job, no read is
 * sure to return, so hold no memory across one.
 */
#ifndef IBS_SYSFS_IO_H
#define IBS_SYSFS_IO_H

#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include "base/hooks.h"

#define IBS_SYSFS_TEXT_SIZE 256

/* Returns a descriptor for the folder @name within @dir_fd, or an error. */
int ibs_sysfs_open(int dir_fd, const char *name);
void ibs_sysfs_close(int fd);

/* After a plain close(), a reader that was left would close another's file. */
#define close(fd) use_ibs_sysfs_close_instead

/* Reads a file and trims it. Empty is -ENODATA, too long -EFBIG. */
int ibs_sysfs_read(int dir_fd, const char *name,
		   char text[IBS_SYSFS_TEXT_SIZE]);

/* Reads the start of a binary file. Returns its length, or an error. */
int ibs_sysfs_read_bytes(int dir_fd, const char *name, void *bytes,
			 size_t size);

/* Reads where a symbolic link points. */
int ibs_sysfs_read_link(int dir_fd, const char *name, char *target,
			size_t size);

/*
 * A number that stays while the file or folder @name does, even if its parent
 * is renamed; 0 if there is none. "" is @dir_fd itself.
 */
uint64_t ibs_sysfs_stamp(int dir_fd, const char *name);

typedef void ibs_sysfs_visitor(void *context, int dir_fd, const char *name,
			       bool is_folder);

/* Visits all entries of a newly opened folder, but for the hidden ones. */
int ibs_sysfs_list(int dir_fd, ibs_sysfs_visitor *visit, void *context);

/* Whether an error means that the file or folder is not there. */
bool ibs_sysfs_absent(int rc);

/* The new troubles of one port, which share a line. Zero-initialise. */
struct ibs_sysfs_notes {
	struct ibs_sysfs_note_list {
		char text[400];
		size_t length;
		unsigned more;
	} missing, unusable;
};

/*
 * Notes that @folder/@file failed with @rc or, where @text is not NULL, that
 * it held that text, which made no sense. @folder may be NULL.
 */
void ibs_sysfs_note(struct ibs_sysfs_notes *notes, const char *folder,
		    const char *file, int rc, const char *text);

void ibs_sysfs_tell(const struct ibs_sysfs_notes *notes,
		    const struct ibs_hooks *hooks, const char *device,
		    unsigned port);

#endif
