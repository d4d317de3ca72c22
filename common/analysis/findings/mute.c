#include "analysis/findings/mute.h"

#include <stdlib.h>
#include <string.h>

#include "model/fabric.h"
#include "model/host.h"

int ibs_mute_parse(const char *text, struct ibs_mute *mute,
		   struct ibs_error *err)
{
	const char *at = strchrnul(text, '@');

	*mute = (struct ibs_mute){ .kind = ibs_kind_parse(text, at - text),
				   .until_s = IBS_MUTE_FOREVER };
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
		ibs_mute_add_port(mute, (unsigned)port);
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

int ibs_mutes_add_options(struct ibs_mutes *mutes,
			  const struct ibs_strings *texts,
			  struct ibs_error *err)
{
	struct ibs_mute_list *list = &mutes->options;

	mutes->changed = true;
	for (uint32_t i = 0; i < texts->count; i++) {
		struct ibs_mute mute;
		uint64_t guid;

		if (ibs_mute_parse(texts->items[i], &mute, err))
			return -EINVAL;
		if (ibs_mute_list_add(list, &mute) ||
		    (mute.node[0] && ibs_mute_list_add_name(list, mute.node)) ||
		    (!ibs_text_parse_guid(mute.node, &guid) &&
		     ibs_mute_list_add_guid(list, guid)))
			return ibs_fail_memory(err);
	}
	return 0;
}

void ibs_mute_versions_drop(struct ibs_mute_version **version)
{
	while (*version) {
		struct ibs_mute_version *dropped = *version;

		*version = dropped->older;
		ibs_mute_list_release(&dropped->list);
		free(dropped);
	}
}

void ibs_mutes_release(struct ibs_mutes *mutes)
{
	ibs_mute_list_release(&mutes->options);
	ibs_mute_versions_drop(&mutes->file);
}

/* Whether a finding is covered */

struct question {
	enum ibs_kind kind;
	unsigned port;
	int64_t now_s;
};

static bool applies(void *context, const struct ibs_mute *mute)
{
	const struct question *asked = context;

	return (mute->kind == IBS_KIND_COUNT || mute->kind == asked->kind) &&
	       asked->now_s < mute->until_s &&
	       ibs_mute_has_port(mute, asked->port, asked->port);
}

static bool applies_anywhere(void *context, struct ibs_mute *mute,
			     const char *pattern)
{
	(void)pattern;
	return applies(context, mute);
}

static bool is_true_match(void *context, struct ibs_mute *mute,
			  bool only_in_file)
{
	(void)context, (void)mute;
	return !only_in_file;
}

static uint64_t device_guid(const struct ibs_host *host, const char *device)
{
	for (uint32_t i = 0; host && i < host->port_count; i++)
		if (!strcmp(host->ports[i]->device, device))
			return host->ports[i]->card.node_guid;
	return 0;
}

static bool covers_place(const struct ibs_mutes *mutes,
			 const struct ibs_mute_list *list, enum ibs_kind kind,
			 const struct ibs_place *place, bool local)
{
	struct question asked = { kind, place->port, mutes->now_s };
	struct ibs_mute_search search = { applies, is_true_match, &asked };
	struct ibs_mute_names names;

	if (local)
		ibs_mute_names_of_device(&names,
					 device_guid(mutes->host, place->name),
					 mutes->host_name, place->name);
	else if (place->name[0])
		ibs_mute_names_of_node(&names, place->guid, place->type,
				       place->name);
	else
		return false;
	return ibs_mute_search(list, &names, &search);
}

static bool covers(const struct ibs_mutes *mutes,
		   const struct ibs_mute_list *list,
		   const struct ibs_finding *finding)
{
	const struct ibs_subject *subject = &finding->subject;
	struct question asked = { finding->kind, 0, mutes->now_s };

	if (!list->count)
		return false;
	if (ibs_mute_list_by_guid(list, 0, applies_anywhere, &asked) ||
	    covers_place(mutes, list, asked.kind, &subject->place,
			 subject->local) ||
	    covers_place(mutes, list, asked.kind, &subject->peer, false))
		return true;
	if (!subject->all_planes || !mutes->fabric)
		return false;

	struct ibs_place planes[2 * IBS_MAX_PLANES];
	unsigned count = ibs_fabric_places(mutes->fabric, subject, planes);

	while (count--)
		if (covers_place(mutes, list, asked.kind, &planes[count],
				 false))
			return true;
	return false;
}

bool ibs_muted(const struct ibs_mutes *mutes, const struct ibs_finding *finding)
{
	for (const struct ibs_mute_version *version = mutes->file; version;
	     version = version->older)
		if (covers(mutes, &version->list, finding))
			return true;
	return covers(mutes, &mutes->options, finding);
}

/* Whether a mute covers anything */

struct candidate {
	uint32_t node; /* IBS_NONE for a local device */
	unsigned first_port, last_port;
};

static bool lacks_fit(void *context, const struct ibs_mute *mute)
{
	(void)context;
	return mute->fit != IBS_FITS;
}

static bool note_fit(void *context, struct ibs_mute *mute, bool only_in_file)
{
	const struct candidate *candidate = context;
	enum ibs_mute_fit fit = IBS_FITS_NODE;

	if (only_in_file)
		fit = IBS_FITS_IN_FILE;
	else if (ibs_mute_has_port(mute, candidate->first_port,
				   candidate->last_port))
		fit = IBS_FITS;
	if (fit > mute->fit) {
		mute->fit = fit;
		mute->near_node = candidate->node;
	}
	return false;
}

static void find_fits(const struct ibs_mutes *mutes, struct ibs_mute_list *list)
{
	const struct ibs_fabric *fabric = mutes->fabric;
	const struct ibs_host *host = mutes->host;
	struct candidate candidate;
	struct ibs_mute_search search = { lacks_fit, note_fit, &candidate };
	struct ibs_mute_names names;
	bool any_node = false;

	for (uint32_t i = 0; i < list->count; i++) {
		struct ibs_mute *mute = &list->items[i];

		mute->fit = mute->node[0] ? IBS_FITS_NOTHING : IBS_FITS;
		any_node |= mute->node[0] != '\0';
	}
	if (!any_node)
		return;
	for (uint32_t n = 0; fabric && n < fabric->graph->node_count; n++) {
		const struct ibs_node *node = &fabric->graph->nodes[n];

		candidate = (struct candidate){ n, 1, node->port_count };
		ibs_mute_names_of_node(&names, node->guid, node->type,
				       fabric->nodes[n].name);
		ibs_mute_search(list, &names, &search);
	}
	for (uint32_t i = 0; host && i < host->port_count; i++) {
		const struct ibs_hca *hca = host->ports[i];

		candidate =
			(struct candidate){ IBS_NONE, hca->port, hca->port };
		ibs_mute_names_of_device(&names, hca->card.node_guid,
					 mutes->host_name, hca->device);
		ibs_mute_search(list, &names, &search);
	}
}

bool ibs_mute_unmatched(const struct ibs_mutes *mutes,
			const struct ibs_mute *mute)
{
	/* One host cannot tell another's line from a misspelt one. */
	bool may_name_peer =
		mutes->has_peers && (mute->kind == IBS_KIND_COUNT ||
				     ibs_kind_is_of_latency(mute->kind));
	bool foreign = (mute->line || may_name_peer) && !mutes->fabric &&
		       mute->fit == IBS_FITS_NOTHING;

	return mutes->fits_known && mute->fit != IBS_FITS && !foreign &&
	       mutes->now_s < mute->until_s;
}

static void survey(struct ibs_mutes *mutes, struct ibs_mute_list *list)
{
	find_fits(mutes, list);
	for (uint32_t i = 0; i < list->count; i++)
		mutes->unmatched += ibs_mute_unmatched(mutes, &list->items[i]);
}

/* When to look again */

static void note_expiries(struct ibs_mutes *mutes)
{
	mutes->last_expiry_s = INT64_MIN;
	mutes->next_expiry_s = IBS_MUTE_FOREVER;
	for (const struct ibs_mute_version *version = mutes->file; version;
	     version = version->older) {
		for (uint32_t i = 0; i < version->list.count; i++) {
			int64_t until_s = version->list.items[i].until_s;

			if (until_s > mutes->now_s)
				mutes->next_expiry_s =
					IBS_MIN(mutes->next_expiry_s, until_s);
			else
				mutes->last_expiry_s =
					IBS_MAX(mutes->last_expiry_s, until_s);
		}
	}
}

static struct ibs_mute_scene scene_of(const struct ibs_facts *facts)
{
	const struct ibs_host *host = facts->host;
	struct ibs_mute_scene scene = { 0 };

