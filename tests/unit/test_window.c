/* The window and the scheduler, over a transport that the tests play. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/system_backend.h"
#include "options/parse.h"
#include "source/mad/pma.h"
#include "source/mad/scheduler.h"
#include "unit.h"

#define RING 1024
#define AGENTS 40
#define EACH 20

struct wire {
	struct ibs_transport base;
	struct {
		uint8_t mad[IBS_MAD_SIZE];
		int length;
		bool expired;
	} queue[RING], current;
	uint8_t sent[RING][IBS_MAD_SIZE];
	unsigned queued, sends;
	int failure;
	uint64_t seed; /* not 0: it answers by itself, badly */
	bool closed;
};

static struct wire wire;
static struct ibs_options options;
static const struct ibs_context context = { &options, NULL,
					    &ibs_system_backend };
static struct ibs_scheduler scheduler;
static struct ibs_window *const window = &scheduler.window;
static struct ibs_reply reply;
static const struct ibs_path path = { 2, { 1, 17 } };

/* Queues the answer to request @number, as a kernel would hand it over. */
static uint8_t *answer(unsigned number, int length)
{
	uint8_t *mad = wire.queue[wire.queued].mad;

	memcpy(mad, wire.sent[number % RING], IBS_MAD_SIZE);
	mad[3] |= 0x80;
	memset(mad + 8, 0xa5, 4); /* its half of the TID */
	wire.queue[wire.queued].expired = false;
	wire.queue[wire.queued++].length = length;
	return mad;
}

static int wire_send(struct ibs_transport *self, enum ibs_mad_class mad_class,
		     const struct ibs_route *route, const uint8_t *mad,
		     int timeout_ms, int retries)
{
	(void)self, (void)mad_class, (void)route, (void)timeout_ms,
		(void)retries;
	memcpy(wire.sent[wire.sends++ % RING], mad, IBS_MAD_SIZE);
	if (!wire.seed)
		return 0;

	assert_true(window->in_flight < (unsigned)options.window);
	answer(wire.sends - 1, IBS_MAD_SIZE);
	if (unit_random(&wire.seed) % 4 == 0)
		answer(wire.sends - 1, IBS_MAD_SIZE);
	if (unit_random(&wire.seed) % 4 == 0)
		answer(wire.sends - 1, IBS_MAD_SIZE)[12] ^= 0x40;
	return 0;
}

static int wire_receive(struct ibs_transport *self,
			struct ibs_datagram *datagram, int wait_ms)
{
	(void)self, (void)wait_ms;
	if (!wire.queued)
		return wire.failure ? wire.failure : -EAGAIN;

	unsigned pick = wire.seed ? unit_random(&wire.seed) % wire.queued : 0;

	wire.current = wire.queue[pick];
	memmove(&wire.queue[pick], &wire.queue[pick + 1],
		(--wire.queued - pick) * sizeof(wire.queue[0]));
	*datagram =
		(struct ibs_datagram){ wire.current.mad, wire.current.length,
				       wire.current.expired };
	return 0;
}

static void wire_close(struct ibs_transport *self)
{
	(void)self;
	wire.closed = true;
}

static int set_up(void **state)
{
	(void)state;
	memset(&wire, 0, sizeof(wire));
	wire.base =
		(struct ibs_transport){ wire_send, wire_receive, wire_close };
	scheduler = (struct ibs_scheduler){ .context = &context };
	ibs_options_release(&options);
	ibs_window_open(window, &wire.base, &context);
	return ibs_options_init(&options, NULL);
}

static void ask(enum ibs_mad_class mad_class, uint32_t port)
{
	struct ibs_request request = { .mad_class = mad_class,
				       .attribute = IBS_PORT_COUNTERS,
				       .port = port };

	assert_int_equal(ibs_window_send(window, &request, &path, 0, NULL), 0);
}

static void expect(uint32_t port, enum ibs_outcome outcome)
{
	assert_int_equal(ibs_window_receive(window, &reply, 1), 0);
	assert_int_equal(reply.request.port, port);
	assert_int_equal(reply.outcome, outcome);
}

static void expect_nothing(void)
{
	do
		assert_int_equal(ibs_window_receive(window, &reply, 1),
				 -EAGAIN);
	while (wire.queued);
}

TEST(reordered_replies_find_their_requests)
{
	for (uint32_t port = 0; port < 3; port++)
		ask(IBS_CLASS_PERF, port);
	answer(2, IBS_MAD_SIZE);
	answer(0, IBS_MAD_SIZE);
	answer(1, IBS_MAD_SIZE);
	expect(2, IBS_REPLIED);
	expect(0, IBS_REPLIED);
	expect(1, IBS_REPLIED);
}

TEST(a_duplicate_does_not_answer_the_slots_next_request)
{
	ask(IBS_CLASS_PERF, 0);
	answer(0, IBS_MAD_SIZE);
	expect(0, IBS_REPLIED);
	ask(IBS_CLASS_PERF, 1);
	answer(0, IBS_MAD_SIZE);
	expect_nothing();
	assert_int_equal(window->in_flight, 1);
}

