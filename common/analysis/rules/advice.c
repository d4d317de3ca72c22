#include "analysis/rules/advice.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "model/link_codes.h"

static IBS_PRINTF(1, 2) struct ibs_advice word(const char *format, ...)
{
	struct ibs_advice advice;
	va_list args;

	va_start(args, format);
	vsnprintf(advice.text, sizeof(advice.text), format, args);
	va_end(args);
	return advice;
}

const struct ibs_port_health *ibs_link_health(
	const struct ibs_link_context *link, unsigned end)
{
	return link->fabric && end < link->end_count ?
		       ibs_health_of_port(link->fabric, link->ports[end]) :
		       NULL;
}

static struct ibs_phrase name_end(const struct ibs_link_context *link,
				  unsigned end)
{
	struct ibs_subject subject =
		ibs_subject_port(link->fabric, link->ports[end]);

	return ibs_phrase_end(&subject.place);
}

/* Its module, if that was read lately. */
static const struct ibs_module *module_at(const struct ibs_link_context *link,
					  unsigned end)
{
	const struct ibs_port_health *health = ibs_link_health(link, end);

	return health && ibs_health_is_current(link->facts->options,
					       health->module.read_ns,
					       link->facts->now_ns) ?
		       &health->module :
		       NULL;
}

/* Whether the far end was seen to send good light, with the link as here. */
static bool gets_good_light(const struct ibs_link_context *link, unsigned end)
{
	const struct ibs_module *own = module_at(link, end),
				*far = module_at(link, end ^ 1);
	const uint16_t sent = IBS_FAULTS_OF(IBS_TX_POWER);

	return far && far->link_up == own->link_up &&
	       ibs_module_judged(far) & sent &&
	       !(ibs_module_faults(far, 0) & sent);
}

/* While a link is down, darkness shows nothing unless light is being sent. */
static uint16_t faults_at(const struct ibs_link_context *link, unsigned end)
{
	const struct ibs_module *module = module_at(link, end);

	if (!module)
		return 0;

	const struct ibs_port_health *health = ibs_link_health(link, end);
	uint16_t confirmed = health->track.optics.confirmed;
	uint16_t faults = ibs_module_faults(module, confirmed);
	uint16_t lit = 0;

	if (module->link_narrowed && health->track.bad_when_wide)
		faults |= confirmed & IBS_LANE_FAULTS;
	if (module->link_up)
		return link->state == IBS_STATE_DOWN ? faults & confirmed :
						       faults;
	if (link->state == IBS_STATE_DOWN && gets_good_light(link, end) &&
	    !health->outdated && !ibs_link_health(link, end ^ 1)->outdated)
		lit = IBS_FAULT(IBS_RX_POWER, IBS_LOW);
	return (faults & (uint16_t)(lit | ~IBS_LANE_FAULTS)) |
	       (confirmed & IBS_LANE_FAULTS);
}

bool ibs_find_cause(const struct ibs_link_context *link,
		    struct ibs_cause *cause)
{
	int first = INT8_MAX;

	for (unsigned end = 0; end < link->end_count; end++) {
		uint16_t faults = faults_at(link, end);

		if (!faults || __builtin_ctz(faults) >= first)
			continue;
		first = __builtin_ctz(faults);
		*cause = (struct ibs_cause){ end, first / 2, first % 2 };
	}
	return first != INT8_MAX;
}

static struct ibs_phrase phrase_reading(const struct ibs_module *module,
					enum ibs_gauge gauge,
					enum ibs_bound bound)
{
	const struct ibs_gauge_def *def = &ibs_gauge_defs[gauge];

	return ibs_phrase("%.*f %s", def->decimals,
			  ibs_module_value(module, gauge, bound), def->unit);
}

