#include "state/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "state/writer.h"

#define TRAILER "checksum fnv1a="
#define TRAILER_LENGTH (sizeof(TRAILER) - 1 + IBS_GUID_TEXT_SIZE)
/* Thirty years. Sums of such times stay far from overflow. */
#define LONGEST_AGE_MS INT64_C(1000000000000)

void ibs_state_reject(struct ibs_state_reader *reader, const char *problem)
{
	if (!reader->rc)
		reader->rc = ibs_fail(&reader->why, EBADMSG, "line %u %s",
				      reader->number, problem);
}

void ibs_state_starve(struct ibs_state_reader *reader)
{
	if (!reader->rc)
		reader->rc = ibs_fail_memory(&reader->why);
}

void *ibs_state_allocate(struct ibs_state_reader *reader, size_t size)
{
	void *item = calloc(1, size);

	if (!item)
		ibs_state_starve(reader);
	return item;
}

bool ibs_state_take_char(const char **at, char character)
{
	bool found = **at == character;

	*at += found;
	return found;
}

uint64_t ibs_state_take_number(struct ibs_state_reader *reader, const char **at,
			       uint64_t limit)
{
	char *end;

	errno = 0;

	uint64_t number = strtoull(*at, &end, 10);

	if (!isdigit((unsigned char)**at) || errno || number > limit) {
		ibs_state_reject(reader, "has an impossible number");
		return 0;
	}
	*at = end;
	return number;
}

int64_t ibs_state_take_age(struct ibs_state_reader *reader, const char **at)
{
	int sign = ibs_state_take_char(at, '-') ? -1 : 1;
	uint64_t age_ms = ibs_state_take_number(reader, at, UINT64_MAX);
	int64_t when_ns =
		reader->saved_ns -
		sign * (int64_t)IBS_MIN(age_ms, LONGEST_AGE_MS) * IBS_NS_PER_MS;

	/* That would mean never. */
	return when_ns ? when_ns : -1;
}

const char *ibs_state_value(const struct ibs_state_reader *reader,
			    const char *key)
{
	for (unsigned i = 0; i < reader->key_count; i++)
		if (*reader->keys[i] == *key && !strcmp(reader->keys[i], key))
			return reader->values[i];
	return NULL;
}

uint64_t ibs_state_number(struct ibs_state_reader *reader, const char *key,
			  uint64_t limit)
{
	const char *at = ibs_state_value(reader, key);
	uint64_t number = at ? ibs_state_take_number(reader, &at, limit) : 0;

	if (at && *at)
		ibs_state_reject(reader, "has an impossible number");
	return number;
}

bool ibs_state_is(const struct ibs_state_reader *reader, const char *record)
{
	return !strcmp(reader->record, record);
}

static void split(struct ibs_state_reader *reader)
{
	char *rest = reader->record;

	strsep(&rest, " ");
	for (reader->key_count = 0; rest; reader->key_count++) {
		char *value = strsep(&rest, " ");
		const char *key = strsep(&value, "=");

		if (!value || reader->key_count == IBS_STATE_MAX_KEYS) {
			ibs_state_reject(reader, "is no list of KEY=VALUE");
			return;
		}
		reader->keys[reader->key_count] = key;
		reader->values[reader->key_count] = value;
	}
}

bool ibs_state_next(struct ibs_state_reader *reader)
{
	if (reader->rc || !*reader->next)
		return false;

	size_t length = strcspn(reader->next, "\n");

	reader->number++;
	if (length >= sizeof(reader->record)) {
		ibs_state_reject(reader, "is too long");
		return false;
	}
	*(char *)mempcpy(reader->record, reader->next, length) = '\0';
	reader->next += length;
	ibs_state_take_char(&reader->next, '\n');
	split(reader);
	return !reader->rc;
}

void ibs_state_rewind(struct ibs_state_reader *reader)
{
	reader->next = reader->first;
	reader->number = 1;
}

