/* Findings that the operator knows of and does not want to hear about. */
#ifndef IBS_FINDINGS_MUTE_H
#define IBS_FINDINGS_MUTE_H

#include "base/error.h"
#include "model/finding.h"
#include "model/options.h"

struct ibs_mute {
	enum ibs_kind kind;	      /* IBS_KIND_COUNT: any */
	char node[2 * IBS_NAME_SIZE]; /* a GUID or a pattern; empty: any */
	unsigned port;		      /* 0: any */
};

/* Reads "[KIND][@NODE[:PORT]]". */
int ibs_mute_parse(const char *text, struct ibs_mute *mute,
		   struct ibs_error *err);

/* Zero-initialise, and free the items at the end. */
struct ibs_mutes {
	struct ibs_mute *items;
	uint32_t count;
};

/* On failure @mutes stay as they are. */
int ibs_mutes_replace(struct ibs_mutes *mutes, const struct ibs_strings *texts,
		      struct ibs_error *err);

/* Whether any of @mutes covers @finding. Either end of a link will do. */
bool ibs_muted(const struct ibs_mutes *mutes,
	       const struct ibs_finding *finding);

#endif
