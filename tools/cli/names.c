#include "names.h"

#include <string.h>

const char *ibs_short_name(char to[IBS_NAME_SIZE], const char *name)
{
	const char *model = strrchr(name, ':');

	if (strncmp(name, "MF0;", 4) != 0 || !model || model <= name + 4)
		return name;

	const char *chip = strchr(model, '/');

	/* Every switch has a U1. Of any other chip, say which it is. */
	snprintf(to, IBS_NAME_SIZE, "%.*s%s", (int)(model - name) - 4, name + 4,
		 chip && strcmp(chip, "/U1") != 0 ? chip : "");
	return to;
}
