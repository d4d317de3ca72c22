"""Two collectors on one rail, one of which dies, beside a second rail; and a
collector with --port-interval."""
import contextlib
import re
from collections import defaultdict

import pytest
from test_dashboards import (RAIL, columns, each_source, last, peak, sums,
                             values)

from support import Execd, Sim, fat_tree
from support.dashboards import firing
from support.findings import give_managers
from support.history import (BOTH, SCRAPE_S, History, hours_ago, sweep_lines,
                             sweep_until)
from support.lineproto import parse_line
from support.servers import InfluxDB
from support.viewers import viewers

pytestmark = pytest.mark.slow
recording = pytest.mark.xdist_group("redundant")

HDR = 200e9
PLACE = "fabric", "kind", "node", "port"


class Site:
    """Each round of sweeps stands for SCRAPE_S."""

    def __init__(self, stack):
        self.stack, self.history = stack, History()
        self.start = self.now = hours_ago(3)
        self.agents, self.latest = {}, {}

    def rail(self):
        sim = self.stack.enter_context(Sim(fat_tree(16, radix=8)))
        give_managers(sim)
        return sim

    def collect(self, host, sim, fabric):
        execd = self.agents[host] = self.stack.enter_context(Execd(
            sim, *BOTH, "--fabric", fabric, "--hold=0", "--mute=link_errors",
            "--mute=errors_rising"))
        sweep_until(execd, "ports_read=[1-9]")

    def run(self, minutes):
        """A dead collector's last page is still scraped."""
        for _ in range(minutes * 60 // SCRAPE_S):
            self.now += SCRAPE_S
            for host, execd in self.agents.items():
                self.latest[host] = sweep_lines(execd)
                self.history.add_records(host, self.now - ord(host) % 10,
                                         self.latest[host])
            for host, lines in self.latest.items():
                self.history.add_scrape(host, self.now, lines)
        return self.now

    def run_until(self, host, pattern, present=True):
        for _ in range(60):
            self.run(1)
            if present == any(re.search(pattern, line)
                              for line in self.latest[host]):
                return self.run(1)
        raise AssertionError(pattern)


@pytest.fixture(scope="module")
def story():
    """The viewers, and the times by their names."""
    with contextlib.ExitStack() as stack:
        site, times = Site(stack), {}
        sim, other = site.rail(), site.rail()
        site.collect("a", sim, RAIL)
        site.collect("c", other, "rail")
        site.run(2)
        # So b has other totals than a, of the fabric and of this port.
        sim.model.add("leaf01", 6, symbol_errors=1000)
        site.run(1)
        sim.model.set("leaf01", 6, symbol_errors=0)
        site.collect("b", sim, RAIL)
        site.run(2)
        sim.model.add("leaf01", 6, symbol_errors=70)
        sim.model.set_traffic("node0002", 1, 0.2 * HDR)
        for rail in sim, other:
            rail.unlink("leaf02", 5)
            rail.route()
        times["both"] = site.run_until("b", "^ib_alarm")
        site.agents.pop("a").close()
        sim.model.set_traffic("node0002", 1, 0)
        site.run(2)
        sim.model.add("leaf01", 6, symbol_errors=4)
        times["one"] = site.run(4)
        sim.relink("leaf02", 5)
        times["mended"] = site.run_until("b", "^ib_alarm", present=False)
    with site.history.stores() as stores:
        yield viewers(stores, (site.start, site.now)), times, sim.fabric


@recording
def test_a_fault_pages_once_on_each_rail_and_outlasts_a_collector(story):
    def fired(at):
        return {rule: sorted(columns(*PLACE)(series) if rule == "critical"
                             else columns("host")(series))
                for rule, series in firing(influx, at).items() if series}

    views, times, _ = story
    influx = views["influxdb"].store
    down = [(rail, "link_down", "leaf02", "5") for rail in ("rail", RAIL)]
    first, = {str(firing(influx, at, "critical"))
              for at in range(times["both"], times["one"], SCRAPE_S)}
    assert "host" not in first
    assert fired(times["both"]) == {"critical": down}
    assert fired(times["one"]) == {"critical": down, "quiet": [("a",)]}
    assert fired(times["mended"]) == {"critical": down[:1], "quiet": [("a",)]}


@recording
@each_source
def test_no_sum_doubles_and_all_go_on(story, source):
    def rows(when, page, title, fabric=RAIL):
        return views[source].until(times[when]).rows(
            page, title, fabric=fabric, port=None,
            guid=f"{nodes['leaf01'].guid:#018x}")

    views, times, nodes = story
    for when, errors, down in (("both", 1070, 1), ("one", 1074, 1),
                               ("mended", 1074, 0)):
        assert sums(rows(when, "overview", "Errors")) == dict(
            symbol_errors=errors, link_downs=1)
        assert sums(rows(when, "node", "Errors at this end")) == dict(
            symbol_errors=errors)
        assert values(rows(when, "overview", "Links down"), "value") == [down]
        assert values(rows(when, "overview", "HCAs"), "value") == [16]
        assert columns("node", "port")(rows(
            when, "overview", "Open findings")) == [("leaf02", "5")] * down
        assert sum(values(rows(when, "overview", "Event timeline"),
                          "value")) == 1
        assert columns("kind", "raised")(rows(
            when, "trend", "Findings by kind")) == [("link_down", 1)]
    sent = values(rows("both", "overview", "Throughput"), "sent")
    assert sent[-1] == pytest.approx(0.2 * HDR, rel=0.4)
    assert last("sent")(rows("one", "overview", "Throughput")) == 0
    assert sums(rows("mended", "overview", "Errors", "rail")) == dict(
        link_downs=1)
    assert len(rows("mended", "overview", "Open findings", "rail")) == 1


@pytest.mark.parametrize("options, pages", [
    ((), [("link_down", "leaf02", "2"), ("link_errors", "node0006", "1")]),
    (("--alarm-by-cable",), [("cable_fault", "leaf02", "2")])])
def test_collectors_that_met_a_cable_in_two_ways(sim, options, pages):
    def collector():
        execd = stack.enter_context(Execd(sim, *BOTH, *options))
        sweep_until(execd, "ports_read=[1-9]")
        return execd

    give_managers(sim)
    history, now = History(), hours_ago(1)
    with contextlib.ExitStack() as stack:
        early = collector()
        sim.model.add("node0006", 1, rcv_errors=5)
        sweep_until(early, "^ib_alarm")
        late = collector()
        sim.unlink("leaf02", 2)
        for host, execd in ("b", late), ("a", early):
            history.add_records(host, now, sweep_until(execd, "^ib_alarm")[-1])
    with InfluxDB() as influx:
        history.write_to(influx)
        assert sorted(columns(*PLACE[1:])(
            firing(influx, now + 1)["warning"])) == pages


def record_a_burst(sim):
    """Sweeps, the last of which has the record of a port with a burst."""
    with Execd(sim, *BOTH, "--fabric", RAIL, "--port-interval=2",
               "--congestion-sweeps=250") as execd:
        port = "^ib_port,.*node=leaf01,.*,port=5 .*xmit_utilization_peak"
        sweeps = sweep_until(execd, port) + sweep_until(execd, port)
        sim.model.add("leaf01", 6, symbol_errors=70)
        sim.model.add("leaf01", 5, xmit_data=int(0.05 * HDR / 32),
                      xmit_wait=int(0.03 * HDR / 64))
        return sweeps + sweep_until(execd, port + "=(?!0[, ])")


def test_a_port_interval_of_a_minute(sim):
    give_managers(sim)
    sweeps = record_a_burst(sim)
    written = defaultdict(list)
    for number, lines in enumerate(sweeps):
        for record in (parse_line(line) for line in lines
                       if line.startswith("ib_port,")):
            written[record["node"], record["port"]].append((number, record))
    burst = written["leaf01", "5"][-1][1]
    assert burst["xmit_utilization_peak"] > burst["xmit_utilization"] > 0
    # The longest wait for a record becomes a minute and a sweep.
    step = 61 / max(b[0] - a[0] for records in written.values()
                    for a, b in zip(records, records[1:]))
    history, end = History(), hours_ago(1)
    start = end - step * (len(sweeps) - 1)
    for number, lines in enumerate(sweeps):
        history.add_records("a", start + number * step, lines)
    for at in range(end, int(start), -SCRAPE_S):
        history.add_scrape("a", at, sweeps[round((at - start) / step)])

    with history.stores() as stores:
        for view in viewers(stores, (start, end)).values():
            def rows(page, title):
                return view.rows(page, title, fabric=RAIL, port=None,
                                 guid=burst["node_guid"])

            assert len(rows("node", "Ports")) == 8
            assert sums(rows("node", "Errors at this end")) == sums(
                rows("overview", "Errors")) == dict(symbol_errors=70)
            for graph, table, field in (
                    ("Bursts sent", "Highest bursts", "xmit_utilization"),
                    ("Stall", "Worst stalls", "stall_ratio")):
                worst = pytest.approx(burst[f"{field}_peak"])
                assert peak("value")(rows("node", graph)) == worst
                assert columns("node", "port", "peak")(
                    rows("congestion", table)) == [("leaf01", "5", worst)]
            assert columns("node", "port")(
                rows("congestion", "Busiest ports")) == [("leaf01", "5")]
