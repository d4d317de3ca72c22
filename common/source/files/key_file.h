/* Reads a file of keys. No message repeats any part of it. */
#ifndef IBS_FILES_KEY_FILE_H
#define IBS_FILES_KEY_FILE_H

#include "base/error.h"
#include "model/keys.h"

/* Several subnets' worth, since OpenSM keeps the ports that have gone. */
#define IBS_MAX_KEYED_PORTS 262144

enum ibs_key_kind {
	IBS_M_KEY,
	IBS_VS_KEY,
};

/*
 * Reads one key for all ports, as "0x..." or as the line of opensm.conf, or
 * else lines of a port GUID and its key, as in guid2mkey. If all those M_Keys
 * are equal, that is the common key and no port is listed. On success the
 * caller releases *@keys; on failure it is not written.
 */
int ibs_key_file_load(const char *path, enum ibs_key_kind kind,
		      struct ibs_keys *keys, struct ibs_error *err);

#endif
