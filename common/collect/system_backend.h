/* The real clock, devices and processes. */
#ifndef IBS_COLLECT_SYSTEM_BACKEND_H
#define IBS_COLLECT_SYSTEM_BACKEND_H

#include "model/backend.h"

extern const struct ibs_backend ibs_system_backend;

#endif
