#include "page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "../format/screen.h"
#include "../format/table.h"
#include "tables.h"

#define AIRY_ROWS 30 /* from here, blank lines part the tables */
#define INDENT 2     /* of a message */

struct page {
	const struct ibs_snapshot *snapshot;
	struct ibs_controls *controls;
	char filter[IBS_FILTER_SIZE]; /* printable */
	bool matches, airy;
	unsigned columns; /* 0 without a screen */
	unsigned used;	  /* columns of the line in hand */
	uint32_t rows;	  /* that are left */
};

/* Findings, or ports in an order. */
struct section {
	struct ibs_choice choice;
	enum ibs_order order; /* IBS_OVERVIEW: the findings */
	uint32_t first, shown;
	bool titled;
};

enum overflow {
	CUT,
	OMIT, /* a number that is cut off would be misread */
};

/* Adds to the line in hand. */
IBS_PRINTF(4, 5)
static void put(struct page *page, enum overflow overflow, enum ibs_ink ink,
		const char *format, ...)
{
	char text[2 * IBS_FILTER_SIZE];
	unsigned room = page->columns ? page->columns - page->used : UINT_MAX;
	va_list args;
	int bytes;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	unsigned width = ibs_table_measure(text, room, &bytes);

	if (!text[bytes]) {
		ibs_paint(ink, "%s", text);
		page->used += width;
		return;
	}
	if (overflow == CUT && room) {
		ibs_table_measure(text, room - 1, &bytes);
		ibs_paint(ink, "%.*s~", bytes, text);
	}
	page->used = page->columns;
}

static void end_line(struct page *page)
{
	putchar('\n');
	page->used = 0;
	page->rows--;
}

static const char *clock_text(char to[IBS_UNITS_SIZE], time_t time, bool dated)
{
	struct tm local;

	if (!localtime_r(&time, &local))
		return "-";
	strftime(to, IBS_UNITS_SIZE, dated ? "%F %R" : "%T", &local);
	return to;
}

static void print_sweep(struct page *page, double interval_s)
{
	const struct ibs_snapshot *snapshot = page->snapshot;
	char text[IBS_UNITS_SIZE];

	if (page->controls->paused)
		put(page, CUT, IBS_INK_YELLOW, "PAUSED  ");
	put(page, OMIT, IBS_INK_PLAIN, "%s",
	    clock_text(text, snapshot->time, false));
	put(page, OMIT, IBS_INK_PLAIN, "  %u ports in %.2f s",
	    snapshot->effort.ports_read, snapshot->sweep_s);
	if (snapshot->effort.ports_missed)
		put(page, OMIT, IBS_INK_PLAIN, ", %u missed",
		    snapshot->effort.ports_missed);
	if (page->columns && snapshot->span_s > 2 * interval_s + 1)
		put(page, OMIT, IBS_INK_YELLOW, ", means over %.0f s",
		    snapshot->span_s);
	if (!isnan(snapshot->xmit_bps))
		put(page, OMIT, IBS_INK_PLAIN, ", HCAs send %s",
		    ibs_units_rate(text, snapshot->xmit_bps));
	end_line(page);
}

static void print_counts(struct page *page)
{
	const struct ibs_snapshot *snapshot = page->snapshot;
	const uint32_t *counts = snapshot->counts.by_severity;

	if (*snapshot->trouble.text) {
		put(page, CUT, IBS_INK_RED, "%s", snapshot->trouble.text);
		end_line(page);
		return;
	}
	put(page, OMIT, counts[IBS_CRITICAL] ? IBS_INK_RED : IBS_INK_PLAIN,
	    "%u critical", counts[IBS_CRITICAL]);
	put(page, OMIT, counts[IBS_WARNING] ? IBS_INK_YELLOW : IBS_INK_PLAIN,
	    ", %u warning%s", counts[IBS_WARNING],
	    ibs_plural(counts[IBS_WARNING]));
	if (counts[IBS_INFO])
		put(page, OMIT, IBS_INK_PLAIN, ", %u info", counts[IBS_INFO]);
	if (snapshot->counts.muted)
		put(page, OMIT, IBS_INK_PLAIN, ", %u muted",
		    snapshot->counts.muted);
	if (*page->filter)
		put(page, OMIT, IBS_INK_PLAIN, " in all");
	end_line(page);
}

static void print_filter(struct page *page)
{
	put(page, CUT, page->matches ? IBS_INK_BOLD : IBS_INK_RED, "%s %s",
	    page->matches ? "Only" : "No node matches", page->filter);
	if (ibs_screen_has_keys() && !page->controls->typing)
		put(page, OMIT, IBS_INK_PLAIN, "  (Esc shows all)");
	end_line(page);
}

