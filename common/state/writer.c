#include "state/writer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/util.h"

static void add(struct ibs_state_writer *writer, const char *bytes,
		size_t count)
{
	size_t size = writer->length + count + 1;

	if (size > writer->capacity &&
	    (writer->out_of_memory ||
	     ibs_array_reserve(writer->text, writer->capacity, size))) {
		writer->out_of_memory = true;
		return;
	}
	*(char *)mempcpy(writer->text + writer->length, bytes, count) = '\0';
	writer->length += count;
}

void ibs_state_add_char(struct ibs_state_writer *writer, char character)
{
	add(writer, &character, 1);
}

/* A large fabric has millions, and printf() takes five times as long. */
void ibs_state_add_number(struct ibs_state_writer *writer, uint64_t number)
{
	char digits[20], *end = digits + sizeof(digits), *at = end;

	do
		*--at = (char)('0' + number % 10);
	while (number /= 10);
	add(writer, at, end - at);
}

void ibs_state_add_age(struct ibs_state_writer *writer, int64_t when_ns)
{
	int64_t age_ms = (writer->now_ns - when_ns) / IBS_NS_PER_MS;

	if (age_ms < 0)
		ibs_state_add_char(writer, '-');
	ibs_state_add_number(writer, age_ms < 0 ? -age_ms : age_ms);
}

void ibs_state_add_text(struct ibs_state_writer *writer, const char *text)
{
	for (; *text; text++) {
		unsigned char byte = *text;
		char code[4];

		if (byte > ' ' && byte != '%' && byte != 0x7f)
			add(writer, text, 1);
		else
			add(writer, code,
			    snprintf(code, sizeof(code), "%%%02X", byte));
	}
}

void ibs_state_add_record(struct ibs_state_writer *writer, const char *record)
{
	ibs_state_add_char(writer, '\n');
	add(writer, record, strlen(record));
}

void ibs_state_add_key(struct ibs_state_writer *writer, const char *key)
{
	ibs_state_add_char(writer, ' ');
	add(writer, key, strlen(key));
	ibs_state_add_char(writer, '=');
}

void ibs_state_begin(struct ibs_state_writer *writer, int64_t epoch_offset_ns)
{
	ibs_state_add_text(writer, IBS_STATE_MAGIC);
	ibs_state_add_char(writer, ' ');
	ibs_state_add_number(writer, IBS_STATE_VERSION);
	ibs_state_add_record(writer, "saved");
	ibs_state_add_key(writer, "unix_ms");
	ibs_state_add_number(writer,
			     IBS_MAX(writer->now_ns + epoch_offset_ns, 0) /
				     IBS_NS_PER_MS);
	ibs_state_add_key(writer, "uptime_ms");
	ibs_state_add_number(writer,
			     IBS_MAX(writer->now_ns, 0) / IBS_NS_PER_MS);
	ibs_state_add_key(writer, "source");
	ibs_state_add_text(writer, ibs_state_source(writer->local));
	if (*writer->boot_id) {
		ibs_state_add_key(writer, "boot_id");
		ibs_state_add_text(writer, writer->boot_id);
	}
}

int ibs_state_finish(struct ibs_state_writer *writer)
{
	char sum[IBS_GUID_TEXT_SIZE];

	ibs_state_add_char(writer, '\n');
	if (writer->out_of_memory)
		return -ENOMEM;
	ibs_text_guid(sum, ibs_text_hash(writer->text));
	ibs_state_add_text(writer, "checksum");
	ibs_state_add_key(writer, "fnv1a");
	ibs_state_add_text(writer, sum);
	ibs_state_add_char(writer, '\n');
	return writer->out_of_memory ? -ENOMEM : 0;
}
