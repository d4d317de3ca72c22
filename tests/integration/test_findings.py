"""Findings over libibumad, ibsim and OpenSM. Their logic is in ../logic."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Execd, Sim, fat_tree
from support.findings import (PROMPT, ends_with_only, events, finds, settle,
                              standing)

pytestmark = pytest.mark.wire


def test_a_down_link_between_switches_is_critical_and_told_once(sim, judge):
    execd = judge("--init-grace", 30)
    fault = ("link_down", "critical", "leaf02", 7)
    sim.unlink("leaf02", 7)
    finds(execd, fault)  # before the routes change, too
    sim.route()
    finds(execd, fault)
    sim.relink("leaf02", 7)
    ends_with_only(execd, fault)


@pytest.mark.parametrize("mode, rate, severity", [
    ({"width": 1}, 50e9, "warning"), ({"speed": "EDR"}, 100e9, "info")])
def test_a_link_below_what_both_ends_enable(sim, judge, mode, rate, severity):
    sim.model.degrade("node0006", 1, **mode)
    execd = judge()
    fault = ("link_degraded", severity, "leaf02", 2)
    [finding] = finds(execd, fault)
    assert finding["value"] == rate
    assert "both ends enable 4X HDR" in finding["message"]
    sim.model.degrade("node0006", 1)
    ends_with_only(execd, fault)


def test_a_host_that_hangs(sim, judge):
    execd = judge("--mad-timeout", 0.05)
    fault = ("node_unreachable", "warning", "node0006", 1)
    sim.model.silence("node0006")
    assert finds(execd, fault)[0]["peer"] == "leaf02"
    sim.model.revive("node0006")
    ends_with_only(execd, fault)


@pytest.mark.parametrize("switch, fault", [
    ("leaf02", ("node_unreachable", "critical", "leaf02", 0)),
    ("leaf01", ("link_down", "warning", "leaf01", 1))])
def test_a_switch_that_boots_brings_its_ports_up_one_by_one(
        sim, judge, switch, fault):
    execd = judge("--init-grace", 30)
    sim.unlink(switch)
    finds(execd, fault)
    sim.relink(switch, 5, route=False)
    finds(execd, fault)
    sim.relink(switch, 1)
    settle(execd)
    sim.relink(switch)
    ends_with_only(execd, fault)


@pytest.fixture
def plan(sim, tmp_path):
    path = tmp_path / "plan.topo"
    path.write_text(sim.run("ibnetdiscover").stdout)
    return path


def test_a_fabric_as_planned_raises_nothing(judge, plan):
    ends_with_only(judge("--expected-topology", plan))


def test_two_swapped_cables_are_two_findings(sim, judge, plan):
    execd = judge("--expected-topology", plan, "--hold", 600,
                  "--init-grace", 30)
    for node in "node0003", "node0006":
        sim.unlink(node, 1)
    execd.sweep()
    sim.link("node0003", 1, "leaf02", 2, route=False)
    sim.link("node0006", 1, "leaf01", 3)
    first, _ = finds(execd, ("miscabled", "warning", "node0003", 1),
                     ("miscabled", "warning", "node0006", 1))
    assert ("should be cabled to leaf01 port 3, but is cabled to leaf02 port 2"
            in first["message"])


def test_a_stall_that_nothing_explains_names_the_switch(sim, judge):
    execd = judge()
    fault = ("congestion_root", "warning", "spine01", 0)
    sim.model.set_rate("leaf01", 5, xmit_wait=0.5 * 200e9 / 64)
    finds(execd, fault)
    sim.model.set_rate("leaf01", 5, xmit_wait=0)
    ends_with_only(execd, fault)


def test_real_managers_fail_over_and_die_while_counters_arrive(sim, watch):
    master = sim.start_sm("node0002", priority=9)
    standby = sim.start_standby("node0006")
    execd = watch(*PROMPT)
    finds(execd)
    sim.kill_sm(master)
    try:
        finds(execd, ("sm_no_standby", "info", "node0006", 1))
    finally:
        print(sim.sm_report("node0006"))  # was it master?
    assert [e for e in events(execd.history, "raised")
            if e[0] == "sm_changed"] == [
        ("sm_changed", "warning", "node0006", 1)]
    sim.kill_sm(standby)
    finds(execd, ("sm_missing", "critical", "", 0))
    sim.model.add("node0007", 1, xmit_packets=5)
    assert execd.sweep().port("node0007")["xmit_packets"] == 5
    assert execd.history[-1].collector["ports_missed"] == 0


def test_a_real_failover_that_reassigns_lids_is_one_event(sim, watch):
    nodes = "leaf01", "leaf02", "spine01", "node0002", "node0006", "node0007"
    lids = [sim.lid(node) for node in reversed(nodes)]
    for node, lid in zip(nodes, lids):
        sim.set_lid(node, lid)
    master = sim.start_sm("node0002")
    execd = watch("--mute", "sm_no_standby")
    settle(execd)
    assert [sim.lid(node) for node in nodes] == lids
    sim.kill_sm(master)
    settle(execd, 2)
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(sim.start_sm, "node0006", options=["-r"])
        while not starting.done():
            execd.sweep()
        starting.result()
    execd.until(lambda sweep: sweep.all("ib_sm", node="node0006") and
                sweep.collector["ports_missed"] == 0, "the new master")
    settle(execd)
    assert [sim.lid(node) for node in nodes] != lids
    assert events(execd.history, "raised") == [
        ("sm_changed", "warning", "node0006", 1)]


def test_a_fabric_that_never_had_a_manager_is_one_finding():
    with Sim(fat_tree(8, radix=8), route=False) as sim, \
            Execd(sim, *PROMPT) as execd:
        execd.until(standing, "a finding")
        assert standing(execd.sweep()) == [("sm_missing", "critical", "", 0)]
        assert "start a subnet manager" in execd.stderr
