/* Where in the fabric a finding is: its subject for people, and its id. */
#ifndef IBS_FINDINGS_SUBJECT_H
#define IBS_FINDINGS_SUBJECT_H

#include "model/fabric.h"

/* A port and its peer. */
struct ibs_subject ibs_subject_port(const struct ibs_fabric *fabric,
				    uint32_t port);

/* A switch as a whole; the port and its peer for any other target. */
struct ibs_subject ibs_subject_target(const struct ibs_fabric *fabric,
				      const struct ibs_target *target);

struct ibs_subject ibs_subject_node(const struct ibs_fabric *fabric,
				    uint32_t node);

/* For a claim's @whole. Both are empty where there are no planes. */
struct ibs_subject ibs_subject_cable(const struct ibs_fabric *fabric,
				     uint32_t port);
struct ibs_subject ibs_subject_chassis(const struct ibs_fabric *fabric,
				       uint32_t node);

/* Whether the fabric, which may be NULL, is swept through that link. */
bool ibs_subject_is_own_link(const struct ibs_fabric *fabric,
			     const struct ibs_subject *subject);

/* Likewise, whether that link leads to this switch. */
bool ibs_subject_is_own_switch(const struct ibs_fabric *fabric,
			       const struct ibs_subject *subject);

struct ibs_finding_id ibs_id_of_port(const struct ibs_graph *graph,
				     uint32_t port);
struct ibs_finding_id ibs_id_of_target(const struct ibs_graph *graph,
				       const struct ibs_target *target);

/* The same for both ends of a link. */
struct ibs_finding_id ibs_id_of_link(const struct ibs_graph *graph,
				     uint32_t port);

#endif
