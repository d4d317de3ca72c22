/*
 * What scenarios are written with. A scenario adds one episode to the week:
 * its steps, and the faults that the oracle holds the product to. An episode
 * that needs what another has reserved is dropped, and tried at another time.
 */
#ifndef REPLAY_SCRIPT_H
#define REPLAY_SCRIPT_H

#include "chance.h"
#include "week.h"

/* The product's documented defaults, which deadlines are made of. */
#define HOLD_S 60.0
#define INIT_GRACE_S 30.0
#define ERROR_WINDOW_S 300.0
#define FLAP_WINDOW_S 600.0
#define ALARM_LINGER_S 540.0
#define REDISCOVER_S 600.0

/* What episodes can reserve besides places. */
enum {
	AGENT = PLACE_COUNT,
	SIGHT,	  /* the collector's way into the fabric */
	PACE,	  /* the sweep interval */
	LOSS,	  /* of MADs */
	COUNTERS, /* nobody else clears them all */
	LIDS,
	MUTES,
	PLAN,
	STORM,
	SPARE_SPINES, /* with the next, keeps a way to each leaf */
	SPARE_UPLINKS,
	TRAFFIC = SPARE_UPLINKS + LEAVES, /* this and the last: one per leaf */
};

struct scenario {
	const char *name;
	void (*plan)(double time);
	unsigned per_week;
	/* Whether it can happen at this site; NULL if it always can. */
	bool (*applies)(void);
};

/* Each ends with an empty row. */
extern const struct scenario gap_scenarios[], collector_scenarios[],
	switch_scenarios[], crowd_scenarios[], manager_scenarios[],
	traffic_scenarios[], counter_scenarios[], link_scenarios[],
	host_scenarios[], card_scenarios[], life_scenarios[];
/* All of those, in the order of planning; NULL ends it. */
extern const struct scenario *const scenario_tables[];

/* The week being planned. */
extern struct week *week;

/* For the planner. script_try() returns whether the episode has found room. */
void script_begin(struct week *planned);
bool script_try(const struct scenario *scenario, double time);
void script_end(void);

/* Steps and reservations */

void at(double time, const char *format, ...) IBS_PRINTF(2, 3);
void reserve(unsigned what, double from, double until);
bool is_free(unsigned what, double from, double until);
/* The episode is dropped unless @condition holds. */
void require(bool condition);
void add_period(struct periods *periods, double from, double until);
/* A time inside a gap that begins between the two, or else @from. */
double in_a_gap(double from, double until);

/* Expectations. A fault's address is valid until the next expect(). */

struct fault *expect(double time, unsigned place, const char *kinds,
		     enum ibs_severity severity);
/* It must be found and paged in @seconds and @sweeps, and five sweeps more. */
void within(struct fault *fault, double seconds, unsigned sweeps);
/* Its page may take that much longer. */
void page_may_wait(struct fault *fault, double seconds);
/* A counter that fills while nobody looks gives no rate: any of @kinds will do.
 */
void allow_for_full_counter(struct fault *fault, const char *kinds);
/* Lets it last well beyond its deadlines, and returns until when. */
double outlast(struct fault *fault);
/*
 * From @time all is well, and after @lingers_s and a hold nothing may be left
 * of it but an alarm that lingers. Reserves its places until that has closed.
 */
void cured(struct fault *fault, double time, double lingers_s);
/* Reserves @what for as long as @fault has its places. */
void reserve_for(const struct fault *fault, unsigned what);

/* work.c: things that happen to links and hosts. Each returns when it ends. */

unsigned any_host(void);
unsigned any_trunk(void);
unsigned any_link(void);
const char *any_end(unsigned link);
/* What a link's outage is worth. */
enum ibs_severity severity_of(unsigned link);

void pull(double time, unsigned link);
double plug(double time, unsigned link);
/* A link must go down to train again. */
double bounce(double time, unsigned link);
double reboot(double time, unsigned host);
/*
 * Somebody reseats the cable a few times, and then replaces it. Sets *@mended
 * to when the bad one is out, and lets the work show in @fault's findings.
 */
double repair(struct fault *fault, unsigned link, double *mended);
/* As repair(), or else the fault ends by itself. */
double repair_or_not(struct fault *fault, unsigned link, double *mended);
/* As cured(), for a fault on one link. */
void link_cured(struct fault *fault, unsigned link, double time,
		double lingers_s);

#endif
