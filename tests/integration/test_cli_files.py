"""The commands that need no fabric: usage, --from and diff."""
import collections
import csv
import io
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import (Fabric, fat_tree, hypercube, need, program, shared,
                     single_switch, torus)
from support.cli import as_json, dump, ibsweep
from support.released import COMMANDS
from support.topologies import planar_tree

TOP = Path(__file__).parents[2]
HOSTILE = ['=cmd|" /C calc"!A0', "a,b;@SUM(1)", "\\N \\G tail\\", "%s%n",
           "</b><&amp;]]> '", "-2+3", "\u6f22\u5b57" * 8, "+x lid 7 1xSDR"]


@pytest.fixture
def tree(tmp_path):
    return dump(tmp_path, fat_tree(8, radix=8))


def hostile_fabric():
    fabric = fat_tree(16, radix=8, uplinks=6)
    for switch, text in zip(fabric.of_kind("switch"), HOSTILE):
        switch.description = text
    return fabric


def drawn(tmp_path, path, *options):
    """The texts of each box in the SVG, and how many lines join them."""
    need(shutil.which("dot"), "graphviz")
    done = ibsweep("map", "--from", path, "-o", tmp_path / "m.svg", *options)
    assert not done.stderr
    groups = ElementTree.parse(tmp_path / "m.svg").findall(".//{*}g")
    boxes = [[text.text for text in group.findall(".//{*}text")]
             for group in groups if group.get("class") == "node"]
    return boxes, sum(group.get("class") == "edge" for group in groups)


@pytest.mark.parametrize("args, words", [
    ([], "Usage: ibsweep COMMAND"),
    (["chek"], 'unknown command "chek"\nUsage:'),
    (["check", "--clear-counters"], "never clears"),
    (["check", "--csv"], "check does not take --csv"),
    (["check", "--sweeps", "1"], "--sweeps cannot be"),
    (["check", "--no-such\033[2J"], "no-such?[2J"),
    (["links", "--source", "host"], "only on the fabric"),
    (["links", "--json", "--csv"], "not both"),
    (["links", "--from"], "needs a value"),
    (["topology", "--save", "--json"], "--save needs a value"),
    (["links", "--from", "x", "--errors"], "has no counters"),
    (["topology", "x.topo"], "goes after --from"),
    (["topology", "--from", "/none"], "cannot open /none"),
    (["map", "--fold", "all"], "--fold cannot be"),
    (["diff"], "needs a file"),
])
def test_a_mistake_is_named_and_never_passes_for_a_verdict(args, words):
    done = ibsweep(*args, status=3)
    assert words in done.stderr and not done.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_in_the_manuals_and_the_completion(command):
    text = ibsweep(command, "--help").stdout
    names = set(re.findall(r"^  (--[a-z-]+)", text, re.M))
    own = re.findall(r"^  (--[a-z-]+)", text.split("The other")[0], re.M)
    manual = (TOP / "man/ibsweep.1").read_text().replace("\\-", "-")
    assert [name for name in names if name not in manual] == []
    page = (TOP / "docs/command.md").read_text()
    assert [name for name in own if name not in page] == []
    assert set(complete(command, "--")) == names - {"--clear-counters"}


def complete(*words):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ibsweep; '
              'echo "${COMPREPLY[@]}"')
    return subprocess.check_output(
        ["bash", "-c", script, TOP / "contrib/bash-completion/ibsweep",
         program("ibsweep"), *words], text=True).split()


def test_letter_case_does_not_matter_in_own_options(tree):
    assert (ibsweep("map", "--From", tree, "--FOLD", "Tiers").stdout ==
            ibsweep("map", "--from", tree, "--fold", "tiers").stdout)


def test_completion_knows_commands_and_choices():
    assert complete("to") == ["top", "topology"]
    assert complete("check", "--source", "") == ["host", "fabric", "all"]
    assert complete("map", "--fold", "=", "p") == ["pods"]


