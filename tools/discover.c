/*
 * ibsweep-discover: runs one discovery for source/discovery/helper.h, with
 * libibnetdisc unless M_Keys differ, and writes the graph to standard output.
 * It is no command for people.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <infiniband/ibnetdisc.h>

#include "discover_gaps.h"
#include "discover_querier.h"
#include "source/discovery/graph_stream.h"
#include "source/discovery/helper.h"
#include "source/files/key_file.h"
#include "source/mad/smp.h"

#define USAGE "DEVICE PORT TIMEOUT_MS RETRIES WINDOW [--patience=S] <M_KEY"

/* Mending gets as long as the discovery took, and at least this. */
#define LEAST_MENDING_S 30

/* Few, as a card may report each request that lacks the M_Key. */
#define STARTS 3

/* Switches first, so that records come in one order after every discovery. */
static int compare_nodes(const void *a, const void *b)
{
	const ibnd_node_t *x = *(ibnd_node_t *const *)a;
	const ibnd_node_t *y = *(ibnd_node_t *const *)b;

	if ((x->type == IB_NODE_SWITCH) != (y->type == IB_NODE_SWITCH))
		return x->type == IB_NODE_SWITCH ? -1 : 1;
	return (x->guid > y->guid) - (x->guid < y->guid);
}

/* A port that the library could not read is missing, or all zero. */
static void fill_port(const struct ibs_node *node, ibnd_node_t *from,
		      struct ibs_port *port)
{
	ibnd_port_t *own = from->ports[port->number];
	ibnd_port_t *addressed =
		node->type == IBS_SWITCH ? from->ports[0] : own;

	if (node->type == IBS_SWITCH)
		port->address.port_guid = ibs_smp_port_guid(from->info);
	if (addressed) {
		port->address.port_guid = addressed->guid;
		ibs_smp_address(addressed->info, &port->address);
	}
	if (!own)
		return;
	ibs_smp_link(own->info, &port->address, &port->link);
	if (port->link.mode.speed == IBS_QDR)
		ibs_smp_fdr10(own->ext_info, &port->link);
}

static int add_node(struct ibs_graph *graph, ibnd_node_t *from,
		    struct ibs_error *err)
{
	struct ibs_node node = { 0 };

	ibs_smp_node(from->info, &node);
	memcpy(node.description, from->nodedesc, sizeof(node.description) - 1);

	int index = ibs_graph_add_node(graph, &node, err);

	/* One node that talks nonsense must not cost the others. */
	if (index == -EINVAL || index == -EEXIST)
		return 0;
	if (index < 0)
		return index;
	for (unsigned number = 1; number <= node.port_count; number++)
		fill_port(&node, from,
			  &graph->ports[ibs_graph_port(graph, index, number)]);
	return 0;
}

static uint32_t port_in(const struct ibs_graph *graph, const ibnd_port_t *port)
{
	if (!port || !port->node)
		return IBS_NONE;
	return ibs_graph_port(graph, ibs_graph_find(graph, port->node->guid),
			      port->portnum);
}

static int convert(ibnd_fabric_t *fabric, struct ibs_graph *graph,
		   struct ibs_error *err)
{
	size_t count = 0;
	int rc = 0;

	for (ibnd_node_t *node = fabric->nodes; node; node = node->next)
		count++;

	ibnd_node_t **nodes = calloc(count + 1, sizeof(ibnd_node_t *));

	if (!nodes)
		return ibs_fail_memory(err);
	count = 0;
	for (ibnd_node_t *node = fabric->nodes; node; node = node->next)
		nodes[count++] = node;
	qsort(nodes, count, sizeof(ibnd_node_t *), compare_nodes);
	for (size_t i = 0; i < count && !rc; i++)
		rc = add_node(graph, nodes[i], err);
	for (size_t i = 0; i < count && !rc; i++)
		for (int n = 1; n <= nodes[i]->numports; n++)
			if (nodes[i]->ports[n])
				ibs_graph_connect(
					graph,
					port_in(graph, nodes[i]->ports[n]),
					port_in(graph, nodes[i]->ports[n]
							       ->remoteport));
	free(nodes);
	/* In a switch we start from port 0, and port 1 represents it. */
	graph->local_port = ibs_graph_port(
		graph, ibs_graph_find(graph, fabric->from_node->guid),
		IBS_MAX(fabric->from_portnum, 1));
	return rc;
}

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

/* An agent that has not restarted since an upgrade names a file instead. */
static int read_keys(const char *path, struct ibs_discovery_keys *keys,
		     struct ibs_error *err)
{
	int rc = ibs_key_stream_read(stdin, keys, err);

	if (rc != -ENODATA)
		return rc;
	return path ? ibs_key_file_load(path, IBS_M_KEY, &keys->mkeys, err) : 0;
}

/* The quick discovery's graph, in case the patient one takes too long. */
static struct {
	char *bytes;
	size_t size;
	int fd;
} fallback;

static void settle_for_fallback(int signal_number)
{
	ssize_t written = write(fallback.fd, fallback.bytes, fallback.size);

	(void)signal_number;
	_exit(written != (ssize_t)fallback.size);
}

static bool keep_as_fallback(const struct ibs_graph *graph, FILE *output)
{
	FILE *stream = open_memstream(&fallback.bytes, &fallback.size);
	bool kept = stream && !ibs_graph_write(graph, stream);

	if (stream)
		fclose(stream);
	fallback.fd = fileno(output);
	return kept;
}

static int patience_s(const char *argument)
{
	size_t length = strlen(IBS_HELPER_PATIENCE);

	return argument && !strncmp(argument, IBS_HELPER_PATIENCE, length) ?
		       number(argument + length) :
		       0;
}

