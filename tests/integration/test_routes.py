"""From the simulator to a query, with the files of contrib/."""
import os
import signal

import pytest

from support import Sim, fat_tree, wait_for
from support.collectd import Collectd, Receiver
from support.servers import InfluxDB, Telegraf, shipped
from support.sysfs import Sysfs

pytestmark = pytest.mark.slow

PORTS = 32
WORDS = 2**58 + 1  # as a float, it would lose the 1


@pytest.fixture
def fabric():
    with Sim(fat_tree(8, radix=8)) as sim:
        sim.model.set("leaf01", 5, xmit_data=WORDS)
        yield sim


@pytest.fixture
def influx():
    with InfluxDB() as server:
        yield server


def quick(name, changes=None):
    """Telegraf's files, with ten times the pace."""
    return [shipped(f"telegraf/{name}.conf",
                    {'"10s"': '"1s"', **(changes or {})}),
            shipped("telegraf/influxdb.conf", {'"5s"': '"500ms"'})]


def sweep_times(influx, after=0):
    return [row["time"] for row in influx.query(
        f"SELECT mads FROM ib_collector WHERE ports_read = {PORTS} "
        f"AND time > {after}")]


def await_whole_sweeps(influx, count, after=0):
    """Waits for sweeps, checks all that are stored, and gives their times."""
    wait_for(lambda: len(sweep_times(influx, after)) >= count, "sweeps",
             120, 0.2)
    times = sweep_times(influx)
    # InfluxDB shows the points of one batch in any order.
    wait_for(lambda: influx.count("up", f"ib_port WHERE time <= {times[-1]}")
             >= PORTS * len(times), "their ports", 30, 0.2)
    rows = influx.query("SELECT xmit_bytes FROM ib_port WHERE node = 'leaf01' "
                        f"AND port = '5' AND time <= {times[-1]}")
    assert [row["xmit_bytes"] for row in rows] == [4 * WORDS] * len(times)
    assert influx.count("up", f"ib_port WHERE time <= {times[-1]}") \
        == PORTS * len(times)
    return times


@pytest.mark.parametrize("mode",
                         ["STDIN", "SIGHUP", "SIGUSR1", "SIGUSR2", "none"])
def test_telegraf_in_each_signal_mode(fabric, influx, mode):
    changes = {'"STDIN"': f'"{mode}"'}
    if mode == "none":
        changes['"fabric"]'] = '"fabric", "--interval", "1"]'
    with Telegraf(fabric, quick("fabric", changes), influx) as telegraf:
        await_whole_sweeps(influx, 2)
        child = telegraf.child()
        telegraf.stop()
        assert not os.path.exists(f"/proc/{child}")
        assert telegraf.process.returncode == 0
        assert not telegraf.errors


def test_telegraf_through_restarts(fabric, influx):
    configs = quick("fabric", {"signal =": 'restart_delay = "1s"\nsignal ='})
    with Telegraf(fabric, configs, influx) as telegraf:
        child = telegraf.child()
        await_whole_sweeps(influx, 2)

        # Sweeps wait in Telegraf's buffer while the store is away.
        influx.stop()
        wait_for(lambda: telegraf.log.count("Error writing to") >= 8,
                 "some failed writes")
        influx.start()
        times = await_whole_sweeps(influx, 6)
        assert max(b - a for a, b in zip(times, times[1:])) < 3.5e9

        os.kill(child, signal.SIGKILL)
        wait_for(lambda: telegraf.child() not in (child, None), "a new child")
        times = await_whole_sweeps(influx, 3, sweep_times(influx)[-1])

        telegraf.stop()
        last = sweep_times(influx)[-1]
        telegraf.start()
        await_whole_sweeps(influx, 2, last)


@pytest.fixture
def sysfs(tmp_path):
    tree = Sysfs(tmp_path)
    tree.add("mlx5_0")
    tree.port("mlx5_0").count(port_xmit_data=1000)
    return tree.root


def test_telegraf_on_a_node(influx, sysfs):
    configs = quick("node", {'"host"]': f'"host", "--sysfs-root={sysfs}"]'})
    with Telegraf(None, configs, influx):
        row = wait_for(lambda: influx.query("SELECT * FROM ib_hca"), "a row")
    assert (row[0]["device"], row[0]["xmit_bytes"]) == ("mlx5_0", 4000)


