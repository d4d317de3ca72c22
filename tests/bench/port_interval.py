"""What --port-interval saves, and what a sweep costs with everything on.

The last is held against the first release, which is built from git's history.
Sweeps come once a second, in real time, so this takes ten minutes.
"""
import collections
import itertools
import re
import subprocess

from health import fit_transceivers, ticks
from sides import (LATENCY_US, SERVICE_US, Ours, load, own_cpu_us, port_count,
                   set_switch_errors, table, verdict)
from support import Sim, fat_tree
from support.findings import give_managers
from support.paths import BUILD, ROOT
from sweep import SELENE

FIRST_RELEASE = "7736244"
SWEEPS = 60  # in a port interval
BURST = 0.9  # of the link, for one second


def first_release():
    """Its ibsweep-execd, or None in a tree without history."""
    folder = BUILD / FIRST_RELEASE
    if not (folder / "ibsweep-execd").exists():
        tar = subprocess.run(["git", "-C", ROOT, "archive", FIRST_RELEASE],
                             capture_output=True)
        if tar.returncode:
            return None
        folder.mkdir(exist_ok=True)
        subprocess.run("tar x && autoreconf -fi && ./configure "
                       "--without-collectd && make ibsweep-discover "
                       "ibsweep-execd", shell=True, cwd=folder,
                       input=tar.stdout, capture_output=True, check=True)
    return folder / "ibsweep-execd"


def prepare(sim):
    load(sim)
    give_managers(sim)
    sim.model.set_delays(LATENCY_US, SERVICE_US)
    set_switch_errors(sim, "wide_errors")


def bytes_and_burst(sim):
    """Of two intervals, in the second of which one port has a burst."""
    node, port, _ = next(end for end in sim.fabric.ends()
                         if end[0].kind == "switch")
    record = re.compile(rf"^ib_port,.*node_guid={node.guid:#018x},.*"
                        rf",port={port} .*$".encode(), re.MULTILINE)
    sizes, lines, seen = collections.Counter(), [], []

    def number(line, field):
        return float(re.search(rf",{field}=([\d.e-]+)".encode(), line)[1])

    sim.model.set_traffic(node, port, 0)
    with Ours(sim, False) as plain, \
            Ours(sim, False, "--port-interval", SWEEPS) as thin:
        plain.sweep(text := bytearray())
        rate = number(record.search(text)[0], "rate_bps")
        for second, _ in zip(range(2 * SWEEPS), ticks(1)):
            if second in (SWEEPS // 2, SWEEPS // 2 + 1):
                sim.model.set_traffic(
                    node, port, BURST * rate * (second == SWEEPS // 2))
            for side in thin, plain:
                side.sweep(text := bytearray())
                sizes[side] += len(text)
                if side is thin:
                    lines.append(text.count(b"\nib_port,"))
                    seen += record.findall(text)
    worst = max(seen, key=lambda line: number(line, "xmit_utilization_peak"))
    ratio, ports = sizes[plain] / sizes[thin], port_count(sim.fabric)
    peak = number(worst, "xmit_utilization_peak")
    return [
        ["Bytes per port and sweep, without / with",
         " / ".join(f"{sizes[side] / ports / len(lines):.1f}"
                    for side in (plain, thin)), "", ""],
        ["Times fewer bytes", f"{ratio:.1f}", "at least 25",
         verdict(ratio, 25)],
        ["Ports in a sweep, fewest to most", f"{min(lines)} to {max(lines)}",
         f"{ports / SWEEPS:.0f}", ""],
        [f"A burst of {BURST} for a second: peak, mean",
         f"{peak:.2f}, {number(worst, 'xmit_utilization'):.3f}",
         "half or more", verdict(peak, BURST / 2)]]


def everything_on(sim):
    """A whole period of --health, once tables and ports have all been read."""
    name = f"Time with everything on / a plain sweep of {FIRST_RELEASE}"
    if not (program := first_release()):
        return [name, "skipped: git has no such commit here", "", ""]
    optical = fit_transceivers(sim)
    times = collections.Counter()
    with Ours(sim, False, path=program) as old, \
            Ours(sim, False, "--health", "--routes", "--state-dir", "state",
                 "--port-interval", SWEEPS) as new:
        for _ in ticks(1):
            new.sweep(text := bytearray())
            if (new.field("health_ports_read") == optical
                    and b"routes_checked=" in text):
                break
        for count, _ in itertools.islice(enumerate(ticks(1)), 300):
            for side in (old, new)[::1 if count % 2 else -1]:
                times[side] += side()
    ratio = times[new] / times[old]
    return [name, f"{ratio:.2f}", "at most 1.15", verdict(ratio, high=1.15)]


def own_cpu():
    """These sweeps follow each other at once, so the interval is fitted."""
    with Sim(fat_tree(11664)) as sim:
        prepare(sim)
        for name, errors in ("64-bit", "wide_errors"), \
                            ("narrow", "narrow_errors"):
            set_switch_errors(sim, errors)
            with Ours(sim, False, "--sweep-timeout", 60, "--detail",
                      "summary") as ours:
                seconds = min(ours() for _ in range(3))
            cpu = own_cpu_us(sim, 11, "--port-interval", SWEEPS * seconds)
            yield [f"Own CPU per port at 11,664 HCAs, {name}, µs",
                   f"{cpu:.2f}", "at most 1.5", verdict(cpu, high=1.5)]


def main():
    with Sim(SELENE if SELENE.exists() else fat_tree(1080)) as sim:
        prepare(sim)
        rows = [*bytes_and_burst(sim), everything_on(sim)]
        title = f"{port_count(sim.fabric)} ports, {SWEEPS} sweeps an interval"
    table(title, ["Measure", "Result", "Target", ""], *rows, *own_cpu())


if __name__ == "__main__":
    main()
