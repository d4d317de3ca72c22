/* ibsweep check --work-list: the findings as jobs for a technician. */
#ifndef IBS_WORK_LIST_H
#define IBS_WORK_LIST_H

#include "../command.h"

/* As CSV, or as a JSON array. What is no such job goes to standard error. */
void ibs_work_list_print(const struct ibs_report *report, bool json);

#endif
