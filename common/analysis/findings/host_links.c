#include "analysis/findings/host_links.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/findings/alarms.h"
#include "analysis/findings/message.h"
#include "analysis/findings/subject.h"
#include "base/text.h"
#include "model/description.h"
#include "model/error_totals.h"

#define BOUNCE_S 30

#define HOSTS_NAMED 4

static const struct ibs_place *host_end(const struct ibs_finding *finding)
{
	const struct ibs_subject *at = &finding->subject;

	return at->place.type == IBS_HCA ? &at->place : &at->peer;
}

static const struct ibs_place *switch_end(const struct ibs_finding *finding)
{
	const struct ibs_subject *at = &finding->subject;

	return at->place.type == IBS_HCA ? &at->peer : &at->place;
}

/* "gpu01" of "gpu01 mlx5_0". A factory's description names no host. */
static struct ibs_phrase host_name(const struct ibs_finding *finding)
{
	const struct ibs_place *card = host_end(finding);
	char guid[IBS_GUID_TEXT_SIZE];

	if (ibs_naming_of(card->name) != IBS_NAMING_OWN)
		return ibs_phrase("%s",
				  ibs_guid_is_known(card->guid) ?
					  ibs_text_guid(guid, card->guid) :
					  "a host");
	return ibs_phrase("%.*s", (int)strcspn(card->name, " "), card->name);
}

/* A GUID alone does not say where to go. */
static struct ibs_phrase phrase_host(const struct ibs_finding *finding)
{
	const struct ibs_place *leaf = switch_end(finding);

	if (ibs_naming_of(host_end(finding)->name) == IBS_NAMING_OWN ||
	    !leaf->name[0])
		return host_name(finding);
	return ibs_phrase("%s on %s", host_name(finding).text,
			  ibs_phrase_place(leaf).text);
}

uint64_t ibs_host_key(const struct ibs_finding *finding)
{
	const struct ibs_place *card = host_end(finding);

	if (!ibs_guid_is_known(card->guid) && card->ambiguous)
		return card->guid;
	return ibs_text_hash(host_name(finding).text);
}

static uint64_t link_key(const struct ibs_finding *finding)
{
	return ibs_index_key(host_end(finding)->guid, host_end(finding)->port);
}

/* Without its own link the collector is blind, which cannot wait. */
static bool comes_with_reboots(const struct ibs_fabric *fabric,
			       const struct ibs_finding *finding)
{
	return (ibs_is_fall(finding) || finding->kind == IBS_PORT_NOT_ACTIVE ||
		finding->kind == IBS_NODE_UNREACHABLE) &&
	       !finding->subject.local && host_end(finding)->type == IBS_HCA &&
	       !ibs_subject_is_own_link(fabric, &finding->subject);
}

int64_t ibs_bounce_ns(const struct ibs_options *options)
{
	return ibs_ns(fmin(options->hold_s, BOUNCE_S));
}

static bool wave_is_booting(const struct ibs_finding_store *store,
			    const struct ibs_wave_part *part)
{
	return part->wave_ns &&
	       (!part->boot_ns || store->now_ns - part->boot_ns < IBS_BOOT_NS);
}

bool ibs_host_link_may_bounce(const struct ibs_finding_store *store,
			      const struct ibs_finding *finding)
{
	return finding->wave.waiting && !finding->wave.lone &&
	       wave_is_booting(store, &finding->wave);
}

bool ibs_host_link_outlasts_boot(const struct ibs_finding_store *store,
				 const struct ibs_finding *finding)
{
	return finding->wave.fell_ns == store->now_ns &&
	       !wave_is_booting(store, &finding->wave);
}

/* A new finding takes the part that its link has already. */
static void hand_parts_on(struct ibs_finding_store *store,
			  const struct ibs_fabric *fabric,
			  struct ibs_index *parts)
{
	ibs_index_clear(parts);
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (finding->wave.fell_ns &&
		    (ibs_is_fall(finding) ||
		     ibs_index_get(parts, link_key(finding)) == IBS_NONE) &&
		    ibs_index_put(parts, link_key(finding), i))
			store->out_of_memory = true;
	}
	for (uint32_t i = 0; i < store->count && parts->count; i++) {
		struct ibs_finding *finding = &store->items[i];

		if (!finding->active || !finding->changed ||
		    !comes_with_reboots(fabric, finding))
			continue;

		uint32_t index = ibs_index_get(parts, link_key(finding));

		if (index == IBS_NONE)
			continue;

		struct ibs_finding *before = &store->items[index];

		finding->wave = before->wave;
		finding->wave.leads &= !before->active;
		if (!before->active)
			before->wave = (struct ibs_wave_part){ 0 };
	}
}

/* A finding is also active while it is held, and while its link flaps. */
static bool is_down_now(const struct ibs_fabric *fabric,
			const struct ibs_finding *finding)
{
	if (!finding->active || !ibs_is_fall(finding) ||
	    finding->verdict == IBS_IS_FALSE)
		return false;
	if (finding->verdict == IBS_IS_UNKNOWN || !fabric)
		return ibs_host_link_is_down(finding);
	if (finding->kind == IBS_LINK_DOWN)
		return true;

	const struct ibs_place *end = switch_end(finding);
	uint32_t port = ibs_graph_port(fabric->graph,
				       ibs_graph_find(fabric->graph, end->guid),
				       end->port);

	return port != IBS_NONE &&
	       ibs_fabric_cable_state(fabric, port) == IBS_STATE_DOWN;
}

