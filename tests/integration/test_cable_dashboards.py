"""The dashboard and the alerts for --health, against the real stores."""
import time
from collections import Counter

import pytest
from test_dashboards import (RAIL, about, check, columns, copying_to, distinct,
                             doubled, each_source, findings, last, peak,
                             ranked, write)

from support import Sim, fat_tree, wait_for
from support.dashboards import alert_rules, firing
from support.findings import give_managers
from support.servers import InfluxDB, Telegraf, shipped

pytestmark = pytest.mark.slow

OPEN = {("ber_high", "leaf01", "3"), ("optics_out_of_range", "leaf02", "4"),
        ("device_hot", "node0002", ""), ("fan_failed", "leaf01", ""),
        ("supply_failed", "leaf02", "")}


def fit_optics(hardware, port, serial, dbm, celsius):
    hardware.set_module("leaf02", port, "transceiver", serial)
    hardware.set_light("leaf02", port, "rx", dbm)
    hardware.set_module_heat("leaf02", port, celsius)


def break_things(hardware):
    hardware.set_register_time(0)
    hardware.set_ber("leaf01", 3, 1e-4, 1e-9)
    fit_optics(hardware, 3, "OLD", -5, 75)
    fit_optics(hardware, 4, "OPTIC.4", -8, 58)
    hardware.set_heat("node0002", 110)
    hardware.set_fan("leaf01", 2, 0)
    hardware.set_supply("leaf02", 1, "failed")
    hardware.set_registers("node0004", "incapable")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The viewers by source, with one fault of each kind."""
    def stored(query):
        wait_for(lambda: influx.query(query), query, pause=0.2)

    copy = tmp_path_factory.mktemp("cables") / "lines"
    configs = [shipped("telegraf/fabric.conf", {
        '"10s"': '"500ms"',
        '"fabric"]': f'"fabric", "--fabric={RAIL}", "--health", '
                     '"--health-period=0.5", "--ber-window=1.5", '
                     '"--format=both"]'}), copying_to(copy)]
    configs.append(shipped("telegraf/influxdb.conf", {'"5s"': '"300ms"'}))
    with InfluxDB() as influx:
        start = time.time()
        with Sim(fat_tree(4, radix=4)) as sim:
            give_managers(sim)
            break_things(sim.model.hardware)
            with Telegraf(sim, configs, influx):
                for kind, _, _ in OPEN:
                    stored(f"SELECT * FROM ib_alarm WHERE kind = '{kind}'")
                fit_optics(sim.model.hardware, 3, "OPTIC.3", -2, 66)
                stored("SELECT * FROM ib_event WHERE kind = 'cable_replaced'")
                stored("SELECT * FROM ib_collector WHERE time > "
                       f"{time.time_ns()}")
        with doubled(influx, start, copy) as views:
            yield views


recording = pytest.mark.xdist_group("cables")


def lowest(name, *others):
    return lambda rows: sorted(columns(name, *others)(rows))


def first(reading):
    return lambda rows: reading(rows)[0]


REPLACED = distinct("kind"), {("cable_replaced",)}
READINGS = {
    "Failed fans": (last("value"), 1),
    "Failed supplies": (last("value"), 1),
    "Hottest module, °C": (last("value"), 66),
    "Hottest chip, °C": (last("value"), 110),
    "Highest raw rates": (first(ranked("raw_ber")), ("leaf01", "3")),
    "Highest effective rates": (columns("node", "port", "effective_ber"),
                                [("leaf01", "3", about(1e-9))]),
    "Weakest light": (lowest("rx_margin_db", "serial", "port"),
                      [(-2.01, "OPTIC.4", "4"), (4, "OPTIC.3", "3")]),
    "Hottest modules": (lowest("temperature_c", "serial"),
                        [(58, "OPTIC.4"), (66, "OPTIC.3")]),
    "Hottest chips": (
        lambda rows: max(columns("temperature_c", "temperature_limit_c",
                                 "node")(rows)), (110, 105, "node0002")),
    "Fans and supplies": (
        lambda rows: lowest("fan_min_rpm", "node", "fans_failed",
                            "supplies_failed")(rows)[:2],
        [(0, "leaf01", 1, 0), (6100, "leaf02", 0, 1)]),
    "Worst bit error rates": (
        lambda rows: (peak("raw")(rows), peak("effective")(rows)),
        (about(1e-4), about(1e-9))),
    "Firmware versions": (
        lambda rows: Counter(columns("board", "firmware")(rows)),
        {("MT_0000000579", "31.2012.1024"): 4,
         ("MT_0000000838", "28.40.1000"): 3}),
    "Cables": (lambda rows: Counter(row["media"] for row in rows),
               {"copper": 13, "transceiver": 2}),
    "Devices": (lambda rows: len(distinct("node", "serial")(rows)), 7),
    "Replaced cables": REPLACED,
}


@recording
@each_source
def test_cables(recorded, source):
    check(recorded[source], "cables", {
        **READINGS,
        "marks": REPLACED,
        "Ports read": (last("value"), 15),
        "Ports not read": (last("value"), 1),
        "Coverage": (lambda rows: (last("read")(rows), last("missed")(rows)),
                     (15, 1)),
        "Open findings": (findings, OPEN),
    }, find="")


@recording
def test_readings_are_shown_until_well_after_the_next_is_due(recorded):
    view = recorded["influxdb"].until(recorded["influxdb"].span[1] + 14 * 60)
    for title, (reading, value) in READINGS.items():
        assert reading(view.rows("cables", title, fabric=RAIL,
                                 find="")) == value, title


@pytest.mark.parametrize("text, places", [
    ("C.4", {("leaf02", "4")}), ("O.T", set()), ("OLD", set()),
    ("MMA4Z", {("leaf02", "3"), ("leaf02", "4")}),
    ("node0003", {("node0003", "1")})])
@recording
@each_source
def test_finding_a_cable(recorded, source, text, places):
    assert places == distinct("node", "port")(recorded[source].rows(
        "cables", "Cables", fabric=RAIL, find=text))


@recording
def test_each_kind_pages_once(recorded):
    influx, (_, end) = recorded["influxdb"].store, recorded["influxdb"].span

    def fired(minutes_later):
        return sorted(tags["kind"] for series in firing(
            influx, end + 60 * minutes_later).values() for tags in series)

    standing = [kind for kind, _, _ in OPEN]
    assert fired(0) == sorted([*standing, "cable_replaced"])
    assert fired(2.5) == sorted(standing)


def first_round(minute):
    read = min(70000 * minute // 40, 70000)
    return read, 70000 - read


# Ports read and missed, by the minutes since a change; None: no such fields.
COVERAGE = {
    "key changed": lambda at: (1000, 0) if at < 0 else (0, 1000),
    "switches stopped": lambda at: (900, 100) if at < 0 else (700, 300),
    "first round": lambda at: None if at < 0 else first_round(at),
    "restart": lambda at: (70000, 0) if at < 0 else first_round(at),
    "no health": lambda at: None,
    "health taken off": lambda at: (
        (70000, 0) if at < 0 else first_round(at) if at < 10 else None),
    "old devices": lambda at: (0, 1000),
    "old devices added": lambda at: (500, 0) if at < 0 else (500, 500),
    "hosts switched off": lambda at: (900, 100) if at < 0 else (300, 100),
    "one hung host": lambda at: (1000, 0) if at < 0 else (999, 1),
}


@recording
def test_the_alert_on_cables_that_are_no_longer_read(recorded):
    """It is all a month ago, so that no other test of the store sees it."""
    def line(host, name, minute):
        counts = COVERAGE[name](minute)
        fields = ",health_ports_read={}i,health_ports_missed={}i".format(
            *counts) if counts else ""
        tag = name.replace(" ", r"\ ")
        return (f"ib_collector,host={host},fabric={tag} mads=1i{fields} "
                f"{(change + 60 * minute + 30) * 10**9}")

    influx = recorded["influxdb"].store
    change = (int(time.time()) // 3600 - 30 * 24) * 3600 + 120
    write(influx, [line(host, name, minute) for host in "ab"
                   for name in COVERAGE for minute in range(-60, 121)])
    assert alert_rules()["health"]["for"] == "1h"
    # Each falls into a step of the query that has had no sweep yet.
    pending = [{tags["fabric"] for tags in firing(
        influx, change + 60 * minute + 1, "health")["health"]}
        for minute in range(8, 121, 5)]
    for_an_hour = [set.intersection(*pending[at:at + 12])
                   for at in range(len(pending) - 11)]
    assert for_an_hour == [{"key changed", "switches stopped"}] * 12
    assert len(firing(influx, change + 6000, "health")["health"]) == 2
