#include "source/latency/news_line.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"

/* Times are subtracted from each other, which must not overflow. */
#define MAX_NS (INT64_MAX / 4)

enum part {
	PORT = 1,
	PEER = 2,
	TIMES = 4,
	CONTACT = 8,
	TEXT = 16,
};

static const struct {
	const char *word;
	unsigned parts;
} forms[IBS_PROBE_NEWS_COUNT] = {
	[IBS_PROBE_ALIVE] = { "alive" },
	[IBS_PROBE_ANSWER] = { "answer", PORT | PEER | TIMES },
	[IBS_PROBE_LOST] = { "lost", PORT | PEER },
	[IBS_PROBE_LATE] = { "late", PORT | PEER | TIMES },
	[IBS_PROBE_RESTART] = { "restart", PORT | PEER },
	[IBS_PROBE_ROSTER] = { "roster" },
	[IBS_PROBE_PORT] = { "port", PORT },
	[IBS_PROBE_PAIR] = { "pair", PORT | PEER | CONTACT },
	[IBS_PROBE_END] = { "end" },
	[IBS_PROBE_NOTE] = { "note", TEXT },
};

bool ibs_news_is_word(const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at <= ' ' || *at > '~')
			return false;
	return *text;
}

void ibs_news_write(FILE *to, const struct ibs_probe_news *news)
{
	unsigned parts = forms[news->type].parts;

	fprintf(to, "%s %" PRId64, forms[news->type].word, news->at_ns);
	if (parts & PORT)
		fprintf(to, " %s %u", news->name.device, news->name.port);
	if (parts & PEER)
		fprintf(to, " %s", news->name.peer);
	if (parts & TIMES)
		fprintf(to, " %d %" PRId64 " %" PRId64 " %" PRId64,
			news->by_card, news->rtt_ns, news->doubt_ns,
			news->waited_ns);
	if (parts & CONTACT)
		fprintf(to, " %u %" PRIu64, news->contact, news->route);
	if (parts & TEXT) {
		char text[sizeof(news->text)];

		ibs_text_clean(text, sizeof(text), news->text, sizeof(text));
		fprintf(to, " %u %s", news->level, text);
	}
	fputc('\n', to);
}

struct cursor {
	const char *at;
	bool failed;
};

static void take_word(struct cursor *cursor, char *to, size_t size)
{
	size_t length = strcspn(cursor->at, " ");

	snprintf(to, size, "%.*s", (int)IBS_MIN(length, size), cursor->at);
	cursor->failed |= length >= size || !ibs_news_is_word(to);
	cursor->at += length + (cursor->at[length] == ' ');
}

static uint64_t take_number(struct cursor *cursor, uint64_t limit)
{
	char word[21];
	uint64_t number = 0;

	take_word(cursor, word, sizeof(word));
	for (const char *at = word; *at; at++)
		cursor->failed |=
			*at < '0' || *at > '9' ||
			__builtin_mul_overflow(number, 10, &number) ||
			__builtin_add_overflow(number, *at - '0', &number);
	cursor->failed |= number > limit;
	return cursor->failed ? 0 : number;
}

int ibs_news_parse(const char *line, struct ibs_probe_news *news)
{
	struct cursor cursor = { line };
	struct ibs_pair_name *name = &news->name;
	char word[8];

	*news = (struct ibs_probe_news){ 0 };
	take_word(&cursor, word, sizeof(word));
	while (strcmp(word, forms[news->type].word) != 0)
		if (++news->type == IBS_PROBE_NEWS_COUNT)
			return -EINVAL;

	unsigned parts = forms[news->type].parts;

	news->at_ns = (int64_t)take_number(&cursor, MAX_NS);
	if (parts & PORT) {
		take_word(&cursor, name->device, sizeof(name->device));
		name->port = (unsigned)take_number(&cursor, UINT8_MAX);
	}
	if (parts & PEER)
		take_word(&cursor, name->peer, sizeof(name->peer));
	if (parts & TIMES) {
		news->by_card = take_number(&cursor, 1);
		news->rtt_ns = (int64_t)take_number(&cursor, MAX_NS);
		news->doubt_ns = (int64_t)take_number(&cursor, MAX_NS);
		news->waited_ns = (int64_t)take_number(&cursor, MAX_NS);
	}
	if (parts & CONTACT) {
		news->contact = take_number(&cursor, IBS_CONTACT_COUNT - 1);
		news->route = take_number(&cursor, UINT64_MAX);
	}
	if (parts & TEXT) {
		news->level = take_number(&cursor, IBS_LOG_DEBUG);
		ibs_text_clean(news->text, sizeof(news->text), cursor.at,
			       strlen(cursor.at));
	} else if (*cursor.at) {
		return -EINVAL;
	}
	return cursor.failed || !news->at_ns ? -EINVAL : 0;
}
