/* One row of a table, as a spreadsheet saves it. */
#ifndef IBS_FILES_CELLS_H
#define IBS_FILES_CELLS_H

#include "source/files/text_file.h"

#define IBS_CELL_SEPARATORS ",;\t|"

/* Later columns are dropped. */
#define IBS_MAX_CELLS 256

struct ibs_cells {
	unsigned line; /* where the row begins */
	unsigned count;
	char *items[IBS_MAX_CELLS]; /* with no quotes, and no blank at an end */
	char text[IBS_MAX_LINE_BYTES + 2];
};

/*
 * Splits the current line of @lines, which must keep its tabs. A quoted cell
 * may have line breaks, so this may read on.
 */
int ibs_cells_split(struct ibs_cells *cells, struct ibs_lines *lines,
		    char separator, struct ibs_error *err);

/* "" beyond the end of the row. */
static inline const char *ibs_cell(const struct ibs_cells *cells,
				   unsigned column)
{
	return column < cells->count ? cells->items[column] : "";
}

/* Whether @cell has the letters and digits of the lower-case @word alone. */
bool ibs_cell_spells(const char *cell, const char *word);

#endif
