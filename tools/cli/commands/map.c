/* ibsweep map: the fabric as Graphviz DOT, or drawn by dot. */
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../console.h"
#include "../format/outfile.h"
#include "../map/neighbours.h"

struct map_options {
	char *from, *output, *node;
	int fold; /* enum ibs_fold */
	double interval_s;
	int sweeps;
};

static const struct ibs_option own_options[] = {
	{ IBS_FROM_OPTION(struct map_options) },
	{ IBS_OWN_OPTION("output", TEXT, struct map_options, output), "FILE",
	  NULL, "Write to FILE (also -o). For .svg, .png or .pdf, run dot.",
	  .letter = 'o' },
	{ IBS_OWN_OPTION("fold", CHOICE, struct map_options, fold),
	  "auto|none|pods|alike|tiers", "auto", "Which switches share a box." },
	{ IBS_OWN_OPTION("node", TEXT, struct map_options, node), "PATTERN",
	  NULL,
	  "Draw one switch or host, with its neighbours and ports: a GUID, a "
	  "name or a part of one, or a shell pattern." },
	{ IBS_PACE_OPTION(struct map_options) },
	{ IBS_SWEEPS_OPTION(struct map_options) },
	{ NULL },
};

/* The format that the name @path asks dot for, or NULL. */
static const char *picture_format(const char *path)
{
	static const char *const formats[] = { "svg", "png", "pdf" };
	const char *dot = path ? strrchr(path, '.') : NULL;

	for (size_t i = 0; dot && i < IBS_ARRAY_SIZE(formats); i++)
		if (!strcasecmp(dot + 1, formats[i]))
			return formats[i];
	return NULL;
}

static int run_dot(const char *format, int from, int to, struct ibs_error *err)
{
	char program[] = "dot", option[8];
	char *argv[] = { program, option, NULL };
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t pid;

	snprintf(option, sizeof(option), "-T%s", format);
	ibs_must(posix_spawn_file_actions_init(&actions) ||
		 posix_spawn_file_actions_adddup2(&actions, from,
						  STDIN_FILENO) ||
		 posix_spawn_file_actions_adddup2(&actions, to, STDOUT_FILENO));

	int code = posix_spawnp(&pid, program, &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (code == ENOENT)
		return ibs_fail(err, code,
				"drawing needs dot: install graphviz, or write "
				"a .dot file and draw it elsewhere");
	if (code)
		return ibs_fail_errno(err, code, "cannot run dot");
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		if (ibs_interrupted())
			kill(pid, SIGKILL);
	return status ? ibs_fail(err, EIO, "dot could not draw the map") : 0;
}

/* @chosen is by node, or NULL for the whole fabric. */
static void write_dot(const struct ibs_view *view, const bool *chosen,
		      enum ibs_fold fold, FILE *to)
{
	if (chosen) {
		struct ibs_neighbours neighbours;

		ibs_neighbours_init(&neighbours, view, chosen);
		ibs_neighbours_write(&neighbours, to);
		ibs_neighbours_release(&neighbours);
	} else {
		struct ibs_drawing drawing;

		ibs_drawing_init(&drawing, view);
		ibs_drawing_arrange(&drawing, fold);
		ibs_drawing_write(&drawing, to);
		ibs_drawing_release(&drawing);
	}
}

static int draw(const struct ibs_view *view, const bool *chosen,
		const struct map_options *own, FILE *to, struct ibs_error *err)
{
	const char *format = picture_format(own->output);

	if (!format) {
		write_dot(view, chosen, own->fold, to);
		return 0;
	}

	int fd = memfd_create("map", MFD_CLOEXEC);
	FILE *text = fd < 0 ? NULL : fdopen(fd, "w+");

	ibs_must(!text);
	write_dot(view, chosen, own->fold, text);
	ibs_must(fflush(text) || ferror(text));
	rewind(text);

	int rc = run_dot(format, fd, fileno(to), err);

	fclose(text);
	return rc;
}

static enum ibs_status run(const struct ibs_call *call, const void *values)
{
	const struct map_options *own = values;
	struct ibs_view view = { 0 };
	struct ibs_outfile file;
	struct ibs_error err;
	bool *chosen = NULL;
	int rc = 0;

	if (!ibs_view_open(&view, call, own->from, own->sweeps,
			   own->interval_s))
		return IBS_STATUS_UNKNOWN;
	if (own->node) {
		chosen = ibs_must_allocate(view.fabric->graph->node_count,
					   sizeof(*chosen));
		rc = ibs_machine_find(view.fabric, own->node, chosen, &err);
	}
	if (!rc)
		rc = ibs_outfile_open(&file, own->output, &err);
	if (!rc)
		rc = ibs_outfile_close(
			&file, draw(&view, chosen, own, file.stream, &err),
			&err);
	free(chosen);
	ibs_view_close(&view);
	return rc && !ibs_interrupted() ? ibs_complain("%s", err.text) :
					  IBS_STATUS_OK;
}

static int check(const void *values, struct ibs_error *err)
{
	const struct map_options *own = values;

	if (own->node && own->fold != IBS_FOLD_AUTO)
		return ibs_fail(err, EINVAL,
				"--node draws each link by itself: remove "
				"--fold");
	return 0;
}

const struct ibs_command ibs_map_command = {
	.name = "map",
	.summary = "Draw the fabric, as Graphviz DOT or as a picture",
	.own = own_options,
	.own_size = sizeof(struct map_options),
	.check = check,
	.run = run,
};
