"""A state folder that root and the agent's user both use."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import program
from support.sysfs import Sysfs

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0, reason="it takes root to run as two users")

ROOT, AGENT = 0, 65534
FOLDER = "var/lib/ibsweep"
LOCK = f"{FOLDER}/host.state.lock"
EXECD = "ibsweep-execd", "--once"
CHECK = "ibsweep", "check", "--interval", "0.01"
DOCTOR = "ibsweep", "doctor", "--json"


@pytest.fixture
def top():
    """Unlike tmp_path, any user may enter it. Its var is the agent's."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        Sysfs(top / "sys").add("mlx5_0")
        for name in EXECD[0], CHECK[0]:
            shutil.copy(program(name), top)
        (top / "var").mkdir()
        os.chown(top / "var", AGENT, AGENT)
        for path in top, *top.rglob("*"):
            path.chmod(0o755)
        yield top


def run(top, user, name, *args):
    return subprocess.run(
        [top / name, *args, "--source", "host", "--sysfs-root", "sys",
         "--state-dir", FOLDER], cwd=top, user=user, group=user,
        extra_groups=[], umask=0o022, capture_output=True, text=True,
        timeout=60)


def warning_of_agent(top):
    line, = [line for line in run(top, AGENT, *EXECD).stderr.splitlines()
             if "W!" in line]
    return line


@pytest.mark.parametrize("command", [CHECK, EXECD])
def test_a_run_as_root_leaves_the_state_to_the_agent(top, command):
    assert run(top, ROOT, *command).returncode == 0
    made = list((top / "var").rglob("*"))
    assert len(made) == 4
    assert {(path.stat().st_uid, path.stat().st_gid) for path in made} == {
        (AGENT, AGENT)}
    assert "W!" not in run(top, AGENT, *EXECD).stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("name", ["host.state.lock", "host.state.new"])
def test_root_gives_away_nothing_that_a_link_leads_to(top, link, name):
    run(top, AGENT, *EXECD)
    (top / LOCK).unlink()
    other = top / "other"
    other.write_text("root's")
    link(other, top / FOLDER / name)
    assert run(top, ROOT, *EXECD).returncode == 0
    assert (other.stat().st_uid, other.read_text()) == (ROOT, "root's")


def roots_lock(top):
    os.chown(top / LOCK, ROOT, ROOT)
    return f"may not write to {LOCK}, which belongs to user 0", "chown"


def roots_folder(top):
    os.chown(top / FOLDER, ROOT, ROOT)
    return f"may not write to {FOLDER}, which belongs to user 0", "chown"


def roots_parent(top):
    shutil.rmtree(top / FOLDER)
    os.chown(top / "var/lib", ROOT, ROOT)
    return "may not write to var/lib, which belongs to user 0", "install -d"


def folder_without_write_mode(top):
    (top / FOLDER).chmod(0o555)
    return f"may not write to its own {FOLDER}:", "chmod"


def link_for_lock(top):
    (top / LOCK).unlink()
    (top / LOCK).symlink_to("host.state")
    return f"{LOCK} is no plain file", "delete it"


def link_to_nowhere(top):
    shutil.rmtree(top / FOLDER)
    (top / FOLDER).symlink_to("nowhere")
    return f"{FOLDER} is a link", "correct or delete it"


OBSTACLES = [roots_lock, roots_folder, roots_parent, folder_without_write_mode,
             link_for_lock, link_to_nowhere]


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_the_agent_names_what_is_in_its_way_and_the_fix(top, obstacle):
    run(top, AGENT, *EXECD)
    cause, fix = obstacle(top)
    warning = warning_of_agent(top)
    assert cause in warning and fix in warning


def state_step(top):
    done = run(top, AGENT, *DOCTOR)
    step, = [step for step in json.loads(done.stdout)["checks"]
             if step["check"] == "state"]
    return done.returncode, step["message"]


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_doctor_names_them_too(top, obstacle):
    assert state_step(top) == (0, f"this user may make {FOLDER}")
    run(top, AGENT, *EXECD)
    assert state_step(top) == (0, f"this user may use {FOLDER}")
    cause, fix = obstacle(top)
    status, message = state_step(top)
    assert status == 1 and cause in message and fix in message


@pytest.mark.parametrize("closed", [FOLDER, "var/lib"])
def test_a_closed_folder_is_named_and_not_a_file_in_it(top, closed):
    run(top, AGENT, *EXECD)
    os.chown(top / closed, ROOT, ROOT)
    (top / closed).chmod(0o700)
    for said in run(top, AGENT, *CHECK).stderr, warning_of_agent(top):
        assert f"may not enter {closed}, which belongs to user 0" in said
        assert ".state" not in said and "kept as" not in said


@pytest.mark.parametrize("owner", [AGENT, ROOT])
@pytest.mark.parametrize("command", [CHECK, EXECD])
def test_a_damaged_file_is_said_to_be_kept_only_if_it_is(top, command, owner):
    run(top, AGENT, *command)
    file, = (top / FOLDER).glob("*.state")
    file.write_text("junk")
    os.chown(top / FOLDER, owner, owner)
    said = run(top, AGENT, *command).stderr
    aside = [path.name for path in (top / FOLDER).glob("*.damaged-*")]
    assert "does not begin like a state file" in said
    assert re.findall(r"kept as (\S+)", said) == aside
    assert len(aside) == (owner == AGENT)
