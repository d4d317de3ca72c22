/*
 * Slurm's topology.conf. It wants a tree with each host on one leaf, so each
 * set of switches that joins the same branches becomes one switch of the file.
 */
#include "inspect.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/jobs/host_index.h"
#include "analysis/topology/switch_graph.h"
#include "base/hostlist.h"
#include "model/description.h"

#define PLAIN                                                            \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" \
	"._-"
#define UPPER_NAME "tier"
/* Slurm allows 64 bytes, and a GUID may have to follow. */
#define MAX_SWITCH_NAME 44

/* A host, or a switch of the file that has no parent yet. */
struct branch {
	char name[IBS_NAME_SIZE];
	uint32_t at; /* the switch of the fabric that it hangs on */
	uint32_t card;
	bool written;
};

struct tree {
	const struct ibs_fabric *fabric;
	FILE *to;
	struct ibs_host_index index;
	struct ibs_switch_graph switches;
	struct branch *branches;
	uint32_t count;
	const char **names; /* scratch, for one line */
	/* By switch. */
	uint32_t *hosts, *last_host;
	uint32_t *joined; /* leads to the one that stands for its set */
};

static const char *switch_name(const struct tree *self, uint32_t s)
{
	return self->fabric->nodes[self->switches.node[s]].name;
}

static uint64_t guid_of(const struct tree *self, uint32_t s)
{
	return self->fabric->graph->nodes[self->switches.node[s]].guid;
}

/* So that the file does not depend on where the discovery began. */
static bool is_before(const struct tree *self, uint32_t a, uint32_t b)
{
	int order = strverscmp(switch_name(self, a), switch_name(self, b));

	return order ? order < 0 : guid_of(self, a) < guid_of(self, b);
}

/* Hosts */

static unsigned find_cards(const struct tree *self, uint32_t node, char *name,
			   uint32_t *cards)
{
	struct ibs_host_name host =
		ibs_host_name(self->fabric->nodes[node].name);

	/* The domain stays only where it tells two hosts apart. */
	for (int in_full = 0; in_full < 2; in_full++) {
		snprintf(name, IBS_NAME_SIZE, "%.*s",
			 (int)(in_full ? host.length : host.label), host.text);
		if (!*name || name[strspn(name, PLAIN)])
			return 0;

		unsigned count = ibs_host_index_find(&self->index, name, cards);

		for (unsigned i = 0; i < count; i++)
			if (cards[i] == node)
				return count;
	}
	return 0;
}

static void count_host(struct tree *self, struct branch *host, uint32_t s)
{
	self->hosts[s] += self->last_host[s] != host->card + 1;
	self->last_host[s] = host->card + 1;
	host->at = s;
}

/* The hosts of a rail group agree on the fullest, even if one lacks a card. */
static void choose_leaf(struct tree *self, struct branch *host, uint32_t s)
{
	if (self->hosts[s] > self->hosts[host->at] ||
	    (self->hosts[s] == self->hosts[host->at] &&
	     is_before(self, s, host->at)))
		host->at = s;
}

static void visit_leaves(struct tree *self, struct branch *host,
			 void (*visit)(struct tree *self, struct branch *host,
				       uint32_t s))
{
	const struct ibs_graph *graph = self->fabric->graph;
	uint32_t cards[IBS_MAX_HOST_CARDS];
	unsigned count = ibs_host_index_find(&self->index, host->name, cards);

	while (count--) {
		const struct ibs_node *card = &graph->nodes[cards[count]];

		for (unsigned n = 0; n < card->port_count; n++) {
			uint32_t peer = graph->ports[card->first_port + n].peer;

			if (peer != IBS_NONE &&
			    ibs_graph_on_switch(graph, peer))
				visit(self, host,
				      self->switches.switch_of
					      [graph->ports[peer].node]);
		}
	}
}

/* Returns how many cards name no host. */
static uint32_t list_hosts(struct tree *self)
{
	const struct ibs_graph *graph = self->fabric->graph;
	uint32_t cards[IBS_MAX_HOST_CARDS], nameless = 0;

	for (uint32_t node = 0; node < graph->node_count; node++) {
		struct branch host = { .at = IBS_NONE, .card = node };

		if (graph->nodes[node].type != IBS_HCA)
			continue;
		if (!ibs_node_names_host(self->fabric, node) ||
		    !find_cards(self, node, host.name, cards))
			nameless++;
		else if (cards[0] == node)
			visit_leaves(self, &host, count_host);
		if (host.at != IBS_NONE)
			self->branches[self->count++] = host;
	}
	for (uint32_t i = 0; i < self->count; i++)
		visit_leaves(self, &self->branches[i], choose_leaf);
	return nameless;
}

/* Switches */

static void make_plain(char name[IBS_NAME_SIZE], const char *from)
{
	const char *part = from;
	size_t length = ibs_short_switch_name(&part);

	snprintf(name, MAX_SWITCH_NAME + 1, "%.*s",
		 (int)(length ? length : strlen(from)), length ? part : from);
	while (*(name += strspn(name, PLAIN)))
		*name = '_';
}