TEST(a_reply_after_the_time_out_is_dropped)
{
	ask(IBS_CLASS_PERF, 7);
	answer(0, IBS_MAD_HEADER_SIZE)[3] = 0x01;
	wire.queue[0].expired = true;
	expect(7, IBS_NO_REPLY);
	answer(0, IBS_MAD_SIZE);
	expect_nothing();
}

TEST(strangers_are_ignored)
{
	ask(IBS_CLASS_PERF, 7);
	answer(0, IBS_MAD_SIZE)[12] ^= 1;  /* another TID */
	answer(0, IBS_MAD_SIZE)[1] = 0x03; /* another class */
	answer(0, IBS_MAD_SIZE)[3] = 0x01; /* a request */
	answer(0, 10);
	memset(answer(0, IBS_MAD_SIZE), 0, IBS_MAD_SIZE);
	expect_nothing();
	answer(0, IBS_MAD_SIZE);
	expect(7, IBS_REPLIED);
}

TEST(short_or_foreign_data_is_never_decoded)
{
	ask(IBS_CLASS_PERF, 0);
	ask(IBS_CLASS_PERF, 1);
	answer(0, 100);
	answer(1, IBS_MAD_SIZE)[17] = IBS_PORT_COUNTERS_EXT;
	expect(0, IBS_REFUSED);
	expect(1, IBS_REFUSED);
}

TEST(each_status_has_its_outcome)
{
	static const unsigned cases[][2] = {
		{ 0x01, IBS_BUSY },	   { 0x02, IBS_REDIRECTED },
		{ 0x04, IBS_UNSUPPORTED }, { 0x08, IBS_UNSUPPORTED },
		{ 0x0c, IBS_UNSUPPORTED }, { 0x1c, IBS_REFUSED },
	};

	for (unsigned i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		ask(IBS_CLASS_PERF, i);
		answer(i, IBS_MAD_SIZE)[5] = (uint8_t)cases[i][0];
		expect(i, cases[i][1]);
	}
	ask(IBS_CLASS_DIRECTED, 9);
	answer(wire.sends - 1, IBS_MAD_SIZE)[4] = 0x80; /* the direction bit */
	expect(9, IBS_REPLIED);
}

TEST(a_request_that_the_kernel_loses_still_ends)
{
	options.mad_timeout_s = 0.001;
	ask(IBS_CLASS_PERF, 7);
	while (ibs_window_receive(window, &reply, 1) == -EAGAIN)
		usleep(10000);
	assert_int_equal(reply.outcome, IBS_NO_REPLY);
	assert_int_equal(window->in_flight, 0);
}

TEST(abandoned_smps_keep_their_room_until_they_end)
{
	for (uint32_t port = 0; port < 4; port++)
		ask(IBS_CLASS_SMP, port);
	ibs_window_abandon(window);
	assert_false(ibs_window_has_room(window, IBS_CLASS_SMP));
	assert_true(ibs_window_has_room(window, IBS_CLASS_PERF));
	answer(1, IBS_MAD_SIZE);
	expect_nothing();
	ask(IBS_CLASS_SMP, 9);
	answer(4, IBS_MAD_SIZE);
	expect(9, IBS_REPLIED);
}

TEST(closing_drains_first_and_a_dead_transport_closes_itself)
{
	ask(IBS_CLASS_PERF, 0);
	answer(0, IBS_MAD_SIZE);
	ibs_window_release(window);
	assert_true(wire.closed && !wire.queued);

	ibs_window_open(window, &wire.base, &context);
	wire.failure = -ENODEV;
	assert_int_equal(ibs_window_receive(window, &reply, 1), -ENODEV);
	assert_null(window->transport);
}

TEST(a_set_needs_leave_and_a_clear_selects_no_data_counter)
{
	struct ibs_request request = { .attribute = IBS_PORT_COUNTERS,
				       .is_set = true,
				       .argument = UINT32_MAX };

	ask(IBS_CLASS_PERF, 0);
	assert_int_equal(wire.sent[0][3], 0x01);
	assert_int_equal(ibs_window_send(window, &request, &path, 0, NULL),
			 -EPERM);
	assert_int_equal(wire.sends, 1);
	window->may_set = true;
	assert_int_equal(ibs_window_send(window, &request, &path, 0,
					 ibs_pma_select_counters),
			 0);
	assert_int_equal(wire.sent[1][3], 0x02);
	assert_int_equal(wire.sent[1][66] << 8 | wire.sent[1][67], 0x0fff);
	assert_int_equal(wire.sent[1][64 + 18], 0x01);
}

static unsigned replies[AGENTS][EACH];

static bool next_request(struct ibs_scheduler *self, struct ibs_target *target,
			 struct ibs_request *request)
{
	assert_true(target->entry.in_flight <
		    self->context->options->device_window);
	request->port = request->port_number = (uint8_t)target->entry.step;
	return target->entry.step < EACH && ++target->entry.step;
}

