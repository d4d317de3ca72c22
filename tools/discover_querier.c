#include "discover_querier.h"

#include <stdalign.h>
#include <string.h>

#include <infiniband/umad.h>

#include "base/clock.h"

/* The kernel times requests out; this covers those that it loses. */
#define GRACE_MS 1000

struct port {
	const char *device;
	int number, fd, agent; /* opened for the first query */
	const ibnd_config_t *config;
	int64_t deadline_ns;
	uint32_t next_tid;
	alignas(8) uint8_t packet[sizeof(ib_user_mad_t) + IB_MAD_SIZE];
};

static bool is_open(struct port *port)
{
	if (port->fd >= 0)
		return port->agent >= 0;
	port->fd = umad_open_port(port->device, port->number);
	if (port->fd >= 0)
		port->agent = umad_register(port->fd, IB_SMI_DIRECT_CLASS, 1, 0,
					    NULL);
	return port->agent >= 0;
}

/* With no retry by the kernel, so that each loss is seen. */
static bool send_query(struct port *port, const struct ibs_query *query)
{
	ib_portid_t to = { .drpath.cnt = query->path.hops };
	ib_rpc_t request = { .mgtclass = IB_SMI_DIRECT_CLASS,
			     .method = IB_MAD_METHOD_GET,
			     .attr = { query->attribute, query->modifier },
			     .trid = port->next_tid++,
			     .mkey = query->mkey ? query->mkey :
						   port->config->mkey };

	memcpy(to.drpath.p + 1, query->path.ports, query->path.hops);
	memset(port->packet, 0, sizeof(port->packet));
	return mad_build_pkt(port->packet, &request, &to, NULL, NULL) >= 0 &&
	       !umad_send(port->fd, port->agent, port->packet, IB_MAD_SIZE,
			  (int)port->config->timeout_ms, 0);
}

static bool ask(void *self, struct ibs_query *queries, unsigned count)
{
	struct port *port = self;
	uint32_t first_tid = port->next_tid;
	unsigned in_flight = 0;

	if (ibs_now_ns() >= port->deadline_ns || !is_open(port))
		return false;
	for (unsigned i = 0; i < count; i++) {
		queries[i].answered = false;
		in_flight += send_query(port, &queries[i]);
	}
	while (in_flight) {
		int length = IB_MAD_SIZE;

		if (umad_recv(port->fd, port->packet, &length,
			      (int)port->config->timeout_ms + GRACE_MS) < 0)
			break;

		uint8_t *mad = umad_get_mad(port->packet);
		uint32_t i = (uint32_t)mad_get_field64(mad, 0, IB_MAD_TRID_F) -
			     first_tid;

		if (i >= count)
			continue;
		in_flight--;
		if (umad_status(port->packet))
			continue;
		queries[i].answered = true;
		queries[i].refused = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);
		memcpy(queries[i].data, mad + IB_SMP_DATA_OFFS,
		       IBS_SMP_DATA_SIZE);
	}
	return true;
}

static struct ibs_querier querier_of(struct port *port)
{
	const ibnd_config_t *config = port->config;

	return (struct ibs_querier){ ask, port,
				     IBS_MIN(IBS_MAX(config->max_smps, 1),
					     IBS_MAX_QUERIES),
				     config->retries + 1 };
}

int mend_through(struct ibs_graph **graph, const char *device, int number,
		 const ibnd_config_t *config, double limit_s,
		 enum ibs_mending when)
{
	struct port port = { device, number, -1,
			     -1,     config, ibs_now_ns() + ibs_ns(limit_s),
			     1 };
	struct ibs_querier querier = querier_of(&port);
	int rc = ibs_graph_mend(graph, &querier, when);

	if (port.fd >= 0)
		umad_close_port(port.fd);
	return rc;
}

/* Half a walk would pass for a fabric that has lost its other half. */
int walk_through(struct ibs_graph **graph, const char *device, int number,
		 const ibnd_config_t *config,
		 const struct ibs_discovery_keys *keys, struct ibs_error *err)
{
	struct port port = { device, number, -1, -1, config, INT64_MAX, 1 };
	struct ibs_querier querier = querier_of(&port);
	int rc = is_open(&port) ?
			 ibs_keyed_walk(keys, &querier, graph, err) :
			 ibs_fail(err, EIO, "cannot send SMPs through %s:%d",
				  device, number);

	if (port.fd >= 0)
		umad_close_port(port.fd);
	return rc;
}
