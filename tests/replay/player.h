/* Plays a week on the fake, and runs the product in it as an agent does. */
#ifndef REPLAY_PLAYER_H
#define REPLAY_PLAYER_H

#include "diary.h"

struct handicap {
	bool no_state;
	const char *options; /* "NAME=VALUE ...", after the site's; or NULL */
};

void play(const struct week *week, const struct handicap *handicap,
	  struct diary *diary);

#endif
