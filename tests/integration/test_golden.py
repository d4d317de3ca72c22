"""What the programs print, word for word, against the files in tests/golden.

IBSWEEP_RECORD=1 writes the files again; read their diff before you commit.
"""
import os
import re
import shlex
import subprocess
from collections import defaultdict

import pytest
from support import ROOT, Sim, program
from support.cli import PROGRESS
from support.collectd import Collectd, identifier
from support.findings import give_managers
from support.process import environment
from support.released import (
    COMMANDS,
    PATIENT,
    add_traffic,
    break_fabric,
    mixed_tree,
    write_files,
)

GOLDEN = ROOT / "tests/golden"
# What differs from one run, machine or release to the next.
VARYING = [
    (r'("(?:time|sweep_seconds|topology_age_seconds)": )[-+.e\d]+', r"\1TIME"),
    (r"\b(sweep_seconds=)[-+.e\d]+", r"\1TIME"),
    (r'(\bsince=|"since": )\d+', r"\1TIME"),
    (r"(?m) \d{19}$", " TIME"),
    (r"(?m)^\d\d:\d\d:\d\d ", "TIME "),
    (r"\bin \d+\.\d\d s", "in TIME s"),
    (PROGRESS, ""),
    (r"/[^\s\"]*/ibsweep-discover", "BUILD/ibsweep-discover"),
    (r"; if the agent is not root, run this as its user too", ""),
    (r"(ibsweep(?:-execd)?) \d+\.\d+\S*", r"\1 VERSION"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("golden").resolve())


def compare(name, text):
    path = GOLDEN / f"{name}.txt"
    if os.environ.get("IBSWEEP_RECORD") == "1":
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


def scrub(text, folder):
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text.replace(str(folder), "FOLDER")


def run(folder, line, sim=None):
    """One command line, its output, its errors after a "!", and its status.

    LONG stands for 5000 letters, ESCAPE for that character, and PATIENT for
    generous time-outs.
    """
    name, *args = shlex.split(
        line.replace("PATIENT", PATIENT).replace("LONG", "x" * 5000)
        .replace("ESCAPE", "\033"))
    if sim:
        done = sim.run(program(name), *args, check=False, cwd=folder)
    else:
        with open(folder / "saved.topo") as saved:
            done = subprocess.run(
                [program(name), *args], cwd=folder, env=environment(),
                stdin=saved, capture_output=True, encoding="utf-8",
                timeout=120, check=False)
    errors = "".join(f"! {said}".rstrip() + "\n" for said
                     in scrub(done.stderr, folder).splitlines()
                     if not said.startswith("ibwarn: "))  # the simulator's
    return (f"$ {line}\n{scrub(done.stdout, folder)}{errors}"
            f"[exit {done.returncode}]\n\n")


def transcript(folder, lines, sim=None, prefix=""):
    return "".join(run(folder, prefix + line.strip(), sim)
                   for line in lines.strip().splitlines())


def test_help(folder):
    text = transcript(folder, """
        ibsweep-execd --help
        ibsweep-execd --version
        ibsweep --help
        ibsweep --version
    """ + "\n".join(f"ibsweep {name} --help" for name in COMMANDS))
    shared = re.search(r"(?s)\nWhat to collect:\n.*?(?=\[exit)", text)
    compare("help", text[:shared.end()] + text[shared.end():].replace(
        shared[0], "\n[the shared options, as above]\n"))


@pytest.mark.parametrize("line, same", [
    ("ibsweep-execd -h", "ibsweep-execd --help"),
    ("ibsweep-execd --HELP --nonsense", "ibsweep-execd --help"),
    ("ibsweep-execd --Version --nonsense", "ibsweep-execd --version"),
    ("ibsweep -h", "ibsweep --help"),
    ("ibsweep help", "ibsweep --help"),
    ("ibsweep help nonsense", "ibsweep --help"),
    ("ibsweep help map", "ibsweep map --help"),
    ("ibsweep --help map", "ibsweep map --help"),
    ("ibsweep diff -h --nonsense", "ibsweep diff --help"),
    ("ibsweep links --json --csv --HELP", "ibsweep links --help"),
    ("ibsweep map --from saved.topo -o -", "ibsweep map --from saved.topo"),
    ("ibsweep links --FROM=- --Csv --csv --NodeNameMap names --debug",
     "ibsweep links --from saved.topo --csv --node-name-map=names"),
])
def test_other_spellings(folder, line, same):
    said, wanted = (run(folder, text).split("\n", 1)[1]
                    for text in (line, same))
    assert said == wanted and said.endswith("[exit 0]\n\n")


# Each line ends in an error before any device is opened.
SHARED_MISTAKES = """
    -x
    --
    --sorce host
    --zzzzzzzzzzzz
    --LONG
    --window
    --window --debug
    --window=
    --window 0
    --Window=129
    --window 1.5
    --window 2s
    --window -1
    --source nowhere
    --source
    --stock-names=maybe
    --stock-names true
    --hold 5y
    --hold nan
    --MadTimeout 11s
    --critical-ber 2
    --sysfs-root ''
    --sysfs-root LONG
    --include
    --fabric ' a'
    --fabric 'aESCAPE[2J'
    --device mlx5_0:x
    --root leaf01
    --expect-width 3
    --expect-speed ZDR
    --mute nonsense
    --mute @leaf01:0
    --mute link_down@
    --interval
    --interval=
    --interval 0
    --INTERVAL=2d
    --interval --debug
    --intervall 1
    --debug=1
    --help=1
    --nonsense --help
"""


def test_usage_errors_of_execd(folder):
    compare("usage_execd", transcript(folder, SHARED_MISTAKES + """word
        --once --interval 1
        --once=1
        --json
        --source fabric --node-name-map none
        --source fabric --expected-topology junk
        --source fabric --mkey-file junk
    """, prefix="ibsweep-execd "))


def test_usage_errors_of_the_command(folder):
    compare("usage_command", transcript(folder, """
        ibsweep
        ibsweep nonsense
        ibsweep CHECK
        ibsweep --json check
        ibsweep check word
        ibsweep check -
        ibsweep check --version
        ibsweep check --once
        ibsweep check --csv
        ibsweep check -o file
        ibsweep check --from saved.topo
        ibsweep check --json=true
        ibsweep check --sweeps 1
        ibsweep check --limit 0
        ibsweep check --limit 1 --limit 2
        ibsweep check --clear-counters
        ibsweep top --count 1.5
        ibsweep top --sweeps 2
        ibsweep doctor --interval 1
        ibsweep links saved.topo
        ibsweep links --json --csv
        ibsweep links --source host
        ibsweep links --from
        ibsweep links --node ''
        ibsweep links --node LONG
        ibsweep links --from saved.topo --errors
        ibsweep links --from saved.topo --down
        ibsweep links --from saved.topo --degraded
        ibsweep links --from saved.topo --node nobody
        ibsweep links --from none
        ibsweep links --from junk
        ibsweep links --from saved.topo --node-name-map none
        ibsweep topology --save --json
        ibsweep topology --save - --json
        ibsweep topology --source host
        ibsweep topology --from saved.topo --save none/file
        ibsweep diff
        ibsweep diff a b c
        ibsweep diff --from saved.topo
        ibsweep diff saved.topo none
        ibsweep diff saved.topo --source host
        ibsweep diff saved.topo saved.topo --expected-topology saved.topo
        ibsweep map --json
        ibsweep map --source host
        ibsweep map --fold some
        ibsweep map -o
        ibsweep map -o=file
        ibsweep map -o a --output b
        ibsweep map --from saved.topo -o none/file
    """) + transcript(folder, SHARED_MISTAKES, prefix="ibsweep check "))


@pytest.mark.parametrize("command, status", [(["ibsweep-execd"], 2),
                                             (["ibsweep", "check"], 3)])
def test_a_list_has_a_limit(command, status):
    done = subprocess.run(
        [program(command[0]), *command[1:], *["--include=a"] * 10001],
        env=environment(), capture_output=True, text=True, timeout=120,
        check=False)
    assert done.returncode == status
    assert ('--include cannot be "a": it is given more than 10000 times; '
            "use patterns\n") in done.stderr


def test_saved_topologies(folder):
    compare("saved", transcript(folder, """
        topology --from saved.topo
        topology --from saved.topo --json
        topology --from saved.topo --save -
        topology --from torus.topo
        topology --from torus.topo --json
        links --from saved.topo
        links --from saved.topo --csv
        links --from saved.topo --json --node leaf01
        links --from saved.topo --node 'd*l' --node-name-map names
        links --from saved.topo --degraded --expect-width 4
        links --from saved.topo --degraded --expect-speed HDR
        diff saved.topo -
        diff saved.topo - --json
        diff saved.topo recabled.topo
        diff saved.topo recabled.topo --json
        map --from saved.topo
        map --from saved.topo --fold tiers
        map --from saved.topo --fold pods
        map --from saved.topo --fold alike
        map --from torus.topo --fold none
    """, prefix="ibsweep "))


def test_host(folder):
    host = "--source host --sweep-timeout 60 --sysfs-root"
    quick = f"--interval 0.01 {host}"
    expecting = "--expect-width 4 --expect-up 'mlx5_*'"
    compare("host", transcript(folder, f"""
        ibsweep check {quick} sound
        ibsweep check {quick} sound --json
        ibsweep check {quick} sound --expect-up mlx5_7
        ibsweep check {quick} faulty {expecting}
        ibsweep check {quick} faulty {expecting} --json
        ibsweep check {quick} faulty {expecting} --mute @mlx5_0
        ibsweep check {quick} faulty --include mlx5_1
        ibsweep check {quick} empty
        ibsweep check {quick} empty --json
        ibsweep top {quick} faulty --count 2
        ibsweep top {quick} faulty --count 1 --json
        ibsweep doctor {host} sound
        ibsweep doctor {host} sound --json
        ibsweep doctor {host} empty
        ibsweep-execd --once {host} faulty {expecting}
        ibsweep-execd --once {host} sound --stock-names
        ibsweep-execd --once {host} empty
    """))


def test_fabric(folder):
    quick = "PATIENT --interval 0.01"
    planned = f"{quick} --expected-topology saved.topo"
    with Sim(mixed_tree()) as sim:
        give_managers(sim)
        text = transcript(folder, f"""
            check {planned}
            diff saved.topo PATIENT
            doctor PATIENT --fabric 'rail "1"' --mute=sm_no_standby \
--node-name-map names --root 0x2c90300000080 --stock-names
        """, sim, "ibsweep ")
        break_fabric(sim)
        text += "# With faults.\n\n" + transcript(folder, f"""
            check {planned}
            check {planned} --json --limit 1
            check {quick} --limit 1 --mute link_degraded
            links {planned}
            links {planned} --csv
            links {planned} --json --down --degraded --errors
            top {planned} --count 1
            top {planned} --count 1 --limit 1 --json
            topology PATIENT --expected-topology saved.topo --save left.topo
            topology PATIENT --json
            diff saved.topo PATIENT
            map {planned}
            doctor PATIENT --json
        """, sim, "ibsweep ")
        add_traffic(sim)
        busy = run(folder, "ibsweep top PATIENT --interval 0.1 --count 1", sim)
        text += "# With traffic: rates are X, and columns are not aligned.\n\n"
        text += re.sub(" +", " ",
                       re.sub(r"[\d.]+ \w?b/s|<?[\d.]+%", "X", busy))
        sim.local.unload_umad()
        text += "# Without ib_umad.\n\n" + transcript(folder, """
            ibsweep check
            ibsweep check --json
            ibsweep links
            ibsweep top
            ibsweep doctor
        """, sim)
    compare("fabric", text)


def plugin(lines):
    return "\n".join(["LoadPlugin ibsweep", "<Plugin ibsweep>",
                      *lines.split("; "), "</Plugin>"])


def all_have_paged(sweep):
    """A host's link waits a moment for others to fall."""
    return (sum(name.endswith("/gauge-open") for name in sweep)
            == sum(name.endswith("/gauge-active") for name in sweep))


def identifiers(sim, folder, lines, cure=None):
    """All that collectd hands its writers in the first sweeps, and until
    cure() has cleared a finding.

    Identifiers that differ only in their type instance share a line.
    """
    config = plugin(lines.replace("FOLDER", str(folder)))
    with Collectd(sim, config, interval=0.1) as collectd:
        awaited = "/ib_fabric-" if sim else "/ib_collector"
        collectd.until(lambda sweep: any(awaited in name for name in sweep))
        for _ in range(4):
            collectd.sweep()
        collectd.until(all_have_paged)
        if cure:
            cure()
            collectd.until(lambda sweep: any("-cleared/" in name
                                             for name in sweep))
            collectd.sweep()
    instances, series = defaultdict(set), defaultdict(list)
    for value in collectd.receiver.values:
        name = identifier({**value, "type_instance": ""})
        instances[name] |= {value["type_instance"] or "(none)"} | {
            f"meta:{key}" for key in value.get("meta", ())}
    for name, found in sorted(instances.items()):
        series[" ".join(sorted(found))].append(name)
    notes = sorted(
        "notification " + " ".join(
            f"{key}={value}" for key, value in sorted(note["labels"].items()))
        + "".join(f"\n    {key}: {value}" for key, value
                  in sorted(note["annotations"].items())) + "\n"
        for note in collectd.receiver.notifications)
    return f"# {lines}\n\n" + "".join(
        "\n".join(names) + f"\n    {found}\n"
        for found, names in series.items()) + "".join(notes) + "\n"


def test_collectd_identifiers_of_a_host(folder):
    faulty = 'SysfsRoot "FOLDER/faulty"; SweepTimeout 60'
    compare("collectd_host", "".join(
        identifiers(None, folder, lines) for lines in [
            f'{faulty}; Detail "full"; ExpectWidth 4; ExpectUp "mlx5_1"',
            (f'{faulty}; <Instance "my host">; StockNames true; '
             'Include "mlx5_0"; MetaData false; </Instance>')]))


def test_collectd_identifiers_of_a_fabric(folder):
    with Sim(mixed_tree()) as sim:
        give_managers(sim)
        break_fabric(sim)
        compare("collectd_fabric", identifiers(
            sim, folder,
            '<Instance "rail 0">; Source "all"; Detail "full"; Hold 0; '
            'SysfsRoot "FOLDER/faulty"; Include "mlx5_0"; '
            'DetailSweeps 1; ExpectedTopology "FOLDER/saved.topo"; '
            "MadTimeout 5; SweepTimeout 60; SlowFloor 60; </Instance>",
            cure=lambda: sim.model.set("node0004", 1, symbol_errors=0)))


BAD_SETTINGS = """
    Sorce "fabric"
    Zzzzzzzzzzzz 1
    <Source>; Window 1; </Source>
    Source "nowhere"
    Window 500
    Window true
    Window 1 2
    StockNames 7
    <Interval>; Window 1; </Interval>
    Interval 0
    Interval 1 2
    MaxValuesPerSecond 1.5
    <MetaData>; Window 1; </MetaData>
    MetaData "maybe"
    Root 0x0002c90300a1b2c3
    Fabric true
    Mute "link_down" "nonsense"
    NodeNameMap "names"
    SysfsRoot "sys"
    Source "fabric"; NodeNameMap "/no/map"
    <Rail "a">; Window 1; </Rail>
    <Instance>; Window 1; </Instance>
    <Instance 1>; Window 1; </Instance>
    <Instance " a">; Window 1; </Instance>
    <Instance "a">; Window 0; </Instance>
    <Instance "a">; <Instance "b">; Window 1; </Instance>; </Instance>
    Source "fabric"; <Instance "a">; </Instance>; <Instance "A">; </Instance>
    <Instance "a">; </Instance>; <Instance "b">; </Instance>
"""


def test_usage_errors_of_the_plugin():
    text = ""
    for lines in map(str.strip, BAD_SETTINGS.strip().splitlines()):
        with Collectd(None, plugin(lines), capture=False) as collectd:
            status = collectd.process.wait(60)
            said = re.findall(r"\[\w+\] ibsweep plugin.*\n", collectd.log)
        assert said, lines  # else collectd's own parser has refused them
        text += f"{lines}\n{''.join(said)}[exit {status}]\n\n"
    compare("usage_collectd", text)
