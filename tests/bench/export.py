"""What `ibsweep export --textfile` costs as the fabric grows: the agent's CPU
for a sweep and its memory, beside those of line protocol, the file, and
what node_exporter needs to serve it."""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scale import PATIENT
from sides import table
from support import Sim, fat_tree, program, wait_for
from support.process import stop
from support.prometheus import NodeExporter

HOSTS, INTERVAL_S, ROUNDS = [648, 2592, 11664], 4, 3


def cpu_s(child):
    return int(Path(f"/proc/{child.pid}/schedstat").read_text().split()[0]) / 1e9


def peak_mb(child):
    status = Path(f"/proc/{child.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure(child, version):
    """The median CPU from one whole sweep's output to the next."""
    marks = []
    for _ in range(ROUNDS + 3):
        last = version()
        wait_for(lambda: version() != last, "a sweep", 600)
        marks.append(cpu_s(child))
    return statistics.median(
        after - before for before, after in zip(marks[2:], marks[3:]))


def line_protocol(sim, options, path):
    """CPU for a sweep, and memory."""
    ends = [b""]

    def last_sweep():
        with open(path, "rb") as file:
            file.seek(max(0, path.stat().st_size - 500))
            ends.append(file.read().partition(b"\nib_collector")[2] or ends[-1])
        return ends[-1]

    with open(path, "w") as sink:
        child = sim.spawn([program("ibsweep-execd"), *options], stdout=sink,
                          stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    cost = measure(child, last_sweep), peak_mb(child)
    stop(child)
    return cost


def row(hosts, folder):
    path = folder / "ib.prom"
    options = [*PATIENT, "--source", "fabric", "--interval", INTERVAL_S]
    with Sim(fat_tree(hosts), model=False) as sim:
        ports = sum(1 for _ in sim.fabric.ends())
        plain_s, plain_mb = line_protocol(sim, options, folder / "lines")
        child = sim.spawn([program("ibsweep"), "export", "--textfile", path,
                           *options], stderr=subprocess.DEVNULL)
        wait_for(path.exists, "the file", 600)
        own_s = measure(child, lambda: path.stat().st_mtime_ns)
        own_mb = peak_mb(child)
        child.kill()  # which leaves the file
        child.wait()
    with open(path, "rb") as file:
        series = sum(not line.startswith(b"#") for line in file)
    kept = path.rename(folder / "kept")
    with NodeExporter(folder) as exporter:
        kept.rename(path)
        assert exporter.text("/metrics").count("\nib_") == series
        scrape = sum(map(int, Path(f"/proc/{exporter.process.pid}/stat")
                         .read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
        return [f"{ports:,}", f"{series:,}", f"{path.stat().st_size / 1e6:.0f}",
                f"{1e6 * (own_s - plain_s) / ports:.1f}",
                f"{own_s / plain_s:.2f}",
                f"{1024 * (own_mb - plain_mb) / ports:.2f}",
                f"{scrape:.1f}", f"{peak_mb(exporter.process):.0f}"]


def main():
    rows = []
    for hosts in list(map(int, sys.argv[1:])) or HOSTS:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            rows.append(row(hosts, Path(folder)))
    table("export --textfile, against ibsweep-execd",
          ["Ports", "Series", "File, MB", "More CPU, µs a port", "CPU ratio",
           "More memory, KB a port", "node_exporter's CPU for a scrape, s",
           "Its memory, MB"], *rows)


if __name__ == "__main__":
    main()
