/* Asks targets whose GUID is unverified for it; the right one ends that. */
#include "source/probes/probe.h"

#include "source/mad/smp.h"

/* A directed route shows who is there, but not whether the LID is still its. */
enum identity_step {
	ASK_GUID,
	ASK_LID,
	ASKED,
};

static bool next_identity(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  struct ibs_request *request)
{
	const struct ibs_graph *graph = scheduler->fabric->graph;
	unsigned step = target->entry.step;

	target->entry.step = ASKED;
	request->mad_class = ibs_smp_class(scheduler->fabric, target);
	request->attribute = step == ASK_LID ? IBS_PORT_INFO : IBS_NODE_INFO;
	if (step == ASK_LID && !ibs_graph_on_switch(graph, target->first_port))
		request->modifier = graph->ports[target->first_port].number;
	return step != ASKED;
}

static bool is_same(const struct ibs_graph *graph,
		    const struct ibs_target *target,
		    const struct ibs_reply *reply)
{
	const struct ibs_node *wanted = &graph->nodes[target->node];
	struct ibs_address address;
	struct ibs_node found;

	if (reply->request.attribute == IBS_PORT_INFO) {
		ibs_smp_address(reply->data, &address);
		return address.lid == target->address.lid;
	}

	unsigned entered = ibs_smp_node(reply->data, &found);

	return found.guid == wanted->guid &&
	       (wanted->type == IBS_SWITCH ||
		entered == graph->ports[target->first_port].number);
}

static void identity_done(struct ibs_scheduler *scheduler,
			  struct ibs_target *target,
			  const struct ibs_reply *reply)
{
	if (reply->outcome != IBS_REPLIED)
		return;

	bool same = is_same(scheduler->fabric->graph, target, reply);

	if (same && reply->request.mad_class == IBS_CLASS_DIRECTED &&
	    reply->request.attribute == IBS_NODE_INFO) {
		target->entry.step = ASK_LID;
		return;
	}
	if (same) {
		target->guid_unverified = target->displaced = false;
		target->silent_sweeps = 0;
		return;
	}
	scheduler->fabric->lids_moved |= !target->displaced;
	ibs_target_fall_silent(target, target->displaced ? target->silent_ns :
							   reply->received_ns);
	target->displaced = true;
	target->silent_sweeps = IBS_MIN(target->silent_sweeps + 1, UINT8_MAX);
}

static int verify_guids(struct ibs_scheduler *scheduler)
{
	static const struct ibs_job job = { .smps = true,
					    .attempts = 1,
					    .strikes = 1,
					    .next = next_identity,
					    .done = identity_done };
	struct ibs_fabric *fabric = scheduler->fabric;

	ibs_scheduler_begin(scheduler, &job);
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (target->guid_unverified && target->reach == IBS_ANSWERS)
			ibs_scheduler_add(scheduler, target);
	}

	int rc = ibs_scheduler_run(scheduler);

	/* Without a reply, it is still the other node that answers there. */
	for (uint32_t i = 0; i < fabric->target_count; i++)
		if (fabric->targets[i].displaced)
			ibs_target_fall_silent(&fabric->targets[i],
					       fabric->targets[i].silent_ns);
	return rc;
}

static int verify_all_if_lids_moved(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	if (!fabric->lids_moved)
		return 0;
	for (uint32_t i = 0; i < fabric->target_count; i++)
		fabric->targets[i].guid_unverified = true;

	int rc = verify_guids(scheduler);

	fabric->lids_moved = false;
	scheduler->rediscover = "LIDs may have moved";
	return rc;
}

/* Before links are read, or one switch's ports would pass for another's. */
static int verify_doubted(struct ibs_scheduler *scheduler)
{
	int rc = scheduler->fabric->lids_moved ? 0 : verify_guids(scheduler);

	return rc ? rc : verify_all_if_lids_moved(scheduler);
}

/* Silence that no link explains may be a LID that has gone to another node. */
static int explain_silence(struct ibs_scheduler *scheduler)
{
	struct ibs_fabric *fabric = scheduler->fabric;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		struct ibs_target *target = &fabric->targets[i];

		if (!target->track.routable)
			target->silent_sweeps = 0;
		else if (target->silent_sweeps == 1 && target->silent_ns)
			fabric->lids_moved = true;
	}
	return verify_all_if_lids_moved(scheduler);
}

const struct ibs_probe ibs_identity_probe = {
	.name = "identity",
	.run = verify_doubted,
};

const struct ibs_probe ibs_moved_lids_probe = {
	.name = "moved_lids",
	.run = explain_silence,
};
