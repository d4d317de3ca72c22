"""--health through the real MAD libraries: both agents and the command."""
import csv
import io
import json

import pytest
from support import Sim
from support.cli import as_json, ibsweep
from support.collectd import Collectd
from support.expect import assert_harmless
from support.findings import finds, give_managers
from support.released import PATIENT
from support.topologies import fat_tree

QUICK = "--ber-window", 0.5, "--health-period", 1, "--interval", 0.1
# A formula, both separators, quotes, an escape sequence and a broken byte.
AWKWARD = b'=a,b;"c\\ \x1b[2J\xff'
CLEANED = '=a,b;"c\\ ?[2J?'


@pytest.fixture
def optics(sim):
    """Transceivers NEAR at leaf01 port 5 and FAR at spine01 port 1."""
    give_managers(sim)
    sim.model.hardware.set_module("leaf01", 5, "transceiver", "NEAR")
    sim.model.hardware.set_module("spine01", 1, "transceiver", "FAR")
    yield sim.model.hardware
    assert_harmless(sim.model)


def command(*args):
    return *args, *QUICK, *PATIENT.split()


def latest(execd, name, **tags):
    def has_it(sweep):
        return sweep.all(name, **tags)
    return execd.until(has_it, name).one(name, **tags)


@pytest.mark.wire
def test_execd_reports_a_cable_and_finds_its_fault(optics, judge):
    optics.set_module_text("leaf01", 5, vendor=AWKWARD)
    optics.set_ber("leaf01", 5, 2e-7)
    execd = judge("--health", "--health-period", 0.5, *PATIENT.split())
    cable = latest(execd, "ib_cable", node="leaf01", port=5)
    assert (cable["vendor"], cable["serial"], cable["tx_power_min_dbm"]) == (
        CLEANED, "NEAR", 1)
    execd.until(lambda sweep: any(
        phy.get("raw_ber") == pytest.approx(2e-7, rel=0.01)
        for phy in sweep.all("ib_phy", node="leaf01", port=5)), "the rate")
    assert latest(execd, "ib_device", node="spine02")["fan_min_rpm"] == 6100

    optics.set_light("spine01", 1, "tx", -10, lane=2)
    finding, = finds(execd, ("optics_out_of_range", "warning", "spine01", 1))
    assert finding["message"].endswith("its transceiver (serial FAR).")


def test_collectd_keeps_each_series_for_a_period(optics, sim):
    optics.set_module_text("leaf01", 5, vendor=AWKWARD)
    seen = {}

    def has_all(sweep):
        seen.update((name.split("/", 1)[1], value)
                    for name, value in sweep.items()
                    if name.startswith("leaf01_"))
        return {"ib_phy-5/gauge-raw_ber", "ib_phy_total-5/derive-raw_errors",
                "ib_device/gauge-temperature_c"} <= seen.keys()

    with Collectd(sim, """
            LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
                Health true
                HealthPeriod 1
                MadTimeout 5
                SweepTimeout 60
            </Plugin>""") as collectd:
        collectd.until(has_all, "the records of leaf01")
    assert seen["ib_phy-5/gauge-raw_ber"]["values"] == [
        pytest.approx(4e-9, rel=0.05)]
    assert seen["ib_cable-5/gauge-serial-NEAR"]["interval"] == 1.2
    assert seen["ib_port-5/gauge-up"]["interval"] == 0.2
    assert "ib_cable-5/gauge-vendor-_a_b__c____2J_" in seen


def test_cables_come_worst_first_in_every_form(optics, sim):
    optics.set_module_text("node0003", 1, serial=AWKWARD)
    optics.set_ber("node0003", 1, 3e-6)
    optics.set_ber("spine02", 3, 4e-5)
    optics.set_light("leaf01", 5, "rx", -3, lane=1)

    cables = as_json(*command("cables"), sim=sim)
    assert len(cables) == 16
    first, second = cables[:2]
    assert (first["node"], first["port"], first["finding"]) == (
        "leaf02", 7, "ber_high")
    assert first["peer_raw_ber"] == pytest.approx(4e-5, rel=0.01)
    assert first["raw_ber"] == pytest.approx(4e-9, rel=0.05)
    assert (second["peer"], second["peer_serial"]) == ("node0003", CLEANED)
    assert "finding" not in second and "rx_power_min_dbm" not in second

    rows = list(csv.DictReader(io.StringIO(
        ibsweep(*command("cables", "--csv"), sim=sim).stdout)))
    assert [row["peer"] for row in rows[:2]] == ["spine02", "node0003"]
    assert rows[1]["peer_serial"] == "'" + CLEANED
    assert rows[0].keys() >= {key for cable in cables for key in cable}

    sim.model.reset_stats()
    table = ibsweep(*command("cables", "--node", "spine01"), sim=sim).stdout
    assert optics.requests("leaf02") and not optics.requests("spine02")
    assert len(table.splitlines()) == 5
    line, = (line for line in table.splitlines() if "NEAR" in line)
    assert line.split()[:8] == ["spine01", "1", "leaf01", "5", "transceiver",
                                "FAR,NEAR", "61", "-3.0"]


def test_check_judges_health_only_when_asked(optics, sim):
    optics.set_ber("leaf02", 2, 5e-5)
    optics.set_light("leaf01", 5, "rx", -9)
    optics.set_heat("spine02", 110)
    assert as_json(*command("check"), sim=sim)["status"] == "ok"
    assert not any(sim.model.stats.registers)

    report = as_json(*command("check", "--health"), sim=sim, status=2)
    assert [(finding["kind"], finding["node"])
            for finding in report["findings"]] == [
        ("device_hot", "spine02"), ("ber_high", "leaf02"),
        ("optics_out_of_range", "leaf01")]
    assert report["health_ports_read"] == 32 and not report["notes"]

    optics.set_register("spine02", "MTMP", "refused")
    note, = as_json(*command("check", "--health"), sim=sim, status=1)["notes"]
    assert "temperature was not read at 1 of 12 devices" in note


def test_check_reads_once_more_where_data_is_damaged(optics, sim):
    optics.set_ber("leaf01", 5, 4e-9, 5e-11, 5e-11)
    finding, = as_json("check", "--health", "--ber-window", 1, "--interval",
                       0.1, *PATIENT.split(), sim=sim, status=2)["findings"]
    assert "a symbol bit error rate of " in finding["message"]
    assert finding["value"] == pytest.approx(5e-11, rel=0.15)


def test_a_key_that_is_lacking_is_named_and_one_that_is_given_works(tmp_path):
    with Sim(fat_tree(2, radix=4)) as sim:
        give_managers(sim)
        lines = []
        for number, node in enumerate(sim.fabric.nodes.values()):
            sim.model.hardware.set_vs_key(node, 0x5ec2e7000 + number)
            lines.append(f"{node.guid + (node.kind != 'switch'):#018x} "
                         f"{0x5ec2e7000 + number:#018x}\n\n")
        (tmp_path / "guid2vskey").write_text("".join(lines))

        done = ibsweep("cables", *QUICK, sim=sim, status=3)
        assert "give --vs-key-file" in done.stderr
        assert sim.model.stats.wrong_vs_keys <= 2 * len(lines)
        done = ibsweep("check", "--health", *QUICK, sim=sim, status=3)
        assert "give --vs-key-file" in done.stdout

        done = ibsweep(*command("cables", "--json", "--debug"),
                       "--vs-key-file", tmp_path / "guid2vskey", sim=sim)
        assert all("serial" in cable and "peer_raw_ber" in cable
                   for cable in json.loads(done.stdout))
        assert "5ec2e7" not in (done.stdout + done.stderr).lower()
