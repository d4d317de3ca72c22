/* Configurations for the two agents, sized for what a sweep has shown. */
#ifndef IBS_SNIPPETS_H
#define IBS_SNIPPETS_H

#include "../view.h"

/* The caller frees both. */
struct ibs_snippets {
	char *telegraf, *collectd;
};

struct ibs_snippets ibs_snippets_make(const struct ibs_view *view,
				      const struct ibs_call *call);

#endif
