#include "analysis/findings/store.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/findings/mute.h"
#include "base/array.h"
#include "base/text.h"

#define MINUTE_NS (60 * IBS_NS_PER_S)

/* The higher wins when rules disagree. */
enum verdict {
	IS_FALSE,
	IS_UNKNOWN,
	IS_FOLDED,
	IS_TRUE
};

static uint64_t key_of(enum ibs_kind kind, struct ibs_anchor anchor)
{
	return anchor.id * UINT64_C(0x9e3779b97f4a7c15) +
	       (uint64_t)anchor.port * IBS_KIND_COUNT + kind;
}

static struct ibs_finding *find(const struct ibs_board *board, uint64_t key)
{
	uint32_t index = ibs_index_get(&board->by_key, key);

	return index == IBS_NONE || !board->items[index].active ?
		       NULL :
		       &board->items[index];
}

/* Drops what has had its last sweep. The index only shrinks, so cannot fail. */
void ibs_board_begin(struct ibs_board *board, int64_t now_ns)
{
	uint32_t kept = 0;

	board->now_ns = now_ns;
	board->out_of_memory = false;
	if (board->reordered)
		ibs_index_clear(&board->by_key);
	for (uint32_t i = 0; i < board->count; i++) {
		struct ibs_finding *finding = &board->items[i];

		if (!finding->active)
			continue;
		finding->changed = finding->notify = false;
		finding->verdict = IS_FALSE;
		if (board->reordered)
			ibs_index_put(&board->by_key, finding->key, kept);
		if (kept++ != i)
			board->items[kept - 1] = *finding;
	}
	board->count = kept;
	board->reordered = false;
}

/* One that gives way to another finding must not read as good news. */
static void clear(struct ibs_board *board, struct ibs_finding *finding,
		  bool superseded)
{
	char message[sizeof(finding->message) + 16];

	snprintf(message, sizeof(message), "%s: %s",
		 superseded ? "Superseded" : "Cleared", finding->message);
	ibs_text_clean(finding->message, sizeof(finding->message), message,
		       sizeof(message));
	finding->active = false;
	finding->changed = true;
	finding->notify = finding->announced;
	board->standing[finding->kind]--;
	board->reordered = true;
}

static struct ibs_finding *append(struct ibs_board *board,
				  const struct ibs_claim *claim)
{
	uint64_t key = key_of(claim->kind, claim->anchor);
	bool stands = ibs_kind_stands(claim->kind);

	if (ibs_array_reserve(board->items, board->capacity,
			      board->count + 1) ||
	    (stands && ibs_index_put(&board->by_key, key, board->count))) {
		board->out_of_memory = true;
		return NULL;
	}

	struct ibs_finding *finding = &board->items[board->count++];

	*finding = (struct ibs_finding){ .kind = claim->kind,
					 .severity = claim->severity,
					 .subject = claim->subject,
					 .active = stands,
					 .changed = true,
					 .key = key };
	finding->muted = ibs_muted(&board->options->mute, finding);
	board->standing[claim->kind] += stands;
	board->reordered = true;
	return finding;
}

static bool same_place(const struct ibs_place *a, const struct ibs_place *b)
{
	return a->guid == b->guid && a->port == b->port &&
	       !strcmp(a->name, b->name);
}

/* A link keeps the end that it was first reported at. */
static bool same_subject(const struct ibs_subject *a,
			 const struct ibs_subject *b)
{
	return (same_place(&a->place, &b->place) &&
		same_place(&a->peer, &b->peer)) ||
	       (same_place(&a->place, &b->peer) &&
		same_place(&a->peer, &b->place));
}

static bool hold_is_over(const struct ibs_board *board, int64_t since_ns)
{
	return board->now_ns - since_ns >= ibs_ns(board->options->hold_s);
}

/* The tags make a series, so with other tags it is another finding. */
static bool is_superseded(const struct ibs_board *board,
			  const struct ibs_finding *finding,
			  const struct ibs_claim *claim)
{
	return !same_subject(&finding->subject, &claim->subject) ||
	       claim->severity > finding->severity ||
	       (claim->severity < finding->severity &&
		hold_is_over(board, finding->severe_ns));
}

/* To those who get notifications, a new severity is the same alarm. */
static struct ibs_finding *replace(struct ibs_board *board,
				   struct ibs_finding *old,
				   const struct ibs_claim *claim)
{
	struct ibs_claim next = *claim;
	bool same = same_subject(&old->subject, &claim->subject);
	bool announced = same && old->announced;

	clear(board, old, true);
	if (same) {
		old->notify = false;
		next.subject = old->subject;
	}

	struct ibs_finding *finding = append(board, &next);

	if (finding)
		finding->announced = announced;
	return finding;
}

void ibs_board_raise(struct ibs_board *board, const struct ibs_claim *claim,
		     const char *format, ...)
{
	struct ibs_finding *finding =
		find(board, key_of(claim->kind, claim->anchor));
	char message[2 * IBS_MESSAGE_SIZE];
	va_list args;

	if (finding && finding->verdict == IS_TRUE)
		return;
	if (!finding)
		finding = append(board, claim);
	else if (is_superseded(board, finding, claim))
		finding = replace(board, finding, claim);
	if (!finding)
		return;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	ibs_text_clean(finding->message, sizeof(finding->message), message,
		       sizeof(message));
	finding->value = claim->value;
	finding->verdict = IS_TRUE;
	finding->true_ns = board->now_ns;
	if (claim->severity == finding->severity)
		finding->severe_ns = board->now_ns;
}

