#include "plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "base/index.h"

/* On a list with a name for each rail, a port passes over the other rails. */
#define STEPS_PER_PEER 64

struct entry {
	uint32_t peer;
	bool own, served;
	struct ibs_ips addresses;
};

struct planning {
	const struct ibs_peer_plan_order *order;
	struct ibs_peer_plan *plan;
	/* Those that have been looked up, and their places here by peer. */
	struct entry *entries;
	uint32_t count, capacity;
	struct ibs_index by_peer;
	bool served; /* the name service knew another host */
	bool starved;
};

/* Finding ourselves */

static bool same_label(const char *a, const char *b)
{
	size_t length = strcspn(a, ".");

	return length == strcspn(b, ".") && !strncasecmp(a, b, length);
}

/* A port that the options leave out is as good as another host's. */
static bool is_own_address(const struct ibs_locals *locals,
			   const struct ibs_ip *address)
{
	const struct ibs_local *local = ibs_locals_find(locals, address);

	return local ? local->selected || !local->device[0] :
		       ibs_ip_is_loopback(address);
}

/* Another site's host may have our short name, so the address decides. */
static bool is_own(const struct ibs_peer_plan_order *order, const char *name,
		   const struct ibs_ips *addresses)
{
	for (unsigned i = 0; i < addresses->count; i++)
		if (is_own_address(order->locals, &addresses->items[i]))
			return true;
	return !strcmp(name, order->host_name) ||
	       (same_label(name, order->host_name) &&
		(!addresses->count || !strchr(name, '.')));
}

static void recall(const struct ibs_peer_plan *previous, const char *name,
		   struct ibs_ips *to)
{
	for (uint32_t i = 0; i < previous->count; i++)
		if (to->count < IBS_MAX_ADDRESSES &&
		    previous->pairs[i].to.length &&
		    !strcmp(previous->pairs[i].peer, name))
			to->items[to->count++] = previous->pairs[i].to;
}

static int compare_addresses(const void *a, const void *b)
{
	return ibs_ip_compare(a, b);
}

static struct entry resolve(const struct ibs_peer_plan_order *order,
			    uint32_t peer)
{
	const char *name = ibs_peer_name(order->peers, peer);
	struct entry entry = { peer };
	struct ibs_ips *found = &entry.addresses;

	found->items[0] = ibs_ip_parse(name);
	found->count = found->items[0].length > 0;
	if (!found->count) {
		order->resolver->resolve(order->resolver->self, name, found);
		entry.served = found->count;
	}
	if (!found->count && order->previous)
		recall(order->previous, name, found);
	/* A name server takes turns with the order. */
	qsort(found->items, found->count, sizeof(*found->items),
	      compare_addresses);
	entry.own = is_own(order, name, found) ||
		    (!found->count && order->previous &&
		     !strcmp(name, order->previous->own_name));
	return entry;
}

static void keep(struct planning *self, const struct entry *entry)
{
	if (ibs_array_reserve(self->entries, self->capacity, self->count + 1) ||
	    ibs_index_put(&self->by_peer, entry->peer, self->count))
		self->starved = true;
	else
		self->entries[self->count++] = *entry;
	if (entry->own && !self->plan->own_name[0])
		snprintf(self->plan->own_name, IBS_NAME_SIZE, "%s",
			 ibs_peer_name(self->order->peers, entry->peer));
}

/* With @only_own, one that is not ours is forgotten again. */
static struct entry entry_of(struct planning *self, uint32_t peer,
			     bool only_own)
{
	uint32_t at = ibs_index_get(&self->by_peer, peer);

	if (at < self->count)
		return self->entries[at];

	struct entry entry = resolve(self->order, peer);

	self->served |= entry.served && !entry.own;
	if (entry.own || !only_own)
		keep(self, &entry);
	return entry;
}

/* "gpu1-ib0" and "ib-gpu1" may be the host gpu1, but "gpu10" is not. */
static bool resembles(const char *name, const char *own)
{
	size_t length = strcspn(own, ".");
	const char *at = memmem(name, strlen(name), own, length);

	return length && at && (at[length] < '0' || at[length] > '9');
}

