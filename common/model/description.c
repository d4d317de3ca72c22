#include "model/description.h"

#include <string.h>

#include "base/util.h"

/* Firmware puts its maker before or after the model. */
static const char *const makers[] = {
	"Mellanox Technologies",
	"NVIDIA Technologies",
};

/* rdma-ndd writes "HOST DEVICE", and older boot scripts "HOST HCA-1". */
static const char *const unset_hosts[] = { "localhost", "(none)" };

enum ibs_naming ibs_naming_of(const char *description)
{
	size_t length = strcspn(description, " .");

	if (!*description)
		return IBS_NAMING_NONE;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(makers); i++)
		if (strcasestr(description, makers[i]))
			return IBS_NAMING_FACTORY;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(unset_hosts); i++)
		if (strlen(unset_hosts[i]) == length &&
		    !strncmp(description, unset_hosts[i], length))
			return IBS_NAMING_NO_HOST;
	if (!strncmp(description, "HCA-", 4) &&
	    !description[4 + strspn(description + 4, "0123456789")])
		return IBS_NAMING_NO_HOST;
	return IBS_NAMING_OWN;
}

struct ibs_host_name ibs_host_name(const char *name)
{
	return (struct ibs_host_name){ name, strcspn(name, " "),
				       strcspn(name, " .") };
}

size_t ibs_short_switch_name(const char **name)
{
	const char *start = strchr(*name, ';'), *unit = strstr(*name, "/U");

	if (start) {
		*name = start + 1;
		return strcspn(*name, ":");
	}
	if (unit && unit[2] && !unit[2 + strspn(unit + 2, "0123456789")])
		return (size_t)(unit - *name);
	return 0;
}
