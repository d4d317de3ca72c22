#include "latency.h"

#include <stdlib.h>

#include "source/latency/news_line.h"

struct peer peers[64];
unsigned probe_every;
unsigned short loss_dice[3];
static unsigned peer_count, steps;

void add_peers(unsigned cards, unsigned count)
{
	write_file("peers", "gpu[1-8]\n", 9);
	peer_count = cards * count;
	probe_every = 1;
	steps = 0;
	for (unsigned i = 0; i < peer_count; i++) {
		struct peer *peer = &peers[i];

		*peer = (struct peer){ { .port = 1 }, IBS_CONTACT_MADE, 1, 2 };
		sprintf(peer->name.device, "mlx5_%u", i / count);
		sprintf(peer->name.peer, "gpu%u", i % count + 1);
		if (i % count == 0)
			add_card(peer->name.device, i / count + 1, 0);
	}
}

void tell_of(const struct peer *peer, struct ibs_probe_news news)
{
	if (peer)
		news.name = peer->name;
	if (!news.at_ns)
		news.at_ns = fake_now_ns();
	if (!fake_probe.output)
		return;
	ibs_news_write(fake_probe.output, &news);
	fflush(fake_probe.output);
}

static void tell_roster(void)
{
	tell_of(NULL, (struct ibs_probe_news){ IBS_PROBE_ROSTER });
	for (struct peer *peer = peers; peer < peers + peer_count; peer++) {
		if (peer->port_down)
			continue;
		tell_of(peer, (struct ibs_probe_news){ IBS_PROBE_PORT });
		if (!peer->unlisted)
			tell_of(peer, (struct ibs_probe_news){
					      IBS_PROBE_PAIR,
					      .contact = peer->contact,
					      .route = peer->route });
	}
	tell_of(NULL, (struct ibs_probe_news){ IBS_PROBE_END });
}

static void probe(struct peer *peer)
{
	bool lost = peer->lose_every && ++peer->sent % peer->lose_every == 0;

	lost |= peer->loss && erand48(loss_dice) < peer->loss;
	if (peer->contact != IBS_CONTACT_MADE || peer->unlisted ||
	    peer->port_down)
		return;
	tell_of(peer, (struct ibs_probe_news){
			      lost ? IBS_PROBE_LOST : IBS_PROBE_ANSWER,
			      .by_card = !peer->by_software,
			      .rtt_ns = (int64_t)(peer->rtt_us * 1e3),
			      .doubt_ns = (int64_t)(peer->doubt_us * 1e3),
			      .waited_ns = (int64_t)(peer->rtt_us * 1e3) });
}

void let_probe(unsigned seconds)
{
	tell_roster();
	for (unsigned i = 0; i < 5 * seconds; i++, steps++) {
		fake_wait_ns(IBS_NS_PER_S / 5);
		for (unsigned p = 0; p < peer_count; p++)
			if ((steps + p) % probe_every == 0)
				probe(&peers[p]);
	}
	tell_of(NULL, (struct ibs_probe_news){ IBS_PROBE_ALIVE });
}

void watch(unsigned seconds)
{
	if (!fake_probe.output)
		sweeps(1, 0);
	for (unsigned i = 0; i < seconds; i += 5) {
		let_probe(5);
		sweeps(1, 0);
	}
}
