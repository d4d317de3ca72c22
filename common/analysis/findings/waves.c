#include "analysis/findings/waves.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/findings/host_links.h"
#include "base/array.h"

#define LEAST_HOSTS 3

/* Hosts that fall this close to each other are one wave. */
#define JOIN_S 60

/* The sum of the parts that findings have in one wave. */
struct ibs_wave {
	int64_t wave_ns, fell_ns, moved_ns;
	int64_t grew_ns; /* as fell_ns, without the links that fell again */
	uint32_t parts, parts_down, hosts_down, hosts_overdue;
	bool lone, told;
	bool has_leader;
	bool led; /* by a link that is down */
};

/* The index holds several kinds of key. */
enum key_kind {
	WAVE,
	HOST_DOWN,
	HOST_OVERDUE,
	HOST_FALLING,
	LATEST_OF_HOST,
};

struct context {
	struct ibs_waves *waves;
	struct ibs_finding_store *store;
	const struct ibs_options *options;
	int64_t now_ns;
};

static uint64_t key_of(enum key_kind kind, int64_t wave_ns, uint64_t host)
{
	return ibs_index_key(ibs_index_key(host, kind), (uint64_t)wave_ns);
}

static uint64_t wave_key(const struct ibs_finding *finding)
{
	return key_of(WAVE, finding->wave.wave_ns,
		      finding->wave.lone ? ibs_host_key(finding) : 0);
}

/* Returns whether @key is new. */
static bool note(const struct context *c, uint64_t key, uint32_t value)
{
	uint32_t before = c->waves->index.count;

	if (ibs_index_put(&c->waves->index, key, value))
		c->store->out_of_memory = true;
	return c->waves->index.count > before;
}

static struct ibs_wave *find(const struct context *c, uint64_t key)
{
	uint32_t index = ibs_index_get(&c->waves->index, key);

	return index == IBS_NONE ? NULL : &c->waves->items[index];
}

static bool is_member(const struct ibs_finding *finding)
{
	return finding->wave.wave_ns && !finding->wave.waiting &&
	       !(finding->muted && finding->active);
}

static bool has_fallen_again(const struct ibs_wave_part *part)
{
	return part->boot_ns && part->fell_ns > part->boot_ns;
}

static bool is_recent(const struct context *c, int64_t when_ns)
{
	return when_ns >= c->now_ns - ibs_ns(JOIN_S) ||
	       (c->waves->swept_ns && when_ns >= c->waves->swept_ns);
}

static bool is_joinable(const struct context *c, const struct ibs_wave *wave)
{
	return wave->parts_down && is_recent(c, wave->fell_ns);
}

/* Whether --reboot-grace is over for it. */
static bool is_overdue(const struct context *c,
		       const struct ibs_finding *finding)
{
	const struct ibs_options *options = c->options;
	int64_t grace_ns = ibs_ns(options->reboot_grace_s);

	if (!grace_ns || (ibs_host_link_is_down(finding) &&
			  finding->verdict == IBS_IS_TRUE &&
			  c->now_ns - finding->wave.fell_ns >= grace_ns))
		return true;
	/* Only further downs keep a link flapping for this long. */
	return finding->kind == IBS_LINK_FLAPPING && finding->active &&
	       finding->true_ns - finding->raised_ns >
		       2 * ibs_ns(options->flap_window_s) + grace_ns;
}

static struct ibs_wave *find_or_add(const struct context *c,
				    const struct ibs_finding *finding)
{
	struct ibs_waves *waves = c->waves;
	uint64_t key = wave_key(finding);
	struct ibs_wave *wave = find(c, key);

	if (wave)
		return wave;
	if (ibs_array_reserve(waves->items, waves->capacity,
			      waves->count + 1) ||
	    !note(c, key, waves->count)) {
		c->store->out_of_memory = true;
		return NULL;
	}
	wave = &waves->items[waves->count++];
	*wave = (struct ibs_wave){ finding->wave.wave_ns, INT64_MIN, INT64_MIN,
				   INT64_MIN, .lone = finding->wave.lone };
	return wave;
}

