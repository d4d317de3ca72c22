"""The commands on a simulated fabric, and on a host's sysfs."""
import csv
import io
import json
import os
import re
import shutil
import tomllib
from xml.etree import ElementTree

import pytest

from support import Execd, Sim, fat_tree, need, torus, wait_for
from support.cli import as_json, dump, ibsweep
from support.collectd import Collectd
from support.expect import assert_harmless, assert_whole_fabric
from support.findings import give_managers
from support.sysfs import Sysfs
from support.topologies import assorted

QUICK = "--interval", 0.05
HDR_BPS = 200e9


@pytest.fixture
def sim(sim):
    give_managers(sim)
    yield sim
    assert_harmless(sim.model)


@pytest.fixture
def plan(sim, tmp_path):
    return dump(tmp_path, sim.fabric)


def kinds(report):
    return [(f["severity"], f["kind"], f.get("node") or f.get("device"))
            for f in report["findings"]]


def test_check_passes_a_sound_fabric_and_lists_old_errors(sim):
    assert ibsweep("check", *QUICK, sim=sim).stdout == (
        "OK: no findings in 4 switches, 8 HCAs and 16 links\n")
    sim.model.set("leaf02", 3, symbol_errors=7)
    sim.model.set("node0002", 1, rcv_errors=90)
    assert ibsweep("check", *QUICK, "--limit", 1, sim=sim).stdout.endswith(
        "NODE      PORT  PEER    PORT  ERRORS\n"
        "node0002     1  leaf01     2  rcv_errors=90\n"
        "... and 1 more; --limit 2 shows all.\n")
    report = as_json("check", *QUICK, sim=sim)
    assert (report["status"], report["ports_read"]) == ("ok", 32)
    assert [(port["node"], port["symbol_errors"])
            for port in report["earlier_errors"]] == [
        ("node0002", 0), ("leaf02", 7)]


def test_check_gives_the_worst_first_with_both_ends_and_a_step(sim, plan):
    options = "check", *QUICK, "--expected-topology", plan
    sim.model.degrade("node0003", 1, width=1)
    assert re.fullmatch(
        r"WARNING: 1 warning in .*\n\n"
        r"warning   link_degraded  leaf01 port 3 <-> node0003 port 1\n"
        r" {10}.* 1X HDR, .*: reseat the cable.*\n",
        ibsweep(*options, sim=sim, status=1).stdout)
    assert ibsweep(*options, "--mute", "@node0003", sim=sim).stdout.startswith(
        "OK: no findings, 1 muted")
    sim.unlink("leaf02")
    assert kinds(as_json(*options, sim=sim, status=2)) == [
        ("critical", "node_unreachable", "leaf02"),
        ("warning", "link_degraded", "leaf01")]


def test_check_does_not_call_a_retraining_link_or_few_errors_old(sim):
    sim.model.set_rate("leaf02", 3, link_recoveries=5)
    sim.model.set_rate("leaf01", 3, symbol_errors=5)
    report = as_json("check", "--error-threshold", 1000, sim=sim, status=1)
    assert kinds(report) == [("warning", "link_retraining", "leaf02")]
    assert report["earlier_errors"] == []


def test_check_tells_rising_errors_from_old_ones(sim):
    sim.model.set_rate("leaf02", 3, rcv_errors=100)
    report = as_json("check", *QUICK, "--critical-ber", 1, sim=sim, status=1)
    assert kinds(report) == [("warning", "link_errors", "leaf02")]
    assert report["earlier_errors"] == []


def test_check_sees_congestion_from_the_fourth_sweep(sim):
    sim.model.set_rate("leaf02", 1, xmit_wait=0.5 * HDR_BPS / 64)
    assert re.fullmatch(
        r"OK: .*\n\nnote      Congestion was not checked: .*--sweeps 4\.\n",
        ibsweep("check", *QUICK, "--sweeps", 3, sim=sim).stdout)
    short = as_json("check", *QUICK, "--sweeps", 2, sim=sim)
    assert (short["congestion_checked"], len(short["notes"])) == (0, 1)
    for sweeps in (), ("--sweeps", 4):
        report = as_json("check", *QUICK, *sweeps, sim=sim, status=1)
        assert kinds(report) == [("warning", "slow_receiver", "node0005")]
        assert (report["congestion_checked"], report["notes"]) == (1, [])


