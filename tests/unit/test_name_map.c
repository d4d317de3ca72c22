#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/finding.h"
#include "source/files/name_map.h"
#include "source/files/text_file.h"
#include "unit.h"

#define GUID UINT64_C(0x0002c90300a1b2c3)

static void expect_bytes(const void *bytes, size_t size, const char *name)
{
	struct ibs_name_map *map = NULL;
	struct ibs_error err;

	if (ibs_name_map_parse("map", bytes, size, &map, &err))
		fail_msg("%s", err.text);
	assert_non_null(ibs_name_map_find(map, GUID));
	assert_string_equal(ibs_name_map_find(map, GUID), name);
	assert_null(ibs_name_map_find(map, GUID + 1));
	ibs_name_map_destroy(map);
}

static void expect_refusal(const char *text, const char *start)
{
	struct ibs_name_map *map = NULL;
	struct ibs_error err;

	assert_int_equal(
		ibs_name_map_parse("map", text, strlen(text), &map, &err),
		-EINVAL);
	assert_null(map);
	assert_memory_equal(err.text, start, strlen(start));
}

TEST(every_spelling_gives_the_same_name)
{
	static const char *const forms[] = {
		"0x0002c90300a1b2c3 \"leaf 1\"\n",
		"  0X2C90300A1B2C3\t\" leaf 1 \" # rack 4",
		"0x0002c90300a1b2c3 leaf 1 # rack 4\r\n",
		"0002c90300a1b2c3,leaf 1\r,,\r",
		"\"0002:c903:00a1:b2c3\";\"leaf 1\"\n",
		"783964686103235 \"leaf 1\"\n",
		"\xef\xbb\xbfGUID name\n\n0x0002c90300a1b2c3 \"leaf 1\"\n",
		"$ cat map\n0x0002c90300a1b2c3 \"leaf 1\"\n[root@a ~]# \n",
		"\033]0;a\a\033[1m0x0002c90300a1b2c3\033(B \"leaf 2\b1\"\r\r\n",
		"0x0002c90300a1b2c3\xc2\xa0\xe2\x80\x9cleaf 1\xe2\x80\x9d\n",
		"0x0002c90300a1b2c3 \"leaf 1\"\n0x0002c90300a1b2c3 \"other\"\n",
		"guid,name,rack\n0x0002c90300a1b2c3,leaf 1,R12\n",
		"0x0002c90300a1b2c3;leaf 1;R12\n",
		"0x0002c90300a1b2c4,,R12\n0x0002c90300a1b2c3\t\tleaf 1\n",
		"Switch GUID,Rack,Switch Name\n0x0002c90300a1b2c3,R7,leaf 1\n",
		"GUID,LID,Description\n0x0002c90300a1b2c3,1,leaf 1\n",
		"0x0002c90300a1b2c3\tleaf 1\tR12\n",
		"Hall 2\nRack;Node Name;GUID\nR12;leaf 1;0x0002c90300a1b2c3\n",
		"guid,rack,name\n0x0002c90300a1b2c3,\"R1,\nleft\",leaf 1\n",
		"guid,name\n0x0002c90300a1b2c3,leaf 1 # rack 4\n",
		"GUID\tName\n0x0002c90300a1b2c3\t\"leaf 1\" # rack 4\n",
		"GUID\tName\n0x0002c90300a1b2c3\t\tleaf 1\n",
		"GUID\t\t\tName\tRack\n0x0002c90300a1b2c3\tleaf 1\tR12\n",
		("GUID\tName\tRack\n0x0002c90300a1b2c4\t\tR12\n"
		 "0x0002c90300a1b2c3\tleaf 1\tR12\n"),
		"guid,switch,rack name\n0x0002c90300a1b2c3,leaf 1,R12\n",
		"guid,name,x\n0x1,,R12\n0x0002c90300a1b2c3 leaf 1\n",
		"0x0002c90300a1b2c4 \"\" # none\n0x0002c90300a1b2c3 \"leaf 1\"",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(forms); i++)
		expect_bytes(forms[i], strlen(forms[i]), "leaf 1");

	/* Only the file's own separator ends a name. */
	static const char *const commas[] = {
		"0x0002c90300a1b2c3 leaf, 1\n",
		"0x0002c90300a1b2c3;leaf, 1;R12\n",
		"0x0002c90300a1b2c3,\"leaf, 1\",R12\n"
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(commas); i++)
		expect_bytes(commas[i], strlen(commas[i]), "leaf, 1");
}

TEST(utf16_of_either_byte_order_is_read)
{
	uint16_t text[] =
		u"\ufeff0x0002c90300a1b2c3 \"n\u00e9 \U0001F600\"\r\n";

	for (int order = 0; order < 2; order++) {
		expect_bytes(text, sizeof(text) - 2,
			     "n\xc3\xa9 \xf0\x9f\x98\x80");
		for (size_t i = 0; i < IBS_ARRAY_SIZE(text); i++)
			text[i] = (uint16_t)(text[i] << 8 | text[i] >> 8);
	}
}

TEST(half_a_utf16_character_costs_no_name)
{
	static const uint16_t text[] = u"\ufeff# \xd83d\n0x0002c90300a1b2c3 "
				       u"\"a\xde00 b\xd83d\"\n\xd83dx";

	/* It ends in a whole line, an odd byte, a lone surrogate, or both. */
	for (size_t cut = 3; cut <= 6; cut++)
		expect_bytes(text, sizeof(text) - cut, "a b");
}

