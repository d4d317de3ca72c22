/* Reports of ibnetdiscover -p, and files whose lines were wrapped. */
#include <stdio.h>
#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/port_guids.h"
#include "source/files/topology_file.h"
#include "unit.h"

#define SIZE 16384
#define LEAF "MF0;leaf01:MQM8700/U1"
#define FACTORY "MT4123 ConnectX6   Mellanox Technologies"
#define ODD "it's #1 - \"a=b\"' - 'x"

/* A switch that is cabled to itself, a card with two ports, and two more. */
static const char dump[] =
	"switchguid=0x2c90300000a00(2c90300000a01)\n"
	"Switch\t8 \"S-0002c90300000a00\"\t\t# \"" LEAF
	"\" enhanced port 0 lid 1205 lmc 0\n"
	"[1]\t\"H-0002c90300000b00\"[1](2c90300000b01) \t\t# \"n1 mlx4_0\" lid "
	"112 12xQDR\n"
	"[2]\t\"H-0002c90300000b00\"[2](2c90300000b02) \t\t# \"n1 mlx4_0\" lid "
	"11 2xHDR\n"
	"[3]\t\"H-0002c90300000c00\"[1](2c90300000c00) \t\t# \"" FACTORY
	"\" lid 7 4xHDR\n"
	"[4]\t\"H-0002c90300000d00\"[2](2c90300000d08) \t\t# \"" ODD
	"\" lid 8 1xFDR\n"
	"[5]\t\"S-0002c90300000a00\"[6]\t\t# \"" LEAF "\" lid 1205 4xFDR10\n"
	"[6]\t\"S-0002c90300000a00\"[5]\t\t# \"" LEAF "\" lid 1205 4xFDR10\n"
	"\n"
	"Ca\t2 \"H-0002c90300000b00\"\t\t# \"n1 mlx4_0\"\n"
	"[1](2c90300000b01) \t\"S-0002c90300000a00\"[1]\t\t# lid 112 lmc 0 "
	"\"" LEAF "\" lid 1205 12xQDR\n"
	"[2](2c90300000b02) \t\"S-0002c90300000a00\"[2]\t\t# lid 11 lmc 0 "
	"\"" LEAF "\" lid 1205 2xHDR\n"
	"\n"
	"Ca\t1 \"H-0002c90300000c00\"\t\t# \"" FACTORY "\"\n"
	"[1](2c90300000c00) \t\"S-0002c90300000a00\"[3]\t\t# lid 7 lmc 0 "
	"\"" LEAF "\" lid 1205 4xHDR\n"
	"\n"
	"Ca\t2 \"H-0002c90300000d00\"\t\t# \"" ODD "\"\n"
	"[2](2c90300000d08) \t\"S-0002c90300000a00\"[4]\t\t# lid 8 lmc 0 "
	"\"" LEAF "\" lid 1205 1xFDR\n";

#define SW(port) "SW  1205  " #port " 0x0002c90300000a01"
#define N1_1 "CA   112  1 0x0002c90300000b01"
#define N1_2 "CA    11  2 0x0002c90300000b02"
#define N2 "CA     7  1 0x0002c90300000c00"
#define N3 "CA     8  2 0x0002c90300000d08"
#define DOWN(port) \
	SW(port) " 4x ???                                    '" LEAF "'\n"
#define ROW(own, mode, peer, a, b) \
	own " " mode " - " peer " ( '" a "' - '" b "' )\n"

