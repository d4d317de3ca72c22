/* The heading row of an installer's sheet: which column holds what. */
#ifndef IBS_FILES_SHEET_HEADER_H
#define IBS_FILES_SHEET_HEADER_H

#include "source/files/cells.h"

#define IBS_SHEET_HEADINGS                                            \
	"node, port, peer and peer_port, or StartDevice, StartPort, " \
	"EndDevice and EndPort"

/* Each end of a cable has these; the first two are required. */
enum ibs_sheet_column {
	IBS_COLUMN_NAME,
	IBS_COLUMN_PORT,
	IBS_COLUMN_GUID,
	IBS_COLUMN_TYPE,
	IBS_COLUMN_COUNT,
};

struct ibs_sheet_header {
	char separator;
	unsigned columns[2][IBS_COLUMN_COUNT]; /* IBS_MAX_CELLS: none */
};

/*
 * Returns 1 if the current line begins a heading row, and sets @header. Gives
 * an error if it is one that cannot be used, and otherwise 0. Only for 1 can
 * @lines have moved on. @cells is scratch.
 */
int ibs_sheet_header_read(struct ibs_sheet_header *header,
			  struct ibs_lines *lines, struct ibs_cells *cells,
			  struct ibs_error *err);

#endif
