#include "source/sysfs/value.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define MAX_GBPS 1e5
#define MAX_GTS 1024

int ibs_sysfs_parse_number(const char *text, uint64_t *number)
{
	if (text[0] == '0' && text[1] == 'x')
		return ibs_text_parse_guid(text, number);
	if (!*text || text[strspn(text, DIGITS)])
		return -EINVAL;
	errno = 0;

	uint64_t value = strtoull(text, NULL, 10);

	if (errno)
		return -EINVAL;
	*number = value;
	return 0;
}

int ibs_sysfs_parse_code(const char *text, uint8_t *code)
{
	size_t digits = strspn(text, DIGITS);

	if (digits < 1 || digits > 2 || (text[digits] && text[digits] != ':'))
		return -EINVAL;
	*code = (uint8_t)strtoul(text, NULL, 10);
	return 0;
}

/* A number up to @max and then @unit. Returns what follows, or NULL. */
static const char *quantity(const char *text, const char *unit, double max,
			    double *value)
{
	const char *rest;

	if (!strspn(text, DIGITS) || ibs_text_parse_real(text, value, &rest) ||
	    *value > max)
		return NULL;
	rest += strspn(rest, " ");
	if (strncasecmp(rest, unit, strlen(unit)) != 0)
		return NULL;
	return rest + strlen(unit);
}

static struct ibs_mode parse_mode(const char *text, double gbps)
{
	struct ibs_mode mode = { 0 };
	size_t digits = strspn(text, DIGITS);

	if (digits < 1 || digits > 2 || (text[digits] | 0x20) != 'x')
		return mode;

	unsigned long lanes = strtoul(text, NULL, 10);

	if (lanes > 12 || (lanes > 2 && lanes % 4))
		return mode;
	mode.width = (uint8_t)lanes;
	text += digits + 1;
	text += strspn(text, " ");

	size_t length = strcspn(text, ")");

	mode.speed = ibs_speed_parse(text, length);
	/* Older kernels do not name SDR. */
	if (!length && gbps == 2.5 * mode.width)
		mode.speed = IBS_SDR;
	return mode;
}

int ibs_sysfs_parse_rate(const char *text, double *gbps, struct ibs_mode *mode)
{
	double value;
	const char *rest = quantity(text, "Gb/s", MAX_GBPS, &value);

	if (!rest)
		return -EINVAL;
	rest = strchr(rest, '(');
	*gbps = value;
	*mode = parse_mode(rest && value > 0 ? rest + 1 : "", value);
	return 0;
}

int ibs_sysfs_parse_groups(const char *text, uint64_t *words, unsigned count)
{
	size_t groups = (size_t)count * 4;

	if (strlen(text) != groups * 5 - 1)
		return -EINVAL;
	for (size_t i = 0; i < groups; i++)
		if (strspn(text + i * 5, DIGITS "abcdefABCDEF") != 4 ||
		    (i && text[i * 5 - 1] != ':'))
			return -EINVAL;
	memset(words, 0, count * sizeof(*words));
	for (size_t i = 0; i < groups; i++)
		words[i / 4] =
			words[i / 4] << 16 | strtoul(text + i * 5, NULL, 16);
	return 0;
}

int ibs_sysfs_parse_pcie_speed(const char *text, double *gts)
{
	double value = 0;

	if (strncasecmp(text, "Unknown", 7) != 0 &&
	    !quantity(text, "GT/s", MAX_GTS, &value))
		return -EINVAL;
	*gts = value;
	return 0;
}

int ibs_sysfs_parse_pcie_width(const char *text, unsigned *width)
{
	uint64_t lanes = 0;

	if (strncasecmp(text, "Unknown", 7) != 0 &&
	    ibs_sysfs_parse_number(text, &lanes))
		return -EINVAL;
	/* A card that does not answer reads as all ones: 63 or 255. */
	*width = lanes <= 32 ? (unsigned)lanes : 0;
	return 0;
}

/* 8b/10b up to 5 GT/s, 128b/130b up to 32, and no line coding beyond. */
int64_t ibs_pcie_bps(double gts, unsigned width)
{
	int64_t raw_bps = (int64_t)(gts * 1e9) * width;

	if (gts < 8)
		return raw_bps / 10 * 8;
	return gts < 64 ? raw_bps * 128 / 130 : raw_bps;
}