static void add_part(const struct context *c, struct ibs_wave *wave,
		     const struct ibs_finding *finding)
{
	const struct ibs_wave_part *part = &finding->wave;
	bool down = ibs_host_link_is_down(finding);
	uint64_t host = ibs_host_key(finding);

	wave->parts++;
	wave->parts_down += down;
	wave->told |= part->told;
	wave->has_leader |= part->leads;
	wave->led |= part->leads && down;
	wave->fell_ns = IBS_MAX(wave->fell_ns, part->fell_ns);
	if (!has_fallen_again(part))
		wave->grew_ns = IBS_MAX(wave->grew_ns, part->fell_ns);
	wave->moved_ns =
		IBS_MAX(wave->moved_ns, down ? part->fell_ns : part->back_ns);
	if (wave->lone) {
		if (is_joinable(c, wave))
			note(c, key_of(LATEST_OF_HOST, 0, host),
			     (uint32_t)(wave - c->waves->items));
		return;
	}
	if (down)
		wave->hosts_down +=
			note(c, key_of(HOST_DOWN, wave->wave_ns, host), 0);
	if (is_overdue(c, finding))
		wave->hosts_overdue +=
			note(c, key_of(HOST_OVERDUE, wave->wave_ns, host), 0);
}

static void add_up(const struct context *c)
{
	c->waves->count = 0;
	ibs_index_clear(&c->waves->index);
	for (uint32_t i = 0; i < c->store->count; i++) {
		const struct ibs_finding *finding = &c->store->items[i];
		struct ibs_wave *wave =
			is_member(finding) ? find_or_add(c, finding) : NULL;

		if (wave)
			add_part(c, wave, finding);
	}
}

static void enter(struct ibs_finding *finding, const struct ibs_wave *wave)
{
	struct ibs_wave_part *part = &finding->wave;

	if (part->wave_ns != wave->wave_ns)
		part->boot_ns = part->back_ns;
	part->wave_ns = wave->wave_ns;
	part->lone = wave->lone;
	part->told = wave->told;
	part->waiting = part->leads = part->left_behind = false;
}

static void go_alone(const struct context *c, struct ibs_finding *finding)
{
	enter(finding, &(struct ibs_wave){ c->now_ns, .lone = true });
}

static bool is_waiting(const struct ibs_finding *finding)
{
	return finding->wave.waiting && !finding->muted;
}

/* The bounces of booting hosts keep their wave open only to its own links. */
static const struct ibs_wave *wave_to_join(const struct context *c,
					   const struct ibs_wave *growing,
					   const struct ibs_finding *finding)
{
	const struct ibs_wave *own = find(c, wave_key(finding));

	if (growing)
		return growing;
	if (own && !own->lone && is_joinable(c, own))
		return own;
	return find(c, key_of(LATEST_OF_HOST, 0, ibs_host_key(finding)));
}

/* Returns whether any were waiting. */
static bool join_ongoing(const struct context *c)
{
	const struct ibs_wave *growing = NULL;
	bool any = false;

	for (uint32_t i = 0; i < c->waves->count; i++) {
		const struct ibs_wave *wave = &c->waves->items[i];

		if (!wave->lone && wave->parts_down &&
		    is_recent(c, wave->grew_ns))
			growing = wave;
	}
	for (uint32_t i = 0; i < c->store->count; i++) {
		struct ibs_finding *finding = &c->store->items[i];

		if (!is_waiting(finding))
			continue;

		const struct ibs_wave *wave = wave_to_join(c, growing, finding);

		any = true;
		if (wave)
			enter(finding, wave);
	}
	return any;
}

/* For how long it is known to have fallen; negative while it may bounce. */
static int64_t waited_ns(const struct context *c,
			 const struct ibs_finding *finding)
{
	return c->now_ns - finding->wave.fell_ns -
	       (ibs_host_link_may_bounce(c->store, finding) ?
			ibs_bounce_ns(c->options) :
			0);
}

/* Those that wait, and those that a slow wave has begun with. */
static bool is_falling(const struct context *c,
		       const struct ibs_finding *finding)
{
	if (is_waiting(finding))
		return waited_ns(c, finding) >= 0;
	return is_member(finding) && finding->wave.lone &&
	       ibs_host_link_is_down(finding) &&
	       !has_fallen_again(&finding->wave) &&
	       is_recent(c, finding->wave.fell_ns);
}

