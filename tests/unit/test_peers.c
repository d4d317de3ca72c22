/* The peers file, and whom a host chooses from it. */
#include <stdio.h>
#include <stdlib.h>

#include "../../tools/probe/plan.h"
#include "unit.h"

static struct ibs_peers peers;
static struct ibs_locals locals;
static struct ibs_peer_plan *plan;
static struct ibs_error err;
static unsigned look_ups, last_host = UINT16_MAX;
static bool service_down, has_reverse;

static int parse(const char *text)
{
	ibs_peers_release(&peers);
	return ibs_peers_parse("peers", text, strlen(text), &peers, &err);
}

static void assert_peers(const char *text, const char *expected)
{
	char found[200] = "", *at = found;

	assert_int_equal(parse(expected), 0);
	for (uint32_t i = 0; i < peers.count; i++)
		at += sprintf(at, "%s\n", ibs_peer_name(&peers, i));
	assert_int_equal(strlen(found), strlen(expected));
	assert_int_equal(parse(text), 0);
	at = found;
	for (uint32_t i = 0; i < peers.count; i++)
		assert_string_equal(ibs_peer_name(&peers, i),
				    strsep(&at, "\n"));
	assert_string_equal(at, "");
}

TEST(a_file_as_people_save_it_gives_the_same_peers)
{
	assert_peers("\xef\xbb\xbf# rack 1\r\n\r\n GPU01 \t# spare\r\n"
		     "\"gpu02\",,\r\n,,\r\ngpu01\r\nn[1,3]-ib;\r\n"
		     "a.example.\r\n2001:DB8:0::1\r\n192.0.2.1",
		     "gpu01\ngpu02\nn1-ib\nn3-ib\na.example\n2001:db8::1\n"
		     "192.0.2.1\n");
	assert_int_equal(peers.bad_lines, 0);
	assert_peers("# nobody yet\n", "");
}

TEST(a_bad_line_is_named_and_costs_no_other)
{
	static const char *const cases[][2] = {
		{ "192.0.2.1 gpu01", "more than one word" },
		{ "gpu01,gpu02", "more than one word" },
		{ "192.0.2", "no whole address" },
		{ "192.0.2.010", "no whole address" },
		{ "0x7f.1", "no whole address" },
		{ "192.0.2.1/24", "prefix length" },
		{ "gpu01:18515", "without a port" },
		{ "gpu01..", "no host name" },
		{ "224.0.0.1", "no single host" },
		{ "ff02::1", "no single host" },
		{ "fe80::1", "link-local" },
		{ "gpu[01-", "is not closed" },
	};
	char text[64];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		sprintf(text, "a\n%s\nb\n", cases[i][0]);
		assert_peers(text, "a\nb\n");
		assert_int_equal(peers.bad_lines, 1);
		assert_memory_equal(peers.first_bad.text, "peers:2: ", 9);
		assert_int_equal(parse(cases[i][0]), -EINVAL);
		assert_non_null(strstr(err.text, cases[i][1]));
	}
	assert_int_equal(parse("a[1-50000]\nb[1-50000]\nc"), -E2BIG);
}

/* "nH-R" and "hsn-H-R" are host H on rail R; "nH" is its Ethernet. */
static struct ibs_ip address_of(unsigned host, unsigned rail)
{
	return (struct ibs_ip){ 4, { 10, rail, host >> 8, host & 255 } };
}

static void resolve(void *self, const char *name, struct ibs_ips *to)
{
	char *rest;
	unsigned host = strtoul(name + strcspn(name, "0123456789"), &rest, 10);
	unsigned rail = *rest == '-' ? strtoul(rest + 1, NULL, 10) : 99;

	(void)self;
	look_ups++;
	if (host && host <= last_host && !service_down)
		to->items[to->count++] =
			address_of(host + 5000 * !!strstr(name, ".far"), rail);
}

static void name_of(void *self, const struct ibs_ip *address, char *name)
{
	(void)self;
	if (has_reverse)
		sprintf(name, "hsn-%u-%u.example",
			address->bytes[2] << 8 | address->bytes[3],
			address->bytes[1]);
}

static void become(unsigned host, unsigned rails)
{
	locals.count = rails + 1;
	for (unsigned i = 0; i <= rails; i++) {
		struct ibs_local *local = &locals.items[i];

		*local = (struct ibs_local){ address_of(host,
							i < rails ? i : 99),
					     { 4, { 255, 255 } } };
		if (i < rails)
			sprintf(local->device, "mlx5_%u", i);
		local->selected = i < rails;
	}
}

static void make_plan(const char *host_name, bool again)
{
	static const struct ibs_resolver resolver = { resolve, name_of };
	struct ibs_peer_plan *before = plan;

	look_ups = 0;
	plan = ibs_peer_plan_make(&(struct ibs_peer_plan_order){
		&peers, &locals, &resolver, host_name, 8, again ? before : NULL,
		again });
	free(before);
	assert_non_null(plan);
}

static const struct ibs_planned_pair *pair_of(const char *peer)
{
	for (uint32_t i = 0; i < plan->count; i++)
		if (!strcmp(plan->pairs[i].peer, peer))
			return &plan->pairs[i];
	return NULL;
}

TEST(every_port_of_every_host_is_probed_by_eight)
{
	static unsigned probers[301][4];
	char name[16];

	assert_int_equal(parse("n[1-300]-[0-3]"), 0);
	for (unsigned host = 1; host <= 300; host++) {
		become(host, 4);
		sprintf(name, "n%u", host);
		make_plan(name, false);
		assert_int_equal(plan->count, 4 * 8);
		assert_true(look_ups < 300);
		for (uint32_t i = 0; i < plan->count; i++) {
			const uint8_t *to = plan->pairs[i].to.bytes;

			assert_int_equal(plan->pairs[i].from.bytes[1], to[1]);
			assert_int_not_equal(to[2] << 8 | to[3], host);
			probers[to[2] << 8 | to[3]][to[1]]++;
		}
	}
	for (unsigned i = 4; i < 301 * 4; i++)
		assert_int_equal(probers[i / 4][i % 4], 8);
}