/* clang-format off */
static const char report[] =
	"DR path slid 0; dlid 0; 0,1 -> new Switch {0002c90300000a00} \"\"\n"
	ROW(N3, "1x FDR", SW(4), ODD, LEAF)
	ROW(N2, "4x HDR", SW(3), FACTORY, LEAF)
	DOWN(8)
	DOWN(7)
	ROW(SW(6), "4x FDR10", SW(5), LEAF, LEAF)
	ROW(SW(5), "4x FDR10", SW(6), LEAF, LEAF)
	ROW(SW(4), "1x FDR", N3, LEAF, ODD)
	ROW(SW(3), "4x HDR", N2, LEAF, FACTORY)
	ROW(SW(2), "2x HDR", N1_2, LEAF, "n1 mlx4_0")
	ROW(SW(1), "12x QDR", N1_1, LEAF, "n1 mlx4_0")
	ROW(N1_2, "2x HDR", SW(2), "n1 mlx4_0", LEAF)
	ROW(N1_1, "12x QDR", SW(1), "n1 mlx4_0", LEAF);
/* clang-format on */

static struct ibs_graph *parse(const char *text)
{
	struct ibs_graph *graph;
	struct ibs_error err;

	if (ibs_topology_parse("f", text, strlen(text), &graph, &err))
		fail_msg("%s, in:\n%s", err.text, text);
	return graph;
}

/* Copies @text to @to, with every @old made @new. */
static char *replace(char *to, const char *text, const char *old,
		     const char *new)
{
	char *end = to;

	assert_non_null(strstr(text, old));
	for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
		end += snprintf(end, SIZE - (size_t)(end - to), "%.*s%s",
				(int)(at - text), text, new);
	snprintf(end, SIZE - (size_t)(end - to), "%s", text);
	return to;
}

/* Destroys @graph, which must have all that @model has. */
static void assert_same(struct ibs_graph *graph, const struct ibs_graph *model)
{
	assert_int_equal(ibs_graph_learn_guids(graph, model), 0);
	assert_int_equal(graph->node_count, model->node_count);
	assert_int_equal(graph->port_count, model->port_count);
	for (uint32_t i = 0; i < model->port_count; i++) {
		uint32_t at = ibs_graph_same_port(graph, model, i);

		assert_int_not_equal(at, IBS_NONE);

		const struct ibs_port *port = &graph->ports[at],
				      *own = &model->ports[i];

		assert_string_equal(graph->nodes[port->node].description,
				    model->nodes[own->node].description);
		assert_int_equal(port->peer,
				 ibs_graph_same_port(graph, model, own->peer));
		assert_int_equal(port->address.lid, own->address.lid);
		assert_int_equal(port->address.port_guid,
				 own->address.port_guid);
		assert_int_equal(port->link.mode.width, own->link.mode.width);
		assert_int_equal(port->link.mode.speed, own->link.mode.speed);
	}
	ibs_graph_destroy(graph);
}

static void assert_refused(const char *text, const char *start)
{
	struct ibs_graph *graph = NULL;
	struct ibs_error err = { "" };

	ibs_topology_parse("f", text, strlen(text), &graph, &err);
	if (graph || strncmp(err.text, start, strlen(start)) != 0)
		fail_msg("not \"%s\", but \"%s\"", start, err.text);
}

TEST(a_report_gives_the_graph_of_its_dump)
{
	static const char *const forms[][2] = {
		{ "\n", "\n" },
		{ "\n", "\r\n" },
		{ "\n", "\nmgmt01: " },
		{ "\n", " \n\nibwarn: [4711] mad_rpc: failed\n" },
		{ "\n", "\n# SW 1 1 0x0002c90300000e00 4x SDR 'gone'\n" },
		{ "0x0002c903", "0X0002C903" },
		{ " 0x", "\t0x" },
		{ "1x FDR - SW", "?? ??? - SW" },
	};
	struct ibs_graph *model = parse(dump);
	char text[SIZE];

	assert_string_equal(model->nodes[3].description, ODD);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++)
		assert_same(
			parse(replace(text, report, forms[i][0], forms[i][1])),
			model);
	ibs_graph_destroy(model);
}

