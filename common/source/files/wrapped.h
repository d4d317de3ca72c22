/*
 * Puts together the lines that fold, a terminal or mail has broken. Some of
 * them drop the blanks at a break. Around numbers the syntax tells whether
 * there were any; in a name only another copy of that name does.
 */
#ifndef IBS_FILES_WRAPPED_H
#define IBS_FILES_WRAPPED_H

#include "source/files/text_file.h"

/* Marks a break within a name. No line that was read has a control code. */
#define IBS_SEAM '\1'
#define IBS_SEAM_OR_BLANK "\1 "

#define IBS_WRAPPED "save the file again without wrapping its lines"

struct ibs_line_syntax {
	/* Where a record begins in @text, after any prefix; or NULL. */
	const char *(*start)(const char *text);
	/* Whether @record has all that its program prints. */
	bool (*is_whole)(const char *record);
	/* The quote that opens the first name in @record, or NULL. */
	const char *(*names)(const char *record);
};

/*
 * If the current line begins a record that the next lines make whole, replaces
 * it by that record, passes over those lines and returns true.
 */
bool ibs_lines_join(struct ibs_lines *lines,
		    const struct ibs_line_syntax *syntax);

/* Copies the line after the current one to @to. False if there is none. */
bool ibs_lines_peek(struct ibs_lines *lines, char to[IBS_MAX_LINE_BYTES + 1]);

/* A name as far as its copies have shown it. Zero-initialise. */
struct ibs_copied_name {
	char text[256];
	unsigned line; /* of its first copy */
};

/* Adds the copy on @line. Returns false if it is of another name, or too long.
 */
bool ibs_name_add_copy(struct ibs_copied_name *name, const char *copy,
		       size_t length, unsigned line);

/* Fails if all copies of @name were broken at the same place. */
int ibs_name_require_certain(const struct ibs_copied_name *name,
			     const struct ibs_lines *lines,
			     struct ibs_error *err);

#endif
