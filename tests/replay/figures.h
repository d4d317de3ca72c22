/* Adds up the outcomes of many weeks, and prints them as a table. */
#ifndef REPLAY_FIGURES_H
#define REPLAY_FIGURES_H

#include "oracle.h"

#define MAX_ROWS 64
#define MAX_SAMPLES 4096

/* What became of one fault. A delay is NAN if there is none to count. */
struct sample {
	const char *name; /* a literal, which is the same in every worker */
	bool is_fault;
	unsigned pages, escalations;
	double found_s, paged_s;
};

/* Of one seed. It owns no memory, so that processes can share it. */
struct result {
	unsigned sweeps, offences[OFFENCE_COUNT], count;
	struct sample samples[MAX_SAMPLES];
};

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

void result_take_samples(struct result *result, const struct week *week,
			 const struct outcome *outcomes);
void figures_add(struct figures *figures, const struct result *result);
unsigned figures_offences(const struct figures *figures);
void figures_print(struct figures *figures);
void figures_release(struct figures *figures);

#endif
