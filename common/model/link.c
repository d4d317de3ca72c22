#include "model/link.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"

static const struct {
	const char *name;
	int64_t lane_bps;
} speeds[IBS_SPEED_COUNT] = {
	[IBS_SDR] = { "SDR", 2000000000 },
	[IBS_DDR] = { "DDR", 4000000000 },
	[IBS_QDR] = { "QDR", 8000000000 },
	[IBS_FDR10] = { "FDR10", 10000000000 },
	[IBS_FDR] = { "FDR", 13636363636 }, /* 14.0625 Gbaud at 64b/66b */
	[IBS_EDR] = { "EDR", 25000000000 },
	[IBS_HDR] = { "HDR", 50000000000 },
	[IBS_NDR] = { "NDR", 100000000000 },
	[IBS_XDR] = { "XDR", 200000000000 },
};

const char *ibs_speed_name(enum ibs_speed speed)
{
	return speed < IBS_SPEED_COUNT ? speeds[speed].name : NULL;
}

enum ibs_speed ibs_speed_parse(const char *name, size_t length)
{
	for (int speed = IBS_SDR; speed < IBS_SPEED_COUNT; speed++)
		if (strlen(speeds[speed].name) == length &&
		    !strncasecmp(speeds[speed].name, name, length))
			return speed;
	return IBS_SPEED_UNKNOWN;
}

const char *ibs_state_name(unsigned state)
{
	static const char *const names[] = { "Unknown", "Down", "Init", "Armed",
					     "Active" };

	return names[state < IBS_ARRAY_SIZE(names) ? state : 0];
}

int64_t ibs_mode_rate_bps(struct ibs_mode mode)
{
	if (mode.speed >= IBS_SPEED_COUNT)
		return 0;
	return mode.width * speeds[mode.speed].lane_bps;
}

bool ibs_mode_below(struct ibs_mode mode, struct ibs_mode other)
{
	int64_t rate = ibs_mode_rate_bps(mode);
	int64_t other_rate = ibs_mode_rate_bps(other);

	/* 2X HDR and 4X EDR are two ways to the same 100 Gb/s. */
	if (rate && other_rate)
		return rate < other_rate;
	return ibs_mode_misses(mode, other);
}

bool ibs_mode_misses(struct ibs_mode mode, struct ibs_mode least)
{
	return (mode.width && mode.width < least.width) ||
	       (mode.speed && mode.speed < least.speed);
}

char *ibs_mode_text(char to[IBS_MODE_TEXT_SIZE], struct ibs_mode mode)
{
	const char *speed = ibs_speed_name(mode.speed);

	if (mode.width)
		snprintf(to, IBS_MODE_TEXT_SIZE, "%uX%s%s", mode.width,
			 speed ? " " : "", speed ? speed : "");
	else
		snprintf(to, IBS_MODE_TEXT_SIZE, "%s",
			 speed ? speed : "unknown");
	return to;
}

static uint8_t highest_bit(unsigned mask)
{
	return mask ? (uint8_t)(31 - __builtin_clz(mask)) : 0;
}

struct ibs_mode ibs_link_best_mode(const struct ibs_link *a,
				   const struct ibs_link *b)
{
	return (struct ibs_mode){
		.width = highest_bit(a->widths_enabled & b->widths_enabled),
		.speed = highest_bit(a->speeds_enabled & b->speeds_enabled),
	};
}
