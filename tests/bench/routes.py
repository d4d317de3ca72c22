"""What --routes costs, up to its first verdict."""
import sys

from sides import LATENCY_US, SERVICE_US, table, verdict
from support import Sim, fat_tree, program
from support.findings import give_managers


def measure(hosts):
    with Sim(fat_tree(hosts)) as sim:
        give_managers(sim)
        sim.model.set_delays(LATENCY_US, SERVICE_US)
        output = sim.run(program("bench-routes"), timeout=7200).stdout
    *sweeps, (pairs, heap) = ([*map(int, line.split())]
                              for line in output.splitlines())
    assert pairs == hosts * (hosts - 1), pairs
    entries = len(sim.fabric.of_kind("switch")) * len(sim.fabric.nodes)
    longest = max(whole / (whole - reading - checking)
                  for whole, reading, checking, *_ in sweeps)
    added = max(reading + checking for _, reading, checking, *_ in sweeps)
    cpu = sum(sweep[3] for sweep in sweeps) / 1e9
    return [f"{hosts:,}", f"{max(sweep[4] for sweep in sweeps):,}",
            f"{cpu:.2f}: {verdict(cpu, high=5)}",
            f"{longest:.2f}: {verdict(longest, high=1.15)}",
            f"{added / 1e6:.0f}", f"{heap / entries:.2f}"]


def main():
    table("Routes, at an interval of 30 s",
          ["HCAs", "SMPs in a sweep", "CPU of checking, s; at most 5",
           "Worst sweep with / without; at most 1.15", "Most added, ms",
           "Bytes per switch and LID; about 1"],
          *map(measure, map(int, sys.argv[1:] or [648, 11664])))


if __name__ == "__main__":
    main()
