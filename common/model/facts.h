/* What a sweep's probes, ledger and tracking produced: the rules' input. */
#ifndef IBS_MODEL_FACTS_H
#define IBS_MODEL_FACTS_H

#include "base/util.h"
#include "model/options.h"

/* What a sweep cost and missed. Each source adds its share. */
struct ibs_effort {
	uint32_t mads, timeouts;
	uint32_t ports_read, ports_missed;
	bool cut_short;	       /* by its deadline */
	bool counters_changed; /* by errors, or by a clear */
};

struct ibs_facts {
	const struct ibs_options *options;
	int64_t now_ns;		 /* when all was read */
	int64_t epoch_offset_ns; /* makes a time stamp of it */
	struct ibs_effort effort;

	const struct ibs_fabric *fabric;       /* NULL until it is discovered */
	const struct ibs_host *host;	       /* NULL unless it is a source */
	const struct ibs_placement *placement; /* of the jobs; NULL: unknown */

	const char *blindness; /* why the fabric cannot be swept, or NULL */
	int64_t blind_ns;      /* when that was last so */
	int64_t booted_ns; /* when its state from before a boot was restored */
};

/* Optical links of recent speeds take a minute to train. */
#define IBS_BOOT_GRACES 4

/* Driver and link take that long from @since_ns. The command cannot wait. */
static inline bool ibs_within_boot_grace(const struct ibs_facts *facts,
					 int64_t since_ns)
{
	return since_ns && !facts->options->in_command &&
	       ibs_seconds(facts->now_ns - since_ns) <
		       IBS_BOOT_GRACES * facts->options->init_grace_s;
}

#endif
