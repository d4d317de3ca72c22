/* Traffic: at a fixed rate, or as a share of what its link can carry now. */
#include "fabric.h"

/* A Quantum switch counts one tick for 8 bytes that it could not send. */
#define BITS_PER_WAIT_TICK 64

void fake_send(struct fake_port *port, double bps)
{
	struct fake_port *peer = port->peer;
	double words = bps / 32, packets = words / 512;

	fake_counter(port, "xmit_data")->per_second = words;
	fake_counter(port, "sl0_xmit_data")->per_second = words;
	fake_counter(port, "xmit_packets")->per_second = packets;
	fake_counter(port, "xmit_unicast")->per_second = packets;
	if (!peer)
		return;
	fake_counter(peer, "rcv_data")->per_second = words;
	fake_counter(peer, "sl0_rcv_data")->per_second = words;
	fake_counter(peer, "rcv_packets")->per_second = packets;
	fake_counter(peer, "rcv_unicast")->per_second = packets;
}

static void update_flow(struct fake_port *port)
{
	struct fake_flow *flow = &port->flow;
	double link_bps = fake_state(port) == IBS_STATE_ACTIVE ?
				  fake_mode_bps(port->mode) :
				  0;
	double bps = flow->sends * link_bps;
	double ticks = flow->waits * link_bps / BITS_PER_WAIT_TICK;

	if (bps != flow->bps)
		fake_send(port, bps);
	if (ticks != flow->ticks_per_s)
		fake_counter(port, "xmit_wait")->per_second = ticks;
	flow->bps = bps;
	flow->ticks_per_s = ticks;
}

void fake_flows_update(void)
{
	for (unsigned i = 0; fake->has_flows && i < fake->port_count; i++)
		update_flow(&fake->ports[i]);
}
