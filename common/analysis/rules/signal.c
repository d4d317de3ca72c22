#include "analysis/rules/signal.h"

#include <math.h>

#include "analysis/rules/advice.h"

/* What the ends of a link are known to suffer from, if not lately. */
struct ailments {
	uint16_t optics;
	uint8_t high_rates;
	bool rising;
};

static struct ailments ailments_of(const struct ibs_link_context *link)
{
	struct ailments all = { 0 };

	for (unsigned end = 0; ibs_link_ails(link) && end < link->end_count;
	     end++) {
		const struct ibs_port_health *health =
			ibs_link_health(link, end);

		if (!health)
			continue;
		all.optics |= health->track.optics.confirmed;
		all.high_rates |= health->track.high_rates;
		all.rising |= health->track.rising;
	}
	return all;
}

static bool warns(const struct ibs_link_context *link, enum ibs_kind kind)
{
	return ibs_store_warns(link->store, kind, link->id);
}

/* Its message has the same advice. */
static bool is_degraded(const struct ibs_link_context *link)
{
	return warns(link, IBS_LINK_DEGRADED);
}

/* Empty unless it was read lately. */
static struct ibs_ber_window window_at(const struct ibs_link_context *link,
				       const struct ibs_port_health *health)
{
	const struct ibs_options *options = link->facts->options;

	if (!ibs_health_is_current(options, health->ber.last.read_ns,
				   link->facts->now_ns))
		return (struct ibs_ber_window){ 0 };
	return ibs_ber_window(&health->ber, options->ber_window_s);
}

/* Whether ber_high is active, and is not over. */
static bool rate_stands(const struct ibs_link_context *link)
{
	return ailments_of(link).high_rates && warns(link, IBS_BER_HIGH);
}

/* Then it speaks for the cable, although it could not be raised again. */
static bool rate_awaits_reading(const struct ibs_link_context *link)
{
	for (unsigned end = 0; rate_stands(link) && end < link->end_count;
	     end++) {
		const struct ibs_port_health *health =
			ibs_link_health(link, end);

		if (health && health->track.high_rates &&
		    !(window_at(link, health).sum.bits > 0))
			return true;
	}
	return false;
}

static bool raise_rate(const struct ibs_link_context *link,
		       enum ibs_ber_kind kind, enum ibs_severity severity)
{
	double worst = 0, seconds = 0, limit = 0;
	unsigned at = 0;

	for (unsigned end = 0; end < link->end_count; end++) {
		const struct ibs_port_health *health =
			ibs_link_health(link, end);

		if (!health || !(health->track.high_rates & IBS_BIT(kind)))
			continue;

		struct ibs_ber_window window = window_at(link, health);
		double rate = ibs_ber_rate(&window, kind);
		double own_limit =
			ibs_ber_limit(link->facts->options, health, kind);

		if (!(rate > worst) || rate < own_limit * IBS_BER_ENDS_BELOW)
			continue;
		worst = rate;
		seconds = window.sum.seconds;
		limit = own_limit;
		at = end;
	}
	if (!(worst > 0))
		return false;

	struct ibs_claim claim =
		ibs_link_claim(link, IBS_BER_HIGH, severity, at, worst);

	ibs_store_raise(
		link->store, &claim,
		"%s receives with %s %s bit error rate of %.1e over %s (limit "
		"%g)%s: %s.",
		ibs_phrase_place(&claim.subject.place).text,
		kind == IBS_BER_EFFECTIVE ? "an" : "a", ibs_ber_name(kind),
		worst, ibs_phrase_time(seconds).text, limit,
		kind == IBS_BER_SYMBOL ? ", so data is being damaged" : "",
		ibs_advise_on_cable(link, "clean", &claim.subject).text);
	return true;
}

bool ibs_raise_ber(const struct ibs_link_context *link,
		   enum ibs_severity severity)
{
	if (!ailments_of(link).high_rates)
		return false;
	if (severity == IBS_CRITICAL)
		return raise_rate(link, IBS_BER_SYMBOL, severity);
	/* It stays critical between two bursts of symbol errors. */
	if (ailments_of(link).high_rates & IBS_BIT(IBS_BER_SYMBOL) &&
	    rate_stands(link))
		return false;
	return !is_degraded(link) &&
	       (raise_rate(link, IBS_BER_EFFECTIVE, severity) ||
		raise_rate(link, IBS_BER_RAW, severity));
}

