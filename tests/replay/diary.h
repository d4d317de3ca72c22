/* What the product said in a week, as far as the oracle needs it. */
#ifndef REPLAY_DIARY_H
#define REPLAY_DIARY_H

#include "week.h"

enum entry_type {
	FINDING,      /* active from its time until another */
	EVENT,	      /* raised */
	PAGE,	      /* a notification of a raised warning or critical */
	ALL_CLEAR,    /* a notification that something has cleared */
	SECOND_RAISE, /* an event that raises what is raised already */
	FALLEN_TOTAL,
	ODD_ALARM, /* ib_alarm does not say what the notifications do */
};

/* What tells one series of findings from another. */
struct series {
	char kind[32];
	enum ibs_severity severity;
	unsigned place;
	uint64_t guid;
};

struct series_set {
	struct series *items;
	uint32_t count, capacity;
};

struct entry {
	enum entry_type type;
	double time, until;
	struct series series;
	char message[256];
};

/* The latest values of one port's totals. */
struct totals {
	uint64_t guid;
	unsigned count;
	struct {
		const struct ibs_field *field;
		int64_t value;
	} items[IBS_MAX_VALUES];
};

/* Zero-initialise. */
struct diary {
	struct entry *entries; /* in the order of time */
	uint32_t count, capacity;
	unsigned sweeps;

	double now;
	uint32_t *active; /* the entries of findings */
	uint32_t active_count, active_capacity;
	struct series_set raised;
	struct series_set alarms, earlier_alarms; /* open in the last sweeps */
	struct totals totals[PLACE_COUNT][2];	  /* by link and end */
};

/* Takes down the records of the sweep that has just ended, at @time. */
void diary_add_sweep(struct diary *diary, const struct ibs *ibs, double time);
void diary_forget_totals(struct diary *diary);
void diary_release(struct diary *diary);

/* Whether @kind is an event that nothing clears. */
bool only_happens(const char *kind);

#endif
