"""The state folder, in real agents on a real disk.

    IBSWEEP_KILLS=1000 scripts/test -k kills -s

is the full length.
"""
import contextlib
import functools
import glob
import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import ROOT, Execd, program, wait_for
from support.cli import ibsweep
from support.collectd import Collectd, identifier
from support.findings import events, finds, give_managers, settle, standing
from support.lineproto import parse_line
from support.sysfs import Sysfs

KILLS = int(os.environ.get("IBSWEEP_KILLS", 25))
UPLINK = ("link_down", "critical", "leaf02", 5)
FILE = "fabric-default.state"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "lib/state"


@pytest.fixture
def faulty(sim, state):
    """An uplink has been pulled, and an agent has seen it."""
    give_managers(sim)
    with Execd(sim, "--state-dir", state) as execd:
        settle(execd)
        sim.unlink("leaf02", 5)
        sim.route()
        finding, = finds(execd, UPLINK)
    return finding["since"]


def whole_lines(path):
    """The file's lines, checked as docs/state-format.md says."""
    body, _, checksum = path.read_bytes().rpartition(b"checksum fnv1a=")
    assert body.startswith(b"ibsweep-state 1\nsaved unix_ms=")
    assert int(checksum, 16) == functools.reduce(
        lambda hash, byte: (hash ^ byte) * 0x100000001b3 % 2**64, body,
        0xcbf29ce484222325)
    return body.splitlines()


