#include "analysis/track/history.h"

#include <math.h>

#include "base/util.h"

#define RING (IBS_RECENT_SLOTS + 1)

/* Both round down: a restored history may be older than the clock's zero. */
static int64_t slot_at(int64_t now_ns, double window_s)
{
	int64_t slot_ns = ibs_ns(window_s) / IBS_RECENT_SLOTS;

	return now_ns / slot_ns - (now_ns % slot_ns < 0);
}

static unsigned place_of(int64_t slot)
{
	return (unsigned)(slot % RING + RING) % RING;
}

void ibs_recent_add(struct ibs_recent *recent, uint32_t count, int64_t now_ns,
		    double window_s)
{
	int64_t slot = slot_at(now_ns, window_s);
	uint32_t *sum = &recent->slots[place_of(slot)];

	for (int64_t i = IBS_MAX(recent->newest + 1, slot - RING + 1);
	     i <= slot; i++)
		recent->slots[place_of(i)] = 0;
	recent->newest = slot;
	*sum += IBS_MIN(count, UINT32_MAX - *sum);
}

double ibs_recent_sum(const struct ibs_recent *recent, int64_t now_ns,
		      double window_s)
{
	int64_t oldest = slot_at(now_ns, window_s) - RING + 1;
	double sum = 0;

	for (int64_t i = IBS_MAX(oldest, recent->newest - RING + 1);
	     i <= recent->newest; i++)
		sum += recent->slots[place_of(i)];
	return sum;
}

uint32_t ibs_recent_slot(const struct ibs_recent *recent, unsigned back,
			 double window_s, int64_t *when_ns)
{
	int64_t slot_ns = ibs_ns(window_s) / IBS_RECENT_SLOTS;

	*when_ns = (recent->newest - back) * slot_ns + slot_ns / 2;
	return recent->slots[place_of(recent->newest - back)];
}

void ibs_recent_take_back(struct ibs_recent *recent, uint32_t count)
{
	for (int age = 0; age < RING; age++) {
		uint32_t *sum = &recent->slots[place_of(recent->newest - age)];
		uint32_t taken = IBS_MIN(count, *sum);

		*sum -= taken;
		count -= taken;
	}
}

void ibs_recent_spread(struct ibs_recent *recent, double seconds,
		       double window_s)
{
	double slots = seconds * IBS_RECENT_SLOTS / window_s;
	uint32_t count = recent->slots[place_of(recent->newest)], given = 0;

	recent->slots[place_of(recent->newest)] = 0;
	for (int age = 0; age < IBS_RECENT_SLOTS; age++) {
		uint32_t *sum = &recent->slots[place_of(recent->newest - age)];
		uint32_t due = (uint32_t)fmin(ceil(count * (age + 1.0) / slots),
					      count);

		*sum += IBS_MIN(due - given, UINT32_MAX - *sum);
		given = due;
	}
}