/* Its host has had time to boot, and the link has still not come to rest. */
static bool flaps_on(const struct ibs_finding_store *store,
		     const struct ibs_finding *finding)
{
	const struct ibs_wave_part *part = &finding->wave;

	return finding->kind == IBS_LINK_FLAPPING && part->wave_ns &&
	       !part->lone && !wave_is_booting(store, part) &&
	       store->now_ns - part->back_ns < ibs_ns(IBS_SETTLE_S);
}

static void note_fall(const struct ibs_finding_store *store,
		      struct ibs_finding *finding)
{
	struct ibs_wave_part *part = &finding->wave;

	/* Or a link that flaps fast would wait for ever. */
	if (!part->waiting || (finding->kind == IBS_LINK_DOWN &&
			       store->options->reboot_grace_s > 0))
		part->fell_ns = store->now_ns;
	if (flaps_on(store, finding)) {
		part->wave_ns = store->now_ns;
		part->lone = true;
		part->told = part->waiting = part->left_behind = false;
		return;
	}
	if (ibs_alarm_covers(finding) ||
	    (wave_is_booting(store, part) && !part->stayed))
		return;
	part->waiting = true;
	part->leads = false;
}

static void follow(const struct ibs_finding_store *store,
		   const struct ibs_fabric *fabric, struct ibs_finding *finding)
{
	struct ibs_wave_part *part = &finding->wave;
	bool was_down = ibs_host_link_is_down(finding);
	bool down = is_down_now(fabric, finding), counted = false;

	if (finding->active && finding->kind == IBS_LINK_FLAPPING) {
		counted = finding->value > part->downs;
		part->downs = (uint32_t)finding->value;
	}
	if (!was_down && (down || counted))
		note_fall(store, finding);
	if (down)
		part->back_ns = 0;
	else if (was_down || counted)
		part->back_ns = store->now_ns;
	if (!part->boot_ns)
		part->boot_ns = part->back_ns;
	part->stayed = !down && store->now_ns - part->back_ns >=
					ibs_bounce_ns(store->options);
	if (!down && ibs_host_link_may_bounce(store, finding))
		part->waiting = false;
	if (finding->active)
		return;
	part->leads = false;
	if (finding->muted || finding->verdict == IBS_IS_SUPERSEDED)
		*part = (struct ibs_wave_part){ 0 };
}

void ibs_host_links_follow(struct ibs_finding_store *store,
			   const struct ibs_fabric *fabric,
			   struct ibs_index *scratch)
{
	hand_parts_on(store, fabric, scratch);
	for (uint32_t i = 0; i < store->count; i++)
		if (store->items[i].wave.fell_ns ||
		    comes_with_reboots(fabric, &store->items[i]))
			follow(store, fabric, &store->items[i]);
}

/* Returns whether it fits, with room left to count the others. */
static bool add_host(struct ibs_phrase *names,
		     const struct ibs_finding *finding)
{
	struct ibs_phrase host = phrase_host(finding);

	if (strlen(names->text) + strlen(host.text) +
		    sizeof(",  and 65536 more") >
	    sizeof(names->text))
		return false;
	*names = ibs_phrase("%s%s%s", names->text, *names->text ? ", " : "",
			    host.text);
	return true;
}

void ibs_raise_hosts_down(struct ibs_finding_store *store, int64_t wave_ns,
			  bool only_down, struct ibs_index *scratch)
{
	struct ibs_claim claim = { IBS_HOSTS_DOWN,
				   IBS_WARNING,
				   { (uint64_t)wave_ns } };
	struct ibs_phrase names = { "" }, where = { "" };
	uint64_t common = 0;
	uint32_t named = 0;

	ibs_index_clear(scratch);
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];
		const struct ibs_place *leaf = switch_end(finding);
		uint32_t before = scratch->count;

		if (finding->wave.wave_ns != wave_ns || finding->wave.lone ||
		    finding->muted ||
		    (only_down && !ibs_host_link_is_down(finding)))
			continue;
		if (!before)
			where = ibs_phrase(" on %s",
					   ibs_phrase_node(leaf).text);
		else if (leaf->guid != common)
			where.text[0] = '\0';
		common = leaf->guid;
		if (ibs_index_put(scratch, ibs_host_key(finding), 0))
			store->out_of_memory = true;
		if (scratch->count > before && before == named &&
		    named < HOSTS_NAMED)
			named += add_host(&names, finding);
	}
	claim.value = scratch->count;
	if (scratch->count > named)
		names = ibs_phrase("%s and %u more", names.text,
				   scratch->count - named);
	ibs_store_raise(store, &claim,
			"The links of %u hosts%s went down together (%s): "
			"unless they are being restarted, check %s.",
			scratch->count, where.text, names.text,
			where.text[0] ? "their power and that switch" :
					"their power");
}
