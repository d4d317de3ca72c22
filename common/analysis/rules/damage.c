/* The rules on errors, their growth and retraining, which are one fault. */
#include "analysis/rules/link_context.h"

#include <math.h>

#include "analysis/rules/advice.h"
#include "analysis/rules/signal.h"
#include "analysis/track/damage.h"

/* A count that hovers at its threshold must not raise a finding again. */
#define LINGERING_WEIGHT 0.5

static const char *const damage_names[IBS_DAMAGE_COUNT] = {
	[IBS_DAMAGE_RCV] = "receive",
	[IBS_DAMAGE_SYMBOL] = "symbol",
	[IBS_DAMAGE_INTEGRITY] = "link integrity",
};

/* At the end that has most of it. */
struct symptom {
	struct ibs_evidence is;
	unsigned end;
};

struct symptoms {
	struct symptom errors, overruns, lost_blocks, recoveries;
	enum ibs_damage type; /* of the errors */
	bool retrained_first;
	bool forgotten; /* there may have been more, which is no longer held */
};

static bool keep_worse(struct symptom *worst, struct ibs_evidence evidence,
		       unsigned end)
{
	if (evidence.weight <= worst->is.weight)
		return false;
	*worst = (struct symptom){ evidence, end };
	return true;
}

static double watched_s(const struct ibs_link_context *link)
{
	return ibs_link_watched_s(link, link->facts->options->error_window_s);
}

static void add_end(struct symptoms *all, const struct ibs_link_context *link,
		    unsigned i)
{
	const struct ibs_options *options = link->facts->options;
	const struct ibs_end *end = link->ends[i];
	const struct ibs_history *history = end->track.history;
	int64_t now_ns = link->facts->now_ns;
	struct ibs_evidence blocks =
		ibs_weigh_lost_blocks(end, options, watched_s(link));
	enum ibs_damage type;

	if (keep_worse(&all->errors,
		       ibs_weigh_errors(end, options, now_ns, &type), i))
		all->type = type;
	keep_worse(&all->overruns, ibs_weigh_overruns(end, options, now_ns), i);
	keep_worse(&all->lost_blocks, blocks, i);
	keep_worse(&all->recoveries, ibs_weigh_recoveries(end, options, now_ns),
		   i);
	/* A restored history keeps no reading far outside the window. */
	all->forgotten |= options->detail == IBS_DETAIL_FULL &&
			  history->fec.read_ns && !blocks.seconds;
	all->retrained_first |= history->retrained_first;
	all->forgotten |= history->forgotten_ns &&
			  now_ns - history->forgotten_ns <
				  ibs_ns(options->error_window_s);
}

static bool is_fault(const struct symptom *symptom)
{
	return symptom->is.weight >= 1;
}

/* " in 5 minutes" */
static struct ibs_phrase phrase_span(const struct ibs_link_context *link,
				     const struct symptom *symptom)
{
	if (symptom->is.stuck)
		return ibs_phrase(", until its counter stuck at the limit");
	return ibs_phrase(" in %s", ibs_phrase_time(fmax(watched_s(link),
							 symptom->is.seconds))
					    .text);
}

/* What ends the advice. */
static const char *last_step(const struct symptoms *all)
{
	bool stuck = (is_fault(&all->overruns) && all->overruns.is.stuck) ||
		     (is_fault(&all->recoveries) && all->recoveries.is.stuck);

	return stuck ? ", then clear the counters with perfquery -R" : "";
}

static struct ibs_phrase phrase_retraining(const struct symptoms *all)
{
	if (!is_fault(&all->recoveries))
		return (struct ibs_phrase){ "" };
	return ibs_phrase(", and the link has retrained %.0f times",
			  all->recoveries.is.count);
}

/* Over the whole window: one error in one second would be above 1e-12. */
static bool is_critical(const struct ibs_link_context *link,
			const struct symptom *errors)
{
	const struct ibs_options *options = link->facts->options;
	double bits = (double)link->ends[errors->end]->rate_bps *
		      fmax(options->error_window_s, errors->is.seconds);

	return is_fault(errors) && bits > 0 &&
	       errors->is.count / bits > options->critical_ber;
}

