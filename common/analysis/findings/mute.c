#include "analysis/findings/mute.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "model/graph.h"

int ibs_mute_parse(const char *text, struct ibs_mute *mute,
		   struct ibs_error *err)
{
	const char *at = strchrnul(text, '@');

	*mute = (struct ibs_mute){ .kind = ibs_kind_parse(text, at - text) };
	if (mute->kind == IBS_KIND_COUNT && (at != text || !*at))
		return ibs_fail(err, EINVAL,
				"that is no kind of finding; write link_down, "
				"@NODE, @NODE:PORT or link_down@NODE:PORT");
	if (!*at)
		return 0;

	/* Switch descriptions hold colons, so only digits make a port. */
	const char *node = at + 1, *end = strrchr(node, ':');

	if (end && end[1] && !end[1 + strspn(end + 1, "0123456789")]) {
		unsigned long port = strtoul(end + 1, NULL, 10);

		if (port < 1 || port > IBS_MAX_NODE_PORTS)
			return ibs_fail(err, EINVAL, "ports run from 1 to %d",
					IBS_MAX_NODE_PORTS);
		mute->port = (unsigned)port;
	} else {
		end = node + strlen(node);
	}
	if (end == node || (size_t)(end - node) >= sizeof(mute->node))
		return ibs_fail(err, EINVAL,
				"after the @ give a GUID, or a name or pattern "
				"of up to %zu characters",
				sizeof(mute->node) - 1);
	memcpy(mute->node, node, end - node);
	return 0;
}

int ibs_mutes_replace(struct ibs_mutes *mutes, const struct ibs_strings *texts,
		      struct ibs_error *err)
{
	struct ibs_mute *items = ibs_array_create(texts->count, sizeof(*items));
	int rc = items ? 0 : ibs_fail_memory(err);

	for (uint32_t i = 0; i < texts->count && !rc; i++)
		rc = ibs_mute_parse(texts->items[i], &items[i], err);
	free(rc ? items : mutes->items);
	if (!rc)
		*mutes = (struct ibs_mutes){ items, texts->count };
	return rc;
}

static bool covers(const struct ibs_mute *mute, const struct ibs_place *place)
{
	uint64_t guid;

	if (!place->name[0] || (mute->port && mute->port != place->port))
		return false;
	if (!ibs_text_parse_guid(mute->node, &guid) && guid &&
	    guid == place->guid)
		return true;
	return !strcmp(mute->node, place->name) ||
	       !fnmatch(mute->node, place->name, 0);
}

bool ibs_muted(const struct ibs_mutes *mutes, const struct ibs_finding *finding)
{
	for (uint32_t i = 0; i < mutes->count; i++) {
		const struct ibs_mute *mute = &mutes->items[i];

		if (mute->kind != IBS_KIND_COUNT && mute->kind != finding->kind)
			continue;
		if (!mute->node[0] || covers(mute, &finding->subject.place) ||
		    covers(mute, &finding->subject.peer))
			return true;
	}
	return false;
}
