"""Counters over libibumad, compared with perfquery.

The logic is in ../logic/test_counters.c.
"""
import pytest

from support import Execd, Sim, single_switch
from support.collectd import Collectd
from support.expect import TOTALS, assert_sane, assert_whole_fabric
from support.layout import COUNTERS

pytestmark = pytest.mark.wire

# A value of its own for every counter; the errors fit in four bits.
DISTINCT = {name: index + 1 for name, index in COUNTERS.items()}
REPORTED = {**{name: DISTINCT[name] for name in TOTALS if name in DISTINCT},
            "xmit_bytes": 4 * DISTINCT["xmit_data"],
            "rcv_bytes": 4 * DISTINCT["rcv_data"]}


def totals(port):
    return {name: port[name] for name in TOTALS if name in port}


def test_ibsims_counters_agree_with_perfquery_and_stay_as_they_were():
    """No model here. ibsim counts the MADs themselves as traffic, but none
    takes the second of two parallel cables to a switch with nothing else."""
    fabric = single_switch(2)
    fabric.switch("edge")
    fabric.link("switch01", "edge", 10, 1)
    fabric.link("switch01", "edge", 11, 2)
    stock = {"PortCounters.SymbolErrorCounter": ("symbol_errors", 7, 1),
             "PortCounters.PortRcvErrors": ("rcv_errors", 38, 1),
             "PortCounters.PortXmitWait": ("xmit_wait", 123456, 1),
             "PortCountersExtended.PortXmitData": ("xmit_bytes", 1000, 4),
             "PortCountersExtended.PortRcvData": ("rcv_bytes", 2**40, 4),
             "PortCountersExtended.PortRcvPkts": ("rcv_packets", 2**33, 1)}
    with Sim(fabric, model=False) as sim, Execd(sim) as execd:
        execd.ready()
        for name, (_, value, _) in stock.items():
            sim.set_ibsim_counter("edge", 2, name, value)
        before = [sim.perfquery("edge", 2, *x) for x in ([], ["-x"])]
        ports = [execd.sweep().port("edge", 2) for _ in range(2)]
        assert [sim.perfquery("edge", 2, *x) for x in ([], ["-x"])] == before
    for name, (field, value, scale) in stock.items():
        attribute, counter = name.split(".")
        assert before[attribute != "PortCounters"][counter] == value
        assert [port[field] for port in ports] == [value * scale] * 2


@pytest.mark.parametrize("kind, node, port", [
    ("wide_errors", "leaf02", 6), ("narrow_data", "node0005", 1)])
def test_every_counter_arrives_wide_or_narrow(sim, watch, kind, node, port):
    sim.model.set_capabilities(node, kind)
    sim.model.set(node, port, **DISTINCT)
    execd = watch()
    for sweep in execd.ready(), execd.sweep():
        assert totals(sweep.port(node, port)) == REPORTED
        assert sweep.port(node, port)["saturated"] == 0
        assert sum(any(totals(p).values()) for p in sweep.ports.values()) == 1
    assert sim.perfquery(node, port)["SymbolErrorCounter"] \
        == DISTINCT["symbol_errors"]


def test_busy_and_redirect_replies_are_followed(sim, watch):
    sim.model.set_busy("leaf01", 2)
    sim.model.set_redirect("leaf02")
    sim.model.set("leaf02", 1, **DISTINCT)
    execd = watch()
    sweep = execd.ready()
    assert_whole_fabric(sweep, sim.fabric)
    assert totals(sweep.port("leaf02", 1)) == REPORTED


def test_a_counter_past_2_63_is_not_negative_in_collectd(sim):
    sim.model.set("leaf02", 1, xmit_packets=2**63 + 5)
    with Collectd(sim, """LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
            </Plugin>""") as collectd:
        sweep = collectd.ready()
    host = f'leaf02_{sim.fabric["leaf02"].guid:#018x}'
    assert sweep[f"{host}/ib_port_total-1/derive-xmit_packets"]["values"] \
        == [5]


def test_clear_counters_clears_only_narrow_errors_near_their_limit(sim):
    sim.model.set_capabilities("node0002", "narrow_data")
    sim.model.set("node0002", 1, symbol_errors=65000, xmit_wait=2**32 - 9,
                  link_integrity_errors=15, rcv_errors=3, xmit_data=2**32 - 9,
                  rcv_packets=2**32 - 9)
    sim.model.set("leaf02", 1, symbol_errors=65000)  # it has 64 bits
    with Execd(sim, "--clear-counters") as execd:
        first = totals(execd.ready().port("node0002"))
        assert totals(execd.sweep().port("node0002")) == first
        left = sim.perfquery("node0002")
        assert {name: value for name, value in left.items() if value} == {
            "PortSelect": 1, "PortRcvErrors": 3, "PortXmitData": 2**32 - 9,
            "PortRcvPkts": 2**32 - 9}
        assert sim.perfquery("leaf02")["SymbolErrorCounter"] == 65000
        assert sim.model.stats.sets == 1
        for round in 1, 2, 3:
            sim.model.add("node0002", 1, symbol_errors=65100)
            assert execd.sweep().port("node0002")["symbol_errors"] \
                == 65000 + round * 65100
        assert_sane(execd.history)
