"""The plugin inside a real collectd."""
import os
import re
import shutil
import select
import signal
import subprocess

import pytest

from support import Execd, Sim, fat_tree, program, single_switch, wait_for
from support.collectd import Collectd, plugin
from support.findings import give_managers
from support.sysfs import Sysfs

FABRIC = 'Source "fabric"'


def host(sim, name):
    return f"{name}_{sim.fabric[name].guid:#018x}"


def notes(collectd, kind):
    return [note for note in collectd.receiver.notifications
            if note["labels"]["alertname"] == f"collectd_ib_event_{kind}"]


@pytest.mark.wire
def test_it_exports_one_symbol():
    symbols = subprocess.check_output(
        ["nm", "-Dj", "--defined-only", program(".libs/ibsweep.so")])
    assert symbols.split() == [b"module_register"]


@pytest.mark.wire
def test_both_frontends_give_the_same_ports(sim):
    sim.model.set("leaf01", 5, xmit_data=2**58 + 1, rcv_errors=7)
    sim.model.set("node0006", 1, symbol_errors=9, rcv_packets=2**53 + 1)
    with Execd(sim) as execd:
        execd.ready()
        ports = execd.sweep().all("ib_port")
    with Collectd(sim, plugin(FABRIC)) as collectd:
        collectd.ready()
        sweep = collectd.sweep()

    expected = {}
    for port in ports:
        tags = port.tags
        place = f"{tags['node']}_{tags['node_guid']}", tags["port"]
        peer = f"{tags['peer']}_{tags['peer_guid']}:{tags['peer_port']}"
        for field, value in {**port.fields, "peer": peer}.items():
            if isinstance(value, str):
                field, value = f"{field}-{value}", 1
            expected[*place, field] = value
    assert expected == {
        (v["host"], v["plugin_instance"], v["type_instance"]): v["values"][0]
        for v in sweep.values() if v["plugin"].startswith("ib_port")}

    sent = sweep[f"{host(sim, 'leaf01')}/ib_port_total-5/derive-xmit_bytes"]
    assert sent["values"] == [2**60 + 4]
    assert (sent["meta"]["peer"], sent["meta"]["speed"]) == ("spine01", "HDR")
    assert sim.perfquery("leaf01", 5)["PortRcvErrors"] == 7
    assert sim.model.stats.sets == 0


@pytest.mark.wire
def test_ibsims_counters_arrive_exactly_and_stay_as_they_were():
    """No model here; only discovery sends MADs over the second cable."""
    fabric = single_switch(2)
    fabric.switch("edge")
    fabric.link("switch01", "edge", 10, 1)
    fabric.link("switch01", "edge", 11, 2)
    with Sim(fabric, model=False) as sim, \
            Collectd(sim, plugin(FABRIC)) as collectd:
        collectd.ready()
        for name, value in [("PortCounters.SymbolErrorCounter", 7),
                            ("PortCountersExtended.PortXmitData", 2**55 + 1)]:
            sim.set_ibsim_counter("edge", 2, name, value)
        name = f"{host(sim, 'edge')}/ib_port_total-2/derive-"
        collectd.until(lambda s: s[name + "xmit_bytes"]["values"][0] > 2**50)
        sweep = collectd.sweep()
        assert sim.perfquery("edge", 2)["SymbolErrorCounter"] == 7
        assert sim.perfquery("edge", 2, "-x")["PortXmitData"] == 2**55 + 1
    assert sweep[name + "symbol_errors"]["values"] == [7]
    assert sweep[name + "xmit_bytes"]["values"] == [2**57 + 4]


def test_any_description_makes_a_safe_name_of_its_own(sim, tmp_path):
    for name in "node0002", "node0003":
        sim.model.set_description(name, '../a/b c"\\')
    sim.model.set_description("node0004", "")
    names = tmp_path / "names"
    names.write_text(f'{sim.fabric["leaf01"].guid:#x} "{"n" * 95}"\n')
    with Collectd(sim, plugin(FABRIC, f'NodeNameMap "{names}"')) as collectd:
        sweep = collectd.ready()
    hosts = {value["host"] for value in sweep.values()}
    for name, prefix in [("node0002", "_._a_b_c___"), ("node0004", ""),
                         ("node0003", "_._a_b_c___"),
                         ("leaf01", "n" * 95 + "_")]:
        assert f"{prefix}{sim.fabric[name].guid:#018x}" in hosts


