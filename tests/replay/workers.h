/* Plays seeds side by side. The fake is global, so each has a process. */
#ifndef REPLAY_WORKERS_H
#define REPLAY_WORKERS_H

#include "replay.h"

/* Ends the program if a seed cannot be played to its end. */
void replay_seeds(const struct replay *replay, unsigned first, unsigned last,
		  unsigned workers, struct figures *figures);

#endif
