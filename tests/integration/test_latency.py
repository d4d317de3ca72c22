"""Latency in both agents and the dashboard, with a stand-in for the helper.

tests/kernel/test_latency.py runs the real one.
"""
import json
import subprocess

import pytest
from pytest import approx

from support import ROOT, Execd, program, wait_for
from support.cli import as_json
from support.collectd import Collectd, plugin
from support.dashboards import firing
from support.history import BOTH, History, sweep_lines
from support.process import environment
from support.sysfs import Sysfs
from support.viewers import viewers

STAND_IN = {"IBSWEEP_PROBE": str(ROOT / "tests/support/probe_stand_in.py")}
LOSSY = "2001:db8::1"
SOUND = {"fine": 0, "good": 0, "well": 0}


@pytest.fixture
def peers(tmp_path):
    (tmp_path / "peers").write_text("fine\n")
    return tmp_path / "peers"


def test_collectd_gives_each_peer_its_own_identifiers(peers):
    config = plugin(f'LatencyPeers "{peers}"', f'SysfsRoot "{peers.parent}"',
                    "InitGrace 0")
    wanted = {"collector/ib_latency-mlx5_0:1:fine/gauge-rtt_p50_us": 2,
              "collector/ib_latency-mlx5_0:1:dead/gauge-reachable": 0,
              "collector/ib_latency_total-mlx5_0:1:slow/derive-lost": 0}
    parts = [*wanted, "collector/ib_latency-mlx5_0:1:2001_db8__1:",
             "latency_high:slow/gauge-active"]
    with Collectd(None, config, env=STAND_IN) as collectd:
        sweep = collectd.until(lambda sweep: all(
            any(part in name for name in sweep) for part in parts))
    assert {name: sweep[name]["values"][0] for name in wanted} == wanted


@pytest.mark.parametrize("words, complaint", [
    ([], "give either peers or --latency-peers"),
    (["192.0.2"], "is no whole address"),
    (["n[1-65]"], "at most 64 peers"),
    (["--latency-peers", "/none"], "/none"),
    (["192.0.2.1"], "cannot start /none")])
def test_the_command_names_what_is_wrong(words, complaint):
    done = subprocess.run([program("ibsweep"), "latency", *words], text=True,
                          env=environment(IBSWEEP_PROBE="/none"),
                          capture_output=True)
    assert (done.returncode, done.stdout) == (3, "")
    assert complaint in done.stderr


def test_the_command_lists_every_pair():
    def run(*words):
        return subprocess.run(
            [program("ibsweep"), "latency", "--duration", "0.5", "a", *words],
            env=environment(**STAND_IN), text=True, capture_output=True)

    done = run()
    assert done.returncode == 2
    assert "dead from mlx5_0:1: no answer, as nothing answers" in done.stderr
    row, = (line.split() for line in done.stdout.splitlines()
            if "fine" in line)
    assert row[3:8] + row[-1:] == ["0", "2.00", "us", "2.00", "us", "card"]
    assert {item["peer"]: item.get("loss_ratio")
            for item in json.loads(run("--json").stdout)} == {
        **SOUND, "slow": 0, LOSSY: approx(0.2, abs=0.05), "dead": None}


@pytest.mark.parametrize("helper, status, part", [
    (None, "ok", "the helper probes 6 paths"),
    ("echo no provider >&2; exit 1", "critical", "has ended: no provider"),
    (f"echo note 1 1 no address; exec {STAND_IN['IBSWEEP_PROBE']}", "warning",
     "no address")], ids=["sound", "ends", "complains"])
def test_doctor_tries_the_helper(peers, helper, status, part):
    Sysfs(peers.parent).add("mlx5_0")
    script = peers.parent / "helper"
    script.write_text(f"#!/bin/sh\n{helper}\n")
    script.chmod(0o755)
    report = as_json(
        "doctor", "--source", "host", "--sysfs-root", peers.parent,
        "--latency-peers", peers,
        env={"IBSWEEP_PROBE": str(script)} if helper else STAND_IN,
        status=["ok", "warning", "critical"].index(status))
    step = report["checks"][-1]
    assert (step["check"], step["status"]) == ("latency", status)
    assert part in step["message"]


def record(peers):
    """Sweeps, until three peers have an alarm."""
    with Execd(None, *BOTH, "--latency-peers", peers, "--sysfs-root",
               peers.parent, "--init-grace", 0, env=STAND_IN) as execd:
        sweeps = [sweep_lines(execd)]

        def sweep():
            sweeps.append(sweep_lines(execd))
            return sum(line.startswith("ib_event") for lines in sweeps
                       for line in lines) == 3

        wait_for(sweep, "three findings", pause=0.5)
    return sweeps


def check_dashboard(view):
    def rows(title, host=None):
        return view.rows("latency", title, host=host, peer=None)

    def cells(title):
        return {row["peer"]: row["value"] for row in rows(title, "a")
                if row["host"] == "a" and row["value"] is not None}

    def newest(title, name):
        return [row[name] for row in rows(title) if row.get(name)][-1]

    assert len(view.parts("latency")) == 8
    assert [row["value"] for row in rows("$host")] == ["a", "b"]
    assert len(rows("$peer")) == 6
    assert cells("Queueing") == approx({**SOUND, "slow": 400, LOSSY: 0})
    assert cells("Loss") == {**SOUND, "slow": 0, "dead": 1,
                             LOSSY: approx(0.2, abs=0.05)}
    assert len(rows("Findings")) == 6
    assert len({row["message"] for row in rows("marks")}) == 3
    assert newest("Round trip", "median") == approx(402)
    assert newest("Loss over time", "worst") == approx(0.2, abs=0.05)


@pytest.mark.slow
def test_the_dashboard_and_one_alert_for_each_peer(peers):
    history = History()
    span = history.add_sweeps("ab", record(peers))
    with history.stores() as stores:
        for view in viewers(stores, span).values():
            check_dashboard(view)
        fired = firing(stores[0], span[1])
    assert not fired["warning"] and not fired["host-warning"]
    assert sorted((tags["kind"], tags["peer"])
                  for tags in fired["latency"]) == [
        ("latency_high", "slow"), ("peer_unreachable", LOSSY),
        ("peer_unreachable", "dead")]
