"""The tour that scripts/demo gives, once everything is built."""
import os
import random
import re
import signal
import subprocess
import sys
import textwrap
import time
from typing import Any

from support import BUILD, DEPS, Execd, Fabric, Sim, fat_tree, program
from support.expect import LANE_BPS
from support.process import LineReader, stop

COLLECTD_CONF = """\
BaseDir "{dir}"
PIDFile "{dir}/collectd.pid"
TypesDB "{deps}/usr/share/collectd/types.db"
Interval 1
PluginDir "{deps}/usr/lib/collectd"
LoadPlugin csv
<Plugin csv>
  DataDir "stdout"
</Plugin>
PluginDir "{build}/.libs"
LoadPlugin ibsweep
<Plugin ibsweep>
  Source "fabric"
</Plugin>
"""


def heading(text: str) -> None:
    print(f"\n== {text}\n", flush=True)


def show(text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent="  ", break_long_words=False,
                        subsequent_indent="      ", break_on_hyphens=False))


def show_record(record: Any) -> None:
    def pairs(items: dict[str, object]) -> str:
        return " ".join(f"{key}={value:.4g}" if isinstance(value, float)
                        else f"{key}={value}" for key, value in items.items())
    show(f"{record.name} {pairs(record.tags)}")
    show(f"    {pairs(record.fields)}")


def start_traffic(sim: Any) -> None:
    rng = random.Random(1)
    for node, port, end in sim.fabric.ends():
        if "sharp" not in (node.kind, end.peer.kind):
            capacity = end.width * LANE_BPS[end.speed]
            sim.model.set_traffic(node, port, capacity * rng.uniform(.1, .6))


def pick_victims(fabric: Any) -> list[tuple[Any, int]]:
    """Up to four hosts' ports, spread over the fabric; never our own."""
    ports = [(node, min(node.ends)) for node in fabric.of_kind("hca")
             if node.ends and node is not fabric.host]
    return random.Random(2).sample(ports, min(4, len(ports)))


def inject_faults(sim: Any) -> list[str]:
    model = sim.model
    faults = [
        ("receives damaged packets",
         lambda node, port: model.set_rate(node, port, rcv_errors=12)),
        ("retrains to one lane",
         lambda node, port: model.degrade(node, port, width=1)),
        ("stops answering for its counters",
         lambda node, port: model.silence(node, smp=False)),
        ("has its cable pulled", sim.unlink)]
    done = []
    for (node, port), (what, inject) in zip(pick_victims(sim.fabric), faults):
        if "damaged" not in what:
            end = node.ends[port]
            model.set_traffic(node, port, 0)
            model.set_traffic(end.peer, end.peer_port, 0)
        inject(node, port)
        done.append(f"{node.description} {what}")
    return done


def fit_optics(sim: Any) -> None:
    """Transceivers between the switches. The last one is dying."""
    hardware, draw = sim.model.hardware, random.Random(3)
    ends = [(node, port, end) for node, port, end in sim.fabric.ends()
            if node.kind == end.peer.kind == "switch"]
    for node, port, _ in ends:
        hardware.set_module(node, port, "transceiver")
        hardware.set_module_heat(node, port, draw.uniform(47, 69))
        hardware.set_light(node, port, "rx", draw.uniform(-2, 1))
        hardware.set_ber(node, port, 10 ** draw.gauss(-8.4, 0.6))
    for node, port, end in ends[-1:]:
        hardware.set_light(node, port, "tx", -6.5, lane=0)
        hardware.set_light(end.peer, end.peer_port, "rx", -7.8, lane=0)
        hardware.set_ber(end.peer, end.peer_port, 4e-5, 2e-12, lane=0)


def tour_burst(sim: Any) -> None:
    node, port = pick_victims(sim.fabric)[0]
    end, seconds = node.ends[port], 6
    capacity = end.width * LANE_BPS[end.speed]
    heading(f"With --port-interval {seconds}, each second is swept and "
            f"judged, but each port written once in {seconds}. "
            f"{node.description} sends a burst of one second:")
    sim.model.set_traffic(node, port, 0)
    with Execd(sim, "--port-interval", seconds) as execd:
        execd.ready()
        execd.sweep()
        for second in range(2 * seconds):
            sim.model.set_traffic(node, port, capacity * .9 * (second == 0))
            time.sleep(1)
            sweep = execd.sweep()
            if record := sweep.ports.get((node.guid, port)):
                show(f"xmit_utilization={record['xmit_utilization']:.2f} "
                     "xmit_utilization_peak="
                     f"{record['xmit_utilization_peak']:.2f}")
                break


