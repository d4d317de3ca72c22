#include "wire.h"

#include <assert.h>
#include <string.h>

#define BY_CARD 1

static const uint8_t magic[] = { 'I', 'B', 'S', 'W', 1 };

static_assert(IBS_PROBE_BYTES >= 2 * IBS_MESSAGE_BYTES + IBS_HEADER_BYTES,
	      "a probe must outweigh its replies");

static void put(uint8_t *to, unsigned bytes, uint64_t value)
{
	for (; bytes--; value >>= 8)
		to[bytes] = (uint8_t)value;
}

static uint64_t get(const uint8_t *from, unsigned bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | *from++;
	return value;
}

static size_t length_of(enum ibs_message_type type)
{
	return type == IBS_MESSAGE_PROBE ? IBS_PROBE_BYTES : IBS_MESSAGE_BYTES;
}

size_t ibs_message_encode(uint8_t to[IBS_PROBE_BYTES],
			  const struct ibs_message *message)
{
	memset(to, 0, IBS_PROBE_BYTES);
	memcpy(to, magic, sizeof(magic));
	to[5] = (uint8_t)message->type;
	to[6] = message->by_card ? BY_CARD : 0;
	to[7] = message->look_up;
	put(to + 8, 8, message->token);
	put(to + 16, 8, message->sequence);
	put(to + 24, 4, message->delay_ns);
	put(to + 28, 4, message->doubt_ns);
	return length_of(message->type);
}

bool ibs_message_decode(const uint8_t *from, size_t length,
			struct ibs_message *message)
{
	if (length < IBS_MESSAGE_BYTES ||
	    memcmp(from, magic, sizeof(magic)) != 0 ||
	    from[5] < IBS_MESSAGE_PROBE || from[5] > IBS_MESSAGE_WELCOME ||
	    from[6] & ~BY_CARD)
		return false;
	*message = (struct ibs_message){
		.type = from[5],
		.by_card = from[6],
		.look_up = from[7],
		.token = get(from + 8, 8),
		.sequence = get(from + 16, 8),
		.delay_ns = (uint32_t)get(from + 24, 4),
		.doubt_ns = (uint32_t)get(from + 28, 4),
	};
	/* The kernel pads private data. */
	return message->type >= IBS_MESSAGE_HELLO ||
	       length == length_of(message->type);
}
