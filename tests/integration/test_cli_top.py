"""top: its options in a pipe, and its screen and keys on a terminal."""
import json
import os
import random
import re
import signal
import subprocess
import termios
from pathlib import Path

import pytest

from support import Sim, fat_tree, program, wait_for
from support.cli import as_json, ibsweep
from support.findings import give_managers
from support.terminal import ENTER, LEAVE
from support.topologies import planar_tree

HDR_BPS = 200e9
ONCE = "top", "--interval", 0.2, "--count", 1
DOWN, PAGE_DOWN, HOME, END = "\033[B", "\033[6~", "\033OH", "\033[F"
PORTS = 32


@pytest.fixture
def busy(sim):
    give_managers(sim)
    sim.model.set_traffic("leaf01", 5, 0.1 * HDR_BPS)
    sim.model.set_traffic("leaf02", 7, 0.8 * HDR_BPS)
    sim.model.set("node0003", 1, symbol_errors=7)
    sim.model.degrade("node0006", 1, width=1)
    return sim


def places(ports):
    return [(port["node"], port["port"]) for port in ports]


def rows(lines):
    """The node and port of each row of ports."""
    return re.findall(r"(?m)^((?:leaf|spine|node)\d+) +(\d+) ",
                      "\n".join(lines))


def load_of(lines, node, port):
    found = re.search(rf"(?m)^{node} +{port} .*? (\d+)%", "\n".join(lines))
    return found and int(found[1])


def readings(sim):
    return sim.model.stats.pma[0x1d]


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0]


def test_findings_are_those_of_check_unless_muted(busy):
    def kinds(view):
        return [(one["kind"], one["message"]) for one in view["findings"]]

    verdict = as_json("check", "--interval", 0.05, sim=busy, status=1)
    assert kinds(as_json(*ONCE, sim=busy)) == kinds(verdict) != []
    assert re.search(r"Findings: 1 of 1\nwarning +link_degraded +leaf02:2 +"
                     r"node0006:1 +The link .* reseat",
                     ibsweep(*ONCE, sim=busy).stdout)
    text = ibsweep(*ONCE, "--mute", "link_degraded", sim=busy).stdout
    assert "0 warnings, 1 muted\n\nFindings: none seen" in text


@pytest.mark.parametrize("order, first", [
    ("load", [("leaf02", 7), ("leaf01", 5)]),
    ("in", [("spine02", 3), ("spine01", 1)]),
    ("errors", [("node0003", 1)]),
    ("name", [("leaf01", port) for port in range(1, 9)] + [("leaf02", 1)])])
def test_any_limit_gives_the_start_of_the_whole_order(busy, order, first):
    def listed(limit):
        return places(as_json(*ONCE, "--sort", order, "--limit", limit,
                              sim=busy)["ports"])

    whole = listed(1000)
    assert whole[:len(first)] == first and len(set(whole)) == PORTS
    assert listed(1) == whole[:1] and listed(5) == whole[:5]


def test_a_filter_takes_whole_names_before_parts(busy):
    for node, name in [("node0001", "gpu1 mlx5_0"), ("node0002", "gpu10 a"),
                       ("node0005", "gpu1.example mlx5_1"),
                       ("leaf02", "MF0;Edge:MQM8700/U1")]:
        busy.model.set_description(node, name)

    def view(pattern):
        found = as_json(*ONCE, "--sort", "name", "--limit", 99, "--node",
                        pattern, sim=busy)
        return ({port["node"] for port in found["ports"]
                 if port["node_type"] == "hca"}, len(found["ports"]),
                len(found["findings"]))

    host = {"gpu1 mlx5_0", "gpu1.example mlx5_1"}
    assert view("GPU1") == (host, 4, 0)
    assert view("pu1") == view("gpu*") == (host | {"gpu10 a"}, 6, 0)
    assert view("node[0006-0007]") == ({"node0006", "node0007"}, 4, 1)
    assert view(hex(busy.fabric["node0006"].guid)) == ({"node0006"}, 2, 1)
    assert view("edge")[1:] == (16, 1)
    assert 'no node matches "gpu2"' in ibsweep(
        *ONCE, "--node", "gpu2", sim=busy, status=3).stderr


def test_a_finding_of_no_node_passes_every_filter(sim):
    assert [one["kind"] for one in json.loads(ibsweep(
        "top", "--interval", 0.05, "--count", 4, "--json", "--node", "leaf01",
        sim=sim).stdout.splitlines()[-1])["findings"]] == ["sm_missing"]


def test_one_chip_stands_for_its_chassis():
    fabric = planar_tree(2)
    with Sim(fabric) as sim:
        ports = as_json(*ONCE, "--sort", "name", "--limit", 999, "--node",
                        hex(fabric["leaf02-3"].guid), sim=sim)["ports"]
    assert {port["node"][-2:] for port in ports if ";leaf02" in port["node"]
            } == {"U1", "U2", "U3", "U4"}
    assert not any("leaf01" in port["node"] for port in ports)


