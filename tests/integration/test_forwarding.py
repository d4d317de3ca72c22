"""--routes, ibsweep routes and ibsweep path, with OpenSM's own tables."""
import random
import subprocess

import pytest

from support import BUILD, Sim, fat_tree, program, shared, torus
from support.cli import as_json, ibsweep
from support.collectd import Collectd, plugin
from support.expect import assert_harmless
from support.findings import ends_with_only, finds, give_managers
from support.routing import (entries, has_credit_loop, ibdmchk, ibtracert,
                             spoil_tables, start_engine)
from support.topologies import planar_tree

QUICK = "--interval", 0.1, "--rediscover-min", 0, "--init-grace", 0
STATIC = "--paths", "static", *QUICK


def routes(sim, *options, status=0):
    return as_json("routes", *QUICK, *options, sim=sim, status=status)


def ends(path):
    return [(link["node"], link["port"]) for link in path]


@pytest.fixture
def tree():
    """Four leaves of four hosts. Ports 5-6 go to spine01, 7-8 to spine02."""
    with Sim(fat_tree(16, radix=8)) as sim:
        give_managers(sim)
        yield sim
        assert_harmless(sim.model)


@pytest.mark.slow
def test_paths_equal_ibtracerts_on_a_real_topology():
    subprocess.run(["make", "-s", "-C", BUILD, "list-paths"], check=True,
                   stdout=subprocess.DEVNULL)
    draw = random.Random(16)
    with Sim(shared("fabrics/ndr-dgx-topograph.topo")) as sim:
        lids = [sim.lid(host, port) for host in sim.fabric.of_kind("hca")
                for port in host.ends]
        pairs = [draw.sample(lids, 2) for _ in range(1000)]
        expected = ibtracert(sim, pairs)
        lines = sim.run(program("list-paths"),
                        *(lid for pair in pairs for lid in pair)).stdout
        ours = [[(int(guid, 16), int(port)) for guid, port in
                 (word.split(":") for word in line.split())]
                for line in lines.splitlines()]
        shown = as_json("path", *pairs[0], *STATIC, sim=sim)
    assert len(expected) == 1000 and max(map(len, expected)) >= 4
    assert ours == expected
    assert [(int(link["node_guid"], 16), link["port"])
            for link in shown] == expected[0]


@pytest.mark.wire
def test_each_lid_of_a_host_takes_the_ports_that_ibroute_shows():
    with Sim(fat_tree(8, radix=8), lmc=2) as sim:
        first, used = sim.lid("node0006"), set()
        for lid in range(first, first + 4):
            path = ends(as_json("path", "node0002", lid, *STATIC, sim=sim))
            assert len(path) == 4
            for switch, port in path[1:]:
                assert entries(sim, switch)[lid] == port
            used.add(path[1])
        assert len(used) > 1
        assert routes(sim)["routes_checked"] == 56


def test_adaptive_paths_are_all_the_shortest_with_load_and_findings(tree):
    tree.model.set_traffic("leaf02", 7, 100e9)
    tree.model.degrade("leaf03", 5, width=1)
    path = as_json("path", "node0005", "node0009", sim=tree)
    assert {link["paths"] for link in path} == {"adaptive"}
    assert [link["hop"] for link in path] == [1, *[2] * 4, *[3] * 4, 4]
    assert ends(path)[:5] == [("node0005", 1),
                              *(("leaf02", port) for port in range(5, 9))]
    assert path[-1]["peer"] == "node0009"
    assert path[3]["xmit_utilization"] == pytest.approx(0.5, abs=0.15)
    assert [(link["peer"], link["peer_port"], link["findings"]) for link
            in path if "findings" in link] == [("leaf03", 5, "link_degraded")]
    text = ibsweep("path", "node0005", "node0009", "--limit", 1, *QUICK,
                   sim=tree).stdout
    assert text.startswith("4 hops. Paths: adaptive")
    assert text.count("link_degraded") == 2 and "... and 6 more" in text


