"""The time that shape analysis takes, beside that of reading the same graph.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/shape.py [TOPOLOGY...]

Each figure is a median of CPU times. The default fabrics are generated ones of
11,664 HCAs, and Selene where ../shared has it; then each kind of fabric at
sizes that are ten times apart, which take turns.
"""
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support import BUILD, SHARED, Fabric, fat_tree, program, torus
from support.cli import as_json, dump

TURNS = 5
TREES = 1152, 11664
# Rings of odd length are the harder ones.
TORI = (7, 7, 3), (14, 15, 7), (28, 25, 21)


def with_rails(cards):
    """Hosts of four cards, each of which is on a leaf of its own."""
    fabric = fat_tree(cards)
    for number, card in enumerate(fabric.of_kind("hca")):
        leaf, place = divmod(number, 18)
        card.description = f"gpu{leaf // 4}-{place} mlx5_{leaf % 4}"
    return fabric


def damaged(fabric):
    """Takes out one in 200 of the cables between switches, at least three."""
    cables = [(node, port) for node, port, end in fabric.ends()
              if node.kind == end.peer.kind and node.name < end.peer.name]
    for node, port in random.Random(1).sample(cables,
                                              max(3, len(cables) // 200)):
        end = node.ends.pop(port)
        del end.peer.ends[end.peer_port]
    return fabric


def miswired(fabric):
    """Swaps the far ends of two cables, so that two leaves are joined."""
    freed = []
    for leaf in fabric["leaf01"], fabric["leaf20"]:
        end = leaf.ends.pop(leaf.port_count)
        del end.peer.ends[end.peer_port]
        freed.append(end.peer)
    fabric.link("leaf01", "leaf20")
    fabric.link(*freed)
    return fabric


def cabled(count, pairs):
    """Switches with two hosts each, and a cable for each pair of numbers."""
    fabric = Fabric()
    switches = [fabric.switch(f"sw{number}") for number in range(count)]
    for number in range(2 * count):
        fabric.link(switches[number // 2], fabric.hca(f"node{number}"))
    for a, b in pairs:
        fabric.link(switches[a], switches[b])
    return fabric


def at_random(count):
    """Three rings through all the switches, each in a random order."""
    rings = [random.Random(seed).sample(range(count), count)
             for seed in range(3)]
    return cabled(count, ((ring[i - 1], ring[i]) for ring in rings
                          for i in range(count)))


def dragonfly(groups, size):
    """Each group is fully meshed, and has one cable to every other."""
    within = ((group * size + a, group * size + b) for group in range(groups)
              for a, b in itertools.combinations(range(size), 2))
    between = ((a * size + b % size, b * size + a % size)
               for a, b in itertools.combinations(range(groups), 2))
    return cabled(groups * size, itertools.chain(within, between))


def families():
    yield "tree", map(fat_tree, TREES)
    yield "miswired tree", (miswired(damaged(fat_tree(hosts)))
                            for hosts in TREES)
    yield "torus", (torus(*sizes, hosts_per_switch=2) for sizes in TORI)
    yield "damaged torus", (damaged(torus(*sizes, hosts_per_switch=2))
                            for sizes in TORI)
    yield "dragonfly", (dragonfly(groups, 12) for groups in (12, 120))
    yield "random", map(at_random, (147, 1470, 14700))


def default_files(scratch):
    yield dump(scratch, fat_tree(11664), "tree.topo")
    for cards in 1152, 11664:
        yield dump(scratch, with_rails(cards), f"rails{cards}.topo")
    yield dump(scratch, torus(18, 9, 9, hosts_per_switch=8), "torus.topo")
    yield from SHARED.glob("fabrics/hdr-selene-compute.topo")


def measure(paths):
    """For each path: its form, and the ms for each column of time-shape."""
    runs = {path: [] for path in paths}
    for path in paths * TURNS:
        runs[path] += subprocess.check_output([program("time-shape"), path],
                                              text=True).splitlines()
    for lines in runs.values():
        forms, *times = zip(*map(str.split, lines))
        yield forms[0], *(1000 * statistics.median(map(float, column))
                          for column in times)


def print_times(paths):
    print("| Fabric | Switches | HCAs | Shape | Read, ms | Shape, ms "
          "| Cabling, ms | Rails, ms | Shape / read |\n" + "|---" * 9 + "|")
    for path, figures in zip(paths, measure(paths)):
        form, read, shape, cabling, rails = figures
        counts = as_json("topology", "--from", path)
        print(f"| {Path(path).stem} | {counts['switches']:,} "
              f"| {counts['hcas']:,} | {form} | {read:.1f} | {shape:.1f} "
              f"| {cabling:.1f} | {rails:.2f} | {shape / read:.2f} |")
    print("\nTarget: shape analysis under 1,000 ms at 11,664 HCAs.")


def print_growth(scratch):
    print("\n| Fabric | Switches | Shape | Shape, ms | Growth "
          "| Growth of reading | Shape / read |\n" + "|---" * 7 + "|")
    for name, fabrics in families():
        counts = {dump(scratch, fabric, f"size{step}.topo"):
                  len(fabric.of_kind("switch"))
                  for step, fabric in enumerate(fabrics)}
        before = None
        for count, (form, read, shape, *_) in zip(counts.values(),
                                                  measure(list(counts))):
            growth = (f"{shape / before[0]:.1f} | {read / before[1]:.1f}"
                      if before else "|")
            print(f"| {name} | {count:,} | {form} | {shape:.2f} | {growth} "
                  f"| {shape / read:.2f} |")
            before = shape, read
    print("\nTarget: a growth near 10.")


def main(scratch):
    subprocess.run(["make", "-s", "-C", BUILD, "time-shape"], check=True,
                   stdout=subprocess.DEVNULL)
    print_times(sys.argv[1:] or list(default_files(scratch)))
    if not sys.argv[1:]:
        print_growth(scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
