/* Jobs, and the faults that only traffic shows. */
#include "../script.h"

#define CONGESTION_SWEEPS 3
#define HDR_PACKETS_PER_S (200e9 / 8 / 2048)

/* The port sends and waits for these shares of the time. */
static void flow(const char *port, struct period period, double sends,
		 double waits)
{
	at(period.from, "flow %s %.3f %.3f", port, sends, waits);
	at(period.until, "flow %s 0 0", port);
}

/* A narrow wait counter is full within seconds, and then shows nothing. */
static unsigned any_watchable_host(void)
{
	unsigned host = any_host();

	require(has_wide_counters(&week->site, leaf_of(host)));
	return host;
}

/*
 * The spines wait for the leaf of @host, and another leaf for the spines. Its
 * other hosts fill its uplinks meanwhile, which is no fault.
 */
static void congest(struct fault *fault, unsigned host, double sends,
		    double waits)
{
	unsigned leaf = leaf_of(host), source = below(LEAVES);
	bool busy_uplinks = one_in(2);

	require(source != leaf);
	within(fault, 0, CONGESTION_SWEEPS + 1);

	struct period period = { fault->begins, outlast(fault) };

	cured(fault, period.until, 0);
	reserve_for(fault, TRAFFIC + leaf);
	reserve_for(fault, TRAFFIC + source);
	flow(near_end(host), period, sends, waits);
	for (unsigned spine = 0; spine < SPINES; spine++) {
		unsigned trunk = trunk_at(leaf, spine);

		flow(far_end(trunk), period, sends / SPINES, 0.5);
		flow(near_end(trunk_at(source, spine)), period, sends / SPINES,
		     0.4);
		if (busy_uplinks)
			flow(near_end(trunk), period, 0.97, 0);
		reserve_for(fault, trunk);
	}
}

static void port_is_oversubscribed(double time)
{
	unsigned host = any_watchable_host();
	struct fault *fault =
		expect(time, host, "congestion_root", IBS_WARNING);

	if (one_in(2))
		congest(fault, host, 0.99, 0);
	else
		congest(fault, host, 0.93, 0.06);
}

static void host_receives_slowly(double time)
{
	unsigned host = any_watchable_host();

	congest(expect(time, host, "slow_receiver", IBS_WARNING), host, 0.3,
		0.6);
}

static void port_discards(double time)
{
	unsigned link = any_link();
	const char *port = near_end(link);
	struct fault *fault = expect(time, link, "packet_loss", IBS_WARNING);
	struct period period = { time, outlast(fault) };

	fault->also = "counter_saturated";
	allow_for_full_counter(fault, "packet_loss counter_saturated");
	flow(port, period, 0.1, 0);
	at(time, "rate %s xmit_discards=%.0f", port,
	   0.1 * HDR_PACKETS_PER_S * between(2e-5, 1e-4));
	at(period.until, "rate %s xmit_discards=0", port);
	at(period.until, "clear %s both xmit_discards", port);
	cured(fault, period.until, ERROR_WINDOW_S);
	reserve_for(fault, TRAFFIC + leaf_of(link));
}

/* Ordinary life: links up to full, with next to no waiting. */
static void job_runs(double time)
{
	struct period period = { time, time + between(10 * MINUTE, 3 * HOUR) };
	unsigned first = below(LEAVES), count = 1 + below(2);

	for (unsigned link = 0; link < LINKS; link++) {
		if ((leaf_of(link) + LEAVES - first) % LEAVES >= count)
			continue;

		double sends = between(0.3, 0.98), waits = between(0, 0.02);

		flow(near_end(link), period, sends, waits);
		flow(far_end(link), period, sends, waits);
	}
	for (unsigned i = 0; i < count; i++)
		reserve(TRAFFIC + (first + i) % LEAVES, time, period.until);
}

/* Ordinary life: a checkpoint, say, that at most two sweeps see. */
static void job_stalls_briefly(double time)
{
	unsigned host = any_host(), leaf = leaf_of(host);
	struct period period = { time,
				 time + between(1, week->site.interval_s - 5) };
	double seen = watched_for(week, period.until, 5 * MINUTE);

	flow(near_end(host), period, 0.3, 0.6);
	for (unsigned spine = 0; spine < SPINES; spine++)
		flow(far_end(trunk_at(leaf, spine)), period, 0.1, 0.5);
	reserve(TRAFFIC + leaf, time, seen);
	reserve(PACE, time, seen);
}

const struct scenario traffic_scenarios[] = {
	{ "congestion root", port_is_oversubscribed, 8 },
	{ "slow receiver", host_receives_slowly, 8 },
	{ "packet loss", port_discards, 8 },
	{ "job", job_runs, 60 },
	{ "short stall", job_stalls_briefly, 40 },
	{ 0 },
};
