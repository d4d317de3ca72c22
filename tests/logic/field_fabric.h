/* A small site's fabric, for tests of whole scenarios. */
#ifndef LOGIC_FIELD_FABRIC_H
#define LOGIC_FIELD_FABRIC_H

#include "harness.h"

/*
 * leaf1 to leaf6 have the hosts n1 to n36 on ports 1-6, and spine1 to spine3 on
 * ports 7-9. A spine's port N leads to leafN. We are n1; the master is on n8,
 * and a standby on n15.
 */
static inline void six_leaves(void)
{
	new_world();
	for (int spine = 1; spine <= 3; spine++)
		fake_do("node switch spine%d 8", spine);
	for (int leaf = 1; leaf <= 6; leaf++) {
		fake_do("node switch leaf%d 12", leaf);
		for (int port = 1; port <= 6; port++) {
			int host = 6 * (leaf - 1) + port;

			fake_do("node hca n%d", host);
			fake_do("cable leaf%d:%d n%d:1", leaf, port, host);
		}
		for (int spine = 1; spine <= 3; spine++)
			fake_do("cable leaf%d:%d spine%d:%d", leaf, 6 + spine,
				spine, leaf);
	}
	fake_do("sm n8 master 1");
	fake_do("sm n15 standby");
}

#endif
