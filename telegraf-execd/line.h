/* Records as line protocol that Telegraf and InfluxDB 1.x read alike. */
#ifndef IBS_LINE_H
#define IBS_LINE_H

#include "ibsweep.h"

/*
 * Writes @record and a newline, but no NUL. Returns the length, or 0 if @size
 * may be too small. Allocates nothing and does not depend on the locale.
 */
size_t ibs_line_format(char *to, size_t size, const struct ibs_record *record);

#endif
