"""Faults as libibumad, OpenSM and the real helper process meet them.

The logic is in ../logic/test_faults.c.
"""
import os
import time

import pytest

from support import Execd, Sim, fat_tree, program, single_switch
from support.expect import (assert_harmless, assert_whole_fabric, ports_of,
                            ports_read, ports_where)

pytestmark = pytest.mark.wire


def ends_of(sim, node, port):
    node = sim.fabric[node]
    end = node.ends[port]
    return {(node.guid, port), (end.peer.guid, end.peer_port)}


def is_whole(sim):
    everyone = ports_of(sim.fabric)
    return lambda sweep: (ports_read(sweep) == everyone
                          == ports_where(sweep, state=4, reachable=1))


def discoveries(execd, count):
    """Sweeps until so many further discoveries have ended."""
    for _ in range(count):
        def renewed(sweep):
            ages = [s.collector["topology_age_seconds"]
                    for s in execd.history[-2:]]
            return ages[1] < ages[0]
        execd.until(renewed, "a discovery", pause=0.005)


def test_a_link_is_down_in_the_next_sweep_and_comes_back(sim, watch):
    node, port = "leaf01", 6
    execd = watch("--rediscover", 0.3)
    before = execd.ready().port(node, port)
    sim.unlink(node, port)
    sim.route()
    first = len(execd.history)
    execd.sweep()
    discoveries(execd, 2)
    for sweep in execd.history[first:]:
        assert ports_where(sweep, up=0) == ends_of(sim, node, port)
        assert sweep.port(node, port).tags == before.tags
        assert not {"width", "speed"} & sweep.port(node, port).fields.keys()
        assert sweep.one("ib_fabric")["links_down"] == 1
    assert sweep.port(node, port)["link_downs"] == 1
    sim.relink(node, port)
    assert_whole_fabric([execd.sweep() for _ in range(3)][-1], sim.fabric)


def test_a_silent_node_costs_only_its_own_ports(sim, watch):
    node = "leaf02"
    execd = watch("--rediscover", 0.3, "--mad-timeout", 0.03)
    execd.ready()
    sim.model.silence(node)
    first = len(execd.history)
    execd.sweep()
    discoveries(execd, 2)  # what they cannot find is not therefore down
    silent = ports_of(sim.fabric, node)
    for sweep in execd.history[first:]:
        assert ports_where(sweep, reachable=0) == silent
        assert ports_read(sweep) == ports_of(sim.fabric) - silent
        assert not ports_where(sweep, up=0)
        assert sweep.collector["ports_missed"] == len(silent)
    assert sweep.findings(kind="node_unreachable", node=node)
    sim.model.revive(node)
    assert_whole_fabric(execd.until(is_whole(sim)), sim.fabric)


def test_a_dual_port_host_keeps_its_other_port():
    lost, kept = 1, 2
    fabric = single_switch(1)
    fabric.hca("dual", 2)
    for _ in range(2):
        fabric.link("switch01", "dual")
    with Sim(fabric) as sim, Execd(sim, "--rediscover", 0.2) as execd:
        execd.ready()
        sim.unlink("dual", lost)
        sim.model.set("dual", kept, rcv_errors=3)
        first = len(execd.history)
        execd.sweep()
        discoveries(execd, 2)
        for sweep in execd.history[first:]:
            assert ports_where(sweep, up=0) == ends_of(sim, "dual", lost)
            assert sweep.port("dual", kept)["rcv_errors"] == 3
            assert not sweep.findings(kind="node_unreachable")
        sim.relink("dual", lost)
        assert_whole_fabric(execd.until(is_whole(sim)), fabric)


def test_every_port_is_read_at_one_percent_loss():
    with Sim(fat_tree(256)) as sim:
        sim.model.set_loss(0.01)
        with Execd(sim, "--sweep-timeout", 60) as execd:
            execd.ready()
            for _ in range(3):
                assert_whole_fabric(execd.sweep(), sim.fabric)
        assert sim.model.stats.lost > 20
        assert_harmless(sim.model)


def test_counters_go_on_after_the_subnet_manager_has_died(sim, watch):
    manager = sim.start_sm("node0005")
    execd = watch("--rediscover", 0.3)
    execd.ready()
    sim.kill_sm(manager)
    execd.sweep()
    discoveries(execd, 2)
    assert_whole_fabric(execd.sweep(), sim.fabric)


