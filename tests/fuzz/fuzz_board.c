/*
 * Whatever records come and go, a scrape has each family in one piece, no
 * series twice, and the latest record's labels and values.
 */
#include <string.h>

#include "fuzz.h"
#include "output/prometheus/board.h"
#include "output/table.h"

#define TEXT_SIZE 24
#define MAX_RECORDS 24
#define MAX_LINES (MAX_RECORDS * 3 * 8)

struct page {
	char *series[MAX_LINES];
	unsigned count;
	char family[512];
	const struct ibs_record *latest;
	unsigned latest_found;
};

/* Reads a quoted value into @to, and returns what follows it. */
static const char *unquote(const char *at, char to[TEXT_SIZE])
{
	size_t length = 0;

	REQUIRE(*at++ == '"');
	for (; *at != '"'; at++) {
		if (*at == '\\') {
			at++;
			REQUIRE(*at == '\\' || *at == '"');
		}
		REQUIRE(*at != '\n' && length < TEXT_SIZE - 1);
		to[length++] = *at;
	}
	to[length] = '\0';
	fuzz_check_text(to);
	return at + 1;
}

static size_t name_length(const char *at)
{
	size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_");

	REQUIRE(length && *at >= 'a');
	return length;
}

static void note_once(struct page *page, const char *line, const char *end)
{
	char *series = strndup(line, end - line);

	for (unsigned i = 0; i < page->count; i++)
		REQUIRE(strcmp(page->series[i], series) != 0);
	REQUIRE(page->count < MAX_LINES);
	page->series[page->count++] = series;
}

static void read_sample(struct page *page, const char *line)
{
	const struct ibs_record *latest = page->latest;
	const char *at = line + name_length(line);
	bool same_device = false;
	char value[TEXT_SIZE], *end;

	REQUIRE((size_t)(at - line) == strlen(page->family) &&
		!strncmp(line, page->family, at - line));
	while (*at == '{' || *at == ',') {
		const char *label = at + 1;

		at = label + name_length(label);
		REQUIRE(*at == '=');
		at = unquote(at + 1, value);
		if (latest && !strncmp(label, "device=", 7))
			same_device =
				!strcmp(value, latest->tags[IBS_TAG_DEVICE]);
	}
	at += *at == '}';
	note_once(page, line, at);
	REQUIRE(*at == ' ' && isfinite(strtod(at, &end)) && !strcmp(end, "\n"));
	if (same_device &&
	    !strncmp(line, latest->def->name, strlen(latest->def->name)))
		page->latest_found +=
			strtoll(at, NULL, 10) == latest->values[0].integer;
}

static int read_line(void *context, const char *text, size_t length)
{
	struct page *page = context;
	char *line = strndup(text, length);

	REQUIRE(strchr(line, '\n') == line + length - 1);
	if (!strncmp(line, "# HELP ", 7)) {
		length = name_length(line + 7);
		note_once(page, line, line + 7 + length);
		snprintf(page->family, sizeof(page->family), "%.*s",
			 (int)length, line + 7);
	} else if (*line != '#') {
		read_sample(page, line);
	}
	free(line);
	return 0;
}

static void scrape(const struct ibs_board *board,
		   const struct ibs_record *latest)
{
	struct page page = { .latest = latest };

	REQUIRE(!ibs_board_write_text(board, read_line, &page));
	REQUIRE(!latest || page.latest_found);
	while (page.count)
		free(page.series[--page.count]);
}

static const char *take_text(struct fuzz_input *input, char *to)
{
	char raw[TEXT_SIZE];
	size_t length = fuzz_byte(input) % sizeof(raw);

	fuzz_take(input, raw, length);
	return ibs_text_clean(to, TEXT_SIZE, raw, length) ? to : "none";
}

static void put_record(struct ibs_board *board, struct fuzz_input *input,
		       uint8_t choice)
{
	static const struct ibs_field fields[] = {
		IBS_FIELD("total", IBS_TOTAL, "", ""),
		IBS_RARE_FIELD("real_us", IBS_REAL, "", ""),
		IBS_FIELD("text", IBS_TEXT, "", ""),
	};
	char device[TEXT_SIZE], text[TEXT_SIZE];
	struct ibs_field file = fields[0];
	struct ibs_record record;
	struct {
		uint64_t total;
		double real;
	} numbers;

	fuzz_take(input, &numbers, sizeof(numbers));
	ibs_record_begin(&record,
			 choice & 1 ? &ibs_hca_hw_record : &ibs_latency_record,
			 0);
	record.period_ns = choice >> 1 & 3;
	record.tags[IBS_TAG_DEVICE] = take_text(input, device);
	file.name = take_text(input, text);
	file.name_length = strlen(file.name);
	ibs_record_total(&record, choice & 1 ? &file : &fields[0],
			 numbers.total);
	if (!(choice & 1)) {
		ibs_record_real(&record, &fields[1], numbers.real);
		ibs_record_text(&record, &fields[2],
				choice & 8 ? file.name : NULL);
	}
	ibs_board_put(board, &record);
	scrape(board, &record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_input input = { data, size };
	struct ibs_options options = { .detail_sweeps = 1 };
	struct ibs_report report = { .options = &options };
	struct ibs_board board = { 0 };

	ibs_board_begin(&board, &report);
	for (int i = 0; i < MAX_RECORDS && input.size; i++) {
		uint8_t choice = fuzz_byte(&input);

		put_record(&board, &input, choice);
		if (choice & 16) {
			REQUIRE(!ibs_board_end(&board));
			scrape(&board, NULL);
			report.finished_ns += choice >> 5;
			ibs_board_begin(&board, &report);
		}
	}
	ibs_board_release(&board);
	return 0;
}
