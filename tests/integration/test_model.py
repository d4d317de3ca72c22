"""The fabric model, read with the stock tools.

The product is checked against the model, so the model is checked against
programs that share no code with either.
"""
import errno
import json
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import ROOT, Fabric, Sim, fat_tree, need, shared, torus, wait_for
from support.fabric import SPEEDS
from support.layout import COUNTERS
from support.paths import NEW_RDMA_CORE
from support.topologies import assorted

ERRORS = {
    "symbol_errors": ("SymbolErrorCounter", 16),
    "link_recoveries": ("LinkErrorRecoveryCounter", 8),
    "link_downs": ("LinkDownedCounter", 8),
    "rcv_errors": ("PortRcvErrors", 16),
    "rcv_remote_physical_errors": ("PortRcvRemotePhysicalErrors", 16),
    "rcv_switch_relay_errors": ("PortRcvSwitchRelayErrors", 16),
    "xmit_discards": ("PortXmitDiscards", 16),
    "xmit_constraint_errors": ("PortXmitConstraintErrors", 8),
    "rcv_constraint_errors": ("PortRcvConstraintErrors", 8),
    "link_integrity_errors": ("LocalLinkIntegrityErrors", 4),
    "buffer_overruns": ("ExcessiveBufferOverrunErrors", 4),
    "vl15_dropped": ("VL15Dropped", 16),
    "xmit_wait": ("PortXmitWait", 32),
    "xmit_data": ("PortXmitData", 32),
    "rcv_data": ("PortRcvData", 32),
    "xmit_packets": ("PortXmitPkts", 32),
    "rcv_packets": ("PortRcvPkts", 32),
}
# A value of its own for every counter.
DISTINCT = {name: index + 1 for name, index in COUNTERS.items()}


def cables(fabric):
    return {(node.guid, node.kind, node.description, port, end.peer.guid,
             end.peer_port, end.width, end.speed)
            for node, port, end in fabric.ends()}


def discovered(sim, program="ibnetdiscover"):
    path = sim.dir / "discovered.topo"
    path.write_text(sim.run(program).stdout)
    return cables(Fabric.load(path))


def fails(sim, *command):
    """Whether a stock tool gives up, with a short time-out."""
    tool, *args = command
    return sim.run(tool, "-t", 30, *args, check=False).returncode != 0


@pytest.mark.parametrize("model", [True, False])
@pytest.mark.parametrize("make", [
    lambda: fat_tree(16, radix=4, sharp=True), lambda: torus(3, 4, 2)],
    ids=["tree", "torus"])
def test_ibnetdiscover_finds_the_generated_fabric(make, model):
    with Sim(make(), model=model) as sim:
        assert discovered(sim) == cables(sim.fabric)


def test_every_width_and_speed_to_ndr_is_decoded_by_debians_tools():
    with Sim(assorted(SPEEDS[:-1])) as sim:
        assert discovered(sim) == cables(sim.fabric)


@pytest.mark.wire
def test_xdr_is_decoded_by_a_newer_rdma_core():
    program = NEW_RDMA_CORE / "sbin/ibnetdiscover"
    need(program.exists(), "conda-forge's rdma-core (scripts/setup conda)")
    with Sim(assorted()) as sim:
        assert discovered(sim, program) == cables(sim.fabric)


@pytest.mark.parametrize("name", ["ndr-dgx-topograph", "qdr-fdr10-sx6036"])
def test_a_dump_keeps_its_speeds(name):
    with Sim(shared(f"fabrics/{name}.topo"), route=False) as sim:
        assert discovered(sim) == cables(sim.fabric)


def test_a_degraded_link_could_be_better(sim):
    assert "Could be" not in sim.run("iblinkinfo").stdout
    sim.model.degrade("leaf01", 5, width=1, speed="EDR")
    doubts = re.findall(r"1X +25.78125 Gbps.*Could be 4X Could be 53.125",
                        sim.run("iblinkinfo").stdout)
    assert len(doubts) == 2
    sim.model.degrade("leaf01", 5)
    assert "Could be" not in sim.run("iblinkinfo").stdout


@pytest.mark.parametrize("options", [[], ["-x"]], ids=["narrow", "wide"])
def test_each_counter_is_in_its_own_register(sim, options):
    sim.model.set("leaf02", 3, **DISTINCT)
    shown = sim.perfquery("leaf02", 3, *options)
    assert {name: shown[stock] for name, (stock, _) in ERRORS.items()} \
        == {name: DISTINCT[name] for name in ERRORS}
    assert sim.perfquery("leaf02", 2, *options)["PortXmitData"] == 0


