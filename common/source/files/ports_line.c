#include "source/files/ports_line.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "source/files/words.h"

/* Reads up to the GUID, which a break may have cut. */
static bool take_head(const char **at, struct ibs_reported_port *port)
{
	static const char *const words[] = {
		[IBS_SWITCH] = "SW ",
		[IBS_HCA] = "CA ",
		[IBS_ROUTER] = "RT ",
	};
	uint32_t lid, number;

	for (port->type = 0; !ibs_take_word(at, words[port->type]);)
		if (++port->type == IBS_ARRAY_SIZE(words))
			return false;
	if (!ibs_take_number(at, &lid) || !ibs_take_number(at, &number))
		return false;
	port->lid = lid <= IBS_MAX_LID ? (uint16_t)lid : 0;
	port->number = number <= IBS_MAX_NODE_PORTS ? (uint8_t)number : 0;

	const char *guid = ibs_skip_blanks(*at);

	return !*guid || (guid != *at && !strncasecmp(guid, "0x", 2));
}

static bool take_port(const char **at, struct ibs_reported_port *port)
{
	if (!take_head(at, port) || !port->number)
		return false;

	const char *guid = ibs_skip_blanks(*at);

	return ibs_take_hex(at, &port->guid) &&
	       *at - guid == IBS_GUID_TEXT_SIZE - 1;
}

const char *ibs_ports_separator(const char *names, const char **after)
{
	for (const char *at = names; (at = strchr(at, '\'')); at++) {
		const char *dash = at + 1 + strspn(at + 1, IBS_SEAM_OR_BLANK);

		if (*dash != '-' || dash == at + 1)
			continue;

		size_t gap = strspn(dash + 1, IBS_SEAM_OR_BLANK);

		if (gap && dash[1 + gap] == '\'') {
			*after = dash + gap + 2;
			return at;
		}
	}
	return NULL;
}

/* Names are printed with no escapes, and so reach to the last quote. */
bool ibs_ports_line_parse(const char *record, struct ibs_ports_line *line)
{
	const char *at = record, *second;

	*line = (struct ibs_ports_line){ 0 };
	if (!take_port(&at, &line->own) || !ibs_take_width(&at, &line->mode) ||
	    !ibs_take_speed(&at, &line->mode))
		return false;
	if (ibs_take_word(&at, "-") &&
	    !(take_port(&at, &line->peer) && ibs_take_word(&at, "(")))
		return false;
	if (!ibs_take_word(&at, "'") || !strchr(at, '\''))
		return false;
	line->names = at;
	at = strrchr(at, '\'');
	line->names_length = (size_t)(at++ - line->names);
	if (line->peer.number && !(ibs_ports_separator(line->names, &second) &&
				   second < at && ibs_take_word(&at, ")")))
		return false;
	return !*ibs_skip_blanks(at);
}

static const char *start_of(const char *text)
{
	const char *at = ibs_skip_blanks(text);

	for (int words = 0; *at && *at != '#' && words < IBS_PREFIX_WORDS;
	     words++) {
		struct ibs_reported_port port;
		const char *next = at;

		if (take_head(&next, &port))
			return at;
		at = ibs_skip_blanks(at + strcspn(at, " "));
	}
	return NULL;
}

static bool is_whole(const char *record)
{
	struct ibs_ports_line line;

	return ibs_ports_line_parse(record, &line);
}

static const char *names_in(const char *record)
{
	return strchr(record, '\'');
}

const struct ibs_line_syntax ibs_ports_syntax = { start_of, is_whole,
						  names_in };
