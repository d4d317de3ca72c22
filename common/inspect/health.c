/* How far the command has got with --health, and what it has read. */
#include "inspect.h"

#include "output/cable_records.h"
#include "output/table.h"

/* A device that is left alone for longer is not waited for. */
#define PATIENCE_S 10

/* A first turn costs about twice as many requests as the second. */
#define FIRST_TURN_SHARE 0.7

static bool is_awaited(const struct ibs_report *report, uint32_t index,
		       const struct ibs_node_health *node)
{
	const struct ibs_fabric *fabric = report->fabric;
	uint32_t target = fabric->nodes[index].target;

	return target != IBS_NONE &&
	       fabric->targets[target].reach != IBS_SILENT &&
	       fabric->targets[target].same_lid == IBS_NONE &&
	       node->paused_ns < report->finished_ns + ibs_ns(PATIENCE_S);
}

/* Symbol errors count only if a further reading has them too. */
static bool is_in_doubt(const struct ibs_port_health *port)
{
	const struct ibs_ber *ber = &port->ber;

	return port->track.optics.doubted ||
	       (port->track.near_limit && ber->symbol_readings[0] == 1 &&
		ber->slots[0].seconds == ber->latest_s &&
		!(ber->slots[1].seconds > 0));
}

/* From 0 to 1. Between its two turns, it is the time that has to pass. */
static double progress_of(const struct ibs_report *report,
			  const struct ibs_port_health *port)
{
	const struct ibs_health_turn *turn = &port->turn;

	if (!turn->ended_ns)
		return 0;
	if (turn->rounds ? !turn->wanted : !port->link_up)
		return is_in_doubt(port) ? 0.99 : 1;

	double left = turn->rounds ?
			      0 :
			      ibs_seconds(turn->due_ns - report->finished_ns) /
				      ibs_health_look_s(report->options);

	return 0.99 - (0.99 - FIRST_TURN_SHARE) * fmax(left, 0);
}

double ibs_health_progress(const struct ibs_report *report)
{
	const struct ibs_fabric *fabric = report->fabric;
	double done = 0, all = 0;

	for (uint32_t i = 0; fabric && i < fabric->graph->node_count; i++) {
		const struct ibs_node *own = &fabric->graph->nodes[i];
		const struct ibs_node_health *node =
			ibs_health_of_node(fabric, i);

		if (!node || !is_awaited(report, i, node))
			continue;
		all++;
		done += node->turn.ended_ns && !node->track.doubted;
		for (uint32_t n = 0; n < own->port_count; n++) {
			const struct ibs_port_health *port =
				ibs_health_of_port(fabric, own->first_port + n);

			all += port != NULL;
			done += port ? progress_of(report, port) : 0;
		}
	}
	return all > 0 ? done / all : 1;
}

bool ibs_health_was_read(const struct ibs_report *report,
			 struct ibs_error *note)
{
	const struct ibs_health_coverage *health =
		&report->fabric->track.health;
	uint32_t missed = health->ports - health->ports_read;

	*note = (struct ibs_error){ "" };
	if (!health->devices)
		ibs_error_set(note, "Cables and sensors were not read: only "
				    "NVIDIA's devices have "
				    "the registers for that.");
	else if (missed)
		ibs_error_set(note,
			      "Cables and bit error rates were not read at %u "
			      "of %u ports, because %s.",
			      missed, health->ports,
			      health->devices_silent ?
				      "their devices do not answer: if a "
				      "VS_Key guards them, give --vs-key-file" :
				      "their devices are silent or busy, or "
				      "their firmware lacks the registers");
	else if (health->devices_measured < health->devices)
		ibs_error_set(note,
			      "The temperature was not read at %u of %u "
			      "devices, because they are silent or busy, or "
			      "lack the register.",
			      health->devices - health->devices_measured,
			      health->devices);
	return health->ports_read;
}

double ibs_ber_nearness(const struct ibs_report *report, uint32_t port)
{
	const struct ibs_port_health *health =
		ibs_health_of_port(report->fabric, port);
	double nearness = 0;

	if (!health)
		return 0;

	struct ibs_ber_window window =
		ibs_ber_window(&health->ber, report->options->ber_window_s);

	for (int kind = 0; kind < IBS_BER_KIND_COUNT; kind++)
		nearness = fmax(nearness, ibs_ber_rate(&window, kind) /
						  ibs_ber_limit(report->options,
								health, kind));
	return nearness;
}

const struct ibs_field *ibs_cable_field(unsigned index)
{
	const struct ibs_field_group *cable = ibs_cable_record.groups,
				     *phy = ibs_phy_record.groups;

	if (index < cable->count)
		return &cable->fields[index];
	return index - cable->count < phy->count ?
		       &phy->fields[index - cable->count] :
		       NULL;
}

void ibs_cable_describe(struct ibs_record *record,
			const struct ibs_report *report, uint32_t port)
{
	const struct ibs_port_health *health =
		ibs_health_of_port(report->fabric, port);

	ibs_record_begin(record, &ibs_cable_record, 0);
	if (!health)
		return;
	ibs_record_module(record, &health->module);
	ibs_record_phy(record, report->options, health);
}
