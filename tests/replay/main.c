/* Plays whole weeks and prints the figures: see docs/replay.md. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "workers.h"

#define MAX_NUMBER 1000000
#define MAX_WORKERS 4096

static _Noreturn void usage(void)
{
	fputs("usage: replay [OPTION...] FIRST-SEED [LAST-SEED]\n"
	      "  -d DAYS        of each seed, from 2 to 28; default 7\n"
	      "  -a COUNT       of each seed's offences to tell in full; "
	      "default 3\n"
	      "  -e EPISODE     tell all that happens during it\n"
	      "  -j COUNT       of seeds to play at a time; default 1\n"
	      "  -o NAME=VALUE  an option for the agent\n"
	      "  -n             run the agent without --state-dir\n",
	      stderr);
	exit(2);
}

static unsigned number(const char *text, long low, long high)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < low || value > high)
		usage();
	return (unsigned)value;
}

int main(int argc, char **argv)
{
	struct replay replay = { .days = 7, .accounts = 3 };
	struct figures figures = { 0 };
	unsigned workers = 1;

	for (int option; (option = getopt(argc, argv, "d:a:e:j:o:n")) != -1;) {
		if (option == 'd')
			replay.days = number(optarg, 2, 28);
		else if (option == 'a')
			replay.accounts = number(optarg, 0, MAX_NUMBER);
		else if (option == 'e')
			replay.episode = number(optarg, 1, MAX_NUMBER);
		else if (option == 'j')
			workers = number(optarg, 1, MAX_WORKERS);
		else if (option == 'o')
			replay.handicap.options = optarg;
		else if (option == 'n')
			replay.handicap.no_state = true;
		else
			usage();
	}
	if (optind == argc || optind + 2 < argc)
		usage();

	unsigned first = number(argv[optind], 1, MAX_NUMBER);
	unsigned last = number(argv[argc - 1], first, MAX_NUMBER);

	replay_seeds(&replay, first, last, workers, &figures);
	figures_print(&figures);
	figures_release(&figures);
	return figures_offences(&figures) != 0;
}