	if (facts->fabric) {
		scene.discovered_ns = facts->fabric->discovered_ns;
		scene.namings = facts->fabric->namings;
	}
	if (host)
		scene.host_arrivals = host->arrivals;
	for (uint32_t i = 0; host && i < host->port_count; i++)
		scene.host_ports += ibs_text_hash(host->ports[i]->device) ^
				    host->ports[i]->card.node_guid;
	return scene;
}

/* A discovery through a port that has no link finds that card alone. */
static bool nodes_are_known(const struct ibs_facts *facts)
{
	if (facts->host && !facts->host->all_listed)
		return false;
	return facts->fabric ? facts->fabric->graph->node_count > 1 :
			       facts->options->source == IBS_SOURCE_HOST;
}

void ibs_mutes_update(struct ibs_mutes *mutes, const struct ibs_facts *facts)
{
	bool known = nodes_are_known(facts);
	struct ibs_mute_scene scene = { 0 };

	if (mutes->file || mutes->options.count)
		scene = scene_of(facts);
	mutes->fabric = facts->fabric;
	mutes->host = facts->host;
	mutes->has_peers = ibs_measures_latency(facts->options);
	mutes->now_s = (facts->now_ns + facts->epoch_offset_ns) / IBS_NS_PER_S;
	/* The clock can be set back, too. */
	mutes->renewed = mutes->changed || known != mutes->fits_known ||
			 mutes->now_s >= mutes->next_expiry_s ||
			 mutes->now_s < mutes->last_expiry_s ||
			 memcmp(&scene, &mutes->scene, sizeof(scene)) != 0;
	if (!mutes->renewed)
		return;
	mutes->changed = false;
	mutes->scene = scene;
	mutes->fits_known = known;
	mutes->unmatched = 0;
	note_expiries(mutes);
	survey(mutes, &mutes->options);
	if (mutes->file)
		survey(mutes, &mutes->file->list);
}
