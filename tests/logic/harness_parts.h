/* What the files of the harness share. Tests need only harness.h. */
#ifndef LOGIC_HARNESS_PARTS_H
#define LOGIC_HARNESS_PARTS_H

#include "harness.h"

enum {
	LINE_SIZE = 1024
};

/* Declares @to and fills it from the caller's "@format, ...". */
#define FORMAT(to, format)                       \
	char to[LINE_SIZE];                      \
	va_list args;                            \
	va_start(args, format);                  \
	vsnprintf(to, sizeof(to), format, args); \
	va_end(args)

/* harness.c */
_Noreturn void fail_test(const char *format, ...) IBS_PRINTF(1, 2);

/* records.c */
/* Queries answer from the latest sweep of @ibs from now on; NULL has none. */
void offer_records(const struct ibs *ibs);
void print_record(const struct record *record);
void print_records(void);

/* sanity.c */
/* Writes to @complaint if a total has fallen or a value is impossible. */
void check_sanity(const struct ibs_record *record, char *complaint,
		  size_t size);
void forget_totals(void);

#endif
