/* The option table, for people. */
#ifndef IBS_OPTIONS_HELP_H
#define IBS_OPTIONS_HELP_H

#include <stdio.h>

#include "options/parse.h"

/* Lists the options of @table that have help, each section under its heading.
 */
void ibs_options_write_help(FILE *to, const struct ibs_option *table);

#endif
