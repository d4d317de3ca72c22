#include "source/mad/local_port.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "model/link.h"
#include "source/mad/port_survey.h"

/* What a port is good for. Of those that fail, the highest is explained. */
enum fitness {
	UNREADABLE,
	ETHERNET,
	BRIDGE,
	NO_SMI,
	NO_SMI_DEVICE, /* but it can be given one */
	FIT,
};

/* The half of a split port that does or does not send SMPs, or @port itself. */
static struct ibs_surveyed_port *twin(struct ibs_port_survey *survey,
				      struct ibs_surveyed_port *port, bool smi)
{
	uint64_t guid = port->identity.guid;

	for (unsigned i = 0; i < survey->count && port->smi != smi; i++) {
		struct ibs_surveyed_port *other = &survey->ports[i];

		if (guid && other->identity.guid == guid &&
		    ibs_survey_read(other) && other->infiniband &&
		    other->smi == smi)
			return other;
	}
	return port;
}

static enum fitness fitness_of(struct ibs_port_survey *survey,
			       struct ibs_surveyed_port *port, bool named)
{
	if (!named && ibs_port_is_bridge(port->context, &port->name))
		return BRIDGE;
	if (!ibs_survey_read(port))
		return UNREADABLE;
	if (!port->infiniband)
		return ETHERNET;
	if (twin(survey, port, true)->smi)
		return FIT;
	return ibs_port_has_planes(port->context, &port->name) ? NO_SMI_DEVICE :
								 NO_SMI;
}

static bool matches(const struct ibs_port_wish *wish,
		    const struct ibs_surveyed_port *port)
{
	return (!strcmp(wish->name.device, port->name.device) ||
		(wish->guid && wish->guid == port->identity.guid)) &&
	       (wish->name.port < 0 || wish->name.port == port->name.port);
}

#define BEST_RANK (FIT + 2)

/* A card that lacks only its SMI device must not lose to another subnet's. */
static int rank(struct ibs_port_survey *survey, struct ibs_surveyed_port *port,
		enum fitness fitness)
{
	if (fitness < NO_SMI_DEVICE)
		return (int)fitness;

	unsigned state = twin(survey, port, false)->state;

	return FIT + (state == IBS_STATE_ACTIVE) + (state > IBS_STATE_DOWN);
}

/* The first port of the best rank, or NULL. A NULL @wish is for any. */
static struct ibs_surveyed_port *choose(struct ibs_port_survey *survey,
					const struct ibs_port_wish *wish,
					enum fitness *best_fitness)
{
	struct ibs_surveyed_port *best = NULL;
	int best_rank = -1;

	for (unsigned i = 0; i < survey->count && best_rank < BEST_RANK; i++) {
		struct ibs_surveyed_port *port = &survey->ports[i];

		if (wish && !matches(wish, port))
			continue;

		enum fitness fitness = fitness_of(survey, port, wish);
		int port_rank = rank(survey, port, fitness);

		if (port_rank > best_rank) {
			best = port;
			best_rank = port_rank;
			*best_fitness = fitness;
		}
	}
	return best;
}

static bool has_device(const struct ibs_port_survey *survey, const char *device)
{
	for (unsigned i = 0; i < survey->count; i++)
		if (!strcmp(survey->ports[i].name.device, device))
			return true;
	return false;
}

static int fail_no_smi_device(const struct ibs_port_survey *survey,
			      const struct ibs_port_name *name,
			      struct ibs_error *err)
{
	char unused[IBS_UMAD_NAME_SIZE];
	unsigned number = 0;

	do
		snprintf(unused, sizeof(unused), "smi%u", number++);
	while (has_device(survey, unused));
	return ibs_fail(err, ENODEV,
			"%s:%d is a multi-plane port with no SMI device, so it "
			"cannot send subnet management packets: run \"rdma dev "
			"add %s type SMI parent %s\" as root, and again after "
			"each boot or driver restart",
			name->device, name->port, unused, name->device);
}

static int fail_unfit(const struct ibs_port_survey *survey,
		      const struct ibs_port_name *name, enum fitness fitness,
		      struct ibs_error *err)
{
	if (fitness == NO_SMI_DEVICE)
		return fail_no_smi_device(survey, name, err);
	if (fitness == BRIDGE)
		return ibs_fail(err, ENODEV,
				"no InfiniBand port but the NVSwitch bridge "
				"(%s), which is not on the cluster's fabric: "
				"sweep from another host, or name the bridge "
				"with the device option",
				name->device);
	if (fitness == NO_SMI &&
	    ibs_port_is_bridge(survey->ports[0].context, name))
		return ibs_fail(err, ENODEV,
				"%s:%d is a port of the NVSwitch bridge that "
				"cannot send subnet management packets: set "
				"the device option to another port",
				name->device, name->port);
	if (fitness == NO_SMI)
		return ibs_fail(err, ENODEV,
				"%s:%d cannot send subnet management packets, "
				"as is usual for a virtual function: sweep "
				"from a physical function",
				name->device, name->port);
	if (fitness == ETHERNET)
		return ibs_fail(err, ENODEV,
				"no InfiniBand port: %s:%d is Ethernet (RoCE); "
				"sweep from an InfiniBand port, or use the "
				"host source",
				name->device, name->port);
	return ibs_fail(err, ENODEV,
			"cannot read the state of %s:%d: look for driver "
			"errors in dmesg",
			name->device, name->port);
}

