/*
 * Only hosts of one build are compared. A leaf is a rail if nearly all its
 * hosts have the same card on it. Where those hosts have their other cards
 * shows which rails go together, and so where each card belongs.
 */
#include "analysis/topology/rails.h"

#include <stdlib.h>

#include "analysis/topology/node_match.h"
#include "analysis/topology/rail_cards.h"
#include "base/array.h"

/* A pattern takes so many hosts, and this share of those that could show it. */
#define LEAST_HOSTS 5
#define LEAST_SHARE 0.75
/*
 * Cables that were plugged in at random give some leaves a pattern by chance.
 * So this share of a device's cards, in the whole fabric, must follow it.
 */
#define FABRIC_SHARE 0.8

/* Boyer and Moore's majority vote, and then the recount. */
struct poll {
	uint32_t leader, lead, votes, voters;
};

/* The cards that hosts of one build have on one leaf. */
struct rail {
	struct poll device; /* by the place among a host's cards */
	uint32_t partners;  /* its first poll of where a device is cabled */
};

struct stray {
	struct ibs_rail_fault fault;
	uint32_t at; /* the leaf that it is on */
	uint32_t host;
	uint32_t next; /* that waits for the same swap */
	bool is_other; /* of a swap, which another stray stands for */
};

struct finder {
	struct ibs_fabric *fabric;
	struct ibs_rail_hosts hosts;
	struct ibs_index rail_of;  /* by build and leaf */
	struct ibs_index share_of; /* by build and device */
	struct rail *rails;
	struct poll *shares, *partners;
	struct stray *strays;
	uint32_t stray_count;
};

static void cast(struct poll *poll, uint32_t vote, bool recount)
{
	if (recount) {
		poll->voters++;
		poll->votes += vote == poll->leader;
		return;
	}
	if (!poll->lead)
		poll->leader = vote;
	poll->lead = vote == poll->leader ? poll->lead + 1 : poll->lead - 1;
}

static bool is_clear(const struct poll *poll)
{
	return poll->votes >= LEAST_HOSTS &&
	       poll->votes >= LEAST_SHARE * poll->voters;
}

static struct rail *rail_at(const struct finder *self,
			    const struct ibs_rail_host *host, uint32_t leaf)
{
	return &self->rails[ibs_index_get(&self->rail_of,
					  ibs_index_key(host->build, leaf))];
}

static struct poll *share_of(const struct finder *self,
			     const struct ibs_rail_host *host, uint32_t device)
{
	return &self->shares[ibs_index_get(&self->share_of,
					   ibs_index_key(host->build, device))];
}

static int give_number(struct ibs_index *index, uint64_t key)
{
	return ibs_index_get(index, key) != IBS_NONE ?
		       0 :
		       ibs_index_put(index, key, index->count);
}

static int allocate(struct finder *self)
{
	for (uint32_t h = 0; h < self->hosts.count; h++) {
		const struct ibs_rail_host *host = &self->hosts.items[h];

		for (uint32_t i = 0; i < host->count; i++)
			if (give_number(&self->rail_of,
					ibs_index_key(host->build,
						      host->cards[i].leaf)) ||
			    give_number(&self->share_of,
					ibs_index_key(host->build, i)))
				return -ENOMEM;
	}
	self->rails =
		ibs_array_create(self->rail_of.count, sizeof(*self->rails));
	self->shares =
		ibs_array_create(self->share_of.count, sizeof(*self->shares));
	self->strays =
		ibs_array_create(self->hosts.card_count, sizeof(*self->strays));
	return self->rails && self->shares && self->strays ? 0 : -ENOMEM;
}

static void vote_for_devices(struct finder *self, bool recount)
{
	for (uint32_t h = 0; h < self->hosts.count; h++) {
		const struct ibs_rail_host *host = &self->hosts.items[h];

		for (uint32_t i = 0; i < host->count; i++)
			cast(&rail_at(self, host, host->cards[i].leaf)->device,
			     i, recount);
	}
}

