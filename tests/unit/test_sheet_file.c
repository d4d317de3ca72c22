#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/files/plan_file.h"
#include "unit.h"

#define HEAD "node,port,peer,peer_port\n"

/* Each row as "NODE|PORT|PEER|PORT;", or else the error. */
static const char *read_back(const char *text)
{
	static char rows[8192];
	struct ibs_plan plan;
	struct ibs_error err;
	size_t used = 0;

	if (ibs_plan_parse("plan", text, strlen(text), &plan, &err)) {
		assert_false(ibs_plan_is_set(&plan));
		return strcpy(rows, err.text); /* NOLINT: it is shorter */
	}
	assert_non_null(plan.sheet);
	for (uint32_t i = 0; i < 2 * plan.sheet->count; i++) {
		const struct ibs_sheet_end *end =
			&plan.sheet->rows[i / 2].ends[i % 2];

		used += snprintf(rows + used, sizeof(rows) - used, "%s|%s%c",
				 plan.sheet->text + end->name,
				 plan.sheet->text + end->port,
				 i % 2 ? ';' : '|');
	}
	ibs_plan_release(&plan);
	return rows;
}

TEST(a_sheet_is_read_however_it_was_saved)
{
	static const char *const forms[] = {
		HEAD "a,1,b,2\nc,3,d,4\n",
		"Node;Port;Peer;Peer Port\r\na;1;b;2\r\n;;;\r\nc;3;d;4",
		"\xef\xbb\xbfHall 2, \"east\n\nPEER_PORT\tx\tPEER\tNODE\tPORT\n"
		"2\t\tb\ta\t1\n4\t\"1\t2\"\td\tc\t3\tnote\n",
		"#StartDevice,StartPort,EndDevice,EndPort,LinkType\n"
		" a , 1 ,b,2, Data\n#x,9,y,9\nc,3,d,4\n",
		"#Fields:rack #,StartDevice,StartPort,EndDevice,EndPort,State\n"
		"#7,a,1,b,2,Active\n7,a,5,,,Disabled\n,c,3,d,4\n",
		"node,port,peer,port,\"Cable\nlength\"\n"
		"a,1,b,2,\"3\" rack,\"two\nlines, "
		"\"\"x\"\"\"\nc,=\"3\",d,'4,19\"\n",
		HEAD
		"a,1,b,2\n\nHosts, hall 2, by Rack\n"
		"EndDevice;EndPort;StartDevice;StartPort\nd;4;c;3\nTotal;2\n",
		"sep=;\nnode;port;peer;peer_port\na;1;b;2\nc;3;d;4\nc;5;-;-\n",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++)
		assert_string_equal(read_back(forms[i]), "a|1|b|2;c|3|d|4;");
	assert_string_equal(read_back(HEAD "'=a,1,\"b,\"\"c\"\"\",2\n"),
			    "=a|1|b,\"c\"|2;");
}

TEST(what_could_be_misread_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{ "node,port,peer\na,1,b\n", "plan:1: a column is missing" },
		{ "x\nnode,port,peer,peer_port,node\n", "plan:2: two columns" },
		{ HEAD, "plan lists no cable" },
		{ HEAD "a,1,b,2\n,3,d,4\n", "plan:3: a port has no device" },
		{ HEAD "a,1,b,2\nfrom,port,to,port\n",
		  "plan:3: neither \"port\"" },
		{ HEAD "a,1,b,2\nc,c mlx5_0,d,\n",
		  "plan:3: a device has no port" },
		{ HEAD "a,1,b,2,\"\nc,3,d,4,\"\n", "plan:2: a quote joins" },
		{ HEAD "a,1,b,2,\"x\nc,3,d,4\ne,5,f,6,19\"\n",
		  "plan:2: a quote joins" },
		{ HEAD "a,1,b,2\nc,,d,\n", "plan:3: a device has no port" },
		{ HEAD "a,1,b,2\nRow 1 Rack 2\nc1 3 d1 4\n",
		  "plan:4: this row has another" },
		{ HEAD "a,1,b\n", "plan:2: a device has no port" },
		{ HEAD "a,1,b,2\nc;3;d;4\n",
		  "plan:3: this row has another sep" },
		{ HEAD "a,1,b,2,\"x\nc,3,d,4\n",
		  "plan:2: a cell begins with a" },
		{ "PK\x03\x04xl/workbook.xml", "plan is a workbook" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++)
		if (strncmp(read_back(cases[i][0]), cases[i][1],
			    strlen(cases[i][1])) != 0)
			fail_msg("%s", read_back(cases[i][0]));
	assert_non_null(strstr(read_back("from,to\na,b\n"), "peer_port"));
}

