/* Puts the answers to --health where they belong. */
#include "source/probes/health.h"

#include <string.h>

#include "model/link_codes.h"

/* Two readings of an uptime in whole seconds, by clocks that drift. */
#define UPTIME_SLACK_S 3
#define UPTIME_TOLERANCE 0.01

static struct ibs_node_health *node_of(const struct ibs_health_run *run,
				       const struct ibs_target *target)
{
	return ibs_side_node(run->table, target->node);
}

static void take_general(struct ibs_node_health *node,
			 const struct ibs_reply *reply)
{
	struct ibs_device *device = &node->device;
	double passed_s = ibs_seconds(reply->received_ns - device->uptime_ns);
	double least_s = device->uptime_s + passed_s * (1 - UPTIME_TOLERANCE) -
			 UPTIME_SLACK_S;
	int64_t known_ns = device->uptime_s ? device->uptime_ns : 0;

	ibs_register_general(reply->data, device);
	device->uptime_ns = reply->received_ns;
	if (known_ns && device->uptime_s < least_s &&
	    device->uptime_s <= passed_s + UPTIME_SLACK_S) {
		node->before_restart_ns = known_ns;
		node->after_restart_ns = reply->received_ns;
		ibs_health_note_restart(node);
	}
}

static void take_fan_list(struct ibs_switch_health *of_switch, uint16_t fans)
{
	of_switch->enclosure.fans = of_switch->fans_wanted = fans;
	of_switch->enclosure.fans_read &= fans;
}

static void take_of_switch(struct ibs_switch_health *of_switch,
			   const struct ibs_reply *reply)
{
	struct ibs_enclosure *enclosure = &of_switch->enclosure;
	unsigned index = ibs_query_index(&reply->request), number;

	switch (ibs_query_of(&reply->request)) {
	case IBS_QUERY_FAN_LIST:
		take_fan_list(of_switch, ibs_register_fan_list(reply->data));
		break;
	case IBS_QUERY_FAN_ALARMS:
		enclosure->fans_slow = ibs_register_slow_fans(reply->data);
		enclosure->alarms_read = true;
		break;
	case IBS_QUERY_FAN_SPEED:
		enclosure->rpm[index] = ibs_register_fan_rpm(reply->data);
		enclosure->fans_read |= IBS_BIT(index);
		break;
	case IBS_QUERY_SUPPLIES:
		ibs_register_supplies(reply->data, enclosure);
		break;
	default:
		number = ibs_register_port_number(reply->data);
		if (number <= IBS_MAX_NODE_PORTS &&
		    !of_switch->local_ports[number])
			of_switch->local_ports[number] = (uint8_t)index;
	}
}

static void take_of_device(struct ibs_node_health *node,
			   const struct ibs_reply *reply)
{
	enum ibs_query query = ibs_query_of(&reply->request);

	if (query == IBS_QUERY_GENERAL)
		take_general(node, reply);
	else if (query == IBS_QUERY_FEATURES)
		ibs_register_features(reply->data, &node->device.features);
	else if (query == IBS_QUERY_LABEL)
		ibs_register_label(reply->data, &node->device);
	else if (query == IBS_QUERY_TEMPERATURE)
		ibs_register_temperature(reply->data, &node->device);
	else
		take_of_switch(node->of_switch, reply);
}

static unsigned best_width_at(const struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_end *far =
		ibs_fabric_end(fabric, fabric->graph->ports[port].peer);

	return IBS_MAX(ibs_fabric_end(fabric, port)->track.best_mode.width,
		       far ? far->track.best_mode.width : 0);
}

/* A link that is down is taken to be as wide as it has been. */
static unsigned width_at(const struct ibs_fabric *fabric, uint32_t port)
{
	unsigned width = ibs_fabric_end(fabric, port)->link.mode.width;

	/* An HCA answers for all its planes together. */
	if (ibs_is_plane(fabric->planes, port) &&
	    !ibs_graph_on_switch(fabric->graph, port))
		return ibs_cable_mode(fabric->planes, fabric->graph, port)
			.width;
	if (!width)
		width = best_width_at(fabric, port);
	return width ? width : IBS_PORT_LANES;
}

static void take_bit_errors(const struct ibs_health_run *run,
			    const struct ibs_node_health *node,
			    struct ibs_port_health *health,
			    const struct ibs_reply *reply)
{
	uint32_t port = reply->request.port;
	struct ibs_phy_reading reading;

	ibs_register_bit_errors(
		reply->data, &node->device.features,
		ibs_fabric_end(run->fabric, port)->link.mode.speed, &reading);
	reading.counters.read_ns = reply->received_ns;

	double bits =
		ibs_ber_add(&health->ber, &reading, run->options->ber_window_s);

	if (run->options->detail == IBS_DETAIL_FULL)
		ibs_lane_ber_add(health->lane_ber, &reading, bits,
				 width_at(run->fabric, port));
}

static void read_module(const struct ibs_health_run *run,
			const struct ibs_node_health *node, uint32_t port,
			const struct ibs_reply *reply)
{
	struct ibs_port_health *health = ibs_side_port(run->table, port);
	struct ibs_module module = { .link_up = health->link_up };
	struct ibs_lane_map used = health->lane_map;

	used.count = (uint8_t)IBS_MIN(used.count, width_at(run->fabric, port));
	ibs_register_module(reply->data, &node->device.features, &used,
			    &module);
	module.read_ns = reply->received_ns;
	module.link_narrowed =
		width_at(run->fabric, port) < best_width_at(run->fabric, port);
	health->serial_is_new =
		*module.serial && *health->track.serial &&
		strcmp(module.serial, health->track.serial) != 0 &&
		strcmp(module.serial, health->module.serial) != 0;
	health->module = module;
}

