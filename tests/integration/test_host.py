"""The host source: real machines' trees, system calls and printed text.

The logic is in ../logic/test_host.c.
"""
import contextlib
import re
import resource
import subprocess

import pytest

from support import Execd, environment, parse_lines, program, shared
from support.sysfs import COUNTER_FILES, Sysfs

REAL_TREES = ["gpud-h100", "procfs", "node_exporter"]


@pytest.fixture
def tree(tmp_path):
    return Sysfs(tmp_path / "sys")


@pytest.fixture
def host(tree):
    """host(*options) starts ibsweep-execd on `tree`."""
    with contextlib.ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(
            Execd(None, "--sysfs-root", tree.root, *options, **more))


def hca(execd, **tags):
    return execd.sweep().one("ib_hca", **tags)


def opened(tree, tmp_path, *options):
    """The paths that a run opens within the tree, in order."""
    log = tmp_path / "strace"
    subprocess.run(
        ["strace", "-fy", "-e", "trace=openat", "-o", log,
         program("ibsweep-execd"), "--sysfs-root", tree.root, "--once",
         *options], check=True, stdout=subprocess.DEVNULL, timeout=60,
        env=environment(ASAN_OPTIONS="detect_leaks=0"))
    return re.findall(rf"= \d+<{tree.devices}/(.*)>", log.read_text())


def numbers_in(folder):
    texts = {f.name: f.read_text().strip() for f in folder.glob("*")}
    return {name: int(text) for name, text in texts.items() if text.isdigit()}


@pytest.mark.parametrize("name", REAL_TREES)
def test_real_trees_are_reported_with_the_values_in_their_files(name):
    root = shared(f"sysfs/{name}")
    with Execd(None, "--sysfs-root", root, "--detail", "full") as execd:
        sweep = execd.sweep()
    folders = list(root.glob("class/infiniband/*/ports/*"))
    assert len(sweep.all("ib_hca")) == len(folders) > 0
    for folder in folders:
        device = folder.parents[1]
        tags = dict(device=device.name, port=folder.name)
        record = sweep.one("ib_hca", **tags)
        files = numbers_in(folder / "counters")
        for file, value in numbers_in(folder / "counters_ext").items():
            files[file[:-3] if file.endswith("_64") else file[5:]] = value
        for field, file in COUNTER_FILES.items():
            scale = 4 if field.endswith("bytes") else 1
            assert record.get(field) == (
                files[file] * scale if file in files else None), field
        for field in "state", "phys_state":
            assert record[field] == int((folder / field).read_text()[0])
        assert f"({record['width']}X" in (folder / "rate").read_text()
        assert record["firmware"] == (device / "fw_ver").read_text().strip()
        assert record["board"] == (device / "board_id").read_text().strip()
        driver = numbers_in(folder / "hw_counters")
        driver.pop("lifespan", None)
        assert [r.fields for r in sweep.all("ib_hca_hw", **tags)] == (
            [driver] if driver else [])


@pytest.mark.parametrize("options, wanted", [
    (["--exclude", "mlx5_1"], "mlx4_0:1 mlx4_0:2 mlx5_2:1 mlx5_10:1"),
    (["--exclude", "mlx5_*1"], "mlx4_0:1 mlx4_0:2 mlx5_2:1 mlx5_10:1"),
    (["--exclude", "*:1"], "mlx4_0:2"),
    (["--include", "mlx5_[[:digit:]]"], "mlx5_1:1 mlx5_2:1"),
    (["--include", "mlx4*:2", "--include", "*10"], "mlx4_0:2 mlx5_10:1"),
    (["--include", "mlx5*", "--exclude", "mlx5_1*:*"], "mlx5_2:1"),
])
def test_ports_that_are_left_out_are_never_opened(tree, tmp_path, options,
                                                  wanted):
    tree.add("mlx4_0", ports=2)
    for number in 10, 2, 1:
        tree.add(f"mlx5_{number}")
    files = [path for path in opened(tree, tmp_path, *options)
             if (tree.devices / path).is_file()]
    assert {path.split("/")[0] for path in files} == {
        port.split(":")[0] for port in wanted.split()}
    assert {"{0}:{2}".format(*path.split("/")) for path in files
            if "/ports/" in path} == set(wanted.split())


def test_no_file_is_read_twice_or_for_nothing(tree, tmp_path):
    tree.add("mlx4_0", ports=2).count("counters_ext", port_xmit_data_64=1)
    paths = opened(tree, tmp_path)
    assert len(paths) == len(set(paths))
    assert "mlx4_0/ports/2/counters/port_xmit_data" in paths
    assert "mlx4_0/ports/1/counters/port_xmit_data" not in paths
    assert not [p for p in paths if re.search("cast|lifespan|cap_mask", p)]


def test_text_from_files_and_names_stays_text(tree, host):
    tree.add('a b,c="d"\n')
    tree.device('a b,c="d"\n').write({"board_id": b'x" y=1\n\xff\\'})
    record = hca(host())
    assert record["device"] == 'a b,c="d"'
    assert record["board"] == 'x" y=1 ?\\'


def test_hundreds_of_virtual_functions_need_few_descriptors(tree):
    for number in range(200):
        tree.add(f"mlx5_{number}", virtual=number > 0)
    done = subprocess.run(
        [program("ibsweep-execd"), "--once", "--sysfs-root", tree.root,
         "--sweep-timeout", "60"], capture_output=True, check=True,
        env=environment(), timeout=120, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (12, 12)))
    records = [r for r in parse_lines(done.stdout) if r.name == "ib_hca"]
    assert [r["xmit_bytes"] for r in records] == [0] * 200
    assert ["pcie_bps" in r for r in records] == [True] + [False] * 199
    assert done.stderr == b""


def test_stock_names_are_those_of_telegraf(tree, host):
    port = tree.add("mlx5_0").count(port_xmit_data=2**64 - 1, vendor_drops=2)
    execd = host("--stock-names", unsigned=True)
    for data in 1000, 10:
        port.count(port_rcv_data=data)
        sweep = execd.sweep()
        assert not sweep.all("ib_hca") + sweep.all("ib_hca_hw")
        record = sweep.one("infiniband")
        assert record.tags == dict(device="mlx5_0", port="1")
        assert record.fields == {**numbers_in(port.path / "counters"),
                                 **numbers_in(port.path / "hw_counters")}
    summary = host("--stock-names", "--detail", "summary", unsigned=True)
    assert summary.sweep().one("infiniband").fields == numbers_in(
        port.path / "counters")