/* Finds the share of each device, and gives each rail its polls. */
static int weigh_rails(struct finder *self)
{
	uint32_t polls = 1; /* 0 is for a leaf that is no rail */

	for (uint32_t h = 0; h < self->hosts.count; h++) {
		const struct ibs_rail_host *host = &self->hosts.items[h];

		for (uint32_t i = 0; i < host->count; i++) {
			struct rail *rail =
				rail_at(self, host, host->cards[i].leaf);
			struct poll *share = share_of(self, host, i);

			share->voters++;
			share->votes +=
				rail->device.leader == i &&
				2 * rail->device.votes > rail->device.voters;
			if (!rail->partners && is_clear(&rail->device)) {
				rail->partners = polls;
				polls += host->count;
			}
		}
	}
	self->partners = ibs_array_create(polls, sizeof(*self->partners));
	return self->partners ? 0 : -ENOMEM;
}

static bool is_rail_of(const struct finder *self,
		       const struct ibs_rail_host *host, uint32_t leaf,
		       uint32_t device)
{
	const struct rail *rail = rail_at(self, host, leaf);
	const struct poll *share = share_of(self, host, device);

	return rail->partners && rail->device.leader == device &&
	       share->votes >= FABRIC_SHARE * share->voters;
}

static void vote_for_partners(struct finder *self, bool recount)
{
	for (uint32_t h = 0; h < self->hosts.count; h++) {
		const struct ibs_rail_host *host = &self->hosts.items[h];

		for (uint32_t i = 0; i < host->count; i++) {
			uint32_t leaf = host->cards[i].leaf;

			if (!is_rail_of(self, host, leaf, i))
				continue;

			struct poll *polls =
				&self->partners[rail_at(self, host, leaf)
							->partners];

			for (uint32_t other = 0; other < host->count; other++)
				cast(&polls[other], host->cards[other].leaf,
				     recount);
		}
	}
}

/* Where the hosts of the rail at @leaf have @device, or IBS_NONE. */
static uint32_t partner_of(const struct finder *self,
			   const struct ibs_rail_host *host, uint32_t leaf,
			   uint32_t device)
{
	const struct rail *rail = rail_at(self, host, leaf);

	if (!rail->partners)
		return IBS_NONE;

	const struct poll *poll = &self->partners[rail->partners + device];

	return is_clear(poll) && is_rail_of(self, host, poll->leader, device) ?
		       poll->leader :
		       IBS_NONE;
}

/* Each leaf that @host is on has a say in where its @device belongs. */
static uint32_t home_of(const struct finder *self,
			const struct ibs_rail_host *host, uint32_t device)
{
	struct poll poll = { 0 };

	for (int recount = 0; recount < 2; recount++) {
		for (uint32_t i = 0; i < host->count; i++) {
			uint32_t leaf = partner_of(self, host,
						   host->cards[i].leaf, device);

			if (leaf != IBS_NONE)
				cast(&poll, leaf, recount);
		}
	}
	/* A host that is mostly on other leaves is there on purpose. */
	return 2 * poll.votes > poll.voters && 2 * poll.voters >= host->count ?
		       poll.leader :
		       IBS_NONE;
}

static bool has_planned_cable(const struct ibs_fabric *fabric, uint32_t port)
{
	uint32_t planned = ibs_matched_port(fabric->expected,
					    fabric->cabling.expected_node,
					    fabric->graph, port);

	if (planned == IBS_NONE)
		return false;
	/* A sheet's graph also has the cables that it does not list. */
	if (fabric->plan.lines)
		return fabric->plan.lines[planned];
	return fabric->expected->ports[planned].peer != IBS_NONE;
}

bool ibs_rails_yield_to_plan(const struct ibs_fabric *fabric, uint32_t port)
{
	return fabric->expected &&
	       (has_planned_cable(fabric, port) ||
		has_planned_cable(fabric, fabric->graph->ports[port].peer));
}

static void judge_host(struct finder *self, uint32_t h)
{
	const struct ibs_rail_host *host = &self->hosts.items[h];

	for (uint32_t i = 0; i < host->count; i++) {
		const struct ibs_rail_card *card = &host->cards[i];
		uint32_t home = home_of(self, host, i);

		self->fabric->rails.judged[card->port] = home != IBS_NONE;
		if (home == IBS_NONE || home == card->leaf ||
		    ibs_rails_yield_to_plan(self->fabric, card->port))
			continue;
		self->strays[self->stray_count++] = (struct stray){
			{ card->port, home, IBS_NONE,
			  rail_at(self, host, home)->device.votes },
			card->leaf,
			h,
		};
	}
}

