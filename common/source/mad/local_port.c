#include "source/mad/local_port.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/umad.h>

#include "model/link.h"

#define MAX_DEVICES 256
#define NODE_TYPE_SWITCH 2
#define CAP_SMI_DISABLED 0x400
#define PKEY_DEFAULT_FULL 0xffff
#define PKEY_DEFAULT_LIMITED 0x7fff

struct candidate {
	struct ibs_port_name name;
	uint64_t guid;
	unsigned state;
	uint16_t lid, sm_lid, pkey_index;
	bool infiniband, smi, full_member;
};

struct survey {
	struct candidate ports[MAX_DEVICES];
	unsigned count;
};

int ibs_port_name_parse(const char *text, struct ibs_port_name *name,
			struct ibs_error *err)
{
	size_t length = strcspn(text, ":");
	const char *number = text + length + (text[length] == ':');
	size_t digits = strspn(number, "0123456789");

	*name = (struct ibs_port_name){ .port = -1 };
	if (!length || length >= sizeof(name->device) ||
	    (text[length] && (digits < 1 || digits > 3 || number[digits])))
		return ibs_fail(err, EINVAL,
				"give a device of up to %zu characters and "
				"perhaps a port, such as mlx5_0 or mlx5_0:1",
				sizeof(name->device) - 1);
	memcpy(name->device, text, length);
	if (digits)
		name->port = (int)strtol(number, NULL, 10);
	return 0;
}

static struct candidate candidate_from_umad(const umad_port_t *port)
{
	struct candidate found = {
		.name.port = port->portnum,
		.guid = be64toh(port->port_guid),
		.state = port->state,
		.lid = (uint16_t)port->base_lid,
		.sm_lid = (uint16_t)port->sm_lid,
		/* libibumad says "IB" where the kernel has no such file. */
		.infiniband = !strcmp(port->link_layer, "InfiniBand") ||
			      !strcmp(port->link_layer, "IB"),
		.smi = !(be32toh(port->capmask) & CAP_SMI_DISABLED),
	};

	snprintf(found.name.device, sizeof(found.name.device), "%s",
		 port->ca_name);
	/* The header takes an index, and the default key need not be first. */
	for (unsigned i = port->pkeys_size; i-- > 0;) {
		bool full = port->pkeys[i] == PKEY_DEFAULT_FULL;

		if (full || (port->pkeys[i] == PKEY_DEFAULT_LIMITED &&
			     !found.full_member)) {
			found.pkey_index = (uint16_t)i;
			found.full_member = full;
		}
	}
	return found;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

static void take_survey(struct survey *survey)
{
	char names[MAX_DEVICES][UMAD_CA_NAME_LEN] = { { 0 } };
	int count = umad_get_cas_names(names, MAX_DEVICES);

	survey->count = 0;
	if (count > 0)
		qsort(names, count, sizeof(names[0]), compare_names);
	for (int i = 0; i < count; i++) {
		umad_ca_t ca;

		if (umad_get_ca(names[i], &ca) < 0)
			continue;
		for (int n = 0; n < UMAD_CA_MAX_PORTS && n <= ca.numports; n++)
			if (ca.ports[n] && survey->count < MAX_DEVICES &&
			    (n || ca.node_type == NODE_TYPE_SWITCH))
				survey->ports[survey->count++] =
					candidate_from_umad(ca.ports[n]);
		umad_release_ca(&ca);
	}
}

/* The other half of a split port, or @port itself. */
static const struct candidate *twin(const struct survey *survey,
				    const struct candidate *port, bool smi)
{
	for (unsigned i = 0; i < survey->count && port->smi != smi; i++) {
		const struct candidate *other = &survey->ports[i];

		if (other->infiniband && other->smi == smi && other->guid &&
		    other->guid == port->guid)
			return other;
	}
	return port;
}

static bool matches(const struct ibs_port_name *wanted,
		    const struct ibs_port_name *name)
{
	return !wanted->device[0] ||
	       (!strcmp(wanted->device, name->device) &&
		(wanted->port < 0 || wanted->port == name->port));
}

static int rank(const struct candidate *port)
{
	return (port->state == IBS_STATE_ACTIVE) +
	       (port->state > IBS_STATE_DOWN);
}

static int explain(const struct survey *survey, const char *wanted,
		   const struct candidate *unusable, struct ibs_error *err)
{
	char list[256] = "";
	size_t used = 0;

	if (!survey->count)
		return ibs_fail(err, ENODEV,
				"no InfiniBand device on this host: load its "
				"driver (modprobe mlx5_ib), or sweep from a "
				"host that is on the fabric");
	if (unusable && unusable->infiniband)
		return ibs_fail(err, ENODEV,
				"%s:%d cannot send subnet management packets, "
				"as is usual for a virtual function: sweep "
				"from a physical function",
				unusable->name.device, unusable->name.port);
	if (unusable)
		return ibs_fail(err, ENODEV,
				"no InfiniBand port: %s:%d is Ethernet (RoCE); "
				"sweep from an InfiniBand port, or use the "
				"host source",
				unusable->name.device, unusable->name.port);
	for (unsigned i = 0; i < survey->count && used < sizeof(list); i++)
		used += snprintf(list + used, sizeof(list) - used, "%s%s:%d",
				 i ? ", " : "", survey->ports[i].name.device,
				 survey->ports[i].name.port);
	return ibs_fail(err, ENODEV,
			"no device %s on this host: set the device option to "
			"one of %s",
			wanted, list);
}

static void describe(struct ibs_local_port *local, const struct candidate *port)
{
	local->guid = port->guid;
	local->state = port->state;
	local->lid = port->lid;
	local->sm_lid = port->sm_lid;
	local->pkey_index = port->pkey_index;
	local->full_member = port->full_member;
}

int ibs_local_port_refresh(struct ibs_local_port *local)
{
	umad_port_t port = { 0 };

	if (umad_get_port(local->gsi.device, local->gsi.port, &port) < 0)
		return -ENODEV;

	struct candidate found = candidate_from_umad(&port);

	umad_release_port(&port);
	describe(local, &found);
	return 0;
}

int ibs_local_port_find(const char *wanted, struct ibs_local_port *local,
			struct ibs_error *err)
{
	const struct candidate *best = NULL, *unusable = NULL;
	struct ibs_port_name name = { .port = -1 };
	struct survey survey;

	if (wanted && ibs_port_name_parse(wanted, &name, err))
		return -EINVAL;
	take_survey(&survey);
	for (unsigned i = 0; i < survey.count; i++) {
		const struct candidate *port = &survey.ports[i];

		if (!matches(&name, &port->name))
			continue;
		if (!port->infiniband || !twin(&survey, port, true)->smi) {
			if (!unusable || port->infiniband)
				unusable = port;
			continue;
		}
		if (!best || rank(twin(&survey, port, false)) >
				     rank(twin(&survey, best, false)))
			best = port;
	}
	if (!best)
		return explain(&survey, wanted, unusable, err);

	local->smi = twin(&survey, best, true)->name;
	best = twin(&survey, best, false);
	local->gsi = best->name;
	describe(local, best);
	return 0;
}
