/* A tree of switches that are made of planes, as a Q3400 is. */
#ifndef LOGIC_CHASSIS_H
#define LOGIC_CHASSIS_H

#include "findings.h"

enum chassis_quirk {
	OWN_LIDS = 1, /* each plane of a host has a GUID and a LID */
	SHIFTED = 2,  /* a cable's port number is one higher on each ASIC */
};

/*
 * The ASICs are leaf1/U1 to spine2/U4. host1, the local host, and host2 are on
 * ports 1-2 of leaf1, host3 and host4 on leaf2, host5 and host6 on leaf3. Ports
 * 3-4 of a leaf go to spine1, and 5-6 to spine2. Ports 13-14 are the ring, 15
 * has a SHARP node, and 16 of each U2 a router. Managers run on host1 and
 * leaf1.
 */
void build_chassis_tree(unsigned planes, unsigned quirks);

/* Runs @format for each plane, with its number for every '#'. */
void each_plane(const char *format);

#endif
