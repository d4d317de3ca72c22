#include "rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int ibs_rows_check(bool json, bool csv, struct ibs_error *err)
{
	if (json && csv)
		return ibs_fail(err, EINVAL, "give --json or --csv, not both");
	return 0;
}

void ibs_rows_begin(struct ibs_rows *rows)
{
	rows->comma = false;
	if (rows->form == IBS_AS_JSON)
		ibs_json_open(&rows->json, NULL, '{');
}

void ibs_rows_end(struct ibs_rows *rows)
{
	if (rows->form == IBS_AS_JSON) {
		ibs_json_close(&rows->json, '}');
		return;
	}
	putchar('\n');
	rows->form = IBS_AS_CSV;
}

/* Returns whether the value is to follow. */
static bool begin_cell(struct ibs_rows *rows, const char *key)
{
	if (rows->comma)
		putchar(',');
	rows->comma = true;
	if (rows->form == IBS_AS_CSV_HEADER)
		fputs(key, stdout);
	return rows->form == IBS_AS_CSV;
}

/*
 * A spreadsheet runs a cell that begins as a formula does, even in quotes. One
 * that splits on ';' begins a cell there too.
 */
static void put_csv_text(const char *text)
{
	bool quoted = strpbrk(text, ",;\""), at_start = true;

	if (quoted)
		putchar('"');
	for (; *text; text++) {
		if (at_start && strchr("=+-@", *text))
			putchar('\'');
		if (*text == '"')
			putchar('"');
		putchar(*text);
		at_start = *text == ';' || (at_start && strchr(" \"", *text));
	}
	if (quoted)
		putchar('"');
}

void ibs_rows_text(struct ibs_rows *rows, const char *key, const char *text)
{
	if (rows->form == IBS_AS_JSON)
		ibs_json_text(&rows->json, key, text);
	else if (begin_cell(rows, key) && text)
		put_csv_text(text);
}

void ibs_rows_label(struct ibs_rows *rows, const char *key, const char *label)
{
	if (rows->form == IBS_AS_JSON)
		ibs_json_text(&rows->json, key, label);
	else if (begin_cell(rows, key) && *label)
		printf("Port %s", label);
}

void ibs_rows_count(struct ibs_rows *rows, const char *key, int64_t value)
{
	if (rows->form == IBS_AS_JSON) {
		if (value >= 0)
			ibs_json_integer(&rows->json, key, value);
	} else if (begin_cell(rows, key) && value >= 0) {
		printf("%" PRId64, value);
	}
}

void ibs_rows_real(struct ibs_rows *rows, const char *key, double value)
{
	if (rows->form == IBS_AS_JSON)
		ibs_json_real(&rows->json, key, value);
	else if (begin_cell(rows, key) && isfinite(value))
		printf("%.15g", value);
}
