/* Answers well-formed probes: to their sender alone, and at a capped rate. */
#ifndef IBS_PROBE_RESPONDER_H
#define IBS_PROBE_RESPONDER_H

#include "network.h"

/* A second, and at once. A prober sends one peer at most 100 a second. */
#define IBS_SOURCE_CAP 200
#define IBS_TOTAL_CAP 2000

#define IBS_MAX_SOURCES 1024
#define IBS_MAX_ECHOES 256

struct ibs_source_entry {
	struct ibs_station *station;
	uint64_t source;
	struct ibs_way *way;
	uint8_t look_up;
	int64_t made_ns, heard_ns, allowance_ns;
};

/* One whose completion will tell, by the card's clock, when it left. */
struct ibs_echo {
	uint64_t tag, source;
	struct ibs_station *station; /* NULL: there is none */
	struct ibs_message probe;
	struct ibs_stamp arrived;
};

/* Zero it, and set the network. */
struct ibs_responder {
	const struct ibs_network *network;

	int64_t allowance_ns;
	uint64_t echo_count;
	uint32_t source_count;
	struct ibs_echo echoes[IBS_MAX_ECHOES];
	struct ibs_source_entry sources[IBS_MAX_SOURCES];
};

void ibs_responder_receive(struct ibs_responder *self,
			   struct ibs_station *station,
			   const struct ibs_arrival *arrival);

/* The completion of an echo. */
void ibs_responder_sent(struct ibs_responder *self, uint64_t tag,
			const struct ibs_stamp *stamp);

/* Forgets the sources that have gone quiet, and all those of @closing. */
void ibs_responder_forget(struct ibs_responder *self,
			  const struct ibs_station *closing, int64_t now_ns);

#endif