/* Decides once no more hosts fall, or the first has waited for too long. */
static void form(const struct context *c)
{
	int64_t quiet_ns = ibs_ns(fmin(fmax(c->options->hold_s / 6, 2), 10));
	int64_t least_ns = INT64_MAX, most_ns = -1;
	uint32_t hosts = 0;

	for (uint32_t i = 0; i < c->store->count; i++) {
		const struct ibs_finding *finding = &c->store->items[i];

		if (!is_falling(c, finding))
			continue;
		hosts += note(c, key_of(HOST_FALLING, 0, ibs_host_key(finding)),
			      0);
		if (is_waiting(finding)) {
			least_ns = IBS_MIN(least_ns, waited_ns(c, finding));
			most_ns = IBS_MAX(most_ns, waited_ns(c, finding));
		}
	}
	if (most_ns < 0 || (least_ns < quiet_ns && most_ns < ibs_ns(JOIN_S)))
		return;
	for (uint32_t i = 0; i < c->store->count; i++) {
		struct ibs_finding *finding = &c->store->items[i];

		if (!is_falling(c, finding))
			continue;
		if (hosts >= LEAST_HOSTS) {
			enter(finding, &(struct ibs_wave){ c->now_ns });
		} else if (ibs_host_link_may_bounce(c->store, finding)) {
			finding->wave.waiting = false;
			finding->wave.left_behind = true;
		} else if (is_waiting(finding) &&
			   waited_ns(c, finding) >= quiet_ns) {
			go_alone(c, finding);
		}
	}
}

/* One link speaks for its host; another, if that comes back without it. */
static void choose_leader(const struct context *c, struct ibs_wave *wave,
			  struct ibs_finding *finding, bool settled)
{
	bool down = ibs_host_link_is_down(finding);
	bool takes_over =
		(settled && down && !wave->led) ||
		(finding->kind == IBS_LINK_FLAPPING && !wave->has_leader &&
		 ibs_host_link_outlasts_boot(c->store, finding));

	if (!finding->active || (wave->told && !takes_over) ||
	    (finding->kind != IBS_LINK_FLAPPING && !is_overdue(c, finding)))
		return;
	finding->wave.leads = wave->has_leader = wave->told = true;
	finding->companions = wave->parts_down - down;
	wave->led = down;
}

static void judge_part(const struct context *c, struct ibs_wave *wave,
		       struct ibs_finding *finding)
{
	struct ibs_wave_part *part = &finding->wave;
	bool settled = c->now_ns - wave->moved_ns >= ibs_ns(IBS_SETTLE_S);
	bool down = ibs_host_link_is_down(finding);

	if (wave->lone)
		choose_leader(c, wave, finding, settled);
	part->told = wave->told;
	part->left_behind = down && (part->left_behind ||
				     2 * wave->parts_down <= wave->parts);

	bool too_few = !wave->told && wave->hosts_down < LEAST_HOSTS;

	if (settled && (!finding->active || !ibs_is_fall(finding)))
		*part = (struct ibs_wave_part){ 0 };
	else if (!wave->lone && finding->verdict != IBS_IS_UNKNOWN &&
		 ((settled && part->left_behind) ||
		  (too_few && is_overdue(c, finding))))
		go_alone(c, finding);
}

static void tell(const struct context *c, struct ibs_index *scratch)
{
	for (uint32_t i = 0; i < c->waves->count; i++) {
		struct ibs_wave *wave = &c->waves->items[i];

		if (wave->told || wave->hosts_overdue < LEAST_HOSTS)
			continue;
		ibs_raise_hosts_down(c->store, wave->wave_ns,
				     c->options->reboot_grace_s > 0 &&
					     wave->hosts_down >= LEAST_HOSTS,
				     scratch);
		wave->told = true;
	}
}

void ibs_waves_follow(struct ibs_waves *waves, struct ibs_finding_store *store,
		      const struct ibs_fabric *fabric,
		      struct ibs_index *scratch)
{
	const struct context c = { waves, store, store->options,
				   store->now_ns };

	ibs_host_links_follow(store, fabric, scratch);
	add_up(&c);
	if (join_ongoing(&c)) {
		form(&c);
		add_up(&c);
	}
	tell(&c, scratch);
	for (uint32_t i = 0; i < store->count; i++) {
		struct ibs_finding *finding = &store->items[i];
		struct ibs_wave *wave =
			is_member(finding) ? find(&c, wave_key(finding)) : NULL;

		if (wave)
			judge_part(&c, wave, finding);
	}
	waves->swept_ns = store->now_ns;
}

void ibs_waves_release(struct ibs_waves *waves)
{
	free(waves->items);
	ibs_index_release(&waves->index);
}
