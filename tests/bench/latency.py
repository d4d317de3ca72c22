"""The CPU time and memory of ibsweep-probe, on soft RoCE in the qemu guest.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/latency.py

One helper probes another at the default rate. A host does both, so their CPU
times are added. Emulation is slow, and soft RoCE does a card's work in the
caller, so a program that runs on both sides gives the factor between them.
"""
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import ROOT

sys.path.append(str(ROOT / "tests/kernel"))
from guest import Guest, command  # noqa: E402

SECONDS = 30
# Short calls and branches, as in the helper and the kernel.
YARDSTICK = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"


def cpu_seconds(guest, pid):
    lines = guest.run(f"cat /proc/{pid}/task/*/schedstat").stdout.splitlines()
    return sum(int(line.split()[0]) for line in lines) / 1e9


def peak_mb(guest, pid):
    line = guest.run(f"grep VmHWM /proc/{pid}/status").stdout
    return int(line.split()[1]) / 1000


def slowdown(guest):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(["sh", "-c", YARDSTICK], check=True)
    native = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    emulated = guest.run(f"sh -c '{YARDSTICK}; cat /proc/$$/schedstat'")
    return int(emulated.stdout.split()[0]) / 1e9 / native


def measure(guest):
    def reading():
        probes = sum(line["probes"]
                     for line in execd.sweep().all("ib_latency"))
        return (time.monotonic(), probes, cpu_seconds(guest, prober),
                cpu_seconds(guest, responder))

    responder = int(guest.run(f"""
        bed roce
        echo 192.0.2.2 >/run/peers
        {command("ibsweep-probe", "--respond", "--include", "rxe1")} &
        echo $!""").stdout)
    execd = guest.execd("--include", "rxe0", "--latency-peers", "/run/peers")
    execd.until(lambda sweep: any(
        line["probes"] for line in sweep.all("ib_latency")), pause=1)
    prober = int(guest.run(f"cat /proc/{execd.pid}/task/*/children").stdout)
    before = reading()
    time.sleep(SECONDS)
    seconds, probes, sending, answering = (
        new - old for new, old in zip(reading(), before))
    factor, share = slowdown(guest), (sending + answering) / seconds
    print(f"{probes / seconds:.1f} probes a second; emulation is "
          f"{factor:.0f} times slower")
    for name, cpu in ("sending", sending), ("answering", answering):
        print(f"{name}: {cpu / probes * 1e6:.0f} us of CPU a probe; "
              f"{cpu / probes * 1e6 / factor:.0f} us divided by that")
    print(f"both: {share:.2%} of a core; {share / factor:.2%} divided by that "
          "(target: 0.5%)")
    print(f"peak memory: {peak_mb(guest, prober):.1f} MB; only answering, "
          f"{peak_mb(guest, responder):.1f} MB (target: 8)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Guest(Path(folder)) as box:
        measure(box)
