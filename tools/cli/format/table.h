/* Aligned tables on standard output, and numbers in human units. */
#ifndef IBS_TABLE_H
#define IBS_TABLE_H

#include "../console.h"

#define IBS_MAX_COLUMNS 12

struct ibs_table {
	const char *layout;
	unsigned widths[IBS_MAX_COLUMNS];
	struct ibs_cell *cells; /* row by row */
	uint32_t count, capacity;
	/* Names are shortened so that a row fits in this; 0 is no limit. */
	unsigned fit;
};

/*
 * @layout has a letter for each column: 'l' for text, 'r' for a number, and for
 * a name 'n', or 'm' if it should lose its middle rather than its end.
 * @headings are separated by '|', or are NULL.
 */
void ibs_table_begin(struct ibs_table *table, const char *layout,
		     const char *headings);

/* Adds the next cell, which must be printable text. */
void ibs_table_add(struct ibs_table *table, const char *format, ...)
	IBS_PRINTF(2, 3);

/* Colours the cell that was added last. */
void ibs_table_ink(struct ibs_table *table, enum ibs_ink ink);

/* "12%"; "-" for NAN. */
void ibs_table_percent(struct ibs_table *table, double ratio);

/* Prints the table and frees it. */
void ibs_table_end(struct ibs_table *table);

/* The width of as much of @text as fits in @room; *@bytes is its length. */
unsigned ibs_table_measure(const char *text, unsigned room, int *bytes);

#define IBS_UNITS_SIZE 32

/* "200 Gb/s", "1.5 Mb/s"; "-" for NAN. These return @to. */
char *ibs_units_rate(char to[IBS_UNITS_SIZE], double bps);

/* "2:1", "1.17:1"; "-" for NAN. */
char *ibs_units_ratio(char to[IBS_UNITS_SIZE], double ratio);

#endif
