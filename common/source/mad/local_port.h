/* Chooses the port of this host through which MADs are sent, and follows it. */
#ifndef IBS_MAD_LOCAL_PORT_H
#define IBS_MAD_LOCAL_PORT_H

#include <string.h>

#include "source/mad/port_name.h"

struct ibs_context;

struct ibs_local_port {
	const struct ibs_context *context; /* set it first: a card may hang */
	/* From ConnectX-8 on, SMPs and other MADs use separate devices. */
	struct ibs_port_name smi, gsi;
	uint64_t guid;
	uint64_t instance; /* differs once its driver has restarted */
	unsigned state;	   /* enum ibs_port_state */
	uint16_t lid, sm_lid;
	uint16_t pkey_index;
	bool full_member; /* of the default partition, by that P_Key */
};

static inline bool ibs_same_port_name(const struct ibs_port_name *a,
				      const struct ibs_port_name *b)
{
	return a->port == b->port && !strcmp(a->device, b->device);
}

static inline bool ibs_local_port_is_split(const struct ibs_local_port *local)
{
	return !ibs_same_port_name(&local->smi, &local->gsi);
}

/*
 * Finds the best InfiniBand port: the first that is active, else the first that
 * is up, else the first. @wanted is the device option; if it is NULL, NVSwitch
 * bridges are left out. The error names the remedy.
 */
int ibs_local_port_find(const char *wanted, struct ibs_local_port *local,
			struct ibs_error *err);

/*
 * Finds the port with the GUID of @local, whatever it is called now. Unless it
 * has moved, this costs one firmware command, to see that the card does not
 * hang: an SMP to it would then block too. On failure @local keeps its names.
 */
int ibs_local_port_follow(struct ibs_local_port *local, struct ibs_error *err);

/* Asks the card for its state and P_Keys again. On failure they stay. */
int ibs_local_port_refresh(struct ibs_local_port *local);

#endif
