#include "names.h"

#include <inttypes.h>

#define SIZE DATA_MAX_NAME_LEN
#define TAIL_SIZE 48

static_assert(SIZE > TAIL_SIZE + 8, "a name needs room for a GUID or a kind");

static bool is_plain(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
	       (c >= '0' && c <= '9') || (c & 0x80);
}

static void join(char *to, size_t size, const char *text, const char *tail)
{
	size_t tail_size = strlen(tail) + 1;
	size_t length = strnlen(text, size - tail_size);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	for (size_t i = 0; i < length; i++) {
		bool inner = i && (text[i] == '.' || text[i] == '-');

		to[i] = (char)(inner || is_plain(text[i]) ? text[i] : '_');
	}
	memcpy(to + length, tail, tail_size);
}

void ibs_name_join(char *to, const char *text, const char *tail)
{
	join(to, SIZE, text, tail);
}

/* Adds @separator and @text to @tail, if there is a @text. */
static void extend(char tail[TAIL_SIZE], char separator, const char *text)
{
	size_t used = strlen(tail);

	if (text)
		snprintf(tail + used, TAIL_SIZE - used, "%c%s", separator,
			 text);
}

static void name_node(char *to, size_t size, const char *name, const char *guid,
		      const char *port)
{
	char tail[TAIL_SIZE] = "";

	if (guid && strcmp(name, guid) != 0)
		extend(tail, '_', guid);
	extend(tail, ':', port);
	join(to, size, name, tail);
}

void ibs_name_host(char *to, const struct ibs_record *record)
{
	const char *const *tags = record->tags;

	if (tags[IBS_TAG_NODE])
		name_node(to, SIZE, tags[IBS_TAG_NODE], tags[IBS_TAG_NODE_GUID],
			  NULL);
	else
		snprintf(to, SIZE, "%s", hostname_g);
}

/*
 * Adds @id to a name. Where that loses something of the ID, as of "7+1" beside
 * "7_1", a colon and its hash follow.
 */
static void append_id(char *to, const char *id)
{
	char tail[TAIL_SIZE];
	size_t room = SIZE - strlen(to);

	to += strlen(to);
	join(to, room, id, "");
	if (!strcmp(to, id))
		return;
	snprintf(tail, sizeof(tail), ":%016" PRIx64, ibs_text_hash(id));
	join(to, room, id, tail);
}

void ibs_name_instance(char *to, const struct ibs_record *record,
		       const struct ibs_label *label, bool with_action)
{
	const char *const *tags = record->tags;
	const char *head = tags[IBS_TAG_FABRIC];
	char tail[TAIL_SIZE] = "";

	if (tags[IBS_TAG_JOB_ID]) {
		join(to, SIZE - TAIL_SIZE / 2, head, ":");
		append_id(to, tags[IBS_TAG_JOB_ID]);
		return;
	}
	/* A GUID is the only one of its kind in any fabric. */
	if (tags[IBS_TAG_NODE] && !tags[IBS_TAG_KIND]) {
		join(to, SIZE, tags[IBS_TAG_PORT] ? tags[IBS_TAG_PORT] : "",
		     "");
		return;
	}
	if (tags[IBS_TAG_DEVICE])
		head = tags[IBS_TAG_DEVICE];
	if (!head) {
		head = label->name;
		extend(tail, ':', label->suffix);
	}
	extend(tail, ':', tags[IBS_TAG_PORT]);
	extend(tail, ':', tags[IBS_TAG_TIER]);
	extend(tail, '-', tags[IBS_TAG_KIND]);
	if (with_action)
		extend(tail, '-', tags[IBS_TAG_ACTION]);

	/* One port probes many hosts, so that is part of the identifier. */
	bool probes = tags[IBS_TAG_PEER] && !tags[IBS_TAG_PEER_GUID];

	extend(tail, ':', probes ? "" : NULL);
	join(to, probes ? SIZE - TAIL_SIZE / 2 : SIZE, head,
	     tail + (!*head && *tail));
	if (probes)
		append_id(to, tags[IBS_TAG_PEER]);
}

void ibs_name_peer(char *to, const struct ibs_record *record)
{
	const char *const *tags = record->tags;
	char *name = stpcpy(to, "peer-");

	name_node(name, SIZE - (size_t)(name - to), tags[IBS_TAG_PEER],
		  tags[IBS_TAG_PEER_GUID], tags[IBS_TAG_PEER_PORT]);
}

void ibs_name_text(char *to, const char *key, const char *text)
{
	size_t used = (size_t)snprintf(to, SIZE, "%.*s-", TAIL_SIZE, key);

	join(to + used, SIZE - used, text, "");
}
