/* What the tests of --health share. */
#ifndef LOGIC_HEALTH_H
#define LOGIC_HEALTH_H

#include "findings.h"

/* Ports 5 of leaf01 and 1 of spine01 are its ends. */
#define TRUNK "leaf01:5"
#define TRUNK_FAR "spine01:1"

#define BER_HIGH "ber_high warning " TRUNK
#define OPTICS "optics_out_of_range warning "
#define REPLACED "cable_replaced info "

/* Two default periods: all has been read, and has a rate. */
#define SETTLED_S 610

/* managed_tree() at NDR, with transceivers TX-NEAR and TX-FAR on the TRUNK. */
void optical_tree(void);

/* Starts the core with --health and its default times, and lets it settle. */
void watch_health(const char *options);

/* Sweeps ten seconds apart. */
void run_for(unsigned seconds);

/* The same, until there is a record for @query. It must come within a period.
 */
const struct record *await(const char *query, ...) IBS_PRINTF(1, 2);

/* Pulls the cable at @place for a sweep. */
void bounce(const char *place);

#endif
