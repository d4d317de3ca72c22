/* Faults that show in a link's error counters. */
#include "../script.h"

#define DETAIL_SWEEPS 16
#define TREND_PERIOD_S HOUR

static const char *any_damage(void)
{
	return one_in(2) ? "symbol_errors" : "rcv_errors";
}

/* Whoever mends it clears the counter, which may well be stuck by then. */
static void end_counting(struct fault *fault, unsigned link, const char *end,
			 const char *counter, double lingers_s)
{
	double mended, done = repair_or_not(fault, link, &mended);

	at(mended, "rate %s %s=0", end, counter);
	at(done, "clear %s both %s", end, counter);
	link_cured(fault, link, done, lingers_s);
}

static struct fault *count_on(double time, unsigned link, const char *kinds,
			      const char *counter, double per_second)
{
	struct fault *fault = expect(time, link, kinds, IBS_WARNING);
	const char *end = any_end(link);

	fault->also = "counter_saturated";
	within(fault, ERROR_WINDOW_S,
	       week->site.full_detail ? DETAIL_SWEEPS : 0);
	at(time, "rate %s %s=%f", end, counter, per_second);
	outlast(fault);
	end_counting(fault, link, end, counter, ERROR_WINDOW_S);
	return fault;
}

/* At 200 Gb/s, 60 errors in the window are critical. */
static void link_errs_slowly(double time)
{
	unsigned link = any_link();
	const char *counter = any_damage();
	double in_window = between(1.5 * week->site.error_threshold, 35);

	count_on(time, link, "link_errors", counter,
		 in_window / ERROR_WINDOW_S);
}

static void link_errs_fast(double time)
{
	unsigned link = any_link();
	const char *counter = any_damage();
	struct fault *fault =
		count_on(time, link, "link_errors", counter, between(1, 50));

	fault->severity = fault->worst = IBS_CRITICAL;
}

static void link_retrains(double time)
{
	unsigned link = any_link();

	count_on(time, link, "link_retraining", "link_recoveries",
		 one_in(2) ? 5 : between(0.05, 1))
		->worst = IBS_CRITICAL;
}

static void buffer_overruns(double time)
{
	unsigned link = any_link();
	struct fault *fault = count_on(time, link, "link_errors",
				       "buffer_overruns", between(0.05, 0.1));

	allow_for_full_counter(fault, "link_errors counter_saturated");
}

/* At 200 Gb/s, the documented limit is 0.2 blocks a second. */
static void blocks_are_uncorrectable(double time)
{
	unsigned link = any_link();

	count_on(time, link, "link_errors", "fec_uncorrectable_blocks",
		 between(0.3, 2));
}

static bool reads_fec(void)
{
	return week->site.full_detail;
}

static void errors_grow(double time)
{
	unsigned link = any_link();
	const char *end = any_end(link), *counter = any_damage();
	struct fault *fault = expect(time, link, "errors_rising", IBS_WARNING);

	fault->also = "link_errors";
	within(fault, 5 * TREND_PERIOD_S, 0);
	outlast(fault);
	for (unsigned hour = 0; time + hour * HOUR < fault->lasts_until; hour++)
		at(time + hour * HOUR, "rate %s %s=%f", end, counter,
		   20 * pow(1.5, hour) / HOUR);
	/* After that the errors would be critical. */
	require(fault->lasts_until < time + 8 * HOUR);
	end_counting(fault, link, end, counter, 2 * TREND_PERIOD_S);
}

/* With a higher threshold this is ordinary life. */
static void link_errs_once(double time)
{
	unsigned link = any_link();
	double read = watched_for(week, time, 10 * week->site.interval_s);

	at(time, "add %s rcv_errors=1", any_end(link));
	if (week->site.error_threshold == 1)
		cured(expect(time, link, "link_errors", IBS_WARNING), read,
		      ERROR_WINDOW_S);
	reserve(link, time, read + ERROR_WINDOW_S);
	/* A clear takes the error, or the proof that the link stayed up. */
	reserve(COUNTERS, last_look(week, time), read);
}

static void counter_sticks(double time)
{
	unsigned host = any_host();
	struct fault *fault =
		expect(time, host, "counter_saturated", IBS_WARNING);

	at(time, "add %s vl15_dropped=65535", far_end(host));
	at(outlast(fault), "clear %s both vl15_dropped", far_end(host));
	cured(fault, fault->lasts_until, 0);
	reserve_for(fault, COUNTERS);
}

static bool counters_can_stick(void)
{
	return week->site.hosts == NARROW_HOSTS && !week->site.clears_counters;
}

const struct scenario counter_scenarios[] = {
	{ "errors rising", errors_grow, 4 },
	{ "errors, slow", link_errs_slowly, 12 },
	{ "errors, fast", link_errs_fast, 12 },
	{ "one error", link_errs_once, 8 },
	{ "retraining", link_retrains, 8 },
	{ "buffer overruns", buffer_overruns, 6 },
	{ "uncorrectable blocks", blocks_are_uncorrectable, 6, reads_fec },
	{ "counter saturated", counter_sticks, 6, counters_can_stick },
	{ 0 },
};
