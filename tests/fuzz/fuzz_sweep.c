/*
 * The whole core on the fake. The input chooses the options, the faults and the
 * pause before each sweep, and the fate of each request and reply. A byte below
 * 0x80 leaves things sound; any other brings a fault, spoils a reply, or
 * changes for good what a device says.
 */
#include <inttypes.h>
#include <string.h>

#include "../fake/fake.h"
#include "../support/model/mad.h"
#include "fuzz.h"
#include "ibsweep.h"

#define MAX_SWEEPS 12
#define MAX_LIES 256
#define VENDOR_CLASS 0x0a
#define VENDOR_DATA 32
#define REGISTER (VENDOR_DATA + 4)
#define DATA_SIZE (MAD_SIZE - VENDOR_DATA)
#define PICK(array) (array)[next() % IBS_ARRAY_SIZE(array)]

/* Two switches with two links between them, and hosts; "own" is the local. */
static const char *const fabric[] = {
	"node switch left 5",
	"node switch right 5",
	"node hca own",
	"node hca boss",
	"node hca roamer",
	"node hca spare",
	"cable own left:1",
	"cable boss right:1",
	"cable roamer right:2",
	"cable left:3 right:3",
	"cable left:4 right:4",
	"sm boss master",
	"save plan",
};

/* expand() fills in the capital letters after a '$'. */
static const char *const faults[] = {
	"route",
	"unlink $P",
	"unlink $N",
	"relink $N",
	"relink $P unrouted",
	"disable $L",
	"hold $L Init",
	"hold $L none",
	"train $L 1 QDR",
	"train $L 4 HDR",
	"design $L 4 FDR10",
	"fec $L $B",
	"cable roamer left:2",
	"cable roamer right:2",
	"cable spare right:2",
	"guid roamer 0x1$B",
	"ports right 4",
	"ports right 5",
	"describe $N name $B",
	"lid $P $B",
	"patch $P $B $B $B",
	"save plan",
	"silence $N",
	"silence $N pma",
	"silence $N lid-smps",
	"revive $N",
	"reboot $N",
	"capabilities $N $W $B",
	"unsupported $N $B",
	"busy $N $B",
	"redirect $N $B",
	"service $N 0.0$B",
	"congestion-control $N $B",
	"sm $P master $B",
	"sm $P standby",
	"sm $P stalled",
	"sm $P none",
	"add $P $C=$W",
	"set $P $C=$W",
	"rate $P $C=$Be6",
	"traffic $L $Be9",
	"loss 0.$B",
	"m-key $B",
	"device gone",
	"device denied",
	"device limited",
	"device back",
	"helper fails",
	"helper crashes",
	"helper hangs",
	"helper works $B",
};

/* A table of their own, so that inputs without --health keep their meaning. */
static const char *const health_faults[] = {
	"module $L transceiver T$B",
	"module $L aoc A$B",
	"module $L copper C$B",
	"module-text $L serial \"\\, =\xff\xc3$B",
	"qsfp $L",
	"unplug $L",
	"replug $L",
	"light $L rx all -$B",
	"light $L tx 1 -$B",
	"bias $L 2 $B",
	"module-heat $L $B",
	"ber $L 1e-4 0 0 1",
	"ber $L $Be-8 $Be-12 $Be-14",
	"bit-errors $L $B $B",
	"clear-phy $L",
	"phy-fec $L $B",
	"down-reason $L $B",
	"trouble $L 1030",
	"heat $N $B",
	"fan $N 2 $B",
	"supply $N 2 failed",
	"supply $N 2 good",
	"uptime $N $B",
	"old-chip $N",
	"shuffle-ports $N",
	"registers $N silent",
	"registers $N busy",
	"registers $N unsupported",
	"registers $N answer",
	"register $N PDDR refused",
	"register $N PLIB silent",
	"register-time $N 0.0$B",
};

static const char *const table_faults[] = {
	"entry $S $P $B", "entry $S $P $O", "top $S $B",
	"sa splits",	  "sa refuses",	    "lanes one",
};

/* What the device at a LID says in place of the truth. */
struct lie {
	uint64_t key;
	bool told[DATA_SIZE];
	uint8_t data[DATA_SIZE];
};

static struct {
	struct fuzz_input input;
	struct ibs_options options;
	uint64_t keys[1 << 8]; /* of requests, by the TID's last byte */
	struct lie lies[MAX_LIES];
	unsigned lie_count;
} run;

static uint8_t next(void)
{
	return fuzz_byte(&run.input);
}

