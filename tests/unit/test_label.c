#include <stdio.h>

#include "model/label.h"
#include "unit.h"

#define SWITCH(id, ports, name)                                               \
	{                                                                     \
		.type = IBS_SWITCH, .device_id = (id), .port_count = (ports), \
		.description = {                                              \
			name                                                  \
		}                                                             \
	}

static const struct ibs_node qm8700 = SWITCH(0xd2f0, 41, "MF0;a:MQM8700/U1");
static const struct ibs_node qm8700_split = SWITCH(0xd2f0, 81, "a");
static const struct ibs_node qm9700 = SWITCH(0xd2f2, 65, "MF0;a:MQM9700/U1");
static const struct ibs_node qm9700_split = SWITCH(0xd2f2, 129, "a");
static const struct ibs_node q3400 = SWITCH(0xd2f4, 149, "MF0;a:Q3400_RA/U3");
static const struct ibs_node leaf_chip =
	SWITCH(0xd2f0, 41, "MF0;a:MCS8500/L04/U2");
static const struct ibs_node spine_chip =
	SWITCH(0xd2f0, 41, "MF0;a:MCS8500/S01/U1");
static const struct ibs_node sx6036 = SWITCH(0xc738, 36, "MF0;a:SX6036/U1");

TEST(each_model_has_its_labels)
{
	static const struct {
		const struct ibs_node *node;
		unsigned number;
		const char *label;
	} cases[] = {
		{ &qm8700, 12, "12" },
		{ &qm8700, 41, "" },
		{ &qm8700_split, 24, "12/2" },
		{ &qm9700, 1, "1/1/1" },
		{ &qm9700, 24, "1/12/2" },
		{ &qm9700, 64, "1/32/2" },
		{ &qm9700, 65, "" },
		{ &qm9700, 0, "" },
		{ &qm9700_split, 47, "1/12/2/1" },
		{ &q3400, 24, "sw12p2" },
		{ &q3400, 145, "" },
		{ &leaf_chip, 17, "4/2/17" },
		{ &leaf_chip, 21, "" },
		{ &spine_chip, 3, "" },
		{ &sx6036, 3, "" },
	};
	char label[IBS_LABEL_SIZE];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++)
		assert_string_equal(
			ibs_port_label(label, cases[i].node, cases[i].number),
			cases[i].label);
	assert_string_equal(ibs_port_text(24, "1/12/2").text, "24 (1/12/2)");
	assert_string_equal(ibs_port_text(12, "12").text, "12");
}

TEST(each_spelling_gives_its_port_or_none)
{
	static const struct {
		const struct ibs_node *node;
		const char *text;
		int number;
	} cases[] = {
		{ &qm8700, "Port 12", 12 },
		{ &qm8700, "P12", 12 },
		{ &qm8700, "1/12", 12 },
		{ &qm8700, "012.0", 12 },
		{ &qm8700, "12.5", 0 },
		{ &qm8700, "12/2", 0 },
		{ &qm8700, "42", 0 },
		{ &qm8700, "0", 0 },
		{ &qm8700, "sw1p1", 0 },
		{ &qm8700_split, "P12/2", 24 },
		{ &qm8700_split, "1/12/2", 24 },
		{ &qm8700_split, "1/12", 23 },
		{ &qm8700_split, "P12", 23 },
		{ &qm8700_split, "12", 12 },
		{ &qm8700_split, "1/2", -1 },
		{ &qm9700, "PORT 1/12/2", 24 },
		{ &qm9700, "p12/2", 24 },
		{ &qm9700, "12/2", 24 },
		{ &qm9700, "P62", 62 },
		{ &qm9700, "1/3", 0 },
		{ &qm9700, "2/12/2", 0 },
		{ &qm9700, "1/33/1", 0 },
		{ &qm9700, "1/12/2002", 0 },
		{ &qm9700, "12-Feb", 0 },
		{ &qm9700_split, "Port 1/12/2/1", 47 },
		{ &qm9700_split, "1/12/2", 47 },
		{ &qm9700_split, "P1/2/2", 4 },
		{ &q3400, "Port sw12p2", 24 },
		{ &q3400, "sw73p1", 0 },
		{ &leaf_chip, "Blade 4_Port 2/17", 17 },
		{ &leaf_chip, "blade 04_port 2/17", 17 },
		{ &leaf_chip, "Blade 4_Port 1/17", 0 },
		{ &sx6036, "1/3", 3 },
		{ &sx6036, "3/1", 0 },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		int number = ibs_label_number(ibs_label_parse(cases[i].text),
					      cases[i].node);

		if (number != cases[i].number)
			fail_msg("%s gives %d, not %d", cases[i].text, number,
				 cases[i].number);
	}
}

/* Half 2 of cage 1 is written as the switch's commands write cage 2. */
TEST(every_label_leads_back_to_its_port)
{
	const struct ibs_node *nodes[] = { &qm8700, &qm8700_split,
					   &qm9700, &qm9700_split,
					   &q3400,  &leaf_chip };
	char label[IBS_LABEL_SIZE];
	unsigned labelled = 0;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(nodes); i++) {
		for (int number = 1; number <= nodes[i]->port_count; number++) {
			if (!*ibs_port_label(label, nodes[i], number))
				continue;
			labelled++;
			assert_int_equal(
				ibs_label_number(ibs_label_parse(label),
						 nodes[i]),
				nodes[i] == &qm8700_split && number == 2 ?
					-1 :
					number);
		}
	}
	assert_int_equal(labelled, 40 + 80 + 64 + 128 + 144 + 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_model_has_its_labels),
		cmocka_unit_test(each_spelling_gives_its_port_or_none),
		cmocka_unit_test(every_label_leads_back_to_its_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
