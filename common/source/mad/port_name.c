#include "source/mad/port_name.h"

#include <arpa/inet.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define GUID_DIGITS 16

uint64_t ibs_gid_parse(const char *text)
{
	uint64_t halves[2];

	return inet_pton(AF_INET6, text, halves) == 1 ? be64toh(halves[1]) : 0;
}

/* Groups of four digits as in sysfs, or of two as in "ip link"; else 0. */
static uint64_t parse_groups(const char *text)
{
	size_t width = strcspn(text, ":"), count = 0;
	char digits[GUID_DIGITS + 1] = "";
	uint64_t guid;

	if ((width != 2 && width != 4) ||
	    strlen(text) != GUID_DIGITS + GUID_DIGITS / width - 1)
		return 0;
	for (size_t i = 0; text[i]; i++)
		if (i % (width + 1) != width)
			digits[count++] = text[i];
		else if (text[i] != ':')
			return 0;
	return ibs_text_parse_guid(digits, &guid) ? 0 : guid;
}

int ibs_port_wish_parse(const char *text, struct ibs_port_wish *wish,
			struct ibs_error *err)
{
	struct ibs_port_name *name = &wish->name;
	size_t length = strcspn(text, ":");
	const char *number = text + length + (text[length] == ':');
	size_t digits = strspn(number, "0123456789");

	*wish = (struct ibs_port_wish){ .name.port = -1,
					.guid = parse_groups(text) };
	if (!wish->guid)
		wish->guid = ibs_gid_parse(text);
	if (wish->guid)
		return 0;
	if (!length || length >= sizeof(name->device) ||
	    (text[length] && (digits < 1 || digits > 3 || number[digits])))
		return ibs_fail(err, EINVAL,
				"give a device of up to %zu characters and "
				"perhaps a port, such as mlx5_0 or mlx5_0:1, "
				"or a port GUID",
				sizeof(name->device) - 1);
	memcpy(name->device, text, length);
	if (digits)
		name->port = (int)strtol(number, NULL, 10);
	if (ibs_text_parse_guid(name->device, &wish->guid))
		wish->guid = 0;
	return 0;
}