def test_check_says_when_it_cannot_tell(sim):
    assert ibsweep("check", "--expected-topology", "/none", sim=sim,
                   status=3).stdout.startswith("UNKNOWN: cannot open /none")
    sim.model.set_delays(service_us=20000)
    report = as_json("check", *QUICK, "--sweep-timeout", 0.01, sim=sim,
                     status=3)
    assert "--sweep-timeout" in report["message"]
    sim.local.unload_umad()
    report = as_json("check", sim=sim, status=3)
    assert report["status"] == "unknown" and "ib_umad" in report["message"]


def test_check_serves_as_a_health_check_of_one_host(tmp_path):
    tree = Sysfs(tmp_path)

    def check(status, *options):
        return as_json("check", "--source", "host", "--sysfs-root", tmp_path,
                       *QUICK, *options, status=status)

    down = {"state": "1: DOWN", "phys_state": "2: Polling"}
    assert "no RDMA port" in check(3)["message"]
    first, second = tree.add("mlx5_0"), tree.add("mlx5_1")
    first.count(symbol_error=5)
    assert [port["device"] for port in check(0)["earlier_errors"]] == [
        "mlx5_0"]
    first.write({"rate": "50 Gb/sec (1X HDR)"})
    assert kinds(check(1, "--expect-width", 4)) == [
        ("warning", "link_degraded", "mlx5_0")]
    second.write(down)
    check(0)
    assert kinds(check(1, "--expect-up", "mlx5_*")) == [
        ("warning", "link_down", "mlx5_1")]
    lacking = check(3, "--expect-up", "mlx5_0", "--expect-up", "mlx5_2")
    assert lacking["message"] == "no port matches --expect-up mlx5_2"
    first.write(down)
    assert "every port" in check(2)["message"]


def test_check_does_not_call_the_errors_of_a_finding_old(tmp_path):
    tree = Sysfs(tmp_path)
    options = ("check", "--source", "host", "--sysfs-root", tmp_path, *QUICK,
               "--state-dir", tmp_path / "state", "--critical-ber", 1)
    tree.add("mlx5_0").count(symbol_error=5)
    second = tree.add("mlx5_1")
    ibsweep(*options)
    second.count(symbol_error=9)
    report = as_json(*options, status=1)
    assert kinds(report) == [("warning", "link_errors", "mlx5_1")]
    assert [port["device"] for port in report["earlier_errors"]] == ["mlx5_0"]


def test_check_lists_old_link_downs_once(sim, tmp_path):
    tree = Sysfs(tmp_path)
    tree.add("mlx5_0").count(link_downed=40)
    tree.add("mlx5_1", virtual=True).count(link_downed=40)
    sim.model.set("leaf02", 3, link_downs=9)
    report = as_json("check", *QUICK, "--source", "all", "--sysfs-root",
                     tmp_path, sim=sim)
    assert [(port.get("device") or port["node"], port["link_downs"])
            for port in report["earlier_errors"]] == [
        ("mlx5_0", 40), ("leaf02", 9)]
    assert report["findings"] == []


def test_the_slurm_check_does_not_pass_a_port_that_it_cannot_read(tmp_path):
    tree = Sysfs(tmp_path)
    options = ("check", "--source", "host", "--sysfs-root", tmp_path, *QUICK,
               "--expect-up=mlx5_0", "--expect-up=mlx5_1", "--expect-width", 4,
               "--mute", "counter_saturated")
    tree.add("mlx5_0").count(symbol_error=65535)
    second = tree.add("mlx5_1")
    assert ibsweep(*options).stdout.startswith("OK: no findings, 1 muted")
    second.write({"state": None, "counters": None, "hw_counters": None})
    assert ibsweep(*options, status=3).stdout.startswith(
        "UNKNOWN: the counters of 1 port could not be read")


def test_bad_bytes_in_an_option_are_replaced_in_every_output(tmp_path):
    Sysfs(tmp_path).add("mlx5_0")
    options = ("--source", "host", "--sysfs-root", tmp_path,
               "--expect-up", os.fsdecode(b'ml\xff "\033[2J'))
    assert as_json("check", *QUICK, *options, status=3)["message"] == (
        'no port matches --expect-up ml? "?[2J')
    report = as_json("doctor", *options)
    [execd] = tomllib.loads(report["telegraf"])["inputs"]["execd"]
    assert execd["command"][-1] == 'ml? "?[2J'
    assert '\n  ExpectUp "ml? \\"?[2J"\n' in report["collectd"]
    assert report["collectd"] in ibsweep("doctor", *options).stdout


