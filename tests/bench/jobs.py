"""What 1,000 jobs cost in a sweep: when they stay, and when they are new.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/jobs.py [adaptive|static]
"""
import random
import statistics
import sys
import tempfile
from pathlib import Path

from scale import PATIENT
from sides import Resident, table
from support import Sim, fat_tree, program
from support.findings import give_managers

HOSTS, JOBS, ROUNDS, HDR = 11664, 1000, 3, 200e9


def layouts(hosts):
    """Every host is busy."""
    def split(hosts, count):
        return [hosts[len(hosts) * i // count:len(hosts) * (i + 1) // count]
                for i in range(count)]

    mixed = random.Random(1).sample(hosts, len(hosts))
    half = len(hosts) // 2
    return {"side by side": split(hosts, JOBS),
            "scattered": split(mixed, JOBS),
            "one on half the hosts": split(mixed[:half], JOBS - 1)
            + [mixed[half:]]}


def do_damage(sim):
    """200 links with errors, 20 congestion roots, and one inactive link."""
    draw = random.Random(2)
    switches = sim.fabric.of_kind("switch")
    for switch in draw.sample(switches, 200):
        sim.model.set_rate(switch, draw.choice(list(switch.ends)),
                           rcv_errors=5)
    for leaf in switches[1:400:20]:
        sim.model.set_traffic(leaf, 1, HDR)
        for port in range(19, 37):
            end = leaf.ends[port]
            sim.model.set_rate(end.peer, end.peer_port,
                               xmit_wait=0.5 * HDR / 64)
    # The only link between two switches, so that paths must go around it.
    sim.model.hold_state(switches[500], 36, "Init")
    sim.model.add(switches[500], 36, link_downs=1)


def measure(timer, file, layout):
    def write():
        file.write_text("".join(
            f"{number} {','.join(hosts[at:at + 500])}\n"
            for number, hosts in enumerate(layout)
            for at in range(0, len(hosts), 500)))

    def sweep():
        timer.run(b"jobs")
        ns, jobs, *counts = map(int, timer.last_line.split()[1:])
        assert jobs == JOBS
        return ns / 1e6, counts

    rounds = [(write(), sweep(), sweep()) for _ in range(ROUNDS)]
    return [*(f"{count:,}" for count in rounds[-1][2][1]),
            *(f"{statistics.median(row[i][0] for row in rounds):.1f}"
              for i in (2, 1))]


def main(file, paths="adaptive"):
    options = ["--paths", paths] + ["--routes"] * (paths == "static")
    file.touch()
    rows = []
    with Sim(fat_tree(HOSTS)) as sim:
        give_managers(sim)
        cases = layouts([host.name for host in sim.fabric.of_kind("hca")])
        with Resident(sim, False, program("time-jobs"), "--source", "fabric",
                      *PATIENT, "--rediscover", "1d", "--congestion-sweeps", 1,
                      "--jobs-file", file, *options) as timer:
            for prepare in lambda _: None, do_damage:
                prepare(sim)
                rows += [[name, *measure(timer, file, layout)]
                         for name, layout in cases.items()]
    table(f"{JOBS:,} jobs on {HOSTS:,} hosts, {paths} paths; at most 50 ms",
          ["Jobs", "Findings", "Mentions of a job", "Steady sweep, ms",
           "With a new list, ms"], *rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "jobs"), *sys.argv[1:])
