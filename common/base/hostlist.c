#include "base/hostlist.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MAX_DIGITS 18

struct range {
	uint64_t first, last;
	int width, longest; /* in digits: of the lower bound; of any number */
};

struct expansion {
	enum ibs_hostlist_syntax syntax;
	int (*visit)(void *context, const char *name);
	void *context;
	const char *end; /* of the item */
	char name[IBS_HOSTLIST_NAME_SIZE];
};

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, " ");
}

static const char *next_item(const char *at)
{
	return at + strspn(at, ", \t\n");
}

static bool ends_item(const char *at, enum ibs_hostlist_syntax syntax)
{
	if (syntax == IBS_HOSTLIST_PATTERNS)
		at = skip_blanks(at);
	return strchr(", \t\n", *at);
}

/* How many bytes at @at are one piece of plain text; 0 if numbers begin. */
static size_t text_length(const char *at, enum ibs_hostlist_syntax syntax)
{
	if (syntax == IBS_HOSTLIST_SLURM)
		return *at != '[';
	if (*at != '[')
		return *at == '\\' && at[1] ? 2 : 1;

	size_t length = strcspn(at, "]");
	/* As a class, a mistyped range such as [1..4] would match 1 and 4. */
	bool numbers =
		strspn(at, DIGITS "[,-:/ ") == length ||
		(strspn(at + 1, DIGITS) && strcspn(at, LETTERS "]") == length);

	return at[length] && !numbers ? length + 1 : 0;
}

static int read_number(const char **at, uint64_t *number)
{
	const char *start = skip_blanks(*at);
	size_t digits = strspn(start, DIGITS);

	*number = strtoull(start, NULL, 10);
	*at = skip_blanks(start + digits);
	return digits <= MAX_DIGITS ? (int)digits : 0;
}

/* Moves *@at from the '[' or ',' before a range to the ',' or ']' after it. */
static int read_range(const char **at, struct range *range,
		      struct ibs_error *err)
{
	++*at;
	range->width = range->longest = read_number(at, &range->first);
	range->last = range->first;
	if (**at == '-') {
		++*at;
		range->longest = read_number(at, &range->last);
	}
	if (!strchr(*at, ']'))
		return ibs_fail(err, EINVAL, "a [ is not closed: add its ]");
	if (!range->width || !range->longest || (**at != ',' && **at != ']'))
		return ibs_fail(err, EINVAL,
				"the brackets of a host list take numbers and "
				"ranges: write it like gpu[01-04,07]");
	if (range->last < range->first)
		return ibs_fail(err, EINVAL,
				"the range %" PRIu64 "-%" PRIu64
				" runs backwards: put the lower number first",
				range->first, range->last);
	if (range->last - range->first >= IBS_MAX_HOSTLIST_RANGE)
		return ibs_fail(err, EINVAL,
				"a range holds more than %d numbers: split it",
				IBS_MAX_HOSTLIST_RANGE);
	range->longest = IBS_MAX(range->longest, range->width);
	return 0;
}

/* Beyond the limit a count stays put, so that none can overflow. */
static uint64_t capped(uint64_t count)
{
	return IBS_MIN(count, IBS_MAX_HOSTLIST_NAMES + 1);
}

/* Moves *@at past a bracket. Returns how many numbers it holds. */
static int count_bracket(const char **at, size_t *name_length,
			 struct ibs_error *err)
{
	uint64_t count = 0;
	int longest = 0;

	while (**at != ']') {
		struct range range;

		if (read_range(at, &range, err))
			return -EINVAL;
		count = capped(count + range.last - range.first + 1);
		longest = IBS_MAX(longest, range.longest);
	}
	++*at;
	*name_length += longest;
	return (int)count;
}

/* Moves *@at to the end of an item. Returns how many names it stands for. */
static int count_item(const char **at, enum ibs_hostlist_syntax syntax,
		      struct ibs_error *err)
{
	size_t name_length = 0;
	uint64_t count = 1;

	while (!ends_item(*at, syntax)) {
		if (**at == ']')
			return ibs_fail(err, EINVAL,
					"a ] closes nothing: add its [");

		size_t length = text_length(*at, syntax);
		int factor = length ? 1 : count_bracket(at, &name_length, err);

		if (factor < 0)
			return factor;
		*at += length;
		name_length += length;
		count = capped(count * factor);
		if (name_length >= IBS_HOSTLIST_NAME_SIZE)
			return ibs_fail(err, EINVAL,
					"a name is longer than %d bytes: put "
					"commas between names",
					IBS_HOSTLIST_NAME_SIZE - 1);
	}
	return (int)count;
}