TEST(the_lines_of_a_report_may_be_in_any_order)
{
	struct ibs_graph *model = parse(dump);
	const char *lines[16];
	uint64_t seed = 1;
	size_t count = 0;

	for (const char *at = report; *at; at = strchr(at, '\n') + 1)
		lines[count++] = at;
	for (int round = 0; round < 200; round++) {
		char text[sizeof(report)], *end = text;

		for (size_t left = count; left; left--) {
			size_t pick = unit_random(&seed) % left;
			const char *line = lines[pick];

			lines[pick] = lines[left - 1];
			lines[left - 1] = line;
			end = mempcpy(end, line, strcspn(line, "\n") + 1);
		}
		*end = '\0';
		assert_same(parse(text), model);
	}
	ibs_graph_destroy(model);
}

TEST(ports_are_one_card_by_their_name_and_guids)
{
	static const struct {
		const char *name, *second_guid;
		uint32_t nodes;
	} cases[] = {
		{ FACTORY, "0b02", 4 },	    { FACTORY, "0b09", 4 },
		{ FACTORY, "0b01", 4 },	    { FACTORY, "0e02", 5 },
		{ "n1 mlx4_0", "0e02", 4 }, { "n1", "0e02", 5 },
	};
	char named[SIZE], text[SIZE];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		replace(named, report, "n1 mlx4_0", cases[i].name);

		struct ibs_graph *graph = parse(
			replace(text, named, "0b02", cases[i].second_guid));

		assert_int_equal(graph->node_count, cases[i].nodes);
		ibs_graph_destroy(graph);
	}
}

/* The differences of the report from the dump with every @old made @new. */
static void assert_differs(const char *old, const char *new,
			   enum ibs_difference_type type)
{
	char text[SIZE];
	struct ibs_graph *found = parse(replace(text, dump, old, new));
	struct ibs_graph *plan = parse(report);
	struct ibs_cabling cabling;

	assert_int_equal(ibs_graph_learn_guids(plan, found), 0);
	assert_int_equal(ibs_cabling_compare(plan, found, &cabling), 0);
	assert_int_equal(cabling.count, 1);
	assert_int_equal(cabling.differences[0].type, type);
	ibs_cabling_release(&cabling);
	ibs_graph_destroy(plan);
	ibs_graph_destroy(found);
}

TEST(a_card_with_other_port_guids_is_a_replacement)
{
	assert_differs("00000b0", "00000e0", IBS_NODE_SWAPPED);
	assert_differs("00000c0", "00000e0", IBS_NODE_SWAPPED);
}

TEST(a_fault_of_a_report_is_refused_with_its_line)
{
	static const char *const faults[][3] = {
		{ DOWN(7),
		  DOWN(7) ROW(SW(1), "12x QDR", N1_1, LEAF, "n1 mlx4_0"),
		  "f:12: port 1 is on line 6 too" },
		{ ROW(N2, "4x HDR", SW(3), FACTORY, LEAF), "",
		  "f:8: the cable leads to 0x" },
		{ ROW(N1_1, "12x QDR", SW(1), "n1 mlx4_0", LEAF), "",
		  "f:11: the cable leads to 0x" },
		{ ROW(SW(5), "4x FDR10", SW(6), LEAF, LEAF), "",
		  "f:6: the cable leads to port 5" },
		{ "4x HDR - SW", "1x HDR - SW",
		  "f:9: this link is 4X HDR here" },
		{ "( 'n1 mlx4_0", "( 'n2 mlx4_0",
		  "f:12: 0x0002c90300000b02 has another name on line 10" },
		{ N2 " 4x", "CA 7 255 0x0002c90300000c00 4x",
		  "f:3: this line of" },
		{ N2 " 4x", "CA 7 1 0x0002c9030000ibwarn: x\n0c00 4x",
		  "f:3: this line of" },
		{ LEAF,
		  LEAF LEAF LEAF LEAF LEAF LEAF LEAF LEAF LEAF LEAF LEAF LEAF
			  LEAF,
		  "f:6: the names are longer" },
	};
	char text[SIZE];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(faults); i++)
		assert_refused(
			replace(text, report, faults[i][0], faults[i][1]),
			faults[i][2]);
	assert_refused(ROW(N2, "4x HDR", SW(3), "a", "a' - 'a")
			       ROW(SW(3), "4x HDR", N2, "a' - 'a", "a"),
		       "f:1: cannot tell where the first name ends");
}

