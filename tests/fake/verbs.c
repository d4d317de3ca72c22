/*
 * The lines that change the fake. In the table at the end, PORT is NODE:NUMBER,
 * or NODE for its first port; PLACE is such a port, or NODE for all of them.
 */
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

char *fake_rest;

/* Building */

static void do_speed(void)
{
	fake->speed = fake_speed(word());
}

static void do_tree(void)
{
	unsigned hosts = integer_of(word());

	fake_build_tree(hosts, integer_of(word()));
	fake_route();
}

static void do_load(void)
{
	fake_load(word());
	fake_route();
}

static void do_node(void)
{
	unsigned type = CHOICE(word(), "switch", "hca", "router", "sharp");
	const char *name = word();
	struct fake_node *node =
		fake_add_node(type, name, integer_of(optional("1")));

	if (type == IBS_SHARP)
		node->device_id = 0xcf09;
}

static void do_planes(void)
{
	fake_node(word())->planes = true;
}

static void do_device_id(void)
{
	struct fake_node *node = fake_node(word());

	node->device_id = (uint16_t)integer_of(word());
}

static void do_guid(void)
{
	struct fake_node *node = fake_node(word());

	node->guid = node->model->guid = node->system_guid = integer_of(word());
}

static void do_ports(void)
{
	struct fake_node *node = fake_node(word());

	node->port_count = integer_of(word());
	if (node->port_count > node->model->port_count)
		fake_die("%s was built with fewer ports", node->name);
}

static void do_system(void)
{
	struct fake_node *node = fake_node(word());

	node->system_guid = fake_node(word())->system_guid;
}

static void do_describe(void)
{
	struct node *node = fake_node(word())->model;

	memset(node->description, 0, sizeof(node->description));
	memcpy(node->description, fake_rest,
	       strnlen(fake_rest, sizeof(node->description)));
}

/* Cables and addresses */

static void route_unless_told(void)
{
	if (CHOICE(optional("routed"), "unrouted", "routed"))
		fake_route();
}

static void do_cable(void)
{
	struct fake_port *port = fake_port(word());

	fake_cable(port, fake_port(word()));
	route_unless_told();
}

static void pull(struct fake_port *port, bool out)
{
	if (!port->peer || port->pulled == out)
		return;
	for (int i = 0; i < 2; i++, port = port->peer) {
		port->pulled = out;
		port->disabled = false;
		port->state = IBS_STATE_INIT;
		fake_counter(port, "link_downs")->base += out;
		fake_link_changed(port);
	}
}

static void pull_place(const char *place, bool out)
{
	struct fake_node *node = fake_node(place);

	for (unsigned n = 1; n <= node->port_count; n++)
		if (!strchr(place, ':') || &node->ports[n] == fake_port(place))
			pull(&node->ports[n], out);
}

static void do_unlink(void)
{
	pull_place(word(), true);
}

static void do_relink(void)
{
	pull_place(word(), false);
	route_unless_told();
}

static void do_disable(void)
{
	struct fake_port *port = fake_port(word());

	pull(port, true);
	port->disabled = true;
	fake_link_changed(port);
}

static void do_hold(void)
{
	static const uint8_t states[] = { 0, IBS_STATE_INIT, IBS_STATE_ARMED };
	struct fake_port *port = fake_port(word());

	port->held_state = port->peer->held_state =
		states[CHOICE(word(), "none", "Init", "Armed")];
}

static void set_mode(bool by_design)
{
	struct fake_port *port = fake_port(word());
	struct fake_mode mode = { .width = integer_of(word()) };
	unsigned fdr10 = fake_speed("FDR10");

	mode.speed = fake_speed(word());
	for (int i = 0; i < 2; i++, port = port->peer) {
		struct port *model = fake_model_port(port);

		port->mode = mode;
		if (by_design)
			port->best = mode;
		fake_link_changed(port);
		model->fdr10_active = mode.speed == fdr10;
		model->fdr10_enabled = port->best.speed == fdr10 ||
				       port->best.speed == fdr10 + 1;
	}
}

static void do_design(void)
{
	set_mode(true);
}

static void do_train(void)
{
	set_mode(false);
}

static void do_fec(void)
{
	struct fake_port *port = fake_port(word());

	fake_model_port(port)->fec_mode =
		fake_model_port(port->peer)->fec_mode =
			(uint16_t)integer_of(word());
}

static void do_lid(void)
{
	struct fake_port *port = fake_addressed(fake_port(word()));

	port->lid = (uint16_t)integer_of(word());
}

static void do_copy_lid(void)
{
	struct fake_port *port = fake_addressed(fake_port(word()));

	port->lid = fake_addressed(fake_port(word()))->lid;
}

