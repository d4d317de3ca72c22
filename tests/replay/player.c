#include "player.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../fake/fake.h"

/* Before each end of the agent, it saves at its own pace for this long. */
#define SAVING_S (5 * MINUTE)

/* The fake's taps have no context. */
static struct player {
	const struct week *week;
	int64_t start_ns, next_step_ns;
	uint32_t next_step;

	struct ibs_options options;
	struct ibs *ibs;
	double interval_s, next_sweep;
	bool wanted, stopped, killed; /* it obeys between sweeps */
} player;

static double now(void)
{
	return ibs_seconds(fake_now_ns() - player.start_ns);
}

static void tell_agent(const char *order)
{
	if (!strcmp(order, "start")) {
		player.wanted = true;
	} else if (!strncmp(order, "pace ", strlen("pace "))) {
		player.interval_s = strtod(order + strlen("pace "), NULL);
		player.next_sweep = now() + player.interval_s;
	} else {
		player.wanted = false;
		player.stopped = true;
		player.killed = !strcmp(order, "kill");
	}
}

/* Also in the middle of a sweep, whenever the product looks at the clock. */
static void take_due_steps(void)
{
	const struct week *week = player.week;

	while (player.next_step_ns <= fake_now_ns()) {
		const char *line = week->steps[player.next_step++].line;

		if (!strncmp(line, "agent ", strlen("agent ")))
			tell_agent(line + strlen("agent "));
		else
			fake_do("%s", line);
		player.next_step_ns =
			player.next_step == week->step_count ?
				INT64_MAX :
				player.start_ns +
					ibs_ns(week->steps[player.next_step]
						       .at);
	}
}

static void set_options(const char *words)
{
	char copy[512], *rest = copy, *value;
	struct ibs_error err;

	snprintf(copy, sizeof(copy), "%s", words);
	while ((value = strsep(&rest, " "))) {
		const char *name = strsep(&value, "=");

		if (ibs_options_set(&player.options, name, value, &err))
			die(err.text);
	}
}

/* Its files are only ever replaced, so links to them keep what they hold. */
static void link_files(const char *from, const char *to)
{
	DIR *folder = opendir(from);
	char path[512];

	if (!folder || mkdir(to, 0700))
		die("cannot copy the state");
	for (const struct dirent *file; (file = readdir(folder));) {
		snprintf(path, sizeof(path), "%s/%s", to, file->d_name);
		if (file->d_name[0] != '.' &&
		    linkat(dirfd(folder), file->d_name, AT_FDCWD, path, 0))
			die("cannot copy the state");
	}
	closedir(folder);
}

/* To kill it is to undo the save that closing makes. */
static void end_agent(void)
{
	bool undo = player.killed && player.ibs && player.options.state_dir;

	if (undo)
		link_files(STATE_FOLDER, "unsaved");
	ibs_close(player.ibs);
	player.ibs = NULL;
	player.stopped = player.killed = false;
	if (!undo)
		return;
	fake_do("remove " STATE_FOLDER);
	if (rename("unsaved", STATE_FOLDER))
		die("cannot put the state back");
}

static void start_agent(void)
{
	struct ibs_error err;

	if (ibs_open(&player.ibs, &player.options, NULL, &fake_backend, &err))
		die(err.text);
	player.next_sweep = now();
}

static void sweep(struct diary *diary)
{
	struct ibs_error err;

	ibs_sweep(player.ibs, &err);
	diary_add_sweep(diary, player.ibs, now());
	/* That saves the state: half the work, for a file that nobody reads. */
	if (periods_touch(&player.week->gaps, now(), now() + SAVING_S))
		ibs_delivered(player.ibs);
	do
		player.next_sweep += player.interval_s;
	while (player.next_sweep < now());
}

static void run(struct diary *diary)
{
	while (now() < player.week->length) {
		take_due_steps();
		/* It loses what was counted and cleared since it last saved. */
		if (player.killed)
			diary_forget_totals(diary);
		if (player.stopped)
			end_agent();
		if (player.wanted && !player.ibs)
			start_agent();

		int64_t sweep_ns = player.start_ns + ibs_ns(player.next_sweep);

		if (!player.ibs || player.next_step_ns <= sweep_ns) {
			fake_wait_ns(player.next_step_ns - fake_now_ns());
		} else {
			fake_wait_ns(IBS_MAX(sweep_ns - fake_now_ns(), 0));
			sweep(diary);
		}
	}
	end_agent();
}

void play(const struct week *week, const struct handicap *handicap,
	  struct diary *diary)
{
	struct ibs_error err;

	fake_begin();
	site_build(&week->site);
	fake_do("seed %u", week->seed);
	player = (struct player){
		.week = week,
		.start_ns = fake_now_ns(),
		.next_step_ns = fake_now_ns() + ibs_ns(week->steps[0].at),
		.interval_s = week->site.interval_s,
		.wanted = true,
	};
	if (ibs_options_init(&player.options, &err))
		die(err.text);
	set_options(site_options(&week->site));
	if (!handicap->no_state)
		set_options("state-dir=" STATE_FOLDER);
	if (handicap->options)
		set_options(handicap->options);
	fake_taps.clock = take_due_steps;
	run(diary);
	ibs_options_release(&player.options);
	fake_end();
}
