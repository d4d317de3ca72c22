/* Dates and times that a user wrote. */
#ifndef IBS_DATE_H
#define IBS_DATE_H

#include "base/error.h"

/*
 * Reads the end of a period, in seconds since 1970: an ISO 8601 date, which
 * includes all of that day, or a date and time. It is local unless it has an
 * offset. Returns 0 or -EINVAL.
 */
int ibs_date_parse_end(const char *text, int64_t *end_s, struct ibs_error *err);

#endif
