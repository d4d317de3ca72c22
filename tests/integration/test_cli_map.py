"""map: the crossbar and one node, as Graphviz lays them out."""
import collections
import itertools
import json
import re
import shutil
import subprocess

import pytest

from support import Fabric, Sim, fat_tree, need, shared, single_switch
from support.cli import as_json, dump, ibsweep
from support.topologies import planar_tree

REAL = ["edr-loopback-cables", "hdr-edr-selene-storage", "hdr-selene-compute",
        "mixed-ufm-lab", "ndr-dgx-topograph", "qdr-fdr10-sx6036"]
WARNING, CRITICAL = "#e08a00", "#d11f1f"


def texts(item, key="_ldraw_"):
    return [op["text"] for op in item.get(key, []) if op["op"] == "T"]


def laid_out(*args, **more):
    """Boxes and lines. No text may lie on another."""
    need(shutil.which("dot"), "graphviz")
    done = subprocess.run(["dot", "-Tjson"], capture_output=True, text=True,
                          input=ibsweep("map", *args, **more).stdout,
                          check=True)
    assert not done.stderr
    graph = json.loads(done.stdout, strict=False)
    boxes, lines, spans = graph["objects"], graph.get("edges", []), []
    for item, key in itertools.product(boxes + lines,
                                       ["_ldraw_", "_hldraw_", "_tldraw_"]):
        for op in item.get(key, []):
            if op["op"] == "T":
                left = op["pt"][0] - op["width"] * "lcr".index(op["align"]) / 2
                spans.append((left, left + op["width"], op["pt"][1], op))
    for a, b in itertools.combinations(spans, 2):
        assert (abs(a[2] - b[2]) >= 8 or a[1] <= b[0] + 1
                or b[1] <= a[0] + 1), (a, b)
    return boxes, lines


def cables(*args, **more):
    """(node, port, peer, its port) for each line of a map of one node."""
    boxes, lines = laid_out(*args, **more)
    return sorted((texts(boxes[line["tail"]])[0], line["taillabel"],
                   texts(boxes[line["head"]])[0], line["headlabel"])
                  for line in lines)


def cells(*args, **more):
    boxes, lines = laid_out(*args, **more)
    return {tuple(sorted(texts(boxes[line[end]])[0]
                         for end in ("head", "tail"))): line for line in lines}


def site():
    fabric = Fabric()
    for name in "leaf1", "leaf10":
        fabric.switch(name, description=f"MF0;{name}:MQM8700/U1")
    fabric.link("leaf1", "leaf10", 30, 31)
    for leaf, name in [
            ("leaf1", "gpu1 mlx5_0"), ("leaf10", "GPU1.example mlx5_1"),
            ("leaf1", "gpu10 mlx5_0"), ("leaf1", "db.east a"),
            ("leaf1", "db.west a"), ("leaf10", "localhost mlx5_0"),
            ("leaf10", "localhost mlx5_1")]:
        fabric.link(leaf, fabric.hca(f"n{len(fabric.nodes)}",
                                     description=name))
    return fabric


@pytest.mark.parametrize("name", REAL)
def test_real_fabrics_are_legible_and_a_switch_has_all_its_links(name):
    path = shared(f"fabrics/{name}.topo")
    laid_out("--from", path)
    links = [link for link in as_json("links", "--from", path)
             if link["peer_type"] != "sharp"]
    guid = links[0]["node_guid"]
    assert sorted(
        (int(port.split()[0]), int(far.split()[0]))
        for _, port, _, far in cables("--from", path, "--node", guid)
    ) == sorted(
        [(k["port"], k["peer_port"]) for k in links if k["node_guid"] == guid]
        + [(k["peer_port"], k["port"]) for k in links
           if k["peer_guid"] == guid])


def test_the_crossbar_of_a_real_fabric_counts_every_link():
    path = shared("fabrics/ndr-dgx-topograph.topo")
    boxes, lines = laid_out("--from", path)
    assert len(boxes) == 40
    assert {tuple(sorted(boxes[line[end]]["tooltip"]
                         for end in ("head", "tail"))): int(texts(line)[0])
            for line in lines} == collections.Counter(
        tuple(sorted([link["node"], link["peer"]]))
        for link in as_json("links", "--from", path)
        if link["peer_type"] == "switch")
    assert {texts(line)[0] for line in lines
            if 'table border="1"' in line["label"]} == {"1"}


def test_a_crossbar_keeps_cores_and_links_within_a_tier(tmp_path):
    fabric = fat_tree(54, radix=6)
    for name in "leaf01", "leaf09", "spine01", "spine05":
        fabric[name].port_count += 1
    fabric.link("leaf01", "leaf09")
    fabric.link("spine01", "spine05")
    roots = [word for node in fabric.of_kind("switch") if "core" in node.name
             for word in ("--root", hex(node.guid))]
    found = cells("--from", dump(tmp_path, fabric), *roots)
    assert len(found) == 110
    assert all(texts(line) == ["1"] for line in found.values())


