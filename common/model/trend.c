#include "model/trend.h"

#include <string.h>

#include "base/util.h"

/* Chance must not pass for growth, so it has to be steady, large and many. */
#define STEP_GROWTH 1.2
#define WHOLE_GROWTH 2.0
#define LEAST_EVENTS 10

void ibs_trend_add(struct ibs_trend *trend, double count, double seconds,
		   double period_s)
{
	trend->count += count;
	trend->seconds += seconds;
	if (trend->seconds < period_s)
		return;
	memmove(trend->rates, trend->rates + 1,
		sizeof(trend->rates) - sizeof(trend->rates[0]));
	trend->rates[IBS_TREND_PERIODS - 1] =
		(float)(trend->count / trend->seconds);
	trend->periods = IBS_MIN(trend->periods + 1, IBS_TREND_PERIODS);
	trend->count = trend->seconds = 0;
}

double ibs_trend_rising(const struct ibs_trend *trend, double period_s)
{
	const float *rates = trend->rates;
	double latest = rates[IBS_TREND_PERIODS - 1];

	if (trend->periods < IBS_TREND_PERIODS ||
	    latest * period_s < LEAST_EVENTS ||
	    latest < rates[0] * WHOLE_GROWTH)
		return 0;
	for (int i = 1; i < IBS_TREND_PERIODS; i++)
		if (rates[i] <= rates[i - 1] * STEP_GROWTH)
			return 0;
	return latest;
}
