/* The subnet's M_Key, which must never reach a log or a command line. */
#ifndef IBS_FILES_MKEY_H
#define IBS_FILES_MKEY_H

#include "base/error.h"

/* Reads "0x..." or the "m_key 0x..." line of opensm.conf. No path gives 0. */
int ibs_mkey_load(const char *path, uint64_t *mkey, struct ibs_error *err);

#endif
