/* Tags and fields that several records have; see also end_fields.h. */
#ifndef IBS_OUTPUT_COMMON_FIELDS_H
#define IBS_OUTPUT_COMMON_FIELDS_H

#include "model/fabric.h"
#include "output/record.h"

#define IBS_NODE_TAGS                                      \
	(IBS_BIT(IBS_TAG_FABRIC) | IBS_BIT(IBS_TAG_NODE) | \
	 IBS_BIT(IBS_TAG_NODE_GUID) | IBS_BIT(IBS_TAG_NODE_TYPE))
#define IBS_PEER_TAGS                                         \
	(IBS_BIT(IBS_TAG_PEER) | IBS_BIT(IBS_TAG_PEER_GUID) | \
	 IBS_BIT(IBS_TAG_PEER_PORT))
#define IBS_PORT_TAGS (IBS_NODE_TAGS | IBS_PEER_TAGS | IBS_BIT(IBS_TAG_PORT))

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

/* Gives @record the IBS_PORT_TAGS of @port. */
void ibs_record_port(struct ibs_record *record, const struct ibs_fabric *fabric,
		     uint32_t port);

/* One field per severity, and one for the muted. */
extern const struct ibs_field ibs_finding_count_fields[IBS_SEVERITY_COUNT + 1];

#define IBS_FINDING_COUNT_GROUP                                  \
	{                                                        \
		ibs_finding_count_fields, IBS_SEVERITY_COUNT + 1 \
	}

void ibs_record_finding_counts(struct ibs_record *record,
			       const struct ibs_finding_counts *counts);

#endif
