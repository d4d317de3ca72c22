/* Prober and responder on a fake wire, between two fake cards. */
#include <stdlib.h>

#include "../../tools/probe/prober.h"
#include "../../tools/probe/responder.h"
#include "unit.h"

#define US INT64_C(1000)
#define STEP_NS (50 * US)

enum {
	HERE,
	THERE
};

/* A completion: of a send if it has no length. */
struct event {
	int64_t at_ns;
	int side;
	uint64_t tag;
	enum ibs_message_type type;
	size_t length;
	uint8_t bytes[IBS_PROBE_BYTES];
};

static struct world {
	int64_t now_ns;
	struct ibs_station stations[2];
	uint64_t offsets[2]; /* of the cards' counters */
	int64_t wire_ns, doorbell_ns, wake_ns[2], doubt_ns[2];
	unsigned lose_every[2], packets[2];
	size_t bytes[2];
	bool listens, reorders;
	struct event events[1024];
	unsigned event_count;
	int ways;

	struct ibs_probed *asking;
	unsigned look_ups, told[IBS_PROBE_NEWS_COUNT], timed;
	int64_t least_ns, most_ns;
	struct ibs_probe_news answer;

	struct ibs_prober prober;
	struct ibs_responder responder;
	struct ibs_peer_plan plan;
} w;

static int64_t now_ns(void *self)
{
	(void)self;
	return w.now_ns;
}

static int send_to(void *self, struct ibs_station *station, struct ibs_way *way,
		   const struct ibs_message *message, uint64_t tag)
{
	int side = (int)(station - w.stations);
	int64_t left_ns = w.now_ns + w.doorbell_ns;
	struct event packet = { left_ns + w.wire_ns, !side };

	(void)self;
	assert_non_null(way);
	assert_true(w.event_count + 2 <= IBS_ARRAY_SIZE(w.events));
	packet.length = ibs_message_encode(packet.bytes, message);
	if (w.reorders && message->type == IBS_MESSAGE_RECEIPT)
		packet.at_ns -= w.wire_ns / 2;
	w.bytes[side] += packet.length + IBS_HEADER_BYTES;
	w.events[w.event_count++] =
		(struct event){ left_ns, side, tag, message->type };
	w.packets[side]++;
	if (!w.lose_every[side] || w.packets[side] % w.lose_every[side])
		w.events[w.event_count++] = packet;
	return 0;
}

static struct ibs_way *new_way(void)
{
	w.ways++;
	return (struct ibs_way *)&w;
}

static struct ibs_way *way_back(void *self, struct ibs_station *station,
				const struct ibs_arrival *arrival)
{
	(void)self, (void)station, (void)arrival;
	return new_way();
}

static void release_way(void *self, struct ibs_way *way)
{
	(void)self, (void)way;
	w.ways--;
}

static void *look_up(void *self, struct ibs_station *station,
		     const struct ibs_ip *address, struct ibs_probed *target)
{
	(void)self, (void)station, (void)address;
	w.look_ups++;
	return w.asking = target;
}

static void end_look_up(void *self, void *which)
{
	(void)self, (void)which;
	w.asking = NULL;
}

static void tell(void *self, const struct ibs_probe_news *news)
{
	(void)self;
	w.told[news->type]++;
	if (!news->rtt_ns)
		return;
	w.least_ns =
		w.timed++ ? IBS_MIN(w.least_ns, news->rtt_ns) : news->rtt_ns;
	w.most_ns = IBS_MAX(w.most_ns, news->rtt_ns);
	w.answer = *news;
}

static const struct ibs_network network = { now_ns,	 send_to, way_back,
					    release_way, look_up, end_look_up,
					    tell };

static void deliver(const struct event *event)
{
	struct ibs_station *station = &w.stations[event->side];
	uint64_t ticks = (uint64_t)event->at_ns * station->clock_khz / 1000000;
	struct ibs_arrival arrival = {
		.stamp = { (ticks + w.offsets[event->side]) &
				   station->clock_mask,
			   w.now_ns, w.doubt_ns[event->side] },
	};

	if (event->type == IBS_MESSAGE_PROBE)
		ibs_prober_sent(&w.prober, event->tag, &arrival.stamp);
	if (event->type == IBS_MESSAGE_ECHO)
		ibs_responder_sent(&w.responder, event->tag, &arrival.stamp);
	if (!event->length)
		return;
	assert_true(ibs_message_decode(event->bytes, event->length,
				       &arrival.message));
	if (event->side == HERE)
		ibs_prober_receive(&w.prober, station, &arrival);
	else if (w.listens)
		ibs_responder_receive(&w.responder, station, &arrival);
}

static void run(double seconds)
{
	for (int64_t end_ns = w.now_ns + ibs_ns(seconds); w.now_ns < end_ns;
	     w.now_ns += STEP_NS) {
		for (unsigned i = 0; i < w.event_count;) {
			struct event event = w.events[i];

			if (event.at_ns + w.wake_ns[event.side] > w.now_ns) {
				i++;
				continue;
			}
			memmove(&w.events[i], &w.events[i + 1],
				(--w.event_count - i) * sizeof(event));
			deliver(&event);
		}
		if (w.asking && w.listens)
			ibs_prober_found(&w.prober, w.asking, new_way(),
					 w.stations[THERE].token, 1);
		else if (w.asking)
			ibs_prober_missed(&w.prober, w.asking,
					  IBS_CONTACT_REFUSED);
		ibs_prober_run(&w.prober);
	}
}