/* glibc converts in blocks, and must not stop after one that has a fault. */
TEST(a_name_far_behind_a_lone_surrogate_is_read)
{
	static const uint16_t last[] = u"\n0x0002c90300a1b2c3 leaf";
	static uint16_t text[100000] = { 0xfeff };
	size_t count = IBS_ARRAY_SIZE(text) - IBS_ARRAY_SIZE(last);

	memcpy(text + count, last, sizeof(last));
	for (size_t step = 1; step < count; step *= 3) {
		for (size_t i = 1; i < count; i++)
			text[i] = i % step ? '\n' : 0xd800;
		expect_bytes(text, sizeof(text), "leaf");
	}
}

TEST(a_refusal_mentions_broken_utf16)
{
	uint16_t text[] = u"\ufeff0x1 a\n0x\xd800 b\n";
	struct ibs_name_map *map = NULL;
	struct ibs_error err;

	assert_int_equal(
		ibs_name_map_parse("map", text, sizeof(text), &map, &err),
		-EINVAL);
	assert_non_null(strstr(err.text, "map:2: "));
	assert_non_null(strstr(err.text, "broken UTF-16; save it again"));
	text[9] = 'g';
	assert_int_equal(
		ibs_name_map_parse("map", text, sizeof(text), &map, &err),
		-EINVAL);
	assert_null(strstr(err.text, "UTF-16"));
}

static bool converter_missing;

__typeof__(iconv_open) __real_iconv_open, __wrap_iconv_open;

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
	return __real_iconv_open(to, converter_missing ? "NO-SUCH-SET" : from);
}

TEST(only_utf16_needs_the_converter)
{
	struct ibs_name_map *map = NULL;
	struct ibs_error err;

	converter_missing = true;
	expect_bytes("0x0002c90300a1b2c3 a", 20, "a");

	int rc = ibs_name_map_parse("map", "\xff\xfe", 2, &map, &err);

	converter_missing = false;
	assert_int_equal(rc, -ENOTSUP);
	assert_non_null(strstr(err.text, "gconv/UTF-16.so"));
}

TEST(a_long_name_is_cut_and_a_long_line_refused)
{
	char text[IBS_MAX_LINE_BYTES + 2] = { 0 }, name[IBS_NAME_SIZE] = { 0 };
	int start = snprintf(text, sizeof(text), "0x0002c90300a1b2c3 ");

	memset(text + start, 'n', sizeof(text) - 1 - start);
	memset(name, 'n', sizeof(name) - 1);
	expect_bytes(text, IBS_MAX_LINE_BYTES, name);
	expect_refusal(text, "map:1: the line is longer");
}

TEST(a_mistake_is_refused_with_its_line)
{
	expect_refusal("# a\r\n0x12g4 \"a\"\r\n", "map:2: '0x12g4' is not");
	expect_refusal("0x1 a\n0x10002c90300a1b2c3 b\n", "map:2: ");
	expect_refusal("\"leaf\" 0x0002c90300a1b2c3\n0x1 a\n", "map:1: ");
	expect_refusal("0x1 a\nleaf 2\n", "map:2: ");
	expect_refusal("\nsome other file\n", "map:2: this is not");
	expect_refusal("\x1f\x8b\x08", "map is compressed");
}

TEST(an_empty_map_and_no_map_have_no_names)
{
	struct ibs_name_map *map = NULL;

	assert_int_equal(ibs_name_map_parse("map", NULL, 0, &map, NULL), 0);
	assert_null(ibs_name_map_find(map, 0));
	assert_null(ibs_name_map_find(NULL, GUID));
	ibs_name_map_destroy(map);
}

TEST(a_fifo_and_a_huge_file_are_refused_at_once)
{
	char path[] = "name-map-XXXXXX";
	struct ibs_name_map *map = NULL;
	int fd = mkstemp(path);

	assert_int_equal(ftruncate(fd, ((off_t)IBS_MAX_FILE_MIB << 20) + 1), 0);
	close(fd);
	assert_int_equal(ibs_name_map_load(path, &map, NULL), -EFBIG);
	unlink(path);
	assert_int_equal(ibs_name_map_load(path, &map, NULL), -ENOENT);
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_int_equal(ibs_name_map_load(path, &map, NULL), -EINVAL);
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_same_name),
		cmocka_unit_test(utf16_of_either_byte_order_is_read),
		cmocka_unit_test(half_a_utf16_character_costs_no_name),
		cmocka_unit_test(a_name_far_behind_a_lone_surrogate_is_read),
		cmocka_unit_test(a_refusal_mentions_broken_utf16),
		cmocka_unit_test(only_utf16_needs_the_converter),
		cmocka_unit_test(a_long_name_is_cut_and_a_long_line_refused),
		cmocka_unit_test(a_mistake_is_refused_with_its_line),
		cmocka_unit_test(an_empty_map_and_no_map_have_no_names),
		cmocka_unit_test(a_fifo_and_a_huge_file_are_refused_at_once),
	};

	return cmocka_run_group_tests_name("name_map", tests, NULL, NULL);
}
