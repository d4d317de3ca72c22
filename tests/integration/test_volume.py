"""A real cluster's 6,572 ports arrive whole, five times, on every route.

These take minutes, so they run in CI and where IBSWEEP_HEAVY is set.
"""
import os

import pytest

from support import Execd, Sim, shared, wait_for
from support.collectd import Collectd
from support.servers import InfluxDB, OpenSearch, Telegraf, shipped

PORTS, SWEEPS = 6572, 5

pytestmark = [pytest.mark.slow, pytest.mark.throughput, pytest.mark.skipif(
    not (os.environ.get("CI") == "true" or os.environ.get("IBSWEEP_HEAVY")),
    reason="takes minutes: set IBSWEEP_HEAVY=1")]

# A store that cannot keep up loses values, so only two run at a time: one
# that keeps a core busy, and one that needs half of one.
busy = pytest.mark.xdist_group("busy")
calm = pytest.mark.xdist_group("calm")


@pytest.fixture(scope="module")
def selene():
    with Sim(shared("fabrics/hdr-edr-selene-storage.topo")) as sim:
        yield sim


def spans(influx, query, database="ibsweep"):
    """(after, until) of the first sweeps that had a fabric, once stored."""
    def ends():
        rows = [row for row in influx.query(query, database) if row["ports"]]
        return len(rows) >= SWEEPS and rows[:SWEEPS]

    rows = wait_for(ends, f"{SWEEPS} sweeps in {database}", 400, 1)
    assert [row["ports"] for row in rows] == [PORTS] * SWEEPS
    times = [0] + [row["time"] + 10**6 for row in rows]
    return list(zip(times, times[1:]))


def assert_settles(count, expected):
    try:
        wait_for(lambda: count() == expected, "the last batch", 120, 1)
    except TimeoutError:
        assert count() == expected


@busy
def test_telegraf_to_influxdb_and_opensearch(selene):
    configs = [shipped(f"telegraf/{name}.conf")
               for name in ("fabric", "influxdb", "opensearch")]
    with InfluxDB() as influx, OpenSearch() as search, \
            Telegraf(selene, configs, influx, search) as telegraf:
        def documents(after, until):
            return search.search(size=0, query={"bool": {"filter": [
                {"exists": {"field": "ib_port.xmit_bytes"}},
                {"range": {"@timestamp": {"gt": after // 10**6,
                                          "lte": until // 10**6}}},
            ]}})["hits"]["total"]["value"]

        for after, until in spans(
                influx, "SELECT ports_read AS ports FROM ib_collector"):
            assert_settles(lambda: influx.count(
                "xmit_bytes", f"ib_port WHERE time > {after} "
                f"AND time <= {until}"), PORTS)
            assert_settles(lambda: documents(after, until), PORTS)
        assert not telegraf.errors and "overflow" not in telegraf.log


# The shipped interval, and one that comes near MaxValuesPerSecond.
@pytest.mark.parametrize("interval", [pytest.param(30, marks=calm),
                                      pytest.param(9, marks=busy)])
@pytest.mark.parametrize("route", ["network", "udp"])
def test_collectd_to_influxdb(selene, route, interval):
    config = shipped("collectd/fabric.conf",
                     {"Interval 30": f"Interval {interval}"})
    with Execd(selene) as execd:
        # Each field is a value, and so is the peer. Rates begin second.
        first, later = (sum(len(port.fields) + 1
                            for port in sweep.all("ib_port"))
                        for sweep in (execd.ready(), execd.sweep()))
    with InfluxDB() as influx:
        suffix, writer = {
            "network": ("_value", shipped("collectd/network.conf",
                                          {"25826": influx.network_port})),
            "udp": ("", shipped("collectd/influxdb-udp.conf",
                                {"8089": influx.udp_port})),
        }[route]
        database = f"ibsweep_{route}"
        # Once in each global interval, collectd locks and walks its whole
        # cache. Ten seconds is its default.
        with Collectd(selene, config, interval=10, capture=False,
                      writers=writer) as collectd:
            found = spans(influx, "SELECT value AS ports FROM "
                          f"ib_collector{suffix} WHERE type_instance = "
                          "'ports_read'", database)
            assert collectd.close() < 2
            assert "too old" not in collectd.log
            assert "do not fit" not in collectd.log
        counts = [influx.count(
            "value", f"ib_port{suffix}, ib_port_total{suffix} WHERE "
            f"time > {after} AND time <= {until}", database)
            for after, until in found]
        assert counts == [first] + [later] * (SWEEPS - 1)
