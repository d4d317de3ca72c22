/* Rows of named values, written as a JSON array of objects or as CSV. */
#ifndef IBS_ROWS_H
#define IBS_ROWS_H

#include "json.h"

enum ibs_rows_form {
	IBS_AS_JSON,
	IBS_AS_CSV_HEADER, /* the keys alone; what follows is IBS_AS_CSV */
	IBS_AS_CSV,
};

/* Every row must have the same keys in the same order. */
struct ibs_rows {
	enum ibs_rows_form form;
	struct ibs_json json;
	bool comma;
};

/* Refuses both forms at once. */
int ibs_rows_check(bool json, bool csv, struct ibs_error *err);

void ibs_rows_begin(struct ibs_rows *rows);
void ibs_rows_end(struct ibs_rows *rows);

/* Unknown values (NULL, below 0, NAN) are left out, or are empty cells. */
void ibs_rows_text(struct ibs_rows *rows, const char *key, const char *text);
/* In CSV it is "Port 1/12/2", of which no spreadsheet makes a date. */
void ibs_rows_label(struct ibs_rows *rows, const char *key, const char *label);
void ibs_rows_count(struct ibs_rows *rows, const char *key, int64_t value);
void ibs_rows_real(struct ibs_rows *rows, const char *key, double value);

#endif
