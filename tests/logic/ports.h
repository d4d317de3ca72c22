/* Compares the ports of the last sweep with the fake's own cables. */
#ifndef LOGIC_PORTS_H
#define LOGIC_PORTS_H

#include "../fake/fabric.h"
#include "harness.h"

/*
 * node0001 (ours) to node0004 are on ports 1-4 of leaf01, node0005 to node0008
 * on leaf02. Ports 5-6 of a leaf go to spine01, 7-8 to spine02.
 */
#define SMALL_TREE "tree 8 8"
#define SMALL_TREE_PORTS 32

/* For "capabilities NODE". The first two are a real switch's and HCA's. */
#define WIDE_ERRORS "0x5300 0x2"
#define NARROW_ERRORS "0x5a00 0"
#define NO_IETF "0x1400 0"
#define NARROW_DATA "0x1000 0"
#define NO_WAIT "0x0200 0"

/* A query for the ports whose counters were read. */
#define PORTS_READ "ib_port rcv_errors"

/* For start(); compilers warn of an empty format. */
#define DEFAULTS " "

/* Starts a core that is quick to rediscover. */
#define watch(...) start("--rediscover-min 0.05 " __VA_ARGS__)

/* Runs its body with *@name as each text in turn, in a new world each. */
#define FOR_CASES(name, ...)                                     \
	for (const char *const *name = LIST(__VA_ARGS__); *name; \
	     name++, new_world())

/* SMALL_TREE with a master and a standby, so that it has no finding. */
static inline void build_managed_tree(void)
{
	fake_do(SMALL_TREE);
	fake_do("sm node0001 master");
	fake_do("sm node0002 standby");
}

/* SMALL_TREE at XDR, whose nodes drop SMPs that are routed by LID. */
void build_planar_tree(void);

/* Counts those that are pulled, too. */
unsigned cabled_ports(void);
/* The fake's port that an ib_port tells of. */
struct fake_port *port_of(const struct record *record);
/* As port_at(), whatever the node calls itself. */
const struct record *port_by_guid(const char *place);

/* Every cabled port is active and read. */
bool is_whole(void);
/* Each is also there once, with its true peer, width, speed and rate. */
void assert_whole_fabric(void);
/* The two ends of this cable are down, and no other port is. */
void assert_only_down(const char *place);
/* These nodes' ports are unreachable, and all others are read. */
unsigned assert_only_silent(const char *const *nodes);

/* Gives each of the port's counters a value of its own: its index plus 1. */
void set_distinct(struct fake_port *port);

#ifndef LOGIC_KEEP_CALLER
#define port_by_guid(...) AT(port_by_guid(__VA_ARGS__))
#define assert_whole_fabric() AT(assert_whole_fabric())
#define assert_only_down(...) AT(assert_only_down(__VA_ARGS__))
#define assert_only_silent(...) AT(assert_only_silent(__VA_ARGS__))
#endif

#endif
