#include "source/files/mute_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/date.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/graph.h"

#define DIGITS "0123456789"
#define COLON_GUID_LENGTH 19

/* The parts of a line; NULL for those that it lacks. */
struct parts {
	char *kind, *node, *ports, *until;
};

static char *skip_blanks(char *text)
{
	return text + strspn(text, " ");
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && text[length - 1] == ' ')
		text[--length] = '\0';
	return skip_blanks(text);
}

/* Ends @text at @at, and returns the rest. */
static char *cut(char *at)
{
	if (!at)
		return NULL;
	*at = '\0';
	return at + 1;
}

/* Reads "0002:c903:0010:0200", as sysfs and ibv_devinfo give a GUID. */
static bool begins_with_colon_guid(const char *text, uint64_t *guid)
{
	uint64_t value = 0;

	for (int i = 0; i < 4; i++, text += 5) {
		if (strspn(text, DIGITS "abcdefABCDEF") != 4 ||
		    (i < 3 && text[4] != ':'))
			return false;
		value = value << 16 | strtoul(text, NULL, 16);
	}
	*guid = value;
	return true;
}

/* Without "0x", a few hex digits such as "c01" are a name. */
static bool is_guid(const char *text, uint64_t *guid)
{
	size_t length = strlen(text);

	if (length == COLON_GUID_LENGTH)
		return begins_with_colon_guid(text, guid);
	return (length >= 12 || !strncasecmp(text, "0x", 2)) &&
	       !ibs_text_parse_guid(text, guid);
}

/* Cuts off the reason and the expiry, each of which begins a word. */
static void cut_tail(char *text, struct parts *parts)
{
	char *until = NULL;

	for (char *at = text; *at; at++) {
		if (at > text && at[-1] != ' ')
			continue;
		if (*at == '#') {
			*at = '\0';
			break;
		}
		if (!until && !strncasecmp(at, "until", 5) &&
		    strchr("=: ", at[5]))
			until = at;
	}
	if (!until)
		return;
	*until = '\0';
	until += strlen("until");
	for (char *quote = until; (quote = strpbrk(quote, "\"'"));)
		*quote = ' ';
	until += strspn(until, "=: ");
	parts->until = trim(until);
}

/* Whether ports follow @colon, up to @end or the next name of a list. */
static bool leads_ports(const char *colon, const char **end)
{
	const char *at = colon + 1 + strspn(colon + 1, " ");

	*end = at + strspn(at, *at == '[' ? DIGITS ",- []" : DIGITS ",- ");
	return !**end || (*end > at && strchr(", ", (*end)[-1]));
}

/* Switch descriptions hold colons, so only numbers make ports. */
static int cut_ports(struct parts *parts, struct ibs_error *err)
{
	char *colon = parts->node;
	const char *end;
	uint64_t guid;

	if (begins_with_colon_guid(colon, &guid))
		colon += COLON_GUID_LENGTH;
	while ((colon = strchr(colon, ':')) && !leads_ports(colon, &end))
		colon++;
	if (colon && *end)
		return ibs_fail(err, EINVAL,
				"\"%.40s\" follows the ports: give it a line "
				"of its own, or put # before a reason",
				end);
	parts->ports = cut(colon);
	parts->node = trim(parts->node);
	return 0;
}

static int split_quoted(char *node, struct parts *parts, struct ibs_error *err)
{
	char *rest = cut(strchr(node + 1, *node));

	if (!rest)
		return ibs_fail(err, EINVAL,
				"the quotes around the name are not closed: "
				"add a %c",
				*node);
	parts->node = trim(node + 1);
	cut_tail(rest, parts);
	rest = trim(rest);
	if (*rest && *rest != ':')
		return ibs_fail(err, EINVAL,
				"\"%.40s\" follows the quotes: put them around "
				"all the names, and # before a reason",
				rest);
	parts->ports = *rest ? rest + 1 : NULL;
	return 0;
}

static int split(char *text, struct parts *parts, struct ibs_error *err)
{
	char *at = text + strcspn(text, "@#");
	char *node = *at == '@' ? skip_blanks(cut(at)) : NULL;

	if (!node) {
		*at = '\0';
		cut_tail(text, parts);
	}
	parts->kind = trim(text);
	if (!node)
		return 0;
	if (*node == '"' || *node == '\'')
		return split_quoted(node, parts, err);
	cut_tail(node, parts);
	parts->node = node;
	if (strpbrk(node, "=@\""))
		return ibs_fail(err, EINVAL,
				"\"%.60s\" is no name: write one mute to a "
				"line, until=TIME for its end and # before a "
				"reason; put a name with = or @ in quotes",
				trim(node));
	return cut_ports(parts, err);
}

static unsigned long read_port(char **at)
{
	char *start = skip_blanks(*at);
	size_t digits = strspn(start, DIGITS);

	*at = skip_blanks(start + digits);
	return digits ? strtoul(start, NULL, 10) : 0;
}

