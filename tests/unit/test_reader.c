/* The real threads, over a read() that hangs when it is told to. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/sysfs/io.h"
#include "source/sysfs/reader.h"
#include "unit.h"

#define PATIENT_NS (3600 * IBS_NS_PER_S)
#define IMPATIENT_NS (20 * IBS_NS_PER_MS)

static atomic_bool firmware_hung;
static _Thread_local bool asks_firmware;
static bool stopping;
static pthread_t logger;
static char logged[64];

ssize_t __real_read(int fd, void *bytes, size_t size);
ssize_t __wrap_read(int fd, void *bytes, size_t size);
ssize_t __wrap___read_chk(int fd, void *bytes, size_t size, size_t room);

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
	while (asks_firmware && firmware_hung)
		usleep(1000);
	return __real_read(fd, bytes, size);
}

ssize_t __wrap___read_chk(int fd, void *bytes, size_t size, size_t room)
{
	return __wrap_read(fd, bytes, IBS_MIN(size, room));
}

static void log_line(void *self, enum ibs_log_level level, const char *line)
{
	(void)self, (void)level;
	logger = pthread_self();
	snprintf(logged, sizeof(logged), "%s", line);
}

static bool should_stop(void *self)
{
	(void)self;
	return stopping;
}

static struct ibs_readers readers;
static const struct ibs_hooks hooks = { log_line, should_stop };
static const struct ibs_context context = { .hooks = &hooks,
					    .readers = &readers };

struct card {
	bool can_hang, signals_blocked;
	char text[IBS_SYSFS_TEXT_SIZE];
};

static void read_card(void *data, const struct ibs_context *own)
{
	struct card *card = data;
	int fd = ibs_sysfs_open(AT_FDCWD, "/proc/sys/kernel");
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	card->signals_blocked = sigismember(&blocked, SIGTERM) &&
				sigismember(&blocked, SIGCHLD);
	asks_firmware = card->can_hang;
	if (!ibs_sysfs_read(fd, "ostype", card->text))
		ibs_log(own->hooks, IBS_LOG_INFO, "read %s", card->text);
	ibs_sysfs_close(fd);
}

static int run(const char *device, struct card *card, int64_t patience_ns)
{
	struct ibs_card_job job = { device, read_card, card, patience_ns };

	return ibs_reader_run(NULL, &context, &job);
}

static int entries_in(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static void await_entries(const char *path, int count)
{
	for (int i = 0; i < 30000 && entries_in(path) != count; i++)
		usleep(1000);
	assert_int_equal(entries_in(path), count);
}

static int tear_down(void **state)
{
	(void)state;
	firmware_hung = stopping = false;
	ibs_reader_end_all(NULL, &readers);
	return 0;
}

static void signals_and_hooks_stay_with_the_caller(void **state)
{
	struct card card = { 0 };
	sigset_t blocked;

	(void)state;
	assert_int_equal(run("a", &card, PATIENT_NS), 0);
	assert_string_equal(logged, "read Linux");
	assert_true(pthread_equal(logger, pthread_self()));
	assert_true(card.signals_blocked);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	assert_false(sigismember(&blocked, SIGTERM));
}

static void a_hang_follows_its_card_to_another_name(void **state)
{
	struct card sound = { 0 }, hung = { .can_hang = true };
	struct ibs_card_job first = { "a", read_card, &hung, IMPATIENT_NS, 1 };
	struct ibs_card_job second = { "a", read_card, &sound, PATIENT_NS, 2 };

	(void)state;
	firmware_hung = true;
	assert_int_equal(ibs_reader_run(NULL, &context, &first), -ETIME);
	first.device = "b";
	assert_int_equal(ibs_reader_run(NULL, &context, &first), -EBUSY);
	assert_int_equal(ibs_reader_run(NULL, &context, &second), 0);
	assert_int_equal(run("a", &sound, PATIENT_NS), -EBUSY);
	firmware_hung = false;
	while (run("a", &sound, PATIENT_NS) == -EBUSY)
		usleep(1000);
}

static void each_hung_card_holds_one_reader_until_it_recovers(void **state)
{
	struct card sound = { 0 }, hung = { .can_hang = true };

	(void)state;
	assert_int_equal(run("c", &sound, PATIENT_NS), 0);

	int fds = entries_in("/proc/self/fd");
	int threads = entries_in("/proc/self/task");

	firmware_hung = true;
	for (int i = 0; i < 10; i++) {
		assert_int_equal(run("a", &hung, IMPATIENT_NS),
				 i ? -EBUSY : -ETIME);
		assert_int_equal(run("b", &hung, IMPATIENT_NS),
				 i ? -EBUSY : -ETIME);
		assert_int_equal(run("c", &sound, PATIENT_NS), 0);
	}
	assert_in_range(entries_in("/proc/self/task"), 0, threads + 2);
	firmware_hung = false;
	await_entries("/proc/self/fd", fds);
	while (run("a", &sound, PATIENT_NS) == -EBUSY)
		usleep(1000);
	assert_string_equal(hung.text, "");
	assert_int_equal(run("a", &hung, PATIENT_NS), 0);
	assert_string_equal(hung.text, "Linux");
}

static void stopping_and_closing_wait_for_no_read(void **state)
{
	struct card *card = calloc(1, sizeof(*card));
	int fds = entries_in("/proc/self/fd");

	(void)state;
	card->can_hang = stopping = true;
	firmware_hung = true;
	assert_int_equal(run("a", card, PATIENT_NS), -ECANCELED);
	ibs_reader_end_all(NULL, &readers);
	free(card);
	assert_true(entries_in("/proc/self/fd") > fds);
	firmware_hung = false;
	await_entries("/proc/self/fd", fds);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_teardown(name, tear_down)
	const struct CMUnitTest tests[] = {
		CASE(signals_and_hooks_stay_with_the_caller),
		CASE(each_hung_card_holds_one_reader_until_it_recovers),
		CASE(a_hang_follows_its_card_to_another_name),
		CASE(stopping_and_closing_wait_for_no_read),
	};

	return cmocka_run_group_tests_name("reader", tests, NULL, NULL);
}
