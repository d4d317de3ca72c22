/* The rest of ordinary life. */
#include "../script.h"

static void host_reboots(double time)
{
	unsigned host = any_host();
	struct fault *fault = expect(time, host, "link_down", IBS_WARNING);

	fault->role = REBOOT;
	cured(fault, reboot(time, host), FLAP_WINDOW_S);
}

/* As ibclearerrors or ibclearcounters does. */
static void counters_are_cleared(double time)
{
	const char *widths = one_in(2) ? "narrow" : "both";
	bool traffic = one_in(2);

	for (unsigned i = 0; i < 2 * LINKS; i++) {
		const char *port = i % 2 ? far_end(i / 2) : near_end(i / 2);

		at(time,
		   "clear %s %s symbol_errors link_recoveries link_downs "
		   "rcv_errors xmit_discards",
		   port, widths);
		at(time, "clear %s %s buffer_overruns vl15_dropped xmit_wait%s",
		   port, widths,
		   traffic ? " xmit_data rcv_data xmit_packets rcv_packets" :
			     "");
	}
	reserve(COUNTERS, time, time);
}

const struct scenario life_scenarios[] = {
	{ "counters cleared", counters_are_cleared, 14 },
	{ "reboot", host_reboots, 70 },
	{ 0 },
};
