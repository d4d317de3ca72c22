/* What the tests of forwarding tables share. */
#ifndef LOGIC_ROUTES_H
#define LOGIC_ROUTES_H

#include "../fake/fabric.h"
#include "paging.h"

#define ROUTES "--routes"
#define the_routes() one("ib_routes")

/* Blocks of tables that have been asked for. */
#define blocks_read() (world->stats.smp[0x19])

/*
 * node0001, the local host, to node0004 are on leaf01, and so on to leaf04.
 * Ports 5-6 of a leaf go to spine01, and 7-8 to spine02. A spine has ports 1-2
 * to leaf01, and so on.
 */
static inline void routed_tree(void)
{
	fake_do("tree 16 8");
	give_managers();
	fake_do("tables");
}

/* Our own requests take neither this route nor the one back. */
#define MAKE_HOLE "entry leaf02 node0009 255"
#define HOLE "route_missing critical leaf02"

/* sw1 and on, each with a host on port 1. Port 2 leads to the next's port 3. */
static inline void routed_ring(unsigned count)
{
	for (unsigned i = 1; i <= count; i++)
		fake_do("node switch sw%u 4", i);
	for (unsigned i = 1; i <= count; i++) {
		fake_do("node hca host%u", i);
		fake_do("cable host%u sw%u:1", i, i);
		fake_do("cable sw%u:2 sw%u:3", i, i % count + 1);
	}
	fake_do("sm host1 master 1");
	fake_do("sm sw1 standby");
	fake_do("tables");
}

#endif
