/* Files of keys, OpenSM's neighbors, and the keys' way to the helper. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/discovery/key_stream.h"
#include "source/files/key_file.h"
#include "source/files/neighbors.h"
#include "unit.h"

#define GUID_A "0x0002c90300000010"
#define GUID_B "0x0002c90300000021"
#define KEY_A "0x5ec2e7c0ffee1234"
#define KEY_B "0x5ec2e7c0ffee5678"
#define LINE_A GUID_A " " KEY_A "\n"
#define LINE_B GUID_B " " KEY_B "\n"

static struct ibs_keys keys;
static struct ibs_error err;
static char path[32];

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 16);
}

static FILE *new_file(void)
{
	static int fd = -1;

	if (fd >= 0)
		close(fd);
	fd = memfd_create("keys", 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return fopen(path, "w");
}

static int load(FILE *file, enum ibs_key_kind kind)
{
	fclose(file);
	ibs_keys_release(&keys);
	return ibs_key_file_load(path, kind, &keys, &err);
}

static int load_text(const char *text, enum ibs_key_kind kind)
{
	FILE *file = new_file();

	fputs(text, file);
	return load(file, kind);
}

static void assert_says(const char *part)
{
	if (!strstr(err.text, part) || strstr(err.text, "5ec2") ||
	    strstr(err.text, "c903"))
		fail_msg("wanted \"%s\" and no secret in: %s", part, err.text);
}

TEST(one_key_is_that_of_every_port)
{
	static const char *const texts[] = {
		KEY_A,
		"5EC2E7C0FFEE1234 # ours\r\n",
		"guid " GUID_A "\nm_key " KEY_A "\nvs_key " KEY_A
		"\nsm_key 0x1\n",
		"mkey=" KEY_A "\nvskey=" KEY_A "\n",
		KEY_B " was the old one\nbad face\n" KEY_A "\n",
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(texts); i++) {
		assert_int_equal(load_text(texts[i / 2], i % 2), 0);
		assert_int_equal(keys.count, 0);
		assert_int_equal(ibs_key_of(&keys, 7), number(KEY_A));
	}
	assert_int_equal(load_text("m_key " KEY_A, IBS_VS_KEY), -EINVAL);
	assert_says("holds no VS_Key");
	assert_says("guid2vskey");
}

TEST(only_equal_m_keys_stand_for_ports_that_are_not_listed)
{
	const char *equal = LINE_A GUID_B " " KEY_A "\n";

	assert_int_equal(load_text(equal, IBS_M_KEY), 0);
	assert_int_equal(keys.count, 0);
	assert_int_equal(ibs_key_of(&keys, 7), number(KEY_A));
	assert_int_equal(load_text(equal, IBS_VS_KEY), 0);
	assert_int_equal(ibs_key_of(&keys, number(GUID_B)), number(KEY_A));
	assert_int_equal(ibs_key_of(&keys, 7), 0);
	assert_int_equal(load_text(LINE_A LINE_B "0x0 0x1\n", IBS_M_KEY), 0);
	assert_int_equal(ibs_key_of(&keys, 7), 0);
	assert_int_equal(ibs_key_of(&keys, 0), 0);
}

TEST(a_bad_file_is_refused_by_line_and_never_quoted)
{
	static const char *const cases[][2] = {
		{ "", "holds no M_Key" },
		{ GUID_A ":1 " GUID_B ":1\n", "holds no M_Key" },
		{ "\n" GUID_A " 0x0001 0x0001\n", ":2: three numbers" },
		{ LINE_A "\n" GUID_A " " KEY_B "\n", ":3: an earlier line" },
		{ LINE_A KEY_B "\n", ":2: a number alone, though line 1" },
		{ "m_key " KEY_B "\n" LINE_A,
		  ":2: a port's M_Key, though line 1" },
		{ KEY_A "\n" KEY_B "\n", ":2: a second M_Key" },
		{ GUID_A " 1234\n", ":1: the M_Key could be decimal" },
		{ "1234\n", ":1: the M_Key could be decimal" },
		{ LINE_A GUID_B " " KEY_B "0\n",
		  ":2: this is not a port GUID" },
		{ GUID_B "," KEY_B "\n" LINE_A, ":1: this is not a port GUID" },
		{ LINE_A GUID_B " 0x5ec2e7c0ffee567",
		  ":2: the file seems cut" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		assert_int_equal(load_text(cases[i][0], IBS_M_KEY), -EINVAL);
		assert_says(cases[i][1]);
	}
	assert_int_equal(ibs_key_file_load(KEY_A, IBS_M_KEY, &keys, &err),
			 -ENOENT);
	assert_says("in place of a file's name");
}

TEST(the_number_of_ports_is_limited)
{
	for (unsigned extra = 0; extra <= 1; extra++) {
		FILE *file = new_file();

		for (unsigned i = 1; i <= IBS_MAX_KEYED_PORTS + extra; i++)
			fprintf(file, "%#x %#x\n", i, i);
		assert_int_equal(load(file, IBS_M_KEY), extra ? -EINVAL : 0);
	}
	assert_says(":262145: more than 262144 ports");
}

static void write_number(FILE *file, uint64_t value, uint64_t *seed)
{
	uint64_t style = unit_random(seed) % 3;

	fprintf(file,
		style == 0 ? "0x%016" PRIx64 :
		style == 1 ? "0x%" PRIx64 :
			     "0X%" PRIX64,
		value);
}

/* Each port comes twice, in an order and a spelling that @seed chooses. */
static void load_shuffled(const struct ibs_port_key *ports, unsigned count,
			  uint64_t *seed)
{
	static const char *const gaps[] = { " ", "\t", "   ", " = " };
	static const char *const ends[] = { "\n", "\n\n", "\r\n", " # a\n" };
	FILE *file = new_file();
	unsigned first = unit_random(seed) % count;

	for (unsigned i = 0; i < 2 * count; i++) {
		const struct ibs_port_key *port =
			&ports[(i % 2 ? unit_random(seed) : first + i / 2) %
			       count];

		write_number(file, port->port_guid, seed);
		fputs(gaps[unit_random(seed) % 4], file);
		write_number(file, port->key, seed);
		fputs(ends[unit_random(seed) % 4], file);
	}
	assert_int_equal(load(file, IBS_VS_KEY), 0);
}

