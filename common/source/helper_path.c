#include "source/helper_path.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * The folder of the program or plugin that holds this code. /proc/self/exe is
 * collectd for the plugin, and dladdr() gives only argv[0] for a program.
 */
static bool own_folder(char *folder)
{
	uintptr_t here = (uintptr_t)own_folder;
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX + 128];
	bool found = false;

	while (maps && !found && fgets(line, sizeof(line), maps)) {
		char *rest, *path = strchr(line, '/');
		uintmax_t from = strtoumax(line, &rest, 16);

		if (path && from <= here &&
		    here < strtoumax(rest + 1, NULL, 16)) {
			*strrchr(path, '/') = '\0';
			snprintf(folder, PATH_MAX, "%s", path);
			found = true;
		}
	}
	if (maps)
		fclose(maps);
	return found;
}

static bool runnable(char *path, const char *folder, const char *below,
		     const char *program)
{
	return snprintf(path, PATH_MAX, "%s%s/%s", folder, below, program) <
		       PATH_MAX &&
	       !access(path, X_OK);
}

bool ibs_helper_path(char *path, const char *program, const char *variable)
{
	/* A build tree; then bin, lib/collectd or lib/ARCH/collectd, moved. */
	static const char *const places[] = {
		"",
		"/../libexec/ibsweep",
		"/../../libexec/ibsweep",
		"/../../../libexec/ibsweep",
	};
	const char *named = secure_getenv(variable);
	char folder[PATH_MAX];

	if (named && *named) {
		snprintf(path, PATH_MAX, "%s", named);
		return true;
	}
	if (own_folder(folder)) {
		char *last = strrchr(folder, '/');

		if (last && !strcmp(last, "/.libs"))
			*last = '\0';

		/* Only a plugin lies deeper than one level below the prefix. */
		size_t count = last && !strcmp(last, "/collectd") ? 4 : 2;

		for (size_t i = 0; i < count; i++)
			if (runnable(path, folder, places[i], program))
				return true;
	}
	return runnable(path, IBS_LIBEXECDIR, "", program);
}