@pytest.mark.wire
def test_a_finding_is_values_and_two_notifications(sim):
    sim.model.set_sm("node0001")
    with Collectd(sim, plugin(FABRIC, "Hold 0", "RediscoverMin 0")) \
            as collectd:
        collectd.ready()
        sim.unlink("leaf02", 7)
        sweep = collectd.until(lambda s: any("link_down/" in n for n in s))
        found = {v["type_instance"]: v for v in sweep.values()
                 if v["plugin"] == "ib_finding"
                 and v["plugin_instance"].endswith("-link_down")}
        assert found["active"]["values"] == [1]
        assert found["severity"]["values"] == [2]
        assert any(n.endswith("-link_down-raised/gauge-count") for n in sweep)

        sim.relink("leaf02", 7)
        wait_for(lambda: len(notes(collectd, "link_down")) == 2, "the clear")
        raised, cleared = notes(collectd, "link_down")
        assert raised["labels"].pop("severity") == "FAILURE"
        assert cleared["labels"].pop("severity") == "OKAY"
        assert raised["labels"] == cleared["labels"]
        assert raised["annotations"]["summary"] \
            == found["active"]["meta"]["message"]
        assert "too old" not in collectd.log


def test_a_finding_that_gets_worse_ends_in_the_worse_state(sim):
    """One sweep clears the warning and raises the critical finding."""
    def worse(sweep):
        return [name for name, value in sweep.items()
                if name.endswith("/gauge-active") and value["values"] == [1]
                and (value["meta"]["kind"], value["meta"]["severity"])
                == ("link_errors", "critical")]

    with Collectd(sim, plugin(FABRIC, 'CriticalBer "1e-10"')) as collectd:
        collectd.ready()
        sim.model.add("leaf01", 5, rcv_errors=3)
        wait_for(lambda: notes(collectd, "link_errors"), "the warning")
        sim.model.add("leaf01", 5, rcv_errors=10**7)
        collectd.until(worse, "the critical finding")
        assert [note["labels"]["severity"]
                for note in notes(collectd, "link_errors")] \
            == ["WARNING", "FAILURE"]
        assert "too old" not in collectd.log


@pytest.mark.slow
def test_sixty_hosts_that_reboot_are_one_notification():
    def links_down(sweep):
        return sum(value["plugin"] == "ib_finding" and value["values"] == [1]
                   for name, value in sweep.items()
                   if name.endswith("-link_down/gauge-active"))

    hosts = [f"node{number:04}" for number in range(2, 62)]
    with Sim(fat_tree(64, radix=16)) as sim:
        give_managers(sim)
        config = plugin(FABRIC, "Hold 12", 'Detail "summary"')
        with Collectd(sim, config, interval=2) as collectd:
            collectd.ready()
            for name in hosts:
                sim.unlink(name, 1)
            collectd.until(lambda sweep: links_down(sweep) == 60)
            wait_for(lambda: notes(collectd, "hosts_down"), "the wave")
            for name in hosts:
                sim.relink(name, 1, route=False)
            sim.route()
            collectd.until(lambda sweep: not links_down(sweep))
            collectd.sweep()
            note, = collectd.receiver.notifications
    assert note["labels"]["severity"] == "WARNING"
    assert note["annotations"]["summary"].startswith(
        "The links of 60 hosts went down together (node0002, ")


def test_a_long_message_keeps_its_head_and_its_next_step(sim, tmp_path):
    names = tmp_path / "names"
    names.write_text("".join(f'{sim.fabric[name].guid:#x} "{name:x<95}"\n'
                             for name in ("leaf02", "spine02")))
    with Collectd(sim, plugin(FABRIC, f'NodeNameMap "{names}"')) as collectd:
        collectd.ready()
        sim.unlink("leaf02", 7)
        note, = wait_for(lambda: notes(collectd, "link_down"), "a note")
    short, whole = (note["annotations"][key] for key in ("summary", "message"))
    head, tail = short.split(" ... ")
    assert len(short) < 256 < len(whole)
    assert whole.startswith(head) and whole.endswith(tail) and len(tail) > 40


@pytest.mark.wire
def test_a_missing_device_costs_no_interval(sim):
    sim.local.remove_devices()
    with Collectd(sim, plugin(FABRIC), interval=0.1) as collectd:
        # Doubling the interval each time would take a day.
        for _ in range(20):
            collectd.sweep(timeout=30)
        sim.local.restore()
        collectd.ready()
        assert "uspend" not in collectd.log
        assert collectd.log.count("[error] ibsweep plugin: ") == 1


