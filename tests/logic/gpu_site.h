/* A site with one subnet manager and spare switch ports. */
#ifndef LOGIC_GPU_SITE_H
#define LOGIC_GPU_SITE_H

#include "findings.h"

/*
 * A new world. gpu01, the local host, to gpu36 are on ports 1-6 of leaf1 to
 * leaf6. Ports 7-9 of leafN go to port N of spine1 to spine3. Each switch has
 * 12 ports. The only manager is on gpu02.
 */
void build_gpu_site(void);

/* Starts the core with the default waits, and sweeps a few times. */
void watch_gpu_site(double interval_s);

/* Sweeps for at least @seconds. */
void sweep_for(double seconds, double interval_s);

#endif
