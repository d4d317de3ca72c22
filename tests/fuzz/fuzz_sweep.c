/*
 * The whole core, with the input standing in for the fabric, the helper and the
 * clock. A byte below 0x80 lets a request have its sound reply; any other
 * spoils the reply, or changes for good what the device says.
 */
#include <infiniband/mad.h>
#include <string.h>
#include <time.h>

#include "fuzz.h"
#include "ibsweep.h"
#include "source/discovery/helper.h"
#include "source/files/topology_file.h"
#include "source/mad/pma.h"
#include "source/mad/smp.h"
#include "source/mad/transport.h"

#define MAX_SWEEPS 12
#define MAX_ATTRIBUTES 256
#define DATA_SIZE (IBS_MAD_SIZE - IBS_MAD_DATA_OFFSET)
#define LOCAL_LID 5

/* The link has the core call these in place of the real functions. */
#define WRAP(type, name, ...)            \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

static struct {
	struct fuzz_input input;
	struct ibs_options options;
	int64_t now_ns;
	unsigned changes, silent_lids;

	struct pending {
		uint8_t mad[IBS_MAD_SIZE];
		unsigned lid;
		bool smp;
	} pending[128], answer;
	unsigned pending_count;

	struct attribute {
		uint64_t key;
		uint8_t data[DATA_SIZE];
	} attributes[MAX_ATTRIBUTES];
	unsigned attribute_count;
} world;

static uint8_t next(void)
{
	return fuzz_byte(&world.input);
}

static void describe(uint8_t *data, bool smp, unsigned lid, unsigned id)
{
	if (!smp && id == IBS_CLASS_PORT_INFO) {
		mad_set_field(data, 0, IB_CPI_CAPMASK_F, 0x5300);
		mad_set_field(data, 0, IB_CPI_CAPMASK2_F, lid & 2);
	} else if (smp && id == IBS_NODE_INFO) {
		mad_set_field64(data, 0, IB_NODE_GUID_F, 0x10 * lid);
		mad_set_field64(data, 0, IB_NODE_PORT_GUID_F, 0x10 * lid);
		mad_set_field(data, 0, IB_NODE_LOCAL_PORT_F, 1);
	} else if (smp && id == IBS_PORT_INFO) {
		mad_set_field(data, 0, IB_PORT_LID_F, lid);
		mad_set_field(data, 0, IB_PORT_SMLID_F, 4);
		mad_set_field(data, 0, IB_PORT_CAPMASK_F,
			      lid == 4 ? IBS_CAP_IS_SM : 0);
		mad_set_field(data, 0, IB_PORT_STATE_F, IBS_STATE_ACTIVE);
		mad_set_field(data, 0, IB_PORT_PHYS_STATE_F, IBS_PHYS_LINK_UP);
		mad_set_field(data, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, 2);
		mad_set_field(data, 0, IB_PORT_LINK_SPEED_ACTIVE_F, 4);
	} else if (smp && id == IBS_SM_INFO) {
		mad_set_field64(data, 0, IB_SMINFO_GUID_F, 0x10 * lid);
		mad_set_field(data, 0, IB_SMINFO_STATE_F, IBS_SM_MASTER);
	}
}

/* What the device at a request's LID holds for it. */
static uint8_t *attribute_for(struct pending *request)
{
	unsigned id = mad_get_field(request->mad, 0, IB_MAD_ATTRID_F);
	unsigned port = request->mad[request->smp ? 23 : 65];
	uint64_t key = (uint64_t)request->lid << 32 | id << 16 | port << 8 |
		       (request->smp ? 0 : request->mad[1]);
	unsigned at = 0;

	while (at < world.attribute_count && world.attributes[at].key != key)
		at++;
	if (at == MAX_ATTRIBUTES)
		return world.attributes[0].data;
	if (at == world.attribute_count) {
		world.attributes[world.attribute_count++] =
			(struct attribute){ key };
		describe(world.attributes[at].data, request->smp, request->lid,
			 id);
	}
	return world.attributes[at].data;
}

static int send_mad(struct ibs_transport *self, enum ibs_mad_class mad_class,
		    const struct ibs_route *route, const uint8_t *mad,
		    int timeout_ms, int retries)
{
	bool smp = ibs_class_is_smp(mad_class);
	int smps = smp;

	REQUIRE(self && timeout_ms > 0 && retries >= 0);
	REQUIRE(mad[3] == IB_MAD_METHOD_GET ||
		(world.options.clear_counters && mad_class == IBS_CLASS_PERF));
	REQUIRE(mad_class == IBS_CLASS_DIRECTED ||
		(route->lid && route->lid <= IBS_MAX_LID));
	for (unsigned i = 0; i < world.pending_count; i++)
		smps += world.pending[i].smp;
	REQUIRE(smps <= world.options.smp_window);
	REQUIRE(world.pending_count < (unsigned)world.options.window);
	if (world.input.size && *world.input.data == 0xff && next())
		return -EIO;

	struct pending *request = &world.pending[world.pending_count++];

	memcpy(request->mad, mad, IBS_MAD_SIZE);
	request->lid = mad_class == IBS_CLASS_DIRECTED ? LOCAL_LID : route->lid;
	request->smp = smp;
	return 0;
}

