"""ibsweep-execd keeps Telegraf's contract: triggers, output, log, leaving."""
import array
import fcntl
import os
import signal
import subprocess
import termios
import time

import pytest

from support import (Execd, Sim, environment, fat_tree, parse_lines, program,
                     wait_for)
from support.process import LineReader, stop

PIPE = subprocess.PIPE


@pytest.fixture
def command(tmp_path):
    return [program("ibsweep-execd"), "--sysfs-root", tmp_path]


def run(command, **more):
    return subprocess.run(command, env=environment(), capture_output=True,
                          text=True, timeout=60, **more)


def seconds_to_leave(process, how):
    start = time.monotonic()
    process.terminate() if how == "SIGTERM" else process.stdin.close()
    assert process.wait(30) == 0
    return time.monotonic() - start


@pytest.mark.parametrize("name", ["SIGHUP", "SIGUSR1", "SIGUSR2"])
def test_a_signal_is_a_trigger(sim, name):
    with Execd(sim) as execd:
        execd.ready()
        execd.process.send_signal(getattr(signal, name))
        assert execd.read().collector["ports_read"] == 32


@pytest.mark.parametrize("text, sweeps", [
    ("", 0), ("no newline", 0), ("\n", 1), ("\r\n", 1), ("\n" * 1000, 1)])
def test_triggers_before_end_of_input_are_answered_once(command, text, sweeps):
    done = run(command, input=text)
    assert done.returncode == 0
    assert [r.name for r in parse_lines(done.stdout)] \
        == ["ib_collector"] * sweeps


@pytest.mark.parametrize("redirect", ["</dev/null", "<&-"])
def test_interval_runs_as_a_service(command, redirect):
    process = subprocess.Popen(
        ["sh", "-c", f'exec "$@" --interval 50ms {redirect}', "sh", *command],
        env=environment(), stdout=PIPE)
    try:
        lines = LineReader(process.stdout)
        times = [int(lines.read(30).split()[-1]) for _ in range(21)]
        assert times[-1] - times[0] > 0.9e9
        assert seconds_to_leave(process, "SIGTERM") < 1
    finally:
        stop(process)
        process.stdout.close()


def test_interval_ends_with_its_pipe(command):
    with Execd(None, *command[1:], "--interval=1h") as execd:
        execd.read()
        assert seconds_to_leave(execd.process, "EOF") < 1


@pytest.mark.parametrize("how", ["EOF", "SIGTERM"])
def test_it_leaves_a_stalled_reader_whole_lines(how):
    with Sim(fat_tree(64, radix=16)) as sim, \
            Execd(sim, "--interval", "0.01") as execd:
        sizes = []

        def stalled():
            unread = array.array("i", [0])
            fcntl.ioctl(execd.process.stdout, termios.FIONREAD, unread)
            sizes.append(unread[0])
            return len(sizes) > 10 and sizes[-10] == sizes[-1] > 500000

        wait_for(stalled, "the pipe to fill")
        assert seconds_to_leave(execd.process, how) < 1
        assert len(parse_lines(execd.process.stdout.readall())) > 500


@pytest.mark.parametrize("how", ["EOF", "SIGTERM"])
@pytest.mark.wire
def test_it_leaves_in_the_middle_of_a_slow_sweep(sim, how):
    with Execd(sim, "--window", 1, "--sweep-timeout", 60) as execd:
        execd.ready()
        sim.model.set_delays(service_us=100000)
        before = sim.model.requests("leaf01")
        execd.process.stdin.write(b"\n")
        wait_for(lambda: sim.model.requests("leaf01") > before, "the sweep")
        assert seconds_to_leave(execd.process, how) < 1


def test_it_leaves_when_its_reader_has_gone(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*command, "--interval", "1"], env=environment(),
                          stdin=subprocess.DEVNULL, stdout=writing, timeout=60)
    os.close(writing)
    assert done.returncode == 1


def test_a_full_disk_is_an_error(command):
    done = run(["sh", "-c", '"$@" --once >/dev/full', "sh", *command])
    assert done.returncode == 1
    assert "E! cannot write to standard output: No space" in done.stderr


@pytest.mark.wire
def test_library_chatter_stays_off_stdout(sim):
    done = sim.run(program("ibsweep-execd"), "--once", "--source", "fabric",
                   env={"LIBIBMAD_DEBUG_LEVEL": 2})
    assert parse_lines(done.stdout)[-1]["ports_read"] == 32


@pytest.mark.wire
def test_once_fails_with_a_source_and_prints_the_other(sim):
    sim.local.deny()
    done = sim.run(program("ibsweep-execd"), "--once", "--source", "all",
                   check=False)
    assert done.returncode == 1
    assert done.stderr.count("E! ") == 1
    assert "ib_hca" in {record.name for record in parse_lines(done.stdout)}


@pytest.mark.parametrize("args, complaint", [
    (["--sorce", "host"], "did you mean --source?"),
    (["--window", "0"], "from 1 to 128"),
    (["--interval"], "0.01 to 86400 seconds"),
    (["--interval=0"], "0.01 to 86400 seconds"),
    (["--once", "--interval", "1"], "not both"),
    (["--source=fabric", "--node-name-map", "/no/map"], "/no/map"),
])
def test_a_bad_command_line_stops_it(command, args, complaint):
    done = run(command + args, input="\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("E! ") and complaint in done.stderr


def test_help_and_version(command):
    assert "--node-name-map FILE" in run([*command, "--help"]).stdout
    assert run([*command, "--version"]).stdout.startswith("ibsweep-execd 0.")
