/* Finds the nodes that an operator means, by the names that a mute file has. */
#include "inspect.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/findings/mute_names.h"
#include "analysis/jobs/host_index.h"
#include "base/hostlist.h"
#include "model/description.h"

#define MOST_LISTED 4

struct ibs_node_pattern {
	char *text;
	struct ibs_mute_list names; /* of one mute */
};

static int add_name(void *list, const char *name)
{
	uint64_t guid;

	if (!ibs_text_parse_guid(name, &guid) && guid &&
	    ibs_mute_list_add_guid(list, guid))
		return -ENOMEM;
	return ibs_mute_list_add_name(list, name);
}

struct ibs_node_pattern *ibs_node_pattern_create(const char *text)
{
	struct ibs_node_pattern *self = calloc(1, sizeof(*self));
	int count = ibs_hostlist_count(text, IBS_HOSTLIST_PATTERNS, NULL);

	if (!self)
		return NULL;
	self->text = strdup(text);
	/* What is no host list may still be a part of a name. */
	if (self->text &&
	    !ibs_mute_list_add(&self->names, &(struct ibs_mute){ .line = 1 }) &&
	    (count <= 0 || count > IBS_MAX_NODES ||
	     !ibs_hostlist_expand(text, IBS_HOSTLIST_PATTERNS, add_name,
				  &self->names, NULL)))
		return self;
	ibs_node_pattern_destroy(self);
	return NULL;
}

void ibs_node_pattern_destroy(struct ibs_node_pattern *self)
{
	if (!self)
		return;
	ibs_mute_list_release(&self->names);
	free(self->text);
	free(self);
}

static bool wants_any(void *context, const struct ibs_mute *mute)
{
	(void)context, (void)mute;
	return true;
}

static bool takes_first(void *context, struct ibs_mute *mute, bool only_in_file)
{
	(void)context, (void)mute, (void)only_in_file;
	return true;
}

enum ibs_node_fit ibs_node_pattern_fit(const struct ibs_node_pattern *self,
				       uint64_t guid, unsigned type,
				       const char *name)
{
	static const struct ibs_mute_search search = { wants_any, takes_first };
	struct ibs_mute_names names;

	ibs_mute_names_of_node(&names, guid, type, name);
	if (ibs_mute_search(&self->names, &names, &search))
		return IBS_FITS_WHOLE;
	if (!*self->text || !strcasestr(name, self->text))
		return IBS_FITS_NOT;
	return strlen(name) == strlen(self->text) ? IBS_FITS_WHOLE :
						    IBS_FITS_PART;
}

static enum ibs_node_fit fit_of(const struct ibs_node_pattern *pattern,
				const struct ibs_fabric *fabric, uint32_t n)
{
	const struct ibs_node *node = &fabric->graph->nodes[n];
	const struct ibs_port *ports = &fabric->graph->ports[node->first_port];

	for (unsigned i = 0; node->type != IBS_SWITCH && i < node->port_count;
	     i++)
		if (ibs_node_pattern_fit(pattern, ports[i].address.port_guid,
					 node->type, ""))
			return IBS_FITS_WHOLE;
	return ibs_node_pattern_fit(pattern, node->guid, node->type,
				    fabric->nodes[n].name);
}

/* The name of the host or switch that @node is part of; no length if none. */
static struct ibs_host_name owner_of(const struct ibs_fabric *fabric,
				     uint32_t node)
{
	struct ibs_host_name owner = { fabric->nodes[node].name };

	if (ibs_node_names_host(fabric, node))
		return ibs_host_name(owner.text);
	if (fabric->graph->nodes[node].type != IBS_HCA &&
	    !fabric->nodes[node].ambiguous)
		owner.length = owner.label = ibs_short_switch_name(&owner.text);
	return owner;
}

/* A domain counts only if both give one. */
static bool belong_together(const struct ibs_fabric *fabric, uint32_t a,
			    uint32_t b)
{
	const struct ibs_node *nodes = fabric->graph->nodes;
	struct ibs_host_name x = owner_of(fabric, a), y = owner_of(fabric, b);

	if (ibs_chassis_of(fabric->planes, a) ==
	    ibs_chassis_of(fabric->planes, b))
		return true;
	if (x.label == x.length || y.label == y.length) {
		x.length = x.label;
		y.length = y.label;
	}
	return (nodes[a].type == IBS_HCA) == (nodes[b].type == IBS_HCA) &&
	       x.length && x.length == y.length &&
	       !strncasecmp(x.text, y.text, x.length);
}

static int refuse_several(const struct ibs_fabric *fabric, const char *text,
			  const bool *chosen, struct ibs_error *err)
{
	uint32_t listed[MOST_LISTED], count = 0, nodes = 0;
	char list[MOST_LISTED * 72] = "";
	size_t used = 0;

	for (uint32_t n = 0; n < fabric->graph->node_count; n++) {
		bool is_new = chosen[n] && count < MOST_LISTED;

		nodes += chosen[n];
		for (uint32_t i = 0; is_new && i < count; i++)
			is_new = !belong_together(fabric, listed[i], n);
		if (is_new)
			listed[count++] = n;
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct ibs_fabric_node *node = &fabric->nodes[listed[i]];
		struct ibs_host_name name = owner_of(fabric, listed[i]);
		char guid[IBS_GUID_TEXT_SIZE];

		ibs_text_guid(guid, fabric->graph->nodes[listed[i]].guid);
		if (!name.length) {
			name.text = node->ambiguous ? guid : node->name;
			name.length = strlen(name.text);
		}
		used += (size_t)snprintf(list + used, sizeof(list) - used,
					 "%s\"%.*s\"", i ? ", " : "",
					 (int)IBS_MIN(name.length, 64),
					 name.text);
	}
	return ibs_fail(err, EINVAL,
			"\"%.60s\" fits %u nodes, which are not one switch or "
			"host: name one, such as %s",
			text, nodes, list);
}

int ibs_machine_find(const struct ibs_fabric *fabric, const char *text,
		     bool *chosen, struct ibs_error *err)
{
	struct ibs_node_pattern *pattern = ibs_node_pattern_create(text);
	uint32_t count = fabric->graph->node_count, fullest = IBS_NONE;
	enum ibs_node_fit best = IBS_FITS_PART;

	if (!pattern)
		return ibs_fail_memory(err);
	for (uint32_t n = 0; n < count; n++) {
		enum ibs_node_fit fit = fit_of(pattern, fabric, n);

		if (fit > best) {
			memset(chosen, 0, n * sizeof(*chosen));
			fullest = IBS_NONE;
			best = fit;
		}
		chosen[n] = fit == best;
		/* One with a domain tells the others apart. */
		if (chosen[n] && (fullest == IBS_NONE ||
				  owner_of(fabric, n).length >
					  owner_of(fabric, fullest).length))
			fullest = n;
	}
	ibs_node_pattern_destroy(pattern);
	if (fullest == IBS_NONE)
		return ibs_fail_no_node(text, err);
	for (uint32_t n = 0; n < count; n++)
		if (chosen[n] && !belong_together(fabric, fullest, n))
			return refuse_several(fabric, text, chosen, err);
	for (uint32_t n = 0; n < count; n++)
		if (chosen[n])
			IBS_FOR_ASICS (asic, fabric->planes, n)
				chosen[asic] = true;
	return 0;
}

int ibs_fail_no_node(const char *text, struct ibs_error *err)
{
	return ibs_fail(err, ENOENT,
			"no node matches \"%.60s\": give a GUID, a name or a "
			"part of one; ibsweep links lists them",
			text);
}
