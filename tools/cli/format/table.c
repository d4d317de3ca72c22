#include "table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define GAP 2
#define SHORTEST_NAME 8

struct ibs_cell {
	char *text;
	enum ibs_ink ink;
};

unsigned ibs_table_measure(const char *text, unsigned room, int *bytes)
{
	const char *at = text;
	unsigned width = 0;

	while (*at) {
		mbstate_t state = { 0 };
		wchar_t wide = 0;
		size_t length = mbrtowc(&wide, at, MB_CUR_MAX, &state);
		int columns = wcwidth(wide);

		if (length > MB_CUR_MAX || columns < 0) {
			columns = 1;
			for (length = 1; (at[length] & 0xc0) == 0x80;)
				length++;
		}
		if (width + (unsigned)columns > room)
			break;
		width += (unsigned)columns;
		at += length;
	}
	*bytes = (int)(at - text);
	return width;
}

void ibs_table_begin(struct ibs_table *table, const char *layout,
		     const char *headings)
{
	assert(strlen(layout) <= IBS_MAX_COLUMNS);
	*table = (struct ibs_table){ .layout = layout };
	for (size_t i = 0; headings && layout[i]; i++) {
		size_t length = strcspn(headings, "|");

		ibs_table_add(table, "%.*s", (int)length, headings);
		ibs_table_ink(table, IBS_INK_BOLD);
		headings += length + (headings[length] == '|');
	}
}

void ibs_table_add(struct ibs_table *table, const char *format, ...)
{
	unsigned *width = &table->widths[table->count % strlen(table->layout)];
	char *text = NULL;
	va_list args;
	int bytes;

	ibs_must(ibs_array_reserve(table->cells, table->capacity,
				   table->count + 1));
	va_start(args, format);
	ibs_must(vasprintf(&text, format, args) < 0);
	va_end(args);
	table->cells[table->count++] = (struct ibs_cell){ .text = text };

	unsigned own = ibs_table_measure(text, UINT32_MAX, &bytes);

	*width = IBS_MAX(*width, own);
}

void ibs_table_ink(struct ibs_table *table, enum ibs_ink ink)
{
	table->cells[table->count - 1].ink = ink;
}

void ibs_table_percent(struct ibs_table *table, double ratio)
{
	if (isnan(ratio))
		ibs_table_add(table, "-");
	else
		ibs_table_add(table, "%.*f%%", ratio > 0 && ratio < 0.0095,
			      100 * ratio);
}

static void shorten_names(struct ibs_table *table)
{
	for (;;) {
		unsigned total = 0, *widest = NULL;

		for (size_t i = 0; table->layout[i]; i++) {
			total += table->widths[i] + (i ? GAP : 0);
			if (strchr("nm", table->layout[i]) &&
			    table->widths[i] >
				    (widest ? *widest : SHORTEST_NAME))
				widest = &table->widths[i];
		}
		if (total <= table->fit || !widest)
			return;
		--*widest;
	}
}

/* A number cut off at the window's edge would be misread. */
static size_t columns_that_fit(const struct ibs_table *table)
{
	size_t count = 1;

	for (unsigned total = table->widths[0]; table->layout[count]; count++) {
		total += GAP + table->widths[count];
		if (table->fit && total > table->fit)
			break;
	}
	return count;
}

/* The longest end of @text that fits in @room, and its *@width. */
static const char *tail_of(const char *text, unsigned room, unsigned *width)
{
	int bytes;

	while ((*width = ibs_table_measure(text, UINT32_MAX, &bytes)) > room)
		for (text++; (*text & 0xc0) == 0x80;)
			text++;
	return text;
}

/* Blanks are deferred in *@owed, so that no line ends with one. */
static void print_cell(const struct ibs_cell *cell, unsigned room, char layout,
		       unsigned *owed)
{
	int bytes;
	unsigned width = ibs_table_measure(cell->text, room, &bytes);
	bool cut = cell->text[bytes] != '\0', right = layout == 'r';
	const char *tail = "";

	if (cut) {
		unsigned kept = 0;

		if (layout == 'm')
			tail = tail_of(cell->text, room * 2 / 3, &kept);
		width = ibs_table_measure(cell->text, room - 1 - kept, &bytes) +
			1 + kept;
	}
	*owed += right ? room - width : 0;
	if (*cell->text) {
		printf("%*s", (int)*owed, "");
		ibs_paint(cell->ink, "%.*s%s%s", bytes, cell->text,
			  cut ? "~" : "", tail);
		*owed = 0;
	}
	*owed += GAP + (right ? 0 : room - width);
}

void ibs_table_end(struct ibs_table *table)
{
	size_t columns = strlen(table->layout);
	unsigned owed = 0;

	if (table->fit)
		shorten_names(table);

	size_t shown = columns_that_fit(table);

	for (uint32_t i = 0; i < table->count; i++) {
		size_t column = i % columns;

		if (column < shown)
			print_cell(&table->cells[i], table->widths[column],
				   table->layout[column], &owed);
		free(table->cells[i].text);
		if (column == columns - 1) {
			putchar('\n');
			owed = 0;
		}
	}
	free(table->cells);
}

char *ibs_units_rate(char to[IBS_UNITS_SIZE], double bps)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
	size_t step = 0;

	for (; bps >= 999.5 && step + 1 < IBS_ARRAY_SIZE(prefixes); step++)
		bps /= 1000;
	snprintf(to, IBS_UNITS_SIZE, isnan(bps) ? "-" : "%.3g %sb/s", bps,
		 prefixes[step]);
	return to;
}

char *ibs_units_ratio(char to[IBS_UNITS_SIZE], double ratio)
{
	snprintf(to, IBS_UNITS_SIZE, isnan(ratio) ? "-" : "%.3g:1", ratio);
	return to;
}
