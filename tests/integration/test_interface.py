"""Nothing that was released disappears or changes its type.

Each test derives entries from the built programs, which must include every
line of a list in tests/released. At a release, IBSWEEP_RELEASE=1 adds the new
entries to the lists. Nothing ever takes a line out.
"""
import functools
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict

import pytest
from support import ROOT, Sim, program, wait_for
from support.cli import as_json, dump, ibsweep
from support.collectd import Collectd
from support.fabric import Fabric
from support.findings import give_managers
from support.process import environment
from support.released import (
    AWKWARD,
    COMMANDS,
    PATIENT,
    RELEASED,
    SAVED,
    add_traffic,
    break_fabric,
    mixed_tree,
    write_files,
)

PROGRAMS = ["ibsweep-execd", *(f"ibsweep {name}" for name in COMMANDS)]
# How an error message describes each type of option.
TYPE_WORDS = {"one of": "choice", "whole number": "integer",
              "seconds": "seconds", "a number": "real",
              "true or false": "flag"}


def released(name):
    return (RELEASED / f"{name}.txt").read_text().splitlines()


def assert_kept(name, today):
    if os.environ.get("IBSWEEP_RELEASE") == "1":
        entries = sorted({*released(name), *today})
        (RELEASED / f"{name}.txt").write_text("\n".join(entries) + "\n")
    assert released(name)
    lost = sorted(set(released(name)) - set(today))
    assert not lost, "gone or changed:\n" + "\n".join(lost)


