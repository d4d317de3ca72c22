/*
 * What main.c cannot reach of the jobs: Slurm's answers, and the command's use
 * of them. With each allocation failing in turn, a step must give the right
 * result or an error, and leave no block behind.
 */
#include <string.h>

#include "../fake/fake.h"
#include "../fake/slurm.h"
#include "../unit/unit.h"
#include "allocator.h"
#include "collect/schedule_watch.h"
#include "inspect.h"

static struct ibs_options options;
static struct ibs *ibs;

static int begin(void **state)
{
	(void)state;
	fake_begin();
	fake_do("tree 8 8");
	fake_squeue.output = "1 node[0002-0005]\n2 big,node0007\n";
	fake_sinfo.output = "big node0008\n";
	if (ibs_options_init(&options, NULL) ||
	    ibs_options_set(&options, "source", "fabric", NULL) ||
	    ibs_options_set(&options, "slurm", "true", NULL) ||
	    ibs_open(&ibs, &options, NULL, &fake_backend, NULL) ||
	    ibs_prepare(ibs, -1, NULL) || ibs_sweep(ibs, NULL))
		return -1;
	fake_do("unlink leaf01:5");
	return ibs_sweep(ibs, NULL);
}

static int end(void **state)
{
	(void)state;
	ibs_close(ibs);
	ibs_options_release(&options);
	fake_end();
	return 0;
}

/* @step returns whether it succeeded. */
static void starve(bool (*step)(void))
{
	for (int lasting = 0; lasting < 2; lasting++) {
		unsigned long fail_at = 0, errors = 0;
		bool succeeded;

		do {
			allocator_watch(++fail_at, lasting);
			succeeded = step();
			allocator.watching = false;
			errors += !succeeded;
			assert_int_equal(allocator.live, 0);
		} while (allocator.calls >= fail_at);
		assert_true(succeeded);
		assert_in_range(errors, 8, fail_at);
	}
}

static bool ask_slurm(void)
{
	static const struct ibs_hooks hooks;
	const struct ibs_context context = { &options, &hooks, &fake_backend };
	struct ibs_schedule_watch watch = { 0 };

	ibs_schedule_watch_open(&watch, &context, NULL);
	ibs_schedule_watch_await(&watch);

	bool listed = watch.schedule.known,
	     aliased = !*watch.sinfo.failure.text;

	assert_int_equal(listed, !*watch.schedule.trouble.text);
	assert_int_equal(watch.schedule.jobs.count, listed ? 6 : 0);
	assert_int_equal(watch.schedule.aliases.count, aliased);
	ibs_schedule_watch_close(&watch);
	return listed && aliased;
}

static bool narrow_to_a_job(void)
{
	struct ibs_scope scope;
	int rc = ibs_scope_open(&scope, ibs_report(ibs), NULL, "1");

	assert_true(rc == -ENOMEM || (scope.hosts == 4 && scope.links == 12));
	ibs_scope_close(&scope);
	return !rc;
}

static char text[512];
static FILE *stream;

static bool write_the_tree(void)
{
	struct ibs_error err = { "" };
	uint32_t nameless;

	rewind(stream);
	*text = '\0';

	int rc = ibs_slurm_tree_write(stream, ibs_report(ibs)->fabric,
				      &nameless, &err);

	assert_true(rc ? *err.text && !*text :
			 strstr(text, "Switches=leaf[01-02]") != NULL);
	return !rc;
}

TEST(slurm_is_heard_in_full_or_not_at_all)
{
	starve(ask_slurm);
}

TEST(a_scope_is_whole_or_an_error)
{
	starve(narrow_to_a_job);
}

TEST(a_topology_is_whole_or_an_error)
{
	stream = fmemopen(text, sizeof(text), "w");
	setbuf(stream, NULL);
	starve(write_the_tree);
	fclose(stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slurm_is_heard_in_full_or_not_at_all),
		cmocka_unit_test(a_scope_is_whole_or_an_error),
		cmocka_unit_test(a_topology_is_whole_or_an_error),
	};

	return cmocka_run_group_tests_name("starved jobs", tests, begin, end);
}
