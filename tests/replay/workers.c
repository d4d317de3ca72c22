#include "workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../fake/fake.h"

static void start_worker(const struct replay *replay, unsigned seed,
			 struct result *result)
{
	static char output[1 << 20];
	pid_t child = fork();

	if (child < 0)
		die("cannot start a worker");
	if (child)
		return;
	/* Keeps what it tells of one seed in one piece. */
	setvbuf(stdout, output, _IOFBF, sizeof(output));
	replay_seed(replay, seed, result);
	exit(0);
}

static bool next_worker_succeeds(void)
{
	int status;

	return wait(&status) > 0 && WIFEXITED(status) && !WEXITSTATUS(status);
}

void replay_seeds(const struct replay *replay, unsigned first, unsigned last,
		  unsigned workers, struct figures *figures)
{
	unsigned count = last - first + 1, started = 0, running = 0;
	size_t size = count * sizeof(struct result);
	struct result *results = mmap(NULL, size, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	bool whole = true;

	if (results == MAP_FAILED)
		out_of_memory();
	do {
		for (; whole && started < count && running < workers;
		     started++, running++)
			start_worker(replay, first + started,
				     &results[started]);
		whole &= next_worker_succeeds();
	} while (--running || (whole && started < count));
	if (!whole)
		die("a seed was not played to its end");
	for (unsigned i = 0; i < count; i++)
		figures_add(figures, &results[i]);
	munmap(results, size);
}