bool ibs_cause_is_past(const struct ibs_link_context *link,
		       const struct ibs_cause *cause)
{
	const struct ibs_port_health *health =
		ibs_link_health(link, cause->end);
	uint16_t judged;

	ibs_optics_faults(health, &judged);
	return IBS_FAULT(cause->gauge, cause->bound) &
	       health->track.optics.confirmed & IBS_LANE_FAULTS & ~judged;
}

struct ibs_advice ibs_cause_evidence(const struct ibs_link_context *link,
				     const struct ibs_cause *cause)
{
	static const char *const verbs[IBS_GAUGE_COUNT] = {
		[IBS_TX_POWER] = "sends",
		[IBS_BIAS] = "drives its laser with",
		[IBS_VOLTAGE] = "has its module at",
		[IBS_TEMPERATURE] = "has its module at",
		[IBS_RX_POWER] = "receives",
	};
	const struct ibs_module *module = module_at(link, cause->end);
	const struct ibs_gauge_def *def = &ibs_gauge_defs[cause->gauge];
	uint16_t fault = IBS_FAULT(cause->gauge, cause->bound);
	struct ibs_phrase lane = { "" };

	if (ibs_cause_is_past(link, cause))
		return word(
			"%s %s too %s %s %s", name_end(link, cause->end).text,
			cause->gauge == IBS_TX_POWER ? "sent" :
			cause->gauge == IBS_RX_POWER ? "received" :
						       "drew",
			cause->bound == IBS_LOW ? "little" : "much",
			cause->gauge == IBS_BIAS ? "laser current" : "light",
			module->link_up ? "before the link narrowed" :
					  "while the link was up");
	if (fault & IBS_LANE_FAULTS)
		lane = ibs_phrase(
			" on lane %u",
			module->gauges[cause->gauge].lanes[cause->bound]);
	return word("%s %s %s%s (limit %.*f)", name_end(link, cause->end).text,
		    verbs[cause->gauge],
		    phrase_reading(module, cause->gauge, cause->bound).text,
		    lane.text, def->decimals,
		    ibs_module_limit(module, cause->gauge, cause->bound));
}

static const char *serial_at(const struct ibs_link_context *link, unsigned end)
{
	const struct ibs_port_health *health = ibs_link_health(link, end);

	return health ? ibs_health_serial(health) : "";
}

static struct ibs_phrase phrase_serial(const struct ibs_link_context *link,
				       unsigned end)
{
	const char *serial = serial_at(link, end);

	return *serial ? ibs_phrase(" (serial %s)", serial) :
			 (struct ibs_phrase){ "" };
}

static const char *node_at(const struct ibs_link_context *link, unsigned end)
{
	return link->fabric
		->nodes[link->fabric->graph->ports[link->ports[end]].node]
		.name;
}

/* A cable has one serial. Between transceivers, the fibre has none. */
static struct ibs_phrase phrase_serials(const struct ibs_link_context *link)
{
	const char *serials[] = { serial_at(link, 0), serial_at(link, 1) };
	unsigned end = !*serials[0];

	if (!*serials[end])
		return (struct ibs_phrase){ "" };
	if (*serials[!end] && strcmp(serials[0], serials[1]) != 0)
		return ibs_phrase(" (serials %s at %s and %s at %s)",
				  serials[0], node_at(link, 0), serials[1],
				  node_at(link, 1));
	if (ibs_link_health(link, end)->module.media == IBS_TRANSCEIVER)
		return ibs_phrase(" (serial %s at %s)", serials[end],
				  node_at(link, end));
	return phrase_serial(link, end);
}

static struct ibs_advice remedy_received(const struct ibs_link_context *link,
					 const struct ibs_cause *cause)
{
	unsigned far = cause->end ^ 1;
	struct ibs_phrase serials = phrase_serials(link);

	if (cause->bound == IBS_HIGH)
		return word("check that both transceivers are made for this "
			    "fibre%s",
			    serials.text);
	if (!gets_good_light(link, cause->end))
		return word("clean or replace the fibre, and if that does not "
			    "help, the "
			    "transceiver at the far end%s",
			    serials.text);
	return word("clean or replace the fibre, as %s sends a good %s%s",
		    name_end(link, far).text,
		    phrase_reading(module_at(link, far), IBS_TX_POWER, IBS_LOW)
			    .text,
		    serials.text);
}

