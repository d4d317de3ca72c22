"""The command on a pseudo-terminal: colour, top's screen, and Ctrl-C."""
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

import pytest

from support import program, wait_for
from support.findings import give_managers

CLEAR, ENTER, LEAVE = "\033[H\033[J", "\033[?1049h", "\033[?25h\033[?1049l"


class Terminal:
    """ibsweep, with a terminal of 24 by 80 as its controlling one."""

    def __init__(self, sim, *args, **env):
        self.master, self.slave = pty.openpty()
        self.seen = b""
        self.resize(24, 80)
        self.modes = termios.tcgetattr(self.slave)

        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.process = sim.spawn(
            [program("ibsweep"), *args],
            env={"TERM": "xterm", "NO_COLOR": "", **env}, stdin=self.slave,
            stdout=self.slave, stderr=self.slave, start_new_session=True,
            preexec_fn=take_terminal)

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ,
                    struct.pack("4H", rows, columns, 0, 0))

    def text(self):
        while select.select([self.master], [], [], 0)[0]:
            self.seen += os.read(self.master, 1 << 16)
        return self.seen.decode().replace("\r\n", "\n")

    def screen(self):
        """The lines of the last view that is whole, without colour."""
        views = self.text().split(CLEAR)[1:-1] or [""]
        return re.sub(r"\033\[[\d;]*m", "", views[-1]).splitlines()

    def end(self, keys=b""):
        """The exit status. The terminal must be as it was found."""
        os.write(self.master, keys)
        wait_for(lambda: (self.text(), self.process.poll())[1] is not None,
                 "ibsweep to end")
        assert termios.tcgetattr(self.slave) == self.modes
        return self.process.returncode


@pytest.fixture
def terminal(sim):
    opened = []

    def start(*args, **env):
        opened.append(Terminal(sim, *args, **env))
        return opened[-1]

    give_managers(sim)
    yield start
    for one in opened:
        os.close(one.master)
        os.close(one.slave)


@pytest.mark.parametrize("env, coloured", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_terminals_that_want_it(sim, terminal, env, coloured):
    sim.model.degrade("node0002", 1, width=1)
    check = terminal("check", "--interval", 0.05, **env)
    assert check.end() == 1
    assert ("\033[33mWARNING\033[0m: " in check.text()) == coloured
    assert ("\033" in check.text()) == coloured


def test_top_fits_the_window_as_it_changes_and_q_ends_it(sim, terminal):
    sim.model.set_description("leaf01", "\033]0;title\a" + "x" * 50)
    for node, port, _ in sim.fabric.ends():
        sim.model.set_traffic(node, port, 1e11)
        sim.model.set(node, port, symbol_errors=3, rcv_errors=5)
    top = terminal("top", "--interval", 0.05)
    lines = wait_for(top.screen, "a view")
    assert not termios.tcgetattr(top.slave)[3] & termios.ECHO
    assert 20 < len(lines) < 24 and max(map(len, lines)) <= 80
    top.resize(50, 200)
    wait_for(lambda: 46 < len(top.screen()) < 50
             and "x" * 50 in "".join(top.screen()), "a larger view")
    top.resize(15, 45)
    wait_for(lambda: 0 < len(top.screen()) < 15
             and max(map(len, top.screen())) <= 45, "whole columns only")
    assert top.end(b"q") == 0
    assert top.text().endswith(LEAVE) and "\033]" not in top.text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_top_and_restores_the_terminal(terminal, number):
    top = terminal("top", "--interval", "1h")
    wait_for(lambda: ENTER in top.text(), "the screen")
    if number == signal.SIGTERM:
        top.process.terminate()
    assert top.end(b"\x03" if number == signal.SIGINT else b"") == -number
    assert LEAVE in top.text()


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
