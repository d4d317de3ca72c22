#include "model/label.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define QUANTUM 0xd2f0
#define QUANTUM_2 0xd2f2
#define QUANTUM_3 0xd2f4

/* The other ports of a director's leaf chip lead to its spines. */
#define OUTER_PORTS 20

/* A switch that is ready for split cables numbers both halves of each port. */
struct panel {
	uint16_t device_id;
	uint8_t cages, ports, halves; /* ports in a cage, halves of a port */
};

static const struct panel panels[] = {
	{ QUANTUM, 40, 1, 1 },	 /* QM8700 */
	{ QUANTUM, 40, 1, 2 },	 /* the same, split-ready */
	{ QUANTUM_2, 32, 2, 1 }, /* QM9700 */
	{ QUANTUM_2, 32, 2, 2 }, /* the same, split-ready */
	{ QUANTUM_3, 72, 2, 1 }, /* each ASIC of a Q3400 */
};

static unsigned ports_on(const struct panel *panel)
{
	return panel->cages * panel->ports * panel->halves;
}

/* Ports beyond the panel lead to the aggregation node and to other ASICs. */
static const struct panel *panel_of(const struct ibs_node *node)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(panels); i++) {
		unsigned outer = ports_on(&panels[i]);
		unsigned inner = node->device_id == QUANTUM_3 ? 16 : 1;

		if (node->type == IBS_SWITCH &&
		    node->device_id == panels[i].device_id &&
		    node->port_count >= outer &&
		    node->port_count <= outer + inner)
			return &panels[i];
	}
	return NULL;
}

/* Takes @word if it comes next, and the blanks and underscores after it. */
static bool take(const char **at, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*at, word, length) != 0)
		return false;
	*at += length + strspn(*at + length, " _");
	return true;
}

static bool take_number(const char **at, uint8_t *number)
{
	unsigned value = 0;

	while (**at >= '0' && **at <= '9' && value <= IBS_MAX_NODE_PORTS)
		value = value * 10 + (unsigned)(*(*at)++ - '0');
	*number = (uint8_t)value;
	return take(at, "") && value && value <= IBS_MAX_NODE_PORTS;
}

/* Gives the blade's letter: L for a leaf, S for a spine; or 0. */
static char read_chip(const char *description, struct ibs_chip *chip)
{
	const char *unit = strrchr(description, '/');
	const char *blade =
		unit ? memrchr(description, '/', (size_t)(unit - description)) :
		       NULL;

	if (!blade || (blade[1] != 'L' && blade[1] != 'S'))
		return 0;

	const char *at = blade + 2;

	if (take_number(&at, &chip->blade) && take(&at, "/U") &&
	    take_number(&at, &chip->unit) && !*at)
		return blade[1];
	return 0;
}

struct ibs_chip ibs_chip_of(const char *description)
{
	struct ibs_chip chip;

	return read_chip(description, &chip) == 'L' ? chip :
						      (struct ibs_chip){ 0 };
}

bool ibs_is_director(const char *description)
{
	struct ibs_chip chip;

	return read_chip(description, &chip);
}

/* Each port's record has a label in each sweep: too many for printf(). */
static char *put(char *to, const char *before, unsigned number)
{
	to = stpcpy(to, before);
	if (number >= 100)
		*to++ = (char)('0' + number / 100);
	if (number >= 10)
		*to++ = (char)('0' + number / 10 % 10);
	*to++ = (char)('0' + number % 10);
	*to = '\0';
	return to;
}

char *ibs_port_label(char to[IBS_LABEL_SIZE], const struct ibs_node *node,
		     unsigned number)
{
	const struct panel *panel = panel_of(node);
	struct ibs_chip chip;
	char *end = to;

	*to = '\0';
	if (!panel || !number || number > ports_on(panel))
		return to;

	unsigned socket = (number - 1) / panel->halves;
	unsigned cage = socket / panel->ports + 1;
	unsigned port = socket % panel->ports + 1;
	char blade = read_chip(node->description, &chip);

	if (blade &&
	    (blade != 'L' || panel->device_id != QUANTUM || cage > OUTER_PORTS))
		return to;
	if (blade)
		end = put(put(put(to, "", chip.blade), "/", chip.unit), "/",
			  cage);
	else if (panel->device_id == QUANTUM)
		end = put(to, "", cage);
	else if (panel->device_id == QUANTUM_2)
		end = put(put(to, "1/", cage), "/", port);
	else
		end = put(put(to, "sw", cage), "p", port);
	if (panel->halves > 1)
		put(end, "/", (number - 1) % panel->halves + 1);
	return to;
}

struct ibs_port_text ibs_port_text(unsigned number, const char *label)
{
	struct ibs_port_text port;
	int used = snprintf(port.text, sizeof(port.text), "%u", number);

	if (*label && strcmp(label, port.text) != 0)
		snprintf(port.text + used, sizeof(port.text) - (size_t)used,
			 " (%s)", label);
	return port;
}

struct ibs_port_text ibs_graph_port_text(const struct ibs_graph *graph,
					 uint32_t port)
{
	unsigned number = graph->ports[port].number;
	char label[IBS_LABEL_SIZE];

	return ibs_port_text(
		number,
		ibs_port_label(label, ibs_graph_node_of(graph, port), number));
}