static void print_title(struct page *page, const struct section *section)
{
	const struct ibs_choice *choice = &section->choice;
	enum ibs_order order = section->order;
	bool needs_rates = order >= IBS_BY_LOAD && order <= IBS_BY_STALL;

	if (page->airy)
		end_line(page);
	put(page, CUT, IBS_INK_BOLD, "%s",
	    order ? ibs_orders[order].title : "Findings");
	if (needs_rates && !page->snapshot->span_s)
		put(page, OMIT, IBS_INK_PLAIN, ": measuring...");
	else if (!choice->total)
		put(page, OMIT, IBS_INK_PLAIN, ": none seen");
	else if (section->first && section->shown)
		put(page, OMIT, IBS_INK_PLAIN, ": %u to %u of %u",
		    section->first + 1, section->first + section->shown,
		    choice->total);
	else
		put(page, OMIT, IBS_INK_PLAIN, ": %u of %u", section->shown,
		    choice->total);
	end_line(page);
}

/*
 * Each section gets its title, and then they take lines in turns: the findings
 * two at a time, and a table that is @alone whatever they leave.
 */
static void share_rows(const struct page *page, struct section *sections,
		       size_t count, bool alone)
{
	uint32_t left = page->rows, before;

	for (size_t i = 0; i < count && left > page->airy; i++) {
		sections[i].titled = true;
		left -= 1 + page->airy;
	}
	do {
		before = left;
		for (size_t i = 0; i < count; i++) {
			struct section *own = &sections[i];
			uint32_t most = IBS_MIN(own->choice.total,
						page->controls->limit);
			uint32_t heading = own->order && !own->shown;
			uint32_t turn =
				alone ? (i ? 4 : 1) : 1 + (!i && own->shown);

			if (!own->titled || own->shown == most ||
			    left <= heading)
				continue;
			turn = IBS_MIN(turn, most - own->shown);
			turn = IBS_MIN(turn, left - heading);
			own->shown += turn;
			left -= turn + heading;
		}
	} while (left < before);
}

static uint32_t scroll_within(struct ibs_controls *controls, uint32_t shown,
			      uint32_t total)
{
	controls->page = shown;
	controls->top = IBS_MIN(controls->top, total - shown);
	return controls->top;
}

static void print_tables(struct page *page)
{
	const struct ibs_snapshot *snapshot = page->snapshot;
	struct ibs_controls *controls = page->controls;
	uint32_t most = controls->top + IBS_MIN(controls->limit, page->rows);
	struct section sections[IBS_ORDER_COUNT] = {
		{ .choice = ibs_snapshot_findings(snapshot) }
	};
	bool alone = controls->order;
	size_t count = 1;

	for (enum ibs_order order = 1; order < IBS_ORDER_COUNT; order++)
		if (alone ? order == controls->order : !!ibs_orders[order].key)
			sections[count++] = (struct section){
				ibs_snapshot_ports(snapshot, order, alone,
						   most),
				order
			};
	share_rows(page, sections, count, alone);
	sections[1].first = scroll_within(controls, sections[1].shown,
					  alone ? sections[1].choice.total :
						  sections[1].shown);
	for (size_t i = 0; i < count; i++) {
		const struct section *own = &sections[i];

		if (own->titled)
			print_title(page, own);
		if (own->shown && own->order)
			ibs_top_print_ports(
				snapshot, own->choice.items + own->first,
				own->shown, own->order, alone, page->columns);
		else if (own->shown)
			ibs_top_print_findings(snapshot, own->choice.items,
					       own->shown, page->columns);
		free(own->choice.items);
	}
}

/* Returns the bytes of the next line of *@text, and moves on past it. */
static int wrap(const char **text, unsigned room)
{
	const char *start = *text;
	int bytes;

	ibs_table_measure(start, IBS_MAX(room, 2), &bytes);

	const char *blank =
		start[bytes] ? memrchr(start, ' ', (size_t)bytes + 1) : NULL;

	*text = blank ? blank + 1 : start + bytes;
	return blank ? (int)(blank - start) : bytes;
}

static void print_message_title(struct page *page,
				const struct ibs_finding *finding)
{
	bool is_old = page->snapshot->time - finding->since_s >= 12 * 3600L;
	char text[IBS_UNITS_SIZE];

	put(page, CUT, ibs_severity_ink(finding->severity), "%s  ",
	    ibs_severity_name(finding->severity));
	put(page, CUT, IBS_INK_BOLD, "%s", ibs_kind_name(finding->kind));
	put(page, OMIT, IBS_INK_PLAIN, "  seen since %s",
	    clock_text(text, finding->since_s, is_old));
	end_line(page);
}

