/* ibsweep-probe, as a child of the core. Tests write its news themselves. */
#ifndef FAKE_PROBE_H
#define FAKE_PROBE_H

#include <stdio.h>

#include "model/backend.h"

struct fake_probe {
	bool missing; /* for the test to set */

	FILE *output; /* NULL unless it runs */
	int status;
	unsigned starts, kills;
	char words[512]; /* of the last start */
};

extern struct fake_probe fake_probe;

void fake_probe_reset(void);
void fake_probe_end(int status);

/* For the backend. These return false if the child is another. */
bool fake_probe_spawn(const char *const *argv, const int fds[3], pid_t *pid,
		      int *rc);
bool fake_probe_kill(pid_t pid);
bool fake_probe_reap(pid_t pid, int *status, bool *gone);

#endif
