/* The lines that change what NVIDIA's registers say. See verbs.c. */
#include "words.h"

static struct phy *next_phy(void)
{
	return fake_phy(fake_port(word()));
}

static struct module *next_module(void)
{
	return fake_module(fake_port(word()));
}

static struct chassis *next_chassis(void)
{
	return &fake_node(word())->model->chassis;
}

static unsigned number_of(const char *text, unsigned least, unsigned most)
{
	uint64_t number = integer_of(text);

	if (number < least || number > most)
		fake_die("%s is not from %u to %u", text, least, most);
	return (unsigned)number;
}

/* Modules */

static void do_module(void)
{
	struct fake_port *port = fake_port(word());
	unsigned kind =
		MODULE_COPPER +
		CHOICE(word(), "copper", "active-copper", "aoc", "transceiver");

	fake_fit_module(port, kind, optional(NULL));
}

static void do_module_text(void)
{
	struct module *module = next_module();
	char *fields[] = { module->vendor, module->part, module->serial };
	char *field = fields[CHOICE(word(), "vendor", "part", "serial")];

	fake_put_text(field, sizeof(module->vendor), fake_rest);
}

static void do_qsfp(void)
{
	next_module()->is_qsfp = true;
}

static void do_twin(void)
{
	struct fake_port *first = fake_port(word());

	fake_twin(first, fake_port(word()));
}

static void do_unplug(void)
{
	next_module()->is_unplugged = true;
}

static void do_replug(void)
{
	next_module()->is_unplugged = false;
}

/* Reads "LANE|all VALUE" into the module's @values. Returns a bit for each of
 * the port's lanes that it has set. */
static unsigned set_lanes(const struct phy *phy, float *values)
{
	unsigned count = phy->twin ? TWIN_LANES : MODULE_LANES;
	const char *which = word();
	unsigned lanes = strcmp(which, "all") != 0 ?
				 1U << number_of(which, 0, count - 1) :
				 (1U << count) - 1;
	float value = (float)real_of(word());

	for (unsigned lane = 0; lane < count; lane++)
		if (lanes >> lane & 1)
			values[phy->is_second_twin * TWIN_LANES + lane] = value;
	return lanes;
}

static void do_light(void)
{
	struct fake_port *port = fake_port(word());
	struct module *module = fake_module(port);
	struct phy *phy = fake_phy(port);

	if (CHOICE(word(), "rx", "tx"))
		set_lanes(phy, module->tx_dbm);
	else
		phy->lit_while_down |= set_lanes(phy, module->rx_dbm);
}

static void do_bias(void)
{
	struct fake_port *port = fake_port(word());

	set_lanes(fake_phy(port), fake_module(port)->bias_ma);
}

static void do_module_heat(void)
{
	struct module *module = next_module();

	module->celsius = (float)real_of(word());
}

static void do_module_volts(void)
{
	struct module *module = next_module();

	module->volts = (float)real_of(word());
}

/* Links */

static void do_ber(void)
{
	struct phy *phy = next_phy();

	phy_settle(phy);
	phy->raw_ber = real_of(word());
	phy->effective_ber = real_of(word());
	phy->symbol_ber = real_of(word());

	const char *lane = optional(NULL);

	phy->bad_lane = lane ? 1 + number_of(lane, 0, MODULE_LANES - 1) : 0;
}

static void do_bit_errors(void)
{
	struct phy *phy = next_phy();

	phy->counts.effective += real_of(word());
	phy->counts.symbol += real_of(word());
}

static void do_clear_phy(void)
{
	phy_clear(next_phy());
}

static void do_phy_fec(void)
{
	struct fake_port *port = fake_port(word());

	fake_phy(port)->fec = number_of(word(), 0, UINT16_MAX);
	if (port->peer)
		fake_phy(port->peer)->fec = fake_phy(port)->fec;
}

static void do_down_reason(void)
{
	struct phy *phy = next_phy();

	phy->local_reason = number_of(word(), 0, UINT8_MAX);
	phy->remote_reason = number_of(optional("0"), 0, UINT8_MAX);
}

static void do_trouble(void)
{
	struct phy *phy = next_phy();

	phy->trouble = number_of(word(), 0, UINT16_MAX);
}

/* Devices */

static void do_heat(void)
{
	struct chassis *chassis = next_chassis();

	chassis->celsius = (float)real_of(word());
}

static void do_fan(void)
{
	struct chassis *chassis = next_chassis();
	unsigned tachometer = number_of(word(), 1, TACHOMETERS);

	chassis->rpm[tachometer - 1] = number_of(word(), 0, UINT16_MAX);
}