static int fail_absent(const struct ibs_port_survey *survey, const char *wanted,
		       bool by_guid, struct ibs_error *err)
{
	char list[384] = "", guid[IBS_GUID_TEXT_SIZE];
	size_t used = 0;

	if (!survey->count)
		return ibs_fail(err, ENODEV,
				"no InfiniBand device on this host: load its "
				"driver (modprobe mlx5_ib), or sweep from a "
				"host that is on the fabric");
	for (unsigned i = 0; i < survey->count && used < sizeof(list); i++) {
		const struct ibs_surveyed_port *port = &survey->ports[i];

		used += snprintf(list + used, sizeof(list) - used,
				 by_guid ? "%s%s:%d (%s)" : "%s%s:%d",
				 i ? ", " : "", port->name.device,
				 port->name.port,
				 ibs_text_guid(guid, port->identity.guid));
	}
	return ibs_fail(err, ENODEV,
			"no %s %s on this host: set the device option to one "
			"of %s",
			by_guid ? "port with the GUID" : "device", wanted,
			list);
}

static int fail_gone(const struct ibs_port_survey *survey,
		     const struct ibs_local_port *local, struct ibs_error *err)
{
	char guid[IBS_GUID_TEXT_SIZE];

	return ibs_fail(err, ENODEV, "the local port %s:%d (GUID %s) is gone%s",
			local->gsi.device, local->gsi.port,
			ibs_text_guid(guid, local->guid),
			has_device(survey, local->gsi.device) ?
				", and another card has its name: bring the "
				"first back, or restart ibsweep to choose a "
				"port again" :
				": load its driver (modprobe mlx5_ib), and "
				"look for driver or PCIe errors in dmesg");
}

static void describe(struct ibs_local_port *local,
		     const struct ibs_surveyed_port *port)
{
	local->state = port->state;
	local->lid = port->lid;
	local->sm_lid = port->sm_lid;
	local->pkey_index = port->pkey_index;
	local->full_member = port->full_member;
}

static void take(struct ibs_local_port *local, struct ibs_port_survey *survey,
		 struct ibs_surveyed_port *port)
{
	local->smi = twin(survey, port, true)->name;
	port = twin(survey, port, false);
	local->gsi = port->name;
	local->guid = port->identity.guid;
	local->instance = port->identity.instance;
	describe(local, port);
}

int ibs_local_port_find(const char *wanted, struct ibs_local_port *local,
			struct ibs_error *err)
{
	struct ibs_port_wish wish = { 0 };
	struct ibs_port_survey survey;
	enum fitness fitness;

	if (wanted && ibs_port_wish_parse(wanted, &wish, err))
		return -EINVAL;
	ibs_survey_list(&survey, local->context);

	struct ibs_surveyed_port *port =
		choose(&survey, wanted ? &wish : NULL, &fitness);

	if (!port)
		return fail_absent(&survey, wanted, wish.guid, err);
	if (fitness != FIT)
		return fail_unfit(&survey, &port->name, fitness, err);
	take(local, &survey, port);
	return 0;
}

static int check_firmware(const struct ibs_local_port *local,
			  struct ibs_error *err)
{
	if (!ibs_port_hangs(local->context, &local->gsi))
		return 0;
	if (ibs_should_stop(local->context->hooks))
		return ibs_fail(err, ECANCELED, "stopped");
	return ibs_fail(err, ENODEV,
			"the local port %s:%d does not answer, as its firmware "
			"hangs: look for errors in dmesg, and reset the card",
			local->gsi.device, local->gsi.port);
}

static bool is_in_place(struct ibs_local_port *local)
{
	struct ibs_port_identity gsi, smi;

	if (!ibs_port_identify(local->context, &local->gsi, &gsi) ||
	    gsi.guid != local->guid ||
	    (ibs_local_port_is_split(local) &&
	     (!ibs_port_identify(local->context, &local->smi, &smi) ||
	      smi.guid != gsi.guid)))
		return false;
	local->instance = gsi.instance;
	return true;
}

int ibs_local_port_follow(struct ibs_local_port *local, struct ibs_error *err)
{
	if (is_in_place(local))
		return check_firmware(local, err);

	/* Planes share a GUID, so the number of ours counts too. */
	const struct ibs_port_wish wish = { .name.port = local->smi.port,
					    .guid = local->guid };
	const struct ibs_port_wish any_plane = { .name.port = -1,
						 .guid = local->guid };
	struct ibs_port_survey survey;
	enum fitness fitness;

	ibs_survey_list(&survey, local->context);

	struct ibs_surveyed_port *port = choose(&survey, &wish, &fitness);

	if (!port)
		port = choose(&survey, &any_plane, &fitness);
	if (!port)
		return fail_gone(&survey, local, err);
	if (fitness != FIT)
		return fail_unfit(&survey, &port->name, fitness, err);
	take(local, &survey, port);
	return 0;
}

int ibs_local_port_refresh(struct ibs_local_port *local)
{
	struct ibs_surveyed_port port = { .name = local->gsi,
					  .context = local->context };

	if (!is_in_place(local) || !ibs_survey_read(&port))
		return -ENODEV;
	describe(local, &port);
	return 0;
}