/* Prints their lines from @first on, while there is room. Counts them all. */
static uint32_t list_messages(struct page *page,
			      const struct ibs_choice *choice, uint32_t first)
{
	unsigned room = page->columns > INDENT ? page->columns - INDENT : 0;
	uint32_t line = 0;

	for (uint32_t i = 0; i < choice->count; i++) {
		const struct ibs_finding *finding =
			&page->snapshot->findings[choice->items[i]].finding;

		if (line++ >= first && page->rows)
			print_message_title(page, finding);
		for (const char *rest = finding->message; *rest;) {
			const char *start = rest;
			int bytes = wrap(&rest, room);

			if (line++ < first || !page->rows)
				continue;
			put(page, CUT, IBS_INK_PLAIN, "%*s%.*s", INDENT, "",
			    bytes, start);
			end_line(page);
		}
	}
	return line;
}

static void print_messages(struct page *page)
{
	if (page->rows <= page->airy)
		return;

	struct ibs_choice choice = ibs_snapshot_findings(page->snapshot);
	uint32_t lines = list_messages(page, &choice, UINT32_MAX);

	if (page->airy)
		end_line(page);

	uint32_t shown = IBS_MIN(lines, page->rows - 1);
	uint32_t first = scroll_within(page->controls, shown, lines);

	put(page, CUT, IBS_INK_BOLD, "Findings");
	put(page, OMIT, IBS_INK_PLAIN, lines ? ": %u" : ": none seen",
	    choice.total);
	if (shown && shown < lines)
		put(page, OMIT, IBS_INK_PLAIN, ", lines %u to %u of %u",
		    first + 1, first + shown, lines);
	end_line(page);
	list_messages(page, &choice, first);
	free(choice.items);
}

static void put_key(struct page *page, const char *key, const char *meaning)
{
	bool terse = page->columns < 39;

	if (page->used + strlen(key) + (terse ? 0 : strlen(meaning) + 1) >
	    page->columns)
		return;
	put(page, OMIT, IBS_INK_BOLD, "%s", key);
	put(page, OMIT, IBS_INK_PLAIN, " %s", terse ? "" : meaning);
	put(page, OMIT, IBS_INK_PLAIN,
	    terse	       ? "" :
	    page->columns < 44 ? " " :
				 "  ");
}

/* Of a text that is too long, the end is what is being typed. */
static void print_prompt(struct page *page)
{
	const char *text = page->filter;
	int bytes;

	put(page, OMIT, IBS_INK_BOLD, "Node: ");
	while (*text &&
	       page->used + ibs_table_measure(text, UINT_MAX, &bytes) >=
		       page->columns)
		do
			text++;
		while ((*text & 0xc0) == 0x80);
	put(page, CUT, IBS_INK_PLAIN, "%s_", text);
	put(page, OMIT, IBS_INK_PLAIN, "   (Enter keeps, Esc cancels)");
}

static void print_keys(struct page *page)
{
	const struct ibs_controls *controls = page->controls;
	char sort[IBS_UNITS_SIZE];

	snprintf(sort, sizeof(sort), page->columns < 60 ? "sort" : "sort (%s)",
		 ibs_orders[controls->order].word);
	put_key(page, "q", "quit");
	put_key(page, "p", controls->paused ? "go on" : "pause");
	put_key(page, "s", sort);
	put_key(page, "/", "node");
	put_key(page, "f", controls->messages ? "ports" : "findings");
	if (controls->messages || controls->order)
		put_key(page, "Up/Down", "scroll");
}

void ibs_page_print(struct ibs_snapshot *snapshot,
		    struct ibs_controls *controls, double interval_s)
{
	struct page page = { snapshot, controls, .airy = true,
			     .rows = INT32_MAX };
	unsigned rows = IBS_MAX(ibs_console_rows(), 1);

	page.matches = ibs_snapshot_filter(snapshot, controls->filter);
	ibs_text_clean(page.filter, sizeof(page.filter), controls->filter,
		       sizeof(page.filter));
	if (ibs_screen_entered()) {
		page.columns = ibs_console_columns();
		page.rows = rows - 1;
		page.airy = rows >= AIRY_ROWS;
		fputs("\033[H\033[J", stdout);
	}
	if (page.rows)
		print_sweep(&page, interval_s);
	if (page.rows)
		print_counts(&page);
	if (page.rows && *page.filter)
		print_filter(&page);
	if (controls->messages)
		print_messages(&page);
	else
		print_tables(&page);
	if (!ibs_screen_entered()) {
		putchar('\n');
		return;
	}
	printf("\033[%uH", rows);
	if (!ibs_screen_has_keys())
		put(&page, CUT, IBS_INK_PLAIN,
		    "Ctrl-C quits. No keys: standard input is not a terminal.");
	else if (controls->typing)
		print_prompt(&page);
	else
		print_keys(&page);
}