def test_narrow_registers_stick_at_all_ones(sim):
    sim.model.set("leaf02", 3, **dict.fromkeys(ERRORS, 2**63 + 5))
    narrow, wide = (sim.perfquery("leaf02", 3, *o) for o in ([], ["-x"]))
    for stock, bits in ERRORS.values():
        assert (narrow[stock], wide[stock]) == (2**bits - 1, 2**63 + 5)


@pytest.mark.parametrize("option, expected", [
    ("-x", {"PortUnicastXmitPkts": "xmit_unicast",
            "PortMulticastRcvPkts": "rcv_multicast"}),
    ("-E", {"PortLocalPhysicalErrors": "local_physical_errors",
            "PortMalformedPktErrors": "malformed_packets",
            "PortLoopingErrors": "looping_errors"}),
    ("-D", {"PortInactiveDiscards": "inactive_discards",
            "PortSwHOQLifetimeLimitDiscards": "hoq_discards"}),
    ("--vlxmitcounters", {"PortVLXmitWait0": "vl0_xmit_wait",
                          "PortVLXmitWait15": "vl15_xmit_wait"}),
    ("-X", {"XmtDataSL0": "sl0_xmit_data", "XmtDataSL15": "sl15_xmit_data"}),
    ("-S", {"RcvDataSL0": "sl0_rcv_data", "RcvDataSL15": "sl15_rcv_data"}),
    ("--rcvcc", {"PortPktRcvFECN": "rcv_fecn", "PortPktRcvBECN": "rcv_becn"}),
    ("--xmitcc", {"PortXmitTimeCong": "xmit_time_congested"}),
    ("-T", {"SyncHeaderErrorCounter": "sync_header_errors",
            "FECCorrectableSymbolCtrLane3": "lane3_corrected",
            "PortFECCorrectableBlockCtr": "fec_corrected_blocks",
            "PortFECUncorrectableBlockCtr": "fec_uncorrectable_blocks",
            "PortFECCorrectedSymbolCtr": "fec_corrected_symbols"}),
])
def test_optional_attributes(sim, option, expected):
    sim.model.set("leaf02", 3, **DISTINCT)
    shown = sim.perfquery("leaf02", 3, option)
    assert {stock: shown.get(stock) for stock in expected} \
        == {stock: DISTINCT[name] for stock, name in expected.items()}, shown


def test_firecode_links_use_the_plain_fec_layout(sim):
    sim.model.set("leaf02", 3, **DISTINCT)
    sim.model.set_fec_mode("leaf02", 3, 1)
    shown = sim.perfquery("leaf02", 3, "-T")
    assert shown["ErrorDetectionCounterLane1"] == DISTINCT["lane1_errors"]
    assert shown["FECCorrectableBlockCtrLane2"] == DISTINCT["lane2_corrected"]
    assert shown["FECUncorrectableBlockCtrLane11"] \
        == DISTINCT["lane11_uncorrectable"]


def test_tick_and_congestion_setting(sim):
    assert sim.perfquery("leaf01", 1, "-c")["Tick"] == 7
    sim.model.set_congestion_control("leaf01", 12)
    shown = sim.query("ibccquery", "SwitchCongestionSetting",
                      sim.lid("leaf01"))
    assert shown["Threshold"] == 12


def test_counters_move_at_their_rate(sim):
    before = time.monotonic()
    sim.model.set_traffic("leaf02", 1, 32e9)
    least = sim.model.total("node0005", 1, "rcv_data")
    words = sim.perfquery("node0005", 1, "-x")["PortRcvData"]
    assert least < words < (time.monotonic() - before) * 1e9


def test_a_set_clears_what_it_selects_and_is_counted(sim):
    sim.model.set("leaf02", 3, symbol_errors=5, rcv_errors=6, xmit_data=7)
    sim.perfquery("leaf02", 3)
    assert sim.model.stats.sets == 0
    sim.run("perfquery", "-R", sim.lid("leaf02"), 3, "0x1")
    shown = sim.perfquery("leaf02", 3)
    assert [shown[name] for name in (
        "SymbolErrorCounter", "PortRcvErrors", "PortXmitData")] == [0, 6, 7]
    assert sim.model.stats.sets == 1
    assert sim.model.total("leaf02", 3, "symbol_errors") == 5
    sim.model.reboot("leaf02")
    assert sim.perfquery("leaf02", 3)["PortXmitData"] == 0


