"""Every shipped query, against the real stores, for a fabric with faults."""
import contextlib
import json
import re
import time
from collections import Counter

import pytest
from pytest import approx

from support import Sim, fat_tree, program, wait_for
from support.dashboards import firing, kibana_objects, kibana_rows
from support.findings import give_managers
from support.history import SCRAPE_S, History, PastPrometheus, sweeps_in
from support.servers import InfluxDB, OpenSearch, Telegraf, shipped
from support.viewers import SOURCES, InfluxViewer, PrometheusViewer

pytestmark = pytest.mark.slow

HDR = 200e9
LEAF = "MF0;it's (a) leaf:MQM8700/U1"  # leaf02
RAIL = "rail (0)"
# Node, port, utilization and stall: all send to node0005; node0014 is slow.
FLOWS = [("leaf02", 1, 1.0, 0), ("spine01", 3, 0.5, 0.4),
         ("leaf04", 2, 0.3, 0.6), ("node0001", 1, 0.2, 0),
         ("leaf01", 7, 0.08, 0)]
CONGESTION = {("congestion_root", LEAF, "1"),
              ("slow_receiver", "node0014", "1")}
OPEN = CONGESTION | {("link_errors", "node0006", "1"),
                     ("link_down", "leaf03", "4")}
RAISED = {kind for kind, _, _ in OPEN} | {"packet_loss"}

each_source = pytest.mark.parametrize("source", SOURCES)


def copying_to(path):
    """For Telegraf. Its ibsweep-execd needs --format=both."""
    return f'[[outputs.file]]\nfiles = ["{path}"]\nflush_interval = "300ms"'


@contextlib.contextmanager
def doubled(influx, start, path):
    """Viewers of what Telegraf has recorded, and of a twin that saw the same.
    """
    lines = path.read_text().splitlines()
    write(influx, [re.sub(r",host=[^, ]+", ",host=twin", line, count=1)
                   for line in lines if line.startswith("ib_")])
    history = History()
    span = history.add_sweeps("ab", sweeps_in(lines))
    with PastPrometheus(history.samples()) as past:
        yield {"influxdb": InfluxViewer(influx, (start - 5, time.time()), 1),
               "prometheus": PrometheusViewer(past, span, SCRAPE_S)}


def add_sound_optics(hardware):
    """Each reading stands out, but none makes a finding."""
    hardware.set_register_time(0)
    hardware.set_heat("leaf02", 70)
    for port, celsius, dbm, raw in (2, 69, -4, 2e-7), (6, 55, -1, 5e-8):
        hardware.set_module("leaf02", port, "transceiver", f"OPTIC{port}")
        hardware.set_module_heat("leaf02", port, celsius)
        hardware.set_light("leaf02", port, "rx", dbm)
        hardware.set_ber("leaf02", port, raw, 8e-12 if port == 2 else 0)