def test_a_fabric_that_was_never_routed_is_swept_once_it_is():
    with Sim(fat_tree(8, radix=8), route=False) as sim, \
            Execd(sim, "--rediscover-min", 0.05) as execd:
        sweep = execd.until(lambda s: s.ports)
        assert ports_where(sweep, state=2) == ports_of(sim.fabric)
        sim.route()
        assert_whole_fabric(execd.until(is_whole(sim)), sim.fabric)


HELPER_FAULTS = {
    "hangs": "exec sleep 600",
    "crashes": "kill -KILL $$",
    "fails": "exit 3",
    "says nothing": "exit 0",
    "sends half a graph": '"$real" "$@" >graph\n'
                          "head -c $(($(wc -c <graph) / 2)) graph",
    "sends half and hangs": '"$real" "$@" >graph\n'
                            "head -c 100 graph\nexec sleep 600",
    "sends junk": "seq 100000",
}
LATE_FAULTS = {
    "crashes late": "sleep 0.2; kill -KILL $$",
    "fails late": "sleep 0.2; echo nothing answered >&2; exit 1",
    "is too slow": "exec sleep 600",
}


class FaultyHelper:
    """Runs the real helper, or a fault; counts the faulty runs."""

    def __init__(self, folder):
        self._fault, self._runs = folder / "fault", folder / "runs"
        self._runs.touch()
        path = folder / "helper"
        path.write_text(f"""#!/bin/sh
real='{program("ibsweep-discover")}'
[ -e '{self._fault}' ] || exec "$real" "$@"
echo >>'{self._runs}'
. '{self._fault}'
""")
        path.chmod(0o755)
        self.env = {"IBSWEEP_DISCOVER": path}

    def set_fault(self, name):
        new = self._fault.with_suffix(".new")
        new.write_text({**HELPER_FAULTS, **LATE_FAULTS,
                        None: 'exec "$real" "$@"'}[name])
        new.rename(self._fault)

    @property
    def runs(self):
        return len(self._runs.read_text())


@pytest.mark.parametrize("fault", HELPER_FAULTS)
def test_a_bad_helper_leaves_the_previous_graph(sim, watch, tmp_path, fault):
    helper = FaultyHelper(tmp_path)
    hangs = "hangs" in fault
    execd = watch("--rediscover", 0.1, "--discovery-timeout",
                  1.5 if hangs else 60, env=helper.env)
    execd.ready()
    helper.set_fault(fault)
    first = len(execd.history)
    execd.until(lambda _: helper.runs >= 3, "three faulty discoveries")
    for sweep in execd.history[first:]:
        assert_whole_fabric(sweep, sim.fabric)
    assert "discover" in execd.stderr
    sim.model.set_description("node0002", "renamed")
    helper.set_fault(None)
    execd.until(lambda s: s.all("ib_port", node="renamed"))


@pytest.mark.parametrize("fault", LATE_FAULTS)
def test_failing_discoveries_take_a_tenth_of_the_time(watch, tmp_path, fault):
    helper = FaultyHelper(tmp_path)
    helper.set_fault(fault)
    began = time.monotonic()
    execd = watch("--discovery-timeout", 0.3, env=helper.env)
    execd.until(lambda _: helper.runs >= 2, "a second discovery")
    assert time.monotonic() - began > 1.8


def test_another_adapter_that_hangs_does_not_stop_sweeps(sim, watch, tmp_path):
    sim.local.add_device("mlx5_2", on_fabric=False)
    helper = FaultyHelper(tmp_path)
    execd = watch("--rediscover", 0.05, env=helper.env)
    execd.ready()
    helper.set_fault("fails")  # a newer libibnetdisc reads every adapter
    execd.until(lambda _: helper.runs)
    state = sim.local.sysfs / "class/infiniband/mlx5_2/ports/1/state"
    state.unlink()
    os.mkfifo(state)
    assert_whole_fabric(execd.until(lambda _: helper.runs >= 4), sim.fabric)


def test_discovery_waits_for_a_card_that_keeps_to_its_stated_time():
    with Sim(single_switch(3)) as sim:
        card = sim.fabric.of_kind("hca")[-1]
        sim.model.set_response_time(card, smp=18)
        sim.model.set_service_time(card, 650_000)
        listing = sim.run(program("ibsweep"), "topology", "--save", "-")
        assert f"{card.guid:016x}" in listing.stdout
        assert sim.model.stats.peak_smps <= 4
