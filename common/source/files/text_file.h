/*
 * Text files as people keep them: UTF-8 or UTF-16, with or without a byte
 * order mark, any line ending, and the control sequences of a terminal log.
 */
#ifndef IBS_FILES_TEXT_FILE_H
#define IBS_FILES_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* A dump of the largest subnet has about 35 MB, and twice that in UTF-16. */
#define IBS_MAX_FILE_MIB 128
#define IBS_MAX_LINE_BYTES 8192

/* The caller frees the bytes. */
struct ibs_file {
	unsigned char *bytes;
	size_t size;
};

/* Refuses anything but a regular file, so it never waits for a writer. */
int ibs_file_load(const char *path, struct ibs_file *file,
		  struct ibs_error *err);

/* Reads @fd to its end. Errors call the file @name. */
int ibs_file_read(const char *name, int fd, struct ibs_file *file,
		  struct ibs_error *err);

struct ibs_lines {
	const char *name;
	unsigned number; /* of the current line, from 1 */
	bool ended;	 /* it had a line ending */
	bool keeps_tabs; /* for the caller to set; if not, they become spaces */
	/* As a terminal would show it. */
	char text[IBS_MAX_LINE_BYTES + 1];

	const unsigned char *start, *at, *end;
	unsigned next_number;
	bool has_newlines;
	char *converted; /* the UTF-8 form of a UTF-16 file */
	bool damaged;	 /* the conversion dropped something */
};

/*
 * @name and @bytes must outlive @lines. Refuses a compressed file. After
 * success, call ibs_lines_end().
 */
int ibs_lines_begin(struct ibs_lines *lines, const char *name,
		    const void *bytes, size_t size, struct ibs_error *err);

void ibs_lines_end(struct ibs_lines *lines);

/* Makes the first line the next. */
void ibs_lines_rewind(struct ibs_lines *lines);

/* Returns 1 with the next line, 0 at the end, or an error. */
int ibs_lines_next(struct ibs_lines *lines, struct ibs_error *err);

/*
 * The same where a bad line costs only itself: after an error it goes on with
 * the line that follows. The error names neither the file nor the line, and
 * text holds the start of the bad line.
 */
int ibs_lines_next_or_skip(struct ibs_lines *lines, struct ibs_error *err);

/* Sets @err to "NAME:LINE: " and the rest, as printable text. */
void ibs_lines_error(const struct ibs_lines *lines, unsigned number,
		     struct ibs_error *err, const char *format, ...)
	IBS_PRINTF(4, 5);

#define ibs_lines_fail(lines, number, err, ...) \
	(ibs_lines_error(lines, number, err, __VA_ARGS__), -EINVAL)

#endif