@contextlib.contextmanager
def faulty_fabric(copy, influx, *more):
    """Telegraf records faults: those of OPEN, and a loss that clears."""
    def stored(query):
        wait_for(lambda: influx.query(query), query, pause=0.2)

    configs = [shipped("telegraf/fabric.conf", {
        '"10s"': '"1s"',
        '"fabric"]': f'"fabric", "--hold=0", "--fabric={RAIL}", '
                     '"--health", "--health-period=1", "--ber-window=9", '
                     '"--format=both"]'}), copying_to(copy)]
    configs += [shipped(f"telegraf/{type(store).__name__.lower()}.conf",
                        {'"5s"': '"500ms"'}) for store in (influx, *more)]
    with Sim(fat_tree(16, radix=8)) as sim:
        give_managers(sim)
        sim.model.set_description("leaf02", LEAF)
        sim.model.set_delays(latency_us=500)
        sim.model.set("leaf01", 6, rcv_errors=500)  # old, and no news
        add_sound_optics(sim.model.hardware)
        with Telegraf(sim, configs, influx, *more):
            stored("SELECT xmit_bps FROM ib_fabric")
            for node, port, load, stall in FLOWS:
                sim.model.set_traffic(node, port, load * HDR)
                sim.model.set_rate(node, port, xmit_wait=stall * HDR / 64)
            sim.model.add("node0006", 1, symbol_errors=7000, rcv_errors=30)
            sim.model.add("leaf02", 3, xmit_packets=99 * 10**4,
                          xmit_discards=10**4)
            sim.model.add("leaf01", 8, link_downs=1)
            sim.unlink("leaf03", 4)
            for kind, _, _ in OPEN:
                stored(f"SELECT * FROM ib_alarm WHERE kind = '{kind}'")
            stored("SELECT * FROM ib_finding WHERE active = 0")
            for port in "26":
                stored("SELECT * FROM ib_phy WHERE raw_ber > 0.00000001 AND "
                       f"port = '{port}'")
            stored("SELECT * FROM ib_phy WHERE effective_ber > 0")
            stored(f"SELECT * FROM ib_collector WHERE time > {time.time_ns()}")
            yield sim


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The viewers by source, and the fabric."""
    copy = tmp_path_factory.mktemp("recorded") / "lines"
    with InfluxDB() as influx:
        start = time.time()
        with faulty_fabric(copy, influx) as sim:
            pass
        with doubled(influx, start, copy) as views:
            yield views, sim.fabric


# One worker runs all the tests that share the recording.
recording = pytest.mark.xdist_group("recorded")


def columns(*names):
    return lambda rows: [tuple(row[name] for name in names) for row in rows]


def distinct(*names):
    return lambda rows: set(columns(*names)(rows))


def values(rows, name):
    return [row[name] for row in rows if row.get(name) is not None]


def last(name, by=None):
    if not by:
        return lambda rows: values(rows, name)[-1]
    return lambda rows: {row[by]: row[name] for row in rows if row[name]}


def peak(name):
    return lambda rows: max(values(rows, name))


def sums(rows):
    """Of each column that has any."""
    return +Counter({name: sum(values(rows, name))
                     for name in set().union(*rows) - {"time"}})


def ranked(name):
    return lambda rows: [(row["node"], row.get("port"))
                         for row in sorted(rows, key=lambda row: -row[name])]


def about(value):
    """Rates are measured on a clock that a busy machine disturbs."""
    return approx(value, rel=0.25, abs=0)


def findings(rows):
    assert all(row["message"].endswith(".") for row in rows)
    assert len(rows) == len(found := distinct("kind", "node", "port")(rows))
    return found


def events(*kinds):
    return distinct("action", "kind"), {
        *(("raised", kind) for kind in kinds),
        *(("cleared", kind) for kind in kinds if kind == "packet_loss")}


def check(view, name, expected, **variables):
    """`expected` has (reading, value) for every query of the dashboard."""
    expected["$fabric"] = columns("value"), [(RAIL,)]
    assert set(view.parts(name)) == set(expected)
    for title, (reading, value) in expected.items():
        rows = view.rows(name, title, fabric=RAIL, **variables)
        assert reading(rows) == value, title
        assert title == "$fabric" or not view.rows(
            name, title, fabric="rail", **variables), title


@recording
@each_source
def test_overview(recorded, source):
    check(recorded[0][source], "overview", {
        "marks": events("link_errors"),
        "Critical findings": (last("value"), 1),
        "Warnings": (last("value"), 3),
        "Links down": (last("value"), 1),
        "Ports not read": (last("value"), 0),
        "Switches": (last("value"), 6),
        "HCAs": (last("value"), 16),
        "Open findings": (findings, OPEN),
        "Throughput": (last("sent"), about(0.2 * HDR)),
        "Response time": (lambda rows: 1000 <= last("median")(rows)
                          <= last("slowest")(rows), True),
        "Loss": (peak("worst"), approx(0.01)),
        "Errors": (sums, dict(symbol_errors=7000, rcv_errors=30,
                              link_downs=2)),
        "Event timeline": (lambda rows: sorted(
            (row["kind"], row["value"]) for row in rows if row["value"]),
            [(kind, 1) for kind in sorted(RAISED)]),
        "Sweep time": (lambda rows: 0.001 < peak("sweep")(rows) < 6, True),
        "Events": events(*RAISED)})


@recording
@each_source
def test_one_switch(recorded, source):
    views, fabric = recorded
    guid = f"{fabric['leaf02'].guid:#018x}"
    touching = "congestion_root", "link_errors", "packet_loss"
    check(views[source], "node", {
        "$node": (lambda rows: (len(rows), rows[0]["value"]), (22, LEAF)),
        "$guid": (columns("value"), [(guid,)]),
        "$port": (columns("value"), [(port,) for port in "12345678"]),
        "marks": events(*touching),
        "Open findings": (findings, {f for f in OPEN if f[0] in touching}),
        "Ports": (distinct("port", "peer", "up", "speed", "rate_bps"), {
            (str(port), end.peer.name, 1, "HDR", HDR)
            for port, end in fabric["leaf02"].ends.items()}),
        "Sent": (last("value", "peer"), {"node0005": about(HDR)}),
        "Received": (last("value", "port"), {"5": about(HDR / 2)}),
        "Bursts sent": (last("value", "port"), {"1": about(1)}),
        "Bursts received": (last("value", "port"), {"5": about(0.5)}),
        "Stall": (peak("value"), 0),
        "Loss": (last("value", "port"), {"3": approx(0.01)}),
        "Errors at this end": (sums, {}),
        "Errors at the far end": (sums, dict(symbol_errors=7000,
                                             rcv_errors=30)),
        "Response time": (lambda rows: peak("slowest")(rows) >= 1000, True),
        "Events": events(*touching),
        "Device": (columns("firmware", "temperature_c", "fans_failed"),
                   [("31.2012.1024", 70, 0)]),
        "Cables": (lambda rows: {row["port"]: row["media"] for row in rows}, {
            port: "transceiver" if port in "26" else "copper"
            for port in "12345678"}),
        "Raw bit error rate": (last("value", "port"), {
            **dict.fromkeys("134578", about(4e-9)),
            "2": about(2e-7), "6": about(5e-8)}),
        "Effective bit error rate": (
            lambda rows: {row["port"] for row in rows if row["value"]}, {"2"}),
        "Light received": (last("value", "port"), {"2": -4, "6": -1}),
        "Temperature": (lambda rows: (last("chip")(rows), {
            row["port"]: row["value"] for row in rows if "value" in row}),
            (70, {"2": 69, "6": 55})),
    }, node=LEAF, guid=guid, port=None)


@pytest.mark.parametrize("node, port, title, reading, expected", [
    ("node0006", "1", "Errors at this end", sums,
     dict(symbol_errors=7000, rcv_errors=30)),
    ("leaf03", "4", "Errors at this end", sums, dict(link_downs=1)),
    ("leaf02", "1", "Errors at the far end", sums, {}),
    ("leaf04", "2", "Stall", last("value", "peer"), {"node0014": about(0.6)}),
    ("leaf03", "4", "Ports", columns("up", "peer"), [(0, "node0012")])])
@recording
@each_source
def test_one_link(recorded, source, node, port, title, reading, expected):
    views, fabric = recorded
    assert expected == reading(views[source].rows(
        "node", title, fabric=RAIL, port=port,
        guid=f"{fabric[node].guid:#018x}"))


@recording
@each_source
def test_congestion(recorded, source):
    check(recorded[0][source], "congestion", {
        "marks": events("congestion_root", "slow_receiver"),
        "Causes": (findings, CONGESTION),
        "Backpressured ports": (last("ports"), 1),
        "Uplink utilization": (last("value", "tier"), {"1": about(0.08 / 16)}),
        "Most stalled ports": (ranked("stall_ratio"),
                               [("leaf04", "2"), ("spine01", "3")]),
        "Busiest ports": (ranked("xmit_utilization"), [
            (LEAF, "1"), ("spine01", "3"), ("leaf04", "2"),
            ("node0001", "1"), ("leaf01", "7")]),
        "Worst stalls": (distinct("node", "port"),
                         {("leaf04", "2"), ("spine01", "3")}),
        "Highest bursts": (lambda rows: (len(rows), ranked("peak")(rows)[0]),
                           (len(FLOWS), (LEAF, "1"))),
        "Uneven uplinks": (ranked("imbalance"), [("leaf01", None)]),
        "Ports that lose packets": (ranked("loss_ratio"), [(LEAF, "3")])})


@recording
def test_alerts(recorded):
    view = recorded[0]["influxdb"]
    influx, (_, end) = view.store, view.span

    def fired(minutes_later):
        return {rule: sorted(tags and tags.get("kind", tags["fabric"])
                             for tags in series) for rule, series
                in firing(influx, end + 60 * minutes_later).items() if series}

    standing = {"critical": ["link_errors"],
                "warning": ["congestion_root", "link_down", "slow_receiver"]}
    assert fired(0) == fired(2.5) == standing
    assert fired(4.1) == {**standing, "quiet": [RAIL, RAIL]}
    assert fired(5.1) == fired(600) == {"quiet": [RAIL, RAIL]}
    assert fired(2000) == {"quiet": [None]}


def write(influx, lines):
    influx.query("CREATE DATABASE ibsweep")
    influx.request("POST", "/write?db=ibsweep", "\n".join(lines).encode())


def test_the_alert_on_a_collector_without_a_device(sim):
    def once(fabric, *options):
        return sim.run(program("ibsweep-execd"), "--once", "--source=all",
                       "--fabric", fabric, *options, check=False
                       ).stdout.replace(",fabric=", ",host=a,fabric=")

    with InfluxDB() as influx:
        give_managers(sim)
        write(influx, [once("sound")])
        sim.local.deny()
        write(influx, [once("blind"),
                       once("muted", "--mute", "collector_blind")])
        assert {rule: [{tag: value for tag, value in tags.items() if value}
                       for tags in series] for rule, series
                in firing(influx, time.time()).items() if series} == {
            "host-critical": [{"fabric": "blind", "host": "a",
                               "kind": "collector_blind",
                               "severity": "critical"}],
            "blind": [{"fabric": "muted", "host": "a"}]}


def test_what_hosts_find_of_themselves_stays_apart():
    """Beside an event that both report of their subnet."""
    now = time.time()
    own = "device=mlx5_0,port=1,kind=link_down,severity=warning"
    held = "action=raised,kind=notifications_held,severity=warning"
    history = History()
    for host in "ab":
        history.add_records(host, now - 5, [
            f'ib_finding,{own} active=1i,message="Down." 0',
            f"ib_alarm,{own} open=1i 0",
            f"ib_event,action=raised,{own} count=1i 0",
            f"ib_event,{held} count=3i 0",
            "ib_event,action=raised,fabric=f,kind=sm_changed count=1i 0"])
    with InfluxDB() as influx:
        history.write_to(influx)
        view = InfluxViewer(influx, (now - 600, now), 1)
        assert sorted(columns("host")(view.rows(
            "overview", "Open findings", fabric="f"))) == [("a",), ("b",)]
        assert last("value", "kind")(view.rows(
            "overview", "Event timeline", fabric="f")) == dict(
                link_down=2, notifications_held=6, sm_changed=1)
        assert {rule: len(series) for rule, series in firing(
            influx, now, "warning", "host-warning", "event", "host-event"
        ).items()} == {"warning": 0, "host-warning": 2, "event": 1,
                       "host-event": 2}


def test_sixty_hosts_are_one_alert_and_hide_no_other():
    with Sim(fat_tree(64, radix=16)) as sim, InfluxDB() as influx:
        give_managers(sim)
        config = shipped("telegraf/fabric.conf", {
            '"10s"': '"1s"', '"fabric"]': '"fabric", "--hold=30"]'})
        output = shipped("telegraf/influxdb.conf", {'"5s"': '"500ms"'})

        def stored(query):
            wait_for(lambda: influx.query(query), query, pause=0.2)

        with Telegraf(sim, [config, output], influx):
            stored("SELECT xmit_bps FROM ib_fabric")
            for number in range(2, 62):
                sim.unlink(f"node{number:04}", 1)
            stored("SELECT * FROM ib_event WHERE kind = 'hosts_down'")
            sim.model.set_rate("leaf02", 9, link_recoveries=5)
            stored("SELECT * FROM ib_alarm WHERE kind = 'link_retraining'")
        assert len(influx.series("SELECT last(active) FROM ib_finding WHERE "
                                 "kind = 'link_down' GROUP BY *")) == 60
        assert sorted(tags["kind"]
                      for series in firing(influx, time.time()).values()
                      for tags in series) == ["hosts_down", "link_retraining"]


def add_peaks(store):
    """The recording has no --port-interval."""
    store.request("POST", "/ibsweep-peaks/_doc", {
        "@timestamp": int(time.time() * 1000),
        "tag": {"node_guid": "0x1", "node": "n", "port": "1", "peer": "p"},
        "ib_port": {"xmit_utilization_peak": 0.75, "stall_ratio_peak": 0.5}})


def add_a_twin(store):
    """A second collector, which saw the same."""
    hits = store.search(size=10000)["hits"]
    assert len(hits["hits"]) == hits["total"]["value"]
    lines = [json.dumps(line) + "\n" for hit in hits["hits"] for line in (
        {"index": {"_index": hit["_index"]}},
        {**hit["_source"], "tag": {**hit["_source"]["tag"], "host": "twin"}})]
    answer = store.request("POST", "/_bulk", "".join(lines).encode())
    assert not answer["errors"]


def test_kibana(tmp_path):
    saved = kibana_objects()
    for item in saved.values():
        for other in item["references"]:
            assert saved[other["id"][8:]]["type"] == other["type"]
    with InfluxDB() as influx, OpenSearch() as store:
        with faulty_fabric(tmp_path / "lines", influx, store) as sim:
            pass
        add_peaks(store)
        add_a_twin(store)
        rows = {name: kibana_rows(store, item) for name, item in saved.items()
                if item["type"] in ("search", "visualization")}

    def ports(name):
        return [(node, port) for _, node, port, _, _ in rows.pop(name)]

    names = {f"{node.guid:#018x}": LEAF if name == "leaf02" else name
             for name, node in sim.fabric.nodes.items()}
    lately = OPEN | {("packet_loss", LEAF, "3")}
    assert {row[1:4] for row in rows.pop("findings")} == lately
    assert {(kind, names[guid], port) for _, kind, _, guid, port, message
            in rows.pop("open-findings") if names[guid] in message} == lately
    assert sorted((action, kind) for action, _, kind, _, host
                  in rows.pop("events") if host == "twin"
                  ) == sorted(events(*RAISED)[1])
    assert rows.pop("bursts") == [("0x1", "n", "1", "p", 0.75)]
    assert rows.pop("stalls") == [("0x1", "n", "1", "p", 0.5)]
    assert [row[2:] for row in rows.pop("link-errors")] == [
        (LEAF, "2", "node0006", "1", 30)] * 2
    assert [row[2:] for row in rows.pop("link-downs")] == [
        ("leaf01", "8", "spine02", "2", 1)] * 2
    assert ports("busiest") == [(LEAF, "1"), ("spine01", "3"),
                                ("leaf04", "2"), ("node0001", "1"),
                                ("leaf01", "7")]
    assert ports("stalled") == [("leaf04", "2"), ("spine01", "3")]
    assert rows.pop("loss")[0][1:] == (LEAF, "3", "node0007", approx(0.01))
    assert [row[1:] for row in rows.pop("errors")] == [
        ("leaf01", "6", "spine01", 500), ("node0006", "1", LEAF, 30)]
    assert rows.pop("raw-ber")[0][1:] == (LEAF, "2", "node0006", about(2e-7))
    assert ports("effective-ber") == [(LEAF, "2")]
    assert [row[2::2] for row in rows.pop("light")] == [("2", 2), ("6", 5)]
    assert [row[2::2] for row in rows.pop("hot-modules")] == [("2", 69),
                                                              ("6", 55)]
    assert rows.pop("hot-chips")[0][1:] == (LEAF, 70)
    assert {row[2] for row in rows.pop("slow-fans")} == {6100}
    assert {row[1:4] for row in rows.pop("cable-list")} >= {
        ("2", "node0006", "OPTIC2")}
    assert {row[1] for row in rows.pop("device-list")} == {"31.2012.1024",
                                                           "28.40.1000"}
    assert not rows