static int check_version(struct ibs_state_reader *reader, const char *text)
{
	static const char magic[] = IBS_STATE_MAGIC " ";

	if (strncmp(text, magic, sizeof(magic) - 1) != 0)
		return ibs_fail(&reader->why, EBADMSG,
				*text ? "it does not begin like a state file" :
					"it is empty");
	text += sizeof(magic) - 1;

	uint64_t version = ibs_state_take_number(reader, &text, UINT32_MAX);

	if (version > IBS_STATE_VERSION)
		return ibs_fail(&reader->why, EPROTO,
				"it is of version %u, from a newer ibsweep",
				(unsigned)version);
	if (!version || !ibs_state_take_char(&text, '\n'))
		return ibs_fail(&reader->why, EBADMSG,
				"its first line is damaged");
	reader->first = text;
	return 0;
}

/* Cuts the last line off. */
static int check_sum(struct ibs_state_reader *reader, char *text, size_t length)
{
	char *trailer = text + length - IBS_MIN(length, TRAILER_LENGTH);
	char sum[IBS_GUID_TEXT_SIZE];

	if (trailer < reader->first || text[length - 1] != '\n' ||
	    strncmp(trailer, TRAILER, sizeof(TRAILER) - 1) != 0)
		return ibs_fail(&reader->why, EBADMSG, "it is cut short");
	*trailer = '\0';
	if (memcmp(trailer + sizeof(TRAILER) - 1,
		   ibs_text_guid(sum, ibs_text_hash(text)),
		   sizeof(sum) - 1) != 0)
		return ibs_fail(&reader->why, EBADMSG, "its checksum is wrong");
	return 0;
}

static void check_source(struct ibs_state_reader *reader)
{
	const char *source = ibs_state_value(reader, "source");
	const char *wanted = ibs_state_source(reader->local);

	if (!reader->rc && source && strcmp(source, wanted) != 0)
		reader->rc = ibs_fail(&reader->why, EMEDIUMTYPE,
				      "it is of the %.16s source, not the %s",
				      source, wanted);
}

/*
 * The wall clock may have been set, so it counts only across a boot, and for no
 * less than the monotonic clock proves. That a boot id has changed proves no
 * length: a container has its own, with the uptime of its host.
 */
static void measure_gap(struct ibs_state_reader *reader,
			int64_t epoch_offset_ns)
{
	const char *boot_id =
		*reader->boot_id ? ibs_state_value(reader, "boot_id") : NULL;
	bool same_boot = boot_id && !strcmp(boot_id, reader->boot_id);
	int64_t now_ms = reader->now_ns / IBS_NS_PER_MS;
	int64_t then_ms =
		(int64_t)ibs_state_number(reader, "uptime_ms", INT64_MAX);
	int64_t wall_ms =
		(reader->now_ns + epoch_offset_ns) / IBS_NS_PER_MS -
		(int64_t)ibs_state_number(reader, "unix_ms", INT64_MAX);
	int64_t gap_ms = !then_ms	  ? 0 :
			 now_ms < then_ms ? now_ms + 1 :
					    now_ms - then_ms;

	if (!same_boot || !then_ms || now_ms < then_ms)
		gap_ms = IBS_MAX(gap_ms, wall_ms);
	reader->saved_ns = reader->now_ns -
			   IBS_MIN(gap_ms, LONGEST_AGE_MS) * IBS_NS_PER_MS;
	reader->booted = reader->saved_ns < 0 || (boot_id && !same_boot);
}

int ibs_state_open(struct ibs_state_reader *reader, char *text, size_t length,
		   int64_t epoch_offset_ns)
{
	reader->rc = check_version(reader, text);
	if (!reader->rc)
		reader->rc = check_sum(reader, text, length);
	if (reader->rc)
		return reader->rc;
	ibs_state_rewind(reader);
	if (!ibs_state_next(reader) || !ibs_state_is(reader, "saved"))
		ibs_state_reject(reader, "does not say when it was saved");
	check_source(reader);
	measure_gap(reader, epoch_offset_ns);
	return reader->rc;
}
