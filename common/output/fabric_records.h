/* The records of the fabric source. */
#ifndef IBS_FABRIC_RECORDS_H
#define IBS_FABRIC_RECORDS_H

#include "model/fabric.h"
#include "output/emit.h"

extern const struct ibs_record_def ibs_port_record, ibs_node_record,
	ibs_sm_record, ibs_tier_record, ibs_fabric_record;

/* ib_port. */
int ibs_walk_ports(struct ibs_walk *walk);

/* The others. */
int ibs_walk_fabric(struct ibs_walk *walk);

#define IBS_NODE_TAGS                                      \
	(IBS_BIT(IBS_TAG_FABRIC) | IBS_BIT(IBS_TAG_NODE) | \
	 IBS_BIT(IBS_TAG_NODE_GUID) | IBS_BIT(IBS_TAG_NODE_TYPE))
#define IBS_PEER_TAGS                                         \
	(IBS_BIT(IBS_TAG_PEER) | IBS_BIT(IBS_TAG_PEER_GUID) | \
	 IBS_BIT(IBS_TAG_PEER_PORT))

static inline void ibs_record_node(struct ibs_record *record, const char *name,
				   uint64_t guid, enum ibs_node_type type)
{
	record->tags[IBS_TAG_NODE] = name;
	ibs_record_tag_guid(record, IBS_TAG_NODE_GUID, guid);
	record->tags[IBS_TAG_NODE_TYPE] = ibs_node_type_name(type);
}

static inline void ibs_record_peer(struct ibs_record *record, const char *name,
				   uint64_t guid, unsigned port)
{
	record->tags[IBS_TAG_PEER] = name;
	ibs_record_tag_guid(record, IBS_TAG_PEER_GUID, guid);
	if (port)
		ibs_record_tag_number(record, IBS_TAG_PEER_PORT, port);
}

#endif
