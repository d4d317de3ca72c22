#include "analysis/jobs/host_index.h"

#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "model/description.h"

/* Setting this bit folds letters; what else it folds, comparing tells apart. */
static uint64_t key_of(struct ibs_host_name host)
{
	uint64_t key = 0;

	for (size_t i = 0; i < host.label; i++)
		key = ibs_index_key(key, (unsigned char)host.text[i] | 0x20);
	return key;
}

bool ibs_node_names_host(const struct ibs_fabric *fabric, uint32_t node)
{
	const struct ibs_fabric_node *own = &fabric->nodes[node];

	return fabric->graph->nodes[node].type == IBS_HCA &&
	       own->name != own->guid_text &&
	       (!own->ambiguous || ibs_naming_of(own->name) == IBS_NAMING_OWN);
}

int ibs_host_index_init(struct ibs_host_index *self,
			const struct ibs_fabric *fabric)
{
	uint32_t count = fabric->graph->node_count;

	*self = (struct ibs_host_index){
		fabric, .next = ibs_array_create(count, sizeof(uint32_t))
	};
	if (!self->next)
		return -ENOMEM;
	for (uint32_t node = count; node--;) {
		if (!ibs_node_names_host(fabric, node)) {
			self->nameless +=
				fabric->graph->nodes[node].type == IBS_HCA;
			continue;
		}

		uint64_t key = key_of(ibs_host_name(fabric->nodes[node].name));

		self->next[node] = ibs_index_get(&self->first, key);
		if (ibs_index_put(&self->first, key, node))
			return -ENOMEM;
	}
	return 0;
}

void ibs_host_index_release(struct ibs_host_index *self)
{
	ibs_index_release(&self->first);
	free(self->next);
	self->next = NULL;
}

static bool has_domain(struct ibs_host_name host)
{
	return host.label < host.length;
}

static bool is_same(struct ibs_host_name a, struct ibs_host_name b)
{
	return a.length == b.length && !strncasecmp(a.text, b.text, a.length);
}

static bool has_same_label(struct ibs_host_name a, struct ibs_host_name b)
{
	return a.label == b.label && !strncasecmp(a.text, b.text, a.label);
}

/* As "n1.rack1" and "n1.rack2" do. Then a name must match in full. */
static bool hosts_share_label(const struct ibs_host_index *self, uint32_t node,
			      struct ibs_host_name wanted)
{
	struct ibs_host_name seen = wanted;

	for (; node != IBS_NONE; node = self->next[node]) {
		struct ibs_host_name own =
			ibs_host_name(self->fabric->nodes[node].name);

		if (!has_domain(own) || !has_same_label(own, wanted))
			continue;
		if (has_domain(seen) && !is_same(own, seen))
			return true;
		seen = own;
	}
	return false;
}

unsigned ibs_host_index_find(const struct ibs_host_index *self,
			     const char *name,
			     uint32_t cards[IBS_MAX_HOST_CARDS])
{
	struct ibs_host_name wanted = ibs_host_name(name);
	uint32_t node = ibs_index_get(&self->first, key_of(wanted));
	bool in_full = hosts_share_label(self, node, wanted);
	unsigned count = 0;

	for (; node != IBS_NONE; node = self->next[node]) {
		struct ibs_host_name own =
			ibs_host_name(self->fabric->nodes[node].name);

		if (!(in_full ? is_same : has_same_label)(own, wanted))
			continue;
		if (count == IBS_MAX_HOST_CARDS)
			return 0;
		cards[count++] = node;
	}
	return count;
}

void ibs_unmapped_describe(const struct ibs_roll *names, struct ibs_error *text)
{
	ibs_error_set(text,
		      "%s match%s no card of this fabric: check the link%s, or "
		      "name the cards \"HOST DEVICE\" with rdma-ndd or a node "
		      "name map",
		      ibs_phrase_roll(names).text,
		      names->count == 1 ? "es" : "", ibs_plural(names->count));
}
