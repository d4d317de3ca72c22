"""What --health costs, and how soon it has read every port.

    tests/bench/health.py [HOSTS]

The default is the fabric of sweep.py, swept once a second. With HOSTS it is a
full tree, swept every 30 seconds. Each port has a transceiver of its own,
which costs most. This takes the first round and one period, in real time.
"""
import collections
import re
import sys
import time

from sides import (LATENCY_US, SERVICE_US, Ours, load, port_count,
                   set_switch_errors, table, verdict)
from support import Sim, fat_tree
from sweep import SELENE

PERIOD_S = 300
PATIENT = "--sweep-timeout", 60
RATE = re.compile(
    rb"^ib_phy,.*?node_guid=(\w+).*?,port=(\d+).* raw_ber=", re.MULTILINE)


def fit_transceivers(sim):
    """Returns how many ports have registers."""
    ports = [(node, port) for node, port, end in sim.fabric.ends()
             if "sharp" not in (node.kind, end.peer.kind)
             and (node.kind == "switch" or port == 1)]
    for node, port in ports:
        sim.model.hardware.set_module(node, port, "transceiver")
    return len(ports)


def ticks(interval_s):
    """Yields the seconds since the first, at that pace."""
    start = time.monotonic()
    while True:
        yield time.monotonic() - start
        time.sleep(interval_s - (time.monotonic() - start) % interval_s)


def first_round(ours, ports, interval_s):
    for seconds in ticks(interval_s):
        ours()
        if ours.field("health_ports_read") == ports:
            return seconds


def steady_round(ours, plain, ports, interval_s):
    """The time that both took, and how long until each port had a rate."""
    times, rated, covered_s = collections.Counter(), set(), None
    for count, seconds in enumerate(ticks(interval_s)):
        for side in (ours, plain)[::1 if count % 2 else -1]:
            times[side] += side.sweep(text := bytearray())
            assert side.field("ports_read") == side.ports, side.last_line
            rated.update(RATE.findall(text))
        if covered_s is None and len(rated) == ports:
            covered_s = seconds
        if covered_s is not None and seconds >= PERIOD_S:
            return times[ours] / times[plain], covered_s


def main():
    hosts = int(sys.argv[1]) if sys.argv[1:] else None
    interval_s = 30 if hosts else 1
    fabric = (SELENE if SELENE.exists() and not hosts
              else fat_tree(hosts or 1080))
    with Sim(fabric) as sim:
        load(sim)
        sim.model.set_delays(LATENCY_US, SERVICE_US)
        set_switch_errors(sim, "wide_errors")
        ports = fit_transceivers(sim)
        with Ours(sim, False, *PATIENT) as plain, \
                Ours(sim, False, *PATIENT, "--health") as ours:
            first_s = first_round(ours, ports, interval_s)
            ratio, steady_s = steady_round(ours, plain, ports, interval_s)
            heaps = [sim.model.heap_bytes(side.process.pid, side)
                     for side in (ours, plain)]
        more = (heaps[0] - heaps[1]) / port_count(sim.fabric)
        assert not sim.model.stats.sets
        assert sim.model.stats.peak_registers == 1

    def row(name, value, most):
        return [name, f"{value:.3g}" if value < 100 else f"{value:.0f}",
                *(["", ""] if hosts
                  else [f"at most {most}", verdict(value, high=most)])]

    table(f"{port_count(sim.fabric)} ports, swept every {interval_s} s",
          ["Measure", "Result", "Target", ""],
          row("Seconds until all is read once", first_s, PERIOD_S),
          row("Seconds until each port has a new rate", steady_s, PERIOD_S),
          row("Time of all sweeps, with / without", ratio, 1.1),
          row("More heap per port, bytes", more, 512))


if __name__ == "__main__":
    main()