def test_all_port_select_sums(sim):
    sim.model.set("leaf02", 1, rcv_errors=6, link_integrity_errors=9)
    sim.model.set("leaf02", 8, rcv_errors=5, link_integrity_errors=9)
    shown = sim.perfquery("leaf02", 255)
    assert shown["PortRcvErrors"] == 11
    assert shown["LocalLinkIntegrityErrors"] == 15


def test_capabilities_decide_what_a_device_has(sim):
    assert "SymbolErrorCounter" not in sim.perfquery("node0002", 1, "-x")
    sim.model.set_capabilities("node0002", "no_ietf")
    assert "PortUnicastXmitPkts" not in sim.perfquery("node0002", 1, "-x")
    sim.model.set_capabilities("node0002", "narrow_data")
    assert fails(sim, "perfquery", "-x", sim.lid("node0002"), 1)


def test_unsupported_busy_and_redirect_replies(sim):
    def status(*options):
        result = sim.run("perfquery", "-e", *options, sim.lid("leaf02"), 1,
                         check=False)
        return re.findall(r"error status (\w+)", result.stderr)
    sim.model.set_unsupported("leaf02", 0x15)
    assert status("-E") == ["0xc"]
    sim.model.set_busy("leaf02", 1)
    assert status() == ["0x1"]
    sim.model.set("leaf02", 1, rcv_errors=3)
    sim.model.set_redirect("leaf02")
    sim.model.reset_stats()
    assert sim.perfquery("leaf02", 1)["PortRcvErrors"] == 3
    assert sim.model.stats.mads > 2  # it had to ask again
    assert sim.model.stats.misaddressed == 0


def test_a_silent_node_costs_real_time_and_still_forwards(sim):
    sim.model.silence("leaf02", smp=False)
    before = time.monotonic()
    assert fails(sim, "perfquery", sim.lid("leaf02"), 1)
    assert time.monotonic() - before >= 0.03
    assert not fails(sim, "smpquery", "nodeinfo", sim.lid("leaf02"))
    sim.model.silence("leaf02")
    assert fails(sim, "smpquery", "nodeinfo", sim.lid("leaf02"))
    assert sim.perfquery("node0005")
    sim.model.revive("leaf02")
    assert sim.perfquery("leaf02")


def test_delays_add_up(sim):
    sim.model.set_delays(latency_us=20_000, service_us=10_000)
    sim.model.set_service_time("leaf02", 60_000)
    before = time.monotonic()
    sim.perfquery("leaf02")
    assert time.monotonic() - before >= 2 * 0.1  # two requests


def test_retries_hide_loss(sim):
    sim.model.set_loss(0.05)
    path = sim.dir / "lossy.topo"
    path.write_text(sim.run("ibnetdiscover", "-t", 20).stdout)
    assert cables(Fabric.load(path)) == cables(sim.fabric)
    assert sim.model.stats.lost > 0 and sim.model.stats.timeouts == 0
    sim.model.set_loss(1)
    assert fails(sim, "smpquery", "-D", "nodeinfo", 0)


def test_keys_are_checked(sim):
    lid = sim.lid("leaf02")
    sim.model.set_m_key(0x1234)
    assert fails(sim, "smpquery", "nodeinfo", lid)
    assert not fails(sim, "smpquery", "-y", "0x1234", "nodeinfo", lid)
    sim.model.set_m_key(0)
    sim.model.reset_stats()
    sim.local.set_pkeys([0x8001, 0xffff])  # perfquery uses index 0
    assert fails(sim, "perfquery", lid, 1)
    assert sim.model.stats.misaddressed > 0


def raw_mad(sim, *options):
    return json.loads(sim.run(
        sys.executable, ROOT / "tests/support/raw_mad.py", sim.lid("leaf02"),
        *options).stdout)


def test_transaction_ids_follow_the_kernel(sim):
    reply = raw_mad(sim)
    assert (reply["status"], reply["length"]) == (0, 256)
    assert reply["tid"][0] not in (0, 0xaaaaaaaa) and reply["tid"][1] == 77
    assert reply["second_errno"] == errno.EINVAL


@pytest.mark.parametrize("mistake", ["qp=0", "qp=2", "qkey=0",
                                     "agent_class=1"])
