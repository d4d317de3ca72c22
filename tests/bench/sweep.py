"""A steady sweep beside the floor and the stock tools, on one fabric.

    tests/bench/sweep.py [IBNETDISCOVER-DUMP]

The default is Selene's storage fabric where ../shared has it, and else a
generated tree of about that size.
"""
import sys
from pathlib import Path

from sides import (LATENCY_US, SERVICE_US, Floor, Ours, first_data,
                   ibqueryerrors, load, medians, own_cpu_us, perfmgr,
                   perfquery_per_switch, port_count, set_switch_errors, table,
                   verdict)
from support import SHARED, Sim, fat_tree

ROUNDS, SLOW_ROUNDS = 21, 3
SELENE = SHARED / "fabrics/hdr-edr-selene-storage.topo"


def compare(sim, bare, errors):
    set_switch_errors(sim, errors)
    with Ours(sim, bare) as ours, Floor(sim, bare, ours.addresses()) as floor:
        times = dict(zip(["ours", "floor"], medians([ours, floor], ROUNDS)))
        times["mads"] = ours.field("mads")
    sides = {"cached": ibqueryerrors(sim, bare, "--load-cache", "cache"),
             "uncached": ibqueryerrors(sim, bare),
             "first": first_data(sim, bare),
             "perfquery": perfquery_per_switch(sim, bare)}
    return times | dict(zip(sides, medians(sides.values(), SLOW_ROUNDS)))


def with_connectx7(sim):
    """Hosts offer 64-bit errors too, and are still read both ways."""
    for host in sim.fabric.of_kind("hca"):
        sim.model.make_connectx7(host)
        for port in host.ends:
            sim.model.set(host, port, link_downs=1)
    with Ours(sim, False) as ours, \
            Floor(sim, False, ours.addresses()) as floor:
        times = dict(zip(["ours", "floor"], medians([ours, floor], ROUNDS)))
        ours.sweep(text := bytearray())
        assert text.count(b"link_downs=1i") == sum(
            len(host.ends) for host in sim.fabric.of_kind("hca"))
        return times | {"mads": ours.field("mads")}


def report(title, runs, cpu_us):
    bare, narrow, wide, connectx7 = runs
    table(title, ["Seconds", "Bare ibsim", "Model, narrow errors",
                  "Model, 64-bit errors", "64-bit, ConnectX-7 hosts"],
          *([name, *(f"{run[key]:.3f}" if key in run else "" for run in runs)]
            for key, name in [
                ("ours", "ibsweep, steady sweep"), ("floor", "the floor"),
                ("perfmgr", "OpenSM's PerfMgr"),
                ("cached", "`ibqueryerrors`, with `--load-cache`"),
                ("perfquery", "`perfquery` per switch, no hosts"),
                ("first", "ibsweep, start-up to first data"),
                ("uncached", "`ibqueryerrors`, with its discovery")]),
          ["ibsweep's requests", *(f"{run['mads']:.0f}" for run in runs)])

    def share(name, run, of, high, ours="ours"):
        ratio = run[ours] / run[of]
        return [name, f"{ratio:.2f}", f"at most {high}",
                verdict(ratio, high=high)]

    def faster(name, run, than, low=0):
        ratio = run[than] / run["ours"]
        return [name, f"{ratio:.1f}",
                *([f"at least {low}", verdict(ratio, low)] if low
                  else ["", ""])]

    table("Ratios", ["Measure", "Result", "Target", ""],
          share("Time / floor's, bare", bare, "floor", 1.25),
          share("Time / floor's, narrow", narrow, "floor", 1.25),
          share("Time / floor's, 64-bit", wide, "floor", 0.85),
          share("Time / floor's, ConnectX-7", connectx7, "floor", 0.85),
          faster("Times faster than `ibqueryerrors`, bare", bare, "cached", 4),
          faster("The same, narrow", narrow, "cached", 12),
          faster("The same, 64-bit", wide, "cached", 18),
          faster("Times faster than PerfMgr, 64-bit", wide, "perfmgr", 1),
          faster("Times faster than `perfquery`, 64-bit", wide, "perfquery"),
          *(share(f"First data / `ibqueryerrors`, {name}", run, "uncached", 1,
                  "first")
            for name, run in zip(["bare", "narrow", "64-bit"], runs)),
          ["Own CPU per port, µs", f"{cpu_us:.2f}", "at most 3",
           verdict(cpu_us, high=3)])


def main():
    dump = Path(sys.argv[1]) if sys.argv[1:] else SELENE
    generated = not sys.argv[1:] and not dump.exists()
    with Sim(fat_tree(1080) if generated else dump) as sim:
        load(sim)
        sim.run("ibnetdiscover", "--cache", "cache", bare=True)
        runs = [compare(sim, True, "narrow_errors")]
        sim.model.set_delays(LATENCY_US, SERVICE_US)
        runs.append(compare(sim, False, "narrow_errors"))
        cpu_us = own_cpu_us(sim, ROUNDS)
        runs.append(compare(sim, False, "wide_errors"))
        with perfmgr(sim) as burst:
            runs[-1]["perfmgr"], = medians([burst], 5)
        runs.append(with_connectx7(sim))
        report(f"{'A generated tree' if generated else dump.stem}, "
               f"{port_count(sim.fabric)} ports", runs, cpu_us)


if __name__ == "__main__":
    main()
