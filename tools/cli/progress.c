#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "ibsweep.h"

#define LIVE_S 1
#define LOGGED_S 10

#define BAR "####################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)

void ibs_progress_begin(struct ibs_progress *progress, const char *task)
{
	int64_t now_ns = ibs_now_ns();

	*progress = (struct ibs_progress){ task, NAN, now_ns, now_ns,
					   now_ns + ibs_ns(LIVE_S) };
}

void ibs_progress_reach(struct ibs_progress *progress, double done)
{
	if (done <= progress->done)
		return;
	progress->done = done;
	progress->advanced_ns = ibs_now_ns();
}

void ibs_progress_tick(struct ibs_progress *progress)
{
	int64_t now_ns = ibs_now_ns();

	if (!progress->task || now_ns < progress->due_ns)
		return;

	bool live = isatty(STDERR_FILENO);

	fprintf(stderr, "%sibsweep: %s, %.0f s", live ? "\r" : "",
		progress->task, ibs_seconds(now_ns - progress->begun_ns));
	if (!isnan(progress->done))
		fprintf(stderr, " [%-*.*s] %.0f%%", BAR_WIDTH,
			(int)(progress->done * BAR_WIDTH), BAR,
			floor(progress->done * 100));
	fputs(live ? "" : "\n", stderr);
	progress->shown = live;
	progress->due_ns = now_ns + ibs_ns(live ? 0.9 * LIVE_S : LOGGED_S);
}

void ibs_progress_wipe(struct ibs_progress *progress)
{
	if (progress->shown)
		fprintf(stderr, "\r%76s\r", "");
	progress->shown = false;
}

void ibs_progress_end(struct ibs_progress *progress)
{
	ibs_progress_wipe(progress);
	progress->task = NULL;
}
