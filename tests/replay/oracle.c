#include "oracle.h"

#include <string.h>

/* Sweeps that are a minute apart may begin this much later. */
#define JITTER_S 2

struct oracle {
	const struct week *week;
	struct outcome *outcomes;
	offence_fn *offend;
	void *context;
};

static bool is_listed(const char *kind, const char *list)
{
	size_t length = strlen(kind);

	for (const char *at = list; (at = strstr(at, kind)); at += length)
		if ((at == list || at[-1] == ' ') &&
		    (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static bool is_fall(const char *kind)
{
	return is_listed(kind, "link_down link_flapping");
}

static bool may_look_like(const struct fault *fault, const char *kind)
{
	return is_listed(kind, fault->kinds) || is_listed(kind, fault->also) ||
	       (fault->worked_on && is_fall(kind));
}

static bool could_cause(const struct fault *fault, const struct series *series)
{
	return fault->at[series->place] && series->severity <= fault->worst &&
	       may_look_like(fault, series->kind);
}

/* The latest fault that accounts for @entry, or NULL. */
static const struct fault *cause_of(const struct week *week,
				    const struct entry *entry)
{
	const struct fault *cause = NULL;

	for (uint32_t i = 0; i < week->fault_count; i++) {
		const struct fault *fault = &week->faults[i];

		if (fault->begins <= entry->time &&
		    (entry->time <= fault->gone_by ||
		     entry->type == ALL_CLEAR) &&
		    (!cause || fault->begins > cause->begins) &&
		    could_cause(fault, &entry->series))
			cause = fault;
	}
	return cause;
}

static bool names_it(const struct fault *fault, const struct series *series)
{
	return is_listed(series->kind, fault->kinds) &&
	       series->severity >= fault->severity;
}

/* Or muted: a mute that is removed applies for one more sweep. */
static bool is_shown_at(const struct week *week, const struct fault *fault,
			const struct outcome *outcome, double time)
{
	return time <= outcome->shown_until ||
	       (fault->muted_until > 0 &&
		outcome->shown_until >= fault->muted_from &&
		time <= watched_for(week, fault->muted_until,
				    3 * week->site.interval_s));
}

static void judge_finding(const struct oracle *self, const struct fault *fault,
			  struct outcome *outcome, const struct entry *entry)
{
	if (entry->type == FINDING && entry->until > fault->gone_by)
		self->offend(self->context, NEVER_CLEARED, fault->gone_by,
			     fault, entry);
	if (isinf(outcome->found) && names_it(fault, &entry->series))
		outcome->shown_until = outcome->found = entry->time;
	if (entry->type != FINDING)
		return;
	if (is_fall(entry->series.kind))
		outcome->fallen_until =
			fmax(outcome->fallen_until, entry->until);
	if (is_shown_at(self->week, fault, outcome, entry->time))
		outcome->shown_until = fmax(outcome->shown_until, entry->until);
}

static bool may_page(const struct week *week, const struct fault *fault)
{
	return fault->role != MUTED &&
	       (fault->role != REBOOT || week->site.reboot_grace_s == 0);
}

static void judge_page(const struct oracle *self, const struct fault *fault,
		       struct outcome *outcome, const struct entry *entry)
{
	enum ibs_severity severity = entry->series.severity;

	if (!may_page(self->week, fault)) {
		self->offend(self->context, FALSE_PAGE, entry->time, fault,
			     entry);
		return;
	}
	if (severity <= outcome->loudest)
		self->offend(self->context, REPEATED_PAGE, entry->time, fault,
			     entry);
	else if (outcome->pages)
		outcome->escalations++;
	else
		outcome->pages++;
	outcome->loudest = IBS_MAX(outcome->loudest, severity);
	if (severity >= fault->severity)
		outcome->paged = fmin(outcome->paged, entry->time);
	if (!only_happens(entry->series.kind))
		outcome->open_page = entry;
}

static void judge_all_clear(const struct oracle *self,
			    const struct fault *fault, struct outcome *outcome,
			    const struct entry *entry)
{
	if (entry->time < fault->lasts_until)
		self->offend(self->context, CLEARED_EARLY, entry->time, fault,
			     entry);
	if (entry->time <= fault->closed_by)
		outcome->open_page = NULL;
}

static void judge_unexplained(const struct oracle *self,
			      const struct entry *entry)
{
	if (entry->type == PAGE)
		self->offend(self->context, FALSE_PAGE, entry->time, NULL,
			     entry);
	else if (entry->type == FINDING && entry->series.severity > IBS_INFO)
		self->offend(self->context, FALSE_FINDING, entry->time, NULL,
			     entry);
}

static bool is_named_by(const struct entry *page, const struct fault *fault)
{
	for (unsigned host = 0; host < HOSTS; host++)
		if (fault->at[host] &&
		    (strstr(page->message, node_name(host)) ||
		     strstr(page->message, " more)")))
			return true;
	return false;
}

/*
 * Hosts that go down at once by chance, or while the agent is stopped, get one
 * page between them. Returns whether @page is news of any such host.
 */
static bool share_page(const struct oracle *self, const struct entry *page)
{
	bool is_news = false;

	for (uint32_t i = 0; i < self->week->fault_count; i++) {
		const struct fault *fault = &self->week->faults[i];
		struct outcome *outcome = &self->outcomes[i];

		if (fault->at[WHOLE_FABRIC] ||
		    page->time > outcome->fallen_until ||
		    !may_page(self->week, fault) || outcome->pages ||
		    outcome->shared_page || !is_named_by(page, fault))
			continue;
		is_news = outcome->shared_page = true;
		if (is_fall(fault->kinds))
			outcome->paged = fmin(outcome->paged, page->time);
	}
	return is_news;
}

/* A host that falls just after a wave has paged is taken for its straggler. */
static void join_wave(const struct oracle *self, const struct entry *wave,
		      const struct entry *entry)
{
	const struct fault *fault = cause_of(self->week, entry);

	if (!fault || !is_fall(fault->kinds) || entry->series.place >= HOSTS ||
	    entry->time > wave->time + MINUTE + JITTER_S)
		return;

	struct outcome *outcome = &self->outcomes[fault - self->week->faults];

	outcome->paged = fmin(outcome->paged, entry->time);
}

static void judge_entry(const struct oracle *self, const struct entry *entry)
{
	static const enum offence always_wrong[] = {
		[SECOND_RAISE] = RAISED_TWICE,
		[FALLEN_TOTAL] = TOTAL_FELL,
		[ODD_ALARM] = ALARM_DIFFERS,
	};

	if (entry->type >= SECOND_RAISE) {
		self->offend(self->context, always_wrong[entry->type],
			     entry->time, NULL, entry);
		return;
	}

	const struct fault *fault = cause_of(self->week, entry);

	if (entry->type == PAGE && !strcmp(entry->series.kind, "hosts_down") &&
	    share_page(self, entry) &&
	    (!fault || self->outcomes[fault - self->week->faults].pages))
		return;
	if (!fault) {
		judge_unexplained(self, entry);
		return;
	}

	struct outcome *outcome = &self->outcomes[fault - self->week->faults];

	if (entry->type == PAGE)
		judge_page(self, fault, outcome, entry);
	else if (entry->type == ALL_CLEAR)
		judge_all_clear(self, fault, outcome, entry);
	else
		judge_finding(self, fault, outcome, entry);
}

static void judge_outcome(const struct oracle *self, const struct fault *fault,
			  const struct outcome *outcome)
{
	if (outcome->open_page)
		self->offend(self->context, NEVER_CLEARED, fault->closed_by,
			     fault, outcome->open_page);
	if (fault->role != FAULT)
		return;
	if (outcome->found > fault->found_by)
		self->offend(self->context, MISSED, fault->found_by, fault,
			     NULL);
	else if (fault->severity > IBS_INFO && outcome->paged > fault->paged_by)
		self->offend(self->context, MISSED, fault->paged_by, fault,
			     NULL);
	if (!is_shown_at(self->week, fault, outcome, fault->lasts_until))
		self->offend(self->context, CLEARED_EARLY, outcome->shown_until,
			     fault, NULL);
}

void oracle_judge(const struct week *week, const struct diary *diary,
		  struct outcome *outcomes, offence_fn *offend, void *context)
{
	const struct oracle self = { week, outcomes, offend, context };
	const struct entry *wave = NULL;

	for (uint32_t i = 0; i < week->fault_count; i++)
		outcomes[i] = (struct outcome){ INFINITY, INFINITY, INFINITY };
	for (uint32_t i = 0; i < diary->count; i++) {
		const struct entry *entry = &diary->entries[i];

		judge_entry(&self, entry);
		if (entry->type == PAGE &&
		    !strcmp(entry->series.kind, "hosts_down"))
			wave = entry;
		else if (wave && entry->type == FINDING &&
			 is_fall(entry->series.kind))
			join_wave(&self, wave, entry);
	}
	for (uint32_t i = 0; i < week->fault_count; i++)
		judge_outcome(&self, &week->faults[i], &outcomes[i]);
}
