#include "discover_gaps.h"

#include <stdalign.h>
#include <stdlib.h>
#include <time.h>

#include <infiniband/umad.h>

#include "source/mad/smp.h"

#define TRAVEL_MS 20
#define MAX_HOPS 63

struct asker {
	const ibnd_config_t *config;
	int fd, agent;
	unsigned in_flight;
	alignas(8) uint8_t packet[sizeof(ib_user_mad_t) + IB_MAD_SIZE];
};

static unsigned stated_ms(unsigned code)
{
	return (unsigned)(ibs_response_time_s(code) * 1000) + TRAVEL_MS;
}

static unsigned presumed_ms(void)
{
	return stated_ms(IBS_PRESUMED_RESPONSE_TIME);
}

/* All requests in flight may be waiting at one node. */
unsigned patient_timeout_ms(const ibnd_config_t *config)
{
	return IBS_MAX(presumed_ms() * config->max_smps / (config->retries + 1),
		       config->timeout_ms);
}

static unsigned field_of(ibnd_port_t *port, enum MAD_FIELDS field)
{
	return port ? mad_get_field(port->info, 0, field) : 0;
}

/* It gave its GUID but not all its ports, and may not have had its time. */
static bool was_hurried(const ibnd_node_t *node, const ibnd_config_t *config)
{
	bool is_switch = node->type == IB_NODE_SWITCH, unread = false;
	unsigned code = field_of(node->ports[0], IB_PORT_RESP_TIME_VAL_F);

	for (int n = 1; n <= node->numports; n++)
		unread |= (is_switch || node->ports[n]) &&
			  !field_of(node->ports[n], IB_PORT_STATE_F);
	if (!field_of(node->ports[0], IB_PORT_STATE_F))
		code = IBS_PRESUMED_RESPONSE_TIME;
	return unread && stated_ms(code) * config->max_smps >
				 config->timeout_ms * (config->retries + 1);
}

static bool is_mended(const struct ibs_graph *graph, const ibnd_port_t *port)
{
	uint32_t index = ibs_graph_port(
		graph, ibs_graph_find(graph, port->node->guid), port->portnum);

	return index != IBS_NONE && graph->ports[index].peer != IBS_NONE;
}

static bool leads_to_silence(const struct quick *quick, ibnd_port_t *port)
{
	return port && !port->remoteport &&
	       field_of(port, IB_PORT_PHYS_STATE_F) == IBS_PHYS_LINK_UP &&
	       port->node->path_portid.drpath.cnt < MAX_HOPS &&
	       (port->node->type == IB_NODE_SWITCH ||
		port->node == quick->fabric->from_node) &&
	       !is_mended(quick->graph, port);
}

/* Returns how many there are, and lists them if @ports is not NULL. */
static size_t list_gaps(const struct quick *quick, ibnd_port_t **ports)
{
	size_t count = 0;

	for (ibnd_node_t *node = quick->fabric->nodes; node; node = node->next)
		for (int n = 1; n <= node->numports; n++) {
			if (!leads_to_silence(quick, node->ports[n]))
				continue;
			if (ports)
				ports[count] = node->ports[n];
			count++;
		}
	return count;
}

static void ask_beyond(struct asker *asker, const ibnd_port_t *port)
{
	ib_portid_t to = port->node->path_portid;
	ib_rpc_t request = { .mgtclass = IB_SMI_DIRECT_CLASS,
			     .method = IB_MAD_METHOD_GET,
			     .attr.id = IBS_NODE_INFO,
			     .mkey = asker->config->mkey };

	to.drpath.p[++to.drpath.cnt] = (uint8_t)port->portnum;
	if (mad_build_pkt(asker->packet, &request, &to, NULL, NULL) >= 0 &&
	    !umad_send(asker->fd, asker->agent, asker->packet, IB_MAD_SIZE,
		       (int)presumed_ms(), 0))
		asker->in_flight++;
}

/* Waits for all, so that the next discovery has its window to itself. */
static bool any_reply(struct asker *asker)
{
	bool replied = false;

	for (; asker->in_flight; asker->in_flight--) {
		int length = IB_MAD_SIZE;

		replied |= umad_recv(asker->fd, asker->packet, &length,
				     2 * (int)presumed_ms()) >= 0 &&
			   !umad_status(asker->packet);
	}
	return replied;
}

/* If there are too many to ask, each discovery begins at another. */
static bool any_answers(struct asker *asker, ibnd_port_t **gaps, size_t count,
			double took_s)
{
	size_t window = asker->config->max_smps;
	size_t rounds = 1 + (size_t)(took_s * 1000 / presumed_ms());
	size_t asked = IBS_MIN(count, rounds * window);
	size_t first = (size_t)time(NULL);

	for (size_t i = 1; i <= asked; i++) {
		ask_beyond(asker, gaps[(first + i) % count]);
		if ((i % window == 0 || i == asked) && any_reply(asker))
			return true;
	}
	return false;
}

static bool any_hurried(const struct quick *quick, const ibnd_config_t *config)
{
	if (!quick->graph->lacks.withheld && !quick->graph->lacks.in_doubt)
		return false;
	for (const ibnd_node_t *node = quick->fabric->nodes; node;
	     node = node->next)
		if (was_hurried(node, config))
			return true;
	return false;
}

bool has_gaps(const struct quick *quick, const ibnd_config_t *config)
{
	return any_hurried(quick, config) || list_gaps(quick, NULL);
}

bool has_slow_nodes(const struct quick *quick, const char *device, int port,
		    const ibnd_config_t *config, double took_s)
{
	if (any_hurried(quick, config))
		return true;

	size_t count = list_gaps(quick, NULL);
	ibnd_port_t **gaps =
		count ? calloc(count, sizeof(ibnd_port_t *)) : NULL;
	struct asker asker = { config,
			       gaps ? umad_open_port(device, port) : -1 };
	bool slow = false;

	if (asker.fd >= 0) {
		asker.agent = umad_register(asker.fd, IB_SMI_DIRECT_CLASS, 1, 0,
					    NULL);
		slow = asker.agent >= 0 &&
		       any_answers(&asker, gaps, list_gaps(quick, gaps),
				   took_s);
		umad_close_port(asker.fd);
	}
	free(gaps);
	return slow;
}
