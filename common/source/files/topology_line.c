#include "source/files/topology_line.h"

#include <string.h>

#include "source/files/words.h"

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

		if (ibs_take_word(&next, prefixes[type]) &&
		    ibs_take_hex(&next, &line->guid) &&
		    ibs_take_word(&next, "\"")) {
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

	if (!ibs_take_word(&next, "[") || !ibs_take_number(&next, number) ||
	    !ibs_take_word(&next, "]"))
		return false;
	for (*at = next; ibs_take_word(&next, "(") || ibs_take_word(&next, "[");
	     *at = ++next) {
		const char *inside = next;
		uint64_t value;

		next += strcspn(next, "()[]\"");
		if (*next != ')' && *next != ']')
			break;
		if (ibs_take_hex(&inside, &value) && *inside == ')')
			*guid = value;
	}
	return true;
}

/* "lid 7 lmc 0", anywhere before the next quote. */
static void find_address(const char *at, struct ibs_address *address)
{
	uint32_t lid, lmc;

	for (; *at && *at != '"'; at++) {
		if (*at == ' ' || !ibs_take_word(&at, "lid"))
			continue;
		if (ibs_take_number(&at, &lid) && lid <= IBS_MAX_LID)
			address->lid = (uint16_t)lid;
		if (ibs_take_word(&at, "lmc") && ibs_take_number(&at, &lmc) &&
		    lmc < 8)
			address->lmc = (uint8_t)lmc;
		return;
	}
}

/* "4xHDR", anywhere. */
static struct ibs_mode find_mode(const char *at)
{
	struct ibs_mode mode = { 0 };

	for (; *at; at = ibs_skip_blanks(at + strcspn(at, " "))) {
		const char *next = at;

		if (ibs_take_width(&next, &mode)) {
			ibs_take_speed(&next, &mode);
			break;
		}
	}
	return mode;
}

/*
 * Splits the comment at @at around its description, which is printed with no
 * escapes and so reaches to the last quote. Returns what follows it, and sets
 * is_whole if both quotes are there.
 */
static const char *take_description(const char *at,
				    struct ibs_topology_line *line)
{
	const char *first = strchr(at, '"'), *last = strrchr(at, '"');

	if (!first)
		return at;
	line->is_whole = last != first;
	if (last == first)
		last += strlen(last);
	line->name = first + 1;
	line->name_length = (size_t)(last - first - 1);
	return last + (*last != '\0');
}

static bool take_setting(const char **at, const char *word)
{
	uint32_t value;

	return ibs_take_word(at, word) && ibs_take_number(at, &value);
}

/* "#", perhaps "lid 7 lmc 0", and the quote. */
static bool begins_comment(const char *at)
{
	if (!ibs_take_word(&at, "#") ||
	    (take_setting(&at, "lid") && !take_setting(&at, "lmc")))
		return false;
	return ibs_take_word(&at, "\"");
}

/* "lid 7 4xHDR". */
static bool ends_port(const char *at)
{
	struct ibs_mode mode;

	return take_setting(&at, "lid") && *at == ' ' &&
	       ibs_take_width(&at, &mode) && ibs_take_speed(&at, &mode);
}

/* "enhanced port 0 lid 7 lmc 0". */
static bool ends_switch(const char *at)
{
	return (ibs_take_word(&at, "enhanced") || ibs_take_word(&at, "base")) &&
	       take_setting(&at, "port") && take_setting(&at, "lid") &&
	       take_setting(&at, "lmc");
}

static enum ibs_line_type parse_port(const char *at,
				     struct ibs_topology_line *line)
{
	uint64_t peer_guid;

	if (!take_port(&at, &line->number, &line->address.port_guid))
		return IBS_LINE_OTHER;
	if (!*ibs_skip_blanks(at) || *at == '(')
		return IBS_LINE_STUB;
	/* "[1] 4711" is a shell's job, and "[4711] ..." an ibwarn's. */
	if (*ibs_skip_blanks(at) != '"')
		return IBS_LINE_OTHER;
	if (!take_id(&at, line) ||
	    !take_port(&at, &line->peer_number, &peer_guid))
		return IBS_LINE_BROKEN;
	find_address(at, &line->address);

	const char *rest = take_description(at, line);

	line->mode = find_mode(rest);
	line->is_whole &= begins_comment(at) && ends_port(rest);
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
		if (!ibs_take_word(&at, kinds[i].word))
			continue;
		if (!ibs_take_number(&at, &line->number) ||
		    *ibs_skip_blanks(at) != '"')
			break;
		if (!take_id(&at, line) || line->node_type != kinds[i].type)
			return IBS_LINE_BROKEN;

