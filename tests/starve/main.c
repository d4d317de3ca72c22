/*
 * starve OPTION...
 *
 * Takes the core from its options to its close again and again, with each
 * allocation failing in turn: alone, and then with all that follow it. It must
 * say so or carry on, report in full once there is memory again, and leave no
 * block or descriptor behind. Then it must sweep without allocating.
 *
 * It touches the name map and the expected topology, so that a run also reads
 * them again and takes a second discovery.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocator.h"
#include "base/clock.h"
#include "collect/system_backend.h"
#include "ibsweep.h"
#include "model/fabric.h"

#define PATIENCE_NS (60 * IBS_NS_PER_S)
#define STEADY_SWEEPS 20

struct run {
	struct ibs_options options;
	struct ibs *ibs;
	struct ibs_error err;
	bool failed; /* some call returned an error */
};

static bool counting_steady_sweeps;

static void require(bool condition, const char *what)
{
	if (condition)
		return;
	allocator.watching = false;
	fprintf(stderr, "starve: %s, with allocation %lu%s failing\n", what,
		allocator.fail_at, allocator.fail_after ? " and on" : "");
	allocator_show();
	_exit(1);
}

static bool succeeded(struct run *run, int rc)
{
	require(rc >= 0 || *run->err.text, "an error has no text");
	run->failed |= rc < 0;
	*run->err.text = '\0';
	return rc >= 0;
}

/* The allocator watches only this thread. */
static int run_here(void *self, const struct ibs_context *context,
		    const struct ibs_card_job *job)
{
	(void)self;
	job->run(job->data, context);
	return 0;
}

/* Each sweep opens the umad device, for which even libibumad allocates. */
static int open_uncounted(void *self, const struct ibs_local_port *local,
			  struct ibs_transport **transport,
			  struct ibs_error *err)
{
	unsigned long calls = allocator.calls;
	int rc = ibs_system_backend.open_port(self, local, transport, err);

	if (counting_steady_sweeps)
		allocator.calls = calls;
	return rc;
}

static bool start(struct run *run, char **argv)
{
	static struct ibs_backend backend;
	const struct ibs_option_set sets[] = {
		{ ibs_option_table, &run->options },
		{ NULL },
	};

	if (!succeeded(run, ibs_options_init(&run->options, &run->err)))
		return false;
	if (!succeeded(run, ibs_argv_parse(sets, argv, NULL, &run->err)))
		return false;
	backend = ibs_system_backend;
	backend.run_job = run_here;
	backend.open_port = open_uncounted;
	if (!succeeded(run, ibs_open(&run->ibs, &run->options, NULL, &backend,
				     &run->err)))
		return false;
	succeeded(run, ibs_prepare(run->ibs, -1, &run->err));
	return true;
}

/*
 * Adds up the tags and the fields' names. Events come only once, and what
 * --health reads only now and then.
 */
static int digest(void *context, const struct ibs_record *record)
{
	uint64_t *sum = context;

	if (record->tags[IBS_TAG_ACTION] || record->def->of_health)
		return 0;
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (record->tags[tag])
			*sum += ibs_text_hash(record->tags[tag]);
	for (unsigned i = 0; i < record->count; i++)
		*sum += ibs_text_hash(record->values[i].field->name);
	return 0;
}

static uint32_t health_ports_read(const struct run *run)
{
	const struct ibs_fabric *fabric = ibs_report(run->ibs)->fabric;

	return fabric ? fabric->track.health.ports_read : 0;
}

static uint64_t sweep(struct run *run)
{
	uint64_t sum = 0;

	succeeded(run, ibs_sweep(run->ibs, &run->err));
	require(!ibs_walk(run->ibs, digest, &sum), "a walk failed");
	return sum + health_ports_read(run);
}

static bool is_covered(const struct run *run)
{
	uint32_t read = health_ports_read(run);

	return read && read == ibs_report(run->ibs)->fabric->track.health.ports;
}

