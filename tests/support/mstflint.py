"""Runs NVIDIA's mstreg and mstlink in-band, as scripts/setup unpacks them.

Both send Sets, so they do not belong in a test that must be harmless.
"""
import json
import re
import subprocess

from .paths import DEPS, LIBDIR, need

_ROOT = DEPS / "mstflint"
_SHARE = _ROOT / "usr/share"
_OF_SWITCHES = {"PLIB", "MFCR", "MFSM", "FORE", "MSPS"}
# mstlink has no option for the path of its register tables.
_AS_INSTALLED = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                 'mount --bind "$0" /usr/share && exec "$@"', _SHARE]


def _command(sim, name, node):
    need(_ROOT.exists(), "Debian 13's mstflint (scripts/setup test)")
    libraries = _ROOT / LIBDIR
    return [next(libraries.glob("ld-linux*")), "--library-path", libraries,
            _ROOT / "usr/bin" / name, "-d", f"lid-{sim.lid(node)}"]


class Register(dict):
    """Fields by name. mstreg shows every page, whichever was asked for; of
    several fields with one name, this holds the first."""

    def words(self, name):
        """The elements of an array."""
        count = sum(key.startswith(f"{name}[") for key in self)
        return [self[f"{name}[{index}]"] for index in range(count)]

    def text(self, name):
        return as_text(self.words(name) or [self[name]])

    def of(self, *names):
        return tuple(self[name] for name in names)

    def wide(self, name):
        return self[f"{name}_high"] << 32 | self[f"{name}_low"]


def as_text(words):
    raw = b"".join(word.to_bytes(4, "big") for word in words)
    return raw.decode().strip("\0 ")


def mstreg(sim, node, name, **indexes):
    """A Register, or None if the device refuses. A register of switches
    alone needs all its indexes; those of the others are 0 unless given."""
    # The switches' table takes ten times as long to load.
    kind = "switch" if name in _OF_SWITCHES else "hca"
    table = _SHARE / f"mstflint/prm_dbs/{kind}/ext/register_access_table.adb"
    command = [*_command(sim, "mstreg", node), "--adb_file", table]
    fields = dict.fromkeys(indexes, "INDEX")
    if name not in _OF_SWITCHES:
        shown = sim.run(*command, "--show_reg", name).stdout
        fields.update(re.findall(r"^(\w+) .*\| (INDEX|OP) *$", shown, re.M))
    for option, access in ("--indexes", "INDEX"), ("--op", "OP"):
        given = [f"{field}={indexes.get(field, 0)}"
                 for field in fields if fields[field] == access]
        command += [option, ",".join(given)] if given else []
    done = sim.run(*command, "--reg_name", name, "--get", check=False)
    if "Failed to send access register" in done.stderr:
        return None
    assert done.returncode == 0, done
    rows = re.findall(r"^(\S+) +\| (0x\w+)", done.stdout, re.M)
    return Register((field, int(value, 16)) for field, value in reversed(rows))


def mstlink(sim, node, port):
    """What it shows of a link, its module and its errors, by label."""
    command = _command(sim, "mstlink", node)
    need(subprocess.run([*_AS_INSTALLED, "true"]).returncode == 0,
         "the right to make a mount namespace")
    if sim.fabric[node].kind == "switch":
        command += ["--port", port]
    sim.model.hardware.set_registers(node, "humour-mstlink")
    shown = sim.run(*_AS_INSTALLED, *command, "--show_module",
                    "--show_counters", "--json").stdout
    return {label: value
            for section in json.loads(shown)["result"]["output"].values()
            for label, value in section.items()}