static void expand(char letter, FILE *to)
{
	static const char *const nodes[] = { "left", "right", "own", "boss",
					     "roamer" };
	/* The fault table never takes these cables away. */
	static const char *const links[] = { "left:1", "right:1", "left:3",
					     "right:4" };
	static const char *const ports[] = { "own",	"boss",	   "roamer",
					     "left:1",	"left:3",  "right:1",
					     "right:2", "right:3", "right:4" };
	static const char *const counters[] = {
		"symbol_errors", "link_downs", "rcv_errors", "xmit_discards",
		"vl15_dropped",	 "xmit_wait",  "xmit_data",  "xmit_packets",
	};
	uint64_t byte;

	switch (letter) {
	case 'N':
		fputs(PICK(nodes), to);
		break;
	case 'S':
		fputs(next() % 2 ? "left" : "right", to);
		break;
	case 'O':
		fprintf(to, "%u", next() % 7);
		break;
	case 'L':
		fputs(PICK(links), to);
		break;
	case 'P':
		fputs(PICK(ports), to);
		break;
	case 'C':
		fputs(PICK(counters), to);
		break;
	case 'B':
		fprintf(to, "%u", next());
		break;
	default: /* 'W', a number of any width */
		byte = next();
		fprintf(to, "%" PRIu64, byte << next() % 64);
	}
}

static void bring_fault(void)
{
	bool of_health = run.options.health && next() & 1;
	char line[128];
	FILE *to = fmemopen(line, sizeof(line), "w");

	REQUIRE(to);
	for (const char *at = of_health ? PICK(health_faults) :
			      run.options.routes && next() % 2 ?
					  PICK(table_faults) :
					  PICK(faults);
	     *at; at++) {
		if (*at == '$')
			expand(*++at, to);
		else
			fputc(*at, to);
	}
	fclose(to);
	fake_do("%s", line);
}

static uint64_t *key_of(const uint8_t *mad)
{
	return &run.keys[mad[MAD_TID_LOW + 3]];
}

static unsigned data_start(const uint8_t *mad)
{
	return mad[MAD_CLASS] == VENDOR_CLASS ? VENDOR_DATA : MAD_DATA;
}

/* The register, its page, and its port or fan. */
static uint64_t register_key(const uint8_t *mad)
{
	return get_be(mad + MAD_MODIFIER, 4) << 48 | mad[REGISTER + 7] << 16 |
	       (mad[REGISTER] | mad[REGISTER + 1]) << 8 | VENDOR_CLASS;
}

static int see_request(const struct ibs_route *route, const uint8_t *mad)
{
	unsigned class = mad[MAD_CLASS];
	unsigned port =
		mad[is_smp_class(class) ? MAD_MODIFIER + 3 : MAD_DATA + 1];

	REQUIRE(mad[MAD_METHOD] == METHOD_GET ||
		(run.options.clear_counters && class == CLASS_PMA));
	REQUIRE(class == CLASS_DR || (route->lid && route->lid <= IBS_MAX_LID));
	REQUIRE(class != VENDOR_CLASS || run.options.health);
	*key_of(mad) = (uint64_t)route->lid << 32 |
		       (class == VENDOR_CLASS ?
				register_key(mad) :
				mad_attribute(mad) << 16 | port << 8 | class);
	return run.input.size && *run.input.data == 0xff && next() ? -EIO : 0;
}

static struct lie *find_lie(uint64_t key)
{
	for (unsigned i = 0; i < run.lie_count; i++)
		if (run.lies[i].key == key)
			return &run.lies[i];
	return NULL;
}

static void add_lie(uint64_t key, unsigned at, unsigned count)
{
	struct lie *lie = find_lie(key);

	if (!lie && run.lie_count == MAX_LIES)
		return;
	if (!lie) {
		lie = &run.lies[run.lie_count++];
		*lie = (struct lie){ key };
	}
	for (; count && at < DATA_SIZE; count--, at++) {
		lie->told[at] = true;
		lie->data[at] = next();
	}
}

static int spoil(unsigned how, struct ibs_datagram *datagram, uint64_t key)
{
	uint8_t *mad = datagram->mad;
	unsigned size =
		is_smp_class(mad[MAD_CLASS]) ? 64 : MAD_SIZE - data_start(mad);
	unsigned at = how ? next() % size : 0;

	switch (how) {
	case 0:
		bring_fault(); /* in the middle of a sweep */
		break;
	case 1:
		datagram->expired = true;
		break;
	case 2:
		datagram->length = (int)at;
		break;
	case 3:
		mad[MAD_STATUS + 1] = (uint8_t)at;
		break;
	case 4:
		/* A TID that is not ours: the request itself is lost. */
		mad[MAD_TID_LOW] ^= 0x80;
		mad[at % IBS_MAD_HEADER_SIZE] ^= at % 24 / 4 == 3 ? 0 : next();
		break;
	case 5:
		fake_wait_ns(at * IBS_NS_PER_MS);
		return at ? 0 : -ENODEV;
	default:
		add_lie(key, at, how - 5);
	}
	return 0;
}

