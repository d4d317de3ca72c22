/* Whether a saved state is of this host, or came in another machine's image. */
#ifndef IBS_COLLECT_HOST_MATCH_H
#define IBS_COLLECT_HOST_MATCH_H

#include "model/backend.h"
#include "model/host.h"

enum ibs_host_match {
	IBS_SAME_HOST, /* or it cannot be told, now or later */
	IBS_OTHER_HOST,
	IBS_NO_CARD_YET, /* the driver may come, so ask again */
};

/* Compares the cards of @saved with those in sysfs, at @class_path. */
enum ibs_host_match ibs_host_match(const struct ibs_host *saved,
				   const char *class_path,
				   const struct ibs_context *context);

#endif