static void do_patch(void)
{
	struct port *port = fake_model_port(fake_port(word()));
	uint64_t byte = integer_of(word()) % SMP_DATA_SIZE;

	port->mask[byte] = (uint8_t)integer_of(word());
	port->bits[byte] = (uint8_t)integer_of(word()) & port->mask[byte];
}

/* Devices */

static void do_silence(void)
{
	static const uint8_t ways[] = { DEAF_TO_PMA | DEAF_TO_SMP, DEAF_TO_PMA,
					DEAF_TO_SMP, DEAF_TO_LIDS,
					DEAF_TO_LID_SMPS };
	struct node *node = fake_node(word())->model;

	node->deaf = ways[CHOICE(optional("all"), "all", "pma", "smp", "lids",
				 "lid-smps")];
}

static void do_revive(void)
{
	fake_node(word())->model->deaf = 0;
}

static void do_reboot(void)
{
	struct fake_node *node = fake_node(word());

	fake_zero_counters(node);
	fake_restart_hardware(node);
}

static void do_capabilities(void)
{
	struct node *node = fake_node(word())->model;

	node->capabilities = integer_of(word());
	node->capabilities2 = integer_of(word());
}

static void do_dead_wide(void)
{
	struct node *node = fake_node(word())->model;
	const char *name;

	for (node->dead_wide = 0; (name = optional(NULL));)
		node->dead_wide |= 1U << fake_counter_index(name) % C_DATA;
}

static void do_option_mask(void)
{
	struct node *node = fake_node(word())->model;

	node->option_mask = integer_of(word());
}

static void do_response_time(void)
{
	struct node *node = fake_node(word())->model;

	node->smp_time = (uint8_t)integer_of(word());
	node->pma_time = (uint8_t)integer_of(optional("0"));
}

static void do_connectx7(void)
{
	const char *name = word();

	fake_do("device-id %s 0x1021", name);
	fake_do("capabilities %s 0x5a00 0x2", name);
	fake_do("dead-wide %s symbol_errors link_downs", name);
	fake_do("option-mask %s 0x01a6000010cc33c0", name);
	fake_do("response-time %s 16", name);
	fake_node(name)->model->separate_clears = true;
}

static void do_unsupported(void)
{
	const char *place = word(), *id;
	uint64_t *bits =
		strchr(place, ':') ?
			&fake_model_port(fake_port(place))->unsupported :
			&fake_node(place)->model->unsupported;

	for (*bits = 0; (id = optional(NULL));)
		*bits |= UINT64_C(1) << integer_of(id) % 64;
}

static void do_busy(void)
{
	struct node *node = fake_node(word())->model;

	node->busy_replies = integer_of(word());
}

static void do_redirect(void)
{
	struct node *node = fake_node(word())->model;

	node->redirect_qp = integer_of(word());
}

static void do_service(void)
{
	const char *name = word();
	uint64_t *time_ns = strcmp(name, "all") != 0 ?
				    &fake_node(name)->model->service_ns :
				    &world->service_ns;

	*time_ns = (uint64_t)ibs_ns(real_of(word()));
}

static void do_congestion_control(void)
{
	struct node *node = fake_node(word())->model;

	node->cc_threshold = (uint8_t)integer_of(word());
}

static void do_sm(void)
{
	enum {
		MASTER = 3,
		NONE,
		STALLED
	};
	struct fake_port *port = fake_addressed(fake_port(word()));
	struct node *node = port->node->model;
	unsigned state = CHOICE(word(), "inactive", "discovering", "standby",
				"master", "none", "stalled");

	node->is_sm = state != NONE;
	node->sm_stalled = state == STALLED;
	node->sm_state = (uint8_t)IBS_MIN(state, MASTER);
	node->sm_priority = (uint8_t)integer_of(optional("0"));
	if (node->is_sm && node->sm_state == MASTER)
		fake->sm_lid = port->lid;
}

/* Counters */

static void change_counters(void (*change)(struct counter *, const char *))
{
	struct fake_port *port = fake_port(word());
	const char *name;

	while ((name = strtok_r(NULL, " =", &fake_rest)))
		change(fake_counter(port, name), word());
}

static void set_value(struct counter *counter, const char *value)
{
	counter->base = integer_of(value);
	counter->cleared = counter->wide_offset = 0;
}

static void set_wide_value(struct counter *counter, const char *value)
{
	counter->wide_offset =
		integer_of(value) - (counter->base - counter->cleared);
}

static void add_value(struct counter *counter, const char *value)
{
	counter->base += integer_of(value);
}

