#include "model/ber.h"

#include <math.h>
#include <string.h>

/* Above any port: 4X XDR is 850 Gb/s. */
#define FASTEST_BPS 2e12

/* The firmware may update its counters only now and then. */
#define CLOCK_SLACK_S 2
#define CLOCK_TOLERANCE 0.1

/* A slot is full at this share of the window, so three of them span it. */
#define SLOT_SHARE 0.3
#define SHORTEST_WINDOW 0.75
#define WHOLE_WINDOW 0.9
#define LONGEST_WINDOW 1.5

/* With fewer bits, one error would look like a rate near the usual limit. */
static const double least_bits[IBS_BER_KIND_COUNT] = { 1e9, 1e12, 5e13 };
/* So many errors give a rate whatever the bits. */
static const double many_errors[IBS_BER_KIND_COUNT] = { 100, 100, 10 };

static void empty_window(struct ibs_ber *ber)
{
	memset(ber->slots, 0, sizeof(ber->slots));
	memset(ber->symbol_readings, 0, sizeof(ber->symbol_readings));
	ber->latest_s = ber->latest_raw_errors = 0;
}

void ibs_ber_interrupt(struct ibs_ber *ber)
{
	empty_window(ber);
	ber->interrupted = true;
}

static double seconds_between(const struct ibs_phy_counters *last,
			      const struct ibs_phy_counters *now)
{
	return ((double)now->clock_ms - (double)last->clock_ms) / 1e3;
}

static double seconds_passed(const struct ibs_phy_counters *last,
			     const struct ibs_phy_counters *now)
{
	return ibs_seconds(now->read_ns - last->read_ns);
}

static bool has_fallen(const struct ibs_phy_counters *last,
		       const struct ibs_phy_counters *now)
{
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		if (now->errors[kind] < last->errors[kind])
			return true;
	return now->clock_ms < last->clock_ms;
}

/* After a clear, the device's clock has run for less time than ours. */
static bool follows(const struct ibs_phy_counters *last,
		    const struct ibs_phy_counters *now)
{
	double passed_s = seconds_passed(last, now);

	return last->read_ns && !has_fallen(last, now) &&
	       fabs(seconds_between(last, now) - passed_s) <=
		       passed_s * CLOCK_TOLERANCE + CLOCK_SLACK_S;
}

/* Whether all that it shows was counted since the @last reading. */
static bool began_again(const struct ibs_phy_counters *last,
			const struct ibs_phy_counters *now)
{
	return !last->read_ns ||
	       (!follows(last, now) &&
		(double)now->clock_ms / 1e3 <=
			seconds_passed(last, now) + CLOCK_SLACK_S);
}

static void add_to_totals(struct ibs_ber *ber,
			  const struct ibs_phy_counters *now)
{
	static const struct ibs_phy_counters zeros;
	const struct ibs_phy_counters *from =
		began_again(&ber->last, now) ? &zeros : &ber->last;
	double seconds = from->read_ns ? seconds_passed(from, now) :
					 seconds_between(from, now);

	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++) {
		uint64_t rise = now->errors[kind] - from->errors[kind];

		if (now->errors[kind] > from->errors[kind] &&
		    rise <= INT64_MAX - ber->totals[kind] &&
		    (double)rise <= FASTEST_BPS * (seconds + CLOCK_SLACK_S))
			ber->totals[kind] += rise;
	}
}

/* The count of bits wraps or sticks after 500 days at NDR. */
static bool makes_interval(const struct ibs_phy_counters *last,
			   const struct ibs_phy_counters *now)
{
	double seconds = seconds_between(last, now);

	if (!follows(last, now) || now->bits <= last->bits ||
	    now->bits == UINT64_MAX)
		return false;
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		if (now->errors[kind] - last->errors[kind] >
		    now->bits - last->bits)
			return false;
	return seconds > 0 && (double)(now->bits - last->bits) <=
				      FASTEST_BPS * (seconds + CLOCK_SLACK_S);
}

static void begin_slot(struct ibs_ber *ber)
{
	for (int i = IBS_BER_SLOTS - 1; i > 0; i--) {
		ber->slots[i] = ber->slots[i - 1];
		ber->symbol_readings[i] = ber->symbol_readings[i - 1];
	}
	ber->slots[0] = (struct ibs_ber_span){ 0 };
	ber->symbol_readings[0] = 0;
}

