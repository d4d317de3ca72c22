/*
 * The fabric of the replay: 6 leaves of 6 hosts (ports 1-6) under 3 spines
 * (ports 7-9), all 4X HDR. Each link, switch and card is a numbered place.
 */
#ifndef REPLAY_SITE_H
#define REPLAY_SITE_H

#include <stdbool.h>
#include <stdint.h>

enum {
	LEAVES = 6,
	SPINES = 3,
	HOSTS_PER_LEAF = 6,
	HOSTS = LEAVES * HOSTS_PER_LEAF,
	TRUNKS = LEAVES * SPINES,
	LINKS = HOSTS + TRUNKS,
};

/* A host is the same place as its link. */
enum {
	FIRST_HOST = 0,
	FIRST_TRUNK = HOSTS,
	FIRST_LEAF = LINKS,
	FIRST_SPINE = FIRST_LEAF + LEAVES,
	CARD = FIRST_SPINE + SPINES, /* of the collector, on another rail */
	WHOLE_FABRIC,
	PLACE_COUNT
};

/* Hosts with a part of their own, which no scenario picks by chance. */
enum {
	COLLECTOR = 0,
	MASTER = 1,
	STANDBY = HOSTS_PER_LEAF + 1,
	OLD_CABLE = HOSTS - 1,
};

#define CARD_NAME "mlx5_1"
#define STATE_FOLDER "state"

/* What a seed chooses once, for the site and for its agent. */
struct site {
	double interval_s, reboot_grace_s;
	unsigned error_threshold;
	bool has_plan, has_standby, has_card, full_detail, clears_counters;
	bool narrow_leaves; /* the last two have no 64-bit errors and waits */
	enum {
		NARROW_HOSTS,
		WIDE_HOSTS,
		CONNECTX7_HOSTS
	} hosts;
};

struct site site_choose(unsigned seed);
/* Builds it in an empty fake, healthy. */
void site_build(const struct site *site);
/* The agent's options, which last until the next call. */
const char *site_options(const struct site *site);

static inline bool is_trunk(unsigned link)
{
	return link >= FIRST_TRUNK;
}

/* Leaves and spines count from 0. */
unsigned leaf_of(unsigned link);
unsigned host_at(unsigned leaf, unsigned index);
unsigned trunk_at(unsigned leaf, unsigned spine);
bool switch_has_link(unsigned place, unsigned link);
bool has_wide_counters(const struct site *site, unsigned leaf);

/* For the fake's verbs. A link's near end is on its leaf. */
const char *node_name(unsigned place);
const char *near_end(unsigned link);
const char *far_end(unsigned link);

/* Every node that ever stands at @place has a GUID that tells the place. */
uint64_t guid_of(unsigned place, unsigned serial);
/* Of that node's port; with port 0, of the node. */
unsigned place_of(uint64_t guid, unsigned port);
bool is_switch_guid(uint64_t guid);
bool is_leaf_guid(uint64_t guid);

#endif
