/* Keeps the mutes up with their file, and tells of those that match nothing. */
#ifndef IBS_COLLECT_MUTE_WATCH_H
#define IBS_COLLECT_MUTE_WATCH_H

#include <sys/stat.h>

#include "analysis/findings/mute.h"
#include "model/backend.h"

struct ibs_mute_watch {
	const struct ibs_context *context;
	struct ibs_mutes *mutes;
	struct stat stamp;
	struct ibs_latch trouble;
	bool behind; /* the file as it is now is not in force */
	bool retry;  /* and may be, though it does not change */
	bool waited; /* for its last line to end, which is done only once */
};

/* A file that cannot be read is an error; a bad line is a warning. */
int ibs_mute_watch_open(struct ibs_mute_watch *watch, struct ibs_mutes *mutes,
			const struct ibs_context *context,
			struct ibs_error *err);

/* Before the judge. If the file cannot be read, its mutes stay in force. */
void ibs_mute_watch_refresh(struct ibs_mute_watch *watch);

/* After the judge. Each mute is named once for as long as it is unmatched. */
void ibs_mute_watch_tell(struct ibs_mute_watch *watch);

#endif
