/* A fabric whose healthy ports are spread as those of a real NDR cluster. */
#include <math.h>
#include <stdio.h>

#include "../fake/fabric.h"
#include "health.h"

#define NDR_BPS 425e9

/* Shares of 30,458 ports, and the rate below which they lay. */
struct quantile {
	double share, rate;
};

/* The 0.12% beyond the limits were faulty, so these end just below them. */
static const struct quantile raw_rates[] = {
	{ 0, 1e-11 },	  { 0.5, 4e-9 }, { 0.972, 1e-7 },
	{ 0.9964, 1e-6 }, { 1, 8e-6 },
};
static const struct quantile effective_rates[] = {
	{ 0, 1e-30 },	   { 0.497, 1e-30 },  { 0.5, 5e-17 }, { 0.99, 1e-14 },
	{ 0.9973, 1e-13 }, { 0.9987, 1e-12 }, { 1, 5e-12 },
};

static double effective[FAKE_MAX_PORTS], raw[FAKE_MAX_PORTS];
static uint64_t seed;

static double uniform(void)
{
	return (double)(unit_random(&seed) >> 11) / 0x1p53;
}

static double rate_at(const struct quantile *at, double share)
{
	while (share > at[1].share)
		at++;
	return at->rate * pow(at[1].rate / at->rate,
			      (share - at->share) / (at[1].share - at->share));
}

#define FOR_CABLED(port, place)                             \
	for (struct fake_port *port = fake->ports;          \
	     port < fake->ports + fake->port_count; port++) \
		if ((port)->peer &&                         \
		    snprintf(place, sizeof(place), "%s:%u", \
			     (port)->node->name, (port)->number))

/* Every hundredth port is at the bad end of both, or a fabric this small would
 * have none. */
static void build(void)
{
	char place[48];

	fake_do("speed NDR");
	fake_do("tree 128 16");
	give_managers();
	FOR_CABLED(port, place)
	{
		size_t i = (size_t)(port - fake->ports);

		raw[i] = rate_at(raw_rates, i % 100 == 7 ? 1 : uniform());
		effective[i] =
			rate_at(effective_rates, i % 100 == 8 ? 1 : uniform());
		if (port->node->type != IBS_SWITCH ||
		    port->peer->node->type != IBS_SWITCH)
			continue;
		fake_do("module %s transceiver T%zu", place, i);
		fake_do("module-heat %s %f", place, 47 + 22 * uniform());
		fake_do("light %s rx %d %f", place, (int)(4 * uniform()),
			-3 + 5 * uniform());
	}
	for (unsigned i = 0; i < fake->node_count; i++)
		fake_do("heat %s %f", fake->nodes[i].name, 44 + 18 * uniform());
}

/* The raw rate wanders with the load, and a lost block is some wrong bits at
 * once. */
static void live(unsigned minutes)
{
	const double block_bits = 40;
	char place[48];

	for (; minutes; minutes -= 5) {
		FOR_CABLED(port, place)
		{
			size_t i = (size_t)(port - fake->ports);
			double blocks =
				effective[i] * NDR_BPS * 300 / block_bits;
			unsigned lost = 0;

			/* Poisson, by the waits between them. */
			while ((blocks += log(1 - uniform())) > 0)
				lost++;
			if (lost)
				fake_do("bit-errors %s %.0f 0", place,
					lost * block_bits);
			fake_do("ber %s %g 0 0", place,
				raw[i] * (0.8 + 0.4 * uniform()));
		}
		sweeps(5, 60);
	}
}

static size_t index_of(const char *place)
{
	return (size_t)(fake_port(place) - fake->ports);
}

LOGIC_TEST(injected_faults_give_exactly_their_findings)
{
	for (uint64_t run = 1; run <= 2; run++, new_world()) {
		seed = run;
		build();
		start("--health");
		live(270);
		assert_raised(NONE);

		raw[index_of("node0040")] = 5e-5;
		effective[index_of("leaf03:2")] = 1e-10;
		fake_do("light leaf07:9 rx 1 -11");
		fake_do("light spine02:4 tx 3 -6");
		fake_do("module-heat spine05:11 83");
		fake_do("heat leaf11 108");
		fake_do("fan spine07 3 0");
		fake_do("supply leaf16 1 failed");
		fake_do("unlink node0100");
		fake_do("module node0100 aoc NEW");
		fake_do("relink node0100");
		live(30);
		assert_count_in(RAISED, "cable_replaced info", 1);
		assert_count_in(RAISED, "", 9);
		assert_findings("ber_high warning node0040:1",
				"ber_high warning leaf03:2",
				"optics_out_of_range warning leaf07:9",
				"optics_out_of_range warning spine02:4",
				"optics_out_of_range warning spine05:11",
				"device_hot critical leaf11",
				"fan_failed warning spine07",
				"supply_failed warning leaf16");
	}
}
