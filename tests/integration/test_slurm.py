"""Jobs and topology.conf against a real slurmctld. The logic is in ../logic.
"""
import random
import re
import signal

import pytest

from support import Fabric, fat_tree, shared, torus
from support.cli import as_json, dump, ibsweep
from support.findings import give_managers
from support.slurm import Slurm
from support.topologies import planar_tree, single_switch


@pytest.fixture
def slurm():
    """For the fabric of `sim`. Its node "big" is the host node0008."""
    with Slurm("node[0001-0007] NodeAddr=127.0.1.[1-7]",
               "big NodeHostname=node0008 NodeAddr=127.0.1.8") as running:
        yield running


def jobs_of(sweep):
    return {record.tags["job_id"]: (record["nodes"], record.get("leaves"))
            for record in sweep.all("ib_job")}


def test_an_agent_follows_the_controllers_jobs(sim, watch, slurm):
    wide = slurm.allocate("node[0002-0003],big", "-J", "x\n99 node[0004-0005]")
    slurm.allocate("node0004")
    execd = watch("--slurm", "--slurm-period", 1, "--slurm-timeout", 1,
                  env={**slurm.env, "SQUEUE_PARTITION": "none",
                       "SQUEUE_USERS": "nobody", "SINFO_PARTITION": "none"})
    sweep = execd.until(jobs_of, "the jobs")
    assert jobs_of(sweep) == {wide: (3, 2)}
    assert sweep.collector["jobs_running"] == 2

    narrow = slurm.allocate("node[0005-0006]")
    slurm.run("scancel", wide)
    execd.until(lambda sweep: jobs_of(sweep) == {narrow: (2, 1)}, "the change")
    assert "W! " not in execd.stderr

    slurm.process.send_signal(signal.SIGSTOP)
    try:
        sweep = execd.until(lambda _: "W! " in execd.stderr, "a warning")
    finally:
        slurm.process.send_signal(signal.SIGCONT)
    assert "squeue took more than 1 s" in execd.stderr
    assert jobs_of(sweep) == {narrow: (2, 1)}


def test_check_judges_one_job(sim, slurm):
    def check(*options, status):
        return as_json("check", "--interval", 0.05, *options, sim=sim,
                       env=slurm.env, status=status)

    hurt, spared = map(slurm.allocate, ["node0002,big", "node[0005-0006]"])
    give_managers(sim)
    sim.model.degrade("node0008", 1, width=1)
    [finding] = check("--job", hurt, status=1)["findings"]
    assert (finding["kind"], finding["jobs"]) == ("link_degraded", hurt)
    assert not check("--job", spared, status=0)["findings"]
    assert "no running job 77" in check("--job", 77, status=3)["message"]
    check("--nodes", "big", status=3)
    check("--nodes", "big", "--slurm", status=1)


def random_hostlist(draw):
    def bracket():
        ranges = []
        for _ in range(draw.randint(1, 2)):
            first = draw.choice([0, 1, 8, 97])
            low = f"{first:0{draw.randint(1, 3)}}"
            ranges.append(draw.choice([low, f"{low}-{first + 3}"]))
        return f"[{','.join(ranges)}]"

    return ",".join(
        draw.choice(["gpu", "n1", "a-b_"]) + draw.choice(
            ["", bracket(), f"{bracket()}x{bracket()}"])
        for _ in range(draw.randint(1, 3)))


def test_host_lists_stand_for_the_names_that_slurm_gives(sim, watch, slurm,
                                                         tmp_path):
    """The union of two sets is as large as each only if they are equal."""
    draw = random.Random(16)
    lines, sizes = [], {}
    for number in range(40):
        hostlist = random_hostlist(draw) + ",other"
        names = set(slurm.hostnames(hostlist))
        lines += [f"{number} {hostlist}", f"both{number} {hostlist}",
                  f"both{number} {','.join(names)}"]
        sizes[str(number)] = sizes[f"both{number}"] = len(names), None
    (tmp_path / "jobs").write_text("\n".join(lines))
    assert jobs_of(watch("--jobs-file", tmp_path / "jobs").ready()) == sizes


def awkward_names():
    fabric = fat_tree(16, radix=8)
    for name, description in {
            "leaf01": "Quantum Mellanox Technologies",
            "leaf02": "Quantum Mellanox Technologies", "leaf03": "tier2-1",
            "leaf04": "rack #4=[a,b] " + "long " * 10,
            "node0002": "node0001.example.org mlx5_1", "node0003": "n[1-9] x",
            "node0004": "localhost mlx5_0"}.items():
        fabric[name].description = description
    return fabric


def hosts_by_switch(fabric):
    """Of the hosts with a plain name, the switches that they are cabled to."""
    switches = {}
    for card in fabric.of_kind("hca"):
        name = re.split("[ .]", card.description)[0]
        if (re.fullmatch(r"[\w-]+", name) and name != "localhost"
                and "Mellanox" not in card.description):
            switches.setdefault(name, set()).update(
                end.peer.guid for end in card.ends.values())
    return switches


GENERATED = {"awkward": awkward_names, "torus": lambda: torus(3, 3),
             "planes": lambda: planar_tree(3),
             "one": lambda: single_switch(3)}


@pytest.mark.parametrize("name, tiers", [
    ("awkward", 2), ("torus", 2), ("planes", 2), ("one", 1),
    ("edr-loopback-cables", 2), ("mixed-ufm-lab", 1), ("qdr-fdr10-sx6036", 2),
    ("ndr-dgx-topograph", 2), ("hdr-edr-selene-storage", 3),
    ("hdr-selene-compute", 3)])
def test_the_controller_takes_the_topology(name, tiers, tmp_path):
    path = (dump(tmp_path, GENERATED[name]()) if name in GENERATED
            else shared(f"fabrics/{name}.topo"))
    hosts = hosts_by_switch(Fabric.load(path))
    text = ibsweep("topology", "--slurm", "--from", path).stdout
    with Slurm(*(f"{host} NodeAddr=127.1.{number // 250}.{number % 250 + 1}"
                 for number, host in enumerate(hosts)),
               topology=text) as slurm:
        shown = re.findall(r"Level=(\d+) .*?Nodes=(\S+)",
                           slurm.run("scontrol", "show", "topology").stdout)
        leaves = [slurm.hostnames(nodes) for level, nodes in shown
                  if level == "0"]
        assert sorted(sum(leaves, [])) == sorted(hosts)
        for leaf in leaves:
            assert set.intersection(*(hosts[host] for host in leaf))
        assert int(shown[-1][0]) + 1 == tiers
        # A job spans only hosts that are under one switch.
        slurm.allocate(f"{leaves[0][0]},{leaves[-1][-1]}")
        assert not re.search(r"(?i)(error|warning).*(switch|topolog)",
                             slurm.log)
