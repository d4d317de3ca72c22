/* What happens to a switch, be it the collector's own or another. */
#ifndef REPLAY_SWITCHES_H
#define REPLAY_SWITCHES_H

#include "../script.h"

void power_off(double time, unsigned place);
/* Its ports come up one by one. Returns when the last is active. */
double power_on(double time, unsigned place);
/* Restarts it three times, and on until @until. Returns when that ends. */
double restart_loop(double time, double until, unsigned place);

#endif
