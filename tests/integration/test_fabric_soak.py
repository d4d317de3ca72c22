"""Each frontend through a long, seeded series of faults.

    IBSWEEP_SOAK_SWEEPS=10000 scripts/test -k soak -s

is the full length; IBSWEEP_SOAK_SEED gives another series.
"""
import collections
import contextlib
import os
import random
import re
import signal
import time
from pathlib import Path

import pytest

from support import wait_for
from support.frontends import CollectdFrontend, ExecdFrontend
from support.process import state_of

SWEEPS = int(os.environ.get("IBSWEEP_SOAK_SWEEPS", 300))
SEED = int(os.environ.get("IBSWEEP_SOAK_SEED", 1))
OPTIONS = {"source": "fabric", "detail": "full", "rediscover": 0.1,
           "rediscover-min": 0.02, "mad-timeout": 0.01, "hold": 0.2,
           "forget": 0.7}
# Field: the model's counter, and the field's units in one of the counter's.
WATCHED = {"rcv_errors": ("rcv_errors", 1), "xmit_bytes": ("xmit_data", 4)}


class Soak:
    def __init__(self, sim, frontend):
        self.sim, self.model, self.frontend = sim, sim.model, frontend
        self.process = frontend.process
        self.proc = Path(f"/proc/{self.process.pid}")
        self.rng = random.Random(SEED)
        self.ports = [(node.name, port) for node, port, _ in sim.fabric.ends()]
        self.hosts = [node.name for node in sim.fabric.of_kind("hca")[1:]]
        self.sweeps = self.discoveries = self.age = 0
        self.faults = collections.Counter()
        self.values, self.totals = {}, {}
        # A forgotten port starts again, without what had been cleared by then.
        self.cleared, self.forgotten = {}, {}
        self.zombies = set()
        self.samples = []  # (descriptors, kB of heap, resident kB)

    # Observing

    def truth(self):
        return {(*port, field): self.model.total(*port, counter) * scale
                for port in self.ports
                for field, (counter, scale) in WATCHED.items()}

    def children(self):
        """The state letter of each child process, by its id."""
        states = {}
        for listing in self.proc.glob("task/*/children"):
            for pid in listing.read_text().split():
                if state := state_of(pid):
                    states[int(pid)] = state
        return states

    def check_sweep(self):
        """No total falls or runs ahead. Returns whether all are exact."""
        self.values, age = self.frontend.read()
        self.sweeps += 1
        self.discoveries += age < self.age
        self.age = age
        exact = True
        for key, counted in self.truth().items():
            if (*key[:2], "lid") not in self.values:
                self.forgotten[key] = self.cleared.get(key, 0)
                self.totals[key] = 0
            wanted = counted - self.forgotten.get(key, 0)
            if key in self.values:
                assert self.totals.get(key, 0) <= self.values[key] <= wanted, \
                    (key, self.sweeps)
                self.totals[key] = self.values[key]
            exact &= self.values.get(key) == wanted
        return exact

    def sweep(self):
        self.sim.reap()
        while self.frontend.behind():
            self.check_sweep()
        self.frontend.trigger()
        return self.check_sweep()

    def until(self, condition, what):
        wait_for(lambda: condition(self.sweep()), what, pause=0)

    def count(self, port, amount):
        self.model.add(*port, rcv_errors=amount, xmit_data=amount * 1000)

    def linger(self):
        for _ in range(self.rng.randrange(8)):
            self.count(self.rng.choice(self.ports), self.rng.randrange(2, 9))
            self.sweep()

    def settle(self):
        """Until one sweep gives every port with exactly the model's totals."""
        self.count(self.rng.choice(self.ports), 2)
        self.until(bool, "the totals to equal the model's")

    def sample(self):
        """A helper that has ended is reaped by the next sweep."""
        before, self.zombies = self.zombies, {
            pid for pid, state in self.children().items() if state == "Z"}
        assert len(self.zombies) <= 1 and not before & self.zombies
        heap = min(self.model.heap_bytes(self.process.pid, self.sweep)
                   for _ in range(3))
        status = (self.proc / "status").read_text()
        self.samples.append((len(os.listdir(self.proc / "fd")), heap >> 10,
                             int(re.search(r"RssAnon:\s+(\d+)", status)[1])))

    # Faults

    def away(self, node, port=None):
        self.sim.unlink(node, port)
        self.linger()
        if self.rng.random() < 0.5 and self.sim.local.is_up:
            self.sim.route()
            self.linger()
        self.sim.relink(node, port, route=False)
        self.linger()
        self.sim.route()

    def link_flaps(self):
        self.away(*self.rng.choice(self.ports))

    def node_leaves(self):
        self.away(self.rng.choice(self.ports)[0])

    def node_is_forgotten(self):
        node = self.rng.choice(self.hosts)
        self.sim.unlink(node)
        self.until(lambda _: (node, 1, "lid") not in self.values,
                   f"{node} to be forgotten")
        self.sim.relink(node)

    def lid_changes(self):
        node = self.rng.choice(self.hosts)
        taken = {self.sim.lid(other) for other in self.hosts}
        self.sim.set_lid(node, self.rng.choice(
            [lid for lid in range(32, 64) if lid not in taken]))
        self.sim.route()

    def node_falls_silent(self):
        node = self.rng.choice(self.ports)[0]
        self.model.silence(node, smp=self.rng.random() < 0.5)
        self.linger()
        self.model.revive(node)

    def somebody_clears(self):
        """What was counted and never read before a clear is lost to anyone,
        so that is read first; and the fall is read before more is counted."""
        node, number = port = self.rng.choice(self.ports)
        self.count(port, 2)
        self.settle()
        self.sim.run("perfquery", "-R", self.sim.lid(node, number), number)
        self.cleared.update({key: total for key, total in self.truth().items()
                             if key[:2] == port})
        self.count(port, 1)
        self.until(bool, "the count after the clear")

    def packets_are_lost(self):
        self.model.set_loss(self.rng.choice([0.01, 0.1, 0.5]))
        self.linger()
        self.model.set_loss(0)

    def helper_is_killed(self):
        """Only once it is attached: ibsim aborts if it dies while knocking."""
        def deaths():
            # collectd ignores SIGCHLD, so there the signal is not known.
            return len(re.findall("died of signal 9|graph is cut short",
                                  self.frontend.log()))

        def kill(_):
            for _, pid in self.sim.clients():
                if pid in self.children():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            return deaths() > before
        before = deaths()
        self.model.set_delays(latency_us=2000)
        self.until(kill, "a helper to be killed at its work")
        self.model.set_delays()
        # Until then, another death would not be logged.
        self.until(lambda _: "works again" in re.findall(
            "died of signal 9|graph is cut short|works again",
            self.frontend.log())[-1], "a discovery after the helper's death")

    def signals_arrive(self):
        for _ in range(5):
            self.frontend.trigger()
            self.process.send_signal(self.rng.choice(self.frontend.signals))
            self.check_sweep()

    def process_is_suspended(self):
        self.frontend.trigger()
        self.process.send_signal(signal.SIGSTOP)
        time.sleep(self.rng.uniform(0, 0.3))
        self.process.send_signal(signal.SIGCONT)

    def reader_stalls(self):
        self.frontend.stall()

    def driver_is_reloaded(self):
        self.sim.local.remove_devices()
        self.linger()
        self.sim.local.restore()

    def run(self):
        faults = [self.link_flaps, self.node_leaves, self.node_is_forgotten,
                  self.lid_changes, self.node_falls_silent,
                  self.somebody_clears, self.packets_are_lost,
                  self.helper_is_killed, self.signals_arrive,
                  self.process_is_suspended, self.reader_stalls,
                  self.driver_is_reloaded]
        self.settle()
        while (self.sweeps < SWEEPS or self.discoveries < SWEEPS // 20
               or self.faults["link_flaps"] < 3):
            for fault in self.rng.sample(faults, len(faults)):
                self.faults[fault.__name__] += 1
                fault()
                self.settle()
                self.sample()


