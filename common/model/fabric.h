/*
 * The fabric: a graph, and beside each of its nodes and ports what the
 * sweeps have learnt of it. That knowledge moves on to the next graph.
 */
#ifndef IBS_MODEL_FABRIC_H
#define IBS_MODEL_FABRIC_H

#include "base/text.h"
#include "model/cabling.h"
#include "model/end.h"
#include "model/error_totals.h"
#include "model/finding.h"
#include "model/graph.h"
#include "model/mad_loss.h"
#include "model/plan.h"
#include "model/planes.h"
#include "model/rails.h"
#include "model/replacement.h"
#include "model/shape.h"
#include "model/side_table.h"

#define IBS_MAX_MANAGERS 32

/* A handover shows no master, or two, for a moment: a state must last so long.
 */
#define IBS_MANAGER_SWEEPS 2

enum ibs_reach {
	IBS_REACH_UNKNOWN, /* not asked yet */
	IBS_ANSWERS,
	IBS_SILENT, /* it did not answer, or there is no way to ask */
};

/* Where a request is sent. */
struct ibs_route {
	uint32_t qp, qkey;
	uint16_t lid; /* 0: nowhere */
	uint8_t sl;
};

/* What a device's performance agent can do. All zero: not asked yet. */
struct ibs_pma_caps {
	bool known;
	bool wide_data, wide_cast, wide_errors, wait, rs_fec;
	bool wide_proven;      /* a port of it has given the wide counters */
	uint8_t no_attributes; /* IBS_BIT() of those that it never answers */
	struct ibs_route redirect;
};

/* How an agent has answered lately. */
enum ibs_agent_pace {
	IBS_PACE_USUAL,
	IBS_PACE_SLOW, /* only because it was given its stated time */
	IBS_PACE_MUTE, /* not even then */
};

/* A target's place in the job that source/mad/scheduler.h is running. */
struct ibs_queue_entry {
	uint32_t next; /* in the queue */
	uint16_t step; /* the job's own */
	uint8_t in_flight, strikes;
	bool queued, served, answered, dropped;
};

/* Whether a switch has restarted too often. */
enum ibs_restarting {
	IBS_STEADY,
	IBS_RESTARTING,
	IBS_RESTARTS_HIDDEN, /* it had, and now another failure hides it */
	IBS_STAYS_DEAD,	     /* it had, and does not come back */
};

/* Of analysis/track/restarts.h. */
struct ibs_restart_track {
	int64_t since_ns;  /* earlier downs of its links have been judged */
	int64_t noted_ns;  /* when the latest was counted */
	uint16_t count;	   /* in the flap window */
	uint16_t outage_s; /* of the latest */
	bool suspected;	   /* of another */
	bool likely;	   /* several lifelines show it, but links are unread */
	uint8_t sweeps;	   /* in a row in which it has answered since */
	uint8_t state;	   /* enum ibs_restarting */
};

/* Whether a forwarding table is why a target is silent. */
enum ibs_hole {
	IBS_NO_HOLE,
	IBS_HOLE_POSSIBLE, /* its routes are being read */
	IBS_BEHIND_HOLE,
};

/* Written by analysis/track alone. */
struct ibs_target_track {
	struct ibs_restart_track restart;
	int64_t usual_response_ns;
	int64_t cut_off_ns; /* when it was last not routable */
	int64_t back_ns;    /* the first sweep after it was last dead */
	int64_t clash_ns;   /* the discovery that first showed its LID shared */
	bool routable;	    /* it has a LID, and active links lead to it */
	bool clash_confirmed, was_dead;
	uint8_t slow_sweeps; /* in a row */

	/* Of analysis/routes. */
	uint8_t hole;	    /* enum ibs_hole */
	bool hole_ahead;    /* on the way there, and not only back */
	uint16_t read_lid;  /* its LID, if a pass has asked for that since it
			       came */
	uint32_t silent_in; /* the first sweep to read routes since it fell
			       silent */
};

/* Of source/probes/names.c. */
struct ibs_name_wait {
	int64_t since_ns, asked_ns;
};

/* Whoever answers at one LID: a switch, or one port of any other node. */
struct ibs_target {
	struct ibs_address address;
	uint32_t node, first_port, port_count;
	uint32_t table_slot; /* 1 + the index of its forwarding table, or 0 */
	uint32_t same_lid;   /* a target that shares its LID, or IBS_NONE */

	int64_t silent_ns;   /* when it stopped answering; 0 if it never did */
	int64_t response_ns; /* this sweep's quickest; 0: none */
	int64_t cabled_ns;   /* a replacement that lacks cables last got one */
	bool displaced;	     /* another node answered at its LID */
	uint8_t reach;	     /* enum ibs_reach */
	uint8_t silent_sweeps; /* in a row, while it was routable */