		const char *rest = take_description(at, line);

		find_address(rest, &line->address);
		line->is_whole &=
			begins_comment(at) &&
			(line->node_type != IBS_SWITCH || ends_switch(rest));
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

		if (!ibs_take_word(&at, keys[i].key))
			continue;
		if (!ibs_take_hex(&at, guid ? &line->guid : &line->value))
			break;
		if (guid && ibs_take_word(&at, "("))
			line->is_whole = ibs_take_hex(&at, &line->value) &&
					 ibs_take_word(&at, ")");
		return keys[i].type;
	}
	return IBS_LINE_OTHER;
}

static enum ibs_line_type parse_origin(const char *at,
				       struct ibs_topology_line *line)
{
	if (!ibs_take_word(&at, "#"))
		return IBS_LINE_OTHER;
	if (ibs_take_word(&at, IBS_BY_PORT_GUID))
		return IBS_LINE_BY_PORT;

	bool found =
		ibs_take_word(&at, "Initiated") && ibs_take_word(&at, "from") &&
		ibs_take_word(&at, "node") && ibs_take_hex(&at, &line->guid) &&
		ibs_take_word(&at, "port") && ibs_take_hex(&at, &line->value);

	return found ? IBS_LINE_ORIGIN : IBS_LINE_OTHER;
}

void ibs_topology_line_parse(const char *text, struct ibs_topology_line *line)
{
	static enum ibs_line_type (*const parsers[])(
		const char *at, struct ibs_topology_line *line) = {
		parse_port, parse_node, parse_setting, parse_origin
	};
	unsigned words_left = IBS_PREFIX_WORDS;

	*line = (struct ibs_topology_line){ 0 };
	for (const char *at = ibs_skip_blanks(text); *at && words_left--;
	     at = ibs_skip_blanks(at)) {
		for (size_t i = 0; i < IBS_ARRAY_SIZE(parsers); i++) {
			*line = (struct ibs_topology_line){ .start = at };
			line->type = parsers[i](at, line);
			if (line->type != IBS_LINE_OTHER)
				return;
		}
		at += strcspn(at, " #\"");
		if (*at != ' ')
			return;
	}
}

bool ibs_topology_line_may_go_on(const struct ibs_topology_line *line)
{
	if (line->is_whole)
		return line->mode.speed == IBS_FDR;
	return line->type != IBS_LINE_OTHER && line->type != IBS_LINE_ORIGIN &&
	       line->type != IBS_LINE_BY_PORT &&
	       line->type != IBS_LINE_VENDOR && line->type != IBS_LINE_DEVICE;
}

static bool is_guid(const struct ibs_topology_line *line)
{
	return line->type == IBS_LINE_GUID || line->type == IBS_LINE_SYSTEM;
}

bool ibs_topology_line_may_end_in(const struct ibs_topology_line *line,
				  const char *next)
{
	if (line->is_whole)
		return !strstr(next, "lid");
	if (!is_guid(line) || strchr(line->start, '('))
		return true;

	const char *word = next + strspn(next, "> ");
	size_t length = strspn(word, "0123456789abcdef()");

	return length && (!word[length] || word[length] == ' ') &&
	       !strchr(line->start, '#');
}

static const char *start_of(const char *text)
{
	struct ibs_topology_line line;

	ibs_topology_line_parse(text, &line);
	return line.type == IBS_LINE_OTHER ? NULL : line.start;
}

bool ibs_topology_line_goes_on(const struct ibs_topology_line *line,
			       const char *next)
{
	const char *at = ibs_skip_blanks(next);

	if (!*at || start_of(at) || line->type == IBS_LINE_BROKEN)
		return false;
	if (line->type == IBS_LINE_STUB)
		return strstr(at, "\"[") != NULL;
	if (is_guid(line))
		return true;
	/* It ends within a name or a speed. */
	if ((line->name && !line->name[line->name_length]) ||
	    (line->mode.width && !line->mode.speed &&
	     !strchr(line->start, '?')))
		return true;
	if (*at == '#')
		return begins_comment(at);
	return strstr(at, "lmc ") || find_mode(at).width ||
	       at[strlen(at) - 1] == '"';
}

static bool is_whole(const char *record)
{
	struct ibs_topology_line line;

	ibs_topology_line_parse(record, &line);
	return line.is_whole;
}

static const char *names_in(const char *record)
{
	return strchr(record + strcspn(record, "#"), '"');
}

const struct ibs_line_syntax ibs_topology_syntax = { start_of, is_whole,
						     names_in };