int ibs_hostlist_count(const char *list, enum ibs_hostlist_syntax syntax,
		       struct ibs_error *err)
{
	int total = 0;

	while (*(list = next_item(list))) {
		int count = count_item(&list, syntax, err);

		if (count < 0)
			return count;
		total += count;
		if (total > IBS_MAX_HOSTLIST_NAMES)
			return ibs_fail(err, EINVAL,
					"the list stands for more than %d "
					"names: narrow its ranges",
					IBS_MAX_HOSTLIST_NAMES);
	}
	return total;
}

size_t ibs_hostlist_next(const char **list, enum ibs_hostlist_syntax syntax)
{
	const char *end = *list = next_item(*list);

	return count_item(&end, syntax, NULL) < 0 ? 0 : (size_t)(end - *list);
}

/* Each bracket lengthens the name, whose size so bounds the recursion. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int expand_from(struct expansion *self, const char *at, size_t used)
{
	for (size_t length;
	     at < self->end && (length = text_length(at, self->syntax));
	     at += length, used += length)
		memcpy(self->name + used, at, length);
	if (at == self->end) {
		self->name[used] = '\0';
		return self->visit(self->context, self->name);
	}

	const char *rest = strchrnul(at, ']') + 1;
	struct range range;
	int rc = 0;

	while (!rc && *at != ']' && !read_range(&at, &range, NULL)) {
		for (uint64_t n = range.first; n <= range.last && !rc; n++) {
			int digits = snprintf(self->name + used,
					      sizeof(self->name) - used,
					      "%0*" PRIu64, range.width, n);

			rc = expand_from(self, rest, used + digits);
		}
	}
	return rc;
}

int ibs_hostlist_expand(const char *list, enum ibs_hostlist_syntax syntax,
			int (*visit)(void *context, const char *name),
			void *context, struct ibs_error *err)
{
	struct expansion self = { syntax, visit, context, list };
	int rc = ibs_hostlist_count(list, syntax, err) < 0 ? -EINVAL : 0;

	while (!rc && *(list = next_item(self.end))) {
		self.end = list;
		count_item(&self.end, syntax, NULL);
		rc = expand_from(&self, list, 0);
	}
	return rc;
}

/* The length of what comes before the last number; of all, if there is none. */
static size_t stem_length(const char *name)
{
	const size_t most_digits = 9; /* what any Slurm takes in brackets */
	size_t length = strlen(name), stem = length;

	while (stem && strchr(DIGITS, name[stem - 1]))
		stem--;
	return length - stem > most_digits ? length : stem;
}

static bool has_stem(const char *name, const char *first, size_t stem)
{
	return first[stem] && stem_length(name) == stem && name[stem] &&
	       !strncmp(name, first, stem);
}

static bool counts_on(const char *number, const char *next)
{
	char expected[MAX_DIGITS + 3];

	snprintf(expected, sizeof(expected), "%0*lu", (int)strlen(number),
		 strtoul(number, NULL, 10) + 1);
	return !strcmp(expected, next);
}

static void write_ranges(FILE *to, const char *const *names, size_t count,
			 size_t stem)
{
	fprintf(to, "%.*s", (int)stem, names[0]);
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count &&
		       last + 1 - first < IBS_MAX_HOSTLIST_RANGE &&
		       counts_on(names[last] + stem, names[last + 1] + stem))
			last++;
		fprintf(to, "%c%s", first ? ',' : '[', names[first] + stem);
		if (last > first)
			fprintf(to, "-%s", names[last] + stem);
	}
	fputc(']', to);
}

void ibs_hostlist_write(FILE *to, const char *const *names, size_t count)
{
	for (size_t first = 0, end = 1; first < count; first = end++) {
		size_t stem = stem_length(names[first]);

		while (end < count && has_stem(names[end], names[first], stem))
			end++;
		if (first)
			fputc(',', to);
		if (end - first > 1)
			write_ranges(to, names + first, end - first, stem);
		else
			fputs(names[first], to);
	}
}