def test_the_ends_of_a_path_are_names_guids_or_lids(tree):
    host = tree.fabric["node0009"]
    tree.model.set_description(host, "gpu7 mlx5_0")
    for name in "node0010", "node0011":
        tree.model.set_description(name, f"gpu8 {name}")
    for word in ("GPU7", "gpu7 mlx5_0:1", f"{host.guid:#x}",
                 f"{host.guid + 1:016x}", tree.lid(host),
                 hex(tree.lid(host))):
        path = as_json("path", "leaf02", word, *STATIC, sim=tree)
        assert (path[0]["node"], path[-1]["peer"]) == ("leaf02", "gpu7 mlx5_0")
    for words, complaint in [
            (["node0001", "gpu8"], 'fits 2 nodes: name one, such as "gpu8 n'),
            (["node0001", "gpu"], "no node has the name, GUID or LID"),
            (["node0001", "gpu7:2"], "no node has the name, GUID or LID"),
            (["gpu7", "gpu7"], "both ends are the same port"),
            (["gpu7"], "path needs two names, GUIDs or LIDs")]:
        done = ibsweep("path", *words, *QUICK, sim=tree, status=3)
        assert complaint in done.stderr and not done.stdout


@pytest.mark.parametrize("switch, node, port, kind, pairs, trouble", [
    ("leaf02", "node0009", None, "route_missing", 4, "has no entry for it"),
    pytest.param("leaf03", "node0009", 2, "route_missing", 15,
                 "to another node", marks=pytest.mark.slow),
    ("leaf03", "node0009", 5, "route_loop", 15, "from a loop")])
def test_a_bad_entry_is_one_finding_with_the_pairs_that_ibdmchk_counts(
        tree, switch, node, port, kind, pairs, trouble):
    spoil_tables(tree, (switch, node, port))
    assert f"Found {pairs} missing paths out of:240" in ibdmchk(tree)
    verdict = routes(tree, status=2)
    assert verdict["status"] == "critical"
    assert verdict["routes_checked"] == 240
    assert verdict["routes_missing"] + verdict["route_loops"] == pairs
    for findings in verdict["findings"], as_json(
            "check", "--routes", *QUICK, sim=tree, status=2)["findings"]:
        assert [(found["kind"], found["node"], found["value"])
                for found in findings] == [(kind, switch, pairs)]
    text = ibsweep("path", "node0005", node, *STATIC, sim=tree,
                   status=2).stdout
    assert text.startswith("CRITICAL: ") and trouble in text


def test_a_cable_that_was_pulled_unseen_leaves_routes_to_a_dead_port(tree):
    tree.unlink("leaf04", 8)
    verdict = routes(tree, status=2)
    assert {found["node"] for found in verdict["findings"]} <= {
        "leaf04", "spine02"}
    assert "where there is no link" in verdict["findings"][0]["message"]
    tree.route()
    text = ibsweep("routes", *QUICK, sim=tree).stdout
    assert text.startswith("OK: no findings in the tables of 6 switches\n")


def test_an_agent_follows_a_hole_and_an_mtu_to_their_repair(sim, judge):
    execd = judge("--routes", "--rediscover", 0.5)
    spoil_tables(sim, ("leaf01", "node0006", None))
    hole = "route_missing", "critical", "leaf01", 0
    mtu = "mtu_mismatch", "warning", "leaf02", 5
    finds(execd, hole)
    sim.model.patch_port_info("leaf02", 5, 36, 0xf0, 0x20)
    finds(execd, hole, mtu)
    sim.model.patch_port_info("leaf02", 5, 36, 0xf0, None)
    sim.route()
    ends_with_only(execd, hole, mtu)


def test_collectd_gets_the_record(sim):
    config = plugin('Source "fabric"', "Routes true", 'Paths "static"')
    with Collectd(sim, config) as collectd:
        collectd.until(lambda sweep: [
            value["values"] for name, value in sweep.items()
            if name.endswith("/ib_routes-default/gauge-routes_checked")
        ] == [[56]])


