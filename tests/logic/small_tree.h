/* A tree in which one cable joins each leaf to each spine. */
#ifndef LOGIC_SMALL_TREE_H
#define LOGIC_SMALL_TREE_H

#include "findings.h"

/*
 * leaf1 to leaf6 have six hosts each on ports 1-6, from h11, the local host, to
 * h66. Their ports 7-9 go to spine1 to spine3. Managers run on h11 and h12.
 */
static inline void six_leaves(void)
{
	for (int leaf = 1; leaf <= 6; leaf++) {
		fake_do("node switch leaf%d 9", leaf);
		for (int host = 1; host <= 6; host++) {
			fake_do("node hca h%d%d", leaf, host);
			fake_do("cable leaf%d:%d h%d%d", leaf, host, leaf,
				host);
		}
	}
	for (int spine = 1; spine <= 3; spine++) {
		fake_do("node switch spine%d 6", spine);
		for (int leaf = 1; leaf <= 6; leaf++)
			fake_do("cable leaf%d:%d spine%d:%d", leaf, 6 + spine,
				spine, leaf);
	}
	fake_do("sm h12 standby");
	fake_do("sm h11 master 1");
}

/* Sweeps @every so many seconds, for at least so many @seconds. */
static inline void pass(int seconds, int every)
{
	sweeps((unsigned)((seconds + every - 1) / every), every);
}

#endif