def test_a_misaddressed_request_times_out_after_its_retries(sim, mistake):
    reply = raw_mad(sim, mistake, "retries=2")
    assert (reply["status"], reply["length"]) == (errno.ETIMEDOUT, 24)
    assert reply["seconds"] >= 3 * 0.05
    assert sim.model.stats.misaddressed > 0 and sim.model.stats.timeouts == 1


def test_smps_in_flight_are_counted(sim):
    sim.run("ibnetdiscover", "-o", 3)
    assert sim.model.stats.peak_smps == 3
    assert sim.model.stats.smp[0x15] >= 4 * 9 + 8  # ports of switches, hosts


def test_port_info_overrides(sim):
    def port_info(node):
        return sim.query("smpquery", "portinfo", sim.lid(node), 1)
    sim.model.claim_lid("node0002", 0x123)
    assert port_info("node0002")["Lid"] == 0x123
    sim.model.hold_state("leaf02", 1, "Armed")
    assert port_info("leaf02")["LinkState"] == "Armed"
    assert fails(sim, "perfquery", sim.lid("node0005"), 1)
    sim.model.hold_state("leaf02", 1, None)
    assert port_info("node0005")["LinkState"] == "Active"


def test_sm_info_is_real_or_invented(sim):
    def sminfo(node):
        said = sim.run("sminfo", sim.lid(node)).stdout
        return re.search(r"count (\d+) priority (\d+) state \d (\w+)",
                         said).groups()
    assert fails(sim, "sminfo", sim.lid("node0005"))
    sim.start_sm("node0005", priority=9)
    assert sminfo("node0005")[1:] == ("9", "SMINFO_MASTER")
    sim.model.set_sm("node0002", "standby", priority=3)
    assert sminfo("node0002")[1:] == ("3", "SMINFO_STANDBY")
    assert sminfo("node0002") != sminfo("node0002")
    assert "IsSM\n" in sim.run("smpquery", "portinfo", sim.lid("node0002"),
                               1).stdout
    sim.model.set_sm("node0005", stalled=True)
    assert sminfo("node0005") == sminfo("node0005")


def test_threads_get_their_own_answers_from_the_console(sim):
    nodes = ["leaf01", "leaf02", "spine01", "node0002"] * 100
    with ThreadPoolExecutor(4) as pool:
        lids = list(pool.map(sim.lid, nodes))
    assert lids == [sim.lid(node) for node in nodes]


def test_opensm_itself_runs_under_the_model():
    with Sim(fat_tree(8, radix=8), route=False) as sim:
        sim.start_sm("node0005", bare=False)
        assert "SMINFO_MASTER" in sim.run("sminfo").stdout
        assert sim.model.stats.sets > 0 and sim.model.stats.issm_opens == 1


def test_a_standby_takes_over_from_a_master_that_died_owing_an_answer(sim):
    master = sim.start_sm("node0002", priority=9)
    sim.start_standby("node0006")
    master.send_signal(signal.SIGSTOP)
    wait_for(lambda: "IB_TIMEOUT" in sim.sm_report("node0006"), "a lost poll")
    sim.kill_sm(master)
    wait_for(lambda: "SMINFO_MASTER" in sim.sm_report("node0006"), "a master")
    assert sim.model.stats.sets == 0


@pytest.mark.parametrize("fault", ["remove_devices", "unload_umad", "deny"])
def test_the_local_device_fails_and_returns(sim, fault):
    getattr(sim.local, fault)()
    assert fails(sim, "smpquery", "-D", "nodeinfo", 0)
    sim.local.restore()
    assert sim.perfquery("leaf01")


def test_a_vanishing_device_wakes_its_reader(sim):
    sim.model.silence("leaf02")
    child = sim.spawn(["perfquery", "-t", 600_000, sim.lid("leaf02"), 1],
                      stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for(lambda: sim.model.requests("leaf02"), "the request")
    sim.local.remove_devices()
    assert child.wait(60) != 0


def test_the_local_port_follows_its_cable(sim):
    sim.local.add_device("mlx5_0", roce=True)
    assert "Ethernet" in sim.run("ibstat", "mlx5_0").stdout
    assert "State: Active" in sim.run("ibstat", "mlx5_1").stdout
    sim.unlink("node0001", 1)
    assert "State: Down" in sim.run("ibstat", "mlx5_1").stdout