def test_a_fabric_of_planes_is_unknown_and_not_faulty():
    with Sim(planar_tree(2)) as sim:
        verdict = routes(sim, status=3)
    assert "planes" in verdict["message"] and not verdict["findings"]


SHAPES = {"tree": lambda: fat_tree(8, radix=4), "ring5": lambda: torus(5),
          "ring6": lambda: torus(6), "3x3": lambda: torus(3, 3),
          "4x4": lambda: torus(4, 4), "5x5": lambda: torus(5, 5)}


def engine_options(sim, engine):
    def guid(name):
        return hex(sim.fabric[name].guid)
    path = sim.dir / "engine.conf"
    if engine == "updn":
        path.write_text(guid(sim.fabric.of_kind("switch")[-1]) + "\n")
        return "-a", path
    if engine == "torus-2QoS":
        path.write_text("torus 5 5 1\n" + "".join(
            f"{way}_link {guid('sw-0-0')} {guid(name)}\n" for way, name in
            dict(xp="sw-1-0", xm="sw-4-0", yp="sw-0-1", ym="sw-0-4").items()))
        return "-Q", "--torus_config", path
    return ["-Q"] if engine in ("lash", "dfsssp", "nue") else []


@pytest.mark.parametrize("shape, engine, loop", [
    ("tree", "minhop", False), ("tree", "ftree", False),
    ("ring5", "minhop", True), ("ring5", "updn", False),
    ("ring6", "dor", True), ("ring6", "sssp", True),
    ("3x3", "minhop", False), ("4x4", "minhop", True), ("4x4", "dor", False),
    ("5x5", "dor", True), ("5x5", "updn", False), ("5x5", "nue", False)])
def test_credit_loops_are_those_of_ibdmchk(shape, engine, loop):
    with Sim(SHAPES[shape](), route=False) as sim:
        start_engine(sim, engine, *engine_options(sim, engine))
        verdict = routes(sim, status=2 * loop)
        assert verdict["credit_loops"] == has_credit_loop(sim) == loop
        assert [found["kind"] for found in verdict["findings"]] == [
            "credit_loop"] * loop
        assert_harmless(sim.model)


@pytest.mark.wire
@pytest.mark.parametrize("shape, engine", [
    ("ring5", "lash"), ("5x5", "lash"), ("ring5", "dfsssp"),
    ("5x5", "dfsssp"), ("5x5", "torus-2QoS")])
def test_cycles_that_service_levels_break_raise_nothing(shape, engine):
    with Sim(SHAPES[shape](), route=False) as sim:
        opensm = start_engine(sim, engine, *engine_options(sim, engine))
        verdict = routes(sim)
        assert has_credit_loop(sim), "blind to levels, it sees one"
        assert (verdict["credit_loops"], verdict["findings"]) == (0, [])
        sim.kill_sm(opensm)
        verdict = routes(sim, status=3)
        assert "credit_loops" not in verdict and not verdict["findings"]
        assert "service levels could not be had" in verdict["message"]


@pytest.mark.parametrize("name, engines", [
    ("edr-loopback-cables", "minhop"), ("mixed-ufm-lab", "minhop"),
    ("qdr-fdr10-sx6036", "minhop updn sssp"),
    pytest.param("ndr-dgx-topograph", "minhop updn", marks=pytest.mark.slow)])
def test_real_fabrics_raise_nothing(name, engines):
    with Sim(shared(f"fabrics/{name}.topo"), route=False) as sim:
        ports = sum(len(host.ends) for host in sim.fabric.of_kind("hca"))
        for engine in engines.split():
            sim.route("-R", engine)
            verdict = as_json("routes", "--sweep-timeout", 60, sim=sim)
            assert verdict["routes_checked"] == ports * (ports - 1)
            assert not verdict["findings"]
