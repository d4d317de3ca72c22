/*
 * A host sets its description some time after its link is up, and tells only
 * the subnet manager. This asks the hosts that have yet to, ever more rarely.
 */
#include "source/probes/probe.h"

#include <stdio.h>
#include <string.h>

#include "model/description.h"
#include "source/mad/smp.h"

#define NODE_DESCRIPTION 0x10

/* The pause is a share of the time so far: 18 requests in all. */
#define LEAST_PAUSE_S 10
#define PAUSE_SHARE 4
#define GIVE_UP_S 900

#define MOST_PER_SWEEP 128

/* The reply does not say whose it is, so a new name is checked by GUID. */
enum name_step {
	ASK_FOR_CHANGE,
	ASK_GUID,
	ASK_NAME,
	ASKED,
};

static bool next_name(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, struct ibs_request *request)
{
	unsigned step = target->entry.step;

	target->entry.step = ASKED;
	request->mad_class = ibs_smp_class(scheduler->fabric, target);
	request->attribute =
		step == ASK_GUID ? IBS_NODE_INFO : NODE_DESCRIPTION;
	request->argument = step;
	return step != ASKED;
}

static void name_done(struct ibs_scheduler *scheduler,
		      struct ibs_target *target, const struct ibs_reply *reply)
{
	struct ibs_fabric *fabric = scheduler->fabric;
	struct ibs_node *node = &fabric->graph->nodes[target->node], found;

	if (reply->outcome != IBS_REPLIED)
		return;
	if (reply->request.argument == ASK_GUID) {
		ibs_smp_node(reply->data, &found);
		if (found.guid == node->guid)
			target->entry.step = ASK_NAME;
		else
			target->guid_unverified = true;
		return;
	}
	ibs_text_clean(found.description, sizeof(found.description),
		       (const char *)reply->data,
		       sizeof(found.description) - 1);
	if (ibs_naming_of(found.description) != IBS_NAMING_OWN)
		return;
	if (strcmp(found.description, node->description) != 0) {
		if (reply->request.argument == ASK_FOR_CHANGE) {
			target->entry.step = ASK_GUID;
			return;
		}
		snprintf(node->description, sizeof(node->description), "%s",
			 found.description);
		fabric->renamed = true;
	}
	fabric->nodes[target->node].nameless = false;
	target->name_wait = (struct ibs_name_wait){ 0 };
}

static bool is_due(const struct ibs_fabric *fabric, struct ibs_target *target,
		   int64_t now_ns)
{
	struct ibs_name_wait *wait = &target->name_wait;

	/* After its link was down, it may be booting again. */
	if (!wait->since_ns ||
	    wait->since_ns < fabric->ports[target->first_port]->broken_ns)
		*wait = (struct ibs_name_wait){ now_ns, now_ns };

	double had_s = ibs_seconds(wait->asked_ns - wait->since_ns);

	return had_s < GIVE_UP_S &&
	       ibs_seconds(now_ns - wait->asked_ns) >=
		       IBS_MAX(had_s / PAUSE_SHARE, LEAST_PAUSE_S);
}

/* The first port of @node that answers, or NULL. */
static struct ibs_target *target_to_ask(struct ibs_fabric *fabric,
					uint32_t node)
{
	for (uint32_t i = fabric->nodes[node].target;
	     i < fabric->target_count && fabric->targets[i].node == node; i++)
		if (ibs_target_trusted(&fabric->targets[i]))
			return &fabric->targets[i];
	return NULL;
}

static int run(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_name,
					    .done = name_done };
	struct ibs_fabric *fabric = scheduler->fabric;
	uint32_t count = fabric->graph->node_count, asked = 0;

	if (!fabric->has_nameless)
		return 0;

	int64_t now_ns = ibs_time_ns(scheduler->context);

	for (uint32_t i = 0; i < count && asked < MOST_PER_SWEEP; i++) {
		uint32_t node = scheduler->next_name % count;
		struct ibs_target *target =
			fabric->nodes[node].nameless ?
				target_to_ask(fabric, node) :
				NULL;

		scheduler->next_name = node + 1;
		if (!target || !is_due(fabric, target, now_ns))
			continue;
		if (!asked++)
			ibs_scheduler_begin(scheduler, &job);
		target->name_wait.asked_ns = now_ns;
		ibs_scheduler_add(scheduler, target);
	}
	return asked ? ibs_scheduler_run(scheduler) : 0;
}

const struct ibs_probe ibs_names_probe = {
	.name = "names",
	.run = run,
};
