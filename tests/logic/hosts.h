/* What the tests of whole hosts share. */
#ifndef LOGIC_HOSTS_H
#define LOGIC_HOSTS_H

#include "findings.h"
#include "inspect.h"

#define HOST "--source host "

/* A card on function @function of bus @bus, under its own root port. */
static inline void add_card(const char *name, unsigned bus, unsigned function)
{
	fake_do("card %s", name);
	fake_do("plug %s 0000:00:%02x.0/0000:%02x:00.%u", name, bus, bus,
		function);
}

static inline void set_up(const char *name, bool up)
{
	fake_do("sysfs %s/ports/1/state %s", name,
		up ? "4: ACTIVE" : "1: DOWN");
	fake_do("sysfs %s/ports/1/phys_state %s", name,
		up ? "5: LinkUp" : "2: Polling");
}

static inline void set_ethernet(const char *name)
{
	fake_do("sysfs %s/ports/1/link_layer Ethernet", name);
}

static inline void set_lanes(const char *name, unsigned now, unsigned best)
{
	fake_do("sysfs %s/device/current_link_width %u", name, now);
	fake_do("sysfs %s/device/max_link_width %u", name, best);
}

static inline enum ibs_status verdict(void)
{
	struct ibs_error reason = { "" };

	return ibs_verdict(last_report(), 0, &reason);
}

#endif
