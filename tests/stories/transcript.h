/*
 * What the core did in a story, as text. Each sweep has a digest of all its
 * MADs and one of all its line protocol, and for people the fields that differ
 * from the last record of their series, or of their kind if the series is new.
 * With IBSWEEP_VERBOSE set, each MAD and line also goes to standard error.
 */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include <stdio.h>

#include "ibsweep.h"

/* Taps the fake, which must have begun. */
void transcript_begin(FILE *to);
void transcript_end(void);

void transcript_log(void *context, enum ibs_log_level level, const char *line);

/* Sweeps once. */
void transcript_sweep(struct ibs *ibs);

#endif