static enum ibs_kind raise_errors(const struct ibs_link_context *link,
				  const struct symptoms *all)
{
	const struct symptom *errors = &all->errors;
	bool critical = is_critical(link, errors);
	struct ibs_claim claim = ibs_link_claim(
		link, IBS_LINK_ERRORS, critical ? IBS_CRITICAL : IBS_WARNING,
		errors->end, errors->is.count);
	struct ibs_phrase rate = { "" };

	/* Soon after start-up this is above the rate that was judged. */
	if (critical)
		rate = ibs_phrase(
			", a bit error rate of %.0e",
			claim.value /
				fmax(watched_s(link), errors->is.seconds) /
				(double)link->ends[errors->end]->rate_bps);
	ibs_store_raise(
		link->store, &claim, "%s has had %.0f %s error%s%s%s%s: %s%s.",
		ibs_phrase_place(&claim.subject.place).text, claim.value,
		damage_names[all->type], ibs_plural((uint64_t)claim.value),
		phrase_span(link, errors).text, rate.text,
		phrase_retraining(all).text,
		ibs_advise_on_cable(link, "clean", &claim.subject).text,
		last_step(all));
	return claim.kind;
}

static enum ibs_kind raise_lost_blocks(const struct ibs_link_context *link,
				       const struct symptoms *all)
{
	const struct symptom *blocks = &all->lost_blocks;
	struct ibs_claim claim =
		ibs_link_claim(link, IBS_LINK_ERRORS, IBS_WARNING, blocks->end,
			       blocks->is.count);

	ibs_store_raise(link->store, &claim,
			"%s has had %.0f uncorrectable FEC blocks%s%s, so the "
			"signal is too poor: %s%s.",
			ibs_phrase_place(&claim.subject.place).text,
			claim.value, phrase_span(link, blocks).text,
			phrase_retraining(all).text,
			ibs_advise_on_cable(link, "clean", &claim.subject).text,
			last_step(all));
	return claim.kind;
}

static enum ibs_kind raise_overruns(const struct ibs_link_context *link,
				    const struct symptoms *all)
{
	const struct symptom *overruns = &all->overruns;
	struct ibs_claim claim =
		ibs_link_claim(link, IBS_LINK_ERRORS, IBS_WARNING,
			       overruns->end, overruns->is.count);
	const struct ibs_place *peer = &claim.subject.peer;

	ibs_store_raise(
		link->store, &claim,
		"%s has had %.0f buffer overrun%s%s%s, so %s sends more than "
		"flow control allows: reset the link, and if that does not "
		"help, check the firmware of both ends and the cable%s.",
		ibs_phrase_place(&claim.subject.place).text, claim.value,
		ibs_plural((uint64_t)claim.value),
		phrase_span(link, overruns).text, phrase_retraining(all).text,
		peer->name[0] ? ibs_phrase_place(peer).text : "its peer",
		last_step(all));
	return claim.kind;
}

static enum ibs_kind raise_retraining(const struct ibs_link_context *link,
				      const struct symptoms *all)
{
	const struct symptom *recoveries = &all->recoveries;
	struct ibs_claim claim =
		ibs_link_claim(link, IBS_LINK_RETRAINING, IBS_WARNING,
			       recoveries->end, recoveries->is.count);

	ibs_store_raise(
		link->store, &claim,
		"%s has retrained its link %.0f times%s, and traffic "
		"stops each time: %s%s.",
		ibs_phrase_place(&claim.subject.place).text, claim.value,
		phrase_span(link, recoveries).text,
		ibs_advise_on_cable(link, "reseat", &claim.subject).text,
		last_step(all));
	return claim.kind;
}

/* A trend is known only when its period ends, and may be over by then. */
static bool still_errs(const struct ibs_link_context *link, unsigned end)
{
	enum ibs_damage type;

	return ibs_store_is_active(link->store, IBS_ERRORS_RISING, link->id) ||
	       ibs_weigh_errors(link->ends[end], link->facts->options,
				link->facts->now_ns, &type)
			       .count > 0;
}

static bool judge_trend(const struct ibs_link_context *link)
{
	double period_s = link->facts->options->trend_period_s;

	for (unsigned i = 0; i < link->end_count; i++) {
		const struct ibs_history *history =
			link->ends[i]->track.history;

		if (!history)
			continue;

		double errors =
			still_errs(link, i) ?
				ibs_trend_rising(&history->errors, period_s) :
				0;
		double rate = errors > 0 ?
				      errors :
				      ibs_trend_rising(&history->corrections,
						       period_s);

		if (rate <= 0)
			continue;

		struct ibs_claim claim = ibs_link_claim(
			link, IBS_ERRORS_RISING, IBS_WARNING, i, rate * 3600);

		ibs_store_raise(
			link->store, &claim,
			"%s on the %s have grown for %s, to %.0f an hour: %s.",
			errors > 0 ? "Errors" : "FEC corrections",
			ibs_phrase_link(&claim.subject).text,
			ibs_phrase_time(IBS_TREND_PERIODS * period_s).text,
			claim.value,
			ibs_advise(link, IBS_STEP_BEFORE_FAILURE).text);
		return true;
	}
	return false;
}