def test_ports_have_their_labels():
    with Sim(fat_tree(40, radix=64, speed="NDR")) as sim:
        sim.model.set_traffic("leaf01", 24, 1e11)
        sim.model.degrade("leaf01", 3, width=1)
        text = ibsweep(*ONCE, sim=sim).stdout
    assert re.search(r"\nleaf01 +24 \(1/12/2\) +node0024 +1 ", text)
    assert "link_degraded  leaf01:3 (1/2/1)" in text


def test_keys_sort_filter_and_scroll_without_a_sweep(busy, terminal):
    top = terminal("top", "--interval", "1h")
    lines = top.shows("link_degraded", "Busiest: measuring", "f findings")
    assert lines[-1] == (
        "q quit  p pause  s sort (overview)  / node  f findings")
    before = readings(busy)
    assert rows(top.shows("sort (name)", keys="S"))[0] == ("leaf01", "1")
    assert rows(top.shows("2 to ", keys=DOWN))[0] == ("leaf01", "2")
    assert rows(top.shows("32 of 32", keys=END + PAGE_DOWN))[-1] == (
        "spine02", "4")
    assert rows(top.shows("name: 17 of", keys=HOME))[0] == ("leaf01", "1")
    top.shows("No node matches node0003q", keys="/node0003q")
    assert rows(top.shows("Only node0003 ", "Findings: none", "q quit",
                          keys="\x7f\r")) == [("leaf01", "3"),
                                              ("node0003", "1")]
    top.shows("Only spine", "Node: spine_", keys="/\u00e9\x7fx\x15spine")
    top.shows("Only node0003 ", "q quit", keys="\033")
    top.shows("of 32", keys="\033")
    top.shows("seen since", "does not help.", "f ports", keys="f")
    # F2 ends in Q, and is no q.
    assert rows(top.shows("sort (errors)", keys="\033OQfS"))[0] == (
        "node0003", "1")
    assert readings(busy) == before
    assert top.end(b"q") == 0 and top.text().endswith(LEAVE)


def test_keys_are_answered_within_a_sweep(busy, terminal):
    top = terminal("top", "--interval", 0.05, "--sweep-timeout", 3600,
                   "--mad-timeout", 10, "--mad-retries", 7)
    top.shows("Busiest: 2 of 2")
    busy.model.silence("leaf02")
    asked = busy.model.requests("leaf02")
    wait_for(lambda: busy.model.requests("leaf02") != asked, "a lost request")
    heading = top.shows("sort (load)", keys="s")[0]
    assert top.shows("sort (in)", keys="s")[0] == heading
    assert f"{PORTS} ports" in heading and "missed" not in heading
    top.press("q")
    wait_for(top.is_restored, "the terminal")
    top.process.kill()


def test_a_pause_holds_the_picture_and_not_the_sweeps(busy, terminal):
    top = terminal("top", "--interval", 0.3)
    top.shows("Busiest: 2 of 2")
    held = top.shows("PAUSED", "p go on", keys="p")
    busy.model.set_traffic("leaf02", 7, 0.3 * HDR_BPS)
    before = readings(busy)
    wait_for(lambda: readings(busy) >= before + 4 * PORTS, "three sweeps")
    assert top.lines() == held
    assert load_of(top.shows("sort (load)", keys="s"), "leaf02", 7) == load_of(
        held, "leaf02", 7) > 55
    top.press("p")
    wait_for(lambda: 28 <= (load_of(top.lines(), "leaf02", 7) or 0) <= 32,
             "the present rate")
    assert top.end(b"q") == 0


def test_every_view_fits_every_window(sim, terminal):
    sim.model.set_description("leaf01", "\033]0;title\a" + "x" * 50)
    sim.model.set_description("leaf02", "\u6f22" * 20)
    for node, port, _ in sim.fabric.ends():
        sim.model.set_traffic(node, port, 1e11)
        sim.model.set_rate(node, port, symbol_errors=30, rcv_errors=50)
    top = terminal("top", "--interval", 0.05)
    top.shows("link_errors", "Most errors: ")
    top.shows("PAUSED", keys="p")
    for keys in "", "s", "sss", "f", "/xxx\r":
        top.press(keys)
        for height, width in [(50, 200), (24, 80), (15, 45), (8, 30), (3, 12),
                              (1, 9), (30, 60)]:
            top.resize(height, width)
            wait_for(lambda: re.search(rf"\033\[{height}H.*q[^\n]*$",
                                       top.text()), "a view of this size")
            lines = top.shows()
            assert lines[-1].startswith("q ")
            assert height == 1 or lines[0].startswith("PAUSED")
            view = re.sub(r"\033\[[\d;]*m", "", top.text().rsplit(
                "\033[H\033[J", 1)[1]).replace("\u6f22", "ww")
            assert max(map(len, re.split(r"\n|\033\[\d+H", view))) <= width
            assert width < 200 or "x" * 50 in view
    assert top.end(b"q") == 0 and "\033]" not in top.text()