static void name_leaf(const struct tree *self, uint32_t leaf,
		      char name[IBS_NAME_SIZE])
{
	char other[IBS_NAME_SIZE];

	make_plain(name, switch_name(self, leaf));

	bool taken = !strncmp(name, UPPER_NAME, strlen(UPPER_NAME));

	for (uint32_t s = 0; s < self->switches.count && !taken; s++) {
		if (s == leaf || !self->hosts[s])
			continue;
		make_plain(other, switch_name(self, s));
		taken = !strcmp(name, other);
	}
	if (taken)
		ibs_text_guid(stpcpy(name + strlen(name), "_"),
			      guid_of(self, leaf));
}

static uint32_t set_of(const struct tree *self, uint32_t s)
{
	while (self->joined[s] != s)
		s = self->joined[s] = self->joined[self->joined[s]];
	return s;
}

static bool is_within(const struct tree *self, uint32_t s, unsigned tier)
{
	const struct ibs_fabric_node *own =
		&self->fabric->nodes[self->switches.node[s]];

	return tier >= self->fabric->shape.tier_count || own->hung ||
	       (own->tier && own->tier <= tier);
}

/* Joins the switches that reach each other without going above @tier. */
static void join_up_to(struct tree *self, unsigned tier)
{
	const struct ibs_switch_graph *graph = &self->switches;

	for (uint32_t s = 0; s < graph->count; s++)
		for (uint32_t i = graph->first[s]; i < graph->first[s + 1]; i++)
			if (is_within(self, s, tier) &&
			    is_within(self, graph->neighbours[i], tier))
				self->joined[set_of(self, s)] =
					set_of(self, graph->neighbours[i]);
}

/* The file */

static int compare_branches(const void *left, const void *right, void *context)
{
	const struct branch *a = left, *b = right;

	if (a->at == b->at)
		return strverscmp(a->name, b->name);
	return is_before(context, a->at, b->at) ? -1 : 1;
}

/* Lists the branches from @first on that hang on its set of switches. */
static uint32_t gather(struct tree *self, uint32_t first)
{
	uint32_t set = set_of(self, self->branches[first].at), count = 0;

	for (uint32_t i = first; i < self->count; i++) {
		struct branch *branch = &self->branches[i];

		if (set_of(self, branch->at) != set)
			continue;
		branch->written = true;
		self->names[count++] = branch->name;
	}
	return count;
}

/* Puts a switch above the branches of each set; @tier 1 is that of leaves. */
static void write_tier(struct tree *self, unsigned tier)
{
	uint32_t kept = 0, number = 0;

	for (uint32_t i = 0; i < self->count; i++) {
		struct branch parent = self->branches[i];

		if (parent.written)
			continue;

		uint32_t count = gather(self, i);

		if (tier == 1)
			name_leaf(self, parent.at, parent.name);
		else if (count > 1)
			snprintf(parent.name, sizeof(parent.name),
				 UPPER_NAME "%u-%u", tier, ++number);
		if (tier == 1 || count > 1) {
			fprintf(self->to, "SwitchName=%s %s=", parent.name,
				tier == 1 ? "Nodes" : "Switches");
			ibs_hostlist_write(self->to, self->names, count);
			fputc('\n', self->to);
		}
		self->branches[kept++] = parent;
	}
	self->count = kept;
}

static void write_tree(struct tree *self)
{
	unsigned top = IBS_MAX(self->fabric->shape.tier_count, 2);

	fputs("# Written by ibsweep topology --slurm, for "
	      "TopologyPlugin=topology/tree.\n",
	      self->to);
	qsort_r(self->branches, self->count, sizeof(*self->branches),
		compare_branches, self);
	for (uint32_t s = 0; s < self->switches.count; s++)
		self->joined[s] = s;
	write_tier(self, 1);
	for (unsigned tier = 2; tier <= top; tier++) {
		join_up_to(self, tier);
		write_tier(self, tier);
	}
}

static bool prepare(struct tree *self)
{
	const struct ibs_fabric *fabric = self->fabric;
	uint32_t nodes = fabric->graph->node_count;

	self->branches = ibs_array_create(nodes, sizeof(*self->branches));
	self->names = ibs_array_create(nodes, sizeof(*self->names));
	self->hosts = ibs_array_create(nodes, sizeof(uint32_t));
	self->last_host = ibs_array_create(nodes, sizeof(uint32_t));
	self->joined = ibs_array_create(nodes, sizeof(uint32_t));
	return self->branches && self->names && self->hosts &&
	       self->last_host && self->joined &&
	       !ibs_host_index_init(&self->index, fabric) &&
	       !ibs_switch_graph_init(&self->switches, fabric->graph,
				      fabric->planes);
}

int ibs_slurm_tree_write(FILE *to, const struct ibs_fabric *fabric,
			 uint32_t *nameless, struct ibs_error *err)
{
	struct tree self = { fabric, to };
	int rc = prepare(&self) ? 0 : ibs_fail_memory(err);

	*nameless = rc ? 0 : list_hosts(&self);
	if (!rc && !self.count)
		rc = ibs_fail(err, ENODATA,
			      "no card on a switch has a host's name: run "
			      "rdma-ndd on the hosts, or give --node-name-map");
	if (!rc)
		write_tree(&self);
	ibs_host_index_release(&self.index);
	ibs_switch_graph_release(&self.switches);
	free(self.branches);
	free(self.names);
	free(self.hosts);
	free(self.last_host);
	free(self.joined);
	return rc;
}
