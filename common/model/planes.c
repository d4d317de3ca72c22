#include "model/planes.h"

#include <stdlib.h>

void ibs_planes_destroy(struct ibs_planes *planes)
{
	if (!planes)
		return;
	free(planes->nodes);
	free(planes->ports);
	free(planes);
}

struct ibs_mode ibs_cable_mode(const struct ibs_planes *planes,
			       const struct ibs_graph *graph, uint32_t port)
{
	struct ibs_mode sum = { 0 };

	if (!ibs_is_plane(planes, port))
		return graph->ports[port].link.mode;
	IBS_FOR_PLANES (plane, planes, port) {
		const struct ibs_link *link = &graph->ports[plane].link;

		if (!ibs_link_up(link))
			continue;
		if (!link->mode.width)
			return link->mode;
		if (!sum.width || link->mode.speed < sum.speed)
			sum.speed = link->mode.speed;
		sum.width += link->mode.width;
	}
	return sum;
}