/* The cards' clocks differ in rate and width, and wrap every second or so. */
static int set_up(void **state)
{
	struct ibs_station *here = &w.stations[HERE];

	(void)state;
	memset(&w, 0, sizeof(w));
	w.now_ns = 10 * IBS_NS_PER_S;
	*here = (struct ibs_station){
		{ ibs_ip_parse("192.0.2.1") }, 1, 156250, (1 << 28) - 1
	};
	w.stations[THERE] =
		(struct ibs_station){ .token = 2, 1000000, (1 << 30) - 1 };
	w.offsets[THERE] = 123456789;
	w.wire_ns = 1200;
	w.doorbell_ns = 700;
	w.listens = true;
	w.prober.network = w.responder.network = &network;
	w.prober.rate = 50;
	w.prober.first = UINT64_MAX - 20;
	w.plan.pairs[w.plan.count++] =
		(struct ibs_planned_pair){ "gpu2", here->local.address,
					   ibs_ip_parse("192.0.2.2") };
	ibs_prober_follow(&w.prober, &w.plan, &here, 1);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	ibs_prober_drop(&w.prober, &w.stations[HERE]);
	ibs_responder_forget(&w.responder, &w.stations[THERE], 0);
	return w.ways || w.asking;
}

TEST(card_timestamps_give_the_wire_however_slow_the_hosts_are)
{
	w.wake_ns[HERE] = w.doubt_ns[HERE] = 3000 * US;
	w.wake_ns[THERE] = w.doubt_ns[THERE] = 40000 * US;
	run(9);
	assert_in_range(w.timed, 380, 420);
	assert_in_range(w.least_ns, 2400 - 8, 2400 + 8);
	assert_in_range(w.most_ns, 2400 - 8, 2400 + 8);
	assert_true(w.answer.by_card && !w.answer.doubt_ns);
	assert_true(w.answer.waited_ns > 43000 * US);
	assert_int_equal(w.told[IBS_PROBE_ANSWER], w.timed + 1);
}

TEST(a_receipt_may_overtake_its_echo)
{
	w.reorders = true;
	w.wire_ns = 5000 * US;
	run(3);
	assert_true(w.timed > 80);
	assert_in_range(w.most_ns, 10000 * US - 8, 10000 * US + 8);
}

TEST(a_card_clock_that_runs_backwards_times_nothing)
{
	w.wire_ns = -200;
	run(3);
	assert_true(w.told[IBS_PROBE_ANSWER] > 80);
	assert_int_equal(w.timed, 0);
}

TEST(software_at_either_end_is_said_and_bounds_the_wire)
{
	for (int side = HERE; side <= THERE; side++) {
		assert_int_equal(tear_down(NULL), 0);
		set_up(NULL);
		w.stations[side].clock_khz = 0;
		w.wake_ns[HERE] = w.wake_ns[THERE] = 3000 * US;
		w.doubt_ns[HERE] = w.doubt_ns[THERE] = 3000 * US + STEP_NS;
		run(3);
		assert_false(w.answer.by_card);
		assert_in_range(w.answer.rtt_ns, 3002 * US, 3053 * US);
		assert_int_equal(w.answer.doubt_ns, w.doubt_ns[side]);
	}
}

TEST(loss_is_that_of_one_packet_in_either_direction)
{
	for (int side = HERE; side <= THERE; side++) {
		assert_int_equal(tear_down(NULL), 0);
		set_up(NULL);
		w.lose_every[side] = 9;
		run(19);
		assert_in_range(w.told[IBS_PROBE_LOST], 95, 105);
		assert_in_range(w.told[IBS_PROBE_ANSWER], 760, 840);
		assert_int_equal(w.look_ups, 1);
	}
}

TEST(an_answer_after_the_time_out_is_told_as_late)
{
	w.wake_ns[THERE] = 1100000 * US;
	run(8);
	assert_int_equal(w.told[IBS_PROBE_ANSWER], 0);
	assert_true(w.told[IBS_PROBE_LATE] > 200);
}

TEST(a_stall_too_long_for_a_receipt_is_all_doubt)
{
	w.stations[HERE].clock_khz = w.stations[THERE].clock_khz = 0;
	w.wake_ns[THERE] = w.doubt_ns[THERE] = 6 * IBS_NS_PER_S;
	run(7);
	assert_true(w.answer.rtt_ns >= 6 * IBS_NS_PER_S);
	assert_int_equal(w.answer.doubt_ns, w.answer.rtt_ns);
}

