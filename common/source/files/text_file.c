#include "source/files/text_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "source/selinux.h"

#define MAX_FILE_BYTES ((size_t)IBS_MAX_FILE_MIB << 20)
#define ESCAPE 0x1b
#define BROKEN_UTF16 "the file has broken UTF-16; save it again as UTF-8"

static int too_large(const char *name, struct ibs_error *err)
{
	return ibs_fail(err, EFBIG,
			"%s is larger than %d MiB, which no subnet needs; is "
			"it the right file?",
			name, IBS_MAX_FILE_MIB);
}

static int read_all(const char *name, int fd, size_t room,
		    struct ibs_file *file, struct ibs_error *err)
{
	for (size_t held = 0;;) {
		if (file->size > MAX_FILE_BYTES)
			return too_large(name, err);
		if (file->size == held) {
			held = held ? IBS_MIN(held * 2, MAX_FILE_BYTES + 1) :
				      room;

			unsigned char *bytes = realloc(file->bytes, held);

			if (!bytes)
				return ibs_fail_memory(err);
			file->bytes = bytes;
		}

		ssize_t got =
			read(fd, file->bytes + file->size, held - file->size);

		if (got == 0)
			return 0;
		if (got > 0)
			file->size += (size_t)got;
		else if (errno != EINTR)
			return ibs_fail_errno(err, errno, "cannot read %s",
					      name);
	}
}

int ibs_file_read(const char *name, int fd, struct ibs_file *file,
		  struct ibs_error *err)
{
	struct stat status;
	size_t room = 4096;

	*file = (struct ibs_file){ 0 };
	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		if (status.st_size > (off_t)MAX_FILE_BYTES)
			return too_large(name, err);
		room = (size_t)status.st_size + 1;
	}

	int rc = read_all(name, fd, room, file, err);

	if (rc) {
		free(file->bytes);
		*file = (struct ibs_file){ 0 };
	}
	return rc;
}

int ibs_file_load(const char *path, struct ibs_file *file,
		  struct ibs_error *err)
{
	struct stat status;

