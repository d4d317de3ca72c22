"""Generated fabrics. Hosts are node0001, node0002 and so on."""
import itertools
import math

from .fabric import SPEEDS, Fabric


def _add_hosts(fabric, switches, per_switch, count):
    for index in range(count):
        switch = switches[index // per_switch]
        fabric.link(switch, fabric.hca(f"node{index + 1:04}"),
                    index % per_switch + 1)


def _add_switches(fabric, role, count, radix):
    first = sum(s.name.startswith(role) for s in fabric.of_kind("switch")) + 1
    return [fabric.switch(f"{role}{number:02}", radix)
            for number in range(first, first + count)]


def _join(fabric, lower, upper, uplinks):
    """Spreads the last `uplinks` ports of each lower switch over `upper`."""
    for switch in lower:
        for index in range(uplinks):
            fabric.link(switch, upper[index * len(upper) // uplinks],
                        switch.port_count - uplinks + 1 + index)


def _fewest_above(lower_count, uplinks, radix):
    """How few switches take these uplinks evenly; two, where that works."""
    return next(count for count in range(min(2, uplinks), uplinks + 1)
                if uplinks % count == 0
                and lower_count * uplinks // count <= radix)


def fat_tree(hosts, radix=36, tiers=None, uplinks=None, speed="HDR",
             sharp=False):
    """leaf01…, spine01… and, with three tiers, core01…

    A leaf has its hosts on the first ports and `uplinks` (by default half of
    its ports) on the last. 36 ports carry 648 hosts in two tiers and 11,664
    in three.
    """
    half = radix // 2
    uplinks = uplinks or half
    fabric = Fabric(speed)
    leaves = _add_switches(fabric, "leaf",
                           math.ceil(hosts / (radix - uplinks)), radix)
    tiers = tiers or (2 if len(leaves) <= radix else 3)
    if len(leaves) > radix * (1 if tiers == 2 else half):
        raise ValueError(f"{hosts} hosts do not fit in {tiers} tiers")
    _add_hosts(fabric, leaves, radix - uplinks, hosts)
    if tiers == 2:
        count = _fewest_above(len(leaves), uplinks, radix)
        _join(fabric, leaves, _add_switches(fabric, "spine", count, radix),
              uplinks)
    else:
        pods = []
        for start in range(0, len(leaves), half):
            pods.append(_add_switches(fabric, "spine", uplinks, radix))
            _join(fabric, leaves[start:start + half], pods[-1], uplinks)
        count = _fewest_above(len(pods), half, radix)
        for plane in zip(*pods):
            _join(fabric, plane, _add_switches(fabric, "core", count, radix),
                  half)
    if sharp:
        for switch in fabric.of_kind("switch"):
            fabric.sharp(switch)
    return fabric


def _add_chassis(fabric, name, planes):
    asics = [fabric.switch(f"{name}-{unit}", 20,
                           description=f"MF0;{name}:Q3400_RA/U{unit}")
             for unit in range(1, planes + 1)]
    for asic, following in zip(asics, asics[1:] + asics[:1]):
        asic.system_guid = asics[0].guid
        fabric.link(asic, following, 18, 19, width=1, speed="NDR")
    router = fabric.router(f"{name}-router", device_id=0xc839)
    router.system_guid = asics[0].guid
    fabric.link(asics[1], router, 20, width=1)
    for asic in asics:
        fabric.sharp(asic)
    return asics


def planar_tree(leaves, planes=4):
    """Switches like the Q3400: leaf01-1 to leaf01-4 are the ASICs of one.

    A leaf has four hosts, and two cables to each of two spines.
    """
    fabric = Fabric("XDR")
    spines = [_add_chassis(fabric, f"spine0{n}", planes) for n in (1, 2)]
    for index in range(leaves):
        leaf = _add_chassis(fabric, f"leaf{index + 1:02}", planes)
        hosts = [[fabric.hca(f"node{4 * index + n:04}", planes)] * planes
                 for n in range(1, 5)]
        for far in hosts + sorted(spines * 2, key=spines.index):
            for asic, node in zip(leaf, far):
                fabric.link(asic, node, width=4 // planes)
    return fabric


def single_switch(hosts, ports=36, speed="HDR"):
    """switch01, of up to 254 ports, with its hosts on the first of them."""
    fabric = Fabric(speed)
    _add_hosts(fabric, [fabric.switch("switch01", ports)], hosts, hosts)
    return fabric


def torus(*sizes, hosts_per_switch=1, speed="HDR"):
    """torus(3, 4) has the switches sw-0-0 to sw-2-3."""
    fabric = Fabric(speed)
    switches = {
        at: fabric.switch("-".join(["sw", *map(str, at)]),
                          hosts_per_switch + 2 * len(sizes))
        for at in itertools.product(*map(range, sizes))}
    _add_hosts(fabric, list(switches.values()), hosts_per_switch,
               hosts_per_switch * len(switches))
    for at, switch in switches.items():
        for axis, size in enumerate(sizes):
            # A ring of two is one cable.
            if size > 2 or at[axis] + 1 < size:
                step = (*at[:axis], (at[axis] + 1) % size, *at[axis + 1:])
                fabric.link(switch, switches[step])
    return fabric


def hypercube(dimensions, **more):
    return torus(*[2] * dimensions, **more)


def assorted(speeds=SPEEDS):
    """A host such as 4xEDR for each width and speed, the router `gateway`
    and the two-port HCA `dual`, on one switch of 254 ports."""
    fabric = single_switch(1, ports=254)
    for speed in speeds:
        for width in 1, 2, 4, 8, 12:
            fabric.link("switch01", fabric.hca(f"{width}x{speed}"),
                        width=width, speed=speed)
    fabric.link("switch01", fabric.router("gateway"), 253)
    fabric.link("switch01", fabric.hca("dual", 2), 252, 1)
    fabric.link("switch01", "dual", 254, 2)
    return fabric
