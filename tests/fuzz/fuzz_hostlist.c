/* A host list: counted, expanded, and written with ranges again. */
#include <string.h>

#include "base/hostlist.h"
#include "fuzz.h"

#define MOST_NAMES 2000

struct names {
	char *items[MOST_NAMES];
	int count, read_back;
};

static int keep(void *context, const char *name)
{
	struct names *names = context;

	REQUIRE(*name && strlen(name) < IBS_HOSTLIST_NAME_SIZE);
	REQUIRE(names->count < MOST_NAMES);
	names->items[names->count++] = strdup(name);
	return 0;
}

static int compare(void *context, const char *name)
{
	struct names *names = context;

	REQUIRE(names->read_back < names->count);
	REQUIRE(!strcmp(name, names->items[names->read_back++]));
	return 0;
}

static void write_and_read_back(struct names *names)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	ibs_hostlist_write(stream, (const char *const *)names->items,
			   names->count);
	fclose(stream);
	REQUIRE(!ibs_hostlist_expand(text, IBS_HOSTLIST_SLURM, compare, names,
				     NULL));
	REQUIRE(names->read_back == names->count);
	free(text);
}

static void try_list(const char *list, enum ibs_hostlist_syntax syntax)
{
	struct ibs_error err = { "" };
	struct names names = { 0 };
	int count = ibs_hostlist_count(list, syntax, &err);

	if (count < 0)
		fuzz_check_error(count, &err);
	if (count > MOST_NAMES)
		return;
	REQUIRE(ibs_hostlist_expand(list, syntax, keep, &names, NULL) ==
		IBS_MIN(count, 0));
	REQUIRE(names.count == IBS_MAX(count, 0));
	if (syntax == IBS_HOSTLIST_SLURM)
		write_and_read_back(&names);
	while (names.count)
		free(names.items[--names.count]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *list = strndup(size ? (const char *)data : "", size);

	try_list(list, IBS_HOSTLIST_SLURM);
	try_list(list, IBS_HOSTLIST_PATTERNS);
	free(list);
	return 0;
}
