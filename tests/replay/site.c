#include "site.h"

#include <inttypes.h>
#include <stdio.h>

#include "../fake/fake.h"
#include "chance.h"

#define FIRST_GUID UINT64_C(0x0002c90300000000)

static char nodes[CARD][16], ends[LINKS][2][24];

unsigned leaf_of(unsigned link)
{
	return is_trunk(link) ? (link - FIRST_TRUNK) / SPINES :
				link / HOSTS_PER_LEAF;
}

static unsigned spine_of(unsigned trunk)
{
	return (trunk - FIRST_TRUNK) % SPINES;
}

unsigned host_at(unsigned leaf, unsigned index)
{
	return leaf * HOSTS_PER_LEAF + index;
}

unsigned trunk_at(unsigned leaf, unsigned spine)
{
	return FIRST_TRUNK + leaf * SPINES + spine;
}

bool switch_has_link(unsigned place, unsigned link)
{
	return place == FIRST_LEAF + leaf_of(link) ||
	       (is_trunk(link) && place == FIRST_SPINE + spine_of(link));
}

bool has_wide_counters(const struct site *site, unsigned leaf)
{
	return !site->narrow_leaves || leaf < LEAVES - 2;
}

const char *node_name(unsigned place)
{
	if (place < HOSTS)
		snprintf(nodes[place], sizeof(*nodes), "gpu%02u", place + 1);
	else if (place < FIRST_SPINE)
		snprintf(nodes[place], sizeof(*nodes), "leaf%u",
			 place - FIRST_LEAF + 1);
	else
		snprintf(nodes[place], sizeof(*nodes), "spine%u",
			 place - FIRST_SPINE + 1);
	return nodes[place];
}

const char *near_end(unsigned link)
{
	snprintf(ends[link][0], sizeof(**ends), "leaf%u:%u", leaf_of(link) + 1,
		 is_trunk(link) ? HOSTS_PER_LEAF + spine_of(link) + 1 :
				  link % HOSTS_PER_LEAF + 1);
	return ends[link][0];
}

const char *far_end(unsigned link)
{
	if (is_trunk(link))
		snprintf(ends[link][1], sizeof(**ends), "spine%u:%u",
			 spine_of(link) + 1, leaf_of(link) + 1);
	else
		snprintf(ends[link][1], sizeof(**ends), "gpu%02u:1", link + 1);
	return ends[link][1];
}

uint64_t guid_of(unsigned place, unsigned serial)
{
	return FIRST_GUID + ((uint64_t)serial << 16) + ((uint64_t)place << 8);
}

static unsigned node_of(uint64_t guid)
{
	return guid >> 8 & 0xff;
}

bool is_switch_guid(uint64_t guid)
{
	return node_of(guid) >= FIRST_LEAF;
}

bool is_leaf_guid(uint64_t guid)
{
	return is_switch_guid(guid) && node_of(guid) < FIRST_SPINE;
}

unsigned place_of(uint64_t guid, unsigned port)
{
	unsigned node = node_of(guid);

	if (node < HOSTS || !port)
		return node;
	if (node >= FIRST_SPINE)
		return trunk_at(port - 1, node - FIRST_SPINE);
	return port > HOSTS_PER_LEAF ?
		       trunk_at(node - FIRST_LEAF, port - HOSTS_PER_LEAF - 1) :
		       host_at(node - FIRST_LEAF, port - 1);
}

struct site site_choose(unsigned seed)
{
	struct site site = { 0 };

	/* A week costs what its sweeps do, so the fast paces are the rarer. */
	site.interval_s = seed % 20 == 0 ? 10 : seed % 5 == 0 ? 30 : 60;
	site.reboot_grace_s = one_in(2) ? 600 : 0;
	site.error_threshold = one_in(4) ? 10 : 1;
	site.has_plan = one_in(2);
	site.has_standby = !one_in(3);
	/* These two make a sweep several times as costly to simulate. */
	site.has_card = site.interval_s == 60 && one_in(5);
	site.full_detail = site.interval_s == 60 && one_in(10);
	site.clears_counters = one_in(4);
	site.narrow_leaves = one_in(2);
	site.hosts = below(3);
	return site;
}

static void add_node(const struct site *site, unsigned place)
{
	const char *name = node_name(place);
	bool host = place < HOSTS, leaf = !host && place < FIRST_SPINE;

	fake_do("node %s %s %d", host ? "hca" : "switch", name,
		host ? 1 :
		leaf ? HOSTS_PER_LEAF + SPINES :
		       LEAVES);
	fake_do("guid %s %#" PRIx64, name, guid_of(place, 0));
	if (host && site->hosts == WIDE_HOSTS)
		fake_do("capabilities %s 0x5a00 0x2", name);
	if (host && site->hosts == CONNECTX7_HOSTS)
		fake_do("connectx7 %s", name);
	if (leaf && !has_wide_counters(site, place - FIRST_LEAF))
		fake_do("capabilities %s 0x5300 0", name);
}

void site_build(const struct site *site)
{
	for (unsigned place = 0; place < CARD; place++)
		if (place < HOSTS || place >= FIRST_LEAF)
			add_node(site, place);
	for (unsigned link = 0; link < LINKS; link++)
		fake_do("cable %s %s", near_end(link), far_end(link));
	fake_do("%s %s 4 EDR", site->has_plan ? "design" : "train",
		far_end(OLD_CABLE));
	if (site->has_standby)
		fake_do("sm %s standby", node_name(STANDBY));
	fake_do("sm %s master 1", node_name(MASTER));
	if (site->has_card)
		fake_do("card " CARD_NAME);
	fake_do("save plan");
	fake_do("file mutes # none");
}

const char *site_options(const struct site *site)
{
	static char options[256];

	snprintf(options, sizeof(options),
		 "source=%s sysfs-root=sys mute-file=mutes reboot-grace=%.0f "
		 "error-threshold=%u%s%s%s",
		 site->has_card ? "all" : "fabric", site->reboot_grace_s,
		 site->error_threshold,
		 site->has_plan ? " expected-topology=plan" : "",
		 site->full_detail ? " detail=full" : "",
		 site->clears_counters ? " clear-counters=true" : "");
	return options;
}
