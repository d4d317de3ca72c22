/*
 * The rules on what --health reads of a link that works. damage.c ranks them
 * among the other symptoms of a bad cable. Each returns whether it has raised.
 */
#ifndef IBS_RULES_SIGNAL_H
#define IBS_RULES_SIGNAL_H

#include "analysis/rules/link_context.h"

/* Whether any of them could have something to say. */
static inline bool ibs_link_ails(const struct ibs_link_context *link)
{
	for (unsigned i = 0; link->fabric && i < link->end_count; i++)
		if (link->fabric->ports[link->ports[i]]->track.ailing)
			return true;
	return false;
}

/* Errors that reach the data are critical; the others are a warning. */
bool ibs_raise_ber(const struct ibs_link_context *link,
		   enum ibs_severity severity);
bool ibs_raise_optics(const struct ibs_link_context *link);
bool ibs_raise_raw_trend(const struct ibs_link_context *link);

/* For those that were not raised, once it is known if any symptom was. */
void ibs_settle_signal(const struct ibs_link_context *link, bool any_raised);

#endif
