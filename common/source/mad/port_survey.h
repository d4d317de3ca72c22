/*
 * What sysfs says of this host's ports. Most of a port's files are firmware
 * commands, which are slow and hang with the card, so those are read only on
 * request, one port at a time.
 */
#ifndef IBS_MAD_PORT_SURVEY_H
#define IBS_MAD_PORT_SURVEY_H

#include "model/backend.h"
#include "source/mad/port_name.h"

#define IBS_MAX_LOCAL_PORTS 256

/* What the kernel knows without asking the card. */
struct ibs_port_identity {
	uint64_t guid;	   /* 0: it has none */
	uint64_t instance; /* differs once its driver has restarted */
};

struct ibs_surveyed_port {
	struct ibs_port_name name;
	struct ibs_port_identity identity;
	const struct ibs_context *context;

	/* From ibs_survey_read(). */
	bool asked, readable;
	bool infiniband, smi, full_member;
	unsigned state;
	uint16_t lid, sm_lid, pkey_index;
};

struct ibs_port_survey {
	struct ibs_surveyed_port ports[IBS_MAX_LOCAL_PORTS];
	unsigned count;
};

/* Returns whether the port exists. Asks no card. */
bool ibs_port_identify(const struct ibs_context *context,
		       const struct ibs_port_name *name,
		       struct ibs_port_identity *identity);

/* Lists all ports in the order of their names. Asks no card. */
void ibs_survey_list(struct ibs_port_survey *survey,
		     const struct ibs_context *context);

/* Asks the card, unless that has been done. Returns whether it answered. */
bool ibs_survey_read(struct ibs_surveyed_port *port);

/* Asks the card for one file, and waits for a fifth of the sweep time-out. */
bool ibs_port_hangs(const struct ibs_context *context,
		    const struct ibs_port_name *name);

bool ibs_port_is_bridge(const struct ibs_context *context,
			const struct ibs_port_name *name);

/* Whether it is the physical function of a card whose links have planes. */
bool ibs_port_has_planes(const struct ibs_context *context,
			 const struct ibs_port_name *name);

#endif
