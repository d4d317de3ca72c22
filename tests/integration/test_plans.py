"""Plans by name, through the command."""
import csv
import io
import random

import pytest

from support import Fabric, Sim, fat_tree, shared
from support.cli import as_json, dump, ibsweep
from support.findings import give_managers
from support.sheets import move_cables, sheet

QUICK = "--interval", 0.05
REAL = ["edr-loopback-cables", "mixed-ufm-lab", "qdr-fdr10-sx6036",
        "ndr-dgx-topograph", "hdr-edr-selene-storage", "hdr-selene-compute"]


def write(folder, text, name="plan.csv"):
    (folder / name).write_text(text)
    return folder / name


def cable_of(keys):
    return frozenset([(int(keys["node_guid"], 16), int(keys["port"])),
                      (int(keys["peer_guid"], 16), int(keys["peer_port"]))])


def load(name):
    if name == "generated":
        return fat_tree(200, radix=64, speed="NDR", sharp=True)
    return Fabric.load(shared(f"fabrics/{name}.topo"))


def ndr_tree():
    fabric = fat_tree(40, radix=64, speed="NDR", sharp=True)
    for node in fabric.nodes.values():
        if node.kind == "switch":
            node.description = f"MF0;{node.name}:MQM9700/U1"
        elif node.kind == "hca":
            node.description += " mlx5_0"
    return fabric


@pytest.mark.parametrize("form, both_ends", [("csv", False), ("ndt", True)])
@pytest.mark.parametrize("name", ["generated", *REAL])
def test_ten_moved_cables_are_exactly_those_ten(name, form, both_ends,
                                                tmp_path):
    fabric = load(name)
    plan = write(tmp_path, sheet(fabric, form, both_ends))
    assert as_json("diff", plan, dump(tmp_path, fabric)) == []
    moved, _ = move_cables(fabric, 10, random.Random(form))
    changes = as_json("diff", plan, dump(tmp_path, fabric), status=1)
    assert [change["change"] for change in changes] == ["link_moved"] * 10
    assert {cable_of(change["new"]) for change in changes} == moved


@pytest.mark.parametrize("name", ["generated", "ndr-dgx-topograph"])
def test_a_sweep_finds_them_and_the_work_list_puts_them_right(name, tmp_path):
    fabric = load(name)
    plan = write(tmp_path, sheet(fabric, "ndt"))
    moved, jobs = move_cables(fabric, 10, random.Random(1))
    options = "check", *QUICK, "--expected-topology", plan, "--mute", \
        "sm_no_standby", "--sweep-timeout", 60
    with Sim(fabric, route=False) as sim:
        sim.start_sm()
        findings = as_json(*options, sim=sim, status=1)["findings"]
        work = ibsweep(*options, "--work-list", sim=sim, status=1).stdout
    assert [finding["kind"] for finding in findings] == ["miscabled"] * 10
    assert set(map(cable_of, findings)) == moved
    rows = list(csv.DictReader(io.StringIO(work)))
    assert len(rows) == jobs
    assert sum({"swap": 2, "move": 1}[row["action"]] for row in rows) == 10


def test_a_swap_has_both_ends_labels_and_serials(tmp_path):
    fabric = ndr_tree()
    text = sheet(fabric, "ndt")
    plan = write(tmp_path, text.replace("0023", "X").replace(
        "0024", "0023").replace("X", "0024"))
    with Sim(fabric) as sim:
        give_managers(sim)
        options = "check", *QUICK, "--expected-topology", plan
        said = " ".join(ibsweep(*options, sim=sim, status=1).stdout.split())
        work = ibsweep(*options, "--work-list", "--health", sim=sim, status=1)
        cables = as_json("cables", *QUICK, "--node", "node002[34]*", sim=sim)
    leaf = "MF0;leaf01:MQM9700/U1"
    assert (f"node0024 mlx5_0 port 1 should be cabled to {leaf} port 23 "
            f"(1/12/1), but is cabled to {leaf} port 24 (1/12/2)") in said
    serials = {cable["peer_port"]: cable["peer_serial"] for cable in cables}
    assert list(csv.DictReader(io.StringIO(work.stdout))) == [{
        "action": "swap", "severity": "warning", "kind": "miscabled",
        "node": "node0023 mlx5_0", "port": "1", "label": "",
        "peer": leaf, "peer_port": "23", "peer_label": "Port 1/12/1",
        "serial": serials[23],
        "to": leaf, "to_port": "24", "to_label": "Port 1/12/2",
        "other": "node0024 mlx5_0", "other_port": "1", "other_label": "",
        "other_serial": serials[24],
        "instruction": f"Swap the plugs in {leaf} port 23 (1/12/1) and "
                       f"{leaf} port 24 (1/12/2)."}]


def test_a_refused_row_ends_a_command_with_its_line(sim, tmp_path):
    plan = write(tmp_path, sheet(sim.fabric) + "leaf01,2,node0003,1\n")
    cause = "plan.csv:18: leaf01 [2] is cabled to node0003 [1] here"
    assert cause in ibsweep("check", *QUICK, "--expected-topology", plan,
                            sim=sim, status=3).stdout
    assert cause in ibsweep("diff", plan, sim=sim, status=3).stderr
    assert cause in ibsweep("links", "--from", plan, status=3).stderr


@pytest.mark.parametrize("name", ["generated", "ndr-dgx-topograph"])
def test_the_list_of_links_is_a_plan(name, tmp_path):
    saved = dump(tmp_path, load(name))
    plan = write(tmp_path, ibsweep("links", "--from", saved, "--csv").stdout)
    done = ibsweep("diff", plan, saved)
    assert (done.stdout, done.stderr) == ("No differences.\n", "")


def test_a_sheet_of_another_fabric_is_one_change(tmp_path):
    plan = write(tmp_path, "node,port,peer,peer_port\nsw,1,a,1\nsw,3,b,1\n")
    changes = as_json("diff", plan, dump(tmp_path, ndr_tree()), status=1)
    assert [change["change"] for change in changes] == ["plan_mismatch"]


def test_a_sheet_alone_has_a_shape_and_differs_from_another(tmp_path):
    fabric = ndr_tree()
    plan = write(tmp_path, sheet(fabric, "ndt"))
    shape = as_json("topology", "--from", plan)
    assert [shape[key] for key in ("shape", "switches", "hcas", "links")] == [
        "fat_tree", 4, 40, 104]
    assert "node_guid" not in as_json("links", "--from", plan)[0]
    assert "no GUIDs" in ibsweep("topology", "--from", plan, "--save", "-",
                                 status=3).stderr
    move_cables(fabric, 2, random.Random(1))
    new = write(tmp_path, sheet(fabric, "ndt"), "new.csv")
    changes = as_json("diff", plan, new, status=1)
    assert [change["change"] for change in changes] == ["link_moved"] * 2
