#include "source/probes/probe.h"

#include "base/clock.h"
#include "source/mad/pma.h"

/* A lane's steps: the two attributes of each port in turn. */
#define STEPS_PER_PORT 2

static bool needs(const struct ibs_abilities *abilities, bool wide)
{
	return wide ? abilities->wide_data : !abilities->wide_errors;
}

/*
 * Taking devices in turn defeats the cache, so a port is fetched while its
 * request is away. As to inlining, see ibs_fabric_read_ahead().
 */
static inline __attribute__((always_inline)) void prefetch(
	const struct ibs_fabric *fabric, uint32_t port)
{
	const char *reading = (const char *)&fabric->ports[port]->end.reading;

	for (size_t at = 0; at < sizeof(struct ibs_reading) + 63; at += 64)
		__builtin_prefetch(reading + at, 1);
	__builtin_prefetch(&fabric->ports[port + 1]);
	__builtin_prefetch(&fabric->graph->ports[port + 1].number);
}

static bool next_counters(struct ibs_scheduler *scheduler,
			  struct ibs_agent *agent, struct ibs_request *request)
{
	const struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_lane *lane = &agent->lane;

	request->mad_class = IBS_CLASS_PERF;
	if (!agent->abilities.known) {
		request->attribute = IBS_CLASS_PORT_INFO;
		return !lane->in_flight && !lane->step;
	}

	unsigned ports = scheduler->catching_up && agent->ports_owed ?
				 agent->ports_owed :
				 agent->port_count;

	while (lane->step < ports * STEPS_PER_PORT) {
		unsigned offset =
			agent->next_port + lane->step / STEPS_PER_PORT;
		bool wide = lane->step++ % STEPS_PER_PORT == 0;

		if (offset >= agent->port_count)
			offset -= agent->port_count;
		request->port = agent->first_port + offset;
		if (!fabric->ports[request->port] ||
		    !needs(&agent->abilities, wide))
			continue;
		request->attribute =
			wide ? IBS_PORT_COUNTERS_EXT : IBS_PORT_COUNTERS;
		request->port_select =
			fabric->graph->ports[request->port].number;
		prefetch(fabric, request->port);
		return true;
	}
	return false;
}

/*
 * Each silent agent holds a slot for a whole time-out, so only some are tried
 * in one sweep. One that is back makes room for another.
 */
static void try_silent(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	while (scheduler->silent_credit && scheduler->silent_left) {
		scheduler->next_silent %= fabric->agent_count;

		struct ibs_agent *agent =
			&fabric->agents[scheduler->next_silent++];

		scheduler->silent_left--;
		if (agent->routable && agent->silent_sweeps) {
			ibs_scheduler_add(scheduler, agent);
			scheduler->silent_credit--;
		}
	}
}

static void learn_abilities(struct ibs_agent *agent,
			    const struct ibs_reply *reply)
{
	if (reply->outcome == IBS_REPLIED)
		ibs_pma_abilities(reply->data, &agent->abilities);
	/* PortCounters is mandatory, so it is tried even then. */
	if (reply->outcome == IBS_REPLIED || reply->outcome == IBS_UNSUPPORTED)
		agent->abilities.known = true;
	else
		agent->lane.step = 1;
}

static void take_counters(struct ibs_scheduler *scheduler,
			  struct ibs_agent *agent,
			  const struct ibs_reply *reply)
{
	struct ibs_abilities *abilities = &agent->abilities;
	struct ibs_reading *reading =
		&scheduler->fabric->ports[reply->request.port]->end.reading;
	bool wide = reply->request.attribute == IBS_PORT_COUNTERS_EXT;

	if (reply->outcome == IBS_REPLIED && wide) {
		abilities->wide_proven = true;
		ibs_pma_wide(reply->data, abilities, reading,
			     reply->received_ns);
	} else if (reply->outcome == IBS_REPLIED) {
		ibs_pma_narrow(reply->data, abilities, reading,
			       reply->received_ns);
	} else if (reply->outcome == IBS_UNSUPPORTED && wide &&
		   abilities->wide_data && !abilities->wide_proven) {
		/* It promised too much: begin again with the narrow ones. */
		abilities->wide_data = abilities->wide_errors = false;
		agent->lane.step = 0;
	}
}

