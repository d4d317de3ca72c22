/* Whether a rate keeps growing. */
#ifndef IBS_MODEL_TREND_H
#define IBS_MODEL_TREND_H

#include <stdint.h>

#define IBS_TREND_PERIODS 4

/* The rates of the last whole periods, oldest first. */
struct ibs_trend {
	double count, seconds; /* of the period under way */
	float rates[IBS_TREND_PERIODS];
	uint8_t periods;
};

/* Adds @count events that took @seconds. */
void ibs_trend_add(struct ibs_trend *trend, double count, double seconds,
		   double period_s);

/* The latest rate per second if it has grown period by period, or else 0. */
double ibs_trend_rising(const struct ibs_trend *trend, double period_s);

#endif
