/* One configured collector: a core, and the thread that drives it. */
#ifndef IBS_INSTANCE_H
#define IBS_INSTANCE_H

#include "dispatch.h"
#include "ibsweep.h"
#include "pace.h"
#include "worker.h"

struct ibs_instance {
	/* From the configuration. */
	char name[DATA_MAX_NAME_LEN]; /* "" outside an <Instance> block */
	struct ibs_options options;
	double interval_s;
	int max_rate;
	bool meta_data;

	struct ibs_instance *next;
	bool registered; /* collectd owns it */
	struct ibs_hooks hooks;
	plugin_ctx_t daemon_context;
	struct ibs_worker worker;

	/* These belong to the worker once it runs. */
	struct ibs *ibs;
	struct ibs_sender sender;
	struct ibs_pace pace;
	bool delivered; /* the findings of this sweep */
	bool told_overfull;
};

/* With the defaults; NULL if memory is short. */
struct ibs_instance *ibs_instance_create(const char *name);

/* Opens the core and hands @instance to collectd, unless this fails. */
int ibs_instance_register(struct ibs_instance *instance, struct ibs_error *err);

void ibs_instance_destroy(struct ibs_instance *instance);

#endif
