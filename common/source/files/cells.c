#include "source/files/cells.h"

#include <string.h>

struct splitter {
	struct ibs_cells *cells;
	char *start, *to; /* of the current cell */
	bool quoted;	  /* it began with a quote */
	bool inside;	  /* between quotes */
};

/* Spreadsheets keep a cell from being a formula or a number by 'x or ="x". */
static char *unguard(char *cell, char *end)
{
	if (cell[0] == '\'' && cell[1] && strchr("=+-@0123456789", cell[1]))
		return cell + 1;
	if (end - cell >= 3 && !strncmp(cell, "=\"", 2) && end[-1] == '"') {
		end[-1] = '\0';
		return cell + 2;
	}
	return cell;
}

static void end_cell(struct splitter *self)
{
	struct ibs_cells *cells = self->cells;

	while (self->to > self->start && self->to[-1] == ' ')
		self->to--;
	*self->to = '\0';
	if (cells->count < IBS_MAX_CELLS)
		cells->items[cells->count++] = unguard(self->start, self->to);
	self->start = ++self->to;
	self->quoted = false;
}

static void put(struct splitter *self, char c)
{
	if (c == '\t')
		c = ' ';
	if (c != ' ' || self->to > self->start)
		*self->to++ = c;
}

static void split_line(struct splitter *self, const char *at, char separator)
{
	for (; *at; at++) {
		bool quotes =
			*at == '"' && (self->quoted || self->to == self->start);

		if (quotes && self->inside && at[1] == '"') {
			put(self, *at++);
		} else if (quotes) {
			self->quoted = true;
			self->inside = !self->inside;
		} else if (*at == separator && !self->inside) {
			end_cell(self);
		} else {
			put(self, *at);
		}
	}
}

int ibs_cells_split(struct ibs_cells *cells, struct ibs_lines *lines,
		    char separator, struct ibs_error *err)
{
	struct splitter self = { cells, cells->text, cells->text };

	cells->line = lines->number;
	cells->count = 0;
	for (size_t length = 0;; put(&self, ' ')) {
		length += strlen(lines->text) + 1;
		if (length > IBS_MAX_LINE_BYTES + 1)
			break;
		split_line(&self, lines->text, separator);
		if (!self.inside) {
			end_cell(&self);
			return 0;
		}
		if (ibs_lines_next(lines, NULL) <= 0)
			break;
	}
	return ibs_lines_fail(lines, cells->line, err,
			      "a cell begins with a quote that is never "
			      "closed; remove it, or add the other");
}

bool ibs_cell_spells(const char *cell, const char *word)
{
	for (; *cell; cell++) {
		int c = *cell >= 'A' && *cell <= 'Z' ? *cell | 0x20 : *cell;
		bool counts = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');

		if (counts && c != *word++)
			return false;
	}
	return !*word;
}
