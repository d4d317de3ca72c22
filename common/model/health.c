#include "model/health.h"

#include <math.h>
#include <string.h>

#include "model/link_codes.h"

#define MELLANOX 0x02c9
/* These two sell its devices under their own number. */
#define VOLTAIRE 0x08f1
#define BULL 0x119f

#define CURRENT_PERIODS 3
#define CURRENT_AT_LEAST_S 60

/* The raw rate is steady, so this gives it to several digits. */
#define LOOK_S 10

/* Fans take a moment to come up to speed. */
#define STARTING_S 60

bool ibs_node_has_registers(const struct ibs_node *node)
{
	return (node->type == IBS_SWITCH || node->type == IBS_HCA) &&
	       (node->vendor_id == MELLANOX || node->vendor_id == VOLTAIRE ||
		node->vendor_id == BULL);
}

/* Asked at its second port, an HCA may well answer for its first. */
bool ibs_port_has_registers(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_graph *graph = fabric->graph;
	const struct ibs_node *node = ibs_graph_node_of(graph, port);
	uint32_t peer = graph->ports[port].peer;

	return fabric->ports[port] && ibs_node_has_registers(node) &&
	       (node->type == IBS_SWITCH || graph->ports[port].number == 1) &&
	       !ibs_is_inner(fabric->planes, port) &&
	       (peer == IBS_NONE ||
		ibs_graph_node_of(graph, peer)->type != IBS_SHARP);
}

const struct ibs_side_table *ibs_health_table(const struct ibs_fabric *fabric)
{
	return fabric ? ibs_fabric_side_table(fabric, IBS_HEALTH_PROBE) : NULL;
}

const struct ibs_port_health *ibs_health_of_port(
	const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_port_health *health =
		ibs_side_port(ibs_health_table(fabric), port);

	return health && ibs_port_has_registers(fabric, port) ? health : NULL;
}

const struct ibs_node_health *ibs_health_of_node(
	const struct ibs_fabric *fabric, uint32_t node)
{
	return ibs_side_node(ibs_health_table(fabric), node);
}

bool ibs_health_is_current(const struct ibs_options *options, int64_t read_ns,
			   int64_t now_ns)
{
	return read_ns &&
	       ibs_seconds(now_ns - read_ns) <=
		       fmax(CURRENT_PERIODS * options->health_period_s,
			    CURRENT_AT_LEAST_S);
}

double ibs_health_look_s(const struct ibs_options *options)
{
	return options->ber_window_given ? options->ber_window_s : LOOK_S;
}

uint16_t ibs_optics_faults(const struct ibs_port_health *port, uint16_t *judged)
{
	const struct ibs_module *module = &port->module;
	uint16_t faults =
		ibs_module_faults(module, port->track.optics.confirmed);

	*judged = ibs_module_judged(module);
	/* The far end switches its light off when it goes down. */
	if (!module->link_up)
		*judged &= (uint16_t)~IBS_LANE_FAULTS;
	/* The bad lane may be one that the link has given up. */
	if (module->link_narrowed && port->track.bad_when_wide)
		*judged &= (uint16_t)(faults | ~IBS_LANE_FAULTS);
	return faults & *judged;
}

void ibs_health_adopt_serial(struct ibs_port_health *port)
{
	if (port->track.replaced)
		memcpy(port->track.serial, port->module.serial,
		       sizeof(port->track.serial));
	port->track.replaced = false;
}

bool ibs_health_are_twins(const struct ibs_port_health *a,
			  const struct ibs_port_health *b)
{
	return a != b && *a->module.serial && a->lane_map.count &&
	       b->lane_map.count && a->lane_map.module == b->lane_map.module &&
	       a->lane_map.tx[0] != b->lane_map.tx[0] &&
	       !strcmp(a->module.serial, b->module.serial);
}

double ibs_ber_limit(const struct ibs_options *options,
		     const struct ibs_port_health *port, enum ibs_ber_kind kind)
{
	if (kind == IBS_BER_RAW)
		return options->raw_ber_limit;
	if (kind == IBS_BER_EFFECTIVE)
		return options->effective_ber_limit;
	return options->symbol_ber_limit *
	       (port->fec_known && ibs_fec_retransmits(port->fec) ? 1 : 10);
}

static bool is_hot(const struct ibs_device *device, bool was_hot)
{
	bool has_end =
		device->hot_until > 0 && device->hot_until < device->hot_from;

	return device->temperature >= device->hot_from ||
	       (was_hot && has_end && device->temperature > device->hot_until);
}

uint16_t ibs_device_faults(const struct ibs_node_health *node, uint16_t *judged)
{
	const struct ibs_device *device = &node->device;
	bool starting = device->uptime_s && device->uptime_s < STARTING_S;
	uint16_t faults = 0, failed;

	*judged = 0;
	if (device->temperature && device->hot_from > 0) {
		*judged |= IBS_BIT(IBS_TOO_HOT);
		faults |= is_hot(device,
				 node->track.confirmed & IBS_BIT(IBS_TOO_HOT))
			  << IBS_TOO_HOT;
	}
	if (!node->of_switch || starting)
		return faults;
	if (ibs_fans_failed(&node->of_switch->enclosure, &failed)) {
		*judged |= IBS_BIT(IBS_FANS_FAILED);
		faults |= !!failed << IBS_FANS_FAILED;
	}
	if (ibs_supplies_failed(&node->of_switch->enclosure, &failed)) {
		*judged |= IBS_BIT(IBS_SUPPLIES_FAILED);
		faults |= !!failed << IBS_SUPPLIES_FAILED;
	}
	return faults;
}
