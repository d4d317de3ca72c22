"""Drives the fabric model (model/*.c) while programs run under it."""
import functools
import mmap
import subprocess
import time
from ctypes import addressof, memset, sizeof

from . import layout
from .fabric import SPEEDS
from .hardware import Hardware
from .layout import COUNTERS
from .paths import BUILD, program
from .process import wait_for

# ClassPortInfo's CapabilityMask and CapabilityMask2. The first two are what a
# real switch and a real HCA answered.
CAPABILITIES = {"wide_errors": (0x5300, 0x2), "narrow_errors": (0x5a00, 0),
                "no_ietf": (0x1400, 0), "narrow_data": (0x1000, 0)}
QUANTUM_DEVICES = (0xd2f0, 0xd2f2, 0xd2f4)
WIDTH_CODES = {1: 1, 2: 16, 4: 2, 8: 4, 12: 8}
# Codes of the base, extended and second extended speed fields of PortInfo.
SPEED_CODES = {"SDR": (1, 0, 0), "DDR": (2, 0, 0), "QDR": (4, 0, 0),
               "FDR10": (4, 0, 0), "FDR": (4, 1, 0), "EDR": (4, 2, 0),
               "HDR": (4, 4, 0), "NDR": (4, 8, 0), "XDR": (4, 0, 1)}
PORT_STATES = {"Init": 2, "Armed": 3}
SM_STATES = {"inactive": 0, "discovering": 1, "standby": 2, "master": 3}


@functools.cache
def model_library():
    if (BUILD / "Makefile").exists():
        subprocess.run(["make", "-s", "-C", BUILD, "ibmodel.so"], check=True,
                       stdout=subprocess.DEVNULL)
    return program("ibmodel.so")


@functools.cache
def _link_fields(width, speed, best_width, best_speed):
    """(byte, mask, bits) of PortInfo for a link, and the best it enables."""
    widths = sum(code for lanes, code in WIDTH_CODES.items()
                 if lanes <= best_width)
    base, ext, ext2 = SPEED_CODES[speed]
    slower = SPEEDS[:SPEEDS.index(best_speed) + 1]
    bases, exts, ext2s = (sum({SPEED_CODES[name][i] for name in slower})
                          for i in range(3))
    return [(29, 0xff, widths), (30, 0xff, widths),
            (31, 0xff, WIDTH_CODES[width]), (32, 0xf0, bases << 4),
            (35, 0xff, base << 4 | bases),
            (56, 0x7f, ext2 << 5 | ext2s << 3 | ext2s),
            (62, 0xff, ext << 4 | exts), (63, 0x1f, exts)]


