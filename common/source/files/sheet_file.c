#include "source/files/sheet_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "model/finding.h"
#include "source/files/sheet_header.h"

struct reader {
	struct ibs_lines lines;
	struct ibs_sheet_header header;
	struct ibs_cells cells;
	struct ibs_sheet *sheet;
	struct ibs_error *err;
};

#define fail(reader, ...)                                                     \
	ibs_lines_fail(&(reader)->lines, (reader)->cells.line, (reader)->err, \
		       __VA_ARGS__)

static int add_text(struct ibs_sheet *sheet, const char *text, size_t size,
		    uint32_t *offset)
{
	if (ibs_array_reserve(sheet->text, sheet->room, sheet->used + size))
		return -ENOMEM;
	*offset = sheet->used;
	sheet->used += (uint32_t)ibs_text_clean(sheet->text + sheet->used, size,
						text, strlen(text)) +
		       1;
	return 0;
}

static const char *cell(const struct reader *reader, int end,
			enum ibs_sheet_column column)
{
	const char *text =
		ibs_cell(&reader->cells, reader->header.columns[end][column]);

	return !strcmp(text, "-") || !strcasecmp(text, "n/a") ? "" : text;
}

static enum ibs_node_type type_named(const char *text)
{
	enum ibs_node_type type = 0;

	while (type < IBS_NODE_TYPE_COUNT &&
	       strcasecmp(text, ibs_node_type_name(type)) != 0)
		type++;
	return type;
}

static int take_end(struct reader *reader, int side, struct ibs_sheet_end *end)
{
	const char *port = cell(reader, side, IBS_COLUMN_PORT);
	const char *guid = cell(reader, side, IBS_COLUMN_GUID);

	end->spelling = ibs_label_parse(port);
	end->type = type_named(cell(reader, side, IBS_COLUMN_TYPE));
	/* It only tells namesakes apart, so one that is garbled is no loss. */
	if (strncasecmp(guid, "0x", 2) != 0 ||
	    ibs_text_parse_guid(guid, &end->guid))
		end->guid = 0;
	if (add_text(reader->sheet, cell(reader, side, IBS_COLUMN_NAME),
		     IBS_NAME_SIZE, &end->name) ||
	    add_text(reader->sheet, port, IBS_NAME_SIZE, &end->port))
		return ibs_fail_memory(reader->err);
	return 0;
}

static int add_row(struct reader *reader)
{
	struct ibs_sheet *sheet = reader->sheet;
	struct ibs_sheet_row row = { .line = reader->cells.line };

	if (sheet->count == IBS_MAX_SHEET_ROWS)
		return fail(reader,
			    "more than %d cables; keep a plan for each subnet",
			    IBS_MAX_SHEET_ROWS);
	if (ibs_array_reserve(sheet->rows, sheet->capacity, sheet->count + 1))
		return ibs_fail_memory(reader->err);

	int rc = take_end(reader, 0, &row.ends[0]);

	if (!rc)
		rc = take_end(reader, 1, &row.ends[1]);
	if (!rc)
		sheet->rows[sheet->count++] = row;
	return rc;
}

/* Where the first column is the rack's, "#12" is no comment. */
static bool is_comment(const struct reader *reader)
{
	const char *first = ibs_cell(&reader->cells, 0);

	if (*first != '#')
		return false;
	for (int end = 0; end < 2; end++)
		if (!reader->header.columns[end][IBS_COLUMN_NAME] ||
		    !reader->header.columns[end][IBS_COLUMN_PORT])
			return true;
	return first[1] < '0' || first[1] > '9';
}

/* A label, "mlx5_0" or "gpu01 mlx5_0", and not the words of a title. */
static bool is_port(const char *name, const char *port)
{
	return ibs_label_parse(port).form ||
	       (strpbrk(port, "0123456789") &&
		(!strchr(port, ' ') || (*name && strcasestr(port, name)) ||
		 strcasestr(port, "IB Port")));
}

/* How many of the two ends of the current cells have each of these. */
struct filling {
	unsigned names, ports, labels, anything;
};

static struct filling filling_of(const struct reader *reader)
{
	struct filling self = { 0 };

	for (int end = 0; end < 2; end++) {
		const char *name = cell(reader, end, IBS_COLUMN_NAME);
		const char *port = cell(reader, end, IBS_COLUMN_PORT);

		self.names += !!*name;
		self.ports += !!*port;
		self.labels += is_port(name, port);
		self.anything += *name || *port;
	}
	return self;
}

/* Whether the line in @lines is a cable by itself. This overwrites the cells.
 */
static bool is_cable(struct reader *reader, const struct ibs_lines *lines,
		     char separator)
{
	struct ibs_lines alone = *lines;

	for (char *quote = alone.text; (quote = strchr(quote, '"'));)
		*quote = ' ';
	ibs_cells_split(&reader->cells, &alone, separator, NULL);

	struct filling has = filling_of(reader);

	return has.names == 2 && has.labels == 2;
}

