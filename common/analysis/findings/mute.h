/* Findings that the operator knows of and does not want to hear about. */
#ifndef IBS_FINDINGS_MUTE_H
#define IBS_FINDINGS_MUTE_H

#include "analysis/findings/mute_names.h"
#include "base/error.h"
#include "model/facts.h"

/* What the mute file held at one time. */
struct ibs_mute_version {
	struct ibs_mute_list list;
	int64_t replaced_ns; /* 0 in the newest */
	struct ibs_mute_version *older;
};

/* Zero-initialise. */
struct ibs_mutes {
	struct ibs_mute_list options;

	/* Set the third with the other two, or to have all matched again. */
	struct ibs_mute_version *file; /* all its versions are in force */
	char host_name[IBS_HOST_NAME_SIZE];
	bool changed;

	/* Of the latest ibs_mutes_update(). */
	const struct ibs_fabric *fabric;
	const struct ibs_host *host;
	bool has_peers; /* other hosts are probed */
	int64_t now_s;
	bool renewed;	    /* any finding may have to change sides */
	bool fits_known;    /* there are nodes to hold the mutes against */
	uint32_t unmatched; /* if so */

	/* What was so when they were last renewed. */
	struct ibs_mute_scene {
		int64_t discovered_ns;
		uint64_t namings, host_arrivals, host_ports;
	} scene;
	int64_t last_expiry_s, next_expiry_s;
};

/* Reads the option's "[KIND][@NODE[:PORT]]". */
int ibs_mute_parse(const char *text, struct ibs_mute *mute,
		   struct ibs_error *err);

int ibs_mutes_add_options(struct ibs_mutes *mutes,
			  const struct ibs_strings *texts,
			  struct ibs_error *err);

/* Frees *@version and all that are older. */
void ibs_mute_versions_drop(struct ibs_mute_version **version);

void ibs_mutes_release(struct ibs_mutes *mutes);

/*
 * Comes before the rules of each sweep. It does nothing unless the mutes, the
 * nodes or their names have changed, or a mute has expired.
 */
void ibs_mutes_update(struct ibs_mutes *mutes, const struct ibs_facts *facts);

/*
 * Whether any of @mutes covers @finding. Either end of a link will do, and any
 * plane of a cable or chassis.
 */
bool ibs_muted(const struct ibs_mutes *mutes,
	       const struct ibs_finding *finding);

/* Whether @mute is known to cover nothing, though it is meant to. */
bool ibs_mute_unmatched(const struct ibs_mutes *mutes,
			const struct ibs_mute *mute);

#endif
