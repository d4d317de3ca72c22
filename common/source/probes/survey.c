/* Puts the survey's questions to a sample of each kind of device, once. */
#include "source/probes/survey.h"

#include <string.h>

#include "source/mad/pma.h"

/* Of each kind. A fault on one port in 200 is all but sure to be sampled. */
#define SAMPLE_PORTS 2048
/* The part of the sample that is asked everything. */
#define FULL_PORTS 64
#define LEAST_DEVICES 4

/* Each ignored request costs a time-out, so an attribute is given up. */
#define IGNORED_BY_DEVICE 2
#define IGNORED_BY_KIND 8

/* Takes whole devices with about @ports in all, evenly spaced among @of. */
static bool takes(const struct ibs_survey_kind *kind, uint64_t ports,
		  uint64_t taken, uint64_t passed, uint64_t of)
{
	uint64_t quota = ports * kind->devices / IBS_MAX(kind->ports, 1);

	return taken * of <= passed * IBS_MAX(quota, LEAST_DEVICES);
}

static void draw(const struct ibs_visit *visit, struct ibs_survey_node *node)
{
	struct ibs_survey *survey = visit->options->survey;

	ibs_survey_count(survey, visit->fabric);

	struct ibs_survey_kind *kind = ibs_survey_kind_of(
		survey, &visit->fabric->graph->nodes[visit->target->node]);

	node->seen = true;
	if (!kind)
		return;

	uint32_t passed = kind->responding++;

	if (!takes(kind, SAMPLE_PORTS, kind->sampled, passed, kind->devices))
		return;
	node->kind = kind;
	node->first_of_kind = !kind->sampled++;
	node->fully = takes(kind, FULL_PORTS, kind->sampled_fully, passed,
			    kind->devices);
	kind->sampled_fully += node->fully;
}

static struct ibs_survey_node *node_of(const struct ibs_visit *visit)
{
	return ibs_side_node(visit->table, visit->target->node);
}

/* Only ports take turns, as each port of an HCA has agents of its own. */
static bool due(const struct ibs_visit *visit)
{
	struct ibs_survey_node *node = node_of(visit);

	if (!node || visit->share)
		return false;
	if (!node->seen)
		draw(visit, node);
	return node->kind && visit->port != IBS_NONE;
}

static unsigned topic_of(const struct ibs_question *question)
{
	unsigned first = 0;

	while (strcmp(ibs_questions[first].name, question->name) != 0)
		first++;
	return first;
}

static bool is_first_port(const struct ibs_visit *visit)
{
	uint32_t first = visit->target->first_port;

	while (!visit->fabric->ports[first])
		first++;
	return visit->port == first;
}

static bool is_asked(const struct ibs_visit *visit,
		     const struct ibs_question *question)
{
	const struct ibs_survey_node *node = node_of(visit);
	unsigned index = topic_of(question), flags = question->flags;
	const struct ibs_survey_topic *topic = &node->kind->attributes[index];

	if (node->ignored[index] >= IGNORED_BY_DEVICE ||
	    (topic->ignored >= IGNORED_BY_KIND && !topic->answered))
		return false;
	return (node->fully || flags & IBS_ASK_WIDELY) &&
	       (node->first_of_kind || !(flags & IBS_ASK_ONE_DEVICE)) &&
	       (flags & IBS_ASK_EACH_PORT || is_first_port(visit)) &&
	       (!question->applies || question->applies(visit));
}

static bool next(const struct ibs_visit *visit, struct ibs_request *request)
{
	const struct ibs_question *question = &ibs_questions[*visit->step];

	for (; question->name && !is_asked(visit, question); question++)
		++*visit->step;
	if (!question->name)
		return false;
	request->mad_class = question->mad_class;
	request->attribute = question->attribute;
	if (question->attribute == IBS_CLASS_PORT_INFO)
		request->port_number = 0;
	if (!ibs_class_is_smp(question->mad_class))
		return true;
	request->mad_class = ibs_smp_class(visit->fabric, visit->target);
	if (question->flags & IBS_ASK_EACH_PORT ||
	    !ibs_graph_on_switch(visit->fabric->graph, visit->port))
		request->modifier = request->port_number;
	return true;
}

static void time_reply(struct ibs_survey_kind *kind,
		       const struct ibs_reply *reply)
{
	struct ibs_survey_times *times =
		ibs_class_is_smp(reply->request.mad_class) ? &kind->smp_times :
		reply->request.mad_class == IBS_CLASS_PERF ? &kind->perf_times :
							     NULL;

	if (times)
		ibs_survey_time(times, reply->received_ns - reply->sent_ns);
}

static void done(const struct ibs_visit *visit, const struct ibs_reply *reply)
{
	const struct ibs_question *question = &ibs_questions[*visit->step];
	struct ibs_survey_node *node = node_of(visit);
	unsigned index = topic_of(question);
	struct ibs_survey_topic *topic = &node->kind->attributes[index];

	topic->name = question->name;
	if (reply->outcome == IBS_NO_REPLY) {
		topic->ignored++;
		node->ignored[index]++;
		return;
	}
	if (reply->outcome != IBS_REPLIED) {
		topic->refused++;
		if (reply->outcome != IBS_UNSUPPORTED)
			ibs_survey_note(topic, "refused_as", "%s",
					reply->outcome == IBS_BUSY ? "busy" :
								     "invalid");
		return;
	}
	topic->answered++;
	time_reply(node->kind, reply);
	if (question->read)
		question->read(&(struct ibs_answer){ topic, node, visit->entry,
						     reply->data });
}

static bool enabled(const struct ibs_options *options)
{
	return options->survey;
}

/* The limits above end a silent device's turns; strikes would hide answers. */
static const struct ibs_turn_job job = {
	.attempts = 2,
	.strikes = UINT8_MAX,
	.due = due,
	.next = next,
	.done = done,
	.encode = ibs_pma_select_port,
};

const struct ibs_probe ibs_survey_probe = {
	.name = IBS_SURVEY_PROBE,
	.pace = IBS_IN_SHARES,
	.enabled = enabled,
	.turns = &job,
	.side = { sizeof(struct ibs_survey_port),
		  sizeof(struct ibs_survey_node) },
};
