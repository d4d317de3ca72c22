#include "pace.h"

#include "ibsweep.h"

/* Every route takes this many values a second; slower only adds delay. */
#define EASY_RATE 5000.0
/* The largest burst, as time. A small sweep fits in it and is not delayed. */
#define CREDIT_NS (200 * IBS_NS_PER_MS)
#define LEAST_REST_NS (10 * IBS_NS_PER_MS)

void ibs_pace_begin(struct ibs_pace *pace, uint64_t count, double max_rate,
		    int64_t now_ns, int64_t end_ns)
{
	double seconds = ibs_seconds(IBS_MAX(end_ns - now_ns, 1));
	double rate = IBS_MAX((double)count / seconds, EASY_RATE);

	pace->ns_per_value = max_rate > 0 ? 1e9 / IBS_MIN(rate, max_rate) : 0;
	pace->due_ns = now_ns - CREDIT_NS;
}

int64_t ibs_pace_step(struct ibs_pace *pace, unsigned count, int64_t now_ns)
{
	pace->due_ns = IBS_MAX(pace->due_ns, now_ns - CREDIT_NS) +
		       (int64_t)(count * pace->ns_per_value);
	return pace->due_ns - now_ns >= LEAST_REST_NS ? pace->due_ns : 0;
}
