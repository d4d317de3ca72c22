/* What the tests of --port-interval share. */
#ifndef LOGIC_PORT_INTERVAL_H
#define LOGIC_PORT_INTERVAL_H

#include "field_fabric.h"
#include "hosts.h"

#define MINUTE "--port-interval 60"
#define PORTS 108
#define HDR_BPS 200e9
#define WATCHED "ib_port node=leaf2 port=7"

/* Sweeps end on whole seconds, however long the last one took. */
static inline void tick(double seconds)
{
	const struct ibs_report *report = last_report();

	sweeps(1, seconds - ibs_seconds(fake_now_ns() - report->started_ns));
}

/* Returns how many sweeps it took. */
static inline unsigned await(const char *query)
{
	for (unsigned taken = 1; taken < 200; taken++) {
		tick(1);
		if (count("%s", query))
			return taken;
	}
	give_up(query);
	return 0;
}

static inline void pass(unsigned seconds)
{
	while (seconds--)
		tick(1);
}

/* Starts the core, and sweeps until WATCHED has just had its turn. */
static inline void reach_turn(const char *options)
{
	start(MINUTE " %s", options);
	sweep();
	pass(60);
	await(WATCHED);
}

static inline void watch(const char *options)
{
	six_leaves();
	fake_do("traffic leaf2:7 20e9");
	reach_turn(options);
}

#endif
