/*
 * Nodes and the cables between them, as flat arrays. A graph is built from a
 * discovery or a file. Before it is swept, the cables that are remembered or
 * expected are added to it; after that only descriptions change.
 */
#ifndef IBS_GRAPH_H
#define IBS_GRAPH_H

#include "base/error.h"
#include "base/index.h"
#include "model/link.h"

/* A subnet has 49,151 unicast LIDs; port 255 means "all". */
#define IBS_MAX_NODES 65536
#define IBS_MAX_NODE_PORTS 254
#define IBS_MAX_PORTS (4 * 1024 * 1024)
#define IBS_MAX_LID 0xbfff

#define IBS_DESCRIPTION_SIZE 65

/* The comment by which a saved graph stays by_port_guid. */
#define IBS_BY_PORT_GUID "Nodes go by the GUIDs of their ports"

enum ibs_node_type {
	IBS_SWITCH,
	IBS_HCA,
	IBS_ROUTER,
	IBS_SHARP, /* a switch's aggregation node, which poses as an HCA */
	IBS_NODE_TYPE_COUNT,
};

/* Why a node or a cable is in the graph. */
enum ibs_origin {
	IBS_FOUND,	/* the discovery or the file has it */
	IBS_REMEMBERED, /* an earlier discovery had it */
	IBS_EXPECTED,	/* only the expected topology has it */
};

/* How a switch, or one port of another node, is addressed. */
struct ibs_address {
	uint64_t port_guid;
	uint32_t capabilities; /* PortInfo's CapabilityMask */
	uint16_t capabilities2;
	uint16_t lid; /* 0: none */
	uint8_t lmc;
	uint8_t response_time; /* PortInfo's RespTimeValue */
};

struct ibs_node {
	uint64_t guid, system_guid;
	uint32_t vendor_id, revision;
	uint32_t first_port; /* its ports 1 to port_count are in a row */
	uint16_t device_id;
	uint8_t port_count;
	uint8_t type;				/* enum ibs_node_type */
	uint8_t origin;				/* enum ibs_origin */
	char description[IBS_DESCRIPTION_SIZE]; /* printable, maybe empty */
};

struct ibs_port {
	struct ibs_address address; /* the same on all ports of a switch */
	uint32_t node;
	uint32_t peer; /* the port at the other end, or IBS_NONE */
	struct ibs_link link;
	uint8_t number;
	uint8_t origin; /* of the cable */
};

/*
 * What a discovery asked for and never got, apart from the far ends of links
 * that are certainly silent. All zero if it missed nothing.
 */
struct ibs_lacks {
	uint32_t attempts, lost; /* by which it measured the loss */
	uint32_t in_doubt;	 /* answers that this loss may have cost */
	uint32_t withheld;	 /* others, of nodes that gave their GUID */
	uint64_t withholder;	 /* the first of those nodes */
};

struct ibs_graph {
	struct ibs_node *nodes;
	struct ibs_port *ports; /* cabled or not */
	uint32_t node_count, port_count;
	uint32_t local_port; /* where the discovery began, or IBS_NONE */
	struct ibs_lacks lacks;
	/* Its file has no node GUIDs, so a port's GUID stands in for each. */
	bool by_port_guid;

	uint32_t node_capacity, port_capacity;
	struct ibs_index by_guid;
};

/* Returns an empty graph, or NULL. */
struct ibs_graph *ibs_graph_create(void);
void ibs_graph_destroy(struct ibs_graph *graph);

/*
 * Appends a copy of @node with blank ports for the caller to fill in, and
 * returns its index or a negative errno. Cleans the description, and gives an
 * HCA that is really an aggregation node its true type. Moves both arrays.
 */
int ibs_graph_add_node(struct ibs_graph *graph, const struct ibs_node *node,
		       struct ibs_error *err);

/* Gives @node another description, and the type that follows from it. */
void ibs_graph_describe(struct ibs_graph *graph, uint32_t node,
			const char *description);

/* Cables two ports. Gives -EEXIST if either is cabled to a third. */
int ibs_graph_connect(struct ibs_graph *graph, uint32_t a, uint32_t b);

/* These return an index, or IBS_NONE; @node may be IBS_NONE. */
uint32_t ibs_graph_find(const struct ibs_graph *graph, uint64_t guid);
uint32_t ibs_graph_port(const struct ibs_graph *graph, uint32_t node,
			unsigned number);

/* The port of @graph that has the node GUID and number of @port in @other. */
uint32_t ibs_graph_same_port(const struct ibs_graph *graph,
			     const struct ibs_graph *other, uint32_t port);

/* "switch", "hca", "router" or "sharp". */
const char *ibs_node_type_name(enum ibs_node_type type);

static inline const struct ibs_node *ibs_graph_node_of(
	const struct ibs_graph *graph, uint32_t port)
{
	return &graph->nodes[graph->ports[port].node];
}

static inline bool ibs_graph_on_switch(const struct ibs_graph *graph,
				       uint32_t port)
{
	return ibs_graph_node_of(graph, port)->type == IBS_SWITCH;
}

/*
 * Whether @port is the end that represents its link: the switch's end, and
 * between equals the one with the lower GUID and number.
 */
static inline bool ibs_graph_leads(const struct ibs_graph *graph, uint32_t port)
{
	uint32_t peer = graph->ports[port].peer;

	if (peer == IBS_NONE)
		return true;

	const struct ibs_node *here = ibs_graph_node_of(graph, port);
	const struct ibs_node *there = ibs_graph_node_of(graph, peer);

	if ((here->type == IBS_SWITCH) != (there->type == IBS_SWITCH))
		return here->type == IBS_SWITCH;
	return here == there ? port < peer : here->guid < there->guid;
}

/* Of the cables and their rates, in any order of the nodes. It is saved. */
uint64_t ibs_graph_fingerprint(const struct ibs_graph *graph);

#endif
