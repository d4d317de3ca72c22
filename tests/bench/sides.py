"""What the fabric benchmarks time. Calling a side runs it once, checks that it
did the whole job, and gives its seconds."""
import contextlib
import itertools
import os
import random
import re
import statistics
import subprocess
import time
from pathlib import Path

from support import program, wait_for

LATENCY_US, SERVICE_US = 10, 200
IBQUERYERRORS = "ibqueryerrors", "--skip-sl", "--counters"


def port_count(fabric):
    return sum(len(node.ends) for node in fabric.nodes.values())


def load(sim):
    """Gives every port traffic, and totals as long as after weeks of it."""
    draw = random.Random(1)
    for node in sim.fabric.nodes.values():
        for port in node.ends:
            words = draw.randrange(10**14, 10**15)
            sim.model.set(node, port, xmit_data=words, rcv_data=words,
                          xmit_packets=words // 512, rcv_packets=words // 512,
                          xmit_wait=draw.randrange(10**9))
            sim.model.set_traffic(node, port, draw.uniform(1e9, 7e9))


def set_switch_errors(sim, kind):
    for switch in sim.fabric.of_kind("switch"):
        sim.model.set_capabilities(switch, kind)


def medians(sides, rounds):
    """Runs the sides in turn, so that a slow spell costs them all alike."""
    times = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


class Resident(contextlib.AbstractContextManager):
    """A program that does one pass for each line of input."""

    def __init__(self, sim, bare, *command):
        self.ports = port_count(sim.fabric)
        self.process = sim.spawn(
            command, bare=bare, bufsize=0, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def run(self, last, keep=None):
        """Seconds from the trigger to the line that starts with `last`."""
        start = time.perf_counter()
        self.process.stdin.write(b"\n")
        tail = b"\n"
        while not (tail.endswith(b"\n") and b"\n" + last in tail):
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            assert chunk, "the program has ended"
            tail = (tail + chunk[-1024:])[-1024:]
            if keep is not None:
                keep += chunk
        self.last_line = tail.splitlines()[-1].decode()
        return time.perf_counter() - start


class Ours(Resident):
    def __init__(self, sim, bare, *args, path=None):
        super().__init__(sim, bare, path or program("ibsweep-execd"),
                         "--source", "fabric", *args)
        wait_for(lambda: self.sweep() and self.field("ports_read")
                 == self.ports, "a whole sweep", timeout=600)

    def sweep(self, keep=None):
        return self.run(b"ib_collector", keep)

    def field(self, name):
        match = re.search(rf"\b{name}=([\d.e-]+)", self.last_line)
        return match and float(match[1])

    def __call__(self):
        seconds = self.sweep()
        assert self.field("ports_read") == self.ports, self.last_line
        return seconds

    def addresses(self):
        """The LID and the number of each port."""
        self.sweep(text := bytearray())
        return [(int(lid), int(port)) for port, lid in re.findall(
            rb"^ib_port,.*?,port=(\d+).*?[ ,]lid=(\d+)i", text, re.MULTILINE)]

    def peak_bytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


class Floor(Resident):
    def __init__(self, sim, bare, addresses):
        # The best order: each device's ports lie far apart.
        spread = []
        for lid, group in itertools.groupby(sorted(addresses), lambda a: a[0]):
            ports, offset = list(group), random.Random(lid).random()
            spread += [((index + offset) / len(ports), *address)
                       for index, address in enumerate(ports)]
        path = sim.dir / "ports"
        path.write_text("".join(f"{lid} {port}\n"
                                for _, lid, port in sorted(spread)))
        super().__init__(sim, bare, program("bench-floor"), path)

    def __call__(self):
        seconds = self.run(b"replies")
        assert self.last_line == f"replies {2 * self.ports}", self.last_line
        return seconds


def own_cpu_us(sim, rounds, *options):
    """Per port, outside umad and the pipe."""
    with Resident(sim, False, program("bench-cpu"), *options) as cpu:
        def once():
            cpu.run(b"own")
            _, own_ns, ports = cpu.last_line.split()
            assert int(ports) == cpu.ports, cpu.last_line
            return int(own_ns) / 1000 / cpu.ports
        once()
        return medians([once], rounds)[0]


def command(sim, bare, words, mark, least):
    """A program whose output holds `mark` so many times, or more."""
    def once():
        with open(sim.dir / "output", "w+b") as output:
            start = time.perf_counter()
            sim.spawn(words, bare=bare, stdin=subprocess.DEVNULL,
                      stdout=output, stderr=subprocess.DEVNULL).wait()
            seconds = time.perf_counter() - start
            output.seek(0)
            assert output.read().count(mark) >= least, words
        return seconds
    return once


def ibqueryerrors(sim, bare, *more):
    return command(sim, bare, [*IBQUERYERRORS, *more], b"PortXmitData",
                   port_count(sim.fabric))


def first_data(sim, bare):
    words = [program("ibsweep-execd"), "--source", "fabric", "--once"]
    return command(sim, bare, words, b",xmit_bytes=", port_count(sim.fabric))


def perfquery_per_switch(sim, bare):
    """One process for each switch, one after another. No host is read."""
    runs = [command(sim, bare, ["perfquery", "-l", "-x", sim.lid(switch),
                                ",".join(map(str, switch.ends))],
                    b"PortXmitData", len(switch.ends))
            for switch in sim.fabric.of_kind("switch")]
    return lambda: sum(run() for run in runs)


@contextlib.contextmanager
def perfmgr(sim):
    """OpenSM's PerfMgr, from its first request of a sweep to its last. That
    leaves out its last replies and any output, in its favour."""
    def asked():
        return sim.model.stats.pma[0x12] + sim.model.stats.pma[0x1d]

    def burst():
        first = count = asked()
        while asked() == first:
            time.sleep(0.001)
        start = end = time.perf_counter()
        while time.perf_counter() - end < 0.3:
            time.sleep(0.002)
            if asked() != count:
                count, end = asked(), time.perf_counter()
        assert count - first >= port_count(sim.fabric), count - first
        return end - start

    opensm = sim.start_sm(
        bare=False, options=["--perfmgr", "--perfmgr_sweep_time_s", 3,
                             "--sweep", 0])
    wait_for(lambda: (before := asked(), time.sleep(0.3), asked())[2]
             == before > 0, "the end of PerfMgr's first sweep", timeout=300)
    yield burst
    sim.kill_sm(opensm)


def table(title, *rows):
    head, *rows = rows
    print(f"{title}\n")
    for row in head, ["---"] * len(head), *rows:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def verdict(value, low=0, high=float("inf")):
    return "met" if low <= value <= high else "**missed**"