TEST(a_report_cut_anywhere_is_refused)
{
	struct ibs_graph *graph = NULL;

	for (size_t size = 0; size < strlen(report) - 1; size++)
		if (ibs_topology_parse("f", report, size, &graph, NULL) !=
		    -EINVAL)
			fail_msg("not refused with %zu bytes: %s", size,
				 report + size);
}

/* Wrapping */

enum style {
	FOLD,	  /* at the column */
	TERMINAL, /* likewise, and blanks at the end of a line are lost */
	FOLD_S,	  /* after a blank */
	MAIL,	  /* likewise, and the blanks are lost */
	REPLY,	  /* then quoted */
	STYLE_COUNT,
};

static char *wrap_line(char *to, const char *line, size_t width,
		       enum style style)
{
	do {
		size_t length = IBS_MIN(strlen(line), width), shown;
		const char *blank = memrchr(line, ' ', length);

		if (line[length] && style >= FOLD_S && blank)
			length = (size_t)(blank - line) + 1;
		for (shown = length; style != FOLD && style != FOLD_S &&
				     shown && line[shown - 1] == ' ';)
			shown--;
		to = mempcpy(stpcpy(to, style == REPLY ? "> " : ""), line,
			     shown);
		*to++ = '\n';
		line += length;
		line += style >= MAIL ? strspn(line, " ") : 0;
	} while (*line);
	return to;
}

static char *wrap(char *to, const char *text, size_t width, enum style style)
{
	char line[512] = "", *end = to;

	for (size_t used = 0; *text; text++) {
		if (*text == '\n') {
			line[used] = '\0';
			end = wrap_line(end, line, width, style);
			used = 0;
			continue;
		}
		do
			line[used++] = (char)(*text == '\t' ? ' ' : *text);
		while (*text == '\t' && used % 8);
	}
	*end = '\0';
	return to;
}

/* Returns whether @wrapped was read. */
static bool is_read_right(const char *wrapped, const struct ibs_graph *model)
{
	struct ibs_graph *graph;
	struct ibs_error err;

	if (!ibs_topology_parse("f", wrapped, strlen(wrapped), &graph, &err)) {
		assert_same(graph, model);
		return true;
	}
	assert_true(!strncmp(err.text, "f:", 2) && err.text[2] > '0' &&
		    err.text[2] <= '9');
	return false;
}

TEST(a_wrapped_file_is_read_right_at_any_usual_width)
{
	char texts[2][SIZE], text[SIZE];
	/* A break after a quote in a name can leave a line that looks whole. */
	struct ibs_graph *model =
		parse(replace(texts[0], dump, "\"a=b\"", "a=b"));

	replace(texts[1], report, "\"a=b\"", "a=b");
	for (size_t width = 60; width <= 140; width++)
		for (int style = 0; style < STYLE_COUNT; style++)
			for (int i = 0; i < 2; i++)
				assert_same(parse(wrap(text, texts[i], width,
						       style)),
					    model);
	ibs_graph_destroy(model);
}

static void make_name(char *name, uint64_t *seed)
{
	static const char letters[] = "aab10   -#='\"x";
	size_t length = 1 + unit_random(seed) % 60;

	for (size_t i = 0; i < length; i++)
		name[i] = letters[unit_random(seed) % (sizeof(letters) - 1)];
	name[length] = '\0';
}

