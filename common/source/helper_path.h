/* Where the helper programs are, also in a build tree or a moved prefix. */
#ifndef IBS_SOURCE_HELPER_PATH_H
#define IBS_SOURCE_HELPER_PATH_H

#include <stdbool.h>

/*
 * Writes the path of @program into @path, of PATH_MAX bytes, unless it is
 * missing. The environment @variable overrides the search.
 */
bool ibs_helper_path(char *path, const char *program, const char *variable);

#endif
