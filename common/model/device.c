#include "model/device.h"

static uint16_t fans_turning(const struct ibs_enclosure *enclosure)
{
	uint16_t turning = 0;

	for (int fan = 0; fan < IBS_MAX_FANS; fan++)
		if (enclosure->rpm[fan])
			turning |= IBS_BIT(fan);
	return turning & enclosure->fans_read;
}

/* A switch that gives 0 for every fan does not measure them. */
bool ibs_fans_failed(const struct ibs_enclosure *enclosure, uint16_t *failed)
{
	uint16_t turning = fans_turning(enclosure);

	*failed = enclosure->alarms_read ? enclosure->fans_slow : 0;
	if (turning)
		*failed |= enclosure->fans_read & ~turning;
	*failed &= enclosure->fans;
	return enclosure->fans &&
	       (enclosure->alarms_read ||
		(turning && enclosure->fans_read == enclosure->fans));
}

/* A switch that answers has power, so with no good supply we misread it. */
bool ibs_supplies_failed(const struct ibs_enclosure *enclosure,
			 uint16_t *failed)
{
	*failed = enclosure->supplies & ~enclosure->supplies_good;
	return enclosure->supplies_good;
}

int ibs_slowest_fan(const struct ibs_enclosure *enclosure)
{
	int slowest = -1;

	if (!fans_turning(enclosure))
		return -1;
	for (int fan = 0; fan < IBS_MAX_FANS; fan++)
		if (enclosure->fans_read & IBS_BIT(fan) &&
		    (slowest < 0 ||
		     enclosure->rpm[fan] < enclosure->rpm[slowest]))
			slowest = fan;
	return slowest;
}
