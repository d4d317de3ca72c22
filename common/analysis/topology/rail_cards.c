#include "analysis/topology/rail_cards.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/description.h"

/* With more ports than this, a name is not that of one server. */
#define MAX_CARDS 32

struct lister {
	const struct ibs_fabric *fabric;
	struct ibs_rail_hosts *hosts;
	struct ibs_index last; /* from a host's name to its last card */
	uint32_t *before;      /* by node: its host's card before that */
};

static bool names_device(const char *name)
{
	return strchr(name, ' ') && ibs_naming_of(name) == IBS_NAMING_OWN;
}

/* A name map may leave the device out. Gives NULL if nothing names it. */
static const char *name_of(const struct ibs_fabric *fabric, uint32_t node)
{
	const struct ibs_node *own = &fabric->graph->nodes[node];

	if (own->type != IBS_HCA)
		return NULL;
	if (names_device(fabric->nodes[node].name))
		return fabric->nodes[node].name;
	return names_device(own->description) ? own->description : NULL;
}

static uint64_t host_key(const char *name)
{
	char host[IBS_NAME_SIZE];

	ibs_text_clean(host, sizeof(host), name, ibs_host_name(name).length);
	return ibs_text_hash(host);
}

/* Returns false if the host has no room for @card, or one of that name. */
static bool insert(struct ibs_rail_host *host, struct ibs_rail_card card)
{
	uint32_t at = host->count;

	if (at == MAX_CARDS)
		return false;
	for (; at && host->cards[at - 1].device > card.device; at--)
		host->cards[at] = host->cards[at - 1];
	host->cards[at] = card;
	host->count++;
	return !at || host->cards[at - 1].device != card.device;
}

static bool is_on_switch(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t peer = fabric->graph->ports[port].peer;

	return peer != IBS_NONE && ibs_graph_on_switch(fabric->graph, peer) &&
	       ibs_cable_of(fabric->planes, port) == port;
}

static bool add_ports(struct ibs_rail_host *host,
		      const struct ibs_fabric *fabric, uint32_t node)
{
	const struct ibs_graph *graph = fabric->graph;
	uint64_t device = ibs_text_hash(strchr(name_of(fabric, node), ' '));

	for (unsigned n = 1; n <= graph->nodes[node].port_count; n++) {
		uint32_t port = ibs_graph_port(graph, node, n);

		if (!is_on_switch(fabric, port))
			continue;

		uint32_t leaf = graph->ports[graph->ports[port].peer].node;
		/* Whichever plane stands for a cable, it is the card's one
		 * port. */
		unsigned number = ibs_is_plane(fabric->planes, port) ? 1 : n;

		if (!insert(host,
			    (struct ibs_rail_card){
				    ibs_index_key(device, number), port,
				    ibs_chassis_of(fabric->planes, leaf) }))
			return false;
	}
	return true;
}

static void add_host(struct lister *self, uint32_t last)
{
	struct ibs_rail_hosts *hosts = self->hosts;
	struct ibs_rail_host host = { .cards = hosts->cards +
					       hosts->card_count };

	for (uint32_t node = last; node != IBS_NONE; node = self->before[node])
		if (!add_ports(&host, self->fabric, node))
			return;
	if (host.count < 2)
		return;
	for (uint32_t i = 0; i < host.count; i++)
		host.build = ibs_index_key(host.build, host.cards[i].device);
	hosts->items[hosts->count++] = host;
	hosts->card_count += host.count;
}

static int list(struct lister *self)
{
	const struct ibs_fabric *fabric = self->fabric;
	const struct ibs_graph *graph = fabric->graph;
	uint32_t ports = 0, cards = 0;

	for (uint32_t node = 0; node < graph->node_count; node++) {
		const char *name = name_of(fabric, node);

		if (!name)
			continue;
		self->before[node] = ibs_index_get(&self->last, host_key(name));
		if (ibs_index_put(&self->last, host_key(name), node))
			return -ENOMEM;
		ports += graph->nodes[node].port_count;
		cards++;
	}
	self->hosts->items =
		ibs_array_create(cards, sizeof(struct ibs_rail_host));
	self->hosts->cards =
		ibs_array_create(ports, sizeof(struct ibs_rail_card));
	if (!self->hosts->items || !self->hosts->cards)
		return -ENOMEM;
	for (uint32_t node = 0; node < graph->node_count; node++) {
		const char *name = name_of(fabric, node);

		if (name && ibs_index_get(&self->last, host_key(name)) == node)
			add_host(self, node);
	}
	return 0;
}

int ibs_rail_hosts_list(struct ibs_rail_hosts *hosts,
			const struct ibs_fabric *fabric)
{
	struct lister self = {
		fabric,
		hosts,
		.before = ibs_array_create(fabric->graph->node_count,
					   sizeof(uint32_t)),
	};

	*hosts = (struct ibs_rail_hosts){ 0 };

	int rc = self.before ? list(&self) : -ENOMEM;

	free(self.before);
	ibs_index_release(&self.last);
	return rc;
}

void ibs_rail_hosts_release(struct ibs_rail_hosts *hosts)
{
	free(hosts->items);
	free(hosts->cards);
}