TEST(one_more_host_changes_at_most_one_peer)
{
	for (unsigned host = 1; host <= 40; host++) {
		struct ibs_planned_pair before[8];
		unsigned kept = 0;

		become(host, 1);
		assert_int_equal(parse("n[1-40]-0"), 0);
		make_plan("", false);
		memcpy(before, plan->pairs, sizeof(before));
		assert_int_equal(parse("n41-0\nn[1-40]-0"), 0);
		make_plan("", false);
		for (int i = 0; i < 8; i++)
			kept += pair_of(before[i].peer) != NULL;
		assert_in_range(kept, 7, 8);
	}
}

TEST(a_host_skips_itself_under_any_name)
{
	become(7, 2);
	assert_int_equal(parse("n7\nN7.example\nalias7-1\n10.0.0.7\n10.99.0.7\n"
			       "127.0.1.1\n::1\nn7-0.far\nn8-0\nn8-0.example"),
			 0);
	make_plan("n7.example", false);
	assert_int_equal(plan->count, 2);
	assert_non_null(pair_of("n7-0.far"));
}

TEST(an_alias_is_found_without_asking_for_every_name)
{
	assert_int_equal(parse("hsn-[1-2000]-0"), 0);
	become(1234, 1);
	has_reverse = true;
	make_plan("other", false);
	assert_string_equal(plan->own_name, "hsn-1234-0");
	assert_true(look_ups < 20);
	has_reverse = false;
	make_plan("other", false);
	assert_string_equal(plan->own_name, "hsn-1234-0");

	become(3000, 1);
	make_plan("other", false);
	make_plan("other", true);
	assert_int_equal(look_ups, 8);
}

TEST(addresses_outlast_a_failure_of_the_name_service)
{
	struct ibs_planned_pair before[8];

	assert_int_equal(parse("hsn-[1-100]-0"), 0);
	become(5, 1);
	make_plan("other", false);
	memcpy(before, plan->pairs, sizeof(before));
	service_down = true;
	make_plan("other", true);
	service_down = false;
	assert_int_equal(plan->count, 8);
	for (int i = 0; i < 8; i++)
		assert_int_equal(
			ibs_ip_compare(&before[i].to, &plan->pairs[i].to), 0);
}

TEST(so_do_those_of_eight_rails)
{
	struct ibs_planned_pair before[64];

	assert_int_equal(parse("n[1-300]-[0-7]"), 0);
	become(5, 8);
	make_plan("n5", false);
	memcpy(before, plan->pairs, sizeof(before));
	service_down = true;
	make_plan("n5", true);
	make_plan("n5", true);
	service_down = false;
	assert_int_equal(plan->count, 64);
	for (int i = 0; i < 64; i++)
		assert_int_equal(
			ibs_ip_compare(&before[i].to, &plan->pairs[i].to), 0);
}

TEST(names_of_hosts_yet_to_come_take_no_place)
{
	static unsigned probers[101][8];
	char name[16];

	assert_int_equal(parse("n[1-128]-[0-7]"), 0);
	last_host = 100;
	for (unsigned host = 1; host <= 100; host++) {
		become(host, 8);
		sprintf(name, "n%u", host);
		make_plan(name, false);
		for (uint32_t i = 0; i < plan->count; i++) {
			const uint8_t *to = plan->pairs[i].to.bytes;

			probers[to[3]][to[1]]++;
		}
	}
	last_host = UINT16_MAX;
	for (unsigned i = 8; i < 101 * 8; i++)
		assert_int_equal(probers[i / 8][i % 8], 8);
}

TEST(a_peer_that_no_port_can_reach_is_told_of_once)
{
	assert_int_equal(parse("n2\nn3-50\nn4-1\ntypo"), 0);
	become(1, 2);
	make_plan("n1", false);
	assert_int_equal(plan->count, 5);
	assert_int_equal(pair_of("n2")->contact, IBS_CONTACT_ELSEWHERE);
	assert_int_equal(pair_of("n3-50")->contact, IBS_CONTACT_ELSEWHERE);
	assert_int_equal(pair_of("typo")->contact, IBS_CONTACT_NO_ADDRESS);

	/* RoCE crosses routers, but not to the management network. */
	locals.items[0].routable = true;
	make_plan("n1", false);
	assert_int_equal(pair_of("n2")->contact, IBS_CONTACT_ELSEWHERE);
	assert_int_equal(pair_of("n3-50")->contact, IBS_CONTACT_SEEKING);
	assert_int_equal(pair_of("n4-1")->from.bytes[1], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_as_people_save_it_gives_the_same_peers),
		cmocka_unit_test(a_bad_line_is_named_and_costs_no_other),
		cmocka_unit_test(every_port_of_every_host_is_probed_by_eight),
		cmocka_unit_test(one_more_host_changes_at_most_one_peer),
		cmocka_unit_test(a_host_skips_itself_under_any_name),
		cmocka_unit_test(
			an_alias_is_found_without_asking_for_every_name),
		cmocka_unit_test(
			addresses_outlast_a_failure_of_the_name_service),
		cmocka_unit_test(so_do_those_of_eight_rails),
		cmocka_unit_test(names_of_hosts_yet_to_come_take_no_place),
		cmocka_unit_test(a_peer_that_no_port_can_reach_is_told_of_once),
	};

	return cmocka_run_group_tests_name("peers", tests, NULL, NULL);
}