def test_links_are_filtered(sim, plan):
    sim.unlink("node0006", 1)
    sim.model.set("leaf02", 2, link_downs=0)
    sim.model.degrade("leaf01", 5, speed="EDR")
    sim.model.set("node0002", 1, symbol_errors=65535)
    sim.model.set("leaf01", 2, rcv_errors=4)
    options = "links", *QUICK, "--expected-topology", plan

    def peers(*filters):
        return [row["peer"] for row in as_json(*options, *filters, sim=sim)]

    assert len(peers()) == 16
    assert peers("--down") == ["node0006"]
    assert peers("--degraded") == ["spine01"]
    assert peers("--errors") == ["node0002"]
    assert peers("--down", "--errors", "--node", "leaf02") == ["node0006"]
    table = ibsweep(*options, "--down", "--degraded", "--errors", sim=sim)
    assert [re.split("  +", row) for row in table.stdout.splitlines()] == [
        "NODE PORT PEER PORT LINK RATE STATE OUT IN ERRORS".split(),
        ["leaf01", "2", "node0002", "1", "4X HDR", "200 Gb/s", "Active", "0%",
         "0%", "symbol_errors=65535+ rcv_errors=4"],
        ["leaf01", "5", "spine01", "1", "4X EDR", "100 Gb/s", "Degraded", "0%",
         "0%", "none"],
        ["leaf02", "2", "node0006", "1", "-", "-", "Down", "-", "-", "none"]]


def test_links_give_each_end_and_direction_its_own_figures(sim):
    sim.model.set_traffic("node0002", 1, HDR_BPS / 2)
    sim.model.set("leaf01", 2, rcv_errors=4)
    options = "links", "--interval", 0.2, "--node", "node0002"

    def measured():
        [row] = as_json(*options, sim=sim)
        return row["xmit_bps"] == pytest.approx(HDR_BPS / 2, rel=0.05) and row

    row = wait_for(measured, "half the link's rate")
    assert row["xmit_utilization"] == pytest.approx(row["xmit_bps"] / HDR_BPS)
    assert (row["rcv_bps"], row["rcv_errors"], row["peer_rcv_errors"]) == (
        0, 0, 4)
    [cells] = csv.DictReader(io.StringIO(
        ibsweep(*options, "--csv", sim=sim).stdout))
    assert {key for key, cell in cells.items() if cell} == set(row)
    assert all(cells[key] == str(row[key]) for key in row if "xmit" not in key)
    assert ibsweep("links", *QUICK, "--csv", "--down",
                   sim=sim).stdout == ",".join(cells) + "\n"


def test_top_in_a_pipe_repeats_plain_tables_in_rank_order(sim):
    sim.model.set_traffic("leaf01", 5, 0.1 * HDR_BPS)
    sim.model.set_traffic("leaf02", 7, 0.9 * HDR_BPS)
    sim.model.set_rate("spine01", 3, xmit_wait=0.5 * HDR_BPS / 64)
    sim.model.set("node0003", 1, symbol_errors=60000)
    sim.model.set_rate("node0007", 1, rcv_errors=100)
    options = "top", "--interval", 0.2, "--count", 2
    text = ibsweep(*options, "--limit", 1, sim=sim).stdout
    assert "\033" not in text
    assert re.findall(r"^(.*): 1 of (\d)\nNODE .*\n(\w+)", text, re.M) == 2 * [
        ("Busiest", "2", "leaf02"), ("Most stalled", "1", "spine01"),
        ("Most errors", "2", "node0007")]
    views = ibsweep(*options, "--json", sim=sim).stdout.splitlines()
    assert [[port["node"] for key in ("busiest", "stalled", "erring")
             for port in json.loads(view)[key]] for view in views] == 2 * [
        ["leaf02", "leaf01", "spine01", "node0007", "node0003"]]


@pytest.mark.parametrize("fabric, shape", [
    (fat_tree(8, radix=8, sharp=True), "fat_tree"), (torus(3, 3), "torus"),
    (assorted(), "single_switch")], ids=["tree", "torus", "assorted"])
def test_a_saved_topology_is_the_fabric_and_serves_as_the_plan(
        tmp_path, fabric, shape):
    saved = tmp_path / "saved"
    with Sim(fabric) as sim:
        give_managers(sim)
        live = as_json("topology", "--save", saved, sim=sim)
        assert as_json("check", *QUICK, "--expected-topology", saved,
                       sim=sim)["findings"] == []
        assert as_json("diff", saved, sim=sim) == []
    assert (live["shape"], live["hcas"]) == (shape, len(fabric.of_kind("hca")))
    assert as_json("diff", dump(tmp_path, fabric), saved) == []
    again = as_json("topology", "--from", saved)
    for found in live, again:
        found["by_switch"].sort(key=lambda row: row["node"])
    assert again == live


