"""Topologies as people have them: from ibnetdiscover -p, or wrapped."""
import re
import subprocess

import pytest

from support import Execd, Sim, fat_tree, shared
from support.cli import as_json, dump, ibsweep
from support.findings import events, settle
from support.topologies import planar_tree

REAL = ["edr-loopback-cables", "mixed-ufm-lab", "qdr-fdr10-sx6036",
        "ndr-dgx-topograph", "hdr-edr-selene-storage",
        pytest.param("hdr-selene-compute", marks=pytest.mark.slow)]
WRAPPERS = ["fold -w 80", "expand | fold -s -w 80", "fmt -s -w 72",
            "expand | fold -w 100 | sed 's/ *$//'",
            "expand | fold -s -w 76 | sed 's/ *$//; s/^/> /'"]


def discover(sim, path, *options):
    path.write_text(sim.run("ibnetdiscover", *options).stdout)
    return path


def links_of(path):
    """All that a report tells of each link: no labels, no GUIDs of cards."""
    links = as_json("links", "--from", path)
    for link in links:
        for key in "label", "peer_label":
            link.pop(key, None)
        if link["peer_type"] != "switch":
            del link["peer_guid"]
    return sorted(sorted(link.items()) for link in links)


def saved_form(path, folder):
    copy = folder / "saved"
    copy.unlink(missing_ok=True)
    ibsweep("topology", "--from", path, "--save", copy)
    return copy.read_text()


def assert_wrapping_loses_nothing(path, folder):
    whole = saved_form(path, folder)
    for wrapper in WRAPPERS:
        wrapped = folder / "wrapped"
        wrapped.write_bytes(subprocess.check_output(
            wrapper, shell=True, input=path.read_bytes()))
        assert saved_form(wrapped, folder) == whole, wrapper


def assert_same_fabric(sim, folder):
    full = discover(sim, folder / "full")
    report = discover(sim, folder / "report", "-p", "--show")
    assert "DR path" in report.read_text()
    for pair in (report, full), (full, report):
        assert as_json("diff", *pair) == []
    assert (ibsweep("topology", "--from", report).stdout
            == ibsweep("topology", "--from", full).stdout)
    assert links_of(report) == links_of(full)
    return full, report


@pytest.mark.wire
@pytest.mark.parametrize("name", REAL)
def test_the_report_of_a_real_fabric_is_that_fabric(name, tmp_path):
    with Sim(shared(f"fabrics/{name}.topo"), route=False) as sim:
        sim.start_sm()
        _, report = assert_same_fabric(sim, tmp_path)
        assert as_json("diff", report, sim=sim) == []
        found = as_json("check", "--expected-topology", report, sim=sim)
    assert [one["kind"] for one in found["findings"]] == ["sm_no_standby"]
    assert_wrapping_loses_nothing(report, tmp_path)


@pytest.mark.parametrize("name", REAL)
def test_a_real_dump_can_be_wrapped(name, tmp_path):
    assert_wrapping_loses_nothing(shared(f"fabrics/{name}.topo"), tmp_path)


@pytest.mark.wire
def test_a_report_has_the_chassis_of_its_dump(tmp_path):
    fabric = planar_tree(2)
    for router in fabric.of_kind("router"):
        router.description = router.ends[1].peer.description[:-2] + "RT"
    with Sim(fabric) as sim:
        assert_same_fabric(sim, tmp_path)


@pytest.mark.wire
def test_a_report_goes_by_the_name_map_and_can_be_saved(tmp_path):
    fabric = fat_tree(8, radix=8)
    names = tmp_path / "names"
    names.write_text(f"{fabric['node0003'].guid:#x} renamed\n")
    with Sim(fabric) as sim:
        full, report = assert_same_fabric(sim, tmp_path)
        assert as_json("diff", report, full, "--node-name-map", names) == []
        ibsweep("topology", "--from", report, "--save", tmp_path / "plan")
        assert as_json("diff", tmp_path / "plan", full) == []
        assert not ibsweep("topology", "--save", report, sim=sim).stderr


@pytest.mark.wire
def test_a_card_that_comes_late_is_no_replacement(tmp_path):
    with Sim(fat_tree(8, radix=8)) as sim:
        sim.start_sm()
        report = discover(sim, tmp_path / "report", "-p")
        sim.unlink("node0006")
        with Execd(sim, "--expected-topology", report, "--hold", 0,
                   "--rediscover-min", 0.05,
                   "--mute", "sm_no_standby") as execd:
            execd.until(lambda _: events(execd.history, "raised"))
            sim.relink("node0006")
            execd.until(lambda _: events(execd.history, "cleared"))
            settle(execd, 10)
    assert [kind for kind, *_ in events(execd.history, "raised")] == [
        "link_down"]
    assert execd.history[-1].one("ib_fabric")["hcas"] == 8


def test_a_hung_switch_is_of_its_pod_and_no_spine(tmp_path):
    def output(*options):
        return ibsweep("topology", "--from", dump(tmp_path, fabric),
                       *options).stdout

    fabric = fat_tree(32, radix=8, tiers=3)
    tiers = re.search(r"(?s)TIER.*?\n\n", output())[0].strip()
    leaf = fabric["node0001"].ends[1].peer
    leaf.port_count += 2
    edge = fabric.switch("edge", 8)
    for _ in range(2):
        fabric.link(edge, leaf)
    for number in range(4):
        fabric.link(edge, fabric.hca(f"extra{number}"))
    assert f"{tiers}\n1 more switch hangs below the leaves.\n" in output()
    assert re.search(r"=tier2-\d Switches=edge,leaf\[01-", output("--slurm"))
    assert "edge" in ibsweep("map", "--from", dump(tmp_path, fabric)).stdout