@pytest.mark.parametrize("fabric, wanted", [
    (fat_tree(24, radix=8, uplinks=2, sharp=True),
     dict(shape="fat_tree", tiers=2, switches=6, hcas=24, sharp_nodes=6,
          links=38, diameter=2, oversubscription=3)),
    (fat_tree(54, radix=6), dict(tiers=3, diameter=4, oversubscription=1)),
    (torus(3, 5, 4), dict(shape="torus", dimensions="5x4x3", tiers=None)),
    (hypercube(3), dict(shape="hypercube", dimensions="2x2x2", diameter=3)),
    (single_switch(3), dict(shape="single_switch", oversubscription=None)),
])
def test_topology_of_generated_fabrics(tmp_path, fabric, wanted):
    found = as_json("topology", "--from", dump(tmp_path, fabric))
    assert {key: found.get(key) for key in wanted} == wanted


@pytest.mark.parametrize("name, counts", [
    ("hdr-selene-compute", [204, 322, 140]),
    ("hdr-edr-selene-storage", [64, 64, 32]),
    ("ndr-dgx-topograph", [31, 9]),
])
def test_real_switches_get_the_tiers_of_their_hidden_names(name, counts):
    text = shared(f"fabrics/{name}.topo").read_text()
    truth = {f"0x{guid}": 3 if "CORE" in label else 1 + ("SPINE" in label)
             for guid, label in re.findall(r'^Switch.*"S-(\w+)"(.*)', text,
                                           re.M)}
    nameless = re.sub(r'(#[^"\n]*)".*"', r'\1""', text)
    found = as_json("topology", "--from", "-", input=nameless)
    assert all(row["node"] == row["node_guid"] for row in found["by_switch"])
    assert {row["node_guid"]: row["tier"]
            for row in found["by_switch"]} == truth
    assert [tier["switches"] for tier in found["by_tier"]] == counts


@pytest.mark.parametrize("name", [
    "hdr-selene-compute", "hdr-edr-selene-storage", "ndr-dgx-topograph",
    "qdr-fdr10-sx6036", "mixed-ufm-lab", "edr-loopback-cables"])
def test_real_dumps_give_each_cable_once_and_survive_saving(tmp_path, name):
    path = shared(f"fabrics/{name}.topo")
    wanted = collections.Counter(
        (node.guid, port, end.peer.guid, end.peer_port, end.width, end.speed)
        for node, port, end in Fabric.load(path).ends())
    found = collections.Counter()
    for row in as_json("links", "--from", path):
        near = int(row["node_guid"], 16), row["port"]
        far = int(row["peer_guid"], 16), row["peer_port"]
        found.update((*a, *b, row["width"], row["speed"])
                     for a, b in [(near, far), (far, near)])
    assert found == wanted
    ibsweep("topology", "--from", path, "--save", tmp_path / "saved")
    assert as_json("diff", path, tmp_path / "saved") == []


def test_a_bad_file_is_refused_with_its_line(tree):
    tree.write_text("".join(tree.read_text().splitlines(True)[:14]))
    done = ibsweep("topology", "--from", tree, status=3)
    assert f"{tree}:11: " in done.stderr and "cut short" in done.stderr


def test_endless_input_is_refused():
    done = ibsweep("topology", "--from", "/dev/zero", status=3)
    assert "larger than 128 MiB" in done.stderr


def test_a_full_disk_is_an_error(tree):
    done = ibsweep("topology", "--from", tree, "--save", "/dev/full", status=3)
    assert "No space left" in done.stderr


def test_saving_keeps_the_link_and_mode_of_the_old_file(tree, tmp_path):
    old, link = tmp_path / "old", tmp_path / "link"
    old.touch(0o640)
    link.symlink_to(old)
    ibsweep("topology", "--from", tree, "--save", link)
    assert link.is_symlink() and old.stat().st_mode & 0o777 == 0o640
    assert as_json("diff", tree, old) == []
    assert sorted(os.listdir(tmp_path)) == ["fabric.topo", "link", "old"]


