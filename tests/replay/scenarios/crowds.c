/* Many hosts or links at once. */
#include "../script.h"

#define MAX_NOTIFICATIONS 20

/* Marks @count places that @pick gives and that are free for a while. */
static void pick_crowd(bool *crowd, unsigned count, unsigned (*pick)(void),
		       double time)
{
	for (unsigned tries = 0; count && tries < 500; tries++) {
		unsigned link = pick();

		if (!crowd[link] && is_free(link, time, time + HOUR)) {
			crowd[link] = true;
			count--;
		}
	}
	require(!count);
}

static struct fault *expect_hosts_down(double time, const bool *crowd)
{
	struct fault *fault =
		expect(time, WHOLE_FABRIC, "link_down", IBS_WARNING);

	fault->also = "hosts_down";
	for (unsigned host = 0; host < HOSTS; host++)
		fault->at[host] = crowd[host];
	return fault;
}

static double reboot_crowd(double time, const bool *crowd)
{
	struct fault *fault = expect_hosts_down(time, crowd);
	double last = time, spread_s = between(1, 20);

	fault->role = REBOOT;
	for (unsigned host = 0; host < HOSTS; host++)
		if (crowd[host])
			last = fmax(last,
				    reboot(time + between(0, spread_s), host));
	cured(fault, last, FLAP_WINDOW_S);
	reserve_for(fault, STORM);
	return fault->closed_by;
}

static void hosts_reboot(double time)
{
	bool crowd[LINKS] = { 0 };

	pick_crowd(crowd, 10 + below(21), any_host, time);
	time = reboot_crowd(time, crowd);
	if (one_in(3))
		reboot_crowd(time, crowd);
}

static void rack_loses_power(double time)
{
	bool crowd[LINKS] = { 0 };

	pick_crowd(crowd, 10 + below(16), any_host, time);

	struct fault *fault = expect_hosts_down(time, crowd);

	page_may_wait(fault, week->site.reboot_grace_s);

	double back = outlast(fault), last = back;

	for (unsigned host = 0; host < HOSTS; host++) {
		if (!crowd[host])
			continue;
		pull(time, host);
		last = fmax(last, reboot(back + between(0, 20), host));
	}
	cured(fault, last, FLAP_WINDOW_S);
	reserve_for(fault, STORM);
}

/* More faults in one sweep than may be notified in a minute. */
static void many_links_err(double time)
{
	bool crowd[LINKS] = { 0 };
	double until = time;

	pick_crowd(crowd, MAX_NOTIFICATIONS + 2 + below(8), any_link, time);
	for (unsigned link = 0; link < LINKS; link++) {
		if (!crowd[link])
			continue;

		struct fault *fault =
			expect(time, link, "link_errors", IBS_WARNING);
		const char *end = any_end(link);

		within(fault, ERROR_WINDOW_S, 0);
		page_may_wait(fault, MINUTE);
		fault->lasts_until = fault->paged_by + between(0, 5 * MINUTE);
		at(time, "add %s rcv_errors=12", end);
		at(time, "rate %s rcv_errors=0.06", end);
		at(fault->lasts_until, "rate %s rcv_errors=0", end);
		cured(fault, fault->lasts_until, ERROR_WINDOW_S);
		until = fmax(until, fault->paged_by);
	}

	struct fault *summary =
		expect(time, WHOLE_FABRIC, "notifications_held", IBS_WARNING);

	summary->name = "storm of errors: summary";
	summary->role = SUMMARY;
	summary->gone_by = summary->closed_by = until;
	reserve_for(summary, STORM);
}

const struct scenario crowd_scenarios[] = {
	{ "storm of errors", many_links_err, 2 },
	{ "rack without power", rack_loses_power, 2 },
	{ "wave of reboots", hosts_reboot, 5 },
	{ 0 },
};
