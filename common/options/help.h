/* The option table, for people. */
#ifndef IBS_OPTIONS_HELP_H
#define IBS_OPTIONS_HELP_H

#include <stdio.h>

/* The part of --help that all programs share. It begins with a blank line. */
void ibs_options_write_help(FILE *to);

#endif
