/* The fake as the core sees it. Its children are the helpers and Slurm. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fabric.h"
#include "probe.h"
#include "slurm.h"
#include "source/discovery/graph_stream.h"

static struct {
	int64_t ends_ns;
	int status;
} helper;

static int64_t clock_ns(void *self, clockid_t clock)
{
	(void)self;
	fake_wait_ns(fake->tick_ns);
	if (fake_taps.clock)
		fake_taps.clock();
	return fake->now_ns + (clock == CLOCK_REALTIME ? FAKE_EPOCH_NS : 0);
}

static void sleep_ns(void *self, int64_t ns)
{
	(void)self;
	fake_wait_ns(ns);
}

static int find_port(void *self, const char *wanted,
		     struct ibs_local_port *local, struct ibs_error *err)
{
	(void)self;
	fake_device_use.searches++;
	return fake_find_port(wanted, local, err);
}

static int follow_port(void *self, struct ibs_local_port *local,
		       struct ibs_error *err)
{
	struct ibs_local_port now;
	int rc = fake_find_port(NULL, &now, err);

	(void)self;
	if (rc)
		return rc;
	local->smi = now.smi;
	local->gsi = now.gsi;
	local->instance = now.instance;
	return 0;
}

static int refresh_port(void *self, struct ibs_local_port *local)
{
	(void)self;
	return fake_find_port(NULL, local, NULL);
}

static int open_port(void *self, const struct ibs_local_port *local,
		     struct ibs_transport **transport, struct ibs_error *err)
{
	(void)self, (void)local;
	return fake_open_port(transport, err);
}

/* Writes @graph, or else what it @said, dated at the helper's end. */
static void write_result(int fd, const struct ibs_graph *graph,
			 const char *said)
{
	int64_t ns = helper.ends_ns + FAKE_EPOCH_NS;
	struct timespec when = { ns / IBS_NS_PER_S, ns % IBS_NS_PER_S };
	FILE *stream = fdopen(dup(fd), "w");

	if (!stream || (graph ? ibs_graph_write(graph, stream) :
				fprintf(stream, "%s\n", said) < 0))
		die("the helper cannot write");
	fclose(stream);
	futimens(fd, (struct timespec[]){ when, when });
}

static struct ibs_graph *discover(int input_fd, struct ibs_error *said)
{
	FILE *input = fdopen(dup(input_fd), "r");
	struct ibs_discovery_keys keys;

	if (!input || ibs_key_stream_read(input, &keys, NULL))
		die("the helper cannot read its keys");
	fclose(input);

	struct ibs_graph *graph = keys.mkeys.count ?
					  fake_walk(&keys, said) :
					  fake_discover(keys.mkeys.common);

	ibs_keys_release(&keys.mkeys);
	return graph;
}

static int spawn(void *self, const char *const *argv, const int fds[3],
		 pid_t *pid)
{
	struct ibs_graph *graph = NULL;
	struct ibs_error said = { "" };
	int rc;

	(void)self;
	if (fake_probe_spawn(argv, fds, pid, &rc))
		return rc;
	if (fake_slurm_spawn(argv, fds, pid))
		return 0;
	if (fake_taps.discovery)
		fake_taps.discovery();
	if (!fake->helper && !strcmp(argv[1], fake_device_name()))
		graph = discover(fds[0], &said);
	if (graph && said.text[0])
		write_result(fds[2], NULL, said.text);
	helper.ends_ns = fake->now_ns + fake->discovery_ns;
	helper.status = fake->helper == FAKE_HELPER_CRASHES ?
				W_EXITCODE(0, SIGSEGV) :
				W_EXITCODE(!graph, 0);
	if (fake->helper == FAKE_HELPER_HANGS)
		helper.ends_ns = INT64_MAX;
	else
		write_result(fds[helper.status == W_EXITCODE(1, 0) ? 2 : 1],
			     graph,
			     said.text[0] ? said.text : "nothing answered");
	ibs_graph_destroy(graph);
	*pid = 1;
	return 0;
}

static bool reap(void *self, pid_t pid, int *status)
{
	bool gone;

	(void)self;
	if (fake_probe_reap(pid, status, &gone) ||
	    fake_slurm_reap(pid, status, &gone))
		return gone;
	if (fake->now_ns < helper.ends_ns)
		return false;
	*status = helper.status;
	return true;
}

static void kill_helper(void *self, pid_t pid)
{
	(void)self;
	if (!fake_probe_kill(pid) && !fake_slurm_kill(pid))
		helper.ends_ns = fake->now_ns;
}

static const struct ibs_child_ops children = { spawn, reap, kill_helper };

/* A hung card costs the job's patience once, and nothing while that lasts. */
static int run_job(void *self, const struct ibs_context *context,
		   const struct ibs_card_job *job)
{
	(void)self;
	for (unsigned i = 0; i < fake->hung_count; i++) {
		struct fake_hung_card *card = &fake->hung[i];

		if (strcmp(card->name, job->device) != 0)
			continue;
		if (card->being_read)
			return -EBUSY;
		card->being_read = true;
		fake_wait_ns(job->patience_ns);
		return -ETIME;
	}
	job->run(job->data, context);
	return 0;
}

static void end_jobs(void *self, struct ibs_readers *readers)
{
	(void)self, (void)readers;
	for (unsigned i = 0; i < fake->hung_count; i++)
		fake->hung[i].being_read = false;
}

static int start_task(void *self, void *(*run)(void *data), void *data)
{
	(void)self;
	if (!fake_taps.task || !fake_taps.task(run, data))
		run(data);
	return 0;
}

static void boot_id(void *self, char id[IBS_BOOT_ID_SIZE])
{
	(void)self;
	memcpy(id, "5f0c1a52-7d3e-4b69-9c11-2e8a6d40b7f3", IBS_BOOT_ID_SIZE);
}

const struct ibs_backend fake_backend = {
	.clock_ns = clock_ns,
	.sleep_ns = sleep_ns,
	.find_port = find_port,
	.follow_port = follow_port,
	.refresh_port = refresh_port,
	.open_port = open_port,
	.run_job = run_job,
	.end_jobs = end_jobs,
	.start_task = start_task,
	.children = &children,
	.boot_id = boot_id,
};
