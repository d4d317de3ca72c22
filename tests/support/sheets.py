"""Installers' sheets for a Fabric: names and labels, and no GUID."""
import csv
import io
import re
from collections import Counter

STAND_IN = re.compile(r"Mellanox Technologies|^localhost")


def name(node):
    """What an installer calls it: leaf01 for MF0;leaf01:MQM9700/U1."""
    managed = re.match(r"MF0;([^:]+):", node.description)
    return managed[1].lower() if managed else node.description.strip()


def label(node, port):
    if node.kind == "switch" and node.device_id == 0xd2f2 and port <= 64:
        return f"1/{(port + 1) // 2}/{2 - port % 2}"
    return str(port)


def cables(fabric):
    """Each once, as (node, port, peer, peer's port)."""
    return [(node, port, end.peer, end.peer_port)
            for node in fabric.nodes.values()
            for port, end in node.ends.items()
            if (node.kind != "switch", node.guid, port)
            < (end.peer.kind != "switch", end.peer.guid, end.peer_port)]


def _ndt_end(node, port):
    if node.kind == "hca" and port == 1 and " " in name(node):
        return [name(node).split()[0].upper(), name(node)]
    return [name(node), f"Port {label(node, port)}"]


def sheet(fabric, form="csv", both_ends=False):
    """Plain CSV with numbers, or NDT with labels and no aggregation node."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["node", "port", "peer", "peer_port"] if form == "csv" else
                  ["#StartDevice", "StartPort", "EndDevice", "EndPort"])
    for a, a_port, b, b_port in cables(fabric):
        if form == "csv":
            ends = [name(a), a_port], [name(b), b_port]
        elif b.kind != "sharp":
            ends = _ndt_end(a, a_port), _ndt_end(b, b_port)
        else:
            continue
        rows.writerow(ends[0] + ends[1])
        if both_ends:
            rows.writerow(ends[1] + ends[0])
    return text.getvalue()


def _replug(node, port, end):
    node.ends[port] = end
    far = end.peer.ends[end.peer_port]
    far.peer, far.peer_port = node, port


def _is_split_off(fabric):
    seen, queue = {fabric.host}, [fabric.host]
    for node in queue:
        fresh = {end.peer for end in node.ends.values()} - seen
        seen |= fresh
        queue += fresh
    return len(seen) < len(fabric.nodes)


def _swap(one, other):
    ends = one[0].ends[one[1]], other[0].ends[other[1]]
    _replug(*other[:2], ends[0])
    _replug(*one[:2], ends[1])


def move_cables(fabric, count, random):
    """Moves so many cables between named nodes: by turns one to a free port,
    and two in a swap. Returns the cables as they are now, each a set of two
    (GUID, port), and how many jobs it takes to put them right."""
    uses = Counter(map(name, fabric.nodes.values()))
    left = [cable for cable in cables(fabric) if all(
        uses[name(node)] == 1 and not (
            node.kind != "switch" and STAND_IN.search(node.description))
        for node in cable[::2])]
    random.shuffle(left)
    free = [(node, port) for node in fabric.of_kind("switch")
            for port in range(1, node.port_count) if port not in node.ends]
    random.shuffle(free)
    moved, jobs = [], 0
    while len(moved) < count:
        one = left.pop()
        if free and (jobs % 2 or count - len(moved) == 1):
            place = free.pop()
            _replug(*place, one[0].ends.pop(one[1]))
            moved.append(place + one[2:])
        else:
            other = left.pop()
            _swap(one, other)
            moved += [other[:2] + one[2:], one[:2] + other[2:]]
        jobs += 1
    assert len(moved) == count and not _is_split_off(fabric)
    return {frozenset([(a.guid, a_port), (b.guid, b_port)])
            for a, a_port, b, b_port in moved}, jobs
