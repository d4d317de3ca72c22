#include "model/kinds.h"

#include <string.h>
#include <strings.h>

#define STATE(id, name, group) [id] = { name, group, false },
#define EVENT(id, name) [id] = { name, IBS_NO_GROUP, true },

const struct ibs_kind_def ibs_kind_defs[IBS_KIND_COUNT] = { IBS_KINDS(STATE,
								      EVENT) };

enum ibs_kind ibs_kind_parse(const char *name, size_t length)
{
	int kind = 0;

	while (kind < IBS_KIND_COUNT &&
	       (strlen(ibs_kind_name(kind)) != length ||
		strncasecmp(ibs_kind_name(kind), name, length) != 0))
		kind++;
	return kind;
}