TEST(with_any_names_and_width_a_file_is_read_right_or_refused)
{
	char named[SIZE], other[SIZE], text[SIZE], names[2][64];
	unsigned read = 0, rounds = 3000;
	uint64_t seed = 2;

	for (unsigned round = 0; round < rounds; round++) {
		size_t width = 24 + unit_random(&seed) % 110;
		enum style style = (enum style)(round % STYLE_COUNT);

		make_name(names[0], &seed);
		make_name(names[1], &seed);
		replace(other, dump, LEAF, names[0]);
		replace(named, other, FACTORY, names[1]);

		struct ibs_graph *model = parse(named);

		read += is_read_right(wrap(text, named, width, style), model);
		replace(other, report, LEAF, names[0]);
		replace(named, other, FACTORY, names[1]);
		read += is_read_right(wrap(text, named, width, style), model);
		ibs_graph_destroy(model);
	}
	assert_true(read > rounds);
}

TEST(a_wrapped_line_that_cannot_be_mended_is_named)
{
	char text[SIZE];

	assert_refused(replace(text, dump, "MT4123 ", "MT4123\n"),
		       "f:5: this line is wrapped within a name");
	assert_refused(replace(text, dump, "# \"n1 mlx4_0\"\n",
			       "# \"n1 m\n12:00 lx4_0\"\n"),
		       "f:10: the name of node 0x0002c90300000b00 differs from "
		       "that on line 3");
	assert_refused(replace(text, dump, "port 0 lid", "port 0\n12:00 lid"),
		       "f:2: this line seems to go on in the next");
}

TEST(a_file_written_by_hand_is_not_taken_for_a_wrapped_one)
{
	struct ibs_graph *graph =
		parse("Switch 8 \"S-a0\" # \"leaf\"\n"
		      "# the \"old\" rack\n"
		      "[1] \"H-b0\"[1]\n"
		      "#[2] \"H-c0\"[1] # \"gone\" lid 6 4xHDR\n"
		      "Ca 1 \"H-b0\"\n"
		      "[1] \"S-a0\"[1] # 4xFDR\n"
		      "[root@mgmt ~]# exit\n");

	assert_string_equal(graph->nodes[0].description, "leaf");
	assert_int_equal(graph->ports[0].link.mode.speed, IBS_FDR);
	ibs_graph_destroy(graph);
}

TEST(ibdiagnet_names_the_system_of_a_director_first)
{
	char text[SIZE];
	const char *own = "switchguid=0x2c90300000a00(2c90300000a01)";
	struct ibs_graph *graph = parse(
		replace(text, dump, own,
			"sysimgguid=0xaa\nswitchguid=0xaa(2c90300000a00)"));

	assert_int_equal(graph->nodes[0].guid, 0x2c90300000a00);
	assert_int_equal(graph->nodes[0].system_guid, 0xaa);
	assert_int_equal(graph->ports[0].address.port_guid, 0x2c90300000a00);
	ibs_graph_destroy(graph);
	assert_refused(
		replace(text, dump, own,
			"sysimgguid=0xab\nswitchguid=0xaa(2c90300000a00)"),
		"f:3: this is node");
	assert_refused(replace(text, dump, own,
			       "sysimgguid=0xaa\nswitchguid=0xaa(bb)"),
		       "f:3: this is node");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_gives_the_graph_of_its_dump),
		cmocka_unit_test(the_lines_of_a_report_may_be_in_any_order),
		cmocka_unit_test(ports_are_one_card_by_their_name_and_guids),
		cmocka_unit_test(a_card_with_other_port_guids_is_a_replacement),
		cmocka_unit_test(a_fault_of_a_report_is_refused_with_its_line),
		cmocka_unit_test(a_report_cut_anywhere_is_refused),
		cmocka_unit_test(
			a_wrapped_file_is_read_right_at_any_usual_width),
		cmocka_unit_test(
			with_any_names_and_width_a_file_is_read_right_or_refused),
		cmocka_unit_test(a_wrapped_line_that_cannot_be_mended_is_named),
		cmocka_unit_test(
			a_file_written_by_hand_is_not_taken_for_a_wrapped_one),
		cmocka_unit_test(
			ibdiagnet_names_the_system_of_a_director_first),
	};

	return cmocka_run_group_tests_name("topology_forms", tests, NULL, NULL);
}
