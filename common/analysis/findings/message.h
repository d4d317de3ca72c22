/* The parts that findings are made of: places, subjects and their wording. */
#ifndef IBS_FINDINGS_MESSAGE_H
#define IBS_FINDINGS_MESSAGE_H

#include "analysis/findings/store.h"
#include "model/fabric.h"

/* Returned by value, so that a call can stand among a message's arguments. */
struct ibs_phrase {
	char text[2 * IBS_NAME_SIZE + 48];
};

struct ibs_phrase ibs_phrase(const char *format, ...) IBS_PRINTF(1, 2);

/* "leaf12 port 7", or "leaf12". */
struct ibs_phrase ibs_phrase_place(const struct ibs_place *place);

/* "link from leaf12 port 7 to node0412 port 1", or "link at mlx5_0 port 1". */
struct ibs_phrase ibs_phrase_link(const struct ibs_subject *subject);

/* "4X HDR". */
struct ibs_phrase ibs_phrase_mode(struct ibs_mode mode);

/* "90 seconds", "5 minutes" or "3 hours". */
struct ibs_phrase ibs_phrase_time(double seconds);

/* ", which cuts off 12 more nodes"; nothing for none. */
struct ibs_phrase ibs_phrase_cut_off(uint32_t count);

/* A port and its peer. */
struct ibs_subject ibs_subject_port(const struct ibs_fabric *fabric,
				    uint32_t port);

/* A switch as a whole; the port and its peer for any other target. */
struct ibs_subject ibs_subject_target(const struct ibs_fabric *fabric,
				      const struct ibs_target *target);

struct ibs_subject ibs_subject_node(const struct ibs_fabric *fabric,
				    uint32_t node);

struct ibs_finding_id ibs_id_of_port(const struct ibs_graph *graph,
				     uint32_t port);
struct ibs_finding_id ibs_id_of_target(const struct ibs_graph *graph,
				       const struct ibs_target *target);

/* The same for both ends of a link. */
struct ibs_finding_id ibs_id_of_link(const struct ibs_graph *graph,
				     uint32_t port);

#endif