static void do_supply(void)
{
	struct chassis *chassis = next_chassis();
	unsigned index = CHOICE(word(), "1", "2");

	chassis->supplies[index] = CHOICE(word(), "good", "failed", "absent");
}

static void do_uptime(void)
{
	struct chassis *chassis = next_chassis();

	chassis->booted_ns =
		(int64_t)hardware_now_ns() - ibs_ns(real_of(word()));
}

static void do_device_serial(void)
{
	struct chassis *chassis = next_chassis();

	fake_put_text(chassis->serial, sizeof(chassis->serial), fake_rest);
}

static void do_old_chip(void)
{
	next_chassis()->is_old = true;
}

static void do_shuffle_ports(void)
{
	next_chassis()->shuffles++;
}

/* Who answers */

static void do_vendor(void)
{
	struct fake_node *node = fake_node(word());

	node->vendor_id = number_of(word(), 0, 0xffffff);
}

static void do_vs_key(void)
{
	struct chassis *chassis = next_chassis();

	chassis->vs_key = integer_of(word());
}

static void do_registers(void)
{
	struct chassis *chassis = next_chassis();

	chassis->manner = CHOICE(word(), "answer", "silent", "busy",
				 "unsupported", "incapable");
}

static void do_register(void)
{
	struct chassis *chassis = next_chassis();
	const char *name = word();
	enum reg reg = 0;

	while (strcmp(register_name(reg), name) != 0)
		if (++reg == REG_OTHER)
			fake_die("no register %s", name);
	chassis->register_manners[reg] =
		CHOICE(word(), "answer", "silent", "refused");
}

static void do_register_time(void)
{
	const char *name = word();
	uint64_t *time_ns =
		strcmp(name, "all") != 0 ?
			&fake_node(name)->model->chassis.service_ns :
			&world->register_ns;

	*time_ns = (uint64_t)ibs_ns(real_of(word()));
}

const struct fake_verb fake_hardware_verbs[] = {
	/* A transceiver is this end alone. Another kind or serial is a new,
	 * healthy part; the bit error rates stay. */
	{ "module PORT copper|active-copper|aoc|transceiver [SERIAL]",
	  do_module },
	{ "module-text PORT vendor|part|serial TEXT...", do_module_text },
	/* This end has QSFP28's encodings, not those of CMIS. */
	{ "qsfp PORT", do_qsfp },
	/* The second port takes lanes 4 to 7 of the first one's module. */
	{ "twin PORT PORT", do_twin },
	/* Only the module at this end: the link stays as it is. */
	{ "unplug PORT", do_unplug },
	{ "replug PORT", do_replug },
	/* Lanes are the port's own, from 0. A link that goes down receives no
	 * light until it is up, or "light" says so again. */
	{ "light PORT rx|tx LANE|all DBM", do_light },
	{ "bias PORT LANE|all MA", do_bias },
	{ "module-heat PORT C", do_module_heat },
	{ "module-volts PORT V", do_module_volts },

	/* From now on, as this end receives. LANE gets all the raw errors. */
	{ "ber PORT RAW EFFECTIVE SYMBOL [LANE]", do_ber },
	{ "bit-errors PORT EFFECTIVE SYMBOL", do_bit_errors },
	/* Until then, the counts hold 30 days of health. */
	{ "clear-phy PORT", do_clear_phy },
	/* Of both ends, in PDDR's numbering. */
	{ "phy-fec PORT CODE", do_phy_fec },
	{ "down-reason PORT LOCAL [REMOTE]", do_down_reason },
	/* With 0, the code follows the state of the link. */
	{ "trouble PORT CODE", do_trouble },

	{ "heat NODE C", do_heat },
	/* Tachometers are 1 to 6, and too slow under 2000. */
	{ "fan NODE TACHO RPM", do_fan },
	{ "supply NODE 1|2 good|failed|absent", do_supply },
	{ "uptime NODE SECONDS", do_uptime },
	{ "device-serial NODE TEXT...", do_device_serial },
	/* 28 nm: no symbol errors, and light in whole dBm. */
	{ "old-chip NODE", do_old_chip },
	/* Other local port numbers, as after a change of split profile. */
	{ "shuffle-ports NODE", do_shuffle_ports },

	{ "vendor NODE ID", do_vendor },
	{ "vs-key NODE KEY", do_vs_key },
	/* An incapable node answers GeneralInfo alone, and says so there. */
	{ "registers NODE answer|silent|busy|unsupported|incapable",
	  do_registers },
	{ "register NODE NAME answer|silent|refused", do_register },
	/* Its other MADs wait meanwhile. */
	{ "register-time NODE|all SECONDS", do_register_time },
	{ NULL, NULL },
};