struct ibs_advice ibs_cause_remedy(const struct ibs_link_context *link,
				   const struct ibs_cause *cause)
{
	bool apart = module_at(link, cause->end)->media == IBS_TRANSCEIVER;
	struct ibs_phrase part =
		ibs_phrase("%s%s", apart ? "its transceiver" : "the cable",
			   phrase_serial(link, cause->end).text);

	if (cause->gauge == IBS_TEMPERATURE)
		return word("check the airflow there, and if that is good, "
			    "replace %s",
			    part.text);
	if (cause->gauge == IBS_RX_POWER && apart)
		return remedy_received(link, cause);
	return word("replace %s", part.text);
}

struct ibs_advice ibs_advise(const struct ibs_link_context *link,
			     const char *usual)
{
	struct ibs_cause cause;

	if (!ibs_find_cause(link, &cause))
		return word("%s%s", usual, phrase_serials(link).text);
	return word("%s, so %s", ibs_cause_evidence(link, &cause).text,
		    ibs_cause_remedy(link, &cause).text);
}

struct ibs_advice ibs_advise_on_cable(const struct ibs_link_context *link,
				      const char *mend,
				      const struct ibs_subject *subject)
{
	return ibs_advise(link, word("%s or replace %s%s", mend,
				     subject->peer.name[0] ? "the cable to " :
							     "its cable",
				     ibs_phrase_place(&subject->peer).text)
					.text);
}

static bool advise_on_module(const struct ibs_link_context *link, unsigned end,
			     struct ibs_advice *advice)
{
	static const char *const troubles[][2] = {
		[IBS_MODULE_UNFIT] = { "does not accept its module",
				       "use one that it supports" },
		[IBS_MODULE_UNREADABLE] = { "cannot read its module",
					    "reseat or replace it" },
		[IBS_MODULE_TOO_HOT] = { "has its module overheated",
					 "check the airflow" },
		[IBS_MODULE_OVER_BUDGET] = { "cannot power its module",
					     "use one that draws less" },
	};
	static const char *const empty[] = { "has nothing plugged in",
					     "put its cable back" };
	const struct ibs_port_health *health = ibs_link_health(link, end);

	if (!module_at(link, end) || health->outdated ||
	    (health->module.media != IBS_UNPLUGGED && !health->trouble))
		return false;

	const char *const *words = health->module.media == IBS_UNPLUGGED ?
					   empty :
					   troubles[health->trouble];

	*advice = word("%s %s, so %s%s", name_end(link, end).text, words[0],
		       words[1], phrase_serial(link, end).text);
	return true;
}

static struct ibs_phrase phrase_reason(const struct ibs_link_context *link)
{
	for (unsigned end = 0; end < link->end_count; end++) {
		const struct ibs_port_health *health =
			ibs_link_health(link, end);

		if (health && ibs_down_reason_tells(health->down_reason))
			return ibs_phrase(
				"%s gives the reason as %s; ",
				node_at(link, end),
				ibs_down_reason_name(health->down_reason));
	}
	return (struct ibs_phrase){ "" };
}

struct ibs_advice ibs_advise_after_down(const struct ibs_link_context *link,
					const char *usual)
{
	struct ibs_advice advice;

	for (unsigned end = 0; end < link->end_count; end++)
		if (link->ends[end]->link.phys_state == IBS_PHYS_DISABLED)
			return word("%s%s", usual, phrase_serials(link).text);
	for (unsigned end = 0; end < link->end_count; end++)
		if (link->state == IBS_STATE_DOWN &&
		    advise_on_module(link, end, &advice))
			return advice;
	return word("%s%s", phrase_reason(link).text,
		    ibs_advise(link, usual).text);
}
