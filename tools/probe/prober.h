/* Finds peers, probes them in turn at an even pace, and tells each outcome. */
#ifndef IBS_PROBE_PROBER_H
#define IBS_PROBE_PROBER_H

#include "network.h"
#include "plan.h"

#define IBS_PROBE_TIMEOUT_NS IBS_NS_PER_S
#define IBS_MAX_PAIR_RATE 100
/* At the highest rate, these last for twice the time-out. */
#define IBS_MAX_FLIGHTS 2048

/* A pair, as the helper knows it. */
struct ibs_probed {
	struct ibs_pair_name name;
	struct ibs_station *station;
	struct ibs_ip address;
	enum ibs_contact contact;
	bool planned;

	struct ibs_way *way; /* NULL: no probes are sent */
	uint64_t token, route;
	bool warm; /* a probe has taken the way */
	uint32_t lost_in_row;
	int64_t heard_ns; /* its last reply, or when it was added */

	void *look_up;
	uint8_t look_ups;
	int64_t asked_ns, ask_again_ns;
};

struct ibs_flight {
	struct ibs_probed *target; /* NULL: nothing more is to be told */
	struct ibs_stamp left, echoed;
	uint32_t delay_ns, doubt_ns;
	bool has_left, has_echo, has_receipt, by_card, cold;
};

/* Zero it, and set the members before the blank line. */
struct ibs_prober {
	const struct ibs_network *network;
	double rate;		/* probes a second, in all */
	uint64_t first;		/* sequence number; random */
	unsigned short dice[3]; /* likewise */

	struct ibs_probed *targets[IBS_MAX_PAIRS];
	uint32_t count, turn;
	bool changed; /* the roster is out of date; for the caller to reset */
	int64_t due_ns;
	uint64_t sent, told;
	struct ibs_flight flights[IBS_MAX_FLIGHTS];
};

/* Takes on the pairs of @plan whose address one of the @stations has. */
void ibs_prober_follow(struct ibs_prober *self,
		       const struct ibs_peer_plan *plan,
		       struct ibs_station *const *stations, uint32_t count);

void ibs_prober_drop(struct ibs_prober *self,
		     const struct ibs_station *closing);

/*
 * Sends and tells what is due. Call it only when all completions are in, so
 * that our own delay loses nothing. Returns when to call again at the latest.
 */
int64_t ibs_prober_run(struct ibs_prober *self);

/* A look-up has one of these outcomes. The prober then owns @way. */
void ibs_prober_found(struct ibs_prober *self, struct ibs_probed *target,
		      struct ibs_way *way, uint64_t token, uint64_t route);
void ibs_prober_missed(struct ibs_prober *self, struct ibs_probed *target,
		       enum ibs_contact contact);

/* The completion of a probe, and the arrival of a reply. */
void ibs_prober_sent(struct ibs_prober *self, uint64_t tag,
		     const struct ibs_stamp *stamp);
void ibs_prober_receive(struct ibs_prober *self,
			const struct ibs_station *station,
			const struct ibs_arrival *arrival);

/* Tells which ports of @plan are probing, and how each pair stands. */
void ibs_prober_tell_roster(const struct ibs_prober *self,
			    const struct ibs_peer_plan *plan,
			    struct ibs_station *const *stations,
			    uint32_t count);

#endif