static uint64_t move_key(const struct stray *stray, uint32_t from, uint32_t to,
			 bool same_host)
{
	return ibs_index_key(ibs_index_key(from, to),
			     same_host ? stray->host : 0);
}

/* The lower GUID stands for a swap, whatever the order of the graph. */
static void join(const struct ibs_graph *graph, struct stray *a,
		 struct stray *b)
{
	uint64_t one = ibs_graph_node_of(graph, a->fault.port)->guid;
	uint64_t two = ibs_graph_node_of(graph, b->fault.port)->guid;
	bool a_leads = one != two ? one < two : a->fault.port < b->fault.port;

	a->fault.other = b->fault.port;
	b->fault.other = a->fault.port;
	(a_leads ? b : a)->is_other = true;
}

/* Pairs the strays that are each on the leaf of the other. */
static int find_swaps(struct finder *self, bool same_host)
{
	struct ibs_index waiting = { 0 };
	int rc = 0;

	for (uint32_t i = 0; !rc && i < self->stray_count; i++) {
		struct stray *stray = &self->strays[i];
		uint64_t key = move_key(stray, stray->at, stray->fault.leaf,
					same_host);
		uint64_t back = move_key(stray, stray->fault.leaf, stray->at,
					 same_host);
		uint32_t other = ibs_index_get(&waiting, back);

		if (stray->fault.other != IBS_NONE)
			continue;
		if (other < self->stray_count) {
			join(self->fabric->graph, stray, &self->strays[other]);
			rc = ibs_index_put(&waiting, back,
					   self->strays[other].next);
		} else {
			stray->next = IBS_MIN(ibs_index_get(&waiting, key),
					      self->stray_count);
			rc = ibs_index_put(&waiting, key, i);
		}
	}
	ibs_index_release(&waiting);
	return rc;
}

/* The swaps come first, so that the moves of a host are in a row. */
static int list_faults(struct finder *self)
{
	struct ibs_rails *rails = &self->fabric->rails;
	uint32_t last_host = IBS_NONE;

	if (ibs_array_reserve(rails->faults, rails->capacity,
			      self->stray_count))
		return -ENOMEM;
	for (int moves = 0; moves < 2; moves++) {
		for (uint32_t i = 0; i < self->stray_count; i++) {
			struct stray *stray = &self->strays[i];

			if (stray->is_other ||
			    moves != (stray->fault.other == IBS_NONE))
				continue;
			stray->fault.continues = stray->host == last_host;
			last_host = moves ? stray->host : IBS_NONE;
			rails->faults[rails->count++] = stray->fault;
		}
	}
	return 0;
}

static int find(struct finder *self)
{
	if (ibs_rail_hosts_list(&self->hosts, self->fabric) || allocate(self))
		return -ENOMEM;
	vote_for_devices(self, false);
	vote_for_devices(self, true);
	if (weigh_rails(self))
		return -ENOMEM;
	vote_for_partners(self, false);
	vote_for_partners(self, true);
	for (uint32_t h = 0; h < self->hosts.count; h++)
		judge_host(self, h);
	if (find_swaps(self, true) || find_swaps(self, false))
		return -ENOMEM;
	return list_faults(self);
}

int ibs_rails_update(struct ibs_fabric *fabric)
{
	struct ibs_rails *rails = &fabric->rails;
	struct finder self = { fabric };

	if (rails->namings == fabric->namings)
		return 0;
	free(rails->judged);
	rails->count = 0;
	rails->judged = ibs_array_create(fabric->graph->port_count,
					 sizeof(*rails->judged));

	int rc = rails->judged ? find(&self) : -ENOMEM;

	if (rc) {
		free(rails->judged);
		rails->judged = NULL;
	} else {
		rails->namings = fabric->namings;
	}
	ibs_rail_hosts_release(&self.hosts);
	ibs_index_release(&self.rail_of);
	ibs_index_release(&self.share_of);
	free(self.rails);
	free(self.shares);
	free(self.partners);
	free(self.strays);
	return rc;
}
