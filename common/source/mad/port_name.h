/* How a port of this host is named, by libibumad and by the device option. */
#ifndef IBS_MAD_PORT_NAME_H
#define IBS_MAD_PORT_NAME_H

#include <stdbool.h>

#include "base/error.h"

/* libibumad's limit. */
#define IBS_UMAD_NAME_SIZE 20

struct ibs_port_name {
	char device[IBS_UMAD_NAME_SIZE];
	int port; /* -1: any */
};

/* A text such as "abc1" may be a name or a GUID, so either one matches. */
struct ibs_port_wish {
	struct ibs_port_name name; /* the device may be empty */
	uint64_t guid;		   /* of the port, or 0 */
};

/*
 * Reads "NAME", "NAME:PORT", or a port GUID as tools print it: in hexadecimal,
 * with or without 0x, in groups with colons, or as the end of a GID.
 */
int ibs_port_wish_parse(const char *text, struct ibs_port_wish *wish,
			struct ibs_error *err);

/* The port GUID in the GID @text, or 0. */
uint64_t ibs_gid_parse(const char *text);

#endif
