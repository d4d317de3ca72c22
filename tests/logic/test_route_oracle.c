/* Random fabrics with random bad entries, against a walk of every pair. */
#include <string.h>

#include "routes.h"

#define SEEDS 150
#define MOST_SWITCHES 9
#define PORTS 9
#define LINKS (MOST_SWITCHES * (PORTS + 1))

static uint64_t seed;
static unsigned switches, hosts;

static unsigned below(unsigned limit)
{
	seed = seed * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (unsigned)((seed >> 32) * limit >> 32);
}

static unsigned free_port(unsigned at)
{
	for (unsigned n = 1; n <= PORTS; n++)
		if (!fake->nodes[at].ports[n].peer)
			return n;
	return 0;
}

static void join(unsigned a, unsigned b)
{
	if (a != b && free_port(a) && free_port(b))
		fake_do("cable sw%u:%u sw%u:%u", a, free_port(a), b,
			free_port(b));
}

/* A chain, so that it is connected, with a few more cables. */
static void build(void)
{
	switches = 2 + below(MOST_SWITCHES - 1);
	hosts = 0;
	fake_do("lmc %u", below(3) ? 0 : 1);
	fake_do("lanes one");
	for (unsigned i = 0; i < switches; i++)
		fake_do("node switch sw%u %d", i, PORTS);
	for (unsigned i = 0; i < switches; i++) {
		for (unsigned n = i ? below(3) : 2; n--; hosts++) {
			fake_do("node hca host%u", hosts);
			fake_do("cable host%u sw%u:%u", hosts, i, free_port(i));
		}
	}
	for (unsigned i = 1; i < switches; i++)
		join(i - 1, i);
	if (below(2))
		join(0, switches - 1);
	for (unsigned n = below(3); n--;)
		join(below(switches), below(switches));
	fake_do("sm host0 master 1");
	fake_do("sm host1 standby");
	fake_do("tables");
}

static unsigned spoil(void)
{
	unsigned at = below(switches);

	fake_do("entry sw%u host%u %u %u", at, below(hosts),
		below(5) ? below(6) : 255, below(1U << fake->lmc));
	return at;
}

struct truth {
	int missing, looping, max_hops;
	bool waits[LINKS][LINKS]; /* by the index of the port that sends */
};

static void walk_pair(struct truth *truth, const struct fake_port *from,
		      const struct fake_port *to)
{
	bool missing = false, looping = false;

	for (unsigned n = 0; n < fake_lid_count(to); n++) {
		struct fake_trace walk = fake_trace(from, to->lid + n);

		looping |= walk.circles;
		missing |= !walk.arrives;
		if (!walk.arrives)
			continue;
		truth->max_hops = IBS_MAX(truth->max_hops, (int)walk.count + 1);
		for (unsigned i = 1; i < walk.count; i++)
			truth->waits[walk.ports[i - 1] - fake->ports]
				    [walk.ports[i] - fake->ports] = true;
	}
	truth->looping += looping;
	truth->missing += missing && !looping;
}

static bool has_cycle(struct truth *truth)
{
	for (int via = 0; via < LINKS; via++)
		for (int a = 0; a < LINKS; a++)
			for (int b = 0; truth->waits[a][via] && b < LINKS; b++)
				truth->waits[a][b] |= truth->waits[via][b];
	for (int link = 0; link < LINKS; link++)
		if (truth->waits[link][link])
			return true;
	return false;
}

static double pairs_in(const char *query)
{
	double sum = 0;

	for (unsigned i = 0; nth(i, "%s", query); i++)
		sum += real(nth(i, "%s", query), "value");
	return sum;
}

LOGIC_TEST(counts_and_findings_equal_those_of_a_walk_of_every_pair)
{
	unsigned with_holes = 0, with_loops = 0, with_cycles = 0;

	for (unsigned run = 1; run <= SEEDS; run++, new_world()) {
		static struct truth truth;
		unsigned spoilt = 0, count;

		seed = run;
		build();
		count = below(2) ? 1 : below(8);
		for (unsigned n = 0; n < count; n++)
			spoilt = spoil();
		memset(&truth, 0, sizeof(truth));
		for (unsigned a = 0; a < hosts; a++)
			for (unsigned b = 0; b < hosts; b++)
				if (a != b)
					walk_pair(&truth,
						  &fake->nodes[switches + a]
							   .ports[1],
						  &fake->nodes[switches + b]
							   .ports[1]);

		bool cycle = has_cycle(&truth);

		judge(ROUTES " --detail summary");
		sweeps(6, 1);
		assert_has(the_routes(),
			   "routes_checked=%u routes_missing=%d route_loops=%d "
			   "credit_loops=%d",
			   hosts * (hosts - 1), truth.missing, truth.looping,
			   cycle);
		if (truth.max_hops)
			assert_has(the_routes(), "max_hops=%d", truth.max_hops);
		assert_count_in(RAISED, "credit_loop", cycle);
		assert_count_in(RAISED, "node_unreachable", 0);
		if (!fake->lmc) {
			assert_true(pairs_in("ib_finding kind=route_missing") ==
				    truth.missing);
			assert_true(pairs_in("ib_finding kind=route_loop") ==
				    truth.looping);
		}
		if (count == 1 && truth.missing + truth.looping) {
			one("ib_finding kind=%s node=sw%u",
			    truth.looping ? "route_loop" : "route_missing",
			    spoilt);
			assert_count_in(RAISED, "route_missing",
					!truth.looping);
			assert_count_in(RAISED, "route_loop", !!truth.looping);
		}
		with_holes += truth.missing > 0;
		with_loops += truth.looping > 0;
		with_cycles += cycle;
	}
	assert_true(IBS_MIN(IBS_MIN(with_holes, with_loops), with_cycles) >=
		    10);
}
