/* How commands word a status and its findings. */
#ifndef IBS_VERDICT_H
#define IBS_VERDICT_H

#include "console.h"
#include "format/json.h"
#include "view.h"

/* "ok", "warning", "critical" or "unknown". */
const char *ibs_status_name(enum ibs_status status);

/* Begins a line. Returns whether there was a @reason to end it with. */
bool ibs_print_status(enum ibs_status status, const struct ibs_error *reason);

/* "1 critical, 2 warnings", or "no findings". */
void ibs_print_finding_counts(const struct ibs_finding_counts *counts);

/* These print nothing for a finding that is not shown, or an empty text. */
void ibs_print_finding(const struct ibs_finding *finding);
void ibs_print_note(const char *text);

/* Adds each active ib_finding to the open array of the JSON in @context. */
ibs_visitor ibs_json_finding;

#endif