static int parse_ports(char *text, struct ibs_mute *mute, struct ibs_error *err)
{
	bool brackets = *text == '[';
	char *at = text + brackets;

	for (;; at++) {
		unsigned long first = read_port(&at), last = first;

		if (*at == '-') {
			at++;
			last = read_port(&at);
		}
		if (!first || last < first || last > IBS_MAX_NODE_PORTS)
			break;
		while (first <= last)
			ibs_mute_add_port(mute, first++);
		if (!strcmp(at, brackets ? "]" : ""))
			return 0;
		if (*at != ',')
			break;
	}
	return ibs_fail(err, EINVAL,
			"\"%.40s\" is no port from 1 to %d, nor a range or "
			"list of them: write it like :7 or :1-4,9",
			text, IBS_MAX_NODE_PORTS);
}

static int parse_kind(const struct parts *parts, struct ibs_mute *mute,
		      struct ibs_error *err)
{
	mute->kind = ibs_kind_parse(parts->kind, strlen(parts->kind));
	if (!*parts->kind && !parts->node)
		return ibs_fail(err, EINVAL,
				"until= follows no mute: put it on the line "
				"that it ends, or write @* to mute all nodes");
	if (*parts->kind && mute->kind == IBS_KIND_COUNT)
		return ibs_fail(err, EINVAL,
				"\"%.60s\" is no kind of finding: write "
				"link_down, @NODE, @NODE:PORT or "
				"link_down@NODE:PORT, and # before a remark",
				parts->kind);
	if (parts->node && ibs_kind_names_no_node(mute->kind))
		return ibs_fail(err, EINVAL,
				"%s names no node: write the kind alone to "
				"mute it everywhere, or @NODE alone to mute "
				"those nodes",
				ibs_kind_name(mute->kind));
	return 0;
}

static int check_names(const char *node, const struct ibs_mute_list *list,
		       struct ibs_error *err)
{
	int count =
		node ? ibs_hostlist_count(node, IBS_HOSTLIST_PATTERNS, err) : 1;

	if (count < 0)
		return count;
	if (!count)
		return ibs_fail(err, EINVAL,
				"no node follows the @: give a name, a host "
				"list, a pattern or a GUID");
	if (list->count >= IBS_MAX_MUTES ||
	    list->key_count + count > IBS_MAX_MUTE_NAMES)
		return ibs_fail(err, EINVAL,
				"the file would have more than %d mutes or %d "
				"names: use a pattern such as gpu*",
				IBS_MAX_MUTES, IBS_MAX_MUTE_NAMES);
	return 0;
}

static int add_name(void *list, const char *name)
{
	uint64_t guid;

	if (is_guid(name, &guid) && ibs_mute_list_add_guid(list, guid))
		return -ENOMEM;
	return ibs_mute_list_add_name(list, name);
}

/* Adds a copy of @mute for the @length bytes at @item. */
static int add_mute(struct ibs_mute_list *list, struct ibs_mute mute,
		    const char *item, size_t length)
{
	char *node = strndup(item, length);

	if (!node)
		return -ENOMEM;
	snprintf(mute.node, sizeof(mute.node), "%s", node);
	mute.print += ibs_text_hash(node);

	int rc = ibs_mute_list_add(list, &mute);

	if (!rc)
		rc = ibs_hostlist_expand(node, IBS_HOSTLIST_PATTERNS, add_name,
					 list, NULL);
	free(node);
	return rc;
}

/* One for each item of the list, or a good name would hide a misspelt one. */
static int add_mutes(struct ibs_mute_list *list, const struct ibs_mute *mute,
		     const char *nodes)
{
	int rc = 0;

	if (!nodes)
		return ibs_mute_list_add(list, mute);
	for (size_t length;
	     !rc && (length = ibs_hostlist_next(&nodes, IBS_HOSTLIST_PATTERNS));
	     nodes += length)
		rc = add_mute(list, *mute, nodes, length);
	return rc;
}

int ibs_mute_line_parse(char *text, unsigned number, struct ibs_mute_list *list,
			struct ibs_error *err)
{
	struct ibs_mute mute = { .line = number, .until_s = IBS_MUTE_FOREVER };
	struct parts parts = { 0 };

	if (split(text, &parts, err))
		return -EINVAL;
	if (!*parts.kind && !parts.node && !parts.until)
		return 0;
	if (parse_kind(&parts, &mute, err) ||
	    check_names(parts.node, list, err) ||
	    (parts.ports && parse_ports(trim(parts.ports), &mute, err)) ||
	    (parts.until &&
	     ibs_date_parse_end(parts.until, &mute.until_s, err)))
		return -EINVAL;
	mute.print =
		mute.kind + (parts.ports ? ibs_text_hash(parts.ports) << 8 : 0);
	return add_mutes(list, &mute, parts.node) ? ibs_fail_memory(err) : 0;
}