def test_links_are_filtered_by_node_and_named_by_the_map(tree, tmp_path):
    guid = as_json("links", "--from", tree, "--node", "NODE0003")[0][
        "node_guid"]
    (tmp_path / "map").write_text(f'{guid} "login"\n')
    lines = ibsweep("links", "--from", tree, "--node", guid,
                    "--node-name-map", tmp_path / "map").stdout.splitlines()
    assert lines == ["NODE   PORT  PEER    PORT  LINK        RATE",
                     "login     1  leaf01     3  4X HDR  200 Gb/s"]
    assert len(as_json("links", "--from", tree, "--node", "spine*1")) == 4
    ibsweep("links", "--from", tree, "--node", "nobody", status=3)


def test_a_dump_is_degraded_only_against_an_expectation(tmp_path):
    fabric = single_switch(2)
    fabric.link("switch01", fabric.hca("slow"), width=1)
    options = "links", "--from", dump(tmp_path, fabric), "--degraded"
    ibsweep(*options, status=3)
    assert [row["peer"] for row in as_json(*options, "--expect-width", 4)] == [
        "slow"]


def test_speed_does_not_make_up_for_width_nor_width_for_speed(tmp_path):
    fabric = single_switch(2)
    fabric.link("switch01", fabric.hca("narrow"), width=2, speed="NDR")
    fabric.link("switch01", fabric.hca("slow"), width=8, speed="EDR")
    rows = as_json("links", "--from", dump(tmp_path, fabric), "--degraded",
                   "--expect-width", 4, "--expect-speed", "HDR")
    assert [row["peer"] for row in rows] == ["narrow", "slow"]


def test_hostile_names_stay_text_in_json_csv_and_saved_files(tmp_path):
    path = dump(tmp_path, hostile_fabric())
    rows = as_json("links", "--from", path)
    assert {row["node"] for row in rows} == set(HOSTILE)
    cells = list(csv.DictReader(io.StringIO(
        ibsweep("links", "--from", path, "--csv").stdout)))
    assert [cell["node_guid"] for cell in cells] == [
        row["node_guid"] for row in rows]
    for cell, row in zip(cells, rows):
        assert cell["node"].replace("'", "") == row["node"].replace("'", "")
        assert not re.search(r"(^|;)[=+@-]", cell["node"])
        assert (cell["speed"], cell["symbol_errors"]) == ("HDR", "")
    ibsweep("topology", "--from", path, "--save", tmp_path / "saved")
    assert as_json("links", "--from", tmp_path / "saved") == rows


def test_columns_line_up_past_wide_characters(tmp_path):
    text = ibsweep("links", "--from", dump(tmp_path, hostile_fabric()),
                   env={"LC_ALL": "C"}).stdout
    assert len({len(re.sub("[\u4e00-\u9fff]", "ww", line))
                for line in text.splitlines()}) == 1


def test_hostile_names_stay_text_in_a_map(tmp_path):
    boxes, _ = drawn(tmp_path, dump(tmp_path, hostile_fabric()))
    shown = {re.sub(r"\s", "", "".join(box[:-1])) for box in boxes}
    assert {name.replace(" ", "") for name in HOSTILE} <= shown


@pytest.mark.parametrize("fabric, options, box_count, line_count", [
    (fat_tree(50, radix=16), [], 11, 28),
    (fat_tree(50, radix=16), ["--fold", "tiers"], 2, 1),
    (fat_tree(54, radix=6), ["--fold", "pods"], 15, 24),
    (fat_tree(2048, radix=64), [], 16, 64),
    (torus(5, 3), [], 15, 30),
    (torus(6, 6, 6), [], 36, 72),
    (single_switch(5), [], 1, 0),
])
def test_a_map_folds_as_it_grows_and_loses_no_hca(
        tmp_path, fabric, options, box_count, line_count):
    boxes, lines = drawn(tmp_path, dump(tmp_path, fabric), *options)
    assert (len(boxes), lines) == (box_count, line_count)
    assert sum(int(text.split()[0]) for box in boxes for text in box
               if " HCA" in text) == len(fabric.of_kind("hca"))


