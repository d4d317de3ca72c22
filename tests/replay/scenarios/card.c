/* Faults of the card that the host source reads. */
#include "../script.h"

#define PORT "sysfs " CARD_NAME "/ports/1/"

static void lasts(double time, const char *kind, const char *fails,
		  const char *recovers)
{
	struct fault *fault = expect(time, CARD, kind, IBS_WARNING);

	within(fault, 0, 2);
	at(time, "%s", fails);
	at(outlast(fault), "%s", recovers);
	cured(fault, fault->lasts_until, FLAP_WINDOW_S);
}

static void port_goes_down(double time)
{
	lasts(time, "link_down", PORT "state 1: DOWN", PORT "state 4: ACTIVE");
}

static void port_trains_narrow(double time)
{
	lasts(time, "link_degraded", PORT "rate 50 Gb/sec (1X HDR)",
	      PORT "rate 200 Gb/sec (4X HDR)");
}

static void pcie_loses_lanes(double time)
{
	lasts(time, "pcie_degraded",
	      "sysfs " CARD_NAME "/device/current_link_width 8",
	      "sysfs " CARD_NAME "/device/current_link_width 16");
}

static void card_hangs(double time)
{
	lasts(time, "node_unreachable", "hang " CARD_NAME, "resume " CARD_NAME);
}

static void port_errs(double time)
{
	struct fault *fault = expect(time, CARD, "link_errors", IBS_WARNING);

	within(fault, ERROR_WINDOW_S, 0);
	outlast(fault);
	for (unsigned i = 0; time + i * MINUTE < fault->lasts_until; i++)
		at(time + i * MINUTE, PORT "counters/symbol_error %u",
		   4 * (i + 1));
	at(fault->lasts_until, PORT "counters/symbol_error 0");
	cured(fault, fault->lasts_until, ERROR_WINDOW_S);
}

static bool has_card(void)
{
	return week->site.has_card;
}

const struct scenario card_scenarios[] = {
	{ "card: port down", port_goes_down, 3, has_card },
	{ "card: port narrow", port_trains_narrow, 3, has_card },
	{ "card: PCIe narrow", pcie_loses_lanes, 3, has_card },
	{ "card: hung", card_hangs, 3, has_card },
	{ "card: errors", port_errs, 3, has_card },
	{ 0 },
};
