#include "output/catalogue.h"

/* Records are defined beside the code that fills them; table.h lists them. */

const struct ibs_tag_def ibs_tag_defs[IBS_TAG_COUNT] = {
	[IBS_TAG_ACTION] = { "action", "`raised` or `cleared`." },
	[IBS_TAG_DEVICE] = { "device", "A local device, such as `mlx5_0`." },
	[IBS_TAG_FABRIC] = { "fabric", "The value of the `fabric` option." },
	[IBS_TAG_JOB_ID] = { "job_id", "A job's ID, which is text." },
	[IBS_TAG_KIND] = { "kind", "The kind of finding or event." },
	[IBS_TAG_LINK_LAYER] = { "link_layer",
				 "The link layer, as the kernel names it." },
	[IBS_TAG_NODE] = { "node", "The name from the name map, else the "
				   "node's description, else its GUID." },
	[IBS_TAG_NODE_GUID] = { "node_guid",
				"`0x` and 16 lower-case digits. With `port`, "
				"it is a port's identity." },
	[IBS_TAG_NODE_TYPE] = { "node_type",
				"`switch`, `hca`, `router` or `sharp`." },
	[IBS_TAG_PEER] = { "peer", "The node at the cable's other end, or the "
				   "host that is probed." },
	[IBS_TAG_PEER_GUID] = { "peer_guid", "That node's GUID." },
	[IBS_TAG_PEER_PORT] = { "peer_port", "That node's port." },
	[IBS_TAG_PORT] = { "port", "The port's number." },
	[IBS_TAG_SEVERITY] = { "severity", "`info`, `warning` or `critical`." },
	[IBS_TAG_TIER] = { "tier", "A tier of a tree; 1 is the leaves." },
};