	*file = (struct ibs_file){ 0 };
	/* Opening a device can have side effects, so check the type first. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return ibs_fail(err, EINVAL,
				"%s is not a regular file; save the text in "
				"one",
				path);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0) {
		int code = -ibs_fail_errno(err, errno, "cannot open %s", path);

		return ibs_selinux_blame(err, code, IBS_SELINUX_FILE, "read %s",
					 path);
	}

	int rc = ibs_file_read(path, fd, file, err);

	close(fd);
	return rc;
}

static bool starts_with(const struct ibs_lines *lines, const char *magic)
{
	size_t length = strlen(magic);

	return (size_t)(lines->end - lines->at) >= length &&
	       !memcmp(lines->at, magic, length);
}

/*
 * A tool that shortens a name can leave half a character, and "echo >> FILE"
 * an odd byte. Both are dropped: they are no reason to refuse the whole file.
 */
static int convert_utf16(struct ibs_lines *lines, struct ibs_error *err)
{
	iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");

	if ((intptr_t)converter == -1 && errno == ENOMEM)
		return ibs_fail_memory(err);
	if ((intptr_t)converter == -1)
		return ibs_fail(
			err, ENOTSUP,
			"%s is in UTF-16, and the C library's converter "
			"(gconv/UTF-16.so) is missing; install it, or "
			"save the file as UTF-8",
			lines->name);

	/* Two bytes of UTF-16 take at most three in UTF-8. */
	size_t left = (size_t)(lines->end - lines->at), room = left / 2 * 3;
	char *from = (char *)lines->at, *text = malloc(room);
	char *to = text;

	if (text)
		lines->damaged =
			iconv(converter, &from, &left, &to, &room) != 0;
	iconv_close(converter);
	if (!text)
		return ibs_fail_memory(err);
	/* No more than an incomplete last character may be left over. */
	if (left > 3) {
		free(text);
		return ibs_fail(err, EINVAL, "%s: " BROKEN_UTF16, lines->name);
	}
	lines->converted = text;
	lines->at = (const unsigned char *)text;
	lines->end = (const unsigned char *)to;
	return 0;
}

int ibs_lines_begin(struct ibs_lines *lines, const char *name,
		    const void *bytes, size_t size, struct ibs_error *err)
{
	static const char *const packed[] = { "\x1f\x8b", "\xfd\x37zXZ",
					      "\x28\xb5\x2f\xfd", "BZh9",
					      "PK\x03\x04" };
	const unsigned char *start = size ? bytes : "";

	*lines = (struct ibs_lines){
		.name = name,
		.at = start,
		.end = start + size,
		.next_number = 1,
	};
	for (size_t i = 0; i < IBS_ARRAY_SIZE(packed); i++)
		if (starts_with(lines, packed[i]))
			return ibs_fail(err, EINVAL,
					"%s is compressed; unpack it first",
					name);
	/* UTF-16 with no mark is read as bytes, and its NULs are dropped. */
	if (starts_with(lines, "\xfe\xff") || starts_with(lines, "\xff\xfe")) {
		int rc = convert_utf16(lines, err);

		if (rc)
			return rc;
	}
	lines->start = lines->at;
	lines->has_newlines = memchr(lines->at, '\n',
				     (size_t)(lines->end - lines->at)) != NULL;
	return 0;
}

void ibs_lines_end(struct ibs_lines *lines)
{
	free(lines->converted);
	lines->converted = NULL;
}

void ibs_lines_rewind(struct ibs_lines *lines)
{
	lines->at = lines->start;
	lines->next_number = 1;
}

static int peek(const struct ibs_lines *lines)
{
	return lines->at < lines->end ? *lines->at : EOF;
}

static int take(struct ibs_lines *lines)
{
	return lines->at < lines->end ? *lines->at++ : EOF;
}

static bool within(int byte, int first, int last)
{
	return byte >= first && byte <= last;
}

/* ECMA-48: colours and cursor moves, window titles, and the short forms. */
static void skip_escape(struct ibs_lines *lines)
{
	int kind = peek(lines);

	if (kind == ']') {
		while (peek(lines) >= ' ')
			take(lines);
		return;
	}
	if (kind == '[')
		take(lines);
	while (within(peek(lines), ' ', kind == '[' ? '?' : '/'))
		take(lines);
	if (within(peek(lines), '0', '~'))
		take(lines);
}

/* Undoes an editor's substitution at the end of @text; gives the new length. */
static size_t straighten(char *text, size_t used)
{
	static const struct {
		const char *fancy, *plain;
	} forms[] = {
		{ "\xef\xbb\xbf", "" },	  /* byte order mark */
		{ "\xe2\x80\x8b", "" },	  /* zero-width space */
		{ "\xc2\xa0", " " },	  /* no-break space */
		{ "\xe2\x80\x9c", "\"" }, /* curly quotes */
		{ "\xe2\x80\x9d", "\"" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++) {
		size_t length = strlen(forms[i].fancy);

		if (used < length ||
		    memcmp(text + used - length, forms[i].fancy, length) != 0)
			continue;
		used -= length;
		if (*forms[i].plain)
			text[used++] = *forms[i].plain;
		break;
	}
	return used;
}

/*
 * Terminal logs end lines with CR CR LF. If the file has any LF, a lone CR
 * ends the line but keeps its number, so that numbers match an editor's.
 */
static void end_line(struct ibs_lines *lines, int byte)
{
	while (byte == '\r' && lines->has_newlines &&
	       (peek(lines) == '\r' || peek(lines) == '\n'))
		byte = take(lines);
	lines->ended = byte != EOF;
	lines->next_number += byte == '\n' || !lines->has_newlines;
}

int ibs_lines_next(struct ibs_lines *lines, struct ibs_error *err)
{
	size_t used = 0;
	int byte;

	if (peek(lines) == EOF)
		return 0;
	lines->number = lines->next_number;
	while ((byte = take(lines)) != EOF && byte != '\n' && byte != '\r') {
		if (byte == ESCAPE)
			skip_escape(lines);
		else if (byte == '\b')
			used -= used > 0;
		if (byte < ' ' && byte != '\t')
			continue;
		if (used == IBS_MAX_LINE_BYTES)
			return ibs_lines_fail(lines, lines->number, err,
					      "the line is longer than %d "
					      "bytes; is this the right file?",
					      IBS_MAX_LINE_BYTES);
		lines->text[used++] =
			(char)(byte == '\t' && !lines->keeps_tabs ? ' ' : byte);
		if (byte >= 0x80)
			used = straighten(lines->text, used);
	}
	lines->text[used] = '\0';
	end_line(lines, byte);
	return 1;
}

int ibs_lines_next_or_skip(struct ibs_lines *lines, struct ibs_error *err)
{
	int rc = ibs_lines_next(lines, NULL);

	if (rc >= 0)
		return rc;

	char start[128];

	memcpy(start, lines->text, sizeof(start));
	/* The rest of a line that is too long is no line. */
	while (ibs_lines_next(lines, NULL) < 0)
		continue;
	memcpy(lines->text, start, sizeof(start));
	lines->text[sizeof(start)] = '\0';
	return ibs_fail(err, EINVAL,
			"the line is longer than %d bytes: split it",
			IBS_MAX_LINE_BYTES);
}

void ibs_lines_error(const struct ibs_lines *lines, unsigned number,
		     struct ibs_error *err, const char *format, ...)
{
	char raw[sizeof(err->text)], clean[sizeof(err->text)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	ibs_text_clean(clean, sizeof(clean), raw, sizeof(raw));
	ibs_error_set(err, "%s:%u: %s%s", lines->name, number, clean,
		      lines->damaged ? " (" BROKEN_UTF16 ")" : "");
}
