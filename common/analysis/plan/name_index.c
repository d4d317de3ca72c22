#include "analysis/plan/name_index.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "model/description.h"
#include "model/finding.h"

/* A name that fits in a better way hides those that fit in a worse one. */
enum fit {
	FIT_SHOWN,	 /* the name that ibsweep gives the node */
	FIT_DESCRIPTION, /* which the name map has replaced */
	FIT_SWITCH,	 /* "leaf01" for "MF0;leaf01:MQM9700/U1" */
	FIT_NO_DOMAIN,	 /* "gpu01 mlx5_0" for "gpu01.example mlx5_0" */
	FIT_HOST,	 /* "gpu01" for "gpu01 mlx5_0" */
	FIT_HOST_NO_DOMAIN,
};

struct ibs_name_entry {
	struct ibs_candidates candidates;
	uint32_t latest; /* node that was added */
	uint8_t fit;	 /* enum fit */
};

uint64_t ibs_name_hash(const char *name, size_t length)
{
	uint64_t hash = IBS_HASH_START;

	for (size_t i = 0; i < length; i++) {
		if (name[i] == ' ' && (i + 1 == length || name[i + 1] == ' '))
			continue;
		hash = ibs_hash_letter(hash, name[i]);
	}
	return hash;
}

static uint64_t key_of(uint64_t hash, struct ibs_chip chip)
{
	return ibs_index_key(hash, (unsigned)chip.blade << 8 | chip.unit);
}

static uint64_t hash_without_domain(const char *name)
{
	struct ibs_host_name host = ibs_host_name(name);
	char rest[IBS_NAME_SIZE];

	snprintf(rest, sizeof(rest), "%.*s%s", (int)host.label, name,
		 name + host.length);
	return ibs_name_hash(rest, strlen(rest));
}

struct addition {
	struct ibs_name_index *index;
	uint32_t node;
	int rc;
};

static void add_key(struct addition *self, uint64_t key, enum fit fit)
{
	struct ibs_name_index *index = self->index;
	uint32_t at = ibs_index_get(&index->heads, key);
	struct ibs_name_entry fresh = { .candidates.by_host = fit >= FIT_HOST,
					.latest = IBS_NONE,
					.fit = fit };

	if (at == IBS_NONE) {
		if (ibs_array_reserve(index->entries, index->capacity,
				      index->count + 1) ||
		    ibs_index_put(&index->heads, key, index->count)) {
			self->rc = -ENOMEM;
			return;
		}
		at = index->count++;
		index->entries[at] = fresh;
	}

	struct ibs_name_entry *entry = &index->entries[at];
	struct ibs_candidates *candidates = &entry->candidates;

	if (fit < entry->fit)
		*entry = fresh;
	if (fit != entry->fit || entry->latest == self->node)
		return;
	if (candidates->count < IBS_CANDIDATES_KEPT)
		candidates->nodes[candidates->count] = self->node;
	candidates->count++;
	entry->latest = self->node;
}

static void add_switch(struct addition *self, const char *name,
		       struct ibs_chip chip)
{
	const char *own = name;
	size_t length = ibs_short_switch_name(&own);

	if (length)
		add_key(self,
			key_of(ibs_name_hash(own, length),
			       (struct ibs_chip){ 0 }),
			FIT_SWITCH);
	if (strcspn(own, ".") < length)
		add_key(self,
			key_of(ibs_name_hash(own, strcspn(own, ".")),
			       (struct ibs_chip){ 0 }),
			FIT_NO_DOMAIN);
	if (!chip.blade)
		return;
	/* A name map has "core1/L04/U2", or "core1" for all its chips. */
	if (own == name)
		length = strcspn(name, "/");
	add_key(self, key_of(ibs_name_hash(own, length), chip), FIT_SWITCH);
}

static void add_host(struct addition *self, const char *name)
{
	struct ibs_host_name host = ibs_host_name(name);
	struct ibs_chip none = { 0 };

	if (host.label < host.length)
		add_key(self, key_of(hash_without_domain(name), none),
			FIT_NO_DOMAIN);
	if (!name[host.length])
		return;
	add_key(self, key_of(ibs_name_hash(name, host.length), none), FIT_HOST);
	if (host.label < host.length)
		add_key(self, key_of(ibs_name_hash(name, host.label), none),
			FIT_HOST_NO_DOMAIN);
}

int ibs_name_index_add(struct ibs_name_index *index,
		       const struct ibs_graph *graph, uint32_t node,
		       const char *mapped, const char *description)
{
	const struct ibs_node *own = &graph->nodes[node];
	struct addition self = { index, node };
	const char *names[] = { mapped, description };
	struct ibs_candidates namesakes = { 0 };

	/* One that was taken out yields its name to the one that is there. */
	if (own->origin != IBS_FOUND)
		namesakes = ibs_name_index_find(index,
						mapped ? mapped : description,
						(struct ibs_chip){ 0 });
	if (namesakes.count && !namesakes.loose && !namesakes.by_host &&
	    graph->nodes[namesakes.nodes[0]].origin == IBS_FOUND)
		return 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(names); i++) {
		const char *name = names[i];

		/* A host's stand-in name is another's a minute later. */
		if (!name || !*name ||
		    (own->type != IBS_SWITCH &&
		     ibs_naming_of(name) != IBS_NAMING_OWN))
			continue;
		add_key(&self,
			key_of(ibs_name_hash(name, strlen(name)),
			       (struct ibs_chip){ 0 }),
			i && mapped ? FIT_DESCRIPTION : FIT_SHOWN);
		if (own->type == IBS_SWITCH)
			add_switch(&self, name, ibs_chip_of(description));
		else
			add_host(&self, name);
	}
	return self.rc;
}

static const struct ibs_name_entry *entry_of(const struct ibs_name_index *index,
					     uint64_t key)
{
	uint32_t at = ibs_index_get(&index->heads, key);

	return at == IBS_NONE ? NULL : &index->entries[at];
}

struct ibs_candidates ibs_name_index_find(const struct ibs_name_index *index,
					  const char *name,
					  struct ibs_chip chip)
{
	const struct ibs_name_entry *entry = entry_of(
		index, key_of(ibs_name_hash(name, strlen(name)), chip));

	if (entry)
		return entry->candidates;
	/* Only the sheet may have the domain; two domains are two hosts. */
	entry = entry_of(index, key_of(hash_without_domain(name), chip));
	if (!entry || entry->fit == FIT_NO_DOMAIN ||
	    entry->fit == FIT_HOST_NO_DOMAIN)
		return (struct ibs_candidates){ 0 };

	struct ibs_candidates candidates = entry->candidates;

	candidates.loose = true;
	return candidates;
}

void ibs_name_index_release(struct ibs_name_index *index)
{
	ibs_index_release(&index->heads);
	free(index->entries);
}
