/* Findings on what error counters count. */
#include "findings.h"

LOGIC_TEST(errors_are_reported_at_the_end_that_counts_them)
{
	const char *fault = "link_errors warning node0006:1";

	for (const char *const *counter = LIST("symbol_errors", "rcv_errors",
					       "link_integrity_errors");
	     *counter; counter++) {
		new_world();
		managed_tree();
		judge("--error-window 4 --critical-ber 1e-9");
		fake_do("add node0006 %s=7", *counter);
		sweep();
		assert_findings(fault);
		assert_has(the_finding(), "value=7 peer=leaf02");
		fake_do("add leaf02:2 %s=9", *counter); /* still one link */
		ends_with_only(fault);
	}
}

/* At 200 Gb/s for 300 s, 60 errors are 1e-12. */
LOGIC_TEST(errors_turn_critical_above_the_bit_error_rate)
{
	managed_tree();
	judge("");
	fake_do("add leaf01:3 rcv_errors=59");
	finds("link_errors warning leaf01:3");
	fake_do("add leaf01:3 rcv_errors=2");
	finds("link_errors critical leaf01:3");
	assert_cleared("link_errors warning leaf01:3");
}

LOGIC_TEST(old_errors_and_those_of_other_links_raise_nothing)
{
	managed_tree();
	fake_do("set leaf01:3 symbol_errors=500 rcv_errors=40 link_downs=9");
	judge("");
	fake_do("add leaf01:4 rcv_remote_physical_errors=50");
	fake_do("set leaf01:3 symbol_errors=0 rcv_errors=0 link_downs=0");
	ends_with_only(NONE);
}

LOGIC_TEST(loss_needs_real_traffic)
{
	const char *fault = "packet_loss warning leaf02:1";

	managed_tree();
	judge("");
	fake_do("add leaf02:1 xmit_packets=100 xmit_discards=50");
	sweep();
	assert_findings(NONE);
	fake_do("add leaf02:1 xmit_packets=10000000 xmit_discards=99");
	sweep();
	assert_findings(NONE);
	fake_do("add leaf02:1 xmit_packets=9999800 xmit_discards=200");
	sweep();
	assert_findings(fault);
	assert_near(the_finding(), "value", 2e-5, 2e-11);
	ends_with_only(fault);
}

LOGIC_TEST(a_stuck_error_counter_is_named_and_stuck_wait_counters_are_counted)
{
	const char *errors = "counter_saturated warning node0006:1";
	const char *waits = "counter_saturated info";

	managed_tree();
	judge("");
	fake_do("set node0006 vl15_dropped=65535");
	fake_do("set node0002 xmit_wait=0x100000000");
	fake_do("set node0003 xmit_wait=0x100000000");
	fake_do("set node0007 xmit_wait=0x100000000");
	finds(errors, waits);
	assert_has(nth(0, "ib_finding"), "severity=warning value=1");
	assert_has(nth(1, "ib_finding"), "severity=info value=3");
	for (int host = 2; host <= 7; host++)
		fake_do("reboot node000%d", host);
	ends_with_only(errors, waits);
}