	/* The source's own. */
	bool guid_unverified; /* its readings wait for a look at its GUID */
	bool ask_address;     /* its capabilities may have changed */
	uint8_t pma_response_time; /* as in its address; outlasts a silence */
	uint8_t paces[2]; /* enum ibs_agent_pace: of its PMA, and of its SMA */
	struct ibs_name_wait name_wait;
	struct ibs_queue_entry entry;
	struct ibs_pma_caps pma_caps;
	uint16_t next_port;  /* where its counters are taken up again */
	uint16_t ports_owed; /* from there, by a sweep that ran out of time */

	bool wide_fails; /* from the ledger: a wide error counter has, ever */

	struct ibs_target_track track;
};

/* A port that is or was cabled. */
struct ibs_fabric_port {
	struct ibs_end end;
	int64_t checked_ns; /* when its link was last known */
	int64_t down_ns;    /* since when its link is down, or 0 */
	int64_t broken_ns;  /* when it was last down, or had been */
	struct ibs_error_share errors;
	uint32_t target;
	bool narrow_read : 1;	/* in this sweep, beside the wide errors */
	bool mtu_doubted : 1;	/* its ends differed before this sweep read them
				 */
	bool cross_checked : 1; /* from the ledger: the two widths agree */
	/* Written by analysis/track alone. */
	struct {
		struct ibs_mode parallel_mode; /* the best to the same switch */
		bool stale;  /* neither end answers, so its link is unknown */
		bool fresh;  /* its link was read in this sweep */
		bool ailing; /* its entry in model/health.h has something to
				judge */
	} track;
};

/* How a silent switch borders on the part of the fabric that answers. */
enum ibs_outage {
	IBS_OUTAGE_NONE,   /* it answers, or is no switch */
	IBS_OUTAGE_BEHIND, /* it does not: another failure hides it */
	IBS_OUTAGE_DEAD,   /* by several cables, all of them down */
	IBS_OUTAGE_HUNG,   /* by at least one link that is active */
	IBS_OUTAGE_CUT,	   /* by links that have findings of their own */
};

/* Written by analysis/track alone. */
struct ibs_node_track {
	uint32_t ports_backpressured; /* IBS_NONE: unknown */
	uint32_t cut_off;	  /* silent nodes that its outage explains */
	uint8_t outage;		  /* enum ibs_outage */
	uint8_t congested_sweeps; /* in a row, with no port to blame */
	bool whole;		  /* all ASICs of its chassis are silent */
	bool visited;		  /* scratch */
};

/* Rates and ratios are NAN where they are unknown. */
struct ibs_fabric_node {
	const char *name; /* of the name map, the graph, or else guid_text */
	char guid_text[IBS_GUID_TEXT_SIZE];
	bool ambiguous;	 /* the name does not tell which node it is */
	bool nameless;	 /* a host that has yet to set its description */
	uint8_t tier;	 /* 0: none */
	bool hung;	 /* a switch below the leaves, which is of no tier */
	uint32_t target; /* its first, or IBS_NONE */
	double oversubscription;

	/* From the ledger: a switch's sums in the latest sweep. */
	double xmit_bps, rcv_bps, uplink_imbalance;
	uint32_t ports_up, ports_down;

	/* Of source/mad/directed_route.h: the port that leads here, and from
	 * how far. */
	uint32_t way_in;
	uint8_t hops;

	struct ibs_node_track track;
};

enum ibs_sm_state {
	IBS_SM_INACTIVE,
	IBS_SM_DISCOVERING,
	IBS_SM_STANDBY,
	IBS_SM_MASTER,
};

struct ibs_manager {
	uint64_t port_guid;
	uint32_t target;
	bool states_guid;      /* its SMInfo has carried that GUID */
	bool answered;	       /* in this sweep */
	uint8_t silent_sweeps; /* in a row */
	uint8_t state, priority;
	uint32_t activity;
	int64_t read_ns, activity_ns; /* the latter: when it last changed */
};

/* What came of asking for SMInfo at the SM LID of our own port. */
struct ibs_sm_lid_answer {
	uint64_t port_guid; /* of a manager that was found only so, or 0 */
	int64_t asked_ns;
	uint8_t misses;		 /* in a row, since a master last answered */
	uint8_t stranger_sweeps; /* a master answers that the graph lacks */
};

struct ibs_fabric_totals {
	uint32_t nodes[IBS_NODE_TYPE_COUNT];
	uint32_t links, links_down, links_inactive;
	double xmit_bps;
	double uplink_utilization[IBS_MAX_TIERS];
};

