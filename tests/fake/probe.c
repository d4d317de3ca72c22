#include "probe.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PID 99

struct fake_probe fake_probe;

void fake_probe_end(int status)
{
	if (fake_probe.output)
		fclose(fake_probe.output);
	fake_probe.output = NULL;
	fake_probe.status = status;
}

void fake_probe_reset(void)
{
	fake_probe_end(0);
	fake_probe = (struct fake_probe){ 0 };
	setenv("IBSWEEP_PROBE", "ibsweep-probe", 1);
}

bool fake_probe_spawn(const char *const *argv, const int fds[3], pid_t *pid,
		      int *rc)
{
	char *at = fake_probe.words, *end = at + sizeof(fake_probe.words);

	if (strcmp(argv[0], "ibsweep-probe") != 0)
		return false;
	*rc = fake_probe.missing ? -ENOENT : 0;
	if (*rc)
		return true;
	for (; *argv && at < end; argv++)
		at += snprintf(at, end - at, "%s ", *argv);
	fake_probe.output = fdopen(dup(fds[1]), "w");
	fake_probe.starts++;
	*pid = PID;
	return true;
}

bool fake_probe_kill(pid_t pid)
{
	if (pid != PID)
		return false;
	fake_probe.kills++;
	fake_probe_end(W_EXITCODE(0, SIGKILL));
	return true;
}

bool fake_probe_reap(pid_t pid, int *status, bool *gone)
{
	*gone = !fake_probe.output;
	if (pid == PID && *gone)
		*status = fake_probe.status;
	return pid == PID;
}