TEST(a_dead_responder_gets_no_probes_and_is_found_again)
{
	run(2);
	w.listens = false;
	run(3);
	assert_int_equal(w.prober.targets[0]->contact, IBS_CONTACT_REFUSED);

	unsigned packets = w.packets[HERE];

	run(60);
	assert_int_equal(w.packets[HERE], packets);
	assert_in_range(w.look_ups, 8, 30);
	w.listens = true;
	w.stations[THERE].token++;
	w.timed = w.told[IBS_PROBE_RESTART] = 0;
	run(30);
	assert_int_equal(w.told[IBS_PROBE_RESTART], 1);
	assert_true(w.timed > 100);
}

TEST(one_peer_gets_at_most_its_share_and_no_burst)
{
	w.prober.rate = 1000;
	run(4);
	assert_in_range(w.packets[HERE], 380, 420);
	assert_true(w.bytes[THERE] <= w.bytes[HERE]);
	w.packets[HERE] = 0;
	w.now_ns += 5 * IBS_NS_PER_S;
	run(0.002);
	assert_int_equal(w.packets[HERE], 1);
}

/* Returns how many datagrams it draws. */
static unsigned offer(struct ibs_message message, uint64_t source)
{
	struct ibs_arrival arrival = { message,
				       { .host_ns = w.now_ns },
				       source };

	w.stations[THERE].clock_khz = 0;
	w.packets[THERE] = w.event_count = 0;
	ibs_responder_receive(&w.responder, &w.stations[THERE], &arrival);
	return w.packets[THERE];
}

static const struct ibs_message probe = { IBS_MESSAGE_PROBE, .token = 2 };

TEST(only_a_whole_probe_with_the_token_is_answered)
{
	uint8_t bytes[IBS_PROBE_BYTES];
	struct ibs_message read;

	assert_int_equal(offer(probe, 1), 2);
	assert_int_equal(offer((struct ibs_message){ IBS_MESSAGE_PROBE }, 1),
			 0);
	for (int type = IBS_MESSAGE_ECHO; type <= IBS_MESSAGE_WELCOME; type++)
		assert_int_equal(offer((struct ibs_message){ type, 0, 2 }, 1),
				 0);
	ibs_message_encode(bytes, &probe);
	for (size_t length = 0; length <= 4096; length++)
		assert_int_equal(ibs_message_decode(bytes, length, &read),
				 length == IBS_PROBE_BYTES);
	bytes[4]++;
	assert_false(ibs_message_decode(bytes, sizeof(bytes), &read));
}

TEST(a_flood_is_capped_and_starves_no_other_sender)
{
	unsigned flood = 0, other = 0;

	for (int i = 0; i < 100000; i++, w.now_ns += 100 * US) {
		flood += offer(probe, 1) / 2;
		other += i % 100 ? 0 : offer(probe, 2) / 2;
	}
	assert_in_range(flood, 10 * IBS_SOURCE_CAP, 11 * IBS_SOURCE_CAP);
	assert_int_equal(other, 1000);
}

TEST(many_senders_are_capped_together_and_then_forgotten)
{
	unsigned answered = 0;

	for (int i = 0; i < 100000; i++, w.now_ns += 100 * US)
		answered += offer(probe, i % 5000) / 2;
	assert_in_range(answered, 9 * IBS_TOTAL_CAP, 11 * IBS_TOTAL_CAP);
	assert_in_range(w.ways, 1, IBS_MAX_SOURCES);
	ibs_responder_forget(&w.responder, NULL, w.now_ns + 61 * IBS_NS_PER_S);
	assert_int_equal(w.ways, 0);
}

TEST(the_wire_format_is_fixed)
{
	const struct ibs_message receipt = {
		IBS_MESSAGE_RECEIPT, 7,	   0x0102030405060708,
		0x1112131415161718,  true, 0x21222324,
		0x31323334
	};
	uint8_t bytes[IBS_PROBE_BYTES];

	assert_int_equal(ibs_message_encode(bytes, &receipt), 32);
	assert_memory_equal(bytes,
			    "IBSW\1\3\1\7\1\2\3\4\5\6\7\10"
			    "\21\22\23\24\25\26\27\30!\"#$1234",
			    32);
}

#define ON_WIRE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_WIRE(card_timestamps_give_the_wire_however_slow_the_hosts_are),
		ON_WIRE(a_receipt_may_overtake_its_echo),
		ON_WIRE(a_card_clock_that_runs_backwards_times_nothing),
		ON_WIRE(software_at_either_end_is_said_and_bounds_the_wire),
		ON_WIRE(loss_is_that_of_one_packet_in_either_direction),
		ON_WIRE(an_answer_after_the_time_out_is_told_as_late),
		ON_WIRE(a_stall_too_long_for_a_receipt_is_all_doubt),
		ON_WIRE(a_dead_responder_gets_no_probes_and_is_found_again),
		ON_WIRE(one_peer_gets_at_most_its_share_and_no_burst),
		ON_WIRE(only_a_whole_probe_with_the_token_is_answered),
		ON_WIRE(a_flood_is_capped_and_starves_no_other_sender),
		ON_WIRE(many_senders_are_capped_together_and_then_forgotten),
		ON_WIRE(the_wire_format_is_fixed),
	};

	return cmocka_run_group_tests_name("probe", tests, NULL, NULL);
}
