#include "source/files/sheet_header.h"

#include <string.h>

#define ABSENT IBS_MAX_CELLS

/* UFM writes "#Fields:" before the first heading, whichever that is. */
#define FIELDS "#Fields:"

static const struct heading {
	const char *word;
	uint8_t end, column;
} headings[] = {
	{ "node", 0, IBS_COLUMN_NAME },
	{ "port", 0, IBS_COLUMN_PORT },
	{ "peer", 1, IBS_COLUMN_NAME },
	{ "peerport", 1, IBS_COLUMN_PORT },
	{ "startdevice", 0, IBS_COLUMN_NAME },
	{ "startport", 0, IBS_COLUMN_PORT },
	{ "enddevice", 1, IBS_COLUMN_NAME },
	{ "endport", 1, IBS_COLUMN_PORT },
	{ "nodeport", 0, IBS_COLUMN_PORT },
	{ "peernode", 1, IBS_COLUMN_NAME },
	{ "nodeguid", 0, IBS_COLUMN_GUID },
	{ "peerguid", 1, IBS_COLUMN_GUID },
	{ "nodetype", 0, IBS_COLUMN_TYPE },
	{ "peertype", 1, IBS_COLUMN_TYPE },
};

static const struct heading *heading_of(const char *cell)
{
	if (!strncasecmp(cell, FIELDS, strlen(FIELDS)))
		cell += strlen(FIELDS);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(headings); i++)
		if (ibs_cell_spells(cell, headings[i].word))
			return &headings[i];
	return NULL;
}

struct attempt {
	struct ibs_sheet_header header;
	unsigned found;	  /* of the four that are required */
	unsigned doubled; /* a column that repeats an earlier one, or ABSENT */
};

static struct attempt find_columns(const struct ibs_cells *cells,
				   char separator)
{
	struct attempt self = { .header.separator = separator,
				.doubled = ABSENT };
	unsigned(*columns)[IBS_COLUMN_COUNT] = self.header.columns;

	for (unsigned i = 0; i < IBS_COLUMN_COUNT; i++)
		columns[0][i] = columns[1][i] = ABSENT;
	for (unsigned i = 0; i < cells->count; i++) {
		const struct heading *heading = heading_of(cells->items[i]);

		if (!heading)
			continue;

		unsigned *column = &columns[heading->end][heading->column];

		/* In "Node, Port, Peer, Port", position tells the ends apart.
		 */
		if (*column != ABSENT && !strcmp(heading->word, "port") &&
		    columns[1][IBS_COLUMN_NAME] != ABSENT &&
		    columns[1][IBS_COLUMN_NAME] > *column)
			column = &columns[1][IBS_COLUMN_PORT];
		if (*column != ABSENT) {
			self.doubled = i;
			continue;
		}
		*column = i;
		self.found += heading->column <= IBS_COLUMN_PORT;
	}
	return self;
}

int ibs_sheet_header_read(struct ibs_sheet_header *header,
			  struct ibs_lines *lines, struct ibs_cells *cells,
			  struct ibs_error *err)
{
	for (const char *c = IBS_CELL_SEPARATORS; *c; c++) {
		if (!strchr(lines->text, *c))
			continue;

		struct ibs_lines ahead = *lines;

		if (ibs_cells_split(cells, &ahead, *c, NULL))
			continue;

		struct attempt attempt = find_columns(cells, *c);

		if (attempt.found < 3)
			continue;
		if (attempt.doubled != ABSENT)
			return ibs_lines_fail(lines, lines->number, err,
					      "two columns are headed like "
					      "\"%.40s\"; keep one list of "
					      "cables, with one such column",
					      cells->items[attempt.doubled]);
		if (attempt.found < 4)
			return ibs_lines_fail(lines, lines->number, err,
					      "a column is missing; head four "
					      "of them " IBS_SHEET_HEADINGS);
		*header = attempt.header;
		*lines = ahead;
		return 1;
	}
	return 0;
}