def test_instances_keep_their_names_and_intervals(sim, tmp_path):
    Sysfs(tmp_path).add("mlx5_9")
    config = plugin(
        'Detail "summary"', '<Instance "rail 0">', FABRIC, "Interval 0.3",
        "</Instance>", '<Instance "local">', f'SysfsRoot "{tmp_path}"',
        'Detail "standard"', 'Interval "100ms"', "</Instance>")
    with Collectd(sim, config) as collectd:
        def intervals():
            found = {(v["plugin"], v["plugin_instance"]): v["interval"]
                     for v in list(collectd.receiver.values)}
            return ("ib_collector", "rail_0") in found \
                and ("ib_tier", "rail_0:2") in found and found
        found = wait_for(intervals, "both instances")
    assert found["ib_fabric", "rail_0"] == 0.3
    assert found["ib_collector", "local"] == found["ib_hca", "mlx5_9:1"] == 0.1
    assert "ib_port" not in {name for name, _ in found}


@pytest.mark.parametrize("fabric, other, label", [
    ("x", "z", "x:host"), ("y", "x", "y:host"), ("y", "z", "x")])
def test_host_and_fabric_findings_differ(sim, tmp_path, fabric, other, label):
    Sysfs(tmp_path).add("mlx5_9").count(port_xmit_wait=2**32 - 1)
    sim.model.set_capabilities("leaf02", "narrow_errors")
    sim.model.set("leaf02", 1, xmit_wait=2**32)
    config = plugin(
        '<Instance "x">', 'Source "all"', f'Fabric "{fabric}"',
        f'SysfsRoot "{tmp_path}"', "</Instance>",
        f'<Instance "{other}2">', FABRIC, f'Fabric "{other}"', "</Instance>")
    with Collectd(sim, config) as collectd:
        def names():
            found = {v["meta"].get("fabric"): v["plugin_instance"]
                     for v in list(collectd.receiver.values)
                     if v["plugin_instance"].endswith("-counter_saturated")}
            return None in found and fabric in found and found
        found = wait_for(names, "both findings")
    assert found[None] == f"{label}-counter_saturated"
    assert found[fabric] == f"{fabric}-counter_saturated"


def test_a_refused_instance_is_freed_once(tmp_path):
    """A second copy of the plugin asks for a read callback's name again."""
    shutil.copy(program(".libs/ibsweep.so"), tmp_path / "copy.so")
    config = f'{plugin("Window 1")}\nPluginDir "{tmp_path}"\nLoadPlugin copy'
    with Collectd(None, config, flags=["-T"],
                  env={"MALLOC_PERTURB_": "85"}) as collectd:
        assert collectd.process.wait(30) == 1
        assert "ibsweep plugin: collectd refuses" in collectd.log


def test_without_meta_data_only_notifications_have_it(sim):
    with Collectd(sim, plugin(FABRIC, "MetaData false")) as collectd:
        assert not any("meta" in value for value in collectd.ready().values())
        sim.unlink("leaf02", 7)
        note, = wait_for(lambda: notes(collectd, "link_down"), "a note")
    assert note["annotations"]["peer"] == "spine02"


def test_it_needs_no_block(sim):
    with Collectd(sim, "LoadPlugin ibsweep") as collectd:
        assert "collector/ib_hca-mlx5_1:1/gauge-up" in collectd.sweep()
        assert sim.model.stats.pma[0x12] == 0


@pytest.mark.wire
def test_it_works_in_a_daemon(sim):
    with Collectd(sim, plugin(FABRIC), flags=()) as collectd:
        assert collectd.process.wait(30) == 0
        file = collectd.dir / "pid"
        pid = int(wait_for(lambda: file.exists() and file.read_text(), "pid"))
        try:
            assert f"{host(sim, 'spine02')}/ib_node/gauge-reachable" \
                in collectd.ready()
        finally:
            # It removes its pid file first, and other files as it exits.
            with open(os.pidfd_open(pid), "rb") as daemon:
                os.kill(pid, signal.SIGTERM)
                assert select.select([daemon], [], [], 60)[0], "it runs on"
            assert not file.exists()


def test_ports_in_turn_carry_their_own_interval_and_do_not_expire(sim):
    """The threshold plugin tells when collectd takes a series for missing."""
    config = plugin(FABRIC, "PortInterval 3") + """
        <Plugin threshold>
            <Plugin "ib_port">
                <Type "gauge">
                    Instance "xmit_bps"
                    WarningMin -1
                </Type>
            </Plugin>
        </Plugin>"""
    port = f"{host(sim, 'leaf01')}/ib_port-5/gauge-xmit_utilization_peak"

    def missing():
        return [note for note in collectd.receiver.notifications
                if "has not been updated" in str(note)]

    with Collectd(sim, config, stock=["threshold"]) as collectd:
        collectd.ready()
        sweeps = [collectd.until(lambda sweep: port in sweep)
                  for _ in range(3)]
        assert sweeps[0][port]["interval"] == 3.2
        assert sweeps[0][f"{host(sim, 'leaf01')}/ib_node/gauge-reachable"][
            "interval"] == 0.2
        assert not missing()
        # The check can fail: a port that is cut off has no rate any more.
        sim.unlink("node0006", 1)
        wait_for(missing, "collectd to miss a series", 60)


