"""Jobs in the programs, with no Slurm. Their logic is in ../logic."""
import pytest

from support import fat_tree, program
from support.cli import as_json, dump, ibsweep
from support.collectd import Collectd
from support.findings import give_managers

# Each would be a number, or the same as another, if it were not kept as text.
IDS = ["007", "7", "1e3", "7_1", "7+1", "7/1", 'a="b"', "ƒ2", "x" * 63]


@pytest.fixture
def jobs(sim, tmp_path):
    """All are on a link that is degraded."""
    give_managers(sim)
    sim.model.degrade("node0006", 1, width=1)
    path = tmp_path / "jobs"
    path.write_text("".join(f"{id} node[0002,0006]\n" for id in IDS),
                    encoding="utf-8")
    return path


def test_ids_stay_text_in_lines_and_in_json(sim, watch, jobs):
    sweep = watch("--jobs-file", jobs).until(lambda sweep: sweep.findings())
    assert {job.tags["job_id"] for job in sweep.all("ib_job")} == set(IDS)
    assert set(sweep.one("ib_finding")["jobs"].split(",")) == set(IDS)
    jobs.write_text("007 node0006\n")
    [finding] = as_json("check", "--interval", 0.05, "--jobs-file", jobs,
                        "--job", "007", sim=sim, status=1)["findings"]
    assert finding["jobs"] == "007"


def test_each_job_has_its_own_identifier_in_collectd(sim, jobs):
    with Collectd(sim, f"""
            LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
                Fabric "{"f" * 48}"
                JobsFile "{jobs}"
            </Plugin>""") as collectd:
        sweep = collectd.ready()
    instances = [value["plugin_instance"] for value in sweep.values()
                 if (value["plugin"], value["type_instance"])
                 == ("ib_job", "nodes")]
    assert len(set(instances)) == len(IDS)
    assert {"f" * 48 + ":007", "f" * 48 + ":7_1"} < set(instances)


def test_check_for_a_prolog(sim, jobs):
    def check(nodes, status):
        return ibsweep("check", "--interval", 0.05, "--nodes", nodes, sim=sim,
                       status=status).stdout

    sim.model.set("node0007", 1, symbol_errors=9)
    assert check("node[0002,0005]", 0) == (
        "OK: no findings in 2 hosts and 10 links, by adaptive paths\n")
    said = check("node[0006-0007]", 1)
    assert said.startswith("WARNING: 1 warning in 2 hosts and 2 links")
    assert "link_degraded" in said and "symbol_errors=9" in said
    assert check("node[0002,0009]", 3).startswith(
        "UNKNOWN: node0009 matches no card")


def test_check_notes_a_host_that_may_lack_a_link(sim, tmp_path):
    give_managers(sim)
    names = tmp_path / "names"
    names.write_text(f'{sim.fabric.of_kind("hca")[7].guid:#x} "node0002 b"\n')
    words = ("check", "--interval", 0.05, "--node-name-map", names, "--nodes",
             "node[0002,0005]")
    note = "node0005 has fewer than the 2 links"
    assert note in ibsweep(*words, sim=sim).stdout
    assert any(note in text for text in as_json(*words, sim=sim)["notes"])


def test_a_missing_slurm_costs_one_message(sim, tmp_path):
    done = sim.run(program("ibsweep-execd"), "--once", "--source", "fabric",
                   "--slurm", env={"PATH": tmp_path})
    assert done.stderr.count("W! ") == 1
    assert "squeue was not found" in done.stderr
    assert "ports_missed=0i" in done.stdout and "jobs_" not in done.stdout


@pytest.mark.parametrize("words, cause", [
    ("check --nodes n[2-1]", "runs backwards"),
    ("check --nodes ,", "name a host"),
    ("check --nodes a --job 1", "remove one"),
    ("check --job 1 --source host", "remove --source host"),
    ("topology --slurm --json", "remove --json")])
def test_bad_usage_is_refused_with_its_remedy(words, cause):
    assert cause in ibsweep(*words.split(), status=3).stderr


def test_the_live_fabric_gives_the_topology_of_its_dump(sim, tmp_path):
    text = ibsweep("topology", "--slurm", sim=sim).stdout
    assert text.splitlines()[1:] == [
        "SwitchName=leaf01 Nodes=node[0001-0004]",
        "SwitchName=leaf02 Nodes=node[0005-0008]",
        "SwitchName=tier2-1 Switches=leaf[01-02]"]
    assert text == ibsweep("topology", "--slurm", "--from",
                           dump(tmp_path, sim.fabric)).stdout


def test_a_switch_whose_name_ends_like_a_prefix_keeps_a_name(tmp_path):
    fabric = fat_tree(4, radix=4)
    fabric.of_kind("hca")[0].ends[1].peer.description = "MF0;"
    assert "SwitchName=MF0_ Nodes=" in ibsweep(
        "topology", "--slurm", "--from", dump(tmp_path, fabric)).stdout


def test_cards_without_a_hosts_name_are_counted(tmp_path):
    def write(status):
        return ibsweep("topology", "--slurm", "--from", dump(tmp_path, fabric),
                       status=status)

    fabric = fat_tree(4, radix=4)
    *most, last = fabric.of_kind("hca")
    for card in most:
        card.description = "MT4123 ConnectX6 Mellanox Technologies"
    assert "3 cards are left out" in write(0).stderr
    last.description = "localhost mlx5_0"
    assert not write(3).stdout