static void counters_done(struct ibs_scheduler *scheduler,
			  struct ibs_agent *agent,
			  const struct ibs_reply *reply)
{
	int64_t took_ns = IBS_MAX(reply->received_ns - reply->sent_ns, 1);

	if (reply->outcome == IBS_NO_REPLY)
		return;
	if (agent->silent_sweeps && !agent->response_ns && !agent->displaced) {
		scheduler->silent_credit++;
		try_silent(scheduler);
	}
	if (!agent->response_ns || took_ns < agent->response_ns)
		agent->response_ns = took_ns;
	if (reply->request.attribute == IBS_CLASS_PORT_INFO)
		learn_abilities(agent, reply);
	else
		take_counters(scheduler, agent, reply);
}

/* Those that the last sweep left out have had their turn: now everybody. */
static void open_to_all(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	if (!scheduler->catching_up)
		return;
	scheduler->catching_up = false;
	for (uint32_t i = 0; i < fabric->agent_count; i++)
		if (fabric->agents[i].routable &&
		    !fabric->agents[i].silent_sweeps)
			ibs_scheduler_add(scheduler, &fabric->agents[i]);
}

/* How many ports in a row were read, or given up, from where it began. */
static unsigned ports_done(const struct ibs_fabric *fabric,
			   const struct ibs_agent *agent)
{
	const struct ibs_lane *lane = &agent->lane;
	unsigned passed = (lane->step + lane->dropped) / STEPS_PER_PORT;
	unsigned done = passed > lane->in_flight ? passed - lane->in_flight : 0;

	for (; done < agent->port_count; done++) {
		const struct ibs_end *end = ibs_fabric_end(
			fabric, agent->first_port + (agent->next_port + done) %
							    agent->port_count);

		if (end && !(end->reading.present & IBS_ERROR_COUNTERS))
			break;
	}
	return done;
}

static void carry_over(const struct ibs_scheduler *scheduler,
		       struct ibs_agent *agent)
{
	unsigned owed =
		scheduler->catching_up ? agent->ports_owed : agent->port_count;
	unsigned done = ports_done(scheduler->fabric, agent);
	bool waiting = agent->lane.queued || agent->lane.in_flight;

	agent->next_port = (agent->next_port + done) % agent->port_count;
	agent->ports_owed = waiting && done < owed ? owed - done : 0;
}

static void note_reach(struct ibs_agent *agent, int64_t now_ns)
{
	if (agent->lane.answered) {
		/* While it was away, its LID may have gone to another. */
		agent->doubted |= agent->reach == IBS_SILENT;
		agent->reach = IBS_ANSWERS;
		if (!agent->displaced)
			agent->silent_sweeps = 0;
	} else if (!agent->routable) {
		ibs_agent_fall_silent(agent, now_ns);
		agent->silent_sweeps = 0;
	} else if (agent->lane.dropped || agent->silent_sweeps) {
		ibs_agent_fall_silent(agent, now_ns);
		agent->silent_sweeps =
			IBS_MIN(agent->silent_sweeps + 1, UINT8_MAX);
	}
}

int ibs_probe_counters(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .attempts = 2,
					    .strikes = 3,
					    .next = next_counters,
					    .done = counters_done,
					    .refill = open_to_all };
	struct ibs_fabric *fabric = scheduler->fabric;

	/* The silent go first, so that their time-outs run beside the rest. */
	ibs_scheduler_begin(scheduler, &job);
	scheduler->silent_credit = scheduler->options->window / 2;
	scheduler->silent_left = fabric->agent_count;
	try_silent(scheduler);
	scheduler->catching_up = true;
	for (uint32_t i = 0; i < fabric->agent_count; i++) {
		struct ibs_agent *agent = &fabric->agents[i];

		if (agent->ports_owed && agent->routable &&
		    !agent->silent_sweeps)
			ibs_scheduler_add(scheduler, agent);
	}

	int rc = ibs_scheduler_run(scheduler);

	/* With a window of one they go last. */
	if (!rc && scheduler->options->window == 1) {
		scheduler->silent_credit = 1;
		try_silent(scheduler);
		rc = ibs_scheduler_run(scheduler);
	}

	int64_t now_ns = ibs_now_ns();

	for (uint32_t i = 0; i < fabric->agent_count && !rc; i++) {
		carry_over(scheduler, &fabric->agents[i]);
		note_reach(&fabric->agents[i], now_ns);
	}
	return rc;
}