static void try_names_like(struct planning *self, const char *own)
{
	const struct ibs_peers *peers = self->order->peers;

	for (uint32_t i = 0; i < peers->count; i++)
		if (resembles(ibs_peer_name(peers, i), own))
			entry_of(self, i, true);
}

/* If every host looked up every name, the name service would suffer. */
static void find_ourselves(struct planning *self)
{
	const struct ibs_peer_plan_order *order = self->order;
	const struct ibs_peers *peers = order->peers;
	bool has_names = false;

	for (uint32_t i = 0; i < peers->count; i++) {
		if (ibs_ip_parse(ibs_peer_name(peers, i)).length)
			entry_of(self, i, true);
		else
			has_names = true;
	}
	if (!has_names)
		return;
	try_names_like(self, order->host_name);
	if (order->previous)
		try_names_like(self, order->previous->own_name);
	for (uint32_t i = 0; i < order->locals->count; i++) {
		const struct ibs_local *local = &order->locals->items[i];
		char name[IBS_NAME_SIZE] = "";

		if (local->selected)
			order->resolver->name_of(order->resolver->self,
						 &local->address, name);
		try_names_like(self, name);
	}
	self->plan->searched = true;
	if (order->same_peers && order->previous && order->previous->searched)
		return;
	for (uint32_t i = 0; i < peers->count && !self->count; i++)
		entry_of(self, i, true);
}

static bool is_on_port(const struct ibs_locals *locals,
		       const struct entry *entry, const struct ibs_local *port)
{
	for (unsigned i = 0; i < entry->addresses.count; i++) {
		const struct ibs_local *local =
			ibs_locals_find(locals, &entry->addresses.items[i]);

		if (local && ibs_locals_share_port(local, port))
			return true;
	}
	return false;
}

/* The port's own entry, or the host's, or where the host's name would be. */
static uint32_t start_of(const struct planning *self,
			 const struct ibs_local *port)
{
	const struct ibs_peer_plan_order *order = self->order;
	uint64_t place = ibs_peer_place(order->host_name);
	uint32_t start = IBS_NONE;

	for (uint32_t i = 0; i < self->count; i++) {
		const struct entry *entry = &self->entries[i];

		if (entry->own && is_on_port(order->locals, entry, port))
			return entry->peer;
		if (entry->own && start == IBS_NONE)
			start = entry->peer;
	}
	if (start != IBS_NONE)
		return start;
	for (start = 0; start < order->peers->count; start++)
		if (order->peers->items[start].place >= place)
			break;
	return start;
}

/* Choosing */

static bool is_on_any_subnet(const struct ibs_locals *locals,
			     const struct ibs_ip *address)
{
	for (uint32_t i = 0; i < locals->count; i++)
		if (ibs_local_adjoins(&locals->items[i], address))
			return true;
	return false;
}

/* Sets the addresses of @pair. A peer in another port's subnet is for that. */
static bool connects(const struct ibs_locals *locals,
		     const struct ibs_local *port, const struct entry *entry,
		     struct ibs_planned_pair *pair)
{
	for (int routed = 0; routed <= port->routable; routed++) {
		for (unsigned a = 0; a < entry->addresses.count; a++) {
			const struct ibs_ip *to = &entry->addresses.items[a];

			for (uint32_t i = 0; i < locals->count; i++) {
				const struct ibs_local *own = &locals->items[i];

				if (!ibs_locals_share_port(own, port) ||
				    own->address.length != to->length ||
				    (routed ? is_on_any_subnet(locals, to) :
					      !ibs_local_adjoins(own, to)))
					continue;
				pair->from = own->address;
				pair->to = *to;
				return true;
			}
		}
	}
	return false;
}

/* To be asked for by name is to be told of, even if its port is left out. */
static bool suits_some_port(const struct ibs_peer_plan_order *order,
			    const struct entry *entry)
{
	const struct ibs_locals *locals = order->locals;
	struct ibs_planned_pair pair;

	for (uint32_t i = 0; i < locals->count; i++) {
		const struct ibs_local *port = &locals->items[i];

		if ((order->sample ? port->device[0] : port->selected) &&
		    connects(locals, port, entry, &pair))
			return true;
	}
	return false;
}