TEST(a_row_past_the_limit_is_refused)
{
	static const char row[] = "a,1,b,2\n";
	char *text =
		malloc(sizeof(HEAD) + sizeof(row) * (IBS_MAX_SHEET_ROWS + 1));
	char *end = stpcpy(text, HEAD);

	for (int i = 0; i <= IBS_MAX_SHEET_ROWS; i++)
		end = stpcpy(end, row);
	assert_string_equal(read_back(text),
			    "plan:1000002: more than 1000000 cables; keep a "
			    "plan for each subnet");
	free(text);
}

static char *put_cell(char *to, const char *text, char separator, bool quote)
{
	quote |= strpbrk(text, ",;\t|\"\n") != NULL;
	if (quote)
		*to++ = '"';
	for (; *text; *to++ = *text++)
		if (*text == '"')
			*to++ = '"';
	if (quote)
		*to++ = '"';
	*to++ = separator;
	return to;
}

static void make_up(char to[16], const char *letters, uint64_t *seed)
{
	unsigned length = 2 + unit_random(seed) % 12;

	for (unsigned i = 0; i < length; i++)
		to[i] = letters[unit_random(seed) % strlen(letters)];
	to[0] = to[length - 1] = 'x';
	to[length] = '\0';
}

/* Notes have no digits: a line of one that reads as a cable is refused. */
TEST(any_text_in_any_order_of_columns_comes_back)
{
	static const char *const headings[] = { "node",	     "port", "peer",
						"peer_port", "note", "" };

	for (uint64_t round = 1; round <= 500; round++) {
		uint64_t seed = round;
		char separator = ",;\t|"[unit_random(&seed) % 4];
		char text[8192], wanted[2048], cells[6][16], *to = text;
		unsigned order[6] = { 0 }, used = 0;

		for (unsigned i = 1; i < 6; i++) {
			unsigned other = unit_random(&seed) % (i + 1);

			order[i] = order[other];
			order[other] = i;
		}
		for (int row = 0; row <= 20; row++) {
			for (int i = 0; i < 6; i++)
				make_up(cells[i],
					i < 4 ? "aZ ,;\"'#=" : "aZ,;\t\"\n",
					&seed);
			for (int i = 1; i < 4; i += 2)
				snprintf(cells[i], 16, "%u",
					 (unsigned)(1 +
						    unit_random(&seed) % 254));
			for (int i = 0; i < 6; i++)
				to = put_cell(to,
					      row ? cells[order[i]] :
						    headings[order[i]],
					      separator,
					      unit_random(&seed) % 2);
			to = stpcpy(to - 1, round % 2 ? "\n" : "\r\n");
			if (row)
				used += snprintf(wanted + used,
						 sizeof(wanted) - used,
						 "%s|%s|%s|%s;", cells[0],
						 cells[1], cells[2], cells[3]);
		}
		assert_string_equal(read_back(text), wanted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sheet_is_read_however_it_was_saved),
		cmocka_unit_test(
			what_could_be_misread_is_refused_with_its_line),
		cmocka_unit_test(a_row_past_the_limit_is_refused),
		cmocka_unit_test(any_text_in_any_order_of_columns_comes_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