/* A change is believed only once the GUID at this LID has been looked at. */
static void doubt_change(struct ibs_target *target,
			 const struct ibs_suspicion *known, uint16_t faults,
			 uint16_t judged)
{
	target->guid_unverified |=
		!!((faults ^ known->confirmed) & judged & ~known->doubted);
}

/* Returns whether to ask again: a module that has just come may be misread. */
static bool take_module(const struct ibs_health_run *run,
			struct ibs_target *target,
			struct ibs_port_health *health,
			const struct ibs_reply *reply)
{
	const struct ibs_node_health *node = node_of(run, target);
	bool was_new = health->serial_is_new;

	read_module(run, node, reply->request.port, reply);
	for (uint32_t n = 0; health->module.measured && n < target->port_count;
	     n++) {
		uint32_t port = target->first_port + n;
		const struct ibs_port_health *other =
			ibs_side_port(run->table, port);

		if (other && run->fabric->ports[port] && !other->outdated &&
		    ibs_health_are_twins(health, other))
			read_module(run, node, port, reply);
	}

	uint16_t judged, faults = ibs_optics_faults(health, &judged);

	doubt_change(target, &health->track.optics, faults, judged);
	target->guid_unverified |= health->serial_is_new;
	return health->serial_is_new && !was_new;
}

/* Returns whether the query is done. */
static bool take_of_port(const struct ibs_health_run *run,
			 struct ibs_target *target,
			 const struct ibs_reply *reply)
{
	struct ibs_port_health *health =
		ibs_side_port(run->table, reply->request.port);

	switch (ibs_query_of(&reply->request)) {
	case IBS_QUERY_BIT_ERRORS:
		take_bit_errors(run, node_of(run, target), health, reply);
		break;
	case IBS_QUERY_LANES:
		ibs_register_lanes(reply->data, &health->lane_map);
		break;
	case IBS_QUERY_MODULE:
		return !take_module(run, target, health, reply);
	case IBS_QUERY_FEC:
		health->fec = (uint8_t)IBS_MIN(ibs_register_fec(reply->data),
					       UINT8_MAX);
		health->fec_known = true;
		break;
	case IBS_QUERY_TROUBLE:
		health->trouble = (uint8_t)ibs_link_trouble_of(
			ibs_register_trouble(reply->data));
		break;
	default:
		health->down_reason =
			(uint8_t)ibs_register_down_reason(reply->data);
	}
	return true;
}

static void finish(const struct ibs_health_run *run, struct ibs_target *target,
		   uint32_t port, enum ibs_query query, int64_t when_ns)
{
	struct ibs_node_health *node = node_of(run, target);
	struct ibs_port_health *health = ibs_side_port(run->table, port);

	if (query == IBS_QUERY_PORT_NUMBER) {
		node->of_switch->locals_asked++;
		return;
	}
	if (query == IBS_QUERY_FAN_SPEED) {
		/* The lowest is always the one that was asked. */
		node->of_switch->fans_wanted &=
			node->of_switch->fans_wanted - 1;
		if (node->of_switch->fans_wanted)
			return;
	}
	if (health) {
		ibs_health_finish(run, &health->turn, port, IBS_BIT(query),
				  when_ns);
		return;
	}
	ibs_health_finish(run, &node->turn, target->node, IBS_BIT(query),
			  when_ns);

	uint16_t judged, faults = ibs_device_faults(node, &judged);

	if (node->turn.ended_ns >= run->now_ns)
		doubt_change(target, &node->track, faults, judged);
}

/* What an earlier turn has read must not pass for this one's. */
static void forget_answer(struct ibs_node_health *node,
			  struct ibs_port_health *health, enum ibs_query query,
			  int64_t when_ns)
{
	struct ibs_switch_health *of_switch = node->of_switch;

	if (query == IBS_QUERY_TEMPERATURE) {
		node->device.temperature = 0;
	} else if (query == IBS_QUERY_FAN_ALARMS) {
		of_switch->enclosure.alarms_read = false;
	} else if (query == IBS_QUERY_FAN_SPEED) {
		of_switch->enclosure.fans_read &= (uint16_t) ~(
			of_switch->fans_wanted & -of_switch->fans_wanted);
	} else if (query == IBS_QUERY_SUPPLIES) {
		of_switch->enclosure.supplies_good = 0;
	} else if (query == IBS_QUERY_MODULE) {
		health->module = (struct ibs_module){ .read_ns = when_ns };
	} else if (query == IBS_QUERY_LANES) {
		health->lane_map.count = 0;
	}
	node->owed |= IBS_BIT(query) & IBS_STATIC_QUERIES;
}

void ibs_health_do_without(const struct ibs_health_run *run,
			   struct ibs_target *target, uint32_t port,
			   enum ibs_query query)
{
	forget_answer(node_of(run, target), ibs_side_port(run->table, port),
		      query, run->now_ns);
	finish(run, target, port, query, run->now_ns);
}

void ibs_health_take(const struct ibs_health_run *run,
		     struct ibs_target *target, const struct ibs_reply *reply)
{
	struct ibs_node_health *node = node_of(run, target);
	enum ibs_query query = ibs_query_of(&reply->request);
	uint32_t port = reply->request.port;

	if (reply->outcome == IBS_REPLIED && port == IBS_NONE)
		take_of_device(node, reply);
	if (ibs_health_back_off(run, node, reply))
		return;
	if (reply->outcome != IBS_REPLIED)
		ibs_health_do_without(run, target, port, query);
	else if (port == IBS_NONE || take_of_port(run, target, reply))
		finish(run, target, port, query, reply->received_ns);
}
