"""The time that shape analysis takes, beside that of reading the same graph.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/shape.py [TOPOLOGY...]

Each figure is the median of five runs within one process. The default fabrics
are generated ones of 11,664 HCAs, and Selene where ../shared has it.
"""
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support import BUILD, SHARED, fat_tree, program, torus
from support.cli import as_json, dump


def with_rails(cards):
    """Hosts of four cards, each of which is on a leaf of its own."""
    fabric = fat_tree(cards)
    for number, card in enumerate(fabric.of_kind("hca")):
        leaf, place = divmod(number, 18)
        card.description = f"gpu{leaf // 4}-{place} mlx5_{leaf % 4}"
    return fabric


def default_files(scratch):
    yield dump(scratch, fat_tree(11664), "tree.topo")
    for cards in 1152, 11664:
        yield dump(scratch, with_rails(cards), f"rails{cards}.topo")
    yield dump(scratch, torus(18, 9, 9, hosts_per_switch=8), "torus.topo")
    yield from SHARED.glob("fabrics/hdr-selene-compute.topo")


def main(scratch):
    subprocess.run(["make", "-s", "-C", BUILD, "time-shape"], check=True,
                   stdout=subprocess.DEVNULL)
    print("| Fabric | Switches | HCAs | Shape | Read, ms | Shape, ms "
          "| Cabling, ms | Rails, ms | Shape / read |\n" + "|---" * 9 + "|")
    for path in sys.argv[1:] or default_files(scratch):
        runs = subprocess.check_output([program("time-shape"), path],
                                       text=True).splitlines()
        forms, *times = zip(*map(str.split, runs))
        read, shape, cabling, rails = (
            1000 * statistics.median(map(float, column)) for column in times)
        counts = as_json("topology", "--from", path)
        print(f"| {Path(path).stem} | {counts['switches']:,} "
              f"| {counts['hcas']:,} | {forms[0]} | {read:.1f} | {shape:.1f} "
              f"| {cabling:.1f} | {rails:.2f} | {shape / read:.2f} |")
    print("\nTarget: shape analysis under 1,000 ms at 11,664 HCAs.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