def test_ibsim_loads_a_saved_topology_as_it_is(sim, tmp_path):
    saved = tmp_path / "saved"
    sim.model.set_description("node0002", 'a "b" w=1 #c')
    sim.model.set_link("node0003", 1, 1, "QDR")
    ibsweep("topology", "--save", saved, sim=sim)
    copy = fat_tree(8, radix=8)
    copy.text = lambda for_ibsim: saved.read_text()
    with Sim(copy, model=False) as loaded:
        changes = as_json("diff", saved, sim=loaded, status=1)
    # ibsim ends a description at its first quote.
    assert [(c["change"], c["new"]["node"]) for c in changes] == [
        ("node_renamed", "a")]


def test_saving_says_what_it_leaves_out(sim, plan):
    sim.unlink("node0006", 1)
    done = ibsweep("topology", "--expected-topology", plan, "--save", "-",
                   sim=sim)
    assert "left out: 1 expected link" in done.stderr
    assert as_json("topology", "--from", "-", input=done.stdout)["hcas"] == 7


def test_diff_against_the_fabric(sim, plan):
    sim.unlink("node0006", 1)
    sim.model.degrade("leaf01", 5, width=2)
    assert [(c["change"], c["old"]["node"], c.get("new", {}).get("width"))
            for c in as_json("diff", plan, sim=sim, status=1)] == [
        ("node_removed", "node0006", None), ("link_removed", "leaf02", None),
        ("link_changed", "leaf01", 2)]


def test_a_live_map_colours_load_and_findings(sim, plan):
    sim.unlink("leaf02", 8)
    sim.route()
    sim.model.degrade("node0002", 1, width=1)
    sim.model.set_traffic("leaf01", 5, 0.3 * HDR_BPS)
    text = ibsweep("map", "--interval", 0.3, "--expected-topology", plan,
                   sim=sim).stdout
    names = dict(re.findall(r"(box\d+) \[label=<<b>(\w+)", text))
    lines = {tuple(sorted([names[a], names[b]])): style for a, b, style
             in re.findall(r"(box\d+) -- (box\d+) \[(.*)", text)}
    key = {words.strip(): colour for colour, words in re.findall(
        r'color="(#\w+)">&#9632;</font> (.*?)  ', text)}
    assert key["under 10%"] in lines["leaf02", "spine01"]
    assert key["from 10%"] in lines["leaf01", "spine01"]
    assert key["link_down"] in lines["leaf02", "spine02"]
    assert [ends for ends in lines if "dashed" in lines[ends]] == [
        ("leaf02", "spine02")]
    assert re.findall(rf'tooltip="(\w+)", color="{key["warning"]}"', text) == [
        "leaf01"]


def test_hostile_descriptions_stay_text_and_no_counter_is_cleared(sim,
                                                                  tmp_path):
    """Both hold for each command, so one round of them shows both."""
    need(shutil.which("dot"), "graphviz")
    before = dump(tmp_path, sim.fabric)
    raw = b'=1\033[2J\x07\r\n\x9b\xc2\x9b\xff"<\\\xe2\x80\xae%n'
    shown = '=1?[2J?  ???"<\\?%n'
    for node in "node0001", "leaf02":
        sim.model.set_description(node, raw)
    sim.model.degrade("leaf02", 2, width=1)
    sim.model.set_capabilities("leaf02", "narrow_errors")
    sim.model.set("leaf02", 3, symbol_errors=65000)
    for status, *args in [
            (1, "check", *QUICK), (0, "links", *QUICK), (0, "topology"),
            (0, "top", *QUICK, "--count", 1), (1, "diff", before),
            (0, "doctor")]:
        text = ibsweep(*args, sim=sim, status=status).stdout
        assert re.fullmatch("[ -~\n]+", text), args
        assert shown in text or args == ["topology"], args
        assert json.dumps(shown)[1:-1] in json.dumps(
            as_json(*args, sim=sim, status=status)), args
    rows = csv.DictReader(io.StringIO(
        ibsweep("links", *QUICK, "--csv", sim=sim).stdout))
    assert {row["node"] for row in rows} == {"leaf01", "'" + shown}
    ibsweep("topology", "--save", tmp_path / "saved", sim=sim)
    assert as_json("diff", tmp_path / "saved", sim=sim) == []
    ibsweep("map", *QUICK, "-o", tmp_path / "m.svg", sim=sim)
    assert shown.replace(" ", "") in re.sub(r"\s", "", "".join(
        ElementTree.parse(tmp_path / "m.svg").getroot().itertext()))
    assert sim.perfquery("leaf02", 3)["SymbolErrorCounter"] == 65000