static bool has_only_module_faults(const struct ibs_fabric *fabric,
				   uint32_t port)
{
	const struct ibs_port_health *far =
		ibs_health_of_port(fabric, fabric->graph->ports[port].peer);

	return !(ibs_health_of_port(fabric, port)->track.optics.confirmed &
		 IBS_LANE_FAULTS) &&
	       !(far && far->track.optics.confirmed & IBS_LANE_FAULTS);
}

/* Whether the link at the other port of the module has told of its fault. */
static bool twin_speaks(const struct ibs_link_context *link, unsigned end)
{
	const struct ibs_fabric *fabric = link->fabric;
	const struct ibs_node *node =
		ibs_graph_node_of(fabric->graph, link->ports[end]);
	const struct ibs_port_health *own = ibs_link_health(link, end);

	for (uint32_t n = 0; n < node->port_count; n++) {
		uint32_t port = node->first_port + n;
		const struct ibs_port_health *other =
			ibs_health_of_port(fabric, port);
		struct ibs_finding_id id = ibs_id_of_link(
			fabric->graph, ibs_cable_of(fabric->planes, port));

		if (other && ibs_health_are_twins(own, other) &&
		    has_only_module_faults(fabric, port) &&
		    ibs_store_warns(link->store, IBS_OPTICS_OUT_OF_RANGE, id))
			return true;
	}
	return false;
}

bool ibs_raise_optics(const struct ibs_link_context *link)
{
	uint16_t faults = ailments_of(link).optics;
	struct ibs_cause cause;

	if (!faults || is_degraded(link) || rate_awaits_reading(link) ||
	    !ibs_find_cause(link, &cause))
		return false;

	const struct ibs_module *module =
		&ibs_link_health(link, cause.end)->module;

	/* The link is back, and may have been mended. */
	if (!module->link_up || ibs_cause_is_past(link, &cause))
		return false;
	if (!(faults & IBS_LANE_FAULTS) &&
	    !warns(link, IBS_OPTICS_OUT_OF_RANGE) &&
	    twin_speaks(link, cause.end))
		return false;

	struct ibs_claim claim = ibs_link_claim(
		link, IBS_OPTICS_OUT_OF_RANGE, IBS_WARNING, cause.end,
		ibs_module_value(module, cause.gauge, cause.bound));

	ibs_store_raise(link->store, &claim, "%s: %s.",
			ibs_cause_evidence(link, &cause).text,
			ibs_cause_remedy(link, &cause).text);
	return true;
}

bool ibs_raise_raw_trend(const struct ibs_link_context *link)
{
	struct ailments all = ailments_of(link);

	if (!all.rising || is_degraded(link) || rate_stands(link) ||
	    (all.optics && warns(link, IBS_OPTICS_OUT_OF_RANGE)))
		return false;
	for (unsigned end = 0; end < link->end_count; end++) {
		const struct ibs_port_health *health =
			ibs_link_health(link, end);

		if (!health || !health->track.rising)
			continue;

		const float *rates = health->track.raw_errors.rates;
		struct ibs_ber_span sum = window_at(link, health).sum;

		if (!(sum.bits > 0))
			continue;

		double bps = (double)sum.bits / sum.seconds,
		       latest = rates[IBS_TREND_PERIODS - 1];
		struct ibs_claim claim =
			ibs_link_claim(link, IBS_ERRORS_RISING, IBS_WARNING,
				       end, latest * 3600);

		ibs_store_raise(
			link->store, &claim,
			"The raw bit error rate on the %s has grown for %s, "
			"from %.1e to %.1e: %s.",
			ibs_phrase_link(&claim.subject).text,
			ibs_phrase_time(IBS_TREND_PERIODS *
					link->facts->options->trend_period_s)
				.text,
			rates[0] / bps, latest / bps,
			ibs_advise(link, IBS_STEP_BEFORE_FAILURE).text);
		return true;
	}
	return false;
}

void ibs_settle_signal(const struct ibs_link_context *link, bool any_raised)
{
	static const enum ibs_kind kinds[] = { IBS_BER_HIGH,
					       IBS_OPTICS_OUT_OF_RANGE,
					       IBS_ERRORS_RISING };
	struct ailments all = ailments_of(link);
	const bool lasting[] = { all.high_rates, all.optics, all.rising };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(kinds); i++)
		if (any_raised || (lasting[i] && is_degraded(link)))
			ibs_store_supersede(link->store, kinds[i], link->id);
		else if (lasting[i])
			ibs_store_mark_unknown(link->store, kinds[i], link->id);
}