def test_any_typing_leaves_top_running_and_its_screen_text(busy, terminal):
    keys = [*(key.encode() for key in [DOWN, PAGE_DOWN, HOME, END, "\u202e"]),
            *(bytes([byte]) for byte in b"//sSfp jk\r\x7f\x15[]-,*\\0129n"),
            b"\xff", b"\xc2\x9b", b"\xe6", b"\a", b"[1-9999]"]
    draw = random.Random(1)
    top = terminal("top", "--interval", 0.02)
    top.shows("q quit")
    for _ in range(150):
        seen = len(top.text())
        os.write(top.master, b"".join(draw.choices(keys, k=4)))
        wait_for(lambda: len(top.text()) > seen, "a new view")
    top.shows("Node: ", "yyyz_", keys="\r/" + "y" * 500 + "z")
    assert top.end(b"\rq") == 0
    assert re.sub(r"\033\[[?\d;]*[a-zA-Z]|\r\n", "",
                  top.seen.decode()).isprintable()


@pytest.mark.parametrize("number", [
    signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1,
    signal.SIGALRM])
def test_a_signal_ends_top_and_restores_the_terminal(terminal, number):
    top = terminal("top", "--interval", "1h")
    top.shows("q quit")
    assert not termios.tcgetattr(top.slave)[3] & termios.ECHO
    if number != signal.SIGINT:
        top.process.send_signal(number)
    assert top.end(b"\x03" if number == signal.SIGINT else b"") == -number


def test_without_keys_it_says_so_and_goes_on(busy, terminal):
    top = terminal("top", "--interval", 0.05, stdin=subprocess.DEVNULL)
    top.shows("Busiest: 2 of 2", "Ctrl-C quits")
    assert top.end(b"\x03") == -signal.SIGINT


def test_job_control_leaves_the_terminal_to_the_shell(busy, terminal):
    """Each `read` holds the shell while the test looks."""
    shell = terminal(shell=["/bin/bash", "-c", f"""set -m
        {program("ibsweep")} top --interval 0.1 &
        echo "pid $!."; read; fg; echo stopped; read
        bg; echo behind; read; fg"""])

    def is_stopped_after(word):
        wait_for(lambda: word in shell.text() and state_of(pid) == "T", word)
        return shell.is_restored()

    pid = int(wait_for(lambda: re.search(r"pid (\d+)\.", shell.text()),
                       "the job")[1])
    try:
        assert is_stopped_after("pid") and ENTER not in shell.text()
        shell.shows("Busiest: 2 of 2", keys="\n")
        shell.press("\x1a")
        assert is_stopped_after("stopped")
        shell.press("\n")
        assert is_stopped_after("behind")
        gap_ends = os.times().elapsed + 2
        wait_for(lambda: os.times().elapsed > gap_ends, "a gap")
        start = len(shell.text())
        shell.press("\n")
        first = wait_for(lambda: re.search(
            r"(?s)means over \d+ s.*?q quit",
            re.sub(r"\033\[[\d;]*m", "", shell.text()[start:])), "the mean")
        assert 75 <= load_of([first[0]], "leaf02", 7) <= 85
        assert shell.end(b"q") == 0
    finally:
        if shell.process.poll() is None:
            os.kill(pid, signal.SIGKILL)


def test_after_sigstop_it_takes_the_keys_again(terminal):
    top = terminal("top", "--interval", "1h")
    top.shows("q quit")
    top.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: state_of(top.process.pid) == "T", "the stop")
    termios.tcsetattr(top.slave, termios.TCSANOW, top.modes)  # as a shell does
    top.process.send_signal(signal.SIGCONT)
    wait_for(lambda: top.text().count(ENTER) == 2, "the screen again")
    assert top.end(b"q") == 0


def test_a_sweep_that_was_stopped_halfway_gives_no_rate(sim):
    sim.model.set_delays(latency_us=30000)
    top = sim.spawn([program("ibsweep"), "top", "--interval", 0.01, "--count",
                     1, "--json", "--sweep-timeout", 60],
                    stdout=subprocess.PIPE)
    wait_for(lambda: readings(sim), "the first sweep")
    top.send_signal(signal.SIGSTOP)
    top.send_signal(signal.SIGCONT)
    assert len(top.communicate(timeout=120)[0].splitlines()) == 1
    assert readings(sim) >= 3 * PORTS
