#include "source/files/topology_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* Each take_ function skips blanks, and moves *@at on only if it matches. */

static const char *skip_blanks(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

static bool take_word(const char **at, const char *word)
{
	const char *start = skip_blanks(*at);

	if (strncasecmp(start, word, strlen(word)) != 0)
		return false;
	*at = start + strlen(word);
	return true;
}

static bool take_number(const char **at, uint32_t *value)
{
	const char *start = skip_blanks(*at);
	size_t digits = strspn(start, DIGITS);

	if (digits < 1 || digits > 9)
		return false;
	*value = (uint32_t)strtoul(start, NULL, 10);
	*at = start + digits;
	return true;
}

static bool take_hex(const char **at, uint64_t *value)
{
	const char *start = skip_blanks(*at);

	take_word(&start, "0x");

	size_t digits = strspn(start, HEX_DIGITS);

	if (digits < 1 || digits > 16)
		return false;
	*value = strtoull(start, NULL, 16);
	*at = start + digits;
	return true;
}

/* "S-0002c90300a1b2c3", with its quotes. */
static bool take_id(const char **at, struct ibs_topology_line *line)
{
	static const char *const prefixes[] = {
		[IBS_SWITCH] = "\"S-",
		[IBS_HCA] = "\"H-",
		[IBS_ROUTER] = "\"R-",
	};

	for (size_t type = 0; type < IBS_ARRAY_SIZE(prefixes); type++) {
		const char *next = *at;

		if (take_word(&next, prefixes[type]) &&
		    take_hex(&next, &line->guid) && take_word(&next, "\"")) {
			line->node_type = (enum ibs_node_type)type;
			*at = next;
			return true;
		}
	}
	return false;
}

/*
 * "[7]" and what may follow it: a port GUID in parentheses, a chassis's
 * "[ext 3]", or the label on the cage, such as "(1/4/1)".
 */
static bool take_port(const char **at, uint32_t *number, uint64_t *guid)
{
	const char *next = *at;

	if (!take_word(&next, "[") || !take_number(&next, number) ||
	    !take_word(&next, "]"))
		return false;
	for (*at = next; take_word(&next, "(") || take_word(&next, "[");
	     *at = ++next) {
		const char *inside = next;
		uint64_t value;

		next += strcspn(next, "()[]\"");
		if (*next != ')' && *next != ']')
			break;
		if (take_hex(&inside, &value) && *inside == ')')
			*guid = value;
	}
	return true;
}

/* "lid 7 lmc 0", anywhere before the next quote. */
static void find_address(const char *at, struct ibs_address *address)
{
	uint32_t lid, lmc;

	for (; *at && *at != '"'; at++) {
		if (*at == ' ' || !take_word(&at, "lid"))
			continue;
		if (take_number(&at, &lid) && lid <= IBS_MAX_LID)
			address->lid = (uint16_t)lid;
		if (take_word(&at, "lmc") && take_number(&at, &lmc) && lmc < 8)
			address->lmc = (uint8_t)lmc;
		return;
	}
}

/* "4xHDR". A tool older than the link prints "4x???" or "??SDR". */
static struct ibs_mode find_mode(const char *at)
{
	for (; *at; at = skip_blanks(at + strcspn(at, " "))) {
		const char *next = at;
		uint32_t lanes = 0;

		if (!take_word(&next, "??") &&
		    !(take_number(&next, &lanes) && take_word(&next, "x")))
			continue;
		if (lanes > 12 || (lanes > 2 && lanes % 4))
			lanes = 0;
		next = skip_blanks(next);
		return (struct ibs_mode){
			.width = (uint8_t)lanes,
			.speed = ibs_speed_parse(next, strcspn(next, " ")),
		};
	}
	return (struct ibs_mode){ 0 };
}

/*
 * Splits the comment at @at around its description, which is printed with no
 * escapes and so reaches to the last quote. Returns what follows it.
 */
static const char *take_description(const char *at,
				    char description[IBS_DESCRIPTION_SIZE])
{
	const char *first = strchr(at, '"'), *last = strrchr(at, '"');

	if (!first)
		return at;
	if (last == first)
		last += strlen(last);
	if (description)
		ibs_text_clean(description, IBS_DESCRIPTION_SIZE, first + 1,
			       (size_t)(last - first - 1));
	return last + (*last != '\0');
}

static enum ibs_line_type parse_port(const char *at,
				     struct ibs_topology_line *line)
{
	uint64_t peer_guid;

	/* "[1] 4711" is a shell's job, and "[4711] ..." an ibwarn's. */
	if (!take_port(&at, &line->number, &line->address.port_guid) ||
	    *skip_blanks(at) != '"')
		return IBS_LINE_OTHER;
	if (!take_id(&at, line) ||
	    !take_port(&at, &line->peer_number, &peer_guid))
		return IBS_LINE_BROKEN;
	find_address(at, &line->address);
	line->mode = find_mode(take_description(at, NULL));
	return IBS_LINE_PORT;
}

static enum ibs_line_type parse_node(const char *at,
				     struct ibs_topology_line *line)
{
	static const struct {
		const char *word;
		enum ibs_node_type type;
	} kinds[] = {
		{ "Switch", IBS_SWITCH }, { "Ca", IBS_HCA },
		{ "Hca", IBS_HCA },	  { "Rt", IBS_ROUTER },
		{ "Router", IBS_ROUTER },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(kinds); i++) {
		if (!take_word(&at, kinds[i].word))
			continue;
		if (!take_number(&at, &line->number) || *skip_blanks(at) != '"')
			break;
		if (!take_id(&at, line) || line->node_type != kinds[i].type)
			return IBS_LINE_BROKEN;
		find_address(take_description(at, line->description),
			     &line->address);
		return IBS_LINE_NODE;
	}
	return IBS_LINE_OTHER;
}

static enum ibs_line_type parse_setting(const char *at,
					struct ibs_topology_line *line)
{
	static const struct {
		const char *key;
		enum ibs_line_type type;
	} keys[] = {
		{ "vendid=", IBS_LINE_VENDOR },
		{ "devid=", IBS_LINE_DEVICE },
		{ "sysimgguid=", IBS_LINE_SYSTEM },
		{ "switchguid=", IBS_LINE_GUID },
		{ "caguid=", IBS_LINE_GUID },
		{ "rtguid=", IBS_LINE_GUID },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(keys); i++) {
		bool guid = keys[i].type == IBS_LINE_GUID;

		if (!take_word(&at, keys[i].key))
			continue;
		if (!take_hex(&at, guid ? &line->guid : &line->value))
			break;
		if (guid && take_word(&at, "("))
			take_hex(&at, &line->value);
		return keys[i].type;
	}
	return IBS_LINE_OTHER;
}

static enum ibs_line_type parse_origin(const char *at,
				       struct ibs_topology_line *line)
{
	bool found = take_word(&at, "#") && take_word(&at, "Initiated") &&
		     take_word(&at, "from") && take_word(&at, "node") &&
		     take_hex(&at, &line->guid) && take_word(&at, "port") &&
		     take_hex(&at, &line->value);

	return found ? IBS_LINE_ORIGIN : IBS_LINE_OTHER;
}

void ibs_topology_line_parse(const char *text, struct ibs_topology_line *line)
{
	static enum ibs_line_type (*const parsers[])(
		const char *at, struct ibs_topology_line *line) = {
		parse_port, parse_node, parse_setting, parse_origin
	};
	/* Room for a time stamp, pdsh's "host:" or a mail's ">" in front. */
	unsigned words_left = 6;

	line->type = IBS_LINE_OTHER;
	for (const char *at = skip_blanks(text); *at && words_left--;
	     at = skip_blanks(at)) {
		for (size_t i = 0; i < IBS_ARRAY_SIZE(parsers); i++) {
			*line = (struct ibs_topology_line){ 0 };
			line->type = parsers[i](at, line);
			if (line->type != IBS_LINE_OTHER)
				return;
		}
		at += strcspn(at, " #\"");
		if (*at != ' ')
			return;
	}
}
