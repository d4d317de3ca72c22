/*
 * Keeps a peak in view for a whole port interval. A record that comes early, as
 * after an error, would replace it before the next scrape.
 */
#ifndef IBS_PROMETHEUS_PEAK_H
#define IBS_PROMETHEUS_PEAK_H

#include <math.h>
#include <stdint.h>

/* Zero-initialise. */
struct ibs_held_peak {
	double shown, waiting; /* NAN: none */
	int64_t until_ns;
};

/* What to show, given the @peak of a record at @now_ns, which may be NAN. */
static inline double ibs_hold_peak(struct ibs_held_peak *held, double peak,
				   int64_t now_ns, int64_t stay_ns)
{
	if (held->until_ns)
		peak = fmax(peak, held->waiting);
	if (now_ns < held->until_ns && !isnan(held->shown) &&
	    !(peak >= held->shown))
		held->waiting = peak;
	else
		*held = (struct ibs_held_peak){ peak, NAN, now_ns + stay_ns };
	return held->shown;
}

#endif
