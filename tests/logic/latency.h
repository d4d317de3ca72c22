/* Peers behind the fake latency helper, which probes each five times a second.
 */
#ifndef LOGIC_LATENCY_H
#define LOGIC_LATENCY_H

#include "../fake/probe.h"
#include "hosts.h"
#include "state.h"

#define PEERS "--source host --latency-peers peers "

struct peer {
	struct ibs_pair_name name;
	enum ibs_contact contact;
	uint64_t route;
	double rtt_us, doubt_us;
	bool by_software;
	unsigned lose_every; /* 1: all */
	double loss;	     /* or this share, by chance */
	bool unlisted, port_down;
	unsigned sent;
};

extern struct peer peers[];
extern unsigned short loss_dice[3];
/* Slows the probes down by this factor, until the next add_peers(). */
extern unsigned probe_every;

/* The cards mlx5_0 and so on each probe gpu1 and so on, in 2 us. */
void add_peers(unsigned cards, unsigned count);

/* The helper's news of so many seconds, without a sweep; and one more piece. */
void let_probe(unsigned seconds);
void tell_of(const struct peer *peer, struct ibs_probe_news news);

/* Probes, and sweeps every five seconds. */
void watch(unsigned seconds);

#endif