# Findings come and go in the heap, and in collectd's the queued values too.
@pytest.mark.parametrize("kind, slack_kb", [
    (ExecdFrontend, 48), (CollectdFrontend, 512)], ids=["execd", "collectd"])
@pytest.mark.wire
def test_soak(sim, kind, slack_kb):
    sim.model.set_sm("node0005")
    frontend = kind(sim, OPTIONS, [*WATCHED, "lid"])
    with frontend.program:
        soak = Soak(sim, frontend)
        soak.run()
        sanitized = "libasan" in (soak.proc / "maps").read_text()
    # The least of each third: a helper's files and a queue come and go.
    third = len(soak.samples) // 3
    descriptors, heap, resident = zip(*(
        map(min, zip(*soak.samples[i * third:(i + 1) * third]))
        for i in range(3)))
    print(f"{soak.sweeps} sweeps, {soak.discoveries} discoveries, "
          f"{soak.faults.total()} faults; by thirds, {descriptors} "
          f"descriptors, {heap} kB of heap, {resident} kB resident")
    assert descriptors[2] <= descriptors[0] + 2
    # Resident memory would hide a leak: collectd's stays at what its queue
    # took in the longest stall. A sanitizer has a heap of its own.
    assert sanitized or 0 < heap[2] <= heap[1] + slack_kb
    stats = sim.model.stats
    assert stats.sets == soak.faults["somebody_clears"]
    assert stats.peak_smps <= 4 and not stats.issm_opens
