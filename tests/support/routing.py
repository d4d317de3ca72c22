"""OpenSM's routing engines, spoilt tables, and the stock tools' opinion."""
import re
import subprocess

from .paths import tool
from .process import environment

# Makes OpenSM write its tables and the subnet into its folder.
DUMPS = "-D", "0x43"


def start_engine(sim, engine, *options):
    """A running OpenSM. An engine that fails would fall back to minhop."""
    opensm = sim.start_sm(options=["-R", engine, *DUMPS, *options])
    log = (sim.sm_dir / "log").read_text(errors="replace")
    assert f"{engine} tables configured on all switches" in log, log[-2000:]
    return opensm


def entries(sim, switch):
    """{LID: out port}, by ibroute."""
    text = sim.run("ibroute", "-n", sim.lid(switch)).stdout
    return {int(lid, 16): int(port) for lid, port in
            re.findall(r"^(0x[\da-f]{4}) (\d{3})", text, re.MULTILINE)}


def spoil_tables(sim, *changes):
    """Routes again, with (switch, node, out port or None) changed."""
    sim.route(*DUMPS)
    text = (sim.sm_dir / "opensm-lfts.dump").read_text()
    for switch, node, port in changes:
        line = rf"0x{sim.lid(node):04x}"
        text, count = re.subn(
            rf"(guid {sim.fabric[switch].guid:#018x} .*\n(?:0x.*\n)*?)"
            rf"({line}) \d+(.*\n)",
            rf"\1\2 {port:03}\3" if port else r"\1", text, count=1)
        assert count, text
    (sim.dir / "tables").write_text(text)
    sim.route("-R", "file", "-U", sim.dir / "tables", *DUMPS)


def ibdmchk(sim, *options):
    """What it prints of the last OpenSM's dumps. It crashes when done."""
    return subprocess.run(
        [tool("ibdmchk"), "-s", "opensm-subnet.lst", "-f", "opensm.fdbs",
         "-m", "opensm.mcfdbs", *options], cwd=sim.sm_dir, env=environment(),
        capture_output=True, text=True, errors="replace", timeout=120).stdout


def has_credit_loop(sim, *options):
    said = ibdmchk(sim, *options)
    found = "-E- credit loops in routing" in said
    assert found or "-I- no credit loops found" in said, said
    return found


def ibtracert(sim, pairs):
    """For each pair of LIDs, (GUID, port) of each link's sending end.

    The GUIDs of hosts are those of their ports."""
    (sim.dir / "pairs").write_text("".join(f"{a} {b}\n" for a, b in pairs))
    text = sim.run("ibtracert", "--ports-file", sim.dir / "pairs",
                   bare=True).stdout
    paths = []
    for trace in text.split("From ")[1:]:
        guids = re.findall(r"\{(?:0x)?([\da-f]+)\}", trace)
        ports = re.findall(r"^\[(\d+)\] ->", trace, re.MULTILINE)
        paths.append([(int(guid, 16), int(port))
                      for guid, port in zip(guids, ports)])
    return paths
