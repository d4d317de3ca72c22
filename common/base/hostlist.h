/* Slurm's lists of host names: "gpu[01-16]", "r[1-2]n[01-04,07],login1". */
#ifndef IBS_HOSTLIST_H
#define IBS_HOSTLIST_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

#define IBS_MAX_HOSTLIST_NAMES 1000000
#define IBS_MAX_HOSTLIST_RANGE 65536 /* as in Slurm */
#define IBS_HOSTLIST_NAME_SIZE 256

enum ibs_hostlist_syntax {
	IBS_HOSTLIST_SLURM,
	/*
	 * The names are shell patterns. Blanks within one, whatever follows a
	 * backslash, and classes such as [a-c] or [!0] are passed on as text.
	 */
	IBS_HOSTLIST_PATTERNS,
};

/* Checks @list without expanding it. Returns how many names, or -EINVAL. */
int ibs_hostlist_count(const char *list, enum ibs_hostlist_syntax syntax,
		       struct ibs_error *err);

/* Moves *@list to an item, such as "gpu[1,3]". Returns its length, or 0. */
size_t ibs_hostlist_next(const char **list, enum ibs_hostlist_syntax syntax);

/*
 * Visits each name in the order written, repeats included; of a bad list, none.
 * Returns 0, -EINVAL, or the first result of @visit that is not 0.
 */
int ibs_hostlist_expand(const char *list, enum ibs_hostlist_syntax syntax,
			int (*visit)(void *context, const char *name),
			void *context, struct ibs_error *err);

/* Writes plain @names in their order, with ranges for those that count up. */
void ibs_hostlist_write(FILE *to, const char *const *names, size_t count);

#endif
