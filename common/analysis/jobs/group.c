#include "analysis/jobs/group.h"

#include <stdlib.h>

#include "base/array.h"
#include "model/routes.h"

static uint32_t lid_end_of(const struct ibs_address *address)
{
	return address->lid ? address->lid + (1U << address->lmc) : 0;
}

/* Returns false if another card has one of its LIDs. */
static bool note_lids(struct ibs_site *site, const struct ibs_target *target)
{
	for (uint32_t lid = target->address.lid;
	     lid < lid_end_of(&target->address); lid++) {
		if (site->card_of_lid[lid] != IBS_NONE)
			return false;
		site->card_of_lid[lid] = target->node;
	}
	return true;
}

static int index_lids(struct ibs_site *site)
{
	const struct ibs_fabric *fabric = site->fabric;

	for (uint32_t i = 0; i < fabric->target_count; i++)
		site->lid_end = IBS_MAX(
			site->lid_end, lid_end_of(&fabric->targets[i].address));
	site->card_of_lid = ibs_array_create(site->lid_end, sizeof(uint32_t));
	if (!site->card_of_lid)
		return -ENOMEM;
	for (uint32_t lid = 0; lid < site->lid_end; lid++)
		site->card_of_lid[lid] = IBS_NONE;
	for (uint32_t i = 0; i < fabric->target_count; i++) {
		const struct ibs_target *target = &fabric->targets[i];

		if (fabric->graph->nodes[target->node].type != IBS_HCA ||
		    note_lids(site, target))
			continue;
		free(site->card_of_lid);
		site->card_of_lid = NULL;
		break;
	}
	return 0;
}

int ibs_site_survey(struct ibs_site *site)
{
	int rc = ibs_host_index_init(&site->hosts, site->fabric);

	if (!rc && ibs_site_follows_tables(site))
		rc = index_lids(site);
	return rc ? rc : ibs_distances_init(&site->distances, site->fabric);
}

void ibs_site_release(struct ibs_site *site)
{
	ibs_host_index_release(&site->hosts);
	ibs_distances_release(&site->distances);
	free(site->card_of_lid);
	site->card_of_lid = NULL;
}

bool ibs_site_follows_tables(const struct ibs_site *site)
{
	return site->options->paths == IBS_PATHS_STATIC &&
	       ibs_routes_version(site->fabric) &&
	       !ibs_routes_obstacle(site->fabric);
}

/* The host's name comes first: the node's may be that of another host. */
static unsigned find_cards(const struct ibs_site *site, const char *name,
			   uint32_t cards[IBS_MAX_HOST_CARDS])
{
	uint32_t row = site->aliases ? ibs_job_list_find(site->aliases, name) :
				       IBS_NONE;
	unsigned count = 0;

	if (row != IBS_NONE)
		count = ibs_host_index_find(
			&site->hosts, ibs_job_list_host(site->aliases, row),
			cards);
	return count ? count : ibs_host_index_find(&site->hosts, name, cards);
}

static struct ibs_group_port describe(const struct ibs_site *site,
				      uint32_t port, uint32_t host)
{
	const struct ibs_address *address =
		&ibs_fabric_target(site->fabric, port)->address;

	return (struct ibs_group_port){ ibs_leaf_behind(&site->distances, port),
					port, host, address->lid,
					lid_end_of(address) };
}

int ibs_group_add(struct ibs_group *group, const struct ibs_site *site,
		  const char *name)
{
	const struct ibs_graph *graph = site->fabric->graph;
	uint32_t cards[IBS_MAX_HOST_CARDS], host = IBS_NONE;
	unsigned count = find_cards(site, name, cards);

	for (unsigned i = 0; i < count; i++) {
		const struct ibs_node *card = &graph->nodes[cards[i]];

		if (ibs_array_reserve(group->ports, group->port_capacity,
				      group->port_count + card->port_count))
			return -ENOMEM;
		for (unsigned n = 0; n < card->port_count; n++) {
			uint32_t port = card->first_port + n;

			if (graph->ports[port].peer == IBS_NONE)
				continue;
			host = IBS_MIN(host, port);
			group->ports[group->port_count++] =
				describe(site, port, host);
		}
	}
	return host == IBS_NONE ? -ENOENT : 0;
}

static int compare(const void *left, const void *right)
{
	const struct ibs_group_port *a = left, *b = right;

	if (a->leaf != b->leaf)
		return a->leaf < b->leaf ? -1 : 1;
	return (a->port > b->port) - (a->port < b->port);
}

/* Two names may stand for one host. Returns the number of leaves. */
static uint32_t drop_repeats(struct ibs_group *group)
{
	uint32_t kept = 0, leaves = 0;

	for (uint32_t i = 0; i < group->port_count; i++) {
		struct ibs_group_port own = group->ports[i];

		if (kept && own.port == group->ports[kept - 1].port)
			continue;
		leaves += !kept || own.leaf != group->ports[kept - 1].leaf;
		group->host_count += own.port == own.host;
		group->ports[kept++] = own;
	}
	group->port_count = kept;
	return leaves;
}

int ibs_group_close(struct ibs_group *group)
{
	struct ibs_group_leaf *last = NULL;

	if (!group->port_count)
		return 0;
	qsort(group->ports, group->port_count, sizeof(*group->ports), compare);
	group->leaves = ibs_array_create(drop_repeats(group), sizeof(*last));
	if (!group->leaves)
		return -ENOMEM;
	for (uint32_t i = 0;
	     i < group->port_count && group->ports[i].leaf != IBS_NONE; i++) {
		const struct ibs_group_port *own = &group->ports[i];

		if (!last || last->leaf != own->leaf) {
			last = &group->leaves[group->leaf_count++];
			*last = (struct ibs_group_leaf){ own->leaf, own->host,
							 i };
		}
		if (last->sole_host != own->host)
			last->sole_host = IBS_NONE;
		last->count++;
	}
	return 0;
}

bool ibs_group_has(const struct ibs_group *group, const struct ibs_site *site,
		   uint32_t port)
{
	struct ibs_group_port key = { ibs_leaf_behind(&site->distances, port),
				      port };

	return group->port_count &&
	       bsearch(&key, group->ports, group->port_count, sizeof(key),
		       compare);
}

void ibs_group_release(struct ibs_group *group)
{
	free(group->ports);
	free(group->leaves);
	*group = (struct ibs_group){ 0 };
}