static bool take_part(const char **at, struct ibs_spelling *label)
{
	return label->count < IBS_ARRAY_SIZE(label->parts) &&
	       take_number(at, &label->parts[label->count++]);
}

static bool take_path(const char **at, struct ibs_spelling *label)
{
	do {
		if (!take_part(at, label))
			return false;
	} while (take(at, "/"));
	return true;
}

static enum ibs_label_form take_label(const char **at,
				      struct ibs_spelling *label)
{
	if (take(at, "Blade"))
		return take_part(at, label) && take(at, "Port") &&
				       take_path(at, label) &&
				       label->count >= 3 ?
			       IBS_LABEL_BLADE :
			       IBS_LABEL_NONE;
	take(at, "Port");
	if (take(at, "sw"))
		return take_part(at, label) && take(at, "p") &&
				       take_part(at, label) ?
			       IBS_LABEL_SW :
			       IBS_LABEL_NONE;

	bool on_panel = take(at, "P");

	if (!take_path(at, label))
		return IBS_LABEL_NONE;
	if (on_panel)
		return IBS_LABEL_PANEL;
	if (label->count > 1)
		return IBS_LABEL_PATH;
	/* A column of numbers may be formatted with decimals. */
	if ((**at == '.' || **at == ',') && (*at)[1] == '0')
		*at += 1 + strspn(*at + 1, "0");
	return IBS_LABEL_NUMBER;
}

struct ibs_spelling ibs_label_parse(const char *text)
{
	struct ibs_spelling label = { 0 };

	label.form = take_label(&text, &label);
	return label.form && !*text ? label : (struct ibs_spelling){ 0 };
}

/* From cage, port and half, as far as @panel has them. No half is the first. */
static int number_on(const struct panel *panel, const uint8_t *parts,
		     unsigned count)
{
	unsigned least = panel->ports > 1 ? 2 : 1;

	if (count < least || count > least + (panel->halves > 1))
		return 0;

	unsigned port = panel->ports > 1 ? parts[1] : 1;
	unsigned half = count > least ? parts[least] : 1;

	if (parts[0] > panel->cages || port > panel->ports ||
	    half > panel->halves)
		return 0;
	return (int)(((parts[0] - 1U) * panel->ports + port - 1) *
			     panel->halves +
		     half);
}

/* A leading 1 is the chip, as a switch's own commands write it, or a cage. */
static int number_of_path(struct ibs_spelling label, const struct panel *panel)
{
	int plain = number_on(panel, label.parts, label.count);
	int on_chip = label.parts[0] == 1 ? number_on(panel, label.parts + 1,
						      label.count - 1) :
					    0;

	/* Where a cage has two ports, three parts always begin with the chip.
	 */
	if (on_chip && panel->ports > 1)
		return on_chip;
	return plain && on_chip && plain != on_chip ? -1 :
						      IBS_MAX(plain, on_chip);
}

static int number_on_chip(struct ibs_spelling label, struct ibs_chip chip,
			  const struct panel *panel)
{
	if (label.parts[0] != chip.blade || label.parts[1] != chip.unit)
		return 0;
	if (panel)
		return number_on(panel, label.parts + 2, label.count - 2);
	return label.count == 3 ? label.parts[2] : 0;
}

/* Older switches are one row of numbered ports. */
static int number_without_panel(struct ibs_spelling label)
{
	if (label.form == IBS_LABEL_PATH && label.count == 2 &&
	    label.parts[0] == 1)
		return label.parts[1];
	return 0;
}

static int find_number(struct ibs_spelling label, const struct ibs_node *node)
{
	const struct panel *panel = panel_of(node);
	struct ibs_chip chip = ibs_chip_of(node->description);

	if (label.form == IBS_LABEL_BLADE ||
	    (label.form == IBS_LABEL_PATH && label.count >= 3 && chip.blade))
		return number_on_chip(label, chip, panel);
	/* "P62" is a port's number, unless ports and cages are the same. */
	if (label.count == 1 &&
	    (label.form == IBS_LABEL_NUMBER || !panel || panel->ports > 1))
		return label.parts[0];
	if (!panel)
		return number_without_panel(label);
	if (label.form == IBS_LABEL_PATH)
		return number_of_path(label, panel);
	if (label.form == IBS_LABEL_SW && panel->ports == 1)
		return 0;
	return number_on(panel, label.parts, label.count);
}

int ibs_label_number(struct ibs_spelling label, const struct ibs_node *node)
{
	int number = label.form ? find_number(label, node) : 0;

	return number <= node->port_count ? number : 0;
}

int ibs_label_guess(struct ibs_spelling label)
{
	static const uint8_t commonest_first[] = { 0, 2, 1, 3, 4 };

	if (label.count == 1)
		return label.parts[0];
	if (label.form == IBS_LABEL_BLADE)
		return number_on(&panels[label.count > 3], label.parts + 2,
				 label.count - 2);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(commonest_first); i++) {
		const struct panel *panel = &panels[commonest_first[i]];
		struct ibs_node node = { .type = IBS_SWITCH,
					 .device_id = panel->device_id,
					 .port_count =
						 (uint8_t)ports_on(panel) };
		int number = ibs_label_number(label, &node);

		if (number > 0)
			return number;
	}
	return 0;
}
