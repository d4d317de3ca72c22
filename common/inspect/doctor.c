/* Tries each thing that collection needs, in order. */
#include "inspect.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/system_backend.h"
#include "inspect/confinement.h"
#include "source/discovery/helper.h"
#include "source/files/mute_file.h"
#include "source/files/state_dir.h"
#include "source/files/text_file.h"
#include "source/mad/transport.h"

#define OK IBS_STATUS_OK
#define WARN IBS_STATUS_WARNING
#define FAIL IBS_STATUS_CRITICAL

/* The latency helper may have to wait for the name service. */
#define MOST_SWEEPS 100

/* Returns whether the steps that depend on this one are worth trying. */
IBS_PRINTF(4, 5)
static bool say(const struct ibs_doctor *doctor, const char *step,
		enum ibs_status status, const char *format, ...)
{
	char raw[1024], text[sizeof(raw)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	ibs_text_clean(text, sizeof(text), raw, sizeof(raw));
	doctor->tell(doctor->context, step, status, text);
	return status != FAIL;
}

static const char *hint_for_root(void)
{
	return geteuid() ?
		       "" :
		       "; if the agent is not root, run this as its user too";
}

static int try_state_file(const struct ibs_options *options, bool local,
			  struct ibs_error *err)
{
	if (!ibs_has_source(options, local))
		return 0;

	struct ibs_state_file file;
	int rc = ibs_state_file_init(&file, options, local, false, err);

	return rc ? rc : ibs_state_file_try(&file, err);
}

static void try_state(const struct ibs_doctor *doctor,
		      const struct ibs_options *options)
{
	struct ibs_error err;

	if (try_state_file(options, false, &err) ||
	    try_state_file(options, true, &err))
		say(doctor, "state", WARN, "%s", err.text);
	else
		say(doctor, "state", OK, "this user may %s %s%s",
		    access(options->state_dir, F_OK) ? "make" : "use",
		    options->state_dir, hint_for_root());
}

struct mute_trial {
	const struct ibs_doctor *doctor;
	bool has_bad_lines;
};

static void tell_bad_mute(void *context, enum ibs_log_level level,
			  const char *line)
{
	struct mute_trial *trial = context;

	(void)level;
	trial->has_bad_lines = true;
	say(trial->doctor, "mutes", WARN, "%s", line);
}

static bool try_mutes(const struct ibs_doctor *doctor, const char *path)
{
	struct mute_trial trial = { doctor };
	const struct ibs_hooks hooks = { tell_bad_mute, NULL, &trial };
	struct ibs_mute_list list = { 0 };
	struct ibs_error err;
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, &err);

	if (!rc)
		rc = ibs_mute_file_parse(path, file.bytes, file.size, &list,
					 &hooks, &err);
	if (rc)
		say(doctor, "mutes", FAIL, "%s%s", err.text,
		    rc == -ENOENT ? "; an empty file will do" : "");
	else if (!trial.has_bad_lines)
		say(doctor, "mutes", OK, "%u mute%s in %s", list.count,
		    ibs_plural(list.count), path);
	ibs_mute_list_release(&list);
	free(file.bytes);
	return !rc;
}

bool ibs_doctor_try_files(const struct ibs_doctor *doctor,
			  const struct ibs_options *options)
{
	if (options->state_dir)
		try_state(doctor, options);
	return !options->mute_file || try_mutes(doctor, options->mute_file);
}

void ibs_doctor_try_selinux(const struct ibs_doctor *doctor,
			    const struct ibs_options *options)
{
	struct ibs_error verdict;

	if (!ibs_collectd_is_confined())
		return;

	enum ibs_status status = ibs_confinement_judge(options, &verdict);

	say(doctor, "selinux", status, "%s", verdict.text);
}

static bool try_umad(const struct ibs_doctor *doctor,
		     const struct ibs_local_port *local)
{
	struct ibs_transport *transport;
	struct ibs_error err;
	int rc = ibs_umad_open(local, &transport, &err);

	if (rc == -EOPNOTSUPP)
		return say(doctor, "module", FAIL, "%s", err.text);
	say(doctor, "module", OK, "ib_umad is loaded");
	if (rc)
		return say(doctor, "permission", FAIL, "%s", err.text);
	transport->close(transport);
	return say(doctor, "permission", OK, "this user may send MADs%s",
		   hint_for_root());
}

static bool try_port(const struct ibs_doctor *doctor,
		     const struct ibs_local_port *local)
{
	if (local->state <= IBS_STATE_DOWN)
		return say(doctor, "port", FAIL,
			   "the port is down: check its cable and the switch, "
			   "or choose another with --device");
	if (local->state != IBS_STATE_ACTIVE)
		return say(doctor, "port", FAIL,
			   "the port is up but stuck in %s: start a subnet "
			   "manager (opensm), or read its log",
			   ibs_state_name(local->state));
	say(doctor, "port", OK, "Active, with LID %u", local->lid);
	if (local->full_member)
		return say(doctor, "pkey", OK,
			   "a full member of the default partition");
	return say(doctor, "pkey", WARN,
		   "not a full member of the default partition, so other "
		   "limited members will not answer: give it full membership "
		   "in the subnet "
		   "manager's partitions.conf");
}

