/* Chooses the port of this host through which MADs are sent. */
#ifndef IBS_MAD_LOCAL_PORT_H
#define IBS_MAD_LOCAL_PORT_H

#include <stdbool.h>

#include "base/error.h"

/* libibumad's limit. */
#define IBS_UMAD_NAME_SIZE 20

struct ibs_port_name {
	char device[IBS_UMAD_NAME_SIZE];
	int port; /* -1: any */
};

struct ibs_local_port {
	/* From ConnectX-8 on, SMPs and other MADs use separate devices. */
	struct ibs_port_name smi, gsi;
	uint64_t guid;
	unsigned state; /* enum ibs_port_state */
	uint16_t lid, sm_lid;
	uint16_t pkey_index;
	bool full_member; /* of the default partition, by that P_Key */
};

/* Reads "NAME" or "NAME:PORT". */
int ibs_port_name_parse(const char *text, struct ibs_port_name *name,
			struct ibs_error *err);

/*
 * Finds the best InfiniBand port that can send SMPs: the first that is active,
 * else the first that is up, else the first. @wanted is the device option, or
 * NULL. The error names the remedy.
 */
int ibs_local_port_find(const char *wanted, struct ibs_local_port *local,
			struct ibs_error *err);

/*
 * Reads the port that was found again, and no other: each of a device's files
 * is a firmware command. On failure @local stays as it is.
 */
int ibs_local_port_refresh(struct ibs_local_port *local);

#endif
