"""A real cluster's 6,572 ports arrive whole, five times, on every route.

These take minutes, so they run in CI and where IBSWEEP_HEAVY is set.
"""
import os

import pytest

from support import Execd, Sim, shared, wait_for
from support.collectd import Collectd
from support.servers import InfluxDB, OpenSearch, Telegraf, shipped

PORTS, SWEEPS = 6572, 5

pytestmark = [pytest.mark.slow, pytest.mark.skipif(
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


@pytest.fixture(scope="module")
def values(selene):
    """Of each sweep: every field, and the peer. Rates begin in the second."""
    with Execd(selene) as execd:
        first, later = (sum(len(port.fields) + 1
                            for port in sweep.all("ib_port"))
                        for sweep in (execd.ready(), execd.sweep()))
    return [first] + [later] * (SWEEPS - 1)


# The shipped interval, which leaves time for both routes at once; and one that
# comes near MaxValuesPerSecond.
@pytest.mark.parametrize("interval, routes", [
    pytest.param(30, "network udp", marks=calm),
    pytest.param(9, "network", marks=busy),
    pytest.param(9, "udp", marks=calm)])
def test_collectd_to_influxdb(selene, values, interval, routes):
    config = shipped("collectd/fabric.conf",
                     {"Interval 30": f"Interval {interval}"})
    suffixes = {"network": "_value", "udp": ""}
    with InfluxDB() as influx:
        writers = {
            "network": shipped("collectd/network.conf",
                               {"25826": influx.network_port}),
            "udp": shipped("collectd/influxdb-udp.conf",
                           {"8089": influx.udp_port})}
        # Once in each global interval, collectd locks and walks its whole
        # cache. Ten seconds is its default.
        with Collectd(selene, config, interval=10, capture=False,
                      writers="\n".join(map(writers.get, routes.split()))
                      ) as collectd:
            found = {route: spans(
                influx, "SELECT value AS ports FROM ib_collector"
                f"{suffixes[route]} WHERE type_instance = 'ports_read'",
                f"ibsweep_{route}") for route in routes.split()}
            assert collectd.close() < 2
            assert "too old" not in collectd.log
            assert "do not fit" not in collectd.log
        for route, sweeps in found.items():
            suffix = suffixes[route]
            assert_settles(lambda: [influx.count(
                "value", f"ib_port{suffix}, ib_port_total{suffix} WHERE "
                f"time > {after} AND time <= {until}", f"ibsweep_{route}")
                for after, until in sweeps], values)
