/* What happens to links and hosts in many scenarios. */
#include "script.h"

#define FACTORY_NAME "MT4123 ConnectX6 Mellanox Technologies"

unsigned any_host(void)
{
	for (;;) {
		unsigned host = below(HOSTS);

		if (host != COLLECTOR && host != MASTER && host != STANDBY &&
		    host != OLD_CABLE)
			return host;
	}
}

unsigned any_trunk(void)
{
	return FIRST_TRUNK + below(TRUNKS);
}

unsigned any_link(void)
{
	return one_in(2) ? any_trunk() : any_host();
}

const char *any_end(unsigned link)
{
	return one_in(2) ? near_end(link) : far_end(link);
}

enum ibs_severity severity_of(unsigned link)
{
	return is_trunk(link) ? IBS_CRITICAL : IBS_WARNING;
}

/* A link that dies leaves errors and discards, which say nothing of it. */
void pull(double time, unsigned link)
{
	unsigned errors = below(200), discards = below(200);

	at(time, "unlink %s", near_end(link));
	at(time, "add %s symbol_errors=%u xmit_discards=%u link_recoveries=%u",
	   near_end(link), errors, discards, errors % 2);
}

double plug(double time, unsigned link)
{
	double active = time + between(0.5, 5);

	at(time, "relink %s unrouted", near_end(link));
	at(active, "route");
	return active;
}

double bounce(double time, unsigned link)
{
	pull(time, link);
	return plug(time + between(2, 8), link);
}

/* The card's own firmware brings the link up once before the driver does. */
double reboot(double time, unsigned host)
{
	const char *name = node_name(host);

	pull(time, host);
	at(time, "reboot %s", name);
	at(time, "describe %s " FACTORY_NAME, name);
	time = plug(time + between(30, 120), host);
	time += between(5, 30);
	pull(time, host);
	time += between(30, 150);
	at(time, "reboot %s", name);
	time = plug(time, host);
	at(time + between(5, 180), "describe %s %s", name, name);
	return time;
}

double repair(struct fault *fault, unsigned link, double *mended)
{
	double time = fault->lasts_until;

	for (unsigned tries = below(4); tries; tries--) {
		pull(time, link);
		time = plug(time + between(5, 40), link);
		time += between(10, 120);
	}
	pull(time, link);
	*mended = time;
	fault->worked_on = true;
	return plug(time + between(30, 300), link);
}

double repair_or_not(struct fault *fault, unsigned link, double *mended)
{
	if (one_in(2))
		return repair(fault, link, mended);
	*mended = fault->lasts_until;
	return *mended;
}

void link_cured(struct fault *fault, unsigned link, double time,
		double lingers_s)
{
	cured(fault, time, fmax(lingers_s, FLAP_WINDOW_S));
	if (!is_trunk(link))
		return;
	reserve_for(fault, SPARE_UPLINKS + leaf_of(link));
	if (fault->worked_on)
		fault->worst = IBS_CRITICAL;
}
