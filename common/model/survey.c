#include "model/survey.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct ibs_survey_kind *ibs_survey_kind_of(struct ibs_survey *survey,
					   const struct ibs_node *node)
{
	for (uint32_t i = 0; i < survey->kind_count; i++) {
		struct ibs_survey_kind *kind = &survey->kinds[i];

		if (node->origin == IBS_FOUND && kind->type == node->type &&
		    kind->vendor_id == node->vendor_id &&
		    kind->device_id == node->device_id &&
		    kind->revision == node->revision)
			return kind;
	}
	return NULL;
}

static void count_node(struct ibs_survey *survey,
		       const struct ibs_fabric *fabric,
		       const struct ibs_node *node)
{
	struct ibs_survey_kind *kind = ibs_survey_kind_of(survey, node);

	if (!kind && survey->kind_count == IBS_SURVEY_KINDS) {
		survey->other_devices++;
		return;
	}
	if (!kind) {
		kind = &survey->kinds[survey->kind_count++];
		kind->type = node->type;
		kind->vendor_id = node->vendor_id;
		kind->device_id = node->device_id;
		kind->revision = node->revision;
	}
	kind->devices++;
	for (unsigned i = 0; i < node->port_count; i++)
		kind->ports += fabric->ports[node->first_port + i] != NULL;
}

void ibs_survey_count(struct ibs_survey *survey,
		      const struct ibs_fabric *fabric)
{
	const struct ibs_graph *graph = fabric->graph;

	if (survey->counted)
		return;
	survey->counted = true;
	for (int type = 0; type < IBS_NODE_TYPE_COUNT; type++)
		for (uint32_t i = 0; i < graph->node_count; i++)
			if (graph->nodes[i].type == type &&
			    graph->nodes[i].origin == IBS_FOUND)
				count_node(survey, fabric, &graph->nodes[i]);
}

void ibs_survey_time(struct ibs_survey_times *times, int64_t took_ns)
{
	if (!times->count++ || took_ns < times->least_ns)
		times->least_ns = took_ns;
	times->most_ns = IBS_MAX(times->most_ns, took_ns);
	times->total_ns += took_ns;
}

static struct ibs_survey_line *line_of(struct ibs_survey_topic *topic,
				       const char *key)
{
	for (uint32_t i = 0; i < topic->line_count; i++)
		if (!strcmp(topic->lines[i].key, key))
			return &topic->lines[i];
	assert(topic->line_count < IBS_SURVEY_LINES);
	topic->lines[topic->line_count].key = key;
	return &topic->lines[topic->line_count++];
}

void ibs_survey_note(struct ibs_survey_topic *topic, const char *key,
		     const char *format, ...)
{
	struct ibs_survey_line *line = line_of(topic, key);
	char text[sizeof(line->values[0].text)] = "";
	uint32_t i = 0;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	while (i < line->value_count && strcmp(line->values[i].text, text) != 0)
		i++;
	if (i == IBS_SURVEY_VALUES) {
		line->others++;
		return;
	}
	line->value_count += i == line->value_count;
	memcpy(line->values[i].text, text, sizeof(text));
	line->values[i].count++;
}
