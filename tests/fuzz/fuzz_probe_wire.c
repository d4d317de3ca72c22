/* Datagrams at a responder, which must never send more than it got. */
#include "../../tools/probe/responder.h"
#include "fuzz.h"

static int64_t clock_ns, credit;
static struct ibs_message last;
static int ways;

static int64_t now_ns(void *self)
{
	(void)self;
	return clock_ns;
}

static int send_to(void *self, struct ibs_station *station, struct ibs_way *way,
		   const struct ibs_message *message, uint64_t tag)
{
	uint8_t bytes[IBS_PROBE_BYTES];

	(void)self, (void)tag;
	credit -=
		(int64_t)ibs_message_encode(bytes, message) + IBS_HEADER_BYTES;
	REQUIRE(way && credit >= 0);
	REQUIRE(last.type == IBS_MESSAGE_PROBE && last.token == station->token);
	REQUIRE(message->type != IBS_MESSAGE_PROBE);
	REQUIRE(message->sequence == last.sequence);
	return 0;
}

static struct ibs_way *way_back(void *self, struct ibs_station *station,
				const struct ibs_arrival *arrival)
{
	(void)self, (void)arrival;
	ways++;
	return (struct ibs_way *)station;
}

static void release_way(void *self, struct ibs_way *way)
{
	(void)self, (void)way;
	ways--;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct ibs_network network = { now_ns, send_to, way_back,
						    release_way };
	static struct ibs_responder responder;
	struct fuzz_input input = { data, size };
	struct ibs_station station = { .clock_mask = UINT64_MAX };

	responder = (struct ibs_responder){ &network };
	clock_ns = IBS_NS_PER_S;
	station.clock_khz = fuzz_byte(&input);
	while (input.size) {
		uint8_t bytes[IBS_MESSAGE_BYTES], again[IBS_PROBE_BYTES];
		struct ibs_arrival arrival = { .source = fuzz_byte(&input) };
		size_t length = fuzz_byte(&input);
		struct ibs_stamp left = { 0 };

		fuzz_take(&input, bytes, sizeof(bytes));
		fuzz_take(&input, &left.ticks, sizeof(left.ticks));
		clock_ns += fuzz_byte(&input) * IBS_NS_PER_MS;
		if (!ibs_message_decode(bytes, length, &arrival.message))
			continue;
		ibs_message_encode(again, &arrival.message);
		REQUIRE(!memcmp(bytes, again, sizeof(bytes)));
		last = arrival.message;
		credit = (int64_t)length + IBS_HEADER_BYTES;
		arrival.stamp.host_ns = clock_ns;
		ibs_responder_receive(&responder, &station, &arrival);
		ibs_responder_sent(&responder, responder.echo_count, &left);
	}
	ibs_responder_forget(&responder, &station, 0);
	REQUIRE(!ways);
	return 0;
}
