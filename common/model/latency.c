#include "model/latency.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

static const struct {
	const char *cause, *remedy;
} contacts[IBS_CONTACT_COUNT] = {
	[IBS_CONTACT_SEEKING] = { "it is still being looked up",
				  "allow more time" },
	[IBS_CONTACT_MADE] = { "its responder is found, but probes are lost",
			       "check the service level and the partition, and "
			       "look for discards on the way" },
	[IBS_CONTACT_REFUSED] = { "the host is up, but runs no responder",
				  "start its agent, or ibsweep-probe "
				  "--respond" },
	[IBS_CONTACT_SILENT] = { "nothing answers at its address",
				 "check that the host and its link are up" },
	[IBS_CONTACT_NO_ADDRESS] = { "its name has no address",
				     "correct the name, or the name service" },
	[IBS_CONTACT_ELSEWHERE] = { "its address is on no RDMA network of this "
				    "host",
				    "give its IPoIB or RoCE name or address" },
};

const char *ibs_contact_cause(enum ibs_contact contact)
{
	return contacts[contact].cause;
}

const char *ibs_contact_remedy(enum ibs_contact contact)
{
	return contacts[contact].remedy;
}

float ibs_baseline_idle_us(const struct ibs_baseline *baseline)
{
	return fminf(baseline->low_us > 0 ? baseline->low_us : NAN,
		     baseline->earlier_low_us > 0 ? baseline->earlier_low_us :
						    NAN);
}

void ibs_pair_drop_oldest(struct ibs_pair *pair, uint32_t count)
{
	if (!count)
		return;
	pair->count -= count;
	pair->fresh = IBS_MIN(pair->fresh, pair->count);
	memmove(pair->window, pair->window + count,
		pair->count * sizeof(*pair->window));
}

char *ibs_rtt_text(char to[IBS_RTT_TEXT_SIZE], double us)
{
	double value = us < 999.5 ? us : us / 1e3;

	if (isnan(us))
		snprintf(to, IBS_RTT_TEXT_SIZE, "-");
	else
		snprintf(to, IBS_RTT_TEXT_SIZE, "%.*f %s",
			 (value < 9.995) + (value < 99.95), value,
			 us < 999.5 ? "us" : "ms");
	return to;
}

static int compare(const struct ibs_pair_name *a, const struct ibs_pair_name *b)
{
	int order = strverscmp(a->device, b->device);

	if (!order)
		order = (a->port > b->port) - (a->port < b->port);
	return order ? order : strverscmp(a->peer, b->peer);
}

static uint32_t place_of(const struct ibs_latency *latency,
			 const struct ibs_pair_name *name)
{
	uint32_t low = 0, high = latency->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (compare(&latency->pairs[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct ibs_pair *ibs_latency_find(const struct ibs_latency *latency,
				  const struct ibs_pair_name *name)
{
	uint32_t at = place_of(latency, name);

	return at < latency->count && !compare(&latency->pairs[at].name, name) ?
		       &latency->pairs[at] :
		       NULL;
}

struct ibs_pair *ibs_latency_add(struct ibs_latency *latency,
				 const struct ibs_pair_name *name)
{
	struct ibs_pair *pair = ibs_latency_find(latency, name);

	/* A roster brings its new pairs before its end removes the old. */
	if (pair || latency->count == 2 * IBS_MAX_PAIRS ||
	    ibs_array_reserve(latency->pairs, latency->capacity,
			      latency->count + 1))
		return pair;

	uint32_t at = place_of(latency, name);

	pair = &latency->pairs[at];
	memmove(pair + 1, pair, (latency->count++ - at) * sizeof(*pair));
	*pair = (struct ibs_pair){ .name = *name };
	return pair;
}

void ibs_latency_remove(struct ibs_latency *latency, uint32_t index)
{
	struct ibs_pair *pair = &latency->pairs[index];

	free(pair->window);
	memmove(pair, pair + 1, (--latency->count - index) * sizeof(*pair));
}

void ibs_latency_release(struct ibs_latency *latency)
{
	for (uint32_t i = 0; i < latency->count; i++)
		free(latency->pairs[i].window);
	free(latency->pairs);
	free(latency->scratch);
	*latency = (struct ibs_latency){ 0 };
}