static void await_health(struct run *run)
{
	int64_t deadline_ns = ibs_now_ns() + PATIENCE_NS;

	while (run->options.health && !is_covered(run)) {
		require(ibs_now_ns() < deadline_ns, "ports stay unread");
		usleep(2000);
		sweep(run);
	}
}

static int64_t discovered_ns(const struct run *run)
{
	const struct ibs_fabric *fabric = ibs_report(run->ibs)->fabric;

	return fabric ? fabric->discovered_ns : 0;
}

/* Until the graph is new, or the allocation has failed. */
static void rediscover(struct run *run)
{
	const char *names = run->options.node_name_map;
	const char *expected = run->options.expected_topology;
	int64_t since_ns = ibs_now_ns();

	if (!expected)
		return;
	require(!utimensat(AT_FDCWD, expected, NULL, 0) &&
			!(names && utimensat(AT_FDCWD, names, NULL, 0)),
		"a file cannot be touched");
	while (discovered_ns(run) < since_ns &&
	       allocator.calls < allocator.fail_at) {
		require(ibs_now_ns() < since_ns + PATIENCE_NS,
			"it never rediscovers");
		usleep(2000);
		sweep(run);
	}
}

static void finish(struct run *run)
{
	ibs_close(run->ibs);
	ibs_options_release(&run->options);
}

static int open_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < 256; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

/* Returns the digest of a steady sweep. */
static uint64_t run_steadily(char **argv)
{
	struct run run = { 0 };
	uint64_t sum = 0;

	require(start(&run, argv), "the options are refused");
	await_health(&run);
	for (int i = 0; i < STEADY_SWEEPS; i++)
		sum = sweep(&run);
	allocator_watch(0, false);
	counting_steady_sweeps = true;
	for (int i = 0; i < STEADY_SWEEPS; i++)
		require(sweep(&run) == sum, "steady sweeps differ");
	allocator.watching = counting_steady_sweeps = false;
	require(!run.failed, "it fails with all the memory it wants");
	printf("steady allocations %lu\nfindings %u\n", allocator.calls,
	       (unsigned)ibs_report(run.ibs)->findings.count);
	printf("health ports %u\n", health_ports_read(&run));
	finish(&run);
	return sum;
}

/* Returns whether the run came to that allocation at all. */
static bool run_starved(char **argv, uint64_t wanted, unsigned long fail_at,
			bool fail_after, unsigned *errors)
{
	struct run run = { 0 };
	int descriptors = open_descriptors();

	allocator_watch(fail_at, fail_after);

	bool started = start(&run, argv);

	for (int i = 0; started && i < 3; i++)
		sweep(&run);
	if (started)
		rediscover(&run);

	bool reached = allocator.calls >= fail_at;
	int64_t deadline_ns = ibs_now_ns() + PATIENCE_NS;

	*errors += run.failed;
	allocator.fail_at = 0;
	while (started && sweep(&run) != wanted && ibs_now_ns() < deadline_ns)
		usleep(2000);
	allocator.fail_at = fail_at;
	require(ibs_now_ns() < deadline_ns, "it never recovers");
	/* Closing must do without memory. */
	allocator.calls = IBS_MAX(allocator.calls, fail_at);
	finish(&run);
	allocator.watching = false;
	require(!allocator.live, "memory leaks");
	require(open_descriptors() == descriptors, "a descriptor leaks");
	return reached;
}

int main(int argc, char **argv)
{
	(void)argc;

	/* Coming first, this also lets the libraries set themselves up. */
	uint64_t wanted = run_steadily(argv + 1);

	for (int after = 0; after < 2; after++) {
		unsigned long fail_at = 1;
		unsigned errors = 0;

		while (run_starved(argv + 1, wanted, fail_at, after, &errors))
			fail_at++;
		printf("%s failures %lu\n%s errors %u\n",
		       after ? "lasting" : "single", fail_at - 1,
		       after ? "lasting" : "single", errors);
	}
	return 0;
}
