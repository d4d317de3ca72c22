"""Drives what NVIDIA's registers say: `sim.model.hardware`.

The methods are the verbs of ../fake/hardware_verbs.c, with the same defaults.
"""
import contextlib
import time

from . import layout
from .fabric import SPEEDS
from .layout import MODULE_LANES, REGISTERS, TACHOMETERS, TWIN_LANES

# Each kind's number in model/hardware.h, and its part number.
KINDS = {"copper": (1, b"MCP4Y10-N002"), "active-copper": (2, b"MCA4J80-N004"),
         "aoc": (3, b"MFS1S00-H010V"), "transceiver": (4, b"MMA4Z00-NS")}
MANNERS = ["answer", "silent", "busy", "unsupported", "incapable",
           "humour-mstlink"]
REGISTER_MANNERS = ["answer", "silent", "refused"]
SUPPLY_STATES = ["good", "failed", "absent"]
LINK_POLLING, LINK_UP = 0, 1

# As in model/phy.c: the devices' age, and what a lane signals in 16 ns.
_AGE_NS = 30 * 86400 * 10**9
_LANE_BITS = [40, 80, 160, 165, 225, 425, 850, 1700, 3400]
_GOLDEN = 0x9e3779b97f4a7c15

_SOUND_PHY = layout.Phy(raw_ber=4e-9, fec=12, mapped_lanes=4)
_SOUND_CHASSIS = layout.Chassis(
    celsius=50, rpm=tuple(6100 + 100 * n for n in range(TACHOMETERS)))
_SOUND_MODULES = {
    kind: layout.Module(vendor=b"NVIDIA", part=part, kind=number, celsius=61,
                        volts=3.3, tx_dbm=(1,) * MODULE_LANES,
                        bias_ma=(8,) * MODULE_LANES)
    for kind, (number, part) in KINDS.items()}


def _now_ns():
    return time.monotonic_ns() + _AGE_NS


def _raw(text, size):
    return (text.encode() if isinstance(text, str) else text)[:size]


def _derived_serial(near, far=None):
    """Of a part with these ends, each a (Node, port)."""
    low, high = sorted((end[0].guid << 8 | end[1]) % 2**64 if end else 0
                       for end in (near, far))
    return b"MT%012X" % ((low * _GOLDEN + high) * _GOLDEN % 2**64 >> 16)


def _set_mode(phy, width, speed, best_width):
    phy.speed = SPEEDS.index(speed)
    phy.lanes = min(width, MODULE_LANES)
    phy.mapped_lanes = min(best_width, MODULE_LANES)


def _settle(phy):
    now = _now_ns()
    ns, phy.since_ns = now - phy.since_ns, now
    if phy.link != LINK_UP:
        return
    counts, bits = phy.counts, ns * _LANE_BITS[phy.speed] * phy.lanes // 16
    counts.up_ns += ns
    counts.bits += bits
    counts.effective += bits * phy.effective_ber
    counts.symbol += bits * phy.symbol_ber
    lanes = [phy.bad_lane - 1] if phy.bad_lane else range(phy.lanes)
    for lane in lanes:
        counts.raw[lane] += bits * phy.raw_ber / len(lanes)


@contextlib.contextmanager
def _changing(phy):
    """Programs see all of the change or none, and the past stays."""
    phy.sequence += 1  # odd: readers wait
    try:
        _settle(phy)
        yield phy
    finally:
        phy.sequence += 1


