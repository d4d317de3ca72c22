/* A source of facts, such as the fabric or this host. inputs.c lists them. */
#ifndef IBS_COLLECT_INPUT_H
#define IBS_COLLECT_INPUT_H

#include "model/backend.h"
#include "model/facts.h"
#include "state/member.h"

/* The functions do for one input what their namesakes in ibsweep.h say. */
struct ibs_input {
	bool (*enabled)(const struct ibs_options *options);
	/* Sets *@self if there is something to close, also on failure. */
	int (*open)(void **self, const struct ibs_context *context,
		    struct ibs_error *err);
	/* May be NULL. */
	int (*prepare)(void *self, int timeout_ms, struct ibs_error *err);
	/* Probes and ledger, within @timeout_ns. Adds its part to @facts. */
	int (*read)(void *self, int64_t timeout_ns, struct ibs_facts *facts,
		    struct ibs_error *err);
	/* Comes when all inputs have been read. Returns 0 or -ENOMEM. */
	int (*track)(void *self, int64_t now_ns);
	void (*close)(void *self);

	/* For the state folder: see keeper.h. */
	bool local; /* as in the subjects of its findings */
	void (*save)(const void *self, struct ibs_state_writer *writer);
	/* Before the first read. It takes nothing if the reader fails. */
	void (*restore)(void *self, struct ibs_state_reader *reader);
	/* Whether that proved to be another subnet's or host's. May be NULL. */
	bool (*refuses_state)(const void *self);
};

#define IBS_MAX_INPUTS 8

/* In the order in which they are read, and then NULL. */
extern const struct ibs_input *const ibs_inputs[IBS_MAX_INPUTS + 1];

#endif
