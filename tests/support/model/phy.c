/* The bits and bit errors that a port has received. */
#include <sched.h>
#include <string.h>

#include "world.h"

#define AGE_NS (UINT64_C(30) * 86400 * 1000000000)

/* What one lane signals in 16 ns, from SDR to XDR. */
static const uint64_t lane_bits[] = { 40,  80,	160,  165, 225,
				      425, 850, 1700, 3400 };

uint64_t hardware_now_ns(void)
{
	return now_ns() + AGE_NS;
}

static void grow(struct phy *phy, uint64_t ns)
{
	struct phy_counts *counts = &phy->counts;
	uint64_t per_16_ns = lane_bits[phy->speed] * phy->lanes;
	double bits = (double)ns * (double)per_16_ns / 16;

	counts->up_ns += ns;
	counts->bits += ns / 16 * per_16_ns + ns % 16 * per_16_ns / 16;
	counts->effective += bits * phy->effective_ber;
	counts->symbol += bits * phy->symbol_ber;
	if (phy->bad_lane)
		counts->raw[phy->bad_lane - 1] += bits * phy->raw_ber;
	else
		for (unsigned lane = 0; lane < phy->lanes; lane++)
			counts->raw[lane] += bits * phy->raw_ber / phy->lanes;
}

struct phy phy_now(const struct phy *phy)
{
	struct phy copy;
	uint64_t now;

	for (;; sched_yield()) {
		uint64_t sequence = phy->sequence;

		memcpy(&copy, phy, sizeof(copy));
		now = hardware_now_ns();
		atomic_thread_fence(memory_order_acquire);
		if (sequence % 2 == 0 && sequence == phy->sequence)
			break;
	}
	if (copy.link == LINK_UP)
		grow(&copy, now - copy.since_ns);
	copy.since_ns = now;
	return copy;
}

void phy_settle(struct phy *phy)
{
	struct phy now = phy_now(phy);

	phy->counts = now.counts;
	phy->since_ns = now.since_ns;
}

void phy_clear(struct phy *phy)
{
	phy->counts = (struct phy_counts){ 0 };
	phy->since_ns = hardware_now_ns();
}