static double add_interval(struct ibs_ber *ber,
			   const struct ibs_phy_counters *now, double window_s)
{
	const struct ibs_phy_counters *last = &ber->last;
	struct ibs_ber_span *slot = &ber->slots[0];
	double bits = (double)(now->bits - last->bits);

	if (slot->seconds >= SLOT_SHARE * window_s)
		begin_slot(ber);
	ber->latest_s = (float)seconds_between(last, now);
	ber->latest_raw_errors =
		(float)(now->errors[IBS_BER_RAW] - last->errors[IBS_BER_RAW]);
	slot->seconds += ber->latest_s;
	slot->bits += (float)bits;
	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		slot->errors[kind] +=
			(float)(now->errors[kind] - last->errors[kind]);
	if (now->errors[IBS_BER_SYMBOL] > last->errors[IBS_BER_SYMBOL] &&
	    ber->symbol_readings[0] < UINT8_MAX)
		ber->symbol_readings[0]++;
	return bits;
}

static bool is_repeat(const struct ibs_phy_counters *last,
		      const struct ibs_phy_counters *now)
{
	return now->bits == last->bits && now->clock_ms >= last->clock_ms &&
	       seconds_passed(last, now) < CLOCK_SLACK_S;
}

double ibs_ber_add(struct ibs_ber *ber, const struct ibs_phy_reading *reading,
		   double window_s)
{
	const struct ibs_phy_counters *now = &reading->counters;
	double bits = 0;

	if (ber->last.read_ns && is_repeat(&ber->last, now))
		return 0;
	add_to_totals(ber, now);
	if (!ber->interrupted && reading->kinds == ber->kinds &&
	    makes_interval(&ber->last, now))
		bits = add_interval(ber, now, window_s);
	else
		empty_window(ber);
	ber->last = *now;
	ber->kinds = reading->kinds;
	ber->interrupted = false;
	return bits;
}

void ibs_lane_ber_add(struct ibs_lane_ber *lanes,
		      const struct ibs_phy_reading *reading, double bits,
		      unsigned width)
{
	for (unsigned lane = 0; lane < IBS_PORT_LANES; lane++) {
		uint64_t now = reading->lane_errors[lane];
		bool known = lanes->primed && lane < width &&
			     bits >= width * least_bits[IBS_BER_RAW] &&
			     now >= lanes->last[lane] &&
			     (double)(now - lanes->last[lane]) * width <= bits;

		lanes->rates[lane] =
			known ? (float)((double)(now - lanes->last[lane]) *
					width / bits) :
				NAN;
		lanes->last[lane] = now;
	}
	lanes->primed = true;
}

struct ibs_ber_window ibs_ber_window(const struct ibs_ber *ber, double window_s)
{
	/* Readings may be further apart than the window, so two always count.
	 */
	struct ibs_ber_window window = { ber->slots[0],
					 ber->symbol_readings[0] +
						 ber->symbol_readings[1],
					 ber->kinds };
	struct ibs_ber_span *sum = &window.sum;

	for (int i = 1; i < IBS_BER_SLOTS; i++) {
		const struct ibs_ber_span *slot = &ber->slots[i];

		/* One that spans a long gap would water a new fault down. */
		if (sum->seconds >= WHOLE_WINDOW * window_s ||
		    slot->seconds > LONGEST_WINDOW * window_s ||
		    (sum->seconds >= SHORTEST_WINDOW * window_s &&
		     sum->seconds + slot->seconds > LONGEST_WINDOW * window_s))
			break;
		window.symbol_readings += i > 1 ? ber->symbol_readings[i] : 0;
		sum->seconds += slot->seconds;
		sum->bits += slot->bits;
		for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
			sum->errors[kind] += slot->errors[kind];
	}
	return window;
}

double ibs_ber_rate(const struct ibs_ber_window *window, enum ibs_ber_kind kind)
{
	const struct ibs_ber_span *sum = &window->sum;

	if (!(window->kinds & IBS_BIT(kind)) ||
	    (sum->bits < least_bits[kind] &&
	     sum->errors[kind] < many_errors[kind]))
		return NAN;
	return (double)sum->errors[kind] / sum->bits;
}

const char *ibs_ber_name(enum ibs_ber_kind kind)
{
	static const char *const names[] = { "raw", "effective", "symbol" };

	return names[kind];
}