/* Written by analysis/track alone. Sweeps are counted in a row. */
struct ibs_manager_track {
	bool known;	     /* in this sweep; if not, the rest is older */
	bool master_changed; /* in this sweep */
	uint8_t master_count, masters[2]; /* the first two, by their index */
	uint8_t without_master, many_masters, without_standby; /* sweeps */
	uint64_t master_guid; /* the port of the last sole master */
	int64_t vacant_ns;    /* since when the next is waited for, or 0 */
	int64_t resumed_ns;   /* when that wait last ended, or our LIDs changed
			       */
	bool missing;	      /* no master answers, and the wait is over */
};

/* Likewise: of the ports and devices that --health could read. */
struct ibs_health_coverage {
	uint32_t ports, ports_read; /* the latter lately */
	uint32_t devices, devices_answering, devices_silent;
	uint32_t devices_measured; /* that have given their temperature */
	bool has_ailing_devices, has_new_cables;
};

/* Likewise. */
struct ibs_fabric_track {
	int64_t since_ns; /* the first sweep */
	int64_t first_discovery_ns;
	int64_t swept_ns; /* the latest */
	/* This run's first discovery began; its first sweep ended. */
	int64_t first_look_from_ns, first_look_to_ns;
	int64_t device_lost_ns; /* ours; 0 once our switch answers again */
	/* The values of link_changes that these were worked out for. */
	uint32_t routes_for, parallel_modes_for;
	bool routes_known;
	bool has_restarts;    /* some switch is not IBS_STEADY */
	bool responses_count; /* this host is not what makes them slow */
	bool congested;	      /* some port is stalled */
	uint32_t ports_backpressured; /* IBS_NONE: unknown */
	struct ibs_stuck_waits stuck_waits;
	struct ibs_manager_track managers;
	struct ibs_loss_track mad_loss;
	struct ibs_health_coverage health;
};

struct ibs_fabric {
	/* What was found, with the cables that are remembered or expected. */
	struct ibs_graph *graph;
	struct ibs_planes *planes; /* of that; NULL if it has none */
	int64_t discovered_ns;	   /* when that discovery began */
	bool directed; /* it has XDR ports: see source/mad/directed_route.h */
	uint32_t gaps; /* ports that it saw only in part */
	const char *discovery_warning;	/* of the latest one, or NULL */
	struct ibs_fabric_node *nodes;	/* by the graph's index */
	struct ibs_fabric_port **ports; /* likewise; NULL if never cabled */
	struct ibs_target *targets;
	uint32_t target_count;
	uint32_t *queue; /* scratch: one entry per node */
	uint8_t *asks;	 /* by port: what source/probes/links.c wants of it */

	struct ibs_reply_counts replies[IBS_LANE_COUNT];

	uint32_t namings;  /* how often the nodes of this graph were named */
	bool has_nameless; /* some node was, at the discovery */
	bool renamed;	   /* a description has changed since the last naming */
	uint32_t link_changes; /* counts them, and new graphs */
	bool lids_moved;      /* perhaps: no answer is trusted without a GUID */
	bool mtus_doubted;    /* of some port, in this sweep */
	int64_t rerouting_ns; /* when a link between switches last changed */

	struct ibs_manager managers[IBS_MAX_MANAGERS];
	uint32_t manager_count;
	uint16_t sm_lid;     /* the master, as our own port knows it */
	uint16_t own_lid;    /* likewise; the graph's may be older */
	bool readdressed;    /* a manager has changed either, in this sweep */
	bool managers_asked; /* all of them, in this sweep */
	struct ibs_sm_lid_answer at_sm_lid;

	/* Our own port is not active, so silence means nothing. */
	bool local_port_inactive;
	bool local_device_silent;    /* and its device does not even answer */
	bool local_driver_restarted; /* since the last sweep */

	struct ibs_replacements replacements;
	struct ibs_rails rails;

	struct ibs_plan_fit plan;
	const struct ibs_graph
		*expected;	    /* a dump, the plan's graph, or NULL */
	struct ibs_cabling cabling; /* against it */
	struct ibs_shape shape;	    /* of the expected graph, if there is one */
	struct ibs_index shape_nodes; /* from a GUID to its place in that */
	uint64_t shape_print;	      /* of the cables that it was found for */
	struct ibs_fabric_totals totals;
	struct ibs_error_totals error_totals;
	struct ibs_error_news error_news;
	struct ibs_fabric_track track;

	struct ibs_routes *routes; /* borrowed; NULL without --routes */

