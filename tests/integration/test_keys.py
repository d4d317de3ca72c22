"""M_Keys per port over libibumad, and that no key is ever shown.

The logic is in ../logic/test_keys.c.
"""
import re

import pytest

from support import program
from support.cli import ibsweep
from support.expect import assert_whole_fabric

pytestmark = pytest.mark.wire

SECRET = 0x5ec2e7c0ffee0000  # and a number in the last four digits
LINE = f"0x0002c90300000010 {SECRET:#x}\n"
COMMANDS = ["doctor --debug", "doctor --json", "doctor --survey",
            "links --debug"]
BAD_FILES = {
    "two keys for a port": LINE + LINE.replace("0000\n", "0001\n"),
    "both forms": f"{LINE}{SECRET:#x}\n",
    "a third number": LINE.replace("\n", f" {SECRET:#x}\n"),
    "a stray line": f"{LINE}key: {SECRET:#x}\n",
    "cut short": LINE + LINE[:-3],
    "decimal": f"{SECRET // 1000}\n",
    "a long line": f"{SECRET:#x} " * 1000,
}


def assert_no_key(shown):
    """In hexadecimal, in decimal, or as bytes in either order."""
    shown = shown if isinstance(shown, bytes) else shown.encode()
    head = SECRET >> 16
    for text in f"{head:x}", str(SECRET)[:12]:
        assert text.encode() not in shown.lower()
    for order in "big", "little":
        assert head.to_bytes(6, order) not in shown


@pytest.fixture
def guid2mkey(sim):
    """The file that OpenSM wrote, with another key for each port.

    ibsim keeps no keys, so OpenSM wrote zeros. Its own neighbors are beside
    the file, and every port insists on its key.
    """
    path, = sim.dir.glob("opensm-*/guid2mkey")
    keys = {}
    for node, port, _ in sim.fabric.ends():
        guid = node.guid + (node.kind != "switch") * port
        key = keys.setdefault(guid, SECRET + len(keys))
        sim.model.set_port_m_key(node, port, key)
    text, count = re.subn(
        r"(?m)^(\w+) \w+$",
        lambda line: f"{line[1]} {keys[int(line[1], 16)]:#x}",
        path.read_text())
    assert count == len(keys)
    path.write_text(text)
    return path


def test_a_fabric_with_a_key_per_port_is_found_whole(sim, watch, request):
    unprotected = ibsweep("topology", "--json", sim=sim).stdout
    key = "--mkey-file", request.getfixturevalue("guid2mkey")
    assert ibsweep("topology", "--json", *key, sim=sim).stdout == unprotected
    execd = watch(*key, "--detail", "full")
    assert_whole_fabric(execd.ready(), sim.fabric)
    sim.unlink("leaf02", 2)
    assert execd.sweep().port("leaf02", 2)["up"] == 0


def test_equal_keys_need_no_neighbors(sim, watch):
    path, = sim.dir.glob("opensm-*/guid2mkey")
    path.write_text(re.sub(r" \w+", f" {SECRET:#x}", path.read_text()))
    path.with_name("neighbors").unlink()
    sim.model.set_m_key(SECRET)
    assert_whole_fabric(watch("--mkey-file", path).ready(), sim.fabric)


def test_a_host_that_the_neighbors_lack_is_named_and_spared(sim, guid2mkey):
    neighbors = guid2mkey.with_name("neighbors")
    leaf = f"{sim.fabric['leaf02'].guid:#018x}"
    neighbors.write_text(re.sub(f"(?m)^{leaf}:2 .*", "",
                                neighbors.read_text()))
    done = ibsweep("topology", "--mkey-file", guid2mkey, sim=sim)
    assert f"cabled to 1 port, first {leaf} port 2" in done.stderr
    # Its sweep sees the link, and begins a second discovery.
    assert 3 <= sim.model.stats.misaddressed <= 6
    done = ibsweep("doctor", "--mkey-file", guid2mkey, sim=sim, status=1)
    assert re.search("warn +discovery +no M_Key is known", done.stdout)
    done = ibsweep("doctor", "--survey", "--mkey-file", guid2mkey, sim=sim)
    assert leaf[2:] not in done.stdout + done.stderr


def test_no_key_is_shown_or_stored(sim, watch, guid2mkey, tmp_path):
    spy = tmp_path / "helper"
    spy.write_text(f"""#!/bin/sh
cat /proc/$$/cmdline /proc/$$/environ >>'{tmp_path}/seen'
exec '{program("ibsweep-discover")}' "$@" 2>>'{tmp_path}/seen'
""")
    spy.chmod(0o755)
    env = {"IBSWEEP_DISCOVER": spy}
    guid2vskey = guid2mkey.with_name("guid2vskey")
    guid2vskey.write_text(guid2mkey.read_text())
    options = ["--mkey-file", guid2mkey, "--vs-key-file", guid2vskey,
               "--health", "--detail", "full"]
    for command in COMMANDS:
        done = sim.run(program("ibsweep"), *command.split(), *options,
                       env=env, check=False)
        assert done.returncode < 3 and len(done.stdout) > 500, done
        assert_no_key(done.stdout + done.stderr)

    state = tmp_path / "state"
    execd = watch(*options, "--debug", "--state-dir", state, env=env)
    assert_whole_fabric(execd.ready(), sim.fabric)
    for text in BAD_FILES.values():
        guid2mkey.write_text(text)
        guid2vskey.write_text(text)
        assert_whole_fabric(execd.sweep(), sim.fabric)
    assert execd.close() == 0
    assert execd.stderr.count("stays in force") == 2 * len(BAD_FILES)
    assert_no_key(execd.stderr + str([s.records for s in execd.history]))
    stored = b"".join(path.read_bytes() for path in state.iterdir())
    seen = (tmp_path / "seen").read_bytes()
    assert b"leaf01" in stored and b"IBSWEEP_DISCOVER" in seen
    assert_no_key(stored + seen)


def test_no_refusal_shows_a_key(sim, tmp_path):
    paths = [f"{SECRET:#x}"]  # the key, mistaken for the option's value
    for number, text in enumerate(BAD_FILES.values()):
        paths.append(tmp_path / str(number))
        paths[-1].write_text(text)
    for path in paths:
        for option in "--mkey-file", "--vs-key-file":
            for command in COMMANDS:
                done = sim.run(program("ibsweep"), *command.split(), option,
                               path, "--health", check=False)
                assert done.returncode > 0, done
                assert "usage" not in done.stderr.lower(), done
                assert_no_key(done.stdout + done.stderr)
