/* Rates and traffic that are not where an InfiniBand mlx5 card has them. */
#include <string.h>

#include "hosts.h"

#define BOND "sysfs ../net/bond0/"
#define DEGRADED "link_degraded warning mlx5_bond_0:1"

static void join_bond(const char *name, const char *net)
{
	set_ethernet(name);
	fake_do("sysfs %s/ports/1/gid_attrs/ndevs/0 %s", name, net);
}

static void make_bond(const char *mode, const char *speed)
{
	add_card("mlx5_bond_0", 1, 0);
	join_bond("mlx5_bond_0", "bond0");
	fake_do(BOND "bonding/mode %s", mode);
	fake_do(BOND "bonding/slaves eth0 eth1");
	fake_do(BOND "speed %s", speed);
	fake_do("sysfs ../net/eth0/operstate up");
	fake_do("sysfs ../net/eth1/operstate up");
}

LOGIC_TEST(a_bond_has_the_rate_that_its_mode_gives)
{
	static const char *const cases[][3] = {
		{ "802.3ad 4", "400000", "rate_bps=400000000000" },
		{ "balance-xor 2", "400000", "rate_bps=400000000000" },
		{ "802.3ad 4", "-1", "!rate_bps" },
		{ "802.3ad 4", "4294967295", "!rate_bps" },
		{ "802.3ad 4", "" /* no file */, "!rate_bps" },
		{ "active-backup 1", "400000",
		  "rate_bps=200000000000 !xmit_bps" },
		{ "broadcast 3", "400000", "rate_bps=200000000000 !xmit_bps" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++, new_world()) {
		make_bond(cases[i][0], "0");
		fake_do(BOND "speed %s", cases[i][1]);
		judge(HOST "--expect-ports 1");
		fake_do("sysfs mlx5_bond_0/ports/1/counters/port_xmit_data "
			"11625000000");
		sweep();
		assert_has(one("ib_hca"), "%s", cases[i][2]);
		if (!strstr(cases[i][2], "!xmit_bps"))
			assert_near(one("ib_hca"), "xmit_bps", 372e9, 1);
		assert_raised(NONE);
		assert_log(NONE);
	}
}

LOGIC_TEST(a_bond_is_found_under_a_vlan_and_kept_without_a_gid)
{
	make_bond("802.3ad 4", "400000");
	join_bond("mlx5_bond_0", "storage");
	fake_do("sysfs ../net/storage/lower_bond0/type 1");
	judge(HOST "--expect-rate 400");
	fake_do("sysfs mlx5_bond_0/ports/1/gid_attrs/ndevs/0");
	sweep();
	assert_has(one("ib_hca"), "rate_bps=400000000000");
	assert_raised(NONE);
}

LOGIC_TEST(a_bond_that_loses_a_member_is_degraded)
{
	make_bond("802.3ad 4", "400000");
	judge(HOST);
	fake_do(BOND "speed 200000");
	finds(DEGRADED);
	assert_says("runs at 200 Gb/s, but it has run at 400 Gb/s");
	fake_do(BOND "speed 400000");
	ends_with_only(DEGRADED);

	fake_do(BOND "bonding/mode active-backup 1");
	fake_do("sysfs ../net/eth1/operstate down");
	judge(HOST);
	finds(DEGRADED);
	assert_says("has lost 1 of the 2 members of bond0");
}

LOGIC_TEST(cards_that_only_the_kernel_bonds_keep_their_own_rates)
{
	make_bond("802.3ad 4", "400000");
	add_card("mlx5_1", 2, 0);
	join_bond("mlx5_1", "bond0");
	judge(HOST "--expect-ports 2");
	assert_int_equal(count("ib_hca rate_bps=200000000000"), 2);
	fake_do("sysfs ../net/eth1/device/infiniband/mlx5_1/node_type 1");
	judge(HOST "--exclude mlx5_1");
	assert_has(one("ib_hca"), "rate_bps=200000000000");
}

LOGIC_TEST(a_bond_counts_whole_against_a_degraded_pcie_link)
{
	make_bond("802.3ad 4", "400000");
	fake_do("sysfs mlx5_bond_0/device/max_link_speed 32.0 GT/s PCIe");
	judge(HOST);
	finds("pcie_degraded warning mlx5_bond_0");
	assert_says("carries 252 of its port's 400 Gb/s");
}

LOGIC_TEST(a_port_that_joins_a_bond_leaves_no_finding)
{
	add_card("mlx5_1", 1, 1);
	set_ethernet("mlx5_1");
	judge(HOST);
	set_up("mlx5_1", false);
	finds("link_down warning mlx5_1:1");
	fake_do("sysfs mlx5_1");
	make_bond("802.3ad 4", "400000");
	finds(NONE);
}

LOGIC_TEST(a_port_below_the_expected_rate_is_degraded)
{
	for (const char *const *name = LIST("a", "b", "c", "d"); *name; name++)
		fake_do("card %s", *name);
	set_ethernet("a");
	set_ethernet("b");
	fake_do("sysfs b/ports/1/rate 40 Gb/sec (4X QDR)");
	fake_do("sysfs c/ports/1/rate 56 Gb/sec (4X FDR)");
	fake_do("sysfs d/ports/1/rate 50 Gb/sec (1X HDR)");
	judge(HOST "--expect-rate 56");
	finds("link_degraded warning b:1", "link_degraded warning d:1");
	assert_contains(text(one("ib_finding device=b"), "message"),
			"runs at 40 Gb/s, but the configuration expects 56");
}

#define HW "sysfs dev/ports/1/hw_counters/"

LOGIC_TEST(traffic_is_found_where_the_driver_keeps_it)
{
	static const char *const drivers[][4] = {
		{ "tx_bytes", "rx_bytes", "tx_pkts", "rx_pkts" },
		{ "tx_bytes", "rx_bytes", "tx_packets", "rx_packets" },
		{ "ip4OutOctets", "ip4InOctets", "ip4OutPkts", "ip4InPkts" },
		{ "tx_bytes_cnt", "rx_bytes_cnt", "tx_packets_cnt",
		  "rx_packets_cnt" },
		{ "hw_tx_bytes_cnt", "hw_rx_bytes_cnt", "hw_tx_packets_cnt",
		  "hw_rx_packets_cnt" },
		{ "tx_rdma_ucast_bytes", "rx_rdma_ucast_bytes",
		  "tx_rdma_ucast_pkts", "rx_rdma_ucast_pkts" },
	};

	for (size_t i = 0; i < 2 * IBS_ARRAY_SIZE(drivers); i++, new_world()) {
		const char *const *files = drivers[i / 2];

		fake_do("card dev");
		fake_do("sysfs dev/ports/1/counters");
		fake_do(HW "rdma_write_bytes 500");
		for (int n = 0; n < 4; n++)
			fake_do(HW "%s %d", files[n], 1001 + n);
		/* The finding makes summary detail report the port. */
		start(HOST "--expect-rate 400 --detail %s",
		      i % 2 ? "summary" : "standard");
		sweep();
		fake_do(HW "%s 12500001002", files[0]);
		sweep();
		assert_has(one("ib_hca"),
			   "xmit_bytes=12500001002 rcv_bytes=1002 "
			   "xmit_packets=1003 rcv_packets=1004 rcv_bps=0");
		assert_near(one("ib_hca"), "xmit_bps", 100e9 + 8, 1);
	}
}

LOGIC_TEST(half_of_a_sum_is_unknown)
{
	fake_do("card dev");
	fake_do("sysfs dev/ports/1/counters");
	fake_do(HW "ip4OutOctets 5");
	fake_do(HW "ip6OutOctets 6");
	judge(HOST);
	fake_do(HW "ip6OutOctets none");
	sweep();
	assert_has(one("ib_hca"), "!xmit_bytes");
	fake_do(HW "ip6OutOctets 8");
	sweep();
	assert_has(one("ib_hca"), "xmit_bytes=13");
}

LOGIC_TEST(a_port_keeps_its_source_of_traffic)
{
	fake_do("card dev");
	fake_do("sysfs dev/ports/1/counters/port_xmit_data 10");
	fake_do(HW "tx_bytes 7000");
	judge(HOST);
	assert_has(one("ib_hca"), "xmit_bytes=40");
	fake_do("sysfs dev/ports/1/counters");
	sweep();
	assert_has(one("ib_hca"), "!xmit_bytes");
}

LOGIC_TEST(soft_roce_has_packets_and_omni_path_has_flits)
{
	fake_do("card dev");
	fake_do("sysfs dev/ports/1/counters");
	fake_do(HW "sent_pkts 3");
	fake_do("card hfi1_0");
	fake_do("sysfs hfi1_0/ports/1/sc2vl/0 0");
	fake_do("sysfs hfi1_0/ports/1/counters/port_rcv_data 10");
	judge(HOST);
	assert_has(one("ib_hca device=dev"), "xmit_packets=3 !xmit_bytes");
	assert_has(one("ib_hca device=hfi1_0"), "rcv_bytes=80");
}

LOGIC_TEST(a_bond_that_forms_is_expected_in_place_of_its_members)
{
	for (int named = 0; named < 2; named++, new_world()) {
		add_card("mlx5_1", 1, 1);
		set_ethernet("mlx5_1");
		judge(named ? HOST "--expect-up mlx5_1" :
			      HOST "--expect-up mlx5_*");
		fake_do("sysfs mlx5_1");
		make_bond("802.3ad 4", "400000");
		finds(named ? "link_down warning mlx5_1:1" : NONE);
		sweep();
		assert_int_equal(count("ib_hca"), 1 + named);
	}
}

LOGIC_TEST(an_unknown_rate_does_not_meet_an_expectation)
{
	fake_do("card mlx5_0");
	fake_do("sysfs mlx5_0/ports/1/rate");
	judge(HOST);
	assert_int_equal(verdict(), IBS_STATUS_OK);
	for (const char *const *options =
		     LIST(HOST "--expect-rate 200", HOST "--expect-width 4",
			  HOST "--expect-speed HDR");
	     *options; options++) {
		judge(*options);
		assert_int_equal(verdict(), IBS_STATUS_UNKNOWN);
	}
}