@pytest.mark.slow
def test_faults_show_in_a_crossbar_and_at_a_node(tmp_path):
    fabric = fat_tree(144, radix=24)
    live = "--interval", 0.05, "--expected-topology", dump(tmp_path, fabric)
    with Sim(fabric) as sim:
        sim.unlink("leaf03", 13)
        sim.route()
        sim.model.degrade("leaf03", 24, width=1)
        sim.model.degrade("leaf05", 1, width=1)
        found = cells(*live, sim=sim)
        _, lines = laid_out(*live, "--node", "leaf03", sim=sim)
        legend = ibsweep("map", *live, "--node", "leaf03", sim=sim).stdout
    assert {ends: texts(line)[0] for ends, line in found.items()
            if re.search(f"{WARNING}|{CRITICAL}", line["label"])} == {
        ("leaf03", "spine01"): "1/2", ("leaf03", "spine06"): "2"}
    assert {line["taillabel"]: (line["label"], line.get("style"))
            for line in lines if line["color"] in (WARNING, CRITICAL)} == {
        "13": ("link_down", "dashed"), "24": ("1X HDR  link_degraded", None)}
    assert "leaf03 port 24" in legend and "leaf05" not in legend


def test_an_hca_with_two_cables_is_one_and_a_router_is_none(tmp_path):
    fabric = single_switch(2)
    dual = fabric.hca("dual", 2)
    for node in dual, dual, fabric.router("gateway"):
        fabric.link("switch01", node)
    boxes, _ = laid_out("--from", dump(tmp_path, fabric))
    assert texts(boxes[0]) == ["switch01", "3 HCAs", "1 router"]


def test_a_name_is_one_switch_or_all_cards_of_a_host(tmp_path):
    saved = "--from", dump(tmp_path, site()), "--node"
    assert cables(*saved, "gpu1") == [
        ("GPU1.example mlx5_1", "1", "leaf10", "1"),
        ("gpu1 mlx5_0", "1", "leaf1", "1")]
    assert len(cables(*saved, "gpu1 mlx5_0")) == 1
    assert cables(*saved, "LEAF1")[-2] == ("leaf1", "30", "leaf10", "31")
    assert cables(*saved, "af10") == cables(*saved, "lea*0") == cables(
        *saved, hex(site()["leaf10"].guid))


@pytest.mark.parametrize("more, words", [
    (["nothing"], 'no node matches "nothing"'),
    (["gpu[1"], "no node matches"),
    (["leaf"], r'fits 2 nodes.* such as "leaf10?", "leaf10?"$'),
    (["gpu*"], r'fits 3 nodes.* such as "[^,]*", "[^,]*"$'),
    (["db"], r'fits 2 nodes.*"db.west"'),
    (["localhost"], r'fits 2 nodes.* such as "0x0002c9'),
    (["leaf1", "--fold", "pods"], "remove --fold")])
def test_none_or_several_are_refused_and_the_old_file_stays(
        tmp_path, more, words):
    (tmp_path / "m.dot").write_text("old")
    done = ibsweep("map", "--from", dump(tmp_path, site()), "-o",
                   tmp_path / "m.dot", "--node", *more, status=3)
    assert re.search(words, done.stderr)
    assert (tmp_path / "m.dot").read_text() == "old"


def test_ports_have_their_labels(tmp_path):
    path = dump(tmp_path, fat_tree(40, radix=64, speed="NDR"))
    assert cables("--from", path, "--node", "node0024") == [
        ("node0024", "1", "leaf01", "24 (1/12/2)")]


def test_a_chassis_of_planes_is_one_box_and_a_cable_one_line(tmp_path):
    fabric = planar_tree(2)
    saved = "--from", dump(tmp_path, fabric), "--node"
    found = cables(*saved, "leaf01")
    assert found == cables(*saved, hex(fabric["leaf01-3"].guid))
    assert [(node, peer) for node, _, peer, _ in found] == [
        ("leaf01", peer) for peer in ["node0001", "node0002", "node0003",
                                      "node0004", "spine01", "spine01",
                                      "spine02", "spine02"]]


def test_a_director_has_a_box_for_each_chip(tmp_path):
    fabric = fat_tree(8, radix=8)
    for node in fabric.of_kind("switch"):
        node.description = (f"MF0;big:MCS8500/{node.name[0].upper()}"
                            f"{node.name[-2:]}/U1")
    boxes, lines = laid_out("--from", dump(tmp_path, fabric), "--node", "big")
    assert len(lines) == 8
    assert [texts(box)[::2] for box in boxes if "hub" in box["name"]] == [
        [f"big/{chip}/U1", "4 inner links"]
        for chip in ("L01", "L02", "S01", "S02")]


def test_hostile_names_stay_text(tmp_path):
    names = ["\\N \\G tail\\", "%s%n", "</b><&amp;]]> '", "\u6f22\u5b57" * 8]
    fabric = single_switch(3)
    for node, name in zip(fabric.nodes.values(), names):
        node.description = name
    boxes, _ = laid_out("--from", dump(tmp_path, fabric), "--node", "tail")
    assert [texts(box)[0] for box in boxes] == names
