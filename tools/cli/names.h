/* Names of nodes, for where room is short. */
#ifndef IBS_NAMES_H
#define IBS_NAMES_H

#include "inspect.h"

/*
 * Of "MF0;leaf7:MQM8700/U1", a managed switch's own form, only "leaf7"; of a
 * director's chip, "core1/L04/U2". Returns @to, or any other @name itself.
 */
const char *ibs_short_name(char to[IBS_NAME_SIZE], const char *name);

#endif
