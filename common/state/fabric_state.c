#include "state/fabric_state.h"

#include "analysis/topology/replace_graph.h"
#include "model/port_details.h"
#include "state/end_state.h"
#include "state/graph_state.h"
#include "state/health_state.h"

#define OWNER struct ibs_fabric
static const struct ibs_member fabric_members[] = {
	IBS_TIME("watched_age", track.since_ns),
	IBS_TIME("discovered_age", discovered_ns),
	IBS_TIME("rerouting_age", rerouting_ns),
	IBS_GUID("master", track.managers.master_guid),
	IBS_TIME("vacant_age", track.managers.vacant_ns),
	IBS_TIME("resumed_age", track.managers.resumed_ns),
	IBS_FLAG("master_missing", track.managers.missing),
	IBS_NUMBER("without_master", track.managers.without_master),
	IBS_NUMBER("many_masters", track.managers.many_masters),
	IBS_NUMBER("without_standby", track.managers.without_standby),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_saved_fabric
static const struct ibs_member plan_members[] = {
	IBS_GUID("plan", plan_print),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_error_totals
static const struct ibs_member error_members[] = {
	IBS_NUMBER("symbol_errors", symbol_errors),
	IBS_NUMBER("rcv_errors", rcv_errors),
	IBS_NUMBER("link_recoveries", link_recoveries),
	IBS_NUMBER("link_downs", link_downs),
	IBS_NUMBER("xmit_discards", xmit_discards),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_error_share
static const struct ibs_member owed_members[] = {
	IBS_NUMBER("downs", downs_owed),
	IBS_TIME("booted_age", booted_ns),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_manager
static const struct ibs_member manager_members[] = {
	IBS_GUID("guid", port_guid),
	IBS_NUMBER("activity", activity),
	IBS_TIME("activity_age", activity_ns),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_replacement
static const struct ibs_member replacement_members[] = {
	IBS_GUID("guid", guid),		  IBS_GUID("old_guid", old_guid),
	IBS_GUID("unit", unit),		  IBS_TIME("since_age", since_ns),
	IBS_NUMBER("cables", cables),	  IBS_FLAG("part", is_part),
	IBS_STRING("old_name", old_name), { NULL },
};
#undef OWNER

#define OWNER struct ibs_target
static const struct ibs_member target_members[] = {
	IBS_GUID("guid", address.port_guid),
	IBS_UP_TO("lid", address.lid, IBS_MAX_LID),
	IBS_UP_TO("lmc", address.lmc, 7),
	IBS_NUMBER("capabilities", address.capabilities),
	IBS_NUMBER("capabilities2", address.capabilities2),
	IBS_UP_TO("reach", reach, IBS_SILENT),
	IBS_TIME("silent_age", silent_ns),
	IBS_NUMBER("silent_sweeps", silent_sweeps),
	IBS_FLAG("wide_fails", wide_fails),
	IBS_SIGNED("response_ns", track.usual_response_ns),
	IBS_NUMBER("slow_sweeps", track.slow_sweeps),
	IBS_TIME("cut_off_age", track.cut_off_ns),
	IBS_TIME("cabled_age", cabled_ns),
	IBS_TIME("back_age", track.back_ns),
	IBS_TIME("clash_age", track.clash_ns),
	IBS_FLAG("was_dead", track.was_dead),
	IBS_TIME("restart_age", track.restart.since_ns),
	IBS_TIME("restarted_age", track.restart.noted_ns),
	IBS_NUMBER("restarts", track.restart.count),
	IBS_NUMBER("outage_seconds", track.restart.outage_s),
	IBS_FLAG("restart_suspected", track.restart.suspected),
	IBS_UP_TO("restarting", track.restart.state, IBS_STAYS_DEAD),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_fabric_port
static const struct ibs_member port_members[] = {
	IBS_UP_TO("state", end.link.state, IBS_STATE_ACTIVE),
	IBS_UP_TO("width", end.link.mode.width, 12),
	IBS_UP_TO("speed", end.link.mode.speed, IBS_SPEED_COUNT - 1),
	IBS_TIME("down_age", down_ns),
	{ NULL },
};
#undef OWNER

#define OWNER struct ibs_details
static const struct ibs_member details_members[] = {
	IBS_MEMBER("counts", ibs_tallies_codec, tallies, 0),
	IBS_NUMBER("read", primed),
	IBS_TIME("fec_age", last_fec_ns),
	{ NULL },
};
#undef OWNER

static void save_target(struct ibs_state_writer *writer,
			const struct ibs_fabric *fabric,
			const struct ibs_target *target)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);

	ibs_port_line_save(writer, "target", fabric->graph, target->first_port);
	ibs_members_save(writer, target_members, target);
	for (uint32_t n = 0; n < target->port_count; n++) {
		uint32_t index = target->first_port + n;
		const struct ibs_fabric_port *port = fabric->ports[index];
		const struct ibs_details *details = ibs_side_port(table, index);

		if (!port)
			continue;
		ibs_port_line_save(writer, "end", fabric->graph, index);
		ibs_members_save(writer, port_members, port);
		ibs_end_save(writer, &port->end);
		if (port->errors.downs_owed || port->errors.booted_ns)
			ibs_line_save(writer, "owed", owed_members,
				      &port->errors);
		if (details && details->primed)
			ibs_line_save(writer, "details", details_members,
				      details);
		ibs_port_health_save(writer, fabric, index);
	}
}

void ibs_fabric_save(struct ibs_state_writer *writer,
		     const struct ibs_fabric *fabric, uint64_t plan_print)
{
	ibs_graph_save(writer, fabric->graph, fabric->planes);
	ibs_line_save(writer, "fabric", fabric_members, fabric);
	ibs_members_save(
		writer, plan_members,
		&(struct ibs_saved_fabric){ .plan_print = plan_print });
	ibs_line_save(writer, "errors", error_members, &fabric->error_totals);
	for (uint32_t i = 0; i < fabric->manager_count; i++)
		ibs_line_save(writer, "manager", manager_members,
			      &fabric->managers[i]);
	for (uint32_t i = 0; i < fabric->replacements.count; i++)
		ibs_line_save(writer, "replacement", replacement_members,
			      &fabric->replacements.items[i]);
	for (uint32_t i = 0; i < fabric->target_count; i++)
		save_target(writer, fabric, &fabric->targets[i]);
	ibs_devices_save(writer, fabric);
}

static void restore_target(struct ibs_state_reader *reader,
			   struct ibs_fabric *fabric)
{
	uint32_t port = ibs_port_of_line(reader, fabric->graph);

	if (port == IBS_NONE)
		return;
	if (ibs_graph_on_switch(fabric->graph, port))
		ibs_members_restore(
			reader, target_members,
			&fabric->targets
				 [fabric->nodes[fabric->graph->ports[port].node]
					  .target]);
	else if (fabric->ports[port])
		ibs_members_restore(reader, target_members,
				    ibs_fabric_target(fabric, port));
}

/* Returns the port, or IBS_NONE. */
static uint32_t restore_end(struct ibs_state_reader *reader,
			    struct ibs_fabric *fabric)
{
	uint32_t index = ibs_port_of_line(reader, fabric->graph);
	struct ibs_fabric_port *port =
		index == IBS_NONE ? NULL : fabric->ports[index];

	if (!port)
		return IBS_NONE;
	ibs_members_restore(reader, port_members, port);
	ibs_end_restore(reader, &port->end);
	port->end.rate_bps = ibs_mode_rate_bps(port->end.link.mode);
	/* Whatever the first discovery sees is newer. */
	port->checked_ns = 0;
	return index;
}

/* They are dropped if the detail is no longer full. */
static void restore_details(struct ibs_state_reader *reader,
			    struct ibs_fabric *fabric, uint32_t port)
{
	const struct ibs_side_table *table =
		ibs_fabric_side_table(fabric, IBS_DETAILS_PROBE);

	if (!table || table->ports[port].entry)
		return;
	table->ports[port].entry =
		ibs_state_allocate(reader, sizeof(struct ibs_details));
	if (table->ports[port].entry)
		ibs_members_restore(reader, details_members,
				    table->ports[port].entry);
}

static void restore_replacement(struct ibs_state_reader *reader,
				struct ibs_fabric *fabric)
{
	struct ibs_replacement replacement = { 0 };

	ibs_members_restore(reader, replacement_members, &replacement);
	if (ibs_replacements_add(&fabric->replacements, &replacement))
		ibs_state_starve(reader);
}

static void restore_tracks(struct ibs_state_reader *reader,
			   struct ibs_saved_fabric *saved)
{
	struct ibs_fabric *fabric = &saved->fabric;
	uint32_t port = IBS_NONE;

	for (ibs_state_rewind(reader); ibs_state_next(reader);) {
		if (ibs_state_is(reader, "end")) {
			port = restore_end(reader, fabric);
		} else if (ibs_state_is(reader, "target")) {
			restore_target(reader, fabric);
		} else if (ibs_state_is(reader, "replacement")) {
			restore_replacement(reader, fabric);
		} else if (ibs_state_is(reader, "fabric")) {
			ibs_members_restore(reader, fabric_members, fabric);
			ibs_members_restore(reader, plan_members, saved);
		} else if (ibs_state_is(reader, "errors")) {
			ibs_members_restore(reader, error_members,
					    &fabric->error_totals);
		} else if (port != IBS_NONE && ibs_state_is(reader, "owed")) {
			ibs_members_restore(reader, owed_members,
					    &fabric->ports[port]->errors);
		} else if (ibs_state_is(reader, "manager") &&
			   fabric->manager_count < IBS_MAX_MANAGERS) {
			ibs_members_restore(
				reader, manager_members,
				&fabric->managers[fabric->manager_count++]);
		} else if (port != IBS_NONE &&
			   ibs_state_is(reader, "details")) {
			restore_details(reader, fabric, port);
		} else if (ibs_state_is(reader, "device")) {
			ibs_device_restore(reader, fabric);
		} else if (port != IBS_NONE) {
			ibs_port_health_restore(reader, fabric, port);
			ibs_end_restore_more(reader, &fabric->ports[port]->end);
		}
	}
}

void ibs_fabric_restore(struct ibs_state_reader *reader,
			struct ibs_saved_fabric *saved)
{
	struct ibs_fabric *fabric = &saved->fabric;
	struct ibs_graph *graph = ibs_graph_restore(reader);

	if (!graph)
		return;
	if (ibs_fabric_replace_graph(fabric, graph, reader->saved_ns, NULL,
				     reader->options)) {
		ibs_state_starve(reader);
		return;
	}
	ibs_planes_restore(reader, graph, fabric->planes);
	restore_tracks(reader, saved);
}

/*
 * Our own card may have been moved, and so may a few other nodes. Half of the
 * smaller graph must be in the other.
 */
bool ibs_same_subnet(const struct ibs_graph *saved,
		     const struct ibs_graph *found)
{
	uint32_t own = found->ports[found->local_port].node, shared = 0;

	for (uint32_t node = 0; node < found->node_count; node++)
		shared += node != own &&
			  ibs_graph_find(saved, found->nodes[node].guid) !=
				  IBS_NONE;
	return 2 * shared >= IBS_MIN(saved->node_count, found->node_count) - 1;
}
