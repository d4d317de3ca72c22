/*
 * The M_Keys on their way to the helper's standard input. The common key comes
 * first, and alone unless ports are listed, so that an agent and a helper of
 * different versions understand each other.
 */
#ifndef IBS_DISCOVERY_KEY_STREAM_H
#define IBS_DISCOVERY_KEY_STREAM_H

#include <limits.h>
#include <stdio.h>

#include "base/error.h"
#include "model/keys.h"

struct ibs_discovery_keys {
	struct ibs_keys mkeys;
	/* These only if it lists ports. */
	uint64_t own_guid;
	char neighbors_path[PATH_MAX];
};

/* Returns text for the caller to free, or NULL if memory runs out. */
char *ibs_key_stream_text(const struct ibs_keys *mkeys, uint64_t own_guid,
			  const char *mkey_file);

/*
 * Gives -ENODATA if @stream is empty. Whatever the result, the caller releases
 * the mkeys of @keys.
 */
int ibs_key_stream_read(FILE *stream, struct ibs_discovery_keys *keys,
			struct ibs_error *err);

#endif