def test_telegraf_every_second(fabric, influx):
    configs = [shipped("telegraf/every-second.conf"),
               shipped("telegraf/influxdb.conf", {'"5s"': '"500ms"'})]
    port = "ib_port WHERE node = 'leaf01' AND port = '5'"
    with Telegraf(fabric, configs, influx) as telegraf:
        wait_for(lambda: len(sweep_times(influx)) >= 3, "sweeps", 120, 0.2)
        fabric.model.set("leaf01", 5, rcv_errors=3)
        wait_for(lambda: influx.count(
            "xmit_utilization_peak", f"{port} AND rcv_errors = 3"),
            "the errors", 30, 0.2)
        times = sweep_times(influx)
        turns = PORTS * (times[-1] - times[0]) / 60e9
        # All at first, and then the faulty link and those in turn.
        assert PORTS <= influx.count(
            "up", f"ib_port WHERE time <= {times[-1]}") <= PORTS + 4 + turns
        assert not telegraf.errors


def test_collectd_every_second(fabric):
    with Collectd(fabric, shipped("collectd/every-second.conf")) as collectd:
        collectd.ready()
        fabric.model.set("leaf01", 5, rcv_errors=3)
        name = (f"leaf01_{fabric.fabric['leaf01'].guid:#018x}"
                "/ib_port_total-5/derive-rcv_errors")
        value = collectd.until(lambda sweep: name in sweep and sweep[name][
            "values"] == [3], timeout=30)[name]
        assert value["interval"] == 61


def test_collectd_on_a_node(sysfs):
    config = shipped("collectd/node.conf",
                     {"</Plugin>": f'SysfsRoot "{sysfs}"\n</Plugin>'})
    with Collectd(None, config) as collectd:
        name = "collector/ib_hca_total-mlx5_0:1/derive-xmit_bytes"
        assert collectd.sweep()[name]["values"] == [4000]


def test_collectd_to_influxdb_and_to_a_person(fabric, influx):
    hook = Receiver()
    writers = (
        shipped("collectd/network.conf", {"25826": influx.network_port})
        + shipped("collectd/influxdb-udp.conf", {"8089": influx.udp_port})
        + shipped("collectd/notifications.conf",
                  {"http://127.0.0.1:9093/": hook.url}))
    config = shipped("collectd/fabric.conf", {
        "Interval 30": "Interval 1\nHealth true\nHealthPeriod 1"})
    fabric.model.hardware.set_module("leaf01", 5, "transceiver", "SN 1,2")
    fabric.model.set_sm("node0001")
    fabric.model.set_description("leaf01", 'a b,c="d\\')

    def latest(database, name, field, port="5"):
        return wait_for(lambda: influx.query(
            f"SELECT last(value) FROM {name} WHERE host =~ /^a_b_c__d__0x/ "
            f"AND instance = '{port}' AND type_instance =~ /^{field}/",
            database), f"{field} in {database}", pause=0.2)[0]["last"]

    with Collectd(fabric, config, capture=False, writers=writers) as collectd:
        assert latest("ibsweep_udp", "ib_port_total", "xmit_bytes") \
            == 4 * WORDS
        assert float(latest("ibsweep_network", "ib_port_total_value",
                            "xmit_bytes")) == float(4 * WORDS)
        for route, name in ("udp", "ib_port"), ("network", "ib_port_value"):
            for field in "peer-spine01_0x", "speed-HDR", "up":
                assert latest(f"ibsweep_{route}", name, field) == 1
        # write_influxdb_udp keeps six decimals: see influxdb-udp.conf.
        for route, end, rate in ("udp", "", 0), ("network", "_value", 4e-9):
            database = f"ibsweep_{route}"
            assert latest(database, f"ib_phy{end}", "raw_ber") \
                == pytest.approx(rate, rel=0.1)
            assert latest(database, f"ib_phy_total{end}", "raw_errors") > 0
            assert latest(database, f"ib_cable{end}", "rx_margin_db") == 6
            assert latest(database, f"ib_cable{end}", "serial-SN_1_2") == 1
            assert latest(database, f"ib_device{end}", "temperature_c",
                          port="") == 50

        fabric.unlink("leaf02", 7)
        alert = wait_for(lambda: [
            note for note in hook.notifications
            if note["labels"]["severity"] == "FAILURE"], "an alert")[0]
        assert alert["labels"]["alertname"] == "collectd_ib_event_link_down"
        assert "leaf02" in alert["annotations"]["summary"]
        wait_for(lambda: "severity = FAILURE" in collectd.log, "a log line")
    hook.close()