/* A cable among rows of another separator would pass for a title. */
static int check_separator(struct reader *reader)
{
	for (const char *c = IBS_CELL_SEPARATORS " "; *c; c++) {
		if (*c == reader->header.separator ||
		    !strchr(reader->lines.text, *c) ||
		    !is_cable(reader, &reader->lines, *c))
			continue;
		/* "Row 1 Rack 2" is a title all the same. */
		if (*c != ' ' ||
		    strpbrk(cell(reader, 0, IBS_COLUMN_NAME), "0123456789"))
			return fail(reader,
				    "this row has another separator than the "
				    "headings above; save all rows alike, or "
				    "repeat the headings");
	}
	return 0;
}

/* A ditto mark begins a quoted cell, which ends at the next, or at 19". */
static int split_row(struct reader *reader)
{
	struct ibs_lines *lines = &reader->lines;
	char separator = reader->header.separator;

	if (!strchr(lines->text, '"'))
		return ibs_cells_split(&reader->cells, lines, separator,
				       reader->err);

	struct ibs_lines first = *lines, each = first;
	int rc = ibs_cells_split(&reader->cells, lines, separator, reader->err);
	unsigned cables = 0;

	if (rc || lines->at == first.at)
		return rc;
	do
		cables += is_cable(reader, &each, separator);
	while (each.at != lines->at && ibs_lines_next(&each, NULL) > 0);
	rc = ibs_cells_split(&reader->cells, &first, separator, reader->err);
	if (cables > 1)
		return fail(reader,
			    "a quote joins this row to those below it, up to "
			    "line %u; remove the quote",
			    lines->number);
	return rc;
}

static int take_row(struct reader *reader)
{
	int rc = split_row(reader);

	if (rc || is_comment(reader))
		return rc;

	struct filling has = filling_of(reader);

	if (has.names == 2 && has.ports == 2 && has.labels)
		return add_row(reader);
	if (has.names == 2 && has.ports == 2)
		return fail(reader,
			    "neither \"%.40s\" nor \"%.40s\" is a port; write "
			    "numbers or labels, or remove the row",
			    cell(reader, 0, IBS_COLUMN_PORT),
			    cell(reader, 1, IBS_COLUMN_PORT));
	if (has.names == 2 && (has.labels || !has.ports))
		return fail(reader, "a device has no port; fill it in, or "
				    "leave that whole end empty");
	if (has.anything == 2 && has.labels)
		return fail(reader, "a port has no device; fill in every row, "
				    "also where cells were merged");
	/* A spare port, a title between two plans, or a sum below one. */
	return has.labels ? 0 : check_separator(reader);
}

/* Saves most rows from being split once for each separator. */
static bool may_be_header(const char *text)
{
	return strcasestr(text, "peer") || strcasestr(text, "device");
}

static int take_rows(struct reader *reader)
{
	int rc;

	while ((rc = ibs_lines_next(&reader->lines, reader->err)) > 0) {
		rc = may_be_header(reader->lines.text) ?
			     ibs_sheet_header_read(
				     &reader->header, &reader->lines,
				     &reader->cells, reader->err) :
			     0;
		if (!rc)
			rc = take_row(reader);
		if (rc < 0)
			return rc;
	}
	if (!rc && !reader->sheet->count)
		return ibs_fail(reader->err, EINVAL,
				"%s lists no cable below its headings; save "
				"the whole sheet",
				reader->lines.name);
	return rc;
}

/* A line that cannot be read is left to the reader of dumps to refuse. */
static int find_header(struct reader *reader)
{
	struct ibs_lines *lines = &reader->lines;
	unsigned titles = 0;
	int rc = 0;

	while (!rc && titles <= IBS_MAX_TITLE_LINES &&
	       ibs_lines_next(lines, NULL) > 0) {
		if (!lines->text[strspn(lines->text,
					IBS_CELL_SEPARATORS " \"")])
			continue;
		titles++;
		rc = ibs_sheet_header_read(&reader->header, lines,
					   &reader->cells, reader->err);
	}
	return rc;
}

static int read_sheet(struct reader *reader, struct ibs_plan *plan)
{
	const char *name = reader->lines.name;
	uint32_t first;

	plan->sheet = reader->sheet = calloc(1, sizeof(*plan->sheet));

	int rc = !plan->sheet || add_text(plan->sheet, name, strlen(name) + 1,
					  &first) ?
			 ibs_fail_memory(reader->err) :
			 take_rows(reader);

	if (rc)
		ibs_plan_release(plan);
	return rc ? rc : 1;
}

int ibs_sheet_parse(const char *name, const void *bytes, size_t size,
		    struct ibs_plan *plan, struct ibs_error *err)
{
	struct reader reader = { .err = err };
	int rc = ibs_lines_begin(&reader.lines, name, bytes, size, err);

	if (rc)
		return rc;
	reader.lines.keeps_tabs = true;
	rc = find_header(&reader);
	if (rc > 0)
		rc = read_sheet(&reader, plan);
	ibs_lines_end(&reader.lines);
	return rc;
}