def test_the_map_of_selene_fits_a_page(tmp_path):
    boxes, lines = drawn(tmp_path, shared("fabrics/hdr-selene-compute.topo"))
    assert len(boxes) <= 40 and lines <= 100
    assert sum(int(box[0].split()[0]) for box in boxes) == 666


def test_without_dot_the_old_picture_stays(tree, tmp_path):
    (tmp_path / "m.svg").write_text("old")
    done = ibsweep("map", "--from", tree, "-o", tmp_path / "m.svg", status=3,
                   env={"PATH": "/none"})
    assert "install graphviz" in done.stderr
    assert (tmp_path / "m.svg").read_text() == "old"
    assert ibsweep("map", "--from", tree).stdout.startswith("graph ")


def test_diff_names_each_change_once(tree, tmp_path):
    fabric = fat_tree(8, radix=8)

    def unplug(node, port=1):
        end = fabric[node].ends.pop(port)
        return end.peer.ends.pop(end.peer_port)

    for node in "node0002", "node0005", "node0004":
        unplug(node)
    fabric.link("leaf02", "node0002", 1, 1)
    fabric.link("leaf01", "node0005", 2, 1)
    fabric.link("leaf01", "node0004", 4, 1, width=2)
    unplug("leaf02", 8)
    fabric["node0003"].guid += 0x100000
    fabric["node0003"].system_guid += 0x100000
    fabric["node0006"].description = "renamed"
    fabric.link("spine01", fabric.hca("login"))
    changed = dump(tmp_path, fabric, "new.topo")
    changes = as_json("diff", tree, changed, status=1)
    assert sorted((c["change"], (c.get("new") or c["old"])["node"])
                  for c in changes) == [
        ("link_added", "spine01"), ("link_changed", "leaf01"),
        ("link_moved", "node0002"), ("link_moved", "node0005"),
        ("link_removed", "leaf02"), ("node_added", "login"),
        ("node_renamed", "renamed"), ("node_replaced", "node0003")]
    assert re.search(r"link_moved +node0002 port 1 +leaf01 port 2 \(4X HDR\) "
                     r"+leaf02 port 1 \(4X HDR\)\n",
                     ibsweep("diff", tree, changed, status=1).stdout)
    assert ibsweep("diff", tree, tree).stdout == "No differences.\n"


def test_planes_are_shown_as_chassis_and_cables(tmp_path):
    fabric = planar_tree(3)
    whole = dump(tmp_path, fabric)
    found = as_json("topology", "--from", whole)
    assert [found[key] for key in
            ("shape", "tiers", "diameter", "planes", "switches", "hcas",
             "oversubscription")] == ["fat_tree", 2, 2, 4, 5, 12, 1]
    assert found["links"] - found["sharp_nodes"] - found["routers"] == 24

    for unit, port in (1, 1), (2, 1), (3, 1), (4, 1), (3, 5):
        end = fabric[f"leaf02-{unit}"].ends.pop(port)
        del end.peer.ends[end.peer_port]
    del fabric.nodes["node0005"]
    changes = as_json("diff", whole, dump(tmp_path, fabric, "new"), status=1)
    assert sorted((change["change"], change["old"].get("width"),
                   change.get("new", {}).get("width"))
                  for change in changes) == [
        ("link_changed", 4, 3), ("link_removed", 4, None),
        ("node_removed", None, None)]

    boxes, lines = drawn(tmp_path, whole)
    assert lines == 6
    assert sorted(box for box in boxes if box[0][:4] in ("leaf", "spin")) == [
        ["leaf01", "4 HCAs"], ["leaf02", "4 HCAs"], ["leaf03", "4 HCAs"],
        ["spine01"], ["spine02"]]