static bool has_address(const struct ibs_peer_plan *plan, uint32_t first,
			const struct ibs_ip *to)
{
	for (uint32_t i = first; i < plan->count; i++)
		if (!ibs_ip_compare(&plan->pairs[i].to, to))
			return true;
	return false;
}

/*
 * The first port also stands for the peers that none can reach. A name without
 * an address is told of if it comes in turn, but takes no peer's place.
 */
static void plan_port(struct planning *self, const struct ibs_local *port,
		      bool is_first)
{
	const struct ibs_peer_plan_order *order = self->order;
	const struct ibs_peers *peers = order->peers;
	struct ibs_peer_plan *plan = self->plan;
	uint32_t wanted = order->sample ? order->sample : peers->count;
	uint32_t steps = IBS_MIN(peers->count, wanted * STEPS_PER_PEER);
	uint32_t start = start_of(self, port), first = plan->count;
	uint32_t taken = 0, strays = 0, blanks = 0, blanks_in_row = 0;

	for (uint32_t i = 0;
	     i < steps && taken < wanted && plan->count < IBS_MAX_PAIRS; i++) {
		struct entry entry =
			entry_of(self, (start + i) % peers->count, false);
		struct ibs_planned_pair pair = { .from = port->address };

		if (entry.own && order->sample)
			continue;
		blanks_in_row = entry.addresses.count ? 0 : blanks_in_row + 1;
		/* Each may have cost a name server's time-out. */
		if (blanks_in_row > STEPS_PER_PEER)
			break;
		if (!entry.addresses.count) {
			if (taken + blanks++ >= wanted)
				continue;
			pair.contact = IBS_CONTACT_NO_ADDRESS;
			plan->unresolved++;
		} else if (connects(order->locals, port, &entry, &pair)) {
			if (order->sample && has_address(plan, first, &pair.to))
				continue;
		} else if (is_first && strays < wanted &&
			   !suits_some_port(order, &entry)) {
			pair.contact = IBS_CONTACT_ELSEWHERE;
			strays++;
		} else {
			continue;
		}
		taken += pair.to.length > 0;
		snprintf(pair.peer, sizeof(pair.peer), "%s",
			 ibs_peer_name(peers, entry.peer));
		plan->pairs[plan->count++] = pair;
	}
}

static bool leads_its_port(const struct ibs_locals *locals, uint32_t index)
{
	for (uint32_t i = 0; i < index; i++)
		if (ibs_locals_share_port(&locals->items[i],
					  &locals->items[index]))
			return false;
	return locals->items[index].selected;
}

/* Without names, a port cannot tell its place or pass over the other rails. */
static bool name_service_has_failed(const struct planning *self)
{
	const struct ibs_peer_plan *previous = self->order->previous;

	if (self->served || !self->order->same_peers || !previous ||
	    !ibs_locals_are_same(&previous->locals, self->order->locals))
		return false;
	for (uint32_t i = 0; i < previous->count; i++)
		if (previous->pairs[i].to.length &&
		    !ibs_ip_parse(previous->pairs[i].peer).length)
			return true;
	return false;
}

struct ibs_peer_plan *ibs_peer_plan_make(
	const struct ibs_peer_plan_order *order)
{
	struct planning self = { order, calloc(1, sizeof(*self.plan)) };
	bool is_first = true;

	if (!self.plan)
		return NULL;
	self.plan->locals = *order->locals;
	for (uint32_t i = 0; i < order->locals->count; i++) {
		if (!leads_its_port(order->locals, i))
			continue;
		if (is_first && order->sample)
			find_ourselves(&self);
		plan_port(&self, &order->locals->items[i], is_first);
		is_first = false;
	}
	if (name_service_has_failed(&self))
		*self.plan = *order->previous;
	free(self.entries);
	ibs_index_release(&self.by_peer);
	if (!self.starved)
		return self.plan;
	free(self.plan);
	return NULL;
}
