"""The time and memory that it takes to check a plan by name.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/plans.py

Each figure is the median of five runs of `ibsweep diff PLAN DUMP`, on a tree
with ten cables moved. A dump as the plan is the yardstick.
"""
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support import fat_tree, program
from support.cli import dump
from support.sheets import move_cables, sheet


def measure(plan, found):
    """Seconds and megabytes. GNU time is small, and so is its child."""
    runs = []
    for _ in range(5):
        began = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%M", program("ibsweep"), "diff",
             "--json", plan, found], capture_output=True, text=True)
        seconds = time.perf_counter() - began
        assert len(json.loads(done.stdout)) == 10, done.stderr
        runs.append((seconds, int(done.stderr) / 1024))
    return [statistics.median(column) for column in zip(*runs)]


def main(scratch):
    print("| Rows | HCAs | Seconds | MB | µs a row | kB a row "
          "| Time / that of a dump as the plan |")
    print("|---|---|---|---|---|---|---|")
    for hosts in 4200, 42000:
        fabric = fat_tree(hosts, radix=64, speed="NDR")
        text = sheet(fabric, "ndt", both_ends=True)
        (scratch / "plan.csv").write_text(text)
        planned = dump(scratch, fabric, "plan.topo")
        move_cables(fabric, 10, random.Random(1))
        found = dump(scratch, fabric)
        seconds, megabytes = measure(scratch / "plan.csv", found)
        rows = text.count("\n") - 1
        print(f"| {rows:,} | {hosts:,} | {seconds:.2f} | {megabytes:.0f} "
              f"| {1e6 * seconds / rows:.1f} | {1024 * megabytes / rows:.2f} "
              f"| {seconds / measure(planned, found)[0]:.1f} |")
    print("\nTarget: 25,000 rows in under a second, and ten times as many at "
          "the same cost a row.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
