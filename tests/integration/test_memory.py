"""Want of memory, and input too large for any fabric."""
import gzip
import json
import os
import re
import resource
import subprocess

import pytest

from support import BUILD, Fabric, Sim, environment, fat_tree, program
from support.findings import give_managers
from support.routing import spoil_tables
from support.sysfs import Sysfs

CAP_BYTES = 512 << 20
CAP_CPU_SECONDS = 20


@pytest.fixture(scope="module")
def starve():
    """See tests/starve/main.c."""
    subprocess.run(["make", "-s", "-C", BUILD, "starve"], check=True,
                   stdout=subprocess.DEVNULL)
    return program("starve")


def assert_survived(output, at_least, findings=0):
    print(output)
    counts = {name: int(count) for name, count in
              re.findall(r"^(.*) (\d+)$", output, re.MULTILINE)}
    assert counts["steady allocations"] == 0
    assert counts["findings"] >= findings
    for kind in "single", "lasting":
        assert counts[f"{kind} failures"] >= at_least
        assert counts[f"{kind} errors"] >= at_least // 2


@pytest.mark.parametrize("options", [
    ["--detail", "full"], ["--stock-names"], ["--port-interval", "1e-6"]])
def test_the_host_source_survives_each_failed_allocation(starve, tmp_path,
                                                         options):
    tree = Sysfs(tmp_path)
    tree.add("mlx4_0", ports=2).count("counters_ext", port_xmit_data_64=1)
    tree.add("mlx5_0").count(symbol_error=65535)
    tree.device("mlx5_0").write({"device/current_link_width": 4,
                                 "hw_counters/commands": 1})
    done = subprocess.run(
        [starve, "--sysfs-root", tree.root, "--include", "mlx*", "--mute",
         "link_down", *options], env=environment(), capture_output=True,
        text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert_survived(done.stdout, 20)


@pytest.mark.slow
def test_the_fabric_source_survives_each_failed_allocation(starve, tmp_path):
    fabric = fat_tree(4, radix=4)
    (tmp_path / "names").write_text(f'{fabric["leaf01"].guid:#x} "left"\n')
    (tmp_path / "expected").write_text(fabric.text())
    (tmp_path / "key").write_text("0x0\n")
    (tmp_path / "jobs").write_text("1 node[0001-0003]\n2 node0004,absent\n")
    with Sim(fabric) as sim:
        sim.unlink("leaf02", 4)
        spoil_tables(sim, ("leaf02", "node0002", None))
        give_managers(sim)  # or each run waits for one to answer
        sim.model.degrade("leaf02", 1, width=1)
        sim.model.set_rate("leaf01", 2, rcv_errors=1e9)
        done = sim.run(
            starve, "--source", "fabric", "--detail", "full",
            "--detail-sweeps", 1, "--rediscover-min", 0,
            "--routes", "--init-grace", 0,
            "--hold", 0,  # a failed first discovery raises collector_blind
            "--node-name-map", tmp_path / "names",
            "--expected-topology", tmp_path / "expected",
            "--jobs-file", tmp_path / "jobs",
            "--mkey-file", tmp_path / "key", timeout=1200)
    assert_survived(done.stdout, 60, findings=4)


@pytest.mark.slow
def test_health_survives_each_failed_allocation(starve, tmp_path):
    """So small a fabric is read in the first sweep of each run."""
    fabric = Fabric()
    fabric.link(fabric.add("switch", "hub", 2), fabric.add("hca", "own", 1))
    (tmp_path / "expected").write_text(fabric.text())
    with Sim(fabric) as sim:
        sim.model.set_sm("own")
        sim.model.hardware.set_register_time(0)
        done = sim.run(
            starve, "--source", "fabric", "--health", "--detail", "full",
            "--detail-sweeps", 1, "--rediscover-min", 0, "--hold", 0,
            "--expected-topology", tmp_path / "expected", timeout=1200)
    assert_survived(done.stdout, 40)
    assert "health ports 2\n" in done.stdout


def sparse(path):
    with open(path, "wb") as file:
        file.truncate(1 << 40)


def nodes(kind, count, ports):
    letter = kind[0] if kind == "Switch" else "H"
    return lambda path: path.write_text("".join(
        f'{kind} {ports} "{letter}-{guid:016x}"\n\n'
        for guid in range(1, count + 1)))


OVERSIZE = {
    "topology of a terabyte": ("expected-topology", sparse, "128 MiB"),
    "name map of a terabyte": ("node-name-map", sparse, "128 MiB"),
    "key of a terabyte": ("mkey-file", sparse, "128 MiB"),
    "endless file": ("node-name-map", lambda p: p.symlink_to("/dev/zero"),
                     "regular file"),
    "pipe with no writer": ("expected-topology", os.mkfifo, "regular file"),
    "compressed": ("expected-topology", lambda p: p.write_bytes(
        gzip.compress(bytes(1 << 20))), "compressed"),
    "long topology line": ("expected-topology", lambda p: p.write_text(
        "#\n" + "x" * (20 << 20)), ":2: .*8192"),
    "long name line": ("node-name-map", lambda p: p.write_text(
        '0x1 "' + "x" * (20 << 20)), ":1: .*8192"),
    "nodes": ("expected-topology", nodes("Ca", 70000, 1), "65536 nodes"),
    "ports of a node": ("expected-topology", nodes("Switch", 1, 65537),
                        ":1: .*254"),
    "ports": ("expected-topology", nodes("Switch", 60000, 254),
              "4194304 ports"),
    "names": ("node-name-map", lambda p: p.write_text("".join(
        f'{guid:#x} "n"\n' for guid in range(1, 600000))), "524288"),
}


def capped(name, *args, stdin=subprocess.DEVNULL):
    path = program(name)
    # A sanitizer reserves terabytes of addresses, so it has a cap of its own.
    sanitized = b"__asan_init" in path.read_bytes()
    env = environment()
    env["ASAN_OPTIONS"] += f":max_allocation_size_mb={CAP_BYTES >> 20}"

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_SECONDS,) * 2)
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES,) * 2)

    return subprocess.run([path, *args], env=env, preexec_fn=cap, stdin=stdin,
                          capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("case", OVERSIZE)
def test_oversize_input_is_refused_under_a_memory_cap(tmp_path, case):
    option, write, wanted = OVERSIZE[case]
    write(tmp_path / "input")
    done = capped("ibsweep-execd", "--source", "fabric", "--once",
                  f"--{option}", tmp_path / "input")
    (tmp_path / "input").unlink()
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{tmp_path}/input" in line and re.search(wanted, line), line


def test_an_endless_pipe_is_refused_under_a_memory_cap():
    with subprocess.Popen(["yes", "#"], stdout=subprocess.PIPE) as endless:
        done = capped("ibsweep", "topology", "--from", "-",
                      stdin=endless.stdout)
    assert done.returncode == 3 and "128 MiB" in done.stderr, done.stderr


def test_a_subnet_that_uses_every_lid_is_within_the_limits(tmp_path):
    fabric = fat_tree(45024, radix=64)
    while len(fabric.nodes) < 0xbfff:
        spare = fabric.switch(f"spare{len(fabric.nodes)}", 254)
        fabric.link(spare, spare)
    (tmp_path / "dump").write_text(fabric.text())
    done = capped("ibsweep", "topology", "--json", "--from", tmp_path / "dump")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert summary["switches"] + summary["hcas"] == 0xbfff