static int see_reply(struct ibs_datagram *datagram)
{
	uint64_t key = *key_of(datagram->mad);
	unsigned start = data_start(datagram->mad);
	uint8_t choice = next();
	int rc = choice & 0x80 ? spoil(choice >> 3 & 15, datagram, key) : 0;
	const struct lie *lie = find_lie(key);

	for (unsigned at = 0; lie && start + at < MAD_SIZE; at++)
		if (lie->told[at])
			datagram->mad[start + at] = lie->data[at];
	/* Later requests overtake each other. */
	world->latency_ns = UINT64_C(50000) * (choice & 7);
	return rc;
}

static int check_record(void *context, const struct ibs_record *record)
{
	for (unsigned i = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type == IBS_REAL &&
		    (!strcmp(value->field->unit, "0 to 1") ||
		     (record->def->of_health &&
		      !strcmp(value->field->unit, "ratio"))))
			REQUIRE(value->real >= 0 && value->real <= 1);
	}
	return fuzz_check_record(context, record);
}

/* Routes round a ring of five form a cycle, whose lanes are then asked for. */
static void add_tables(void)
{
	for (int i = 0; i < 5; i++)
		fake_do("node switch ring%d 4", i);
	for (int i = 0; i < 5; i++) {
		fake_do("node hca guest%d", i);
		fake_do("cable guest%d ring%d:1", i, i);
		fake_do("cable ring%d:2 ring%d:3", i, (i + 1) % 5);
	}
	fake_do("cable left:5 ring0:4");
	fake_do("tables");
	run.options.routes = true;
	run.options.init_grace_s = run.options.rediscover_min_s = 0;
}

static void set_up_background(uint8_t flags)
{
	struct ibs_options *options = &run.options;

	options->health = true;
	options->detail = (flags & 3) % 3;
	options->health_period_s = flags & 4 ? 300 : 1;
	options->ber_window_s = 3 * options->health_period_s;
	if (flags & 8)
		REQUIRE(!ibs_options_set(options, "state-dir", "state", NULL));
	fake_do("module left:3 transceiver");
	fake_do("module right:3 transceiver");
	fake_do("module right:1 aoc");
	if (flags & 16)
		fake_do("twin left:3 left:4");
	if (flags >> 5 == 1)
		add_tables();
}

static void set_up(uint8_t flags)
{
	/* With XDR, the core sends its SMPs by directed route. */
	static const char *const speeds[] = { "QDR", "HDR", "NDR", "XDR" };
	struct ibs_options *options = &run.options;

	fake_begin();
	fake_taps.request = see_request;
	fake_taps.reply = see_reply;
	fake_do("speed %s", speeds[flags >> 6]);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(fabric); i++)
		fake_do("%s", fabric[i]);

	REQUIRE(!ibs_options_init(options, NULL));
	options->source = IBS_SOURCE_FABRIC;
	options->detail = (flags & 3) % 3;
	options->clear_counters = flags & 4;
	options->window = flags & 8 ? 1 : 64;
	options->sweep_timeout_s = flags & 16 ? 0.1 : 5;
	options->detail_sweeps = 2;
	options->port_interval_s = (flags ^ flags >> 3) & 1 ? 3 : 0;
	if (flags & 32)
		REQUIRE(!ibs_options_set(options, "expected-topology", "plan",
					 NULL));
	if ((flags & 3) == 3)
		set_up_background(next());
}

/* Whatever the devices said, what was saved of it must load again. */
static void check_log(void *context, enum ibs_log_level level, const char *line)
{
	fuzz_hooks.log(context, level, line);
	REQUIRE(!strstr(line, "without the state"));
}

static struct ibs *open_core(void)
{
	static const struct ibs_hooks hooks = { .log = check_log };
	struct ibs_error err;
	struct ibs *ibs;

	REQUIRE(!ibs_open(&ibs, &run.options, &hooks, &fake_backend, &err));
	return ibs;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ibs_error err;

	run.input = (struct fuzz_input){ data, size };
	run.lie_count = 0;
	set_up(next());

	struct ibs *ibs = open_core();

	for (int sweep = 0; sweep < MAX_SWEEPS && run.input.size; sweep++) {
		uint8_t choice;

		while ((choice = next()) & 0x80)
			bring_fault();
		if (run.options.state_dir && choice & 0x40) {
			ibs_close(ibs);
			fake_wait_ns(60 * IBS_NS_PER_S);
			ibs = open_core();
		}
		fake_wait_ns(IBS_NS_PER_S << choice % 21);
		REQUIRE(ibs_sweep(ibs, &err) != -ECANCELED);
		REQUIRE(!ibs_walk(ibs, check_record, NULL));
	}
	/* The model counts a Get that clears a register as one too. */
	REQUIRE(run.options.clear_counters || !world->stats.sets);
	REQUIRE(world->stats.peak_mads <= (unsigned)run.options.window);
	REQUIRE(world->stats.peak_smps <= (unsigned)run.options.smp_window);
	ibs_close(ibs);
	ibs_options_release(&run.options);
	fake_end();
	return 0;
}