def tour_execd(sim: Any) -> None:
    with Execd(sim) as execd:
        execd.ready()
        time.sleep(1)
        sweep = execd.sweep()
        heading(f"Telegraf gets {len(sweep.records):,} lines a sweep from "
                "ibsweep-execd. Some of them, spaced out:")
        for name in "ib_fabric", "ib_node", "ib_port", "ib_collector":
            for record in sweep.all(name)[:1]:
                show_record(record)

        heading("Now things go wrong:")
        faults = inject_faults(sim)
        for fault in faults:
            show(fault)
        for _ in range(5):
            time.sleep(0.5)
            sweep = execd.sweep()
        heading("What ibsweep-execd finds (ib_finding):")
        for finding in (f for f in sweep.findings() if f["active"]):
            show(f"{finding['severity']} {finding['kind']}: "
                 f"{finding['message']}")


def tour_collectd(sim: Any) -> None:
    conf = sim.dir / "collectd.conf"
    conf.write_text(COLLECTD_CONF.format(dir=sim.dir, deps=DEPS, build=BUILD))
    collectd = sim.spawn(["collectd", "-f", "-C", conf],
                         stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    wanted = ["ib_fabric-default/gauge-links",
              "ib_fabric-default/gauge-findings_critical",
              "gauge-xmit_utilization", "derive-xmit_bytes",
              "derive-rcv_errors", "ib_collector-default/gauge-sweep_seconds"]
    heading("The same through collectd and ibsweep.so, as its csv plugin "
            "prints it:")
    output, deadline = LineReader(collectd.stdout), time.monotonic() + 120
    while wanted and time.monotonic() < deadline:
        line = output.read(120).decode()
        for name in wanted:
            if re.search(rf"{name}\b.*:0*\.?0*[1-9]", line):
                show(line)
                wanted.remove(name)
    collectd.stdout.close()
    stop(collectd)


def show_command(sim: Any, title: str, *words: object, lines: int = 30,
                 only: str = "") -> None:
    heading(f"{title}: ibsweep {' '.join(map(str, words))}")
    done = sim.run(program("ibsweep"), *words, check=False)
    for line in [line for line in done.stdout.splitlines()
                 if re.match(only, line)][:lines]:
        print(f"  {line}".rstrip())
    if not done.stdout:
        raise OSError(done.stderr)


def tour_command(sim: Any) -> None:
    victim = pick_victims(sim.fabric)[0][0].description.split()[0]
    ours = sim.fabric[sim.fabric.host].description.split()[0]
    plan = "--expected-topology", "expected.topo"
    (sim.dir / "jobs").write_text(f"4711 {ours},{victim}\n")
    show_command(sim, "At a terminal", "check", *plan)
    show_command(sim, "For one job", "check", "--jobs-file", "jobs", "--job",
                 4711)
    show_command(sim, "For a technician", "check", *plan, "--work-list")
    show_command(sim, "Cables, worst first, measured for ten seconds",
                 "cables", lines=6)
    show_command(sim, "Forwarding tables", "routes", lines=8)
    show_command(sim, "For Prometheus", "export", *plan, lines=8,
                 only=r"(# \w+ )?ib_(fabric_links_down|finding_active)\b")


def run_inside(sim: Any, command: list[str]) -> int:
    """Runs a command on the fabric's host, with our programs in PATH."""
    env = sim.env(PATH=f"{BUILD}:{os.environ['PATH']}:/usr/sbin",
                  DEMO_TOPOLOGY=sim.dir / "expected.topo")
    sys.stdout.flush()
    return subprocess.run(command, env=env, check=False).returncode


def main(args: list[str]) -> int:
    split = args.index("--") if "--" in args else len(args)
    files, command = args[:split], args[split + 1:]
    if len(files) > 1 or any(name.startswith("-") for name in files):
        sys.exit("usage: scripts/demo [TOPOLOGY] [-- COMMAND...]")
    fabric = Fabric.load(files[0]) if files else fat_tree(324)
    print(f"starting ibsim and OpenSM: {len(fabric.of_kind('switch')):,} "
          f"switches, {len(fabric.of_kind('hca')):,} HCAs", file=sys.stderr)
    with Sim(fabric, route=False) as sim:
        (sim.dir / "expected.topo").write_text(fabric.text())
        sim.start_sm()
        start_traffic(sim)
        fit_optics(sim)
        if command:
            inject_faults(sim)
            return run_inside(sim, command)
        tour_burst(sim)
        tour_execd(sim)
        tour_collectd(sim)
        tour_command(sim)
        heading("Try top, map and path inside this fabric: "
                "scripts/demo -- bash")
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        sys.exit(main(sys.argv[1:]))
    except (OSError, ValueError) as error:
        sys.exit(f"scripts/demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