/* In the order in which they speak for a cable. */
enum rank {
	CRITICAL_ERRORS,
	SYMBOL_RATE,
	TREND,
	RETRAINING_FIRST,
	ERRORS,
	LOST_BLOCKS,
	OVERRUNS,
	BIT_ERROR_RATE,
	OPTICS,
	RAW_TREND,
	RANK_COUNT,
};

/* Returns the kind that it has raised, or IBS_KIND_COUNT. */
static enum ibs_kind raise_rank(const struct ibs_link_context *link,
				const struct symptoms *all, enum rank rank)
{
	if (rank == CRITICAL_ERRORS && is_critical(link, &all->errors))
		return raise_errors(link, all);
	if (rank == SYMBOL_RATE && ibs_raise_ber(link, IBS_CRITICAL))
		return IBS_BER_HIGH;
	if (rank == TREND && judge_trend(link))
		return IBS_ERRORS_RISING;
	if (rank == RETRAINING_FIRST && all->retrained_first)
		return raise_retraining(link, all);
	if (rank == ERRORS && is_fault(&all->errors))
		return raise_errors(link, all);
	if (rank == LOST_BLOCKS && is_fault(&all->lost_blocks))
		return raise_lost_blocks(link, all);
	if (rank == OVERRUNS && is_fault(&all->overruns))
		return raise_overruns(link, all);
	if (rank == BIT_ERROR_RATE && ibs_raise_ber(link, IBS_WARNING))
		return IBS_BER_HIGH;
	if (rank == OPTICS && ibs_raise_optics(link))
		return IBS_OPTICS_OUT_OF_RANGE;
	if (rank == RAW_TREND && ibs_raise_raw_trend(link))
		return IBS_ERRORS_RISING;
	return IBS_KIND_COUNT;
}

/* Down to the first symptom that is not muted. Returns whether there is any. */
static bool raise_worst(const struct ibs_link_context *link,
			const struct symptoms *all)
{
	bool raised = false;

	for (int rank = 0; rank < RANK_COUNT; rank++) {
		enum ibs_kind kind = raise_rank(link, all, rank);

		if (kind == IBS_KIND_COUNT)
			continue;
		if (!ibs_store_is_muted(link->store, kind, link->id))
			return true;
		raised = true;
	}
	if (raised && is_fault(&all->recoveries))
		raise_retraining(link, all);
	return raised;
}

/* Returns the counters that are stuck because of what it has raised. */
static uint32_t judge_symptoms(const struct ibs_link_context *link,
			       const struct symptoms *all)
{
	static const enum ibs_kind kinds[] = { IBS_LINK_ERRORS,
					       IBS_ERRORS_RISING,
					       IBS_LINK_RETRAINING };
	bool raised = raise_worst(link, all);
	double weight = fmax(
		fmax(all->errors.is.weight, all->overruns.is.weight),
		fmax(all->lost_blocks.is.weight, all->recoveries.is.weight));

	for (size_t i = 0; i < IBS_ARRAY_SIZE(kinds); i++)
		if (raised)
			ibs_store_supersede(link->store, kinds[i], link->id);
		else if (all->forgotten || (weight > LINGERING_WEIGHT &&
					    kinds[i] != IBS_ERRORS_RISING))
			ibs_store_mark_unknown(link->store, kinds[i], link->id);
	ibs_settle_signal(link, raised);
	if (raised)
		ibs_link_withdraw_state(link);
	return (is_fault(&all->errors) ? IBS_DAMAGE_COUNTERS : 0) |
	       (is_fault(&all->overruns) ? IBS_BIT(IBS_BUFFER_OVERRUNS) : 0) |
	       (is_fault(&all->recoveries) ? IBS_BIT(IBS_LINK_RECOVERIES) : 0);
}

uint32_t ibs_link_judge_damage(const struct ibs_link_context *link)
{
	bool has_history = false;

	if (!ibs_link_was_read(link, IBS_RCV_ERRORS)) {
		ibs_store_mark_unknown(link->store, IBS_LINK_ERRORS, link->id);
		ibs_store_mark_unknown(link->store, IBS_ERRORS_RISING,
				       link->id);
	}
	if (!ibs_link_was_read(link, IBS_LINK_RECOVERIES))
		ibs_store_mark_unknown(link->store, IBS_LINK_RETRAINING,
				       link->id);
	for (unsigned i = 0; i < link->end_count; i++)
		has_history |= link->ends[i]->track.history != NULL;
	if (!has_history && !ibs_link_ails(link))
		return 0;

	struct symptoms all = { 0 };

	for (unsigned i = 0; i < link->end_count; i++)
		if (link->ends[i]->track.history)
			add_end(&all, link, i);
	return judge_symptoms(link, &all);
}
