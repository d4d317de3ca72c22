"""The graph as the real helper finds it with libibnetdisc.

The logic is in ../logic/test_graph.c.
"""
import os
import subprocess

import pytest

from support import (BUILD, DEPS, ROOT, Execd, Fabric, Sim, Sweep, fat_tree,
                     parse_lines, program, single_switch, torus)
from support.expect import assert_whole_fabric, ports_of
from support.topologies import assorted

pytestmark = pytest.mark.wire


@pytest.mark.parametrize("model", [True, False], ids=["model", "bare"])
@pytest.mark.parametrize("make", [
    lambda: fat_tree(54, radix=6, sharp=True), lambda: torus(3, 4),
    lambda: single_switch(254, ports=254)], ids=["tree", "torus", "254"])
def test_every_port_of_a_generated_fabric_appears_once(make, model):
    with Sim(make(), model=model) as sim, Execd(sim) as execd:
        assert_whole_fabric(execd.ready(), sim.fabric)


def test_every_width_speed_and_kind_of_node():
    with Sim(assorted()) as sim, Execd(sim) as execd:
        sim.model.set("dual", 1, rcv_errors=1)
        sim.model.set("dual", 2, rcv_errors=2)
        sim.model.set("gateway", 1, rcv_errors=3)
        sweep = execd.ready()
        assert_whole_fabric(sweep, sim.fabric)
        for node, port, errors in ("dual", 1, 1), ("dual", 2, 2), \
                ("gateway", 1, 3):
            assert sweep.port(node, port)["rcv_errors"] == errors
            assert sweep.port(node, port)["lid"] == sim.lid(node, port)
        assert sweep.one("ib_fabric")["hcas"] == len(sim.fabric.of_kind("hca"))
        assert not sweep.findings(kind="link_degraded")


def test_two_hosts_with_no_switch():
    fabric = Fabric()
    fabric.link(fabric.hca("left"), fabric.hca("right"))
    with Sim(fabric) as sim, Execd(sim) as execd:
        assert_whole_fabric(execd.ready(), fabric)


def test_lmc_gives_each_port_once_at_its_base_lid():
    with Sim(fat_tree(8, radix=8), lmc=2) as sim, Execd(sim) as execd:
        assert sim.query("smpquery", "-D", "portinfo", 0, 1)["LMC"] == 2
        sweep = execd.ready()
        assert_whole_fabric(sweep, sim.fabric)
        assert sweep.port("node0007")["lid"] == sim.lid("node0007")
        assert not execd.sweep().findings(kind="duplicate_lid")


def test_2x_is_not_taken_for_wider_than_4x(sim, watch):
    info = sim.query("smpquery", "portinfo", sim.lid("leaf01"), 2)
    assert info["LinkWidthEnabled"] == "1X or 4X or 2X"
    execd = watch()
    assert execd.ready().port("leaf01", 2)["width"] == 4
    assert not execd.sweep().findings(kind="link_degraded")


def test_any_description_stays_a_name(sim, watch):
    cases = dict(zip(sim.fabric.of_kind("hca"), [
        (b"", []), (b"   ", []),
        (b"  gpu   07  HCA-1 ", ["gpu", "07", "HCA-1"]),
        (b'a,b=c "d" e\\', ["a,b=c", '"d"']), (b"x" * 64, ["x" * 64]),
        (b"one\nib_port,x=y up=0i\r\t\x1b[2J", ["one", "up=0i"]),
        (b"bad\xff\xfeutf\xc3", ["bad", "utf"]),
        ("größe".encode(), ["größe"])], strict=True))
    for node, (description, _) in cases.items():
        sim.model.set_description(node, description)
    sweep = watch().ready()
    assert_whole_fabric(sweep, sim.fabric)
    for node, (_, words) in cases.items():
        name, end = sweep.ports[node.guid, 1]["node"], node.ends[1]
        assert name.strip() and all(word in name for word in words)
        assert sweep.ports[end.peer.guid, end.peer_port]["peer"] == name


def test_once_waits_for_discovery(sim):
    sim.model.set_delays(service_us=5000)
    result = sim.run(program("ibsweep-execd"), "--source", "fabric", "--once")
    records = parse_lines(result.stdout)
    assert_whole_fabric(Sweep(records), sim.fabric)
    assert [r.name for r in records].index("ib_collector") == len(records) - 1


def test_an_installed_copy_needs_nothing_of_the_checkout(sim, tmp_path):
    stage = tmp_path / "stage"
    subprocess.run(["make", "-s", "-C", BUILD, "install", f"DESTDIR={stage}"],
                   check=True, capture_output=True)
    execd, = stage.rglob("ibsweep-execd")
    trace = tmp_path / "trace"
    # LeakSanitizer cannot work in a traced process.
    result = sim.run("strace", "-f", "-o", trace, "-e", "trace=%file", execd,
                     "--source", "fabric", "--once",
                     env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert set(Sweep(parse_lines(result.stdout)).ports) == ports_of(sim.fabric)
    calls = trace.read_text().splitlines()
    assert any(f'execve("{stage}{os.sep}' in call and "-discover" in call
               for call in calls)
    test_bed = "ibmodel.so", ".supp", str(DEPS)
    assert not [call for call in calls
                if (str(ROOT) in call or str(BUILD) in call)
                and not any(part in call for part in test_bed)]
