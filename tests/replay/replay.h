/* One seed, from its plan to its figures. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "figures.h"
#include "player.h"

struct replay {
	double days;
	struct handicap handicap;
	bool quiet;	   /* tells of no offence */
	unsigned accounts; /* so many of its offences are told in full */
	unsigned episode;  /* all that happens during this one is told; or 0 */
};

void replay_seed(const struct replay *replay, unsigned seed,
		 struct result *result);

#endif
