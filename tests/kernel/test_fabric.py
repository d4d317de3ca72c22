"""The fabric source, through the kernel's ib_umad."""
import re

FABRIC = ["--source", "fabric", "--mad-timeout", 1]
PORTS = 12  # four hosts, and two switches of four

ERRORS = {"symbol_errors": "SymbolErrorCounter",
          "link_downs": "LinkDownedCounter",
          "rcv_errors": "PortRcvErrors",
          "xmit_discards": "PortXmitDiscards"}


def perfquery(guest, *args):
    text = guest.run("perfquery " + " ".join(map(str, args))).stdout
    return {name: int(value)
            for name, value in re.findall(r"(\w+):\.+(\d+)$", text, re.M)}


def test_a_sweep_reads_what_perfquery_reads(guest):
    guest.run("bed sim '%s'" % "\n".join(
        f'PerformanceSet "leaf2"[2] PortCounters.{name}={value}'
        for value, name in enumerate(ERRORS.values(), 11)))
    execd = guest.execd(*FABRIC)
    lid = execd.ready().port("leaf2", 3)["lid"]
    before = perfquery(guest, "-x", lid, 3)["PortRcvPkts"]
    sweep = execd.sweep()
    after = perfquery(guest, "-x", lid, 3)["PortRcvPkts"]
    stock = perfquery(guest, lid, 2)

    assert len(sweep.ports) == sweep.collector["ports_read"] == PORTS
    assert ([sweep.port("leaf2", 2)[field] for field in ERRORS] ==
            [stock[name] for name in ERRORS.values()] == [11, 12, 13, 14])
    assert before <= sweep.port("leaf2", 3)["rcv_packets"] <= after
    assert after > 0
    assert execd.close() == 0


def test_lost_requests_are_sent_again_and_then_time_out(guest):
    execd = guest.execd("--source", "fabric", "--mad-timeout", 0.2,
                        "--mad-retries", 3)
    execd.until(lambda sweep: sweep.collector["ports_read"] == PORTS)
    guest.run("bed lose 5")
    sweep = execd.sweep()
    assert sweep.collector["mads"] > 5
    assert sweep.collector["ports_read"] == PORTS
    assert sweep.collector["timeouts"] == 0

    guest.run("bed lose 1")
    sweep = execd.sweep()
    assert sweep.collector["timeouts"] > 0
    assert sweep.collector["ports_read"] == 0

    guest.run("bed lose 0")
    execd.until(lambda sweep: sweep.collector["ports_read"] == PORTS)