def run(line, folder=None, sim=None):
    name, *args = shlex.split(line)
    if sim:
        return sim.run(program(name), *args, check=False, cwd=folder)
    return subprocess.run([program(name), *args], cwd=folder, timeout=120,
                          env=environment(), stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", check=False)


def type_in(message):
    return next((name for words, name in TYPE_WORDS.items()
                 if words in message), "text")


# Options and keys


def test_options():
    today, types = set(), {}
    for command in PROGRAMS:
        text = run(f"{command} --help").stdout.replace(", --", "\n  --")
        for line, name, argument, note in re.findall(
                r"(?m)^  ((--[-\w]+)(?: ([^ (\n]+))?(?: \((.*)\))?)$", text):
            if argument and line not in types:
                types[line] = type_in(run(f"{command} {name}=? -h").stderr)
            kind = types.get(line, "flag")
            if name == "--source" and command != "ibsweep-execd":
                note = ""  # the agents' default; see test_golden.py
            if kind == "choice":
                today |= {f"{command} {name} may be {word}"
                          for word in argument.split("|")}
            elif argument:
                kind += f" {argument}"
            today.add(f"{command} {name}: {kind}" + (note and f", {note}"))
    today |= {line for line in [
        *(f"{command} -h" for command in PROGRAMS), "ibsweep map -o FILE -h",
        "ibsweep -h", "ibsweep --help", "ibsweep help", "ibsweep --version"]
        if run(line).returncode == 0}
    assert_kept("options", today)


def man_entries(part):
    """(name, meaning) of each shared option in a part of the man pages."""
    text = run(f"ibsweep-reference {part}").stdout.replace("\\-", "-")
    return re.findall(r"(?m)^\\fB(\S+)\\fR.*\n(.*)", text)


def option_rows():
    """(option, collectd key, meaning) of the shared options."""
    return [(option, key, meaning) for (option, _), (key, meaning) in zip(
        man_entries("options-roff"), man_entries("keys-roff"), strict=True)]


def configure(*lines):
    """Whether collectd starts with these lines of the plugin, and its log."""
    config = "\n".join(["LoadPlugin ibsweep", "<Plugin ibsweep>",
                        f'SysfsRoot "{RELEASED}"', *lines, "</Plugin>"])
    with Collectd(None, config, capture=False) as collectd:
        wait_for(lambda: collectd.process.poll() is not None
                 or "Initialization complete" in collectd.log, "collectd")
        return collectd.process.returncode is None, collectd.log


def test_collectd_keys():
    today = set()
    for option, key, meaning in option_rows():
        default = re.search(r"Default: (.*)\.$", meaning)
        kind = type_in(run(f"ibsweep-execd {option}=? -h").stderr)
        today.add(f"{key} is {option}: {kind}"
                  + (f", default {default[1]}" if default else "")
                  + ", repeatable" * ("given many times" in meaning))
    for key in "Interval", "MaxValuesPerSecond", "MetaData":
        said = re.search(f"{key} takes .*", configure(f'{key} "?"')[1])
        if said:
            today.add(f"{key}: {type_in(said[0])}")
    if configure('<Instance "a">', "Window 1", "</Instance>")[0]:
        today.add("<Instance>: block")
    assert_kept("collectd_keys", today)


def test_the_released_ranges_are_still_taken():
    """Lines of ranges.txt are: who takes it, name, least and most."""
    rows = [line.split() for line in released("ranges")]
    keys = {option: key for option, key, _ in option_rows()}

    def given(end, taker):
        return [(row[1], row[end]) for row in rows if row[0] in ("all", taker)]

    for end in 2, 3:
        for command in PROGRAMS:
            words = [f"{name}={value}" for name, value
                     in given(end, command.split()[-1])]
            done = run(" ".join([command, *words, "--help"]))
            assert done.returncode == 0, done.stderr
        started, log = configure(*(f'{keys.get(name, name)} "{value}"' for
                                   name, value in given(end, "collectd")))
        assert started, log


# Records and findings


def field_types(section, earlier):
    """A record's types by field, with rows that cover several spelled out."""
    types = {}
    for row in re.findall(r"(?m)^\| `.*", section):
        name, kind = row.split("`")[1], row.split("|")[2].strip()
        if shared := re.search(r"to `(\w+)`.* as in \[(\w+)", row):
            other = earlier[shared[2]]
            names = list(other)
            for field in names[names.index(name):names.index(shared[1]) + 1]:
                types[field] = other[field]
        elif series := re.search(r"N is 0 to (\d+)", row):
            for number in range(int(series[1]) + 1):
                types[name.replace("N", str(number))] = kind
        else:
            types[name] = kind
    return types


@functools.cache
def catalogue():
    entries, records = set(), {}
    text = run("ibsweep-reference records-markdown").stdout
    for section in text.split("\n## ")[1:]:
        record = section.split()[0]
        tags = re.findall(r"`(\w+)`", re.search("\nTags:.*", section)[0])
        records[record] = field_types(section, records)
        entries |= {record, *(f"{record} tag {tag}" for tag in tags)}
        entries |= {f"{record} field {name}: {kind}"
                    for name, kind in records[record].items()}
    return entries


def test_records_tags_and_fields():
    assert_kept("records", catalogue())


def test_prometheus_names():
    """Tags are labels. The rules' names are in silences and dashboards."""
    rules = (ROOT / "contrib/prometheus/ibsweep.rules.yml").read_text()
    assert_kept("prometheus", [
        *run("ibsweep-reference prometheus-names").stdout.splitlines(),
        *re.findall(r"- ((?:alert|record): \S+)", rules)])


def test_finding_kinds():
    """No program lists the kinds, but --mute takes only those that exist."""
    named = re.findall(r"\b[a-z]+(?:_[a-z]+)+\b",
                       (ROOT / "docs/findings.md").read_text("utf-8"))
    assert_kept("kinds", [
        kind for kind in {*released("kinds"), *named}
        if run(f"ibsweep-execd --mute {kind} -h").returncode == 0])
    assert run("ibsweep-execd --mute no_such_kind -h").returncode == 2


# JSON, CSV and exit codes


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By "COMMAND, situation": runs that show every key and exit code."""
    folder = write_files(tmp_path_factory.mktemp("interface"))
    quick = f"{PATIENT} --interval 0.05"
    planned = f"{quick} --expected-topology saved.topo"
    host = "--source host --sweep-timeout 60 --sysfs-root"
    done = {}

    def note(situation, *lines, sim=None):
        for line in lines:
            command = next(name for name in PROGRAMS
                           if f"{line} ".startswith(f"{name} "))
            done[f"{command}, {situation}"] = run(line, folder, sim)

    note("bad usage", *(f"{name} --nonsense" for name in PROGRAMS))
    note("help", *(f"{name} --help" for name in PROGRAMS))
    note("bad file", "ibsweep links --from junk", "ibsweep map --from junk",
         "ibsweep topology --from junk", "ibsweep diff junk junk",
         "ibsweep-execd --source fabric --expected-topology junk")
    note("end of input", f"ibsweep-execd {host} sound")
    note("torus", "ibsweep topology --json --from torus.topo")
    note("recabled", "ibsweep diff --json saved.topo recabled.topo")
    note("sound host", f"ibsweep-execd --once {host} sound",
         f"ibsweep top --count 1 --interval 0.01 {host} sound")
    for name in "sound", "faulty", "empty":
        note(f"{name} host", f"ibsweep doctor --json {host} {name}",
             f"ibsweep check --json --interval 0.05 {host} {name} "
             "--detail full --expect-up 'mlx5_*'")
    with Sim(mixed_tree()) as sim:
        give_managers(sim)
        note("sound fabric", f"ibsweep check --json {planned}",
             f"ibsweep diff --json saved.topo {PATIENT}",
             f"ibsweep doctor --json {PATIENT}",
             f"ibsweep cables --json --ber-window 0.2 {quick}",
             f"ibsweep routes --json {PATIENT}",
             f"ibsweep path --json node0001 node0005 {quick}", sim=sim)
        note("CSV", f"ibsweep cables --csv --ber-window 0.2 {quick}", sim=sim)
        break_fabric(sim)
        add_traffic(sim)
        sim.model.set("leaf01", 5, rcv_errors=1)
        note("faulty fabric",
             f"ibsweep check --json {planned} --detail full",
             f"ibsweep links --json {planned}",
             f"ibsweep topology --json {PATIENT}", f"ibsweep map {planned}",
             f"ibsweep diff --json saved.topo {PATIENT}", sim=sim)
        note("CSV", f"ibsweep links --csv {planned}",
             f"ibsweep check --work-list {planned}", sim=sim)
        done["ibsweep top, busy fabric and host"] = busy_top(sim, folder)
        done["ibsweep top, port goes down"] = failing_top(sim)
        sim.model.set_sm("node0001", None)
        note("no subnet manager", f"ibsweep doctor --json {PATIENT}", sim=sim)
        sim.local.unload_umad()
        note("no ib_umad", "ibsweep-execd --once --source fabric",
             "ibsweep diff saved.topo", "ibsweep map", *(
                 f"ibsweep {name} --json" for name
                 in ("check", "links", "top", "topology", "doctor")), sim=sim)
    return done


def top_while(sim, options, step, seen):
    """Calls step() after each view of `top`, and stops when seen(view)."""
    child = sim.spawn(
        [program("ibsweep"), *f"top --json --interval 0.05 --count 600 "
         f"{PATIENT} {options}".split()], text=True, stdout=subprocess.PIPE,
        stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    views = ""
    with child:
        for line in child.stdout:
            views += line
            if seen(json.loads(line)):
                child.terminate()
                break
            step()
    return subprocess.CompletedProcess(child.args, None, views)


def busy_top(sim, folder):
    counters = folder / "sound/class/infiniband/mlx5_0/ports/1/counters"

    def count():
        for name in "port_xmit_data", "port_xmit_wait", "port_xmit_packets":
            path = counters / name
            with open(path, "r+") as file:  # never empty for a reader
                file.write(f"{int(path.read_text()) + 1000}\n")

    return top_while(
        sim, "--source all --detail full --wait-tick-bytes 8 "
        f"--sysfs-root {folder}/sound", count, lambda view: all(
            any(tag in port for port in view[section])
            for section in ("busiest", "stalled", "erring")
            for tag in ("device", "node")))


def failing_top(sim):
    pull = functools.cache(lambda: sim.unlink("node0001", 1))  # only once
    done = top_while(sim, "", pull, lambda view: "message" in view)
    sim.relink("node0001", 1)
    return done


def note_types(types, path, value):
    types[path].add(type(value))
    if isinstance(value, dict):
        for key, member in value.items():
            note_types(types, f"{path}.{key}", member)
    elif isinstance(value, list):
        for member in value:
            note_types(types, f"{path}[]", member)


def test_json_keys(runs):
    types = defaultdict(set)
    for name, done in runs.items():
        for line in done.stdout.splitlines() * ("--json" in done.args):
            note_types(types, name.split(",")[0] + " $", json.loads(line))
    # A float that happens to be whole is written like an integer.
    floats = set(re.findall(r"(\w+): float", " ".join(catalogue())))
    names = {dict: "object", list: "array", str: "string", int: "integer",
             float: "number"}
    today = set()
    for path, found in types.items():
        if path.split(".")[-1].removeprefix("peer_") in floats:
            found = {float if kind is int else kind for kind in found}
        today.add(f"{path}: " + " or ".join(sorted(
            names.get(kind, kind.__name__) for kind in found)))
    assert_kept("json_keys", today)


def test_csv_columns(runs):
    assert_kept("csv_columns", [
        f"ibsweep {command} {position:02} {name}"
        for command in ("links", "cables", "check")
        for position, name in enumerate(runs[
            f"ibsweep {command}, CSV"].stdout.split("\n")[0].split(","), 1)])


def test_exit_codes(runs):
    assert_kept("exit_codes", [f"{name}: {done.returncode}"
                               for name, done in runs.items()
                               if done.returncode is not None])


# A topology that the first release saved


def test_the_saved_topology_opens_whole():
    fabric = mixed_tree()

    def end(node, port):
        return node.description, f"{node.guid:#018x}", node.kind, port

    wanted = {(frozenset([end(node, port), end(far.peer, far.peer_port)]),
               far.width, far.speed) for node, port, far in fabric.ends()}
    done = ibsweep("links", "--json", "--from", SAVED)
    rows = json.loads(done.stdout)
    assert done.stderr == "" and len(rows) == len(wanted) == 13
    assert wanted == {(frozenset([
        (row["node"], row["node_guid"], row["node_type"], row["port"]),
        (row["peer"], row["peer_guid"], row["peer_type"], row["peer_port"])]),
        row["width"], row["speed"]) for row in rows}
    assert AWKWARD in {row["peer"] for row in rows}
    summary = as_json("topology", "--from", SAVED)
    assert [summary[key] for key in (
        "shape", "switches", "hcas", "routers", "sharp_nodes", "links")] == [
        "fat_tree", 4, 6, 1, 1, 13]


def test_the_saved_topology_keeps_its_addresses_and_devices(tmp_path):
    """No other output has them, so it is saved once more."""
    def facts(path):
        return ({node.guid: (node.device_id, node.system_guid, node.port_count)
                 for node in Fabric.load(path).nodes.values()},
                sorted(re.findall(r"\blid \d+|\([\da-f]+\)",
                                  path.read_text("utf-8"))))

    ibsweep("topology", "--from", SAVED, "--save", tmp_path / "again")
    assert facts(tmp_path / "again") == facts(SAVED)


def test_the_saved_topology_serves_diff(tmp_path):
    fabric = mixed_tree()
    assert as_json("diff", SAVED, dump(tmp_path, fabric)) == []
    fabric["gateway"].description = "border"
    [change] = as_json("diff", SAVED, dump(tmp_path, fabric), status=1)
    assert (change["change"], change["old"]["node"]) == (
        "node_renamed", "gateway")


def test_the_saved_topology_serves_as_the_expected_one(runs):
    def report(situation):
        return json.loads(runs[f"ibsweep check, {situation}"].stdout)

    assert report("sound fabric")["findings"] == []
    assert json.loads(runs["ibsweep diff, sound fabric"].stdout) == []
    assert {(f["node"], f["port"], f["peer"])
            for f in report("faulty fabric")["findings"]
            if f["kind"] == "link_down"} == {
        ("leaf02", 1, "node0005"), ("leaf02", 6, "spine02")}