struct discovery {
	char *device;
	int port, patience_s;
	ibnd_config_t config;
	time_t began;
	FILE *output;
};

/* Returns NULL if our own node gives no answer: the library then gives up. */
static ibnd_fabric_t *walk(const struct discovery *run, ibnd_config_t config)
{
	ibnd_fabric_t *fabric =
		ibnd_discover_fabric(run->device, run->port, NULL, &config);

	if (!fabric || fabric->from_node)
		return fabric;
	ibnd_destroy_fabric(fabric);
	return NULL;
}

/* Returns a fabric with the nodes that were too slow for @quick, or NULL. */
static ibnd_fabric_t *await_slow_nodes(const struct discovery *run,
				       const struct quick *quick)
{
	ibnd_config_t config = run->config;
	time_t took_s = time(NULL) - run->began;
	time_t left_s = run->patience_s - took_s;
	ibnd_fabric_t *patient = NULL;

	if (left_s > 0 && has_gaps(quick, &config) &&
	    keep_as_fallback(quick->graph, run->output)) {
		signal(SIGALRM, settle_for_fallback);
		alarm((unsigned)left_s);
		if (has_slow_nodes(quick, run->device, run->port, &config,
				   (double)took_s)) {
			config.timeout_ms = patient_timeout_ms(&config);
			patient = walk(run, config);
		}
		alarm(0);
	}
	free(fallback.bytes);
	return patient;
}

static int mend(const struct discovery *run, struct ibs_graph **graph,
		enum ibs_mending when, struct ibs_error *err)
{
	time_t took_s = time(NULL) - run->began;
	time_t limit_s = IBS_MAX(took_s, LEAST_MENDING_S);

	/* Twice the patience is still short of the time when we are killed. */
	if (run->patience_s)
		limit_s = IBS_MIN(limit_s, 2L * run->patience_s - took_s);
	return mend_through(graph, run->device, run->port, &run->config,
			    (double)limit_s, when) ?
		       ibs_fail_memory(err) :
		       0;
}

/* Replaces *@graph, which may be NULL. */
static int take(ibnd_fabric_t *fabric, struct ibs_graph **graph,
		struct ibs_error *err)
{
	ibs_graph_destroy(*graph);
	*graph = ibs_graph_create();
	return *graph ? convert(fabric, *graph, err) : ibs_fail_memory(err);
}

/* Loss is mended first: waiting for each lost request would take minutes. */
static int complete(const struct discovery *run, ibnd_fabric_t *fabric,
		    struct ibs_graph **graph, struct ibs_error *err)
{
	int rc = take(fabric, graph, err);

	if (!rc)
		rc = mend(run, graph, IBS_MEND_UNDER_LOSS, err);
	if (rc)
		return rc;

	bool mended = (*graph)->lacks.lost;
	ibnd_fabric_t *patient =
		await_slow_nodes(run, &(struct quick){ fabric, *graph });

	if (patient) {
		rc = take(patient, graph, err);
		ibnd_destroy_fabric(patient);
	}
	return rc || (mended && !patient) ?
		       rc :
		       mend(run, graph, IBS_MEND_ALWAYS, err);
}

static int discover_with_library(const struct discovery *run,
				 struct ibs_graph **graph,
				 struct ibs_error *err)
{
	ibnd_fabric_t *fabric = NULL;

	for (int start = 0; start < STARTS && !fabric; start++)
		fabric = walk(run, run->config);
	if (!fabric)
		return ibs_fail(err, EIO, IBS_HELPER_NO_ANSWER " %s:%d",
				run->device, run->port);

	int rc = complete(run, fabric, graph, err);

	ibnd_destroy_fabric(fabric);
	return rc;
}

/* After success @err may hold a warning. */
static int discover(char **argv, struct ibs_graph **graph, FILE *output,
		    struct ibs_error *err)
{
	struct discovery run = {
		.device = argv[1],
		.port = number(argv[2]),
		.patience_s = patience_s(argv[6]),
		.config = { .timeout_ms = number(argv[3]),
			    .retries = number(argv[4]),
			    .max_smps = number(argv[5]),
			    .flags = IBND_CONFIG_MLX_EPI },
		.began = time(NULL),
		.output = output,
	};
	struct ibs_discovery_keys keys;
	int rc = read_keys(argv[6], &keys, err);

	run.config.mkey = keys.mkeys.common;
	if (!rc && keys.mkeys.count)
		rc = walk_through(graph, run.device, run.port, &run.config,
				  &keys, err);
	else if (!rc)
		rc = discover_with_library(&run, graph, err);
	ibs_keys_release(&keys.mkeys);
	return rc;
}

/* The libraries print to standard output, so the graph takes another way. */
static FILE *take_output(void)
{
#ifdef SYS_close_range
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
#endif
	int fd = dup(STDOUT_FILENO);

	dup2(STDERR_FILENO, STDOUT_FILENO);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

int main(int argc, char **argv)
{
	if (argc < 6 || argc > 7 || isatty(STDOUT_FILENO)) {
		fputs("This is a private helper of ibsweep: " USAGE "\n",
		      stderr);
		return 2;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	struct ibs_error err = { "" };
	FILE *output = take_output();
	struct ibs_graph *graph = NULL;
	int rc = output ? discover(argv, &graph, output, &err) :
			  ibs_fail_memory(&err);

	if (!rc && ibs_graph_write(graph, output))
		rc = ibs_fail_errno(&err, errno, "cannot write the graph");
	fflush(stdout);
	if (err.text[0])
		fprintf(stderr, "%s\n", err.text);
	if (output)
		fclose(output);
	ibs_graph_destroy(graph);
	return rc ? 1 : 0;
}
