/* Leaves a device alone that is silent or busy, or refuses a register. */
#include "source/probes/health.h"

#include <math.h>

/* For a device that ignores GeneralInfo. With a wrong key, each try traps. */
#define LONGEST_BACK_OFF_S 86400.0
#define BACK_OFF_GROWTH 4
/* One that has answered before is tried at least this often. */
#define RETURN_S 3600.0

/* After any other request with no answer; doubled as the strain grows. */
#define PAUSE_S 2.0
#define STRAIN_OF_A_MISS 8
#define STRAIN_TO_DOUBLE 16
#define MOST_STRAIN 127

/* A register that keeps being ignored rests for 1, 4, 16 and then 64 rounds. */
#define MOST_IGNORED_TIMES 3

/* A register that has never answered is given up after so many refusals. */
#define REFUSALS 3

static void pause_for(struct ibs_node_health *node,
		      const struct ibs_reply *reply, double seconds)
{
	node->paused_ns = reply->received_ns + ibs_ns(seconds);
}

static void note_snub(const struct ibs_options *options,
		      struct ibs_node_health *node,
		      const struct ibs_reply *reply)
{
	/* Nobody waits for a whole period in front of the command. */
	bool may_be_lost = reply->outcome != IBS_UNSUPPORTED &&
			   (node->answered || options->in_command ||
			    reply->outcome == IBS_BUSY);
	int times = node->snubs - may_be_lost;
	double seconds = fmax(options->health_period_s, IBS_LEAST_BACK_OFF_S) *
			 pow(BACK_OFF_GROWTH, times);

	node->snubs = (uint8_t)IBS_MIN(node->snubs + 1, UINT8_MAX);
	/* So it was not that one register that it ignored. */
	node->missed = node->unanswered = 0;
	pause_for(node, reply,
		  times < 0 ?
			  PAUSE_S :
			  fmin(seconds,
			       node->answered ? RETURN_S : LONGEST_BACK_OFF_S));
}

static void note_ignored(struct ibs_node_health *node, enum ibs_query query)
{
	if (node->ignored_before & IBS_BIT(query))
		node->ignored_times =
			IBS_MIN(node->ignored_times + 1, MOST_IGNORED_TIMES);
	node->ignored |= IBS_BIT(query);
	node->ignored_before |= IBS_BIT(query);
	node->ignored_rounds =
		(uint8_t)pow(BACK_OFF_GROWTH, node->ignored_times);
}

/* A second of its kind, with GeneralInfo answered between them, is the last. */
static bool note_miss(struct ibs_node_health *node,
		      const struct ibs_reply *reply)
{
	enum ibs_query query = ibs_query_of(&reply->request);
	bool again = node->missed == reply->request.argument ||
		     node->unanswered & IBS_BIT(query);

	node->strain =
		(uint8_t)IBS_MIN(node->strain + STRAIN_OF_A_MISS, MOST_STRAIN);
	pause_for(node, reply, ldexp(PAUSE_S, node->strain / STRAIN_TO_DOUBLE));
	node->missed = again ? 0 : reply->request.argument;
	node->unanswered |= IBS_BIT(query);
	node->turn.wanted |= IBS_QUERY(GENERAL);
	if (again && query == IBS_QUERY_PORT_NUMBER)
		node->of_switch->locals_missed = true;
	if (!again)
		return true;
	/* One port's module may hang, and the others must still be read. */
	if (reply->request.port == IBS_NONE ||
	    (node->given_up | ~node->answered) & IBS_BIT(query))
		note_ignored(node, query);
	node->given_up |= IBS_BIT(query);
	return false;
}

/* An absent port or sensor may be refused as if the register were absent. */
static void note_refusal(const struct ibs_health_run *run,
			 struct ibs_node_health *node,
			 const struct ibs_reply *reply)
{
	struct ibs_port_health *health =
		ibs_side_port(run->table, reply->request.port);
	enum ibs_query query = ibs_query_of(&reply->request);

	/* It is the request as such that the device does not take. */
	if (reply->outcome == IBS_UNSUPPORTED) {
		note_ignored(node, query);
		note_snub(run->options, node, reply);
		if (query == IBS_QUERY_PORT_NUMBER)
			node->of_switch->locals_missed = true;
		return;
	}
	if (health)
		health->turn.refused |= IBS_BIT(query);
	if (query == IBS_QUERY_PORT_NUMBER || node->answered & IBS_BIT(query))
		return;
	if (!health && query != IBS_QUERY_FAN_SPEED)
		node->refusals[query] = REFUSALS;
	else
		node->refusals[query] +=
			reply->status == IBS_STATUS_NO_REGISTER;
	if (node->refusals[query] >= REFUSALS)
		node->turn.refused |= IBS_BIT(query);
}

static void note_answer(struct ibs_node_health *node, enum ibs_query query)
{
	node->answered |= IBS_BIT(query);
	node->owed &= (uint16_t)~IBS_BIT(query);
	node->given_up &= (uint16_t)~IBS_BIT(query);
	node->ignored_before &= (uint16_t)~IBS_BIT(query);
	if (!node->ignored_before)
		node->ignored_times = 0;
	node->snubs = 0;
	node->strain -= node->strain > 0;
}

bool ibs_health_back_off(const struct ibs_health_run *run,
			 struct ibs_node_health *node,
			 const struct ibs_reply *reply)
{
	enum ibs_query query = ibs_query_of(&reply->request);
	bool replied = reply->outcome == IBS_REPLIED;

	if (query == IBS_QUERY_GENERAL &&
	    !(replied && node->device.features.registers)) {
		if (replied)
			pause_for(node, reply, LONGEST_BACK_OFF_S);
		else
			note_snub(run->options, node, reply);
		return true;
	}
	if (reply->outcome == IBS_NO_REPLY || reply->outcome == IBS_BUSY)
		return note_miss(node, reply);
	if (node->missed == reply->request.argument)
		node->missed = 0;
	node->unanswered &= (uint16_t)~IBS_BIT(query);
	if (replied)
		note_answer(node, query);
	else
		note_refusal(run, node, reply);
	return false;
}
