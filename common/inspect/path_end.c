/* Finds the port that an operator means by a name, a GUID or a LID. */
#include "inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/route_trace.h"

#define MOST_LISTED 4

struct wish {
	const char *text;
	size_t length; /* without any ":PORT" */
	unsigned port;
	uint64_t guid;
	unsigned lid;
};

/* From the weakest. A name wins over a number that it happens to spell. */
enum fit {
	NO_FIT,
	BY_HOST_NAME,
	BY_NUMBER,
	BY_NAME,
};

static struct wish parse(const char *text)
{
	struct wish wish = { text, strlen(text) };
	const char *colon = strrchr(text, ':');
	char word[IBS_GUID_TEXT_SIZE] = "", *rest;

	if (colon) {
		unsigned long port = strtoul(colon + 1, &rest, 10);

		if (!*rest && port && port <= IBS_MAX_NODE_PORTS) {
			wish.length = (size_t)(colon - text);
			wish.port = (unsigned)port;
		}
	}
	if (wish.length < sizeof(word))
		memcpy(word, text, wish.length);

	unsigned long number =
		strtoul(word, &rest, strncasecmp(word, "0x", 2) ? 10 : 16);

	if (!*rest && number <= IBS_MAX_LID)
		wish.lid = (unsigned)number;
	else if (ibs_text_parse_guid(word, &wish.guid))
		wish.guid = 0;
	return wish;
}

static enum fit fit_of(const struct ibs_fabric *fabric,
		       const struct ibs_target *target, const struct wish *wish)
{
	const struct ibs_graph *graph = fabric->graph;
	const char *name = fabric->nodes[target->node].name;
	bool is_switch = ibs_graph_on_switch(graph, target->first_port);
	bool begins = !strncasecmp(name, wish->text, wish->length);

	if (!strcasecmp(name, wish->text))
		return BY_NAME;
	if (wish->port && !is_switch &&
	    wish->port != graph->ports[target->first_port].number)
		return NO_FIT;
	if (begins && !name[wish->length])
		return BY_NAME;
	if (wish->guid && (wish->guid == graph->nodes[target->node].guid ||
			   wish->guid == target->address.port_guid))
		return BY_NUMBER;
	/* A port that has gone may have left its LID to another. */
	if (ibs_address_has(&target->address, wish->lid) &&
	    graph->nodes[target->node].origin == IBS_FOUND)
		return BY_NUMBER;
	return begins && name[wish->length] == ' ' ? BY_HOST_NAME : NO_FIT;
}

static int refuse_several(const struct ibs_fabric *fabric,
			  const struct wish *wish, enum fit fit,
			  struct ibs_error *err)
{
	char list[MOST_LISTED * 72] = "", guid[IBS_GUID_TEXT_SIZE];
	uint32_t count = 0, last = IBS_NONE;
	size_t used = 0;

	for (uint32_t i = 0; i < fabric->target_count; i++) {
		uint32_t node = fabric->targets[i].node;

		if (node == last ||
		    fit_of(fabric, &fabric->targets[i], wish) != fit)
			continue;
		last = node;
		if (count++ >= MOST_LISTED)
			continue;
		ibs_text_guid(guid, fabric->graph->nodes[node].guid);
		used += (size_t)snprintf(list + used, sizeof(list) - used,
					 "%s\"%.64s\"", used ? ", " : "",
					 fabric->nodes[node].ambiguous ?
						 guid :
						 fabric->nodes[node].name);
	}
	return ibs_fail(err, EINVAL,
			"\"%.60s\" fits %u nodes: name one, such as %s",
			wish->text, count, list);
}

int ibs_path_end_find(const struct ibs_fabric *fabric, const char *text,
		      struct ibs_path_end *end, struct ibs_error *err)
{
	struct wish wish = parse(text);
	const struct ibs_target *found = NULL;
	enum fit best = NO_FIT;
	bool several = false;

	for (uint32_t i = 0; i < fabric->target_count && *text; i++) {
		const struct ibs_target *target = &fabric->targets[i];
		enum fit fit = fit_of(fabric, target, &wish);

		if (!fit || fit < best)
			continue;
		several =
			fit == best && (several || target->node != found->node);
		/* Of a card's ports, the first that is in use. */
		if (fit > best || !found->track.routable)
			found = target;
		best = fit;
	}
	if (!found)
		return ibs_fail(err, ENOENT,
				"no node has the name, GUID or LID \"%.60s\": "
				"ibsweep links lists them",
				text);
	if (several)
		return refuse_several(fabric, &wish, best, err);
	*end = (struct ibs_path_end){
		fabric->graph->nodes[found->node].guid,
		fabric->graph->ports[found->first_port].number,
		ibs_address_has(&found->address, wish.lid) ?
			(uint16_t)wish.lid :
			found->address.lid,
	};
	return 0;
}