static void count_reply(struct ibs_scheduler *self, struct ibs_target *target,
			const struct ibs_reply *done)
{
	assert_int_equal(done->outcome, IBS_REPLIED);
	assert_int_equal(done->data[1], done->request.port);
	replies[target - self->fabric->targets][done->request.port]++;
}

TEST(every_request_ends_once_whatever_the_order)
{
	static const struct ibs_job job = {
		false,	      1,	   1,
		next_request, count_reply, .encode = ibs_pma_select_port
	};
	static struct ibs_target targets[AGENTS];
	struct ibs_fabric fabric = { .targets = targets,
				     .target_count = AGENTS };

	scheduler.fabric = &fabric;
	scheduler.deadline_ns = ibs_now_ns() + 600 * IBS_NS_PER_S;
	for (unsigned seed = 1; seed <= 20; seed++) {
		wire.seed = seed;
		options.window =
			1 + (int)(unit_random(&wire.seed) % IBS_MAX_WINDOW);
		ibs_scheduler_begin(&scheduler, &job);
		for (int i = 0; i < AGENTS; i++)
			ibs_scheduler_add(&scheduler, &targets[i]);
		assert_int_equal(ibs_scheduler_run(&scheduler), 0);
		for (int i = 0; i < AGENTS * EACH; i++)
			assert_int_equal(replies[i / EACH][i % EACH], seed);
	}
	scheduler.fabric = NULL;
}

static bool next_once(struct ibs_scheduler *self, struct ibs_target *target,
		      struct ibs_request *request)
{
	*request = *(struct ibs_request *)self->job_state;
	return !target->entry.step++;
}

static void ignore(struct ibs_scheduler *self, struct ibs_target *target,
		   const struct ibs_reply *outcome)
{
	(void)self, (void)target, (void)outcome;
}

/* MAD bytes 24 to 31 of a request to the first target. */
static uint64_t key_sent(enum ibs_mad_class mad_class, uint16_t other_lid)
{
	static const struct ibs_job job = {
		.attempts = 1, .strikes = 1, .next = next_once, .done = ignore
	};
	struct ibs_request request = { mad_class, .other_lid = other_lid };
	uint64_t key = 0;

	wire.sends = 0;
	ibs_scheduler_begin(&scheduler, &job);
	scheduler.job_state = &request;
	ibs_scheduler_add(&scheduler, scheduler.fabric->targets);
	assert_int_equal(ibs_scheduler_run(&scheduler), 0);
	assert_int_equal(wire.sends, 1);
	for (int i = 24; i < 32; i++)
		key = key << 8 | wire.sent[0][i];
	return key;
}

TEST(a_request_carries_the_key_of_its_class_and_of_its_receiver)
{
	struct ibs_target targets[] = {
		{ .address = { .port_guid = 1, .lid = 4 } },
		{ .address = { .port_guid = 2, .lid = 8, .lmc = 2 } },
	};
	struct ibs_fabric fabric = { .targets = targets, .target_count = 2 };
	struct ibs_keys mkeys = { 0 }, vs_keys = { 0 };

	assert_false(ibs_keys_add(&mkeys, 1, 0x1122334455667788) ||
		     ibs_keys_add(&mkeys, 2, 0xb) ||
		     ibs_keys_add(&vs_keys, 1, 0x8877665544332211));
	wire.seed = 1;
	scheduler.fabric = &fabric;
	scheduler.deadline_ns = INT64_MAX;
	scheduler.mkeys = &mkeys;
	scheduler.vs_keys = &vs_keys;
	assert_int_equal(key_sent(IBS_CLASS_SMP, 0), 0x1122334455667788);
	assert_int_equal(key_sent(IBS_CLASS_SMP, 11), 0xb);
	assert_int_equal(key_sent(IBS_CLASS_SMP, 12), 0);
	assert_int_equal(key_sent(IBS_CLASS_VENDOR, 0), 0x8877665544332211);
	assert_int_equal(key_sent(IBS_CLASS_PERF, 0), 0);
	assert_int_equal(key_sent(IBS_CLASS_CONGESTION, 0), 0);
	ibs_keys_release(&mkeys);
	ibs_keys_release(&vs_keys);
	scheduler = (struct ibs_scheduler){ 0 };
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup(name, set_up)
	const struct CMUnitTest tests[] = {
		CASE(reordered_replies_find_their_requests),
		CASE(a_duplicate_does_not_answer_the_slots_next_request),
		CASE(a_reply_after_the_time_out_is_dropped),
		CASE(strangers_are_ignored),
		CASE(short_or_foreign_data_is_never_decoded),
		CASE(each_status_has_its_outcome),
		CASE(a_request_that_the_kernel_loses_still_ends),
		CASE(abandoned_smps_keep_their_room_until_they_end),
		CASE(closing_drains_first_and_a_dead_transport_closes_itself),
		CASE(a_set_needs_leave_and_a_clear_selects_no_data_counter),
		CASE(every_request_ends_once_whatever_the_order),
		CASE(a_request_carries_the_key_of_its_class_and_of_its_receiver),
	};

	return cmocka_run_group_tests_name("window", tests, NULL, NULL);
}
