#include "source/files/text_file.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_FILE_BYTES ((size_t)IBS_MAX_FILE_MIB << 20)
#define END_OF_TEXT UINT32_MAX
#define ESCAPE 0x1b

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
	/* Merely opening a device can have an effect, so look first. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return ibs_fail(err, EINVAL,
				"%s is not a regular file; save the text in "
				"one",
				path);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return ibs_fail_errno(err, errno, "cannot open %s", path);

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
		.has_newlines = memchr(start, '\n', size) != NULL,
	};
	for (size_t i = 0; i < IBS_ARRAY_SIZE(packed); i++)
		if (starts_with(lines, packed[i]))
			return ibs_fail(err, EINVAL,
					"%s is compressed; unpack it first",
					name);
	/* UTF-16 with no mark is read as bytes, and its NULs are dropped. */
	lines->big_endian = starts_with(lines, "\xfe\xff");
	lines->wide = lines->big_endian || starts_with(lines, "\xff\xfe");
	return 0;
}

/* The next byte or UTF-16 unit, without taking it. */
static uint32_t peek(const struct ibs_lines *lines)
{
	const unsigned char *at = lines->at;

	if (lines->end - at <= lines->wide)
		return END_OF_TEXT;
	if (!lines->wide)
		return at[0];
	return (uint32_t)at[!lines->big_endian] << 8 | at[lines->big_endian];
}

static uint32_t take(struct ibs_lines *lines)
{
	uint32_t unit = peek(lines);

	if (unit != END_OF_TEXT)
		lines->at += 1 + lines->wide;
	return unit;
}

static bool within(uint32_t unit, uint32_t first, uint32_t last)
{
	return unit >= first && unit <= last;
}

/* ECMA-48: colours and cursor moves, window titles, and the short forms. */
static void skip_escape(struct ibs_lines *lines)
{
	uint32_t kind = peek(lines);

	if (kind == ']') {
		while (within(peek(lines), ' ', END_OF_TEXT - 1))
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

/* Writes the character that begins with UTF-16 @code; returns its length. */
static size_t to_utf8(struct ibs_lines *lines, uint32_t code, char to[4])
{
	if (within(code, 0xd800, 0xdbff) && within(peek(lines), 0xdc00, 0xdfff))
		code = 0x10000 + ((code & 0x3ff) << 10 | (take(lines) & 0x3ff));

	size_t length = 2 + (code >= 0x800) + (code >= 0x10000);

	for (size_t i = length - 1; i; i--, code >>= 6)
		to[i] = (char)(0x80 | (code & 0x3f));
	to[0] = (char)(0xff00 >> length | code);
	return length;
}

/* Undoes what editors and web pages put in. Returns the new length. */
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

/* A log has CR CR LF. A lone CR starts afresh on what editors call one line. */
static void end_line(struct ibs_lines *lines, uint32_t unit)
{
	while (unit == '\r' && lines->has_newlines &&
	       (peek(lines) == '\r' || peek(lines) == '\n'))
		unit = take(lines);
	lines->ended = unit != END_OF_TEXT;
	lines->next_number += unit == '\n' || !lines->has_newlines;
}

int ibs_lines_next(struct ibs_lines *lines, struct ibs_error *err)
{
	size_t used = 0;
	uint32_t unit;

	if (peek(lines) == END_OF_TEXT)
		return 0;
	lines->number = lines->next_number;
	while ((unit = take(lines)) != END_OF_TEXT && unit != '\n' &&
	       unit != '\r') {
		char bytes[4] = { (char)(unit == '\t' ? ' ' : unit) };
		size_t length = unit >= ' ' || unit == '\t';

		if (unit == ESCAPE)
			skip_escape(lines);
		else if (unit == '\b')
			used -= used > 0;
		else if (unit >= 0x80 && lines->wide)
			length = to_utf8(lines, unit, bytes);
		if (used + length > IBS_MAX_LINE_BYTES)
			return ibs_lines_fail(lines, lines->number, err,
					      "the line is longer than %d "
					      "bytes; is this the right file?",
					      IBS_MAX_LINE_BYTES);
		for (size_t i = 0; i < length; i++)
			lines->text[used++] = bytes[i];
		if (unit >= 0x80)
			used = straighten(lines->text, used);
	}
	lines->text[used] = '\0';
	end_line(lines, unit);
	return 1;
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
	ibs_error_set(err, "%s:%u: %s", lines->name, number, clean);
}