static void pronounce(struct ibs_board *board, uint32_t kinds,
		      struct ibs_anchor anchor, enum verdict verdict)
{
	for (; kinds; kinds &= kinds - 1) {
		enum ibs_kind kind = __builtin_ctz(kinds);
		struct ibs_finding *finding =
			board->standing[kind] ?
				find(board, key_of(kind, anchor)) :
				NULL;

		if (finding && finding->verdict < verdict)
			finding->verdict = verdict;
	}
}

void ibs_board_keep(struct ibs_board *board, uint32_t kinds,
		    struct ibs_anchor anchor)
{
	pronounce(board, kinds, anchor, IS_UNKNOWN);
}

void ibs_board_fold(struct ibs_board *board, uint32_t kinds,
		    struct ibs_anchor anchor)
{
	pronounce(board, kinds, anchor, IS_FOLDED);
}

void ibs_board_keep_all(struct ibs_board *board, bool local)
{
	for (uint32_t i = 0; i < board->count; i++)
		if (board->items[i].subject.local == local &&
		    board->items[i].verdict == IS_FALSE)
			board->items[i].verdict = IS_UNKNOWN;
}

static int compare(const void *left, const void *right)
{
	const struct ibs_finding *a = left, *b = right;
	bool a_cleared = !a->active && ibs_kind_stands(a->kind);
	bool b_cleared = !b->active && ibs_kind_stands(b->kind);

	if (a_cleared != b_cleared)
		return b_cleared - a_cleared;
	if (a->severity != b->severity)
		return (int)b->severity - (int)a->severity;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;

	int order = strverscmp(a->subject.place.name, b->subject.place.name);

	return order ? order :
		       (int)a->subject.place.port - (int)b->subject.place.port;
}

/* Lesser findings do not use up the notifications of worse ones. */
static bool may_notify(struct ibs_board *board, enum ibs_severity severity)
{
	uint32_t used = 0;

	for (int i = severity; i < IBS_SEVERITY_COUNT; i++)
		used += board->notified[i];
	if (used >= (uint32_t)board->options->max_notifications)
		return false;
	board->notified[severity]++;
	return true;
}

static void announce(struct ibs_board *board)
{
	if (board->now_ns - board->minute_ns >= MINUTE_NS) {
		memset(board->notified, 0, sizeof(board->notified));
		board->held_told = false;
	}
	if (!board->held_told &&
	    !(board->notified[IBS_INFO] | board->notified[IBS_WARNING] |
	      board->notified[IBS_CRITICAL]))
		board->minute_ns = board->now_ns;
	for (uint32_t i = 0; i < board->count; i++) {
		struct ibs_finding *finding = &board->items[i];

		if (!finding->changed || finding->muted ||
		    (!finding->active && ibs_kind_stands(finding->kind)))
			continue;
		finding->notify = may_notify(board, finding->severity);
		finding->announced |= finding->notify;
		board->held += !finding->notify;
	}
	if (!board->held || board->held_told)
		return;

	struct ibs_claim claim = {
		.kind = IBS_NOTIFICATIONS_HELD,
		.severity = IBS_WARNING,
		.subject.local = board->options->source == IBS_SOURCE_HOST,
		.value = board->held,
	};
	uint32_t count = board->count;

	ibs_board_raise(
		board, &claim,
		"%u more finding%s had no notification, to keep a storm "
		"down: see them all in ib_finding or with ibsweep check.",
		board->held, ibs_plural(board->held));
	if (board->count > count) {
		board->items[count].notify = true;
		board->held = 0;
		board->held_told = true;
	}
}

static void add_to(struct ibs_finding_counts *counts,
		   const struct ibs_finding *finding)
{
	if (finding->muted)
		counts->muted++;
	else
		counts->by_severity[finding->severity]++;
}

void ibs_board_end(struct ibs_board *board, struct ibs_report *report)
{
	for (uint32_t i = 0; i < board->count; i++) {
		struct ibs_finding *finding = &board->items[i];

		if (finding->active &&
		    (finding->verdict == IS_FOLDED ||
		     (finding->verdict == IS_FALSE &&
		      hold_is_over(board, finding->true_ns))))
			clear(board, finding, finding->verdict == IS_FOLDED);
	}
	if (board->reordered)
		qsort(board->items, board->count, sizeof(*board->items),
		      compare);
	announce(board);

	report->findings =
		(struct ibs_finding_list){ board->items, board->count };
	report->all_findings = report->fabric_findings =
		(struct ibs_finding_counts){ 0 };
	for (uint32_t i = 0; i < board->count; i++) {
		if (!board->items[i].active)
			continue;
		add_to(&report->all_findings, &board->items[i]);
		if (!board->items[i].subject.local)
			add_to(&report->fabric_findings, &board->items[i]);
	}
}

void ibs_board_release(struct ibs_board *board)
{
	free(board->items);
	ibs_index_release(&board->by_key);
}