def hold_in_init(sim):
    sim.unlink("node0001", 1)
    sim.relink("node0001", 1, route=False)


def silence_hosts(sim):
    for node in sim.fabric.of_kind("hca"):
        sim.model.silence(node, smp=False)


# The step that must say so, its exit code, a word of the cure, and the fault.
AILMENTS = [
    ("device", 2, "modprobe", lambda sim: sim.local.remove_devices()),
    ("device", 2, "RoCE",
     lambda sim: sim.local.add_device("mlx5_1", roce=True)),
    ("module", 2, "modprobe ib_umad", lambda sim: sim.local.unload_umad()),
    ("permission", 2, "root", lambda sim: sim.local.deny()),
    ("port", 2, "cable", lambda sim: sim.unlink("node0001", 1)),
    ("port", 2, "opensm", hold_in_init),
    ("pkey", 1, "partitions.conf", lambda sim: sim.local.set_pkeys([0x7fff])),
    ("discovery", 2, "M_Key", lambda sim: sim.model.set_m_key(0x1234)),
    ("subnet_manager", 1, "start one",
     lambda sim: sim.model.set_sm("node0001", None)),
    ("subnet_manager", 1, "all but one",
     lambda sim: sim.model.set_sm("node0005")),
    ("counters", 1, "8 of 32 ports", silence_hosts),
]


def ailing(report):
    return {step["check"]: step["message"] for step in report["checks"]
            if step["status"] != "ok"}


@pytest.mark.parametrize("step, status, cure, cause", AILMENTS,
                         ids=[f"{row[0]}-{row[2]}" for row in AILMENTS])
def test_doctor_names_the_one_cause_and_its_cure(sim, step, status, cure,
                                                 cause):
    cause(sim)
    brief = ["--mad-timeout", 0.03] if step == "discovery" else []
    report = as_json("doctor", *brief, sim=sim, status=status)
    assert list(ailing(report)) == [step] and cure in ailing(report)[step]
    assert ("telegraf" in report) == (status < 2)
    if step == "discovery":  # the model counts a wrong key as misaddressed
        sim.model.stats.misaddressed = 0


def test_doctor_finds_a_missing_helper_and_a_bad_file(sim):
    assert re.search(r"^FAIL  helper +.*/none.*IBSWEEP_DISCOVER", ibsweep(
        "doctor", sim=sim, status=2, env={"IBSWEEP_DISCOVER": "/none"}).stdout,
        re.M)
    assert list(ailing(as_json("doctor", "--node-name-map", "/none", sim=sim,
                               status=2))) == ["files"]


def test_doctor_suggests_what_works_and_carries_its_options_over(sim):
    (sim.dir / "names").write_text(f'{sim.fabric["leaf02"].guid:#x} "rack2"')
    report = as_json("doctor", "--fabric", 'rail "1"', "--mute=sm_no_standby",
                     "--mad-timeout", "200ms", "--node-name-map", "names",
                     "--stock-names", "--clear-counters=false", sim=sim)
    tables = tomllib.loads(report["telegraf"])
    assert list(tables) == ["inputs"]  # Telegraf has its [agent] already
    [config] = tables["inputs"]["execd"]
    assert config["command"] == [
        "ibsweep-execd", "--source", "fabric", "--fabric", 'rail "1"',
        "--mute", "sm_no_standby", "--mad-timeout", "200ms",
        "--node-name-map", str(sim.dir.resolve() / "names"), "--stock-names",
        "--clear-counters=false"]
    with Execd(sim, *config["command"][1:]) as execd:
        execd.ready()
        sweep = execd.sweep()
    assert_whole_fabric(sweep, sim.fabric)
    assert f"a sweep is {len(sweep.records)} lines" in report["telegraf"]
    with Collectd(sim, report["collectd"].replace("Interval 10",
                                                  "Interval 0.2")) as collectd:
        wait_for(lambda: any("rack2" in value["host"] for value in list(
            collectd.receiver.values)), "a value under the mapped name")


@pytest.mark.parametrize("command", [
    "ibnetdiscover", "ibnetdiscover --grouping", "ibnetdiscover --full",
    "ibnetdiscover --show --max_hops 2>&1",
    "script -qc ibnetdiscover log >/dev/null; cat log"])
def test_each_way_of_saving_the_stock_tool_gives_the_fabric(sim, plan,
                                                            command):
    text = sim.run("/bin/sh", "-c", command,
                   env={"PATH": "/usr/sbin:/usr/bin:/bin"}).stdout
    assert as_json("diff", plan, "-", input=text) == []
