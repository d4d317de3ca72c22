/* The map of one switch or host: each cable, with the port at either end. */
#ifndef IBS_NEIGHBOURS_H
#define IBS_NEIGHBOURS_H

#include "drawing.h"

enum ibs_hand {
	IBS_LEFT, /* towards the hosts */
	IBS_RIGHT,
};

struct ibs_spoke {
	uint32_t port;
	uint32_t far;  /* the node or chassis that it leads to, or IBS_NONE */
	uint32_t rank; /* the first port that leads there */
	enum ibs_hand hand;
	struct ibs_strand strand;
	struct ibs_mode mode;
};

/* A card, or a switch chip. The planes of a chassis are one. */
struct ibs_hub {
	uint32_t node;
	uint32_t first, counts[2]; /* its spokes: the left, then the right */
	uint32_t inner; /* sound links to other chips of a director */
};

struct ibs_neighbours {
	const struct ibs_view *view;
	uint8_t *roles; /* by node: enum ibs_role */
	struct ibs_hub *hubs;
	struct ibs_spoke *spokes;
	uint32_t hub_count, hub_capacity, spoke_count, spoke_capacity;
	struct ibs_mode usual_mode; /* of most of its links; or unknown */
};

/* @chosen is by node. */
void ibs_neighbours_init(struct ibs_neighbours *self,
			 const struct ibs_view *view, const bool *chosen);
void ibs_neighbours_release(struct ibs_neighbours *self);

void ibs_neighbours_write(const struct ibs_neighbours *map, FILE *to);

/* The worst finding of @node, or of any plane of it. */
enum ibs_severity ibs_chassis_worst(const struct ibs_view *view, uint32_t node);

static inline bool ibs_spoke_has_mode(const struct ibs_spoke *spoke,
				      struct ibs_mode mode)
{
	return spoke->mode.width == mode.width &&
	       spoke->mode.speed == mode.speed;
}

#endif
