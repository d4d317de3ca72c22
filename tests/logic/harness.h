/*
 * Runs the core on the fake, through ibsweep.h alone. Each test gets an empty
 * fake: it builds a world with fake_do(), starts the core, sweeps and asserts.
 * IBSWEEP_VERBOSE=1 prints every record and log line.
 *
 * Every sweep must be sane: no total falls, and no ratio or rate is
 * impossible. Every test must be harmless: it sends no misaddressed MAD, at
 * most four SMPs at once, one register read at once to a device, and no Set
 * unless it calls allow_sets().
 */
#ifndef LOGIC_HARNESS_H
#define LOGIC_HARNESS_H

#include "../fake/fake.h"
#include "../unit/unit.h"
#include "ibsweep.h"

/* Defines a test and adds it to the program. */
#define LOGIC_TEST(name)                                          \
	static void name(void);                                   \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_test(__FILE__, #name, name);                  \
	}                                                         \
	static void name(void)

void add_test(const char *file, const char *name, void (*run)(void));

/* Ends the core and empties the fake, for the next case of a loop. */
void new_world(void);
void allow_sets(void);

/* Running */

/*
 * Opens the core, or opens it again and forgets its past. The options follow
 * "--source fabric --sysfs-root sys", and no value may hold a space.
 */
void start(const char *options, ...) IBS_PRINTF(1, 2);
/* The same, but returns the error instead of failing the test. */
int try_start(const char *options, ...) IBS_PRINTF(1, 2);

/* Waits before each sweep, and returns what the last ibs_sweep() did. */
int sweeps(unsigned count, double seconds);
/* One sweep, after a second. */
int sweep(void);

/* The text of the error that try_start() or the last sweep returned. */
const char *last_error(void);
const struct ibs_report *last_report(void);

/* Sweeps at least once, a second apart, and fails after 100 sweeps. */
#define SWEEP_UNTIL(condition)                                   \
	for (unsigned tries = 1; sweep(), !(condition); tries++) \
		if (tries == 100)                                \
	AT(give_up(#condition))

void give_up(const char *condition);

/* The records of the last sweep */

struct record;

/*
 * A query is a record's name and terms: "ib_port node=leaf01 port=2 !width".
 * A term is KEY=VALUE, KEY (it is there) or !KEY, of a tag or a field.
 * A notification that comes apart from its ib_event is named "notification".
 */
unsigned count(const char *query, ...) IBS_PRINTF(1, 2);
/* In the order of the output; NULL after the last. */
const struct record *nth(unsigned index, const char *query, ...)
	IBS_PRINTF(2, 3);
/* Fails unless exactly one matches. */
const struct record *one(const char *query, ...) IBS_PRINTF(1, 2);
/* The ib_port of "leaf01:5"; of "node0002", its port 1. */
const struct record *port_at(const char *place);
/* Of records of every name. */
unsigned count_all(void);

#define FOR_EACH(name, query)                                 \
	for (const struct record *name = nth(0, query); name; \
	     name = match_after(name, query))

const struct record *match_after(const struct record *record,
				 const char *query);

unsigned tags_in(const struct record *record);
unsigned fields_in(const struct record *record);
/* On the clock of fake_now_ns(). */
int64_t time_of(const struct record *record);
const char *text_or_null(const struct record *record, const char *key);

bool has(const struct record *record, const char *terms, ...) IBS_PRINTF(2, 3);
void assert_has(const struct record *record, const char *terms, ...)
	IBS_PRINTF(2, 3);

/* These fail if the tag or field is absent. */
const char *text(const struct record *record, const char *key);
int64_t integer(const struct record *record, const char *key);
double real(const struct record *record, const char *key);
void assert_near(const struct record *record, const char *key, double value,
		 double margin);
void assert_contains(const char *whole, const char *part);

/*
 * Findings and events, each as "link_down warning leaf02:2", with "leaf02" for
 * a whole node and no place for the whole fabric. The assertions take the exact
 * list, in any order, or NONE. Events count from start().
 */
#define NONE NULL
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum list {
	ACTIVE,
	RAISED,
	CLEARED,
	NOTIFIED, /* with "raised " or "cleared " in front */
	LOGGED,	  /* with "E! ", "W! " or "I! " in front; no debug lines */
	LIST_COUNT,
};

bool list_is(enum list list, const char *const *expected);
void assert_list(enum list list, const char *const *expected);
/* How many entries hold @part; "" counts all. */
unsigned count_in(enum list list, const char *part);
void assert_count_in(enum list list, const char *part, unsigned expected);

#define assert_findings(...) assert_list(ACTIVE, LIST(__VA_ARGS__))
#define assert_raised(...) assert_list(RAISED, LIST(__VA_ARGS__))
#define assert_cleared(...) assert_list(CLEARED, LIST(__VA_ARGS__))
#define assert_notified(...) assert_list(NOTIFIED, LIST(__VA_ARGS__))
#define assert_log(...) assert_list(LOGGED, LIST(__VA_ARGS__))
#define assert_logged(part, times) assert_count_in(LOGGED, part, times)

/* A failure names the line of the test, not of the harness. */
void called_from(const char *file, int line);

#ifndef LOGIC_KEEP_CALLER
#define AT(call) (called_from(__FILE__, __LINE__), call)
#define start(...) AT(start(__VA_ARGS__))
#define sweeps(...) AT(sweeps(__VA_ARGS__))
#define sweep() AT(sweep())
#define one(...) AT(one(__VA_ARGS__))
#define port_at(...) AT(port_at(__VA_ARGS__))
#define assert_has(...) AT(assert_has(__VA_ARGS__))
#define text(...) AT(text(__VA_ARGS__))
#define integer(...) AT(integer(__VA_ARGS__))
#define real(...) AT(real(__VA_ARGS__))
#define assert_near(...) AT(assert_near(__VA_ARGS__))
#define assert_contains(...) AT(assert_contains(__VA_ARGS__))
#define assert_list(...) AT(assert_list(__VA_ARGS__))
#define assert_count_in(...) AT(assert_count_in(__VA_ARGS__))
#endif

#endif
