/* ibsweep-execd: triggers in, line protocol out. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "ibsweep.h"
#include "sink.h"

#define EXIT_USAGE 2

struct execd {
	struct ibs_arguments arguments;
	struct ibs_triggers triggers;
	struct ibs_hooks hooks;
	struct ibs_sink sink;
	struct ibs_board board;
	struct ibs_latch memory_trouble;
	struct ibs *ibs;
};

/* Telegraf takes the level from the prefix. */
static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	static const char letters[] = {
		[IBS_LOG_ERROR] = 'E',
		[IBS_LOG_WARNING] = 'W',
		[IBS_LOG_INFO] = 'I',
		[IBS_LOG_DEBUG] = 'D',
	};
	struct execd *execd = context;

	if (level == IBS_LOG_DEBUG && !execd->arguments.debug)
		return;
	if (ibs_triggers_await_room(&execd->triggers, STDERR_FILENO))
		fprintf(stderr, "%c! %s\n", letters[level], line);
}

static bool should_stop(void *context)
{
	struct execd *execd = context;

	return ibs_triggers_stop(&execd->triggers);
}

static int fail(struct execd *execd, const struct ibs_error *err, int status)
{
	ibs_log(&execd->hooks, IBS_LOG_ERROR, "%s", err->text);
	return status;
}

static int write_metrics(struct execd *execd)
{
	if (ibs_board_update(&execd->board, ibs_report(execd->ibs)))
		ibs_log_once(&execd->hooks, &execd->memory_trouble,
			     IBS_LOG_ERROR,
			     "out of memory: some metrics are missing");
	else
		ibs_latch_reset(&execd->memory_trouble);
	return ibs_board_write_influx(&execd->board, ibs_sink_put_line,
				      &execd->sink);
}

static int write_sweep(struct execd *execd)
{
	int format = execd->arguments.format, rc = 0;

	if (format != IBS_FORMAT_PROMETHEUS)
		rc = ibs_walk(execd->ibs, ibs_sink_put, &execd->sink);
	if (!rc && format != IBS_FORMAT_RECORDS)
		rc = write_metrics(execd);
	if (!rc)
		rc = ibs_sink_flush(&execd->sink);
	if (!rc)
		ibs_delivered(execd->ibs);
	/* A closed pipe, as after head(1), is not worth a message. */
	if (rc && rc != -ECANCELED && rc != -EPIPE)
		ibs_log(&execd->hooks, IBS_LOG_ERROR,
			"cannot write to standard output: %s", strerror(-rc));
	return rc;
}

static int run_once(struct execd *execd)
{
	struct ibs_error err;

	if (ibs_prepare(execd->ibs, -1, &err) == -ECANCELED)
		return EXIT_FAILURE;

	int rc = ibs_sweep(execd->ibs, &err);

	if (rc == -ECANCELED || write_sweep(execd))
		return EXIT_FAILURE;
	return rc ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The core logs why a source fails, and tries it again at each sweep. */
static int serve(struct execd *execd)
{
	struct ibs_error err;

	ibs_triggers_listen(&execd->triggers, execd->arguments.interval_s);
	if (execd->arguments.interval_s == 0 && isatty(STDIN_FILENO))
		ibs_log(&execd->hooks, IBS_LOG_INFO,
			"press Enter for a sweep and Ctrl-D to exit, or see "
			"--once and --interval");
	ibs_prepare(execd->ibs, 0, &err);
	while (ibs_triggers_next(&execd->triggers)) {
		if (ibs_sweep(execd->ibs, &err) == -ECANCELED)
			break;

		int rc = write_sweep(execd);

		if (rc)
			return rc == -ECANCELED ? EXIT_SUCCESS : EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

static int run(struct execd *execd, char *const *argv)
{
	struct ibs_arguments *arguments = &execd->arguments;
	struct ibs_error err;

	if (ibs_triggers_open(&execd->triggers, &err))
		return fail(execd, &err, EXIT_FAILURE);
	if (ibs_arguments_parse(arguments, argv, &execd->hooks, &err))
		return fail(execd, &err, EXIT_USAGE);
	if (arguments->help || arguments->version) {
		if (arguments->help)
			ibs_arguments_print_help();
		else
			puts("ibsweep-execd " IBS_VERSION);
		return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	if (ibs_sink_open(&execd->sink, &execd->triggers, &err))
		return fail(execd, &err, EXIT_FAILURE);
	if (ibs_open(&execd->ibs, &arguments->options, &execd->hooks, NULL,
		     &err))
		return fail(execd, &err, EXIT_USAGE);
	return arguments->once ? run_once(execd) : serve(execd);
}

/*
 * Keeps a device from getting the number of a closed standard descriptor.
 * Writing to one still fails, as it should.
 */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	static struct execd execd;

	execd.hooks = (struct ibs_hooks){ log_line, should_stop, &execd };
	fill_standard_descriptors();

	int status = run(&execd, argv + (argc > 0));

	ibs_close(execd.ibs);
	ibs_board_release(&execd.board);
	ibs_options_release(&execd.arguments.options);
	return status;
}
