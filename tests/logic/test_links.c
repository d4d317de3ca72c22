/* Each fault of a link gives its one finding, which goes when it does. */
#include "harness.h"

LOGIC_TEST(a_host_behind_a_down_link_is_not_also_unreachable)
{
	const char *fault = "link_down warning leaf02:2";

	fake_do("tree 8 8");
	fake_do("sm node0001 master 1");
	fake_do("sm leaf01 standby");
	start("--hold 0 --init-grace 30");
	sweeps(5, 1);
	fake_do("unlink node0006");
	sweep();
	assert_findings(fault);
	assert_has(one("ib_finding"), "peer=node0006 peer_port=1");
	assert_has(port_at("leaf02:2"), "up=0 !width");
	assert_has(one("ib_fabric"), "findings_warning=1");
	fake_do("relink node0006");
	SWEEP_UNTIL(!count("ib_finding"));
	assert_raised(fault);
	assert_cleared(fault);
}
