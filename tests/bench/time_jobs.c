/*
 * time-jobs OPTION...
 *
 * Each line of input starts a sweep, which ends with the nanoseconds of CPU
 * that jobs took in it, and then its jobs, findings and mentions of a job.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/jobs/blame.h"
#include "collect/job_stage.h"
#include "collect/system_backend.h"
#include "ibsweep.h"
#include "model/routes.h"

static int64_t jobs_ns;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define TIME(type, name, parameters, arguments)                     \
	type __real_##name parameters;                              \
	type __wrap_##name parameters;                              \
	type __wrap_##name parameters                               \
	{                                                           \
		jobs_ns -= ibs_clock_read(CLOCK_THREAD_CPUTIME_ID); \
		type result = __real_##name arguments;              \
		jobs_ns += ibs_clock_read(CLOCK_THREAD_CPUTIME_ID); \
		return result;                                      \
	}

TIME(int, ibs_job_stage_place,
     (struct ibs_job_stage * self, struct ibs_facts *facts), (self, facts))
TIME(int, ibs_job_stage_publish,
     (struct ibs_job_stage * self, const struct ibs_facts *facts,
      struct ibs_report *report),
     (self, facts, report))
TIME(struct ibs_blame, ibs_blame_jobs,
     (const struct ibs_placement *placement, uint32_t egress),
     (placement, egress))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int64_t skipped_ns;

static int64_t jumping_clock_ns(void *self, clockid_t clock)
{
	(void)self;
	return ibs_clock_read(clock) + skipped_ns;
}

/* An agent spreads the tables over a hundred sweeps; the command does not. */
static void hurry_through_tables(struct ibs *ibs, struct ibs_options *options)
{
	struct ibs_error error;

	options->in_command = true;
	do {
		if (ibs_sweep(ibs, &error))
			errx(1, "%s", error.text);
		skipped_ns += 30 * IBS_NS_PER_S;
	} while (!ibs_routes_version(ibs_report(ibs)->fabric));
	options->in_command = false;
}

int main(int argc, char **argv)
{
	struct ibs_options options;
	const struct ibs_option_set sets[] = { { ibs_option_table, &options },
					       { NULL } };
	struct ibs_error error = { "usage: time-jobs OPTION..." };
	struct ibs_backend backend = ibs_system_backend;
	struct ibs *ibs;

	backend.clock_ns = jumping_clock_ns;
	if (argc < 2 || ibs_options_init(&options, &error) ||
	    ibs_argv_parse(sets, argv + 1, NULL, &error) ||
	    ibs_open(&ibs, &options, NULL, &backend, &error) ||
	    ibs_prepare(ibs, -1, &error))
		errx(1, "%s", error.text);
	if (options.routes)
		hurry_through_tables(ibs, &options);
	while (getchar() != EOF) {
		const struct ibs_report *report = ibs_report(ibs);
		uint32_t mentions = 0;

		jobs_ns = 0;
		if (ibs_sweep(ibs, &error))
			errx(1, "%s", error.text);
		for (uint32_t i = 0; i < report->findings.count; i++)
			mentions += report->findings.items[i].job_count;
		printf("jobs %" PRId64 " %u %u %u\n", jobs_ns,
		       report->jobs ? report->jobs->count : 0,
		       report->findings.count, mentions);
		fflush(stdout);
	}
	ibs_close(ibs);
	ibs_options_release(&options);
	return 0;
}
