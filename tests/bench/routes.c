/*
 * What --routes costs an agent, from its start to its first verdict. The clock
 * jumps between sweeps, so that an interval of 30 s takes no time. Each sweep
 * gives a line: its nanoseconds, those of reading tables and of checking them,
 * the CPU time of the latter, and the SMPs for tables.
 */
#include <err.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "analysis/routes/checker.h"
#include "collect/system_backend.h"
#include "ibsweep.h"
#include "source/probes/runner.h"

#define INTERVAL_NS (30 * IBS_NS_PER_S)

/* The sweep after these reads what is left at once, which is not counted. */
#define PACED_SWEEPS 9

static struct ibs_options options;
static int64_t hurried_ns, skipped_ns, reading_ns, checking_ns, checking_cpu_ns;
static uint32_t smps;
static size_t heap_bytes; /* that tracking the routes has taken */

static size_t heap_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(ibs_probe_run) __real_ibs_probe_run, __wrap_ibs_probe_run;
__typeof__(ibs_track_routes) __real_ibs_track_routes, __wrap_ibs_track_routes;

int __wrap_ibs_probe_run(struct ibs_scheduler *scheduler,
			 struct ibs_budget *budget,
			 const struct ibs_probe *const *row)
{
	if (strcmp((*row)->name, "routes") != 0)
		return __real_ibs_probe_run(scheduler, budget, row);

	bool hurries = scheduler->sweeps == PACED_SWEEPS + 1;
	int64_t start_ns = ibs_now_ns();
	uint32_t sent = scheduler->window.sent;

	options.in_command = hurries;
	budget->mads += hurries ? 1e6 : 0;

	int rc = __real_ibs_probe_run(scheduler, budget, row);
	int64_t took_ns = ibs_now_ns() - start_ns;

	options.in_command = false;
	hurried_ns = hurries ? took_ns : 0;
	reading_ns = took_ns - hurried_ns;
	smps = hurries ? 0 : scheduler->window.sent - sent;
	return rc;
}

int __wrap_ibs_track_routes(struct ibs_route_checker *checker,
			    struct ibs_fabric *fabric,
			    const struct ibs_options *given, int64_t now_ns,
			    const char **rediscover)
{
	size_t before = heap_in_use();
	int64_t start_ns = ibs_now_ns();
	int64_t cpu_ns = ibs_clock_read(CLOCK_THREAD_CPUTIME_ID);
	int rc = __real_ibs_track_routes(checker, fabric, given, now_ns,
					 rediscover);

	checking_cpu_ns = ibs_clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	checking_ns = ibs_now_ns() - start_ns;
	heap_bytes += heap_in_use() - before;
	return rc;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int64_t jumping_clock_ns(void *self, clockid_t clock)
{
	(void)self;
	return ibs_clock_read(clock) + skipped_ns;
}

int main(void)
{
	struct ibs_backend backend = ibs_system_backend;
	struct ibs_error error;
	struct ibs *ibs;

	backend.clock_ns = jumping_clock_ns;
	if (ibs_options_init(&options, &error) ||
	    ibs_options_set(&options, "source", "fabric", &error) ||
	    ibs_options_set(&options, "routes", NULL, &error) ||
	    ibs_options_set(&options, "rediscover", "1d", &error) ||
	    ibs_options_set(&options, "sweep-timeout", "1h", &error) ||
	    ibs_open(&ibs, &options, NULL, &backend, &error) ||
	    ibs_prepare(ibs, -1, &error))
		errx(1, "%s", error.text);

	const struct ibs_route_totals *totals;

	do {
		int64_t start_ns = ibs_now_ns();

		if (ibs_sweep(ibs, &error))
			errx(1, "%s", error.text);
		printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %u\n",
		       ibs_now_ns() - start_ns - hurried_ns, reading_ns,
		       checking_ns, checking_cpu_ns, smps);
		skipped_ns += INTERVAL_NS;
		totals = &ibs_report(ibs)->fabric->routes->verdict.totals;
	} while (!totals->read_ns);
	printf("%" PRIu64 " %zu\n", totals->checked - totals->missing,
	       heap_bytes);
	ibs_close(ibs);
	ibs_options_release(&options);
	return 0;
}
