"""The host source on the kernel's own sysfs."""
import re


def test_a_card_is_read_as_the_stock_tools_read_it(guest):
    stock = guest.run("""
        bed sim 'PerformanceSet "host1"[1] PortCounters.PortRcvErrors=5'
        ibstat sim0 1""").stdout
    sweep, log = guest.once()
    hca = sweep.one("ib_hca", device="sim0")
    assert hca["lid"] == int(re.search(r"Base lid: (\d+)", stock)[1])
    assert hca["port_guid"] == re.search(r"Port GUID: (\w+)", stock)[1]
    assert (hca["up"], hca["width"], hca["speed"]) == (1, 4, "EDR")
    assert hca["rate_bps"] == 100_000_000_000
    assert hca["rcv_errors"] == 5
    assert hca["rcv_packets"] > 0
    assert "W!" not in log


def test_soft_roce_has_only_the_drivers_counters(guest):
    guest.run("bed roce")
    sweep, log = guest.once("--include", "rxe*")
    for device in "rxe0", "rxe1":
        hca = sweep.one("ib_hca", device=device)
        assert (hca["link_layer"], hca["up"]) == ("Ethernet", 1)
        assert "lid" not in hca and "symbol_errors" not in hca
        assert sweep.one("ib_hca_hw", device=device)["sent_pkts"] == 0
    assert not sweep.findings()
    assert "container" not in log


def test_a_hung_card_costs_no_other_and_is_read_again(guest):
    guest.run("bed add sim1 host2")
    execd = guest.execd("--source", "all", "--device", "sim0",
                        "--mad-timeout", 1)
    execd.until(lambda sweep: sweep.collector["ports_read"] == 14)
    guest.run("bed hang host2")
    for _ in range(2):
        sweep = execd.sweep(timeout=30)  # a read would take 60 s
        assert sweep.one("ib_hca", device="sim0")["reachable"] == 1
        assert sweep.one("ib_hca", device="sim1")["reachable"] == 0
        assert len(sweep.ports) == 12
    assert sweep.findings(kind="node_unreachable", device="sim1")
    assert execd.stderr.count("sim1 does not answer") == 1

    guest.run("bed resume host2")
    execd.until(lambda sweep: sweep.one("ib_hca", device="sim1")["reachable"])
    threads = guest.run(f"ls /proc/{execd.pid}/task").stdout.split()
    assert len(threads) == 2
    assert execd.close() == 0


def test_the_fabric_is_swept_past_a_hung_card(guest):
    guest.run("bed add first0 host2; bed hang host2")
    execd = guest.execd("--source", "fabric", "--mad-timeout", 1)
    execd.ready(timeout=30)
    assert "first0 does not answer" in execd.stderr
    assert "through sim0:1" in execd.stderr
