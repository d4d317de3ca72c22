/* Adds up the outcomes of many weeks, and prints them as a table. */
#ifndef REPLAY_FIGURES_H
#define REPLAY_FIGURES_H

#include "oracle.h"

#define MAX_ROWS 64

struct delays {
	double *seconds;
	uint32_t count, capacity;
};

/* Of one scenario. */
struct row {
	const char *name;
	unsigned count, pages, escalations;
	struct delays found, paged;
};

/* Zero-initialise. */
struct figures {
	unsigned weeks, faults, fewest_faults;
	unsigned long sweeps;
	unsigned offences[OFFENCE_COUNT];
	struct row rows[MAX_ROWS];
};

extern const char *const offence_names[OFFENCE_COUNT];

void figures_add(struct figures *figures, const struct week *week,
		 const struct outcome *outcomes);
unsigned figures_offences(const struct figures *figures);
void figures_print(struct figures *figures);
void figures_release(struct figures *figures);

#endif
