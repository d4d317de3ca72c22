#include "analysis/findings/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

struct ibs_phrase ibs_phrase(const char *format, ...)
{
	struct ibs_phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

static struct ibs_phrase identify(const struct ibs_place *place, unsigned port,
				  const char *cabled_to)
{
	struct ibs_phrase name =
		port ? ibs_phrase("%s port %s", place->name,
				  ibs_port_text(port, place->label).text) :
		       ibs_phrase("%s", place->name);
	char guid[IBS_GUID_TEXT_SIZE];

	if (!place->ambiguous)
		return name;
	if (!ibs_guid_is_known(place->guid))
		return *cabled_to ?
			       ibs_phrase("%s (on %s)", name.text, cabled_to) :
			       name;

	return ibs_phrase("%s (%s%s%s)", name.text,
			  ibs_text_guid(guid, place->guid),
			  *cabled_to ? " on " : "", cabled_to);
}

struct ibs_phrase ibs_phrase_place(const struct ibs_place *place)
{
	return identify(place, place->port, place->cabled_to);
}

struct ibs_phrase ibs_phrase_node(const struct ibs_place *place)
{
	return identify(place, 0, place->cabled_to);
}

struct ibs_phrase ibs_phrase_end(const struct ibs_place *place)
{
	return identify(place, place->port, "");
}

struct ibs_phrase ibs_phrase_link(const struct ibs_subject *subject)
{
	if (!subject->peer.name[0])
		return ibs_phrase("link at %s",
				  ibs_phrase_place(&subject->place).text);
	return ibs_phrase("link from %s to %s",
			  ibs_phrase_end(&subject->place).text,
			  ibs_phrase_end(&subject->peer).text);
}

struct ibs_phrase ibs_phrase_mode(struct ibs_mode mode)
{
	struct ibs_phrase phrase;

	ibs_mode_text(phrase.text, mode);
	return phrase;
}

struct ibs_phrase ibs_phrase_time(double seconds)
{
	if (seconds >= 2 * 3600)
		return ibs_phrase("%.0f hours", seconds / 3600);
	if (seconds >= 2 * 60)
		return ibs_phrase("%.0f minutes", seconds / 60);
	seconds = fmax(round(seconds), 1);
	return ibs_phrase("%.0f second%s", seconds,
			  ibs_plural((uint64_t)seconds));
}

struct ibs_phrase ibs_phrase_cut_off(uint32_t count)
{
	if (!count)
		return (struct ibs_phrase){ "" };
	return ibs_phrase(", which cuts off %u more node%s", count,
			  ibs_plural(count));
}

void ibs_roll_add(struct ibs_roll *roll, const char *name)
{
	const uint32_t most = 5;
	size_t used = strlen(roll->text);

	if (roll->named < roll->count++ || roll->named == most ||
	    (used && used + strlen(", ") + strlen(name) >= sizeof(roll->text)))
		return;
	snprintf(roll->text + used, sizeof(roll->text) - used, "%s%s",
		 roll->named++ ? ", " : "", name);
}

struct ibs_phrase ibs_phrase_roll(const struct ibs_roll *roll)
{
	return roll->named < roll->count ?
		       ibs_phrase("%s and %u more", roll->text,
				  roll->count - roll->named) :
		       ibs_phrase("%s", roll->text);
}
