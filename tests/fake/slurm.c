#include "slurm.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fabric.h"

enum {
	SQUEUE_PID = 100,
	SINFO_PID
};

struct fake_command fake_squeue, fake_sinfo;

static struct fake_command *command_of(pid_t pid)
{
	if (pid == SQUEUE_PID)
		return &fake_squeue;
	return pid == SINFO_PID ? &fake_sinfo : NULL;
}

bool fake_slurm_spawn(const char *const *argv, const int fds[3], pid_t *pid)
{
	char words[sizeof(fake_squeue.words)] = "";

	if (strcmp(argv[0], "/usr/bin/env") != 0)
		return false;
	while (*++argv)
		snprintf(words + strlen(words), sizeof(words) - strlen(words),
			 "%s ", *argv);
	*pid = strstr(words, "squeue ") ? SQUEUE_PID : SINFO_PID;

	struct fake_command *command = command_of(*pid);

	if (command->running)
		die("a command of Slurm's runs twice at once");
	memcpy(command->words, words, sizeof(words));
	command->calls++;
	command->running = true;
	command->ends_ns = fake->now_ns + ibs_ns(command->seconds);
	if (command->output &&
	    write(fds[1], command->output, strlen(command->output)) < 0)
		die("a command of Slurm's cannot write");
	if (command->complaint)
		dprintf(fds[2], "%s\n", command->complaint);
	return true;
}

bool fake_slurm_kill(pid_t pid)
{
	struct fake_command *command = command_of(pid);

	if (command)
		command->ends_ns = fake->now_ns;
	return command;
}

bool fake_slurm_reap(pid_t pid, int *status, bool *gone)
{
	struct fake_command *command = command_of(pid);

	if (!command)
		return false;
	*gone = fake->now_ns >= command->ends_ns;
	command->running = !*gone;
	if (*gone && !command->reaped_by_agent)
		*status = W_EXITCODE(command->exit_code, 0);
	return true;
}
