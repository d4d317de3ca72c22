#include "analysis/findings/mute_names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "model/description.h"
#include "model/graph.h"

static void add(struct ibs_mute_names *names, const char *name, size_t length)
{
	char *to = names->names[names->count++];

	length = IBS_MIN(length, IBS_MUTE_NODE_SIZE - 1);
	memcpy(to, name, length);
	to[length] = '\0';
}

static void add_host(struct ibs_mute_names *names, const char *name)
{
	struct ibs_host_name host = ibs_host_name(name);

	add(names, name, host.length);
	if (host.label < host.length)
		add(names, name, host.label);
}

static void add_short_switch(struct ibs_mute_names *names, const char *name)
{
	size_t length = ibs_short_switch_name(&name);

	if (length)
		add(names, name, length);
}

void ibs_mute_names_of_node(struct ibs_mute_names *names, uint64_t guid,
			    unsigned type, const char *name)
{
	names->guid = guid;
	names->local = false;
	names->count = 0;
	add(names, name, strnlen(name, IBS_NAME_SIZE - 1));
	if (type == IBS_HCA)
		add_host(names, names->names[0]);
	else
		add_short_switch(names, names->names[0]);
}

void ibs_mute_names_of_device(struct ibs_mute_names *names, uint64_t guid,
			      const char *host, const char *device)
{
	names->guid = guid;
	names->local = true;
	names->count = 0;
	add(names, device, strlen(device));
	add_host(names, host);
	/* As the fabric knows the card. */
	for (unsigned i = 1, hosts = names->count; i < hosts && *device; i++)
		snprintf(names->names[names->count++], IBS_MUTE_NODE_SIZE,
			 "%.*s %s", (int)strlen(names->names[i]), host, device);
}

struct attempt {
	const struct ibs_mute_names *names;
	const struct ibs_mute_search *search;
	const char *name;
};

static bool try_guid(void *context, struct ibs_mute *mute, const char *pattern)
{
	const struct attempt *self = context;
	const struct ibs_mute_search *search = self->search;

	(void)pattern;
	return search->wants(search->context, mute) &&
	       search->found(search->context, mute,
			     !mute->line && self->names->local);
}

static bool try_name(void *context, struct ibs_mute *mute, const char *pattern)
{
	const struct attempt *self = context;
	const struct ibs_mute_search *search = self->search;
	const char *name = self->name;

	if (!search->wants(search->context, mute))
		return false;
	if (!mute->line && name == self->names->names[0] &&
	    (!strcmp(mute->node, name) || !fnmatch(mute->node, name, 0)))
		return search->found(search->context, mute, false);
	return (!pattern || !fnmatch(pattern, name, FNM_CASEFOLD)) &&
	       search->found(search->context, mute, !mute->line);
}

bool ibs_mute_search(const struct ibs_mute_list *list,
		     const struct ibs_mute_names *names,
		     const struct ibs_mute_search *search)
{
	struct attempt attempt = { names, search };

	for (unsigned i = 0; i < names->count; i++) {
		attempt.name = names->names[i];
		if (*attempt.name && ibs_mute_list_by_name(list, attempt.name,
							   try_name, &attempt))
			return true;
	}
	return names->guid &&
	       ibs_mute_list_by_guid(list, names->guid, try_guid, &attempt);
}
