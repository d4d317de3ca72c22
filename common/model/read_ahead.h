/* Fetches a fabric's ports into the cache before a pass comes to them. */
#ifndef IBS_MODEL_READ_AHEAD_H
#define IBS_MODEL_READ_AHEAD_H

#include "model/fabric.h"

/* GCC drops a function that only prefetches, unless it is inlined. */
#define IBS_PREFETCHER static inline __attribute__((always_inline)) void

/* Starts to fetch the bytes of @object from offset @from up to @to. */
IBS_PREFETCHER ibs_prefetch(const void *object, size_t from, size_t to)
{
	for (size_t at = from; at < to; at += 64)
		__builtin_prefetch((const char *)object + at);
	__builtin_prefetch((const char *)object + to - 1);
}

/* Fetches the port at @index, which may be none, from offset @from on. */
IBS_PREFETCHER ibs_fabric_fetch(const struct ibs_fabric *fabric, uint32_t index,
				size_t from)
{
	if (index < fabric->graph->port_count && fabric->ports[index])
		ibs_prefetch(fabric->ports[index], from,
			     sizeof(struct ibs_fabric_port));
}

#define IBS_PORTS_AHEAD 8
#define IBS_AFTER_TALLIES offsetof(struct ibs_fabric_port, end.meter.traffic_ns)

/*
 * For a pass over all ports, which outgrow any cache: fetches one that comes
 * soon after @port.
 */
IBS_PREFETCHER ibs_fabric_read_ahead(const struct ibs_fabric *fabric,
				     uint32_t port)
{
	ibs_fabric_fetch(fabric, port + IBS_PORTS_AHEAD, 0);
}

/* The same for a pass over links: both ends, without readings and tallies. */
IBS_PREFETCHER ibs_fabric_read_links_ahead(const struct ibs_fabric *fabric,
					   uint32_t port)
{
	uint32_t ahead = port + IBS_PORTS_AHEAD;

	ibs_fabric_fetch(fabric, ahead, IBS_AFTER_TALLIES);
	if (ahead < fabric->graph->port_count &&
	    ibs_graph_leads(fabric->graph, ahead))
		ibs_fabric_fetch(fabric, fabric->graph->ports[ahead].peer,
				 IBS_AFTER_TALLIES);
}

#endif
