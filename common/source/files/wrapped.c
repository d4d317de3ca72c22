#include "source/files/wrapped.h"

#include <string.h>
#include <strings.h>

/* Enough for the longest names at 40 columns. */
#define MAX_BREAKS 7
#define MAX_RECORD_BYTES 1024

/* All of struct ibs_lines that reading a line changes, but for the text. */
struct place {
	const unsigned char *at;
	unsigned number, next_number;
	bool ended;
};

static struct place place_of(const struct ibs_lines *lines)
{
	return (struct place){ lines->at, lines->number, lines->next_number,
			       lines->ended };
}

static void go_back(struct ibs_lines *lines, struct place place,
		    const char *text)
{
	lines->at = place.at;
	lines->number = place.number;
	lines->next_number = place.next_number;
	lines->ended = place.ended;
	memcpy(lines->text, text, strlen(text) + 1);
}

bool ibs_lines_peek(struct ibs_lines *lines, char to[IBS_MAX_LINE_BYTES + 1])
{
	struct place place = place_of(lines);
	char current[sizeof(lines->text)];

	memcpy(current, lines->text, strlen(lines->text) + 1);

	bool found = ibs_lines_next(lines, NULL) > 0;

	if (found)
		memcpy(to, lines->text, strlen(lines->text) + 1);
	go_back(lines, place, current);
	return found;
}

/*
 * Copies @pieces to @to, with a blank for each seam outside the names whose bit
 * is set in @blanks. Returns how many such seams there are.
 */
static unsigned close_seams(char *to, const char *pieces, unsigned blanks,
			    const struct ibs_line_syntax *syntax)
{
	const char *first = syntax->names(pieces);
	const char *last = first ? strrchr(first, *first) : NULL;
	unsigned seams = 0;

	for (const char *at = pieces; *at; at++) {
		if (*at != IBS_SEAM || (first && at > first && at < last))
			*to++ = *at;
		else if (blanks >> seams++ & 1)
			*to++ = ' ';
	}
	*to = '\0';
	return seams;
}

/* It tries the fewest blanks first, since too many would only split a GUID. */
static bool make_whole(char *record, const char *pieces,
		       const struct ibs_line_syntax *syntax)
{
	for (unsigned blanks = 0, seams = 0; !(blanks >> seams); blanks++) {
		seams = close_seams(record, pieces, blanks, syntax);
		if (syntax->is_whole(record))
			return true;
	}
	return false;
}

static bool append(char *pieces, const char *piece)
{
	size_t used = strlen(pieces), length = strlen(piece);

	if (used + 1 + length >= MAX_RECORD_BYTES)
		return false;
	/* What leaves a blank at the end of a line has dropped none. */
	if (pieces[used - 1] != ' ')
		pieces[used++] = IBS_SEAM;
	memcpy(pieces + used, piece, length + 1);
	return true;
}

/* A break can make FDR of FDR10, and leave a line that looks whole. */
static bool ends_speed(const char *record, const char *piece)
{
	size_t length = strlen(record);

	return length >= 3 && !strcasecmp(record + length - 3, "FDR") &&
	       !strncmp(piece, "10", 2) && (!piece[2] || piece[2] == ' ');
}

bool ibs_lines_join(struct ibs_lines *lines,
		    const struct ibs_line_syntax *syntax)
{
	char first[MAX_RECORD_BYTES], pieces[MAX_RECORD_BYTES];
	char record[MAX_RECORD_BYTES];
	const char *start = syntax->start(lines->text);
	struct place begin = place_of(lines), end = begin;
	size_t size = strlen(lines->text) + 1;

	if (!start || size > sizeof(first))
		return false;

	size_t prefix = (size_t)(start - lines->text);
	bool whole = syntax->is_whole(start);

	memcpy(first, lines->text, size);
	memcpy(pieces, start, size - prefix);
	for (int i = 0; i < MAX_BREAKS && ibs_lines_next(lines, NULL) > 0;
	     i++) {
		const char *piece = lines->text;

		/* A mail that was wrapped may have been quoted afterwards. */
		if (!strncmp(piece, first, prefix))
			piece += prefix;
		if (!*piece)
			continue;
		if ((whole && !ends_speed(pieces, piece)) ||
		    syntax->start(piece) || !append(pieces, piece))
			break;
		whole = make_whole(record, pieces, syntax);
		end = place_of(lines);
	}

	bool joined = whole && end.at != begin.at;

	end.number = begin.number;
	go_back(lines, joined ? end : begin, joined ? record : first);
	return joined;
}

/* The blanks and seams between two characters of a name. */
struct gap {
	size_t length;
	bool in_doubt;
};

static struct gap take_gap(const char **at)
{
	size_t length = strspn(*at, IBS_SEAM_OR_BLANK);
	struct gap gap = { length, memchr(*at, IBS_SEAM, length) != NULL };

	*at += length;
	return gap;
}

/* For ibsim's sake, ibsweep saves some copies with these as underscores. */
static bool stands_for(char copy, char original)
{
	return copy == original ||
	       (copy == '_' && (original == '=' || original == '"'));
}

/* @to has room for both. Blanks at the ends of a name do not count. */
static bool merge(char *to, const char *a, const char *b)
{
	take_gap(&a);
	take_gap(&b);
	while (*a && *b) {
		if (!stands_for(*a, *b) && !stands_for(*b, *a))
			return false;
		*to++ = *(*a == '_' ? b : a);
		a++;
		b++;

		struct gap one = take_gap(&a), other = take_gap(&b);

		if (!*a || !*b)
			break;
		if (one.in_doubt && other.in_doubt) {
			*to++ = IBS_SEAM;
			continue;
		}
		if (!one.in_doubt && !other.in_doubt &&
		    one.length != other.length)
			return false;

		size_t blanks = one.in_doubt ? other.length : one.length;

		memset(to, ' ', blanks);
		to += blanks;
	}
	*to = '\0';
	return !*a && !*b;
}

bool ibs_name_add_copy(struct ibs_copied_name *name, const char *copy,
		       size_t length, unsigned line)
{
	char text[sizeof(name->text)], merged[2 * sizeof(name->text)];

	if (length >= sizeof(text))
		return false;
	memcpy(text, copy, length);
	text[length] = '\0';
	if (!merge(merged, name->line ? name->text : text, text) ||
	    strlen(merged) >= sizeof(name->text))
		return false;
	memcpy(name->text, merged, strlen(merged) + 1);
	if (!name->line)
		name->line = line;
	return true;
}

int ibs_name_require_certain(const struct ibs_copied_name *name,
			     const struct ibs_lines *lines,
			     struct ibs_error *err)
{
	if (!strchr(name->text, IBS_SEAM))
		return 0;
	return ibs_lines_fail(
		lines, name->line, err,
		"this line is wrapped within a name, and no other "
		"line shows whether blanks were lost: " IBS_WRAPPED);
}