static void set_rate(struct counter *counter, const char *value)
{
	counter->per_second = real_of(value);
}

static void do_set(void)
{
	change_counters(set_value);
}

static void do_set_wide(void)
{
	change_counters(set_wide_value);
}

static void do_clear(void)
{
	struct port *port = fake_model_port(fake_port(word()));
	unsigned widths = NARROW + CHOICE(word(), "narrow", "wide", "both");
	const char *name;

	while ((name = optional(NULL)))
		counter_clear(port, fake_counter_index(name), widths);
}

static void do_add(void)
{
	change_counters(add_value);
}

static void do_rate(void)
{
	change_counters(set_rate);
}

static void do_traffic(void)
{
	struct fake_port *port = fake_port(word());

	fake_send(port, real_of(word()));
}

static void do_flow(void)
{
	struct fake_flow *flow = &fake_port(word())->flow;

	flow->sends = real_of(word());
	flow->waits = real_of(word());
	fake->has_flows = true;
}

/* The way there, and this host */

static void do_loss(void)
{
	world->loss = real_of(word());
}

static void do_seed(void)
{
	fake->seed = integer_of(word());
}

static void do_m_key(void)
{
	world->m_key = integer_of(word());
}

static void do_device(void)
{
	unsigned state =
		CHOICE(word(), "back", "gone", "denied", "limited", "renamed");

	fake->device_gone = state == 1;
	fake->device_denied = state == 2;
	fake->limited_member = state == 3;
	fake->device_renamed |= state == 4;
	world->device_generation += fake->device_gone;
}

static void do_helper(void)
{
	fake->helper = CHOICE(word(), "works", "fails", "crashes", "hangs");
	fake->discovery_ns = ibs_ns(real_of(optional("0.01")));
}

static void do_wait(void)
{
	fake_wait_ns(ibs_ns(real_of(word())));
}

static void do_tick(void)
{
	fake->tick_ns = ibs_ns(real_of(word()));
}

static void write_rest(const char *path)
{
	for (char *at = fake_rest; (at = strchr(at, '|'));)
		*at = '\n';
	fake_write(path, fake_rest);
}

static void do_file(void)
{
	write_rest(word());
}

static void do_save(void)
{
	const char *path = word();
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		die("out of memory");
	fake_save(stream, CHOICE(optional("found"), "found", "design"));
	fclose(stream);
	fake_write(path, text);
	free(text);
}

static void do_remove(void)
{
	fake_remove(word());
}

static void do_card(void)
{
	const char *name = word();

	fake_add_card(name, integer_of(optional("1")));
}

static void do_plug(void)
{
	const char *name = word();

	fake_plug_card(name, word());
}

static void do_rename_card(void)
{
	const char *name = word();

	fake_rename_card(name, word());
}

static void do_hang(void)
{
	if (fake->hung_count == IBS_ARRAY_SIZE(fake->hung))
		fake_die("too many hung cards");

	struct fake_hung_card *card = &fake->hung[fake->hung_count++];

	snprintf(card->name, sizeof(card->name), "%s", word());
	card->being_read = false;
}

static void do_resume(void)
{
	const char *name = word();

	for (unsigned i = 0; i < fake->hung_count; i++)
		if (!strcmp(fake->hung[i].name, name))
			fake->hung[i] = fake->hung[--fake->hung_count];
}

static void do_sysfs(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), FAKE_DEVICES "/%s", word());
	if (*fake_rest)
		write_rest(path);
	else
		fake_remove(path);
}