	struct ibs_side_table side_tables[IBS_MAX_SIDE_TABLES];
	unsigned side_table_count;
};

/* Frees all that @fabric holds but a dump that it expects. */
void ibs_fabric_release(struct ibs_fabric *fabric);

/*
 * Takes note that the cabled @port had @link at @when_ns, and of what follows
 * for a peer that cannot be asked. Returns whether its state or mode changed.
 */
bool ibs_fabric_set_link(struct ibs_fabric *fabric, uint32_t port,
			 const struct ibs_link *link, int64_t when_ns);

/* The side table of the probe called @name, or NULL if that is not enabled. */
const struct ibs_side_table *ibs_fabric_side_table(
	const struct ibs_fabric *fabric, const char *name);

void ibs_target_fall_silent(struct ibs_target *target, int64_t when_ns);

/* The highest state among the links of the cable at @port. */
unsigned ibs_fabric_cable_state(const struct ibs_fabric *fabric, uint32_t port);

/*
 * Lists the place and the peer of @subject, and the same for each further plane
 * that it stands for. Returns how many places that makes.
 */
unsigned ibs_fabric_places(const struct ibs_fabric *fabric,
			   const struct ibs_subject *subject,
			   struct ibs_place places[2 * IBS_MAX_PLANES]);

/* The port with @number of @node, or the whole node for 0. */
struct ibs_place ibs_fabric_place(const struct ibs_fabric *fabric,
				  uint32_t node, unsigned number);

/* Whether @wanted is a GUID, a part of the name or a pattern of its node. */
bool ibs_port_is_of(const struct ibs_fabric *fabric, uint32_t port,
		    const char *wanted);

/* Gives @pointer, to const if @fabric is: a stage must not write its input. */
/* clang-format off */
#define IBS_AS_CONST_AS(fabric, type, pointer)                       \
	_Generic((fabric),                                           \
		 const struct ibs_fabric *: (const type *)(pointer), \
		 default: (pointer))
/* clang-format on */

/* The end at @port, which may be IBS_NONE; NULL if it was never cabled. */
#define ibs_fabric_end(fabric, port) \
	IBS_AS_CONST_AS(fabric, struct ibs_end, ibs_fabric_end_at(fabric, port))

static inline struct ibs_end *ibs_fabric_end_at(const struct ibs_fabric *fabric,
						uint32_t port)
{
	return port != IBS_NONE && fabric->ports[port] ?
		       &fabric->ports[port]->end :
		       NULL;
}

/* The lower of the states of the two ends of the cabled @port; 0: unknown. */
static inline unsigned ibs_fabric_link_state(const struct ibs_fabric *fabric,
					     uint32_t port)
{
	const struct ibs_end *there =
		ibs_fabric_end(fabric, fabric->graph->ports[port].peer);
	unsigned state = fabric->ports[port]->end.link.state;

	if (there && there->link.state && (!state || there->link.state < state))
		return there->link.state;
	return state;
}

/* Whether @a and @b are planes of one port, which share its GUID and LID. */
static inline bool ibs_targets_are_planes(const struct ibs_target *a,
					  const struct ibs_target *b)
{
	return a->node == b->node &&
	       a->address.port_guid == b->address.port_guid;
}

/* Whether all its ports have their errors read at both widths, if it can. */
static inline bool ibs_target_read_twice(const struct ibs_fabric *fabric,
					 const struct ibs_target *target)
{
	return target->wide_fails ||
	       fabric->graph->nodes[target->node].type != IBS_SWITCH;
}

/* Whether the wide errors of @port count only together with the narrow ones. */
static inline bool ibs_port_needs_narrow(const struct ibs_fabric *fabric,
					 const struct ibs_target *target,
					 uint32_t port)
{
	return !fabric->ports[port]->cross_checked ||
	       ibs_target_read_twice(fabric, target);
}

/* Whether the latest sweep has it in error_news. */
static inline bool ibs_port_has_error_news(const struct ibs_fabric_port *port)
{
	return port->end.meter.risen & IBS_LINK_COUNTERS ||
	       port->errors.uncounted;
}

/* How high @node is in a tree, from 1 for one below the leaves; or 0. */
static inline unsigned ibs_fabric_height(const struct ibs_fabric *fabric,
					 uint32_t node)
{
	const struct ibs_fabric_node *own = &fabric->nodes[node];

	return own->tier ? own->tier + 1U : own->hung;
}

/* The target of a cabled @port. */
#define ibs_fabric_target(fabric, port)            \
	IBS_AS_CONST_AS(fabric, struct ibs_target, \
			&(fabric)->targets[(fabric)->ports[port]->target])

#endif