static void hand_over(const char *mkey_file, struct ibs_discovery_keys *taken)
{
	char *text = ibs_key_stream_text(&keys, 77, mkey_file);
	FILE *stream = fmemopen(text, strlen(text), "r");

	assert_int_equal(ibs_key_stream_read(stream, taken, &err), 0);
	fclose(stream);
	free(text);
}

TEST(any_order_and_spelling_gives_the_same_keys_to_the_helper)
{
	for (uint64_t round = 1; round <= 200; round++) {
		uint64_t seed = round;
		struct ibs_port_key ports[100];
		unsigned count = 1 + unit_random(&seed) % IBS_ARRAY_SIZE(ports);
		struct ibs_discovery_keys taken;

		for (unsigned i = 0; i < count; i++) {
			ports[i].port_guid = (unit_random(&seed) << 8) + i + 1;
			ports[i].key = unit_random(&seed) >> i % 64;
		}
		load_shuffled(ports, count, &seed);
		hand_over("/a b/c\n/guid2mkey", &taken);
		assert_int_equal(taken.mkeys.count, count);
		for (unsigned i = 0; i < count; i++)
			assert_int_equal(
				ibs_key_of(&taken.mkeys, ports[i].port_guid),
				ports[i].key);
		assert_int_equal(taken.own_guid, 77);
		assert_string_equal(taken.neighbors_path, "/a b/c\n/neighbors");

		load_shuffled(ports, count, &seed);
		assert_true(ibs_keys_equal(&keys, &taken.mkeys));
		assert_int_equal(ibs_keys_add(&keys, UINT64_MAX, 1), 0);
		assert_false(ibs_keys_equal(&keys, &taken.mkeys));
		assert_false(ibs_keys_equal(&taken.mkeys, &keys));
		ports[unit_random(&seed) % count].key++;
		load_shuffled(ports, count, &seed);
		assert_false(ibs_keys_equal(&keys, &taken.mkeys));
		ibs_keys_release(&taken.mkeys);
	}
}

TEST(one_key_goes_to_the_helper_as_earlier_versions_send_it)
{
	struct ibs_discovery_keys taken;

	assert_int_equal(load_text(KEY_A, IBS_M_KEY), 0);

	char *text = ibs_key_stream_text(&keys, 77, NULL);

	assert_string_equal(text, KEY_A);
	free(text);
	hand_over(NULL, &taken);
	assert_int_equal(taken.mkeys.common, number(KEY_A));
}

TEST(neighbors_are_found_by_guid_and_port)
{
	struct ibs_neighbors neighbors = { 0 };
	FILE *file = new_file();

	fputs(GUID_A ":17 " GUID_B ":1\n\n" LINE_A, file);
	fclose(file);
	assert_int_equal(ibs_neighbors_load(path, &neighbors, &err), -EINVAL);
	assert_says(":3: this is not GUID:PORT");
	assert_int_equal(ibs_neighbor_of(&neighbors, number(GUID_A), 17),
			 number(GUID_B));
	assert_int_equal(ibs_neighbor_of(&neighbors, number(GUID_A), 1), 0);
	ibs_neighbors_release(&neighbors);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_key_is_that_of_every_port),
		cmocka_unit_test(
			only_equal_m_keys_stand_for_ports_that_are_not_listed),
		cmocka_unit_test(
			a_bad_file_is_refused_by_line_and_never_quoted),
		cmocka_unit_test(the_number_of_ports_is_limited),
		cmocka_unit_test(
			any_order_and_spelling_gives_the_same_keys_to_the_helper),
		cmocka_unit_test(
			one_key_goes_to_the_helper_as_earlier_versions_send_it),
		cmocka_unit_test(neighbors_are_found_by_guid_and_port),
	};

	return cmocka_run_group_tests_name("key_file", tests, NULL, NULL);
}