static const struct fake_verb verbs[] = {
	/* Of the nodes that follow; at first HDR. */
	{ "speed NAME", do_speed },
	/* node0001 and so on, leaf01, spine01. The first HCA is ours. */
	{ "tree HOSTS RADIX", do_tree },
	{ "load TOPOLOGY-FILE", do_load },
	{ "node switch|hca|router|sharp NAME [PORTS]", do_node },
	/* Its ports share a GUID and a LID. */
	{ "planes NODE", do_planes },
	{ "device-id NODE ID", do_device_id },
	{ "guid NODE GUID", do_guid },
	/* Hides its last ports, which must have no cable. */
	{ "ports NODE COUNT", do_ports },
	/* Gives it the system image GUID of the other. */
	{ "system NODE NODE", do_system },
	{ "describe NODE TEXT...", do_describe },

	/* A link stays in Init, and a new LID has no route, until "route". */
	{ "route", fake_route },
	{ "cable PORT PORT [unrouted]", do_cable },
	{ "unlink PLACE", do_unlink },
	{ "relink PLACE [unrouted]", do_relink },
	{ "disable PORT", do_disable },
	{ "hold PORT Init|Armed|none", do_hold },
	/* The best that both ends enable; and what they have trained to. */
	{ "design PORT LANES SPEED", do_design },
	{ "train PORT LANES SPEED", do_train },
	{ "fec PORT MODE", do_fec },
	{ "lid PORT LID", do_lid },
	/* Gives it the LID of the other. */
	{ "copy-lid PORT PORT", do_copy_lid },
	{ "reassign-lids", fake_reassign_lids },
	/* Forces bits of PortInfo; a mask of 0 ends it. */
	{ "patch PORT BYTE MASK BITS", do_patch },

	{ "silence NODE [pma|smp|lids|lid-smps]", do_silence },
	{ "revive NODE", do_revive },
	/* Only restarts its counters and its uptime. */
	{ "reboot NODE", do_reboot },
	{ "capabilities NODE MASK MASK2", do_capabilities },
	/* These error counters read 0 in PortCountersExtended. */
	{ "dead-wide NODE [COUNTER...]", do_dead_wide },
	{ "option-mask NODE MASK", do_option_mask },
	/* What it states, as 4.096 us * 2^n; "service" is what it takes. */
	{ "response-time NODE SMP [PMA]", do_response_time },
	/* All of those, as a capture of firmware 28.40 shows them. */
	{ "connectx7 NODE", do_connectx7 },
	{ "unsupported PLACE [ATTRIBUTE...]", do_unsupported },
	{ "busy NODE REPLIES", do_busy },
	{ "redirect NODE QP", do_redirect },
	{ "service NODE|all SECONDS", do_service },
	{ "congestion-control NODE THRESHOLD", do_congestion_control },
	{ "sm PORT master|standby|discovering|inactive|stalled|none [PRIORITY]",
	  do_sm },

	{ "set PORT COUNTER=VALUE...", do_set },
	/* Only the 64-bit register, which counts on from there and wraps. */
	{ "set-wide PORT COUNTER=VALUE...", do_set_wide },
	{ "clear PORT narrow|wide|both COUNTER...", do_clear },
	{ "add PORT COUNTER=AMOUNT...", do_add },
	{ "rate PORT COUNTER=PER-SECOND...", do_rate },
	{ "traffic PORT BITS-PER-SECOND", do_traffic },
	/* Shares of the time, at the rate that its link has while active. */
	{ "flow PORT SENDS WAITS", do_flow },

	/* Of each attempt at a request. */
	{ "loss SHARE", do_loss },
	{ "seed NUMBER", do_seed },
	{ "m-key KEY", do_m_key },
	{ "device gone|denied|limited|renamed|back", do_device },
	{ "helper works|fails|crashes|hangs [SECONDS]", do_helper },
	{ "wait SECONDS", do_wait },
	/* Passes at each look at the clock, so that files take time. */
	{ "tick SECONDS", do_tick },

	/* In TEXT, '|' ends a line. */
	{ "file PATH TEXT...", do_file },
	/* The design has pulled cables too, and each at its best. */
	{ "save TOPOLOGY-FILE [design]", do_save },
	{ "remove PATH", do_remove },
	/* For --sysfs-root sys. Without TEXT, "sysfs" removes. */
	{ "card DEVICE [PORTS]", do_card },
	/* Gives it a PCI path, from the root port down, with sound links. */
	{ "plug DEVICE ADDRESS/...", do_plug },
	{ "rename-card DEVICE NAME", do_rename_card },
	{ "sysfs DEVICE/PATH [TEXT...]", do_sysfs },
	/* Its firmware: no read of its files returns. */
	{ "hang DEVICE", do_hang },
	{ "resume DEVICE", do_resume },
	{ NULL, NULL },
};

static const struct fake_verb *find_verb(const struct fake_verb *verb,
					 const char *name)
{
	for (; name && verb->usage; verb++)
		if (strcspn(verb->usage, " ") == strlen(name) &&
		    !strncmp(verb->usage, name, strlen(name)))
			return verb;
	return NULL;
}

void fake_do(const char *format, ...)
{
	char line[1024], *outer_rest = fake_rest;
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);

	const char *name = strtok_r(line, " ", &fake_rest);
	const struct fake_verb *verb = find_verb(verbs, name);

	if (!verb)
		verb = find_verb(fake_hardware_verbs, name);
	if (!verb)
		verb = find_verb(fake_table_verbs, name);
	if (!verb)
		fake_die("no verb in \"%s\"", line);
	verb->run();
	if (*fake_rest && !strstr(verb->usage, "TEXT"))
		fake_die("\"%s\" is too much for %s", fake_rest, verb->usage);
	fake->reach_known = false;
	fake_flows_update();
	fake_rest = outer_rest;
}
