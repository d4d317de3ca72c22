"""The fabric and the host on which the released interface is checked."""
import shutil

from .paths import ROOT
from .sysfs import Sysfs
from .topologies import fat_tree, torus

RELEASED = ROOT / "tests/released"
SAVED = RELEASED / "saved.topo"
COMMANDS = ["check", "links", "cables", "top", "routes", "path", "topology",
            "diff", "map", "latency", "export", "doctor"]
AWKWARD = '=rack "7", a;b #1 \\ <é&>'
# A busy machine must not look like a slow fabric.
PATIENT = "--mad-timeout 5 --sweep-timeout 60 --slow-floor 60"


def mixed_tree():
    """What saved.topo was saved from."""
    fabric = fat_tree(5, radix=6, uplinks=2)
    fabric.link("leaf02", fabric.hca("dual", 2), 2, 1, speed="NDR")
    fabric.link("leaf02", "dual", 3, 2, width=2, speed="NDR")
    fabric.link("leaf02", fabric.router("gateway"), 4, speed="EDR")
    fabric.sharp("spine01")
    fabric["node0004"].description = AWKWARD
    for end in fabric["leaf01"].ends[2], fabric["node0002"].ends[1]:
        end.width, end.speed = 1, "FDR10"
    return fabric


def recabled_tree():
    """mixed_tree() after every kind of change that `diff` knows."""
    fabric = mixed_tree()
    for node, port in ("leaf01", 3), ("leaf02", 1):
        del fabric[node].ends[port]
    fabric.link("spine02", fabric.hca("extra"), 6)
    del fabric.nodes["node0003"]
    fabric["node0005"].ends.clear()
    fabric.link("spine02", "node0005", 5)
    fabric["node0002"].guid += 0x1000
    fabric["gateway"].description = "border"
    for end in fabric["leaf01"].ends[5], fabric["spine01"].ends[1]:
        end.width = 2
    return fabric


def break_fabric(sim):
    """Faults that hold still, so that every sweep sees the same."""
    sim.unlink("leaf02", 6)
    sim.unlink("node0005", 1)
    sim.route()
    sim.model.degrade("node0003", 1, width=1)
    sim.model.set("node0004", 1, symbol_errors=65535, xmit_data=1000)
    sim.model.set("leaf01", 4, rcv_errors=4, xmit_wait=9)
    sim.model.set_sm("leaf01", None)


def add_traffic(sim):
    """Makes one port busy and stalled, at rates that no two runs share."""
    sim.model.set_traffic("leaf01", 5, 40e9)
    sim.model.set_rate("leaf01", 5, xmit_wait=40e9 / 64)


def write_files(folder):
    """Topologies, a name map, and the sysfs trees sound, faulty and empty."""
    shutil.copy(SAVED, folder)
    (folder / "recabled.topo").write_text(recabled_tree().text(), "utf-8")
    (folder / "torus.topo").write_text(torus(3, 3).text())
    (folder / "junk").write_text("no topology\n")
    (folder / "names").write_text(
        f'{mixed_tree()["leaf02"].guid:#x} "rack 2"\n')
    Sysfs(folder / "empty")
    Sysfs(folder / "sound").add("mlx5_0").count(symbol_error=5)
    faulty = Sysfs(folder / "faulty")
    faulty.add("mlx5_0").write({"rate": "50 Gb/sec (1X HDR)"}).count(
        symbol_error=65535, port_rcv_errors=2)
    faulty.device("mlx5_0").write({"device/current_link_width": 8})
    faulty.add("mlx5_1").write({"state": "1: DOWN",
                                "phys_state": "2: Polling"})
    return folder
