/* Round trips between this host's ports and other hosts. */
#ifndef IBS_MODEL_LATENCY_H
#define IBS_MODEL_LATENCY_H

#include <stdbool.h>
#include <string.h>

#include "base/hooks.h"
#include "model/finding.h"

/* The kernel's limit on a device name. */
#define IBS_DEVICE_NAME_SIZE 64

#define IBS_MAX_PEERS_PER_PORT 64
#define IBS_MAX_PAIRS 1024

/* What came of asking a peer where to send probes. */
enum ibs_contact {
	IBS_CONTACT_SEEKING,
	IBS_CONTACT_MADE,
	IBS_CONTACT_REFUSED, /* its kernel answers, but no responder listens */
	IBS_CONTACT_SILENT,
	IBS_CONTACT_NO_ADDRESS,
	IBS_CONTACT_ELSEWHERE, /* its address is on no RDMA network of ours */
	IBS_CONTACT_COUNT,
};

struct ibs_pair_name {
	char device[IBS_DEVICE_NAME_SIZE];
	unsigned port;
	char peer[IBS_NAME_SIZE];
};

/* What ibsweep-probe tells. See source/latency/news_line.h. */
enum ibs_probe_news_type {
	IBS_PROBE_ALIVE,
	IBS_PROBE_ANSWER,
	IBS_PROBE_LOST,
	IBS_PROBE_LATE,	   /* the answer to one that was given up as lost */
	IBS_PROBE_RESTART, /* the latest losses were sent to a past responder */
	/* A roster: its beginning, the active ports, their pairs, its end. */
	IBS_PROBE_ROSTER,
	IBS_PROBE_PORT,
	IBS_PROBE_PAIR,
	IBS_PROBE_END,
	IBS_PROBE_NOTE,
	IBS_PROBE_NEWS_COUNT,
};

struct ibs_probe_news {
	enum ibs_probe_news_type type;
	int64_t at_ns; /* of a probe: when it was sent */
	struct ibs_pair_name name;

	/* Of an answer. The network took from rtt_ns - doubt_ns to rtt_ns. */
	bool by_card;
	int64_t rtt_ns; /* 0: it was not timed */
	int64_t doubt_ns;
	int64_t waited_ns; /* for the echo, with all that both hosts took */

	/* Of a pair. */
	enum ibs_contact contact;
	uint64_t route; /* a hash of addresses and service level; 0: unknown */

	/* Of a note. */
	enum ibs_log_level level;
	char text[512];
};

struct ibs_round_trip {
	int64_t sent_ns;
	float rtt_us, doubt_us; /* as in the news */
	float stall_s; /* if a host held it up for long: how long it took */
	bool lost;
};

/* The lowest round trip of this period and the last; 0 where there is none. */
struct ibs_baseline {
	float low_us, earlier_low_us;
	float least_doubt_us; /* the hosts' share at the best of times */
	int64_t period_ns;    /* when this one began */
	int64_t settled_ns;   /* what was sent before says nothing against it */
	uint64_t route;
	bool by_card;
};

/* Of a pair's window. NAN is unknown. */
struct ibs_pair_figures {
	double idle_us, p50_us, p99_us, loss_ratio;
	uint32_t counted, lost; /* probes, sent while no host was stalled */
	/* The bounds of the median that is judged, and where "slow" begins. */
	double least_us, most_us, limit_us;
	bool slowing; /* its latest few are slow */
	bool lossy;
	bool leaky;  /* it loses enough to stay lossy, if not to become so */
	bool losing; /* it has lost a probe in the later half of the window */
	bool hosts_busy; /* that is why there is no median */
};

struct ibs_pair {
	struct ibs_pair_name name;
	enum ibs_contact contact;
	bool has_answered;
	uint64_t probes, lost;
	struct ibs_baseline baseline;
	struct ibs_pair_figures figures;

	int64_t dormant_ns; /* since when its port has not been probing; or 0 */
	int64_t failing_ns; /* since when nothing has come back; or 0 */
	int64_t troubled_ns; /* since when it has been slow, lossy or failing;
				or 0 */
	uint32_t lost_in_row;
	int64_t first_lost_ns;
	bool listed, port_listed; /* in the roster that is being read */

	struct ibs_round_trip *window; /* oldest first */
	uint32_t count, capacity;
	uint32_t fresh; /* how many have come since the last sweep */
};

/* Zero-initialise. */
struct ibs_latency {
	struct ibs_pair *pairs; /* by device, port and peer */
	uint32_t count, capacity;
	bool has_roster; /* from the helper that runs now */
	bool current;	 /* and it was heard a moment ago */
	bool in_roster, starved;
	bool has_failed; /* a helper has */
	/* The latest failure or warning, or "". */
	char trouble[512];

	float *scratch;
	uint32_t scratch_capacity;
};

static inline bool ibs_pair_is_current(const struct ibs_latency *latency,
				       const struct ibs_pair *pair)
{
	return latency->current && !pair->dormant_ns;
}

static inline bool ibs_pair_answers(const struct ibs_pair *pair)
{
	return pair->contact == IBS_CONTACT_MADE && !pair->failing_ns &&
	       pair->count > pair->lost_in_row;
}

static inline const char *ibs_pair_clock(const struct ibs_pair *pair)
{
	return pair->baseline.by_card ? "card" : "software";
}

static inline bool ibs_pair_has_no_address(const struct ibs_pair *pair)
{
	return pair->contact == IBS_CONTACT_NO_ADDRESS ||
	       pair->contact == IBS_CONTACT_ELSEWHERE;
}

static inline bool ibs_same_port(const struct ibs_pair_name *a,
				 const struct ibs_pair_name *b)
{
	return a->port == b->port && !strcmp(a->device, b->device);
}

/* Why nothing comes back, such as "no responder runs there"; and the remedy. */
const char *ibs_contact_cause(enum ibs_contact contact);
const char *ibs_contact_remedy(enum ibs_contact contact);

/* NAN if there is none yet. */
float ibs_baseline_idle_us(const struct ibs_baseline *baseline);

void ibs_pair_drop_oldest(struct ibs_pair *pair, uint32_t count);

#define IBS_RTT_TEXT_SIZE 32

/* "2.41 us", "20.3 ms"; "-" for NAN. Returns @to. */
char *ibs_rtt_text(char to[IBS_RTT_TEXT_SIZE], double us);

/* It lasts until a pair is added or removed. NULL if there is none. */
struct ibs_pair *ibs_latency_find(const struct ibs_latency *latency,
				  const struct ibs_pair_name *name);

/* Finds or adds one. NULL if there is no room or no memory. */
struct ibs_pair *ibs_latency_add(struct ibs_latency *latency,
				 const struct ibs_pair_name *name);

void ibs_latency_remove(struct ibs_latency *latency, uint32_t index);
void ibs_latency_release(struct ibs_latency *latency);

#endif