bool ibs_doctor_try_host(const struct ibs_doctor *doctor,
			 const struct ibs_options *options)
{
	struct ibs_readers readers = { 0 };
	struct ibs_context context = { options, &(struct ibs_hooks){ 0 },
				       &ibs_system_backend, &readers };
	struct ibs_local_port local = { .context = &context };
	struct ibs_error err;
	char path[PATH_MAX];
	bool sound = !ibs_local_port_find(options->device, &local, &err);

	ibs_system_backend.end_jobs(NULL, &readers);
	if (sound) {
		say(doctor, "device", OK, "%s:%d", local.gsi.device,
		    local.gsi.port);
		sound = try_umad(doctor, &local);
		sound &= try_port(doctor, &local);
	} else {
		say(doctor, "device", FAIL, "%s", err.text);
	}
	if (ibs_helper_locate(path, &err))
		return say(doctor, "helper", FAIL, "%s", err.text);
	if (access(path, X_OK))
		return say(doctor, "helper", FAIL,
			   "cannot run %s: correct or unset IBSWEEP_DISCOVER",
			   path);
	return say(doctor, "helper", OK, "%s", path) && sound;
}

static void try_managers(const struct ibs_doctor *doctor,
			 const struct ibs_fabric *fabric)
{
	uint32_t counts[IBS_SM_MASTER + 1] = { 0 };
	const char *master = NULL;

	for (uint32_t i = 0; i < fabric->manager_count; i++) {
		const struct ibs_manager *sm = &fabric->managers[i];

		if (sm->answered && sm->state <= IBS_SM_MASTER)
			counts[sm->state]++;
		if (sm->answered && sm->state == IBS_SM_MASTER)
			master = fabric->nodes[fabric->targets[sm->target].node]
					 .name;
	}
	if (!master)
		say(doctor, "subnet_manager", WARN,
		    "no master answers; counters still arrive, but links that "
		    "come up stay unusable: start one");
	else if (counts[IBS_SM_MASTER] > 1)
		say(doctor, "subnet_manager", WARN,
		    "there are %u masters: stop all but one",
		    counts[IBS_SM_MASTER]);
	else
		say(doctor, "subnet_manager", OK,
		    "the master is on %s; %u standby", master,
		    counts[IBS_SM_STANDBY]);
}

static bool try_counters(const struct ibs_doctor *doctor,
			 const struct ibs_report *report)
{
	const struct ibs_effort *effort = &report->effort;

	if (effort->cut_short)
		return say(
			doctor, "counters", WARN,
			"the sweep ran out of time with %u ports left: raise "
			"--sweep-timeout",
			effort->ports_missed);
	if (!effort->ports_read && !report->fabric)
		return say(doctor, "counters", FAIL,
			   "no RDMA port in %s/class/infiniband has counters: "
			   "load its driver, or check --include and --exclude",
			   report->options->sysfs_root);
	if (effort->ports_missed)
		return say(
			doctor, "counters", effort->ports_read ? WARN : FAIL,
			"%u of %u ports could not be read: ibsweep check shows "
			"which; if they are all hosts, check the partitions",
			effort->ports_missed,
			effort->ports_missed + effort->ports_read);
	return say(doctor, "counters", OK, "%u port%s read in %.2f s",
		   effort->ports_read, ibs_plural(effort->ports_read),
		   ibs_seconds(report->finished_ns - report->started_ns));
}

static bool has_latency(const struct ibs_report *report)
{
	return report->host && ibs_measures_latency(report->options);
}

bool ibs_doctor_wants_more(const struct ibs_report *report, int sweeps)
{
	return sweeps < MOST_SWEEPS && has_latency(report) &&
	       !report->host->latency.current &&
	       !report->host->latency.has_failed;
}

/* Whether the peers answer is for "ibsweep latency" to say. */
static bool try_latency(const struct ibs_doctor *doctor,
			const struct ibs_report *report)
{
	const struct ibs_latency *latency = &report->host->latency;
	struct ibs_error reason = { "" };
	uint32_t pairs = 0;

	if (latency->trouble[0])
		return say(doctor, "latency", latency->has_failed ? FAIL : WARN,
			   "%s", latency->trouble);
	for (uint32_t i = 0; i < latency->count; i++)
		pairs += ibs_pair_is_current(latency, &latency->pairs[i]);
	if (pairs)
		return say(doctor, "latency", OK,
			   "the helper probes %u path%s; ibsweep latency shows "
			   "the results",
			   pairs, ibs_plural(pairs));

	ibs_latency_verdict(report, &reason);
	return say(doctor, "latency", WARN, "%s", reason.text);
}

bool ibs_doctor_examine(const struct ibs_doctor *doctor,
			const struct ibs_report *report,
			const struct ibs_error *failure)
{
	const struct ibs_fabric *fabric = report ? report->fabric : NULL;

	if (fabric && fabric->discovery_warning)
		say(doctor, "discovery", WARN, "%s", fabric->discovery_warning);
	else if (fabric)
		say(doctor, "discovery", OK, "%u nodes and %u links",
		    fabric->graph->node_count, fabric->totals.links);
	if (failure)
		return say(doctor, "counters", FAIL, "%s", failure->text);
	if (fabric)
		try_managers(doctor, fabric);
	if (!report || !try_counters(doctor, report))
		return false;
	return !has_latency(report) || try_latency(doctor, report);
}
