"""The command on a pseudo-terminal: colour, progress and Ctrl-C."""
import os
import re
import signal
import subprocess

import pytest

from support import program, wait_for


@pytest.mark.parametrize("env, coloured", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_terminals_that_want_it(sim, terminal, env, coloured):
    sim.model.degrade("node0002", 1, width=1)
    check = terminal("check", "--interval", 0.05, **env)
    assert check.end() == 1
    assert ("\033[33mWARNING\033[0m: " in check.text()) == coloured
    assert ("\033" in check.text()) == coloured


def test_ctrl_c_between_sweeps_gives_no_verdict(sim, terminal):
    check = terminal("check", "--interval", "1h")
    wait_for(lambda: sim.model.stats.pma[0x1d] >= 32, "the first sweep")
    assert check.end(b"\x03") == -signal.SIGINT
    assert check.text() in ("", "^C")


@pytest.mark.parametrize("command", ["check", "topology", "doctor"])
def test_a_long_discovery_shows_progress_and_ctrl_c_ends_it(
        terminal, tmp_path, command):
    helper = tmp_path / "helper"
    helper.write_text(f"#!/bin/sh\necho $$ >{tmp_path}/pid\nexec sleep 600\n")
    helper.chmod(0o755)
    slow = terminal(command, IBSWEEP_DISCOVER=helper)
    wait_for(lambda: "\ribsweep: discovering the fabric, " in slow.text()
             and (tmp_path / "pid").exists(), "progress")
    assert slow.end(b"\x03") == -signal.SIGINT
    assert re.search(r"\r +\r$", slow.text())
    assert not os.path.exists(f"/proc/{int((tmp_path / 'pid').read_text())}")


def test_top_ends_when_its_reader_does(sim):
    top = sim.spawn([program("ibsweep"), "top", "--interval", 0.05],
                    stdout=subprocess.PIPE)
    assert b"32 ports" in top.stdout.readline()
    top.stdout.close()
    assert top.wait(60) == -signal.SIGPIPE


def test_cables_shows_a_bar_and_wipes_it(terminal):
    cables = terminal("cables", "--ber-window", "2.5", "--interval", "0.2")
    assert cables.end() == 0
    bars, table = cables.text().rsplit("\r", 1)
    assert re.search(r"reading cables and sensors, \d+ s \[#+ +\] \d\d%", bars)
    assert not bars.rsplit("\r", 1)[1].strip()
    assert len(table.splitlines()) == 1 + 16
