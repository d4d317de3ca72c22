"""The weekly review, over hours with clears, restarts and boots."""
import re
import time

import pytest
from test_dashboards import (RAIL, check, columns, distinct, each_source, sums,
                             values, write)

from support import Execd, Sim, fat_tree, wait_for
from support.history import (BOTH, SCRAPE_S, History, PastPrometheus,
                             hours_ago, sweep_lines, sweep_until)
from support.servers import InfluxDB, shipped
from support.viewers import PrometheusViewer, viewers

pytestmark = pytest.mark.slow
recording = pytest.mark.xdist_group("week")

HOURLY = shipped("influxdb/hourly.iql")
HOURS = 4
LINK = "node", "port", "peer", "peer_port"
UPLINK = "leaf01", "5", "spine01", "1"


def live_an_hour(sim, hour, sweep):
    """The agent has just started, without a state folder."""
    model = sim.model
    model.add("leaf01", 5, symbol_errors=10**hour, link_recoveries=1)
    model.add("spine01", 1, symbol_errors=2)
    model.add("node0003", 1, rcv_errors=3)
    model.add("node0007", 1, xmit_data=10**6, xmit_discards=5)
    model.add("leaf02", 3, link_downs=3)
    if hour < 2:
        model.add("leaf02", 2, link_downs=1)
        model.add("node0006", 1, link_downs=1)
    if hour == 2:
        model.add("leaf01", 5, link_downs=1)
        model.add("spine01", 1, link_downs=1)
    sweep()
    # Somebody clears node0003, and node0007 has booted for those three downs.
    model.set("node0003", 1, rcv_errors=0)
    model.reboot("node0007")
    sweep()


@pytest.fixture(scope="module")
def views():
    """Two collectors; each restarts in every hour."""
    def sweep():
        nonlocal at
        lines = sweep_lines(execd)
        swept.append((at, lines))
        for host in "ab":
            history.add(host, at, lines)
        at += 15

    history, swept, start = History(), [], hours_ago(HOURS + 1)
    with Sim(fat_tree(16, radix=8)) as sim:
        sim.model.set("leaf01", 6, rcv_errors=1000)  # old, and no news
        for hour in range(HOURS):
            at = start + 3600 * hour + 3480
            with Execd(sim, *BOTH, "--fabric", RAIL, "--mute", "sm_missing",
                       "--mute", "link_flapping") as execd:
                sweep_until(execd, "ports_read=[1-9]")
                sweep()
                live_an_hour(sim, hour, sweep)
                while at < start + 3600 * (hour + 1):
                    sweep()
    with history.stores() as stores:
        for query in re.findall("BEGIN (.*) END", HOURLY):
            stores[0].query(query.replace("rise > 0",
                                          "rise > 0 AND time > now() - 8d"))
        yield viewers(stores, (start, start + 3600 * HOURS)), history, swept


@recording
@each_source
def test_a_week_of_errors(views, source):
    def links(name):
        return lambda rows: dict(zip(columns(*LINK)(rows), values(rows, name)))

    view, lines = views[0][source], views[1].lines
    raised = sum("action=raised" in line and "kind=link_errors" in line
                 and ",host=a," in line for line in lines)
    assert raised >= HOURS
    expected = {
        "marks": (distinct("action", "kind"), {("raised", "link_errors")}),
        "Link errors": (lambda rows: (
            list(filter(None, values(rows, "symbol_errors"))),
            sums(rows)["rcv_errors"]), ([3, 12, 102, 1002], 12)),
        "Retraining and link downs": (sums, dict(link_recoveries=4,
                                                 link_downs=15)),
        "Discards": (sums, dict(xmit_discards=20)),
        "Active findings": (lambda rows: values(rows, "critical")[-1], 1),
        "Most symbol errors": (links("symbol_errors"), {UPLINK: 1119}),
        "Most receive errors": (links("rcv_errors"),
                                {("leaf01", "3", "node0003", "1"): 12}),
        "Most link downs": (links("cable_downs"), {
            ("leaf02", "2", "node0006", "1"): 2, UPLINK: 1}),
        "Most discards": (links("xmit_discards"),
                          {("leaf02", "3", "node0007", "1"): 20}),
        "Findings by kind": (lambda rows: sum(
            row["raised"] for row in rows if row["kind"] == "link_errors"),
            raised)}
    if source == "influxdb":
        # The hourly queries need the hour before, and a total that has risen.
        expected["Stored hours"] = sums, dict(
            symbol_errors=1116, link_recoveries=3, link_downs=13)
        expected["Stored hours by port"] = columns("node", "errors"), [
            ("leaf01", 1110), ("spine01", 6)]
        assert values(view.rows("trend", "Most symbol errors", fabric=RAIL),
                      "peer_symbol_errors") == [8]
    check(view, "trend", expected)


@recording
def test_prometheus_follows_a_link_whatever_its_ends_are_called(views):
    """One host is renamed after an hour, and only b has a name for another."""
    def renamed(lines, name):
        return [line.replace(name, f"{name}-new") for line in lines]

    history, span = History(), views[0]["prometheus"].span
    for at, lines in views[2]:
        if at >= span[0] + 3600:
            lines = renamed(lines, "node0006")
        history.add_scrape("a", at, lines)
        history.add_scrape("b", at, renamed(lines, "node0003"))
    with PastPrometheus(history.samples()) as store:
        view = PrometheusViewer(store, span, SCRAPE_S)
        errors, downs = (view.rows("trend", title, fabric=RAIL) for title
                         in ("Most receive errors", "Most link downs"))
    assert (values(errors, "rcv_errors"),
            sorted(values(downs, "cable_downs"))) == ([12], [1, 2])


@recording
def test_hours_that_were_stored_before_ib_link_still_show(views):
    influx = views[0]["influxdb"]
    write(influx.store, ["ib_port_hourly,fabric=old,host=a,node=n,port=1 "
                         f"rcv_errors=7i {influx.span[0] * 10**9}"])
    assert sums(influx.rows("trend", "Stored hours", fabric="old")) == dict(
        rcv_errors=7)
    assert columns("node", "errors")(influx.rows(
        "trend", "Stored hours by port", fabric="old")) == [("n", 7)]


def test_the_continuous_queries_miss_no_rise():
    """With two seconds for an hour. Points go in ahead of the clock."""
    with InfluxDB() as influx:
        first = int(time.time()) // 2 * 2 + 4
        write(influx, [f"ib_port,port={port} rcv_errors={total}i "
                       f"{(first + 2 * hour) * 10**9}"
                       for hour, rising in enumerate([5, 6, 16, 116])
                       for port, total in [(1, rising), (2, 9)]])
        influx.query(HOURLY.replace("2h", "4s").replace("1h", "2s"))

        def rises():
            rows = influx.query("SELECT * FROM ib_port_hourly")
            return columns("port", "rcv_errors")(rows)
        wait_for(lambda: ("1", 100) in rises(), "the last hour", pause=0.2)
        assert rises() == [("1", 1), ("1", 10), ("1", 100)]
