"""--stock-names beside the agents' own plugins, on the same trees."""
import re
import subprocess

import pytest

from support import DEPS, need, parse_lines, program, shared, wait_for
from support.collectd import Collectd, identifier
from support.paths import tool
from support.process import environment
from support.sysfs import COUNTER_FILES, Sysfs, as_sys


@pytest.fixture(params=["generated", "gpud-h100", "procfs", "node_exporter"])
def root(request, tmp_path):
    if request.param != "generated":
        return shared(f"sysfs/{request.param}")
    tree = Sysfs(tmp_path)
    tree.add("mlx5_0").count(**{file: n + 1 for n, file in
                                enumerate(COUNTER_FILES.values())})
    tree.add("mlx4_0", ports=2).write({
        "state": "1: DOWN", "rate": "2.5 Gb/sec (1X SDR)", "lid": "0x0",
        "sm_sl": 3, "lid_mask_count": 2, "counters/port_rcv_packets": None})
    tree.add("rocep1s0").write({"link_layer": "Ethernet",
                                "counters/symbol_error": "N/A (no PMA)"})
    return tree.root


def in_place(root):
    prefix = as_sys(root)
    if not prefix:
        pytest.skip("a private mount namespace is not allowed here")
    return prefix


def stock_values(collectd):
    """Waits for a series to come a third time, so that all have come."""
    def values():
        seen = [v for v in list(collectd.receiver.values)
                if not v["plugin"].startswith("ib_")]
        names = [identifier(v) for v in seen]
        return names and names.count(names[0]) > 2 and {
            identifier(v): (v["dsnames"], v["dstypes"], v["values"])
            for v in seen}
    return wait_for(values, "three readings")


def types_before_5_12(folder):
    known = (tool("collectd").parents[1] / "share/collectd/types.db"
             ).read_text()
    older, count = re.subn(r"(?m)^ib_.*\n", "", known)
    assert count == 13
    (folder / "types.db").write_text(older)
    return folder / "types.db"


@pytest.mark.parametrize("older", [False, True], ids=["5.12", "5.9's types"])
def test_collectd_gets_the_identifiers_and_values_of_its_own_plugin(
        root, older, tmp_path):
    types = types_before_5_12(tmp_path) if older else None
    with Collectd(None, "", stock=["infiniband"],
                  prefix=in_place(root)) as collectd:
        theirs = stock_values(collectd)
    with Collectd(None, f"""
            LoadPlugin ibsweep
            <Plugin ibsweep>
                SysfsRoot "{root}"
                StockNames true
            </Plugin>""", types=types) as collectd:
        ours = stock_values(collectd)
        assert not [v for v in collectd.receiver.values
                    if v["plugin"].startswith("ib_hca")]
    if (root / "class/infiniband/rocep1s0").exists():
        slow = "collector/infiniband-mlx4_0:1/ib_rate"
        assert (theirs.pop(slow)[2], ours.pop(slow)[2]) == ([2], [2.5])
        assert sum("mlx5_0:1/" in name for name in ours) == 24
    assert ours == theirs


@pytest.mark.parametrize("gather_rdma", [False, True])
def test_telegraf_gets_the_fields_of_its_own_input(root, tmp_path,
                                                   gather_rdma):
    need((DEPS / "bin/telegraf").exists(), "telegraf")
    # Telegraf takes a device only if it is a link, as it is in real sysfs.
    links = Sysfs(tmp_path / "links")
    links.devices.mkdir(parents=True)
    for device in root.glob("class/infiniband/*"):
        (links.devices / device.name).symlink_to(device)
    root = links.root
    (tmp_path / "telegraf.conf").write_text(f"""
        [agent]
        omit_hostname = true
        [[inputs.infiniband]]
        gather_rdma = {str(gather_rdma).lower()}
        [[outputs.file]]
        influx_uint_support = true""")

    def points(*command):
        done = subprocess.run(command, env=environment(), timeout=120,
                              stdout=subprocess.PIPE)
        records = [r for r in parse_lines(done.stdout, unsigned=True)
                   if r.name == "infiniband"]
        assert all(set(r.tags) == {"device", "port"} for r in records)
        return {(r["device"], r["port"], name): value
                for r in records for name, value in r.fields.items()}

    theirs = points(*in_place(root), DEPS / "bin/telegraf", "--once",
                    "--config", tmp_path / "telegraf.conf")
    ours = points(program("ibsweep-execd"), "--once", "--stock-names",
                  "--sysfs-root", root, "--detail",
                  "standard" if gather_rdma else "summary")
    # Telegraf writes 0 for a file that holds no number.
    for device, port, name in theirs.keys() - ours.keys():
        file = root / f"class/infiniband/{device}/ports/{port}/counters/{name}"
        assert file.read_text().startswith("N/A")
        del theirs[device, port, name]
    assert ours == theirs != {}