def test_errors_on_every_port_do_not_overfill_a_sweep(sim):
    config = plugin(FABRIC, "PortInterval 60", "MaxValuesPerSecond 400")
    ends = [(node, port) for node, port, _ in sim.fabric.ends()]
    with Collectd(sim, config, interval=1) as collectd:
        collectd.ready()
        for node, port in ends:
            sim.model.set(node, port, xmit_discards=1)
        seen, sizes = set(), []

        def all_seen(sweep):
            sizes.append(len(sweep))
            seen.update(name for name, value in sweep.items() if name.endswith(
                "derive-xmit_discards") and "/ib_port" in name
                and value["values"] == [1])
            return len(seen) == len(ends)

        collectd.until(all_seen)
        assert len(sizes) > 3 and max(sizes) <= 400
        assert "do not fit" not in collectd.log


def test_turns_that_do_not_fit_name_a_port_interval_that_does(sim):
    def log_with(seconds):
        with Collectd(sim, plugin(FABRIC, f"PortInterval {seconds}",
                                  "MaxValuesPerSecond 400"),
                      interval=1) as collectd:
            collectd.ready()
            return collectd.log

    advice = re.search(r"set PortInterval to (\d+)", log_with(2))
    assert "do not fit" not in log_with(advice[1])


def test_a_sweep_that_cannot_fit_is_paced_and_does_not_delay_the_exit():
    with Sim(fat_tree(64, radix=16)) as sim, Collectd(
            sim, plugin(FABRIC, "MaxValuesPerSecond 100")) as collectd:
        wait_for(lambda: "do not fit" in collectd.log, "the warning")
        wait_for(lambda: len(collectd.receiver.values) > 100, "some values")
        assert collectd.close() < 2
        assert len(collectd.receiver.values) < 256 * 20
        assert collectd.log.count("set Interval to") == 1


@pytest.mark.parametrize("lines, complaint", [
    (["Sorce fabric"], "did you mean Source?"),
    (["Window 500"], "from 1 to 128"),
    (["Window 1 2"], "takes one value"),
    (["Interval 0"], "0.01 to 86400 seconds"),
    (["MetaData 7"], "takes one value: true or false"),
    (["Root 0x0002c90300a1b2c3"], "in double quotes"),
    (['NodeNameMap "names"'], "absolute path"),
    ([FABRIC, 'NodeNameMap "/no/map"'], "/no/map"),
    (["<Instance>", "Window 1", "</Instance>"], "takes one name"),
    (['<Rail "a">', "Window 1", "</Rail>"], "the only block is <Instance>"),
    ([FABRIC] + ['<Instance "a">', "</Instance>"] * 2, 'go by "a"'),
    (['<Instance "a">', "</Instance>", '<Instance "b">', "</Instance>"],
     "reads this host's ports too"),
])
def test_a_bad_configuration_stops_it(lines, complaint):
    with Collectd(None, plugin(*lines)) as collectd:
        assert collectd.process.wait(30) == 1
        assert complaint in collectd.log


def test_a_second_device_warns_unless_an_instance_overrides_it():
    config = plugin('Device "a"', '<Instance "rail">', 'Device "b"',
                    'Device "c"', "Nonsense 1", "</Instance>")
    with Collectd(None, config) as collectd:
        collectd.process.wait(30)
        assert re.findall(r'Device is .* "(.)" replaces "(.)"',
                          collectd.log) == [("c", "b")]


def test_only_details_that_take_turns_announce_a_longer_interval(sim):
    config = plugin(FABRIC, 'Detail "full"', "DetailSweeps 4")
    wanted = {"xmit_bytes": 0.5, "xmit_unicast_packets": 0.5, "rcv_fecn": 2}
    with Collectd(sim, config, interval=0.5) as collectd:
        def intervals():
            found = {v["type_instance"]: v["interval"]
                     for v in list(collectd.receiver.values)
                     if v["type_instance"] in wanted}
            return len(found) == len(wanted) and found
        assert wait_for(intervals, "all three fields") == wanted
