/* What --health keeps beside each port and node, in its probe's side table. */
#ifndef IBS_MODEL_HEALTH_H
#define IBS_MODEL_HEALTH_H

#include "model/ber.h"
#include "model/device.h"
#include "model/fabric.h"
#include "model/module.h"
#include "model/options.h"
#include "model/trend.h"

#define IBS_HEALTH_PROBE "health"

/* The most kinds of request that a turn can consist of. */
#define IBS_MAX_QUERIES 15

enum ibs_urgency {
	IBS_URGENT, /* it is suspect, or its link has changed */
	IBS_UNREAD,
	IBS_ROUTINE,
	IBS_URGENCY_COUNT,
};

/* The probe's own: the requests for one port or device, of one round. */
struct ibs_health_turn {
	int64_t due_ns; /* the next in routine */
	int64_t begun_ns, ended_ns;
	uint16_t renew_minute;	  /* of its static pages; it wraps. 0: now */
	uint16_t wanted, refused; /* IBS_BIT() of the queries */
	uint8_t rounds;		  /* that have come due since the first */
	uint8_t urgency : 2;	  /* enum ibs_urgency */
	bool under_way : 1;	  /* a device is also asked between its turns */
};

/*
 * Sets of faults. One begins or ends only with a second reading, as the first
 * may be a glitch, a link that is going, or another node's.
 */
struct ibs_suspicion {
	uint16_t confirmed;
	uint16_t doubted; /* those of which the last reading said otherwise */
};

/* Which lanes of which module a port uses. */
struct ibs_lane_map {
	uint8_t count; /* 0: unknown */
	uint8_t module;
	uint8_t tx[IBS_PORT_LANES], rx[IBS_PORT_LANES];
};

/* Written by analysis/track alone. */
struct ibs_port_health_track {
	struct ibs_suspicion optics;
	/* How long each rate after FEC has been low, in parts of the window. */
	uint16_t quiet[IBS_BER_KIND_COUNT - 1];
	uint8_t high_rates; /* IBS_BIT() of enum ibs_ber_kind */
	bool near_limit;    /* the latest errors would make one, if they last */
	bool rising;	    /* the raw rate */
	bool replaced;	    /* in this sweep, and that is news */
	bool ever_replaced;
	bool bad_when_wide; /* a lane was, when the link last had them all */
	uint8_t bounces;    /* that it has seen */
	/* The last that was certain. While it is replaced, the one before. */
	char serial[IBS_MODULE_TEXT_SIZE];
	struct ibs_trend raw_errors;
};

/* With its slots and its share of the nodes, it must stay within 512 bytes. */
struct ibs_port_health {
	struct ibs_health_turn turn;
	uint8_t bounces;   /* counts how often its link went down or came up */
	bool link_up;	   /* as last known */
	bool outdated : 1; /* no turn has begun since the last bounce */
	bool errs : 1;	   /* its error counters rose as the last turn began */
	bool serial_is_new : 1; /* and has been read only once */
	bool fec_known : 1;
	uint8_t fec, down_reason; /* see model/link_codes.h */
	uint8_t trouble;	  /* enum ibs_link_trouble */
	struct ibs_lane_map lane_map;

	struct ibs_port_health_track track;
	struct ibs_module module;
	struct ibs_ber ber;
	struct ibs_lane_ber lane_ber[]; /* one, at full detail */
};

enum ibs_device_fault {
	IBS_TOO_HOT,
	IBS_FANS_FAILED,
	IBS_SUPPLIES_FAILED,
	IBS_DEVICE_FAULT_COUNT,
};

struct ibs_switch_health {
	struct ibs_enclosure enclosure;
	/* The probe's own. */
	uint16_t fans_wanted;
	uint16_t locals_asked;
	bool locals_missed; /* some of those gave no answer */
	uint8_t local_ports[IBS_MAX_NODE_PORTS + 1]; /* by number; 0: unknown */
};

struct ibs_node_health {
	struct ibs_health_turn turn;
	struct ibs_device device;
	struct ibs_switch_health *of_switch; /* or NULL */
	/* It last restarted between these two readings of its uptime; or 0. */
	int64_t before_restart_ns, after_restart_ns;
	struct ibs_suspicion track; /* IBS_BIT() of enum ibs_device_fault */

	/* The probe's own. */
	int64_t paused_ns;   /* until when it is left alone */
	int64_t silent_ns;   /* its target's, when it was last asked */
	uint32_t missed;     /* the last request, if it had no answer */
	uint16_t answered;   /* IBS_BIT() of the queries, ever */
	uint16_t unanswered; /* when each was last sent */
	uint16_t given_up;   /* at some port, and not answered since */
	uint16_t owed;	     /* static ones that are to be asked again */
	/* Not asked for so many rounds, as it has ignored them so often. */
	uint16_t ignored, ignored_before;
	uint8_t ignored_rounds, ignored_times;
	uint8_t refusals[IBS_MAX_QUERIES];
	uint8_t snubs;	     /* GeneralInfo had no answer, in a row */
	uint8_t strain;	     /* grows with each other request that had none */
	uint8_t key_changes; /* that it has seen */
	uint8_t next_place;  /* 0 is the device, and its ports count from 1 */
	uint8_t urgency; /* of the most urgent turn that waits; or the count */
};

/* Whether @node is of a vendor and a kind that has such registers. */
bool ibs_node_has_registers(const struct ibs_node *node);

/* Whether they tell of the link at @port, which may be any index. */
bool ibs_port_has_registers(const struct ibs_fabric *fabric, uint32_t port);

/* NULL without --health, or if @fabric is NULL. */
const struct ibs_side_table *ibs_health_table(const struct ibs_fabric *fabric);

/* These give NULL without --health, and for what cannot be read. */
const struct ibs_port_health *ibs_health_of_port(
	const struct ibs_fabric *fabric, uint32_t port);
const struct ibs_node_health *ibs_health_of_node(
	const struct ibs_fabric *fabric, uint32_t node);

/* Whether what was read at @read_ns, which is 0 for never, may be judged. */
bool ibs_health_is_current(const struct ibs_options *options, int64_t read_ns,
			   int64_t now_ns);

/* How long the command measures bit error rates. */
double ibs_health_look_s(const struct ibs_options *options);

/* That of its module, or of the last that it had; "" if it is unknown. */
static inline const char *ibs_health_serial(const struct ibs_port_health *port)
{
	return *port->module.serial && !port->serial_is_new ?
		       port->module.serial :
		       port->track.serial;
}

/* The faults that the last reading of its module shows, and @judged could. */
uint16_t ibs_optics_faults(const struct ibs_port_health *port,
			   uint16_t *judged);

/* Once the event of its replacement is out, only the new serial is kept. */
void ibs_health_adopt_serial(struct ibs_port_health *port);

/* Whether two ports of one switch are known to share a module. */
bool ibs_health_are_twins(const struct ibs_port_health *a,
			  const struct ibs_port_health *b);

/* Of its limit. A rate that hovers there must not come and go. */
#define IBS_BER_ENDS_BELOW 0.5

/* The rate from which @kind is too high at @port. */
double ibs_ber_limit(const struct ibs_options *options,
		     const struct ibs_port_health *port,
		     enum ibs_ber_kind kind);

/* The same two sets as for the optics. */
uint16_t ibs_device_faults(const struct ibs_node_health *node,
			   uint16_t *judged);

#endif