class Hardware:
    """`states` gives each Node's layout.Node. All begin healthy."""

    def __init__(self, fabric, world, states, phys):
        self._fabric, self._world = fabric, world
        self._states, self._phys = states, phys
        world.register_ns = 10**6
        for node, state in states.items():
            state.chassis = _SOUND_CHASSIS
            for port in range(1, node.port_count + 1):
                phys[state.first_port + port] = _SOUND_PHY
            for port, end in node.ends.items():
                phy = phys[state.first_port + port]
                phy.link, phy.is_internal = LINK_UP, end.peer.kind == "sharp"
                _set_mode(phy, end.width, end.speed, end.width)
                phy.module = _SOUND_MODULES["copper"]
                phy.module.serial = _derived_serial(
                    (node, port), (end.peer, end.peer_port))

    def _chassis(self, node):
        return self._states[self._fabric[node]].chassis

    def _phy(self, node, port):
        state = self._states[self._fabric[node]]
        assert 1 <= port <= state.port_count
        return self._phys[state.first_port + port]

    def _first_twin(self, node, port):
        """The port that keeps the module."""
        phy = self._phy(node, port)
        return self._phy(node, phy.twin) if phy.is_second_twin else phy

    def _peer(self, node, port):
        """(Node, port), or None. A far end may have been cabled elsewhere."""
        node = self._fabric[node]
        end = node.ends.get(port)
        back = end and end.peer.ends.get(end.peer_port)
        if back and (back.peer, back.peer_port) == (node, port):
            return end.peer, end.peer_port
        return None

    def _ends(self, node, port):
        return filter(None, [(node, port), self._peer(node, port)])

    # What Sim and Model keep in step

    def set_mode(self, node, port, width, speed, best_width):
        with _changing(self._phy(node, port)) as phy:
            _set_mode(phy, width, speed, best_width)

    def set_link_up(self, node, port, up):
        """Both ends; without a port, of all the node's cables."""
        for number in [port] if port else self._fabric[node].ends:
            for at in self._ends(node, number):
                with _changing(self._phy(*at)) as phy:
                    if phy.link == LINK_UP:
                        phy.lit_while_down = 0
                    phy.link = LINK_UP if up else LINK_POLLING

    def add_cable(self, node, port):
        """Transceivers stay in their cages; else it is new copper."""
        ends = list(self._ends(node, port))
        kept = [at for at in ends if self._first_twin(*at).module.kind
                == KINDS["transceiver"][0]]
        for at in ends:
            if at not in kept:
                self.set_module(*at, "transceiver" if kept else "copper")
        self.set_link_up(node, port, True)

    def reboot(self, node):
        self.set_uptime(node, 1)
        for port in range(1, self._states[self._fabric[node]].port_count + 1):
            self.clear_phy(node, port)

    # Modules

    def _fit(self, node, port, kind, serial):
        first = self._first_twin(node, port)
        old = first.module
        if (old.kind, old.serial) == (KINDS[kind][0], serial):
            return
        new = layout.Module.from_buffer_copy(_SOUND_MODULES[kind])
        new.serial, new.is_qsfp = serial, old.is_qsfp
        with _changing(first):
            first.module = new
        if kind != "transceiver":
            for number in port, self._phy(node, port).twin:
                if peer := self._peer(node, number):
                    self._fit(*peer, kind, serial)

    def set_module(self, node, port, kind, serial=None):
        """A key of KINDS; a transceiver is this end alone. Another kind or
        serial is a new, healthy part; the bit error rates stay."""
        far = None if kind == "transceiver" else self._peer(node, port)
        serial = serial or _derived_serial((self._fabric[node], port), far)
        self._fit(node, port, kind, _raw(serial, 16))

    def module_serial(self, node, port):
        return self._first_twin(node, port).module.serial.decode()

    def _set_in_module(self, node, port, **values):
        with _changing(self._first_twin(node, port)) as phy:
            for name, value in values.items():
                setattr(phy.module, name, value)

    def set_module_text(self, node, port, **texts):
        """Any bytes but NUL for vendor, part or serial, at this end."""
        assert texts.keys() <= {"vendor", "part", "serial"}
        self._set_in_module(node, port, **{
            name: _raw(text, 16) for name, text in texts.items()})

    def make_qsfp(self, node, port):
        self._set_in_module(node, port, is_qsfp=True)

    def twin(self, node, first, second):
        """The second port takes lanes 4 to 7 of the first one's module."""
        one, other = self._phy(node, first), self._phy(node, second)
        assert first != second and not one.twin and not other.twin
        one.twin, other.twin, other.is_second_twin = second, first, True
        peer = self._peer(node, second)
        for kind, (number, _) in KINDS.items():
            if peer and number == one.module.kind and kind != "transceiver":
                self._fit(*peer, kind, one.module.serial)

    def unplug(self, node, port):
        """Only the module at this end: the link stays as it is."""
        self._set_in_module(node, port, is_unplugged=True)

    def replug(self, node, port):
        self._set_in_module(node, port, is_unplugged=False)

    def _set_lanes(self, node, port, name, value, lane):
        phy = self._phy(node, port)
        lanes = range(TWIN_LANES if phy.twin else MODULE_LANES)
        with _changing(self._first_twin(node, port)) as first:
            values = getattr(first.module, name)
            for own in lanes if lane is None else [lanes[lane]]:
                values[phy.is_second_twin * TWIN_LANES + own] = value
                phy.lit_while_down |= (name == "rx_dbm") << own

    def set_light(self, node, port, way, dbm, lane=None):
        """The way is "rx" or "tx". A lane is the port's own, from 0."""
        self._set_lanes(node, port, f"{way}_dbm", dbm, lane)

    def set_bias(self, node, port, ma, lane=None):
        self._set_lanes(node, port, "bias_ma", ma, lane)

    def set_module_heat(self, node, port, celsius):
        self._set_in_module(node, port, celsius=celsius)

    def set_module_volts(self, node, port, volts):
        self._set_in_module(node, port, volts=volts)

    # Links

    def set_ber(self, node, port, raw, effective=0, symbol=0, lane=None):
        """From now on, as this end receives. A lane gets all raw errors."""
        with _changing(self._phy(node, port)) as phy:
            phy.raw_ber, phy.effective_ber = raw, effective
            phy.symbol_ber = symbol
            phy.bad_lane = 0 if lane is None else 1 + range(MODULE_LANES)[lane]

    def add_bit_errors(self, node, port, effective=0, symbol=0):
        with _changing(self._phy(node, port)) as phy:
            phy.counts.effective += effective
            phy.counts.symbol += symbol

    def clear_phy(self, node, port):
        with _changing(self._phy(node, port)) as phy:
            phy.counts = layout.PhyCounts()

    def phy_counts(self, node, port):
        """A copy of the layout.PhyCounts, as they are now."""
        phy = layout.Phy.from_buffer_copy(self._phy(node, port))
        _settle(phy)
        return phy.counts

    def set_fec(self, node, port, code):
        """Of both ends, in PDDR's numbering."""
        for at in self._ends(node, port):
            self._phy(*at).fec = code

    def set_down_reason(self, node, port, local, remote=0):
        phy = self._phy(node, port)
        phy.local_reason, phy.remote_reason = local, remote

    def set_trouble(self, node, port, code):
        self._phy(node, port).trouble = code

    # Devices

    def set_heat(self, node, celsius):
        self._chassis(node).celsius = celsius

    def set_fan(self, node, tachometer, rpm):
        assert 1 <= tachometer <= TACHOMETERS
        self._chassis(node).rpm[tachometer - 1] = rpm

    def set_supply(self, node, number, state):
        assert number in (1, 2)
        self._chassis(node).supplies[number - 1] = SUPPLY_STATES.index(state)

    def set_uptime(self, node, seconds):
        self._chassis(node).booted_ns = _now_ns() - round(seconds * 1e9)

    def set_serial(self, node, text):
        self._chassis(node).serial = _raw(text, 24)

    def make_old(self, node):
        self._chassis(node).is_old = True

    def shuffle_ports(self, node):
        self._chassis(node).shuffles += 1

    # Who answers

    def set_vendor(self, node, vendor_id):
        """NodeInfo says so too."""
        self._states[self._fabric[node]].vendor_id = vendor_id

    def set_vs_key(self, node, key):
        self._chassis(node).vs_key = key

    def set_registers(self, node, manner):
        """One of MANNERS, for the whole class."""
        self._chassis(node).manner = MANNERS.index(manner)

    def set_register(self, node, name, manner):
        """A key of layout.REGISTERS, and one of REGISTER_MANNERS."""
        self._chassis(node).register_manners[REGISTERS[name]] = (
            REGISTER_MANNERS.index(manner))

    def set_register_time(self, seconds, node=None):
        """Without a node, of all that have no time of their own."""
        if node:
            self._chassis(node).service_ns = round(seconds * 1e9)
        else:
            self._world.register_ns = round(seconds * 1e9)

    def requests(self, node):
        """How many of class 0x0A have reached a node, retries included."""
        return self._chassis(node).requests