def of_threads(pid, name):
    texts = []
    for path in glob.glob(f"/proc/{pid}/task/*/{name}"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            texts.append(Path(path).read_text())
    return texts


def send(pid, number):
    """A helper may have ended by itself."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def freeze(pid):
    """Returns it and its children, all stopped wherever they were."""
    send(pid, signal.SIGSTOP)
    wait_for(lambda: all(stat.rpartition(") ")[2][0] in "TZX"
                         for stat in of_threads(pid, "stat")),
             "a stop", pause=0.001)
    return [frozen for child in " ".join(of_threads(pid, "children")).split()
            for frozen in freeze(int(child))] + [pid]


def kill_after(sim, process, seconds):
    time.sleep(seconds)
    assert process.poll() is None
    frozen = freeze(process.pid)
    # ibsim panics if a client dies before its request to attach is served.
    sim.clients(), sim.clients()
    for pid in frozen:
        send(pid, signal.SIGKILL)
    process.wait()


def life_of_execd(sim, state, seconds):
    """Its log, and the events, `since` and totals that it wrote."""
    with open(state.parent / "output", "w+") as output, \
            open(state.parent / "log", "w+") as log:
        kill_after(sim, sim.spawn(
            [program("ibsweep-execd"), "--source", "fabric", "--interval",
             0.01, "--state-dir", state], stdin=subprocess.PIPE,
            stdout=output, stderr=log), seconds)
        output.seek(0), log.seek(0)
        records = [parse_line(line[:-1]) for line in output if line[-1] == "\n"
                   and (not line.startswith("ib_port") or "leaf01," in line)]
        return (log.read(), [r for r in records if r.name == "ib_event"],
                {r["since"] for r in records if r.name == "ib_finding"},
                [r["vl15_dropped"] for r in records if r.name == "ib_port"
                 and (r["node"], r["port"]) == ("leaf01", "3")
                 and "vl15_dropped" in r])


def life_of_collectd(sim, state, seconds):
    with Collectd(sim, f"""
            LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
                StateDir "{state}"
                MaxValuesPerSecond 0
            </Plugin>
            <Chain "PreCache">
                <Rule>
                    <Match "regex">
                        TypeInstance "^(since|count|vl15_dropped)$"
                        Invert true
                    </Match>
                    Target "stop"
                </Rule>
            </Chain>""", interval=0.02, stock=["match_regex"]) as collectd:
        kill_after(sim, collectd.process, seconds)
        values = [(identifier(value), value["values"][0])
                  for value in collectd.receiver.values]
        return (collectd.log, collectd.receiver.notifications
                + [name for name, _ in values if "/ib_event" in name],
                {value for name, value in values if name.endswith("-since")},
                [value for name, value in values if name.startswith("leaf01")
                 and name.endswith("-3/derive-vl15_dropped")])


@pytest.mark.slow
@pytest.mark.parametrize("life", [life_of_execd, life_of_collectd])
def test_it_survives_kills_at_random_moments(sim, state, faulty, life):
    """A counter that rises keeps the agent saving all the time."""
    sim.model.add("leaf01", 3, vl15_dropped=500)
    with Execd(sim, "--state-dir", state) as execd:
        settle(execd)
    sim.model.set("leaf01", 3, vl15_dropped=0)
    sim.model.set_rate("leaf01", 3, vl15_dropped=200)
    draw, totals, saves, torn = random.Random(1), [], set(), 0
    longest = 0.5
    for _ in range(KILLS):
        log, news, since, seen = life(sim, state, draw.uniform(0, longest))
        assert "state" not in log.replace(str(state), "") and not news
        assert since <= {faulty}
        totals += seen
        # However fast this machine is, a third end before their first sweep.
        longest *= 0.9 if seen else 1.25
        saves.add(whole_lines(state / FILE)[1])
        names = {path.name for path in state.iterdir()}
        torn += f"{FILE}.new" in names
        assert names <= {FILE, f"{FILE}.new", f"{FILE}.lock"}
    print(f"{KILLS} kills, {len(saves)} saved states, {torn} within a write")
    assert len(saves) > 1 and totals == sorted(totals)
    sim.model.set_rate("leaf01", 3, vl15_dropped=0)
    with Execd(sim, "--state-dir", state) as execd:
        assert standing(execd.ready()) == [UPLINK]
        assert execd.sweep().port("leaf01", 3)["vl15_dropped"] \
            == 500 + sim.model.total("leaf01", 3, "vl15_dropped")
        assert not events(execd.history, "raised")


def test_a_file_tells_its_source_and_boot(state, faulty):
    boot_id = Path("/proc/sys/kernel/random/boot_id").read_bytes().strip()
    assert whole_lines(state / FILE)[1].endswith(
        b" source=fabric boot_id=" + boot_id)


def test_the_format_page_has_every_record_and_the_counters_in_order():
    page = (ROOT / "docs/state-format.md").read_text()
    records = {line.split()[0].decode()
               for path in (ROOT / "tests/released/state").iterdir()
               for line in whole_lines(path)[1:]}
    assert records and records <= set(re.findall(
        r"`(\w+)`", " ".join(re.findall(r"^\|[^|]*", page, re.M))))
    table = page.partition("| In `end`, `hca` |")[2].partition("\n\n")[0]
    assert re.findall(r"`(\w+)`", table) == re.findall(
        r'ROW\(IBS_[^"]*"\w+",[^"]*"(\w+)"',
        (ROOT / "common/model/counter_table.h").read_text())


def test_collectd_clears_what_ended_while_it_was_stopped(sim, state):
    config = f"""
        LoadPlugin ibsweep
        <Plugin ibsweep>
            Source "fabric"
            StateDir "{state}"
            Hold 0
        </Plugin>"""

    def notifications(collectd):
        wait_for(lambda: collectd.receiver.notifications, "a notification")
        collectd.sweep(), collectd.sweep()
        return [(note["labels"]["alertname"], note["labels"]["severity"])
                for note in collectd.receiver.notifications]

    give_managers(sim)
    with Collectd(sim, config) as collectd:
        collectd.ready()
        sim.unlink("leaf02", 5)
        sim.route()
        assert notifications(collectd) == [
            ("collectd_ib_event_link_down", "FAILURE")]
    sim.relink("leaf02", 5)
    with Collectd(sim, config) as collectd:
        assert notifications(collectd) == [
            ("collectd_ib_event_link_down", "OKAY")]


def test_two_agents_and_the_command_share_a_folder(sim, state, faulty):
    def check(*args):
        done = sim.run(program("ibsweep"), "check", "--json", *args,
                       check=False)
        return done.returncode, [
            (finding["kind"], finding["since"])
            for finding in json.loads(done.stdout)["findings"]]

    with Execd(sim, "--state-dir", state) as first:
        assert standing(first.ready()) == [UPLINK]
        with Execd(sim, "--state-dir", state) as second:
            assert standing(second.ready()) == []
            assert second.stderr.count("another instance is using") == 1
        assert check("--state-dir", state) == (2, [("link_down", faulty)])
        assert check() == (0, [])
    with Execd(sim, "--state-dir", state) as again:
        assert standing(again.ready()) == [UPLINK]
        assert "W!" not in again.stderr


def test_the_command_remembers_from_run_to_run(sim, state):
    def check():
        return sim.run(program("ibsweep"), "check", "--state-dir", state,
                       "--hold", 0, check=False).returncode

    give_managers(sim)
    assert check() == 0
    sim.unlink("leaf02", 5)
    sim.route()
    assert [check(), check()] == [2, 2]
    sim.relink("leaf02", 5)
    assert check() == 0


def notes_of_check(sim, state, *args):
    done = ibsweep("check", "--json", "--interval", 0.05, "--state-dir", state,
                   *args, sim=sim)
    assert not done.stderr
    return [note for note in json.loads(done.stdout).get("notes", [])
            if "Congestion" not in note]


@pytest.mark.parametrize("source", ["fabric", "host", "all"])
def test_check_says_once_that_it_read_no_state(sim, state, tmp_path, source):
    Sysfs(tmp_path / "sys").add("mlx5_0")
    give_managers(sim)
    options = "--source", source, "--sysfs-root", tmp_path / "sys"
    note, = notes_of_check(sim, state, *options)
    assert note.startswith(f"No state was read from {state}, ")
    assert ".state" not in note
    assert notes_of_check(sim, state, *options) == []


def test_check_names_the_files_of_other_fabrics_at_every_run(sim, state):
    give_managers(sim)
    with Execd(sim, "--state-dir", state, "--fabric", "rail0") as execd:
        settle(execd)
    first, = notes_of_check(sim, state)
    second, = notes_of_check(sim, state)
    assert first.startswith("No state was read") and first.endswith(second)
    assert second.endswith("but it has fabric-rail0.state.")
    assert notes_of_check(sim, state, "--fabric", "rail0") == []


@pytest.mark.parametrize("command, stream", [
    (["check"], "stdout"), (["links"], "stderr"),
    (["top", "--count", 2], "stderr")])
def test_each_command_shows_that_note_once(sim, state, command, stream):
    give_managers(sim)
    done = sim.run(program("ibsweep"), *command, "--interval", 0.05,
                   "--state-dir", state)
    assert (done.stdout + done.stderr).count("No state was read") == 1
    assert "No state was read" in getattr(done, stream)


def test_diff_takes_no_remembered_link_for_a_real_one(sim, state, tmp_path):
    def run(*args):
        return sim.run(program("ibsweep"), *args, "--state-dir", state,
                       check=False)

    plan = tmp_path / "plan"
    assert run("topology", "--save", plan).returncode == 0
    sim.unlink("leaf02", 5)
    done = run("diff", plan, "--json")
    assert done.returncode == 1
    assert [row["change"] for row in json.loads(done.stdout)] == [
        "link_removed"]


@pytest.mark.parametrize("more", [(), ("--source", "all"), ("--survey",)])
def test_doctor_writes_nothing(sim, state, more):
    give_managers(sim)
    sim.run(program("ibsweep"), "doctor", "--state-dir", state, *more)
    assert not state.parent.exists()


@pytest.fixture
def disk(state):
    """A small file system, and a way to change how it is mounted."""
    def mount(*args):
        return subprocess.run(["mount", *args, state]).returncode == 0

    state.mkdir(parents=True)
    if not mount("-t", "tmpfs", "-o", "size=128k", "none"):
        pytest.skip("it takes the right to mount a tmpfs")
    yield mount
    subprocess.run(["umount", "--lazy", state], check=True)


@pytest.mark.parametrize("trouble", ["No space left", "Read-only"])
def test_a_bad_disk_stops_nothing(sim, state, disk, faulty, trouble):
    before = whole_lines(state / FILE)
    if trouble == "Read-only":
        assert disk("-o", "remount,ro")
    else:
        with pytest.raises(OSError):
            (state / "filler").write_bytes(bytes(1 << 20))
    sim.model.set_rate("leaf01", 3, vl15_dropped=200)
    with Execd(sim, "--state-dir", state) as execd:
        finds(execd, UPLINK)
        execd.until(lambda _: trouble in execd.stderr, "the message")
        assert whole_lines(state / FILE) == before
        assert disk("-o", "remount,rw,size=1m")
        execd.until(lambda _: "saved again" in execd.stderr, "a save")
        assert execd.stderr.count("W!") == 1
        assert not events(execd.history, "raised")
