#include "analysis/findings/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct ibs_phrase ibs_phrase(const char *format, ...)
{
	struct ibs_phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

struct ibs_phrase ibs_phrase_place(const struct ibs_place *place)
{
	return place->port ?
		       ibs_phrase("%s port %u", place->name, place->port) :
		       ibs_phrase("%s", place->name);
}

struct ibs_phrase ibs_phrase_link(const struct ibs_subject *subject)
{
	if (!subject->peer.name[0])
		return ibs_phrase("link at %s",
				  ibs_phrase_place(&subject->place).text);
	return ibs_phrase("link from %s to %s",
			  ibs_phrase_place(&subject->place).text,
			  ibs_phrase_place(&subject->peer).text);
}

struct ibs_phrase ibs_phrase_mode(struct ibs_mode mode)
{
	struct ibs_phrase phrase;

	ibs_mode_text(phrase.text, mode);
	return phrase;
}

struct ibs_phrase ibs_phrase_time(double seconds)
{
	if (seconds >= 2 * 3600)
		return ibs_phrase("%.0f hours", seconds / 3600);
	if (seconds >= 2 * 60)
		return ibs_phrase("%.0f minutes", seconds / 60);
	seconds = fmax(round(seconds), 1);
	return ibs_phrase("%.0f second%s", seconds,
			  ibs_plural((uint64_t)seconds));
}

struct ibs_phrase ibs_phrase_cut_off(uint32_t count)
{
	if (!count)
		return (struct ibs_phrase){ "" };
	return ibs_phrase(", which cuts off %u more node%s", count,
			  ibs_plural(count));
}

static struct ibs_place place_of(const struct ibs_fabric *fabric, uint32_t node,
				 unsigned port)
{
	struct ibs_place place = { .guid = fabric->graph->nodes[node].guid,
				   .port = port,
				   .type = fabric->graph->nodes[node].type };

	snprintf(place.name, sizeof(place.name), "%s",
		 fabric->nodes[node].name);
	return place;
}

struct ibs_subject ibs_subject_node(const struct ibs_fabric *fabric,
				    uint32_t node)
{
	return (struct ibs_subject){ .place = place_of(fabric, node, 0) };
}

struct ibs_subject ibs_subject_port(const struct ibs_fabric *fabric,
				    uint32_t port)
{
	const struct ibs_port *ports = fabric->graph->ports,
			      *own = &ports[port];
	struct ibs_subject subject = { .place = place_of(fabric, own->node,
							 own->number) };

	if (own->peer != IBS_NONE)
		subject.peer = place_of(fabric, ports[own->peer].node,
					ports[own->peer].number);
	return subject;
}

struct ibs_subject ibs_subject_target(const struct ibs_fabric *fabric,
				      const struct ibs_target *target)
{
	return ibs_graph_on_switch(fabric->graph, target->first_port) ?
		       ibs_subject_node(fabric, target->node) :
		       ibs_subject_port(fabric, target->first_port);
}

struct ibs_finding_id ibs_id_of_port(const struct ibs_graph *graph,
				     uint32_t port)
{
	return (struct ibs_finding_id){ ibs_graph_node_of(graph, port)->guid,
					graph->ports[port].number };
}

struct ibs_finding_id ibs_id_of_target(const struct ibs_graph *graph,
				       const struct ibs_target *target)
{
	struct ibs_finding_id id = ibs_id_of_port(graph, target->first_port);

	if (ibs_graph_on_switch(graph, target->first_port))
		id.port = 0;
	return id;
}

struct ibs_finding_id ibs_id_of_link(const struct ibs_graph *graph,
				     uint32_t port)
{
	return ibs_id_of_port(graph, ibs_graph_leads(graph, port) ?
					     port :
					     graph->ports[port].peer);
}
