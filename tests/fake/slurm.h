/* Slurm's commands, as children of the core. fake_begin() resets them. */
#ifndef FAKE_SLURM_H
#define FAKE_SLURM_H

#include "model/backend.h"

struct fake_command {
	/* For the test to set. NULL is no text. */
	const char *output, *complaint;
	int exit_code;
	double seconds;
	bool reaped_by_agent; /* so that its exit code is lost */

	unsigned calls;
	bool running;
	char words[512]; /* of the last call */
	int64_t ends_ns;
};

extern struct fake_command fake_squeue, fake_sinfo;

/* For the backend. These return false if the child is not one of Slurm's. */
bool fake_slurm_spawn(const char *const *argv, const int fds[3], pid_t *pid);
bool fake_slurm_kill(pid_t pid);
/* Sets *@gone. */
bool fake_slurm_reap(pid_t pid, int *status, bool *gone);

#endif