class Model:
    """Every change is seen at once by every program under the model."""

    def __init__(self, path, fabric):
        self._fabric = fabric
        nodes = sorted(fabric.nodes.values(), key=lambda node: node.guid)
        port_count = sum(node.port_count + 1 for node in nodes)
        # Bank 0 is all zeros, and serves every port without its own.
        parts = [layout.World, layout.Node * len(nodes),
                 layout.Port * port_count, layout.Phy * port_count,
                 layout.Bank * (port_count + 1)]
        offsets = [sum(map(sizeof, parts[:i])) for i in range(6)]
        with open(path, "w+b") as file:
            file.truncate(offsets[-1])
            memory = mmap.mmap(file.fileno(), 0)
        self.world, self._nodes, self._ports, self._phys, self._banks = (
            part.from_buffer(memory, at) for part, at in zip(parts, offsets))
        self.world.size = offsets[-1]
        self.world.node_count, self.world.port_count = len(nodes), port_count
        self._banks_used = 0
        self._index = {node: index for index, node in enumerate(nodes)}
        first_port = 0
        for node in nodes:
            self._add_node(node, first_port)
            first_port += node.port_count + 1
        self.hardware = Hardware(fabric, self.world,
                                 dict(zip(nodes, self._nodes)), self._phys)

    def close(self):
        self.world = self._nodes = self._ports = None
        self._phys = self._banks = self.hardware = None

    def _add_node(self, node, first_port):
        state = self._node(node)
        state.guid, state.is_switch = node.guid, node.kind == "switch"
        state.first_port, state.port_count = first_port, node.port_count
        state.tick = 7 if node.device_id in QUANTUM_DEVICES else 31
        self.set_description(node, node.description)
        self.set_capabilities(
            node, "wide_errors" if state.is_switch else "narrow_errors")
        for port, end in node.ends.items():
            self._show_mode(node, port, end.width, end.speed, end.width,
                            end.speed)

    def _node(self, node):
        return self._nodes[self._index[self._fabric[node]]]

    def _port(self, node, port):
        state = self._node(node)
        assert 0 <= port <= state.port_count
        return self._ports[state.first_port + port]

    def _both_ends(self, node, port):
        end = self._fabric[node].ends[port]
        return [(self._fabric[node], port), (end.peer, end.peer_port)]

    def _address_port(self, node, port):
        """Where the LID and the capability masks of this port are."""
        return 0 if self._node(node).is_switch else port

    # Time, loss and keys

    def set_delays(self, latency_us=0, service_us=0):
        """Latency each way, and each device's time for one request."""
        self.world.latency_ns = round(latency_us * 1000)
        self.world.service_ns = round(service_us * 1000)

    def set_service_time(self, node, service_us):
        """0 returns the node to the fabric's service time."""
        self._node(node).service_ns = round(service_us * 1000)

    def set_loss(self, share):
        """This share of round trips fails, on either leg alike."""
        self.world.loss = 1 - (1 - share) ** 0.5

    def set_m_key(self, key):
        """SMPs that lack this key get no answer."""
        self.world.m_key = key

    def set_port_m_key(self, node, port, key):
        """The same for one switch, or one port of another node."""
        self._port(node, self._address_port(node, port)).m_key = key

    # Devices

    def silence(self, node, pma=True, smp=True):
        """It still forwards. silence(node, False, False) is revive()."""
        self._node(node).deaf = (layout.DEAF_TO_PMA * pma
                                 | layout.DEAF_TO_SMP * smp)

    def drop_lid_routed_smps(self):
        """Every node does, as may happen where links are made of planes."""
        for state in self._nodes:
            state.deaf |= layout.DEAF_TO_LID_SMPS

    def revive(self, node):
        self._node(node).deaf = 0

    def set_capabilities(self, node, kind):
        """A key of CAPABILITIES, or the two masks."""
        state = self._node(node)
        mask, state.capabilities2 = CAPABILITIES.get(kind, kind)
        state.capabilities = mask if state.is_switch else mask & ~0x100

    def set_dead_wide(self, node, *counters):
        """These error counters read 0 in PortCountersExtended."""
        self._node(node).dead_wide = sum(1 << COUNTERS[name]
                                         for name in set(counters))

    def set_option_mask(self, node, mask):
        """Which optional counters PortSamplesControl says it has."""
        self._node(node).option_mask = mask

    def set_response_time(self, node, smp=0, pma=0):
        """The RespTimeValue that it states: 4.096 us * 2**n."""
        state = self._node(node)
        state.smp_time, state.pma_time = smp, pma

    def make_connectx7(self, node):
        """What a capture of firmware 28.40 shows, but for the device id."""
        self.set_capabilities(node, (0x5a00, 0x2))
        self.set_dead_wide(node, "symbol_errors", "link_downs")
        self.set_option_mask(node, 0x01a6000010cc33c0)
        self.set_response_time(node, smp=16)
        self._node(node).separate_clears = True

    def set_unsupported(self, node, *attributes, port=None):
        """These PerfMgt attributes get the status "unsupported"."""
        state = self._port(node, port) if port else self._node(node)
        state.unsupported = sum(1 << id for id in set(attributes))

    def set_busy(self, node, replies):
        """The next PerfMgt requests get the status "busy"."""
        self._node(node).busy_replies = replies

    def set_redirect(self, node, qp=7):
        """PerfMgt moves to this queue pair, with a Q_Key of its own."""
        self._node(node).redirect_qp = qp

    def set_description(self, node, text):
        """Any 64 bytes."""
        raw = text.encode() if isinstance(text, str) else text
        self._node(node).description = raw[:64]

    def set_congestion_control(self, switch, threshold):
        """The marking threshold, 1 to 15; 0 is off, as at the start."""
        self._node(switch).cc_threshold = threshold

    def set_sm(self, node, state="master", priority=0, stalled=False):
        """Makes SMInfo say this, whether or not an OpenSM runs there.
        The state None ends it."""
        sm = self._node(node)
        sm.sm_state = SM_STATES[state or "inactive"]
        sm.sm_priority, sm.sm_stalled = priority, stalled
        sm.is_sm = state is not None
        self.patch_port_info(node, self._address_port(node, 1), 23, 0x2,
                             0x2 if state else None)

    # PortInfo

    def patch_port_info(self, node, port, byte, mask, bits):
        """Forces bits while the link is up. None gives them back to ibsim."""
        state = self._port(node, port)
        state.bits[byte] = state.bits[byte] & ~mask | (bits or 0) & mask
        state.mask[byte] = (state.mask[byte] & ~mask if bits is None
                            else state.mask[byte] | mask)

    def set_port(self, node, port, width, speed, best_width=None,
                 best_speed=None):
        """One end: how it trained, and the best that it enables."""
        best_width, best_speed = best_width or width, best_speed or speed
        self._show_mode(node, port, width, speed, best_width, best_speed)
        self.hardware.set_mode(node, port, width, speed, best_width)

    def _show_mode(self, node, port, width, speed, best_width, best_speed):
        state = self._port(node, port)
        masks, values = state.mask, state.bits
        for byte, mask, bits in _link_fields(width, speed, best_width,
                                             best_speed):
            masks[byte] |= mask
            values[byte] = values[byte] & ~mask | bits
        state.fdr10_active = speed == "FDR10"
        state.fdr10_enabled = best_speed in ("FDR10", "FDR")
        state.fec_mode = 2 if SPEEDS.index(speed) >= SPEEDS.index("EDR") else 0
        # CapabilityMask2: PortInfoExtended, then NDR, then XDR and its field.
        at = self._address_port(node, port)
        newer = {"NDR": 0x04, "XDR": 0x1c}.get(best_speed, 0)
        self.patch_port_info(node, at, 60, newer, newer)
        self.patch_port_info(node, at, 61, 0x02, 0x02)

    def set_link(self, node, port, width, speed, **best):
        """Both ends, as set_port(). Without `best` it is so by design."""
        for at in self._both_ends(node, port):
            self.set_port(*at, width, speed, **best)

    def degrade(self, node, port, width=None, speed=None):
        """Retrains a link below what it enables; with neither, back up."""
        end = self._fabric[node].ends[port]
        self.set_link(node, port, width or end.width, speed or end.speed,
                      best_width=end.width, best_speed=end.speed)

    def set_fec_mode(self, node, port, mode):
        """0 none, 1 Firecode; 2 and 4 are Reed-Solomon. 0xffff refuses to
        tell."""
        for at in self._both_ends(node, port):
            self._port(*at).fec_mode = mode

    def hold_state(self, node, port, state):
        """Keeps a link in "Init" or "Armed"; None lets it go. A host behind
        it answers directed SMPs only."""
        for at, number in self._both_ends(node, port):
            self.patch_port_info(at, number, 32, 0x0f,
                                 PORT_STATES[state] if state else None)
            if at.kind != "switch":
                self._node(at).deaf = layout.DEAF_TO_LIDS if state else 0

    def claim_lid(self, node, lid, port=1):
        """The port says that it has this LID; routes do not change. None
        ends it."""
        for byte, shift in (16, 8), (17, 0):
            self.patch_port_info(node, self._address_port(node, port), byte,
                                 0xff, None if lid is None else lid >> shift)

    # Counters, by the names in layout.COUNTERS

    def _change(self, node, port, changes, change):
        state = self._port(node, port)
        if not state.bank:
            self._banks_used += 1
            state.bank = self._banks_used
        bank = self._banks[state.bank]
        counters = [(bank.counters[COUNTERS[name]], value)
                    for name, value in changes.items()]
        bank.sequence += 1  # odd: readers wait
        now = time.monotonic_ns()
        for counter, value in counters:
            counter.base, counter.since_ns = _total(counter, now), now
            change(counter, value)
        bank.sequence += 1

    def set(self, node, port, **values):
        """Sets counters. A narrow register shows at most all ones."""
        def change(counter, value):
            counter.base, counter.cleared, counter.wide_offset = value, 0, 0
        self._change(node, port, values, change)

    def add(self, node, port, **amounts):
        def change(counter, amount):
            counter.base += amount
        self._change(node, port, amounts, change)

    def set_rate(self, node, port, **per_second):
        def change(counter, rate):
            counter.per_second = rate
        self._change(node, port, per_second, change)

    def set_traffic(self, node, port, bps, packet_bytes=2048):
        """This port sends, and its peer receives, so many bits a second."""
        words, packets = bps / 32, bps / 8 / packet_bytes
        for at, way in zip(self._both_ends(node, port), ("xmit", "rcv")):
            self.set_rate(*at, **{
                f"{way}_data": words, f"sl0_{way}_data": words,
                f"{way}_packets": packets, f"{way}_unicast": packets})

    def total(self, node, port, name):
        """All that a counter has counted since set(), clears or not."""
        bank = self._banks[self._port(node, port).bank]
        return _total(bank.counters[COUNTERS[name]], time.monotonic_ns())

    def reboot(self, node):
        """Every counter of the node starts again, and its uptime."""
        self.hardware.reboot(node)
        for port in range(self._node(node).port_count + 1):
            if self._port(node, port).bank:
                self.set(node, port, **dict.fromkeys(COUNTERS, 0))

    # What the programs did

    @property
    def stats(self):
        """Live layout.Stats. stats.pma[0x12] counts PortCounters requests;
        the peaks are the most that one process had in flight."""
        return self.world.stats

    def requests(self, node):
        """How many requests have reached a node, retries included."""
        return self._node(node).requests

    def heap_bytes(self, pid, nudge):
        """What a process holds from malloc() when it next sends a MAD.
        nudge() is called until it has."""
        self.world.weighed_pid = pid

        def weighed():
            nudge()
            return not self.world.weighed_pid
        wait_for(weighed, "a MAD", pause=0)
        return self.world.heap_bytes

    def reset_stats(self):
        memset(addressof(self.world.stats), 0, sizeof(layout.Stats))
        for state in self._nodes:
            state.requests = state.chassis.requests = 0


def _total(counter, now_ns):
    grown = int(counter.per_second * (now_ns - counter.since_ns) / 1e9)
    return min(counter.base + grown, 2**64 - 1)
