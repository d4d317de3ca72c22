/*
 * What top shows of one sweep. It is a copy, so that it can be drawn while the
 * next sweep is under way, and kept during a pause.
 */
#ifndef IBS_TOP_SNAPSHOT_H
#define IBS_TOP_SNAPSHOT_H

#include <time.h>

#include "../view.h"

/* In the order of the choices of --sort. */
enum ibs_order {
	IBS_OVERVIEW, /* a table each by load, stall and errors */
	IBS_BY_LOAD,
	IBS_BY_IN,
	IBS_BY_STALL,
	IBS_BY_ERRORS,
	IBS_BY_NAME,
	IBS_ORDER_COUNT,
};

extern const struct ibs_order_names {
	const char *word, *title;
	const char *key; /* in JSON, for the tables of the overview */
} ibs_orders[IBS_ORDER_COUNT];

/* A node of the fabric, or a device of this host. */
struct ibs_top_node {
	struct ibs_node node;
	char name[IBS_NAME_SIZE];
	uint32_t chassis; /* the node that stands for it */
	bool ambiguous;
	uint8_t fit; /* enum ibs_node_fit, with the filter */
};

/* Figures are NAN where they are unknown. */
struct ibs_top_port {
	uint32_t nodes[2];   /* its own, and its peer or IBS_NONE */
	unsigned numbers[2]; /* likewise */
	uint64_t guid;	     /* 0 on a switch */
	double xmit_bps, out, in, stall, new_errors, old_errors;
	char *errors; /* in words; NULL if there are none */

	/* For ibs_port_describe(), until the next sweep begins. */
	const struct ibs_hca *hca;
	uint32_t index;
};

struct ibs_top_finding {
	struct ibs_finding finding; /* its jobs last until the next sweep */
	uint32_t nodes[2];	    /* or IBS_NONE */
};

struct ibs_snapshot {
	time_t time;
	double sweep_s, xmit_bps;
	double span_s; /* since the sweep before; 0 for the first */
	struct ibs_effort effort;
	struct ibs_finding_counts counts;
	struct ibs_error trouble; /* why the sweep failed, or "" */

	struct ibs_top_node *nodes;
	struct ibs_top_port *ports;
	struct ibs_top_finding *findings; /* those shown, the worst first */
	uint32_t node_count, port_count, finding_count;
	uint8_t least_fit; /* of the nodes that the filter lets through */
};

/* Of the latest sweep of @view. @trouble is its error, or NULL. */
struct ibs_snapshot *ibs_snapshot_create(const struct ibs_view *view,
					 double span_s, const char *trouble);

/* Accepts NULL. */
void ibs_snapshot_destroy(struct ibs_snapshot *self);

/* Keeps to the nodes that @text means; "" is all. False if it means none. */
bool ibs_snapshot_filter(struct ibs_snapshot *self, const char *text);

/* The caller frees the items, which are indices of ports or of findings. */
struct ibs_choice {
	uint32_t *items;
	uint32_t count, total; /* the latter also has those past the limit */
};

/* The first @limit ports in @order. Unless @all, only those above 0. */
struct ibs_choice ibs_snapshot_ports(const struct ibs_snapshot *self,
				     enum ibs_order order, bool all,
				     uint32_t limit);

/* One that names no node concerns them all, and passes any filter. */
struct ibs_choice ibs_snapshot_findings(const struct ibs_snapshot *self);

#endif