static int spoil(unsigned how, struct ibs_datagram *datagram, uint8_t *held)
{
	uint8_t *mad = datagram->mad;
	unsigned at = next() % (world.answer.smp ? 64 : DATA_SIZE);

	switch (how) {
	case 0:
		world.silent_lids ^= IBS_BIT(at % 8);
		break;
	case 1:
		datagram->expired = true;
		break;
	case 2:
		datagram->length = (int)at;
		break;
	case 3:
		mad[5] = (uint8_t)at; /* the status */
		break;
	case 4:
		/* A TID that is not ours: the request itself is lost. */
		mad[12] ^= 0x80;
		mad[at % IBS_MAD_HEADER_SIZE] ^= at % 24 / 4 == 3 ? 0 : next();
		break;
	case 5:
		world.now_ns += at * IBS_NS_PER_MS;
		return at ? 0 : -ENODEV;
	default:
		for (unsigned n = how - 5; n && at < DATA_SIZE; n--)
			held[at++] = next();
	}
	return 0;
}

static int receive_mad(struct ibs_transport *self,
		       struct ibs_datagram *datagram, int wait_ms)
{
	struct pending *answer = &world.answer;

	REQUIRE(self && wait_ms >= 0);
	if (!world.pending_count) {
		world.now_ns += wait_ms * IBS_NS_PER_MS;
		return -EAGAIN;
	}

	uint8_t choice = next();
	unsigned which = choice % world.pending_count;

	*answer = world.pending[which];
	world.pending[which] = world.pending[--world.pending_count];
	answer->mad[3] = IB_MAD_METHOD_GET_RESPONSE;
	*datagram = (struct ibs_datagram){ answer->mad, IBS_MAD_SIZE,
					   world.silent_lids &
						   IBS_BIT(answer->lid % 8) };

	uint8_t *held = attribute_for(answer);
	int rc = choice & 0x80 ? spoil(choice >> 3 & 15, datagram, held) : 0;

	memcpy(answer->mad + IBS_MAD_DATA_OFFSET, held, DATA_SIZE);
	return rc;
}

static void close_transport(struct ibs_transport *self)
{
	world.pending_count = 0;
	free(self);
}

WRAP(int, ibs_umad_open, const struct ibs_local_port *local,
     struct ibs_transport **transport, struct ibs_error *err)
{
	*transport = malloc(sizeof(**transport));
	REQUIRE(*transport && local && err);
	**transport = (struct ibs_transport){ send_mad, receive_mad,
					      close_transport };
	return 0;
}

WRAP(int, ibs_local_port_find, const char *wanted, struct ibs_local_port *local,
     struct ibs_error *err)
{
	(void)wanted;
	(void)err;
	*local = (struct ibs_local_port){ .state = IBS_STATE_ACTIVE,
					  .lid = LOCAL_LID,
					  .full_member = true };
	return 0;
}

WRAP(int, ibs_local_port_refresh, struct ibs_local_port *local)
{
	REQUIRE(local);
	return 0;
}

WRAP(int, ibs_helper_start, struct ibs_helper *helper,
     const struct ibs_options *options, const struct ibs_port_name *port,
     struct ibs_error *err)
{
	REQUIRE(options && port && err);
	helper->active = true;
	helper->started_ns = world.now_ns;
	return 0;
}

WRAP(int, ibs_helper_collect, struct ibs_helper *helper,
     struct ibs_graph **graph, int64_t *took_ns, struct ibs_error *err)
{
	uint8_t choice = next();

	helper->active = false;
	*took_ns = IBS_NS_PER_MS;
	if (choice == 0xff)
		return ibs_fail(err, EIO, "the helper failed");
	if (choice & 0x80)
		world.changes = next();
	*graph = fuzz_fabric(world.changes);
	return 0;
}

WRAP(void, ibs_helper_stop, struct ibs_helper *helper)
{
	helper->active = false;
}

WRAP(int, ibs_topology_load, const char *path, struct ibs_graph **graph,
     struct ibs_error *err)
{
	REQUIRE(path && err);
	*graph = fuzz_fabric(next());
	return 0;
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now)
{
	(void)clock;
	world.now_ns += 1000;
	*now = (struct timespec){ world.now_ns / IBS_NS_PER_S,
				  world.now_ns % IBS_NS_PER_S };
	return 0;
}

static int check_record(void *context, const struct ibs_record *record)
{
	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type == IBS_REAL &&
		    !strcmp(value->field->unit, "0 to 1"))
			REQUIRE(value->real >= 0 && value->real <= 1);
	}
	return fuzz_check_record(context, record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ibs_options *options = &world.options;
	struct ibs_error err;
	struct ibs *ibs;

	world.input = (struct fuzz_input){ data, size };
	world.now_ns = 1000 * IBS_NS_PER_S;
	world.changes = world.silent_lids = world.attribute_count = 0;

	uint8_t flags = next();

	REQUIRE(!ibs_options_init(options, NULL));
	options->source = IBS_SOURCE_FABRIC;
	options->detail = (flags & 3) % 3;
	options->clear_counters = flags & 4;
	options->window = flags & 8 ? 1 : 64;
	options->sweep_timeout_s = flags & 16 ? 0.1 : 5;
	options->detail_sweeps = 2;
	if (flags & 32)
		REQUIRE(!ibs_options_set(options, "expected-topology",
					 "expected", NULL));
	REQUIRE(!ibs_open(&ibs, options, &fuzz_hooks, &err));
	for (int sweep = 0; sweep < MAX_SWEEPS && world.input.size; sweep++) {
		world.now_ns += IBS_NS_PER_S << next() % 21;
		REQUIRE(ibs_sweep(ibs, &err) != -ECANCELED);
		REQUIRE(!ibs_walk(ibs, check_record, NULL));
	}
	ibs_close(ibs);
	ibs_options_release(options);
	return 0;
}
