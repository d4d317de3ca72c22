#define LOGIC_KEEP_CALLER
#include "findings.h"

#include <string.h>

#define MAX_SWEEPS_TO_FIND 20

void give_managers(void)
{
	fake_do("sm leaf01 standby");
	fake_do("sm node0001 master 1");
}

void managed_tree(void)
{
	fake_do("tree 8 8");
	give_managers();
}

void settle(void)
{
	sweeps(5, 1);
}

void judge(const char *options)
{
	start("--rediscover-min 0.05 --hold 0 --init-grace 0 %s", options);
	settle();
}

void finds_list(const char *const *expected)
{
	const struct record *finding;

	for (int i = 0; i < MAX_SWEEPS_TO_FIND; i++) {
		sweep();
		if (list_is(ACTIVE, expected))
			break;
	}
	assert_list(ACTIVE, expected);
	for (int i = 0; i < 4; i++) {
		sweep();
		assert_list(ACTIVE, expected);
	}
	for (unsigned i = 0; (finding = nth(i, "ib_finding")); i++) {
		const char *message = text(finding, "message");

		assert_contains(message, ": ");
		assert_string_equal(strchr(message, '\0') - 1, ".");
	}
}

void ends_with_list(const char *const *expected)
{
	finds_list(LIST(NONE));
	assert_list(RAISED, expected);
	assert_list(CLEARED, expected);
}
