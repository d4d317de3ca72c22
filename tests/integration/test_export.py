"""`ibsweep export` and its file, and the same metrics through Telegraf."""
import os
import re
import resource
import select
import signal
import subprocess
import tomllib
from fnmatch import fnmatch

import pytest

from support import ROOT, Sim, fat_tree, program, wait_for
from support.cli import ibsweep
from support.expect import ports_of
from support.findings import give_managers
from support.process import environment
from support.prometheus import (NodeExporter, Page, TelegrafExporter, promtool,
                                read_page, start_export)
from support.released import (AWKWARD, PATIENT, SAVED, break_fabric,
                              mixed_tree, write_files)
from support.servers import shipped
from support.sysfs import Sysfs

STAMP = "ib_collector_timestamp_seconds"


@pytest.fixture
def sim():
    with Sim(fat_tree(8, radix=8)) as sim:
        give_managers(sim)
        yield sim


@pytest.fixture
def path(tmp_path):
    (tmp_path / "textfiles").mkdir()
    return tmp_path / "textfiles/ib.prom"


def stamp(path):
    return max((row["value"] for row in read_page(path).find(STAMP)), default=0)


def test_one_look_has_every_port_with_rates_and_slow_records(sim):
    sim.model.set_traffic("leaf01", 5, 40e9)
    page = Page(ibsweep("export", "--health", "--ber-window", 0.2, "--routes",
                        "--detail", "full", "--interval", 0.3,
                        "--port-interval", 60, *PATIENT.split(), sim=sim).stdout)
    promtool("check", "metrics", text=page.text)
    for name in ("ib_port_xmit_bps", "ib_port_rcv_looping_errors_total",
                 "ib_phy_raw_errors_total", "ib_cable_info"):
        assert {(int(row["node_guid"], 16), int(row["port"]))
                for row in page.find(name)} == ports_of(sim.fabric), name
    busy, = page.find("ib_port_xmit_bps", node="leaf01", port="5")
    assert busy["value"] == pytest.approx(40e9, rel=0.5)
    assert page.find("ib_routes_routes_checked")[0]["value"] == 8 * 7


def test_every_name_of_the_catalogue_suits_promtool_and_telegraf():
    names = subprocess.check_output(
        [program("ibsweep-reference"), "prometheus-names"], text=True)
    types = dict(re.findall(r"(?m)^(\S+) (\S+)$", names))
    promtool("check", "metrics", text="".join(
        f"# HELP {name} Some.\n# TYPE {name} {kind}\n{name} 1\n"
        for name, kind in types.items()))
    globs = tomllib.loads(shipped("telegraf/prometheus.conf"))[
        "outputs"]["prometheus_client"][0]["metric_types"]
    for name, kind in types.items():
        assert [kind] == ([key for key in globs if any(
            fnmatch(name, glob) for glob in globs[key])] or ["untyped"]), name


def test_a_failed_look_prints_nothing(sim):
    sim.local.unload_umad()
    done = ibsweep("export", sim=sim, status=3)
    assert not done.stdout and "ib_umad" in done.stderr


@pytest.mark.parametrize("words, said", [
    ("--textfile {}/ib.txt", "only *.prom"),
    ("--textfile {}/none/ib.prom", "needs a folder"),
    ("--textfile {}/folder.prom", "cannot replace"),
    ("--clear-counters", "never clears")])
def test_bad_usage(tmp_path, words, said):
    (tmp_path / "folder.prom").mkdir()
    assert said in ibsweep("export", "--source", "host", "--sysfs-root",
                           tmp_path, *words.format(tmp_path).split(),
                           status=3).stderr


def test_the_file_is_whole_readable_and_goes_with_its_writer(sim, path):
    child = start_export(sim, path, *PATIENT.split(), umask=0o077)
    first = stamp(path)
    while stamp(path) < first + 2:
        assert len(read_page(path).find("ib_port_up")) == 32
        assert list(path.parent.glob("*.prom")) == [path]
    assert path.stat().st_mode & 0o777 == 0o644
    assert "another ibsweep export" in ibsweep(
        "export", "--textfile", path, sim=sim, status=3).stderr
    assert child.poll() is None and path.exists()
    child.terminate()
    assert child.wait(30) == -signal.SIGTERM
    assert os.listdir(path.parent) == ["ib.prom.lock"]


def test_a_full_disk_takes_the_file_away_until_there_is_room(sim, path):
    child = start_export(sim, path, *PATIENT.split(), stderr=subprocess.PIPE,
                         text=True)
    room = resource.prlimit(child.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (20000, room[1]))
    wait_for(lambda: not path.exists(), "the file to go")
    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, room)
    first = wait_for(lambda: stamp(path), "the file")
    wait_for(lambda: stamp(path) > first, "another sweep")
    child.terminate()
    log = child.communicate()[1]
    assert log.count("cannot write") == log.count("is written again") == 1


def test_a_hung_exporter_loses_its_file(sim, path, tmp_path):
    """It hangs in a log line, as nothing reads its standard error."""
    reader, writer = os.pipe()
    mutes = tmp_path / "mutes"
    mutes.write_text("")
    child = start_export(sim, path, "--sweep-timeout", 0.5, "--mute-file",
                         mutes, stderr=writer)
    with subprocess.Popen(["yes"], stdout=writer) as filler:
        try:
            wait_for(lambda: not select.select([], [writer], [], 0)[1],
                     "a full pipe")
        finally:
            filler.kill()
    mutes.write_text("no_such_kind\n")
    wait_for(lambda: not path.exists(), "the file to go")
    assert child.poll() is None
    os.read(reader, 1 << 20)
    wait_for(path.exists, "the file")
    os.close(writer)
    child.terminate()
    child.wait()
    os.close(reader)


def test_the_unit_runs_and_cleans_up_after_a_kill(sim, path):
    """Its commands, expanded as systemd would. No systemd runs them."""
    unit = (ROOT / "contrib/systemd/ibsweep-export@.service").read_text()
    for old, new in {"/usr/bin/ibsweep": program("ibsweep"), "%i": "rail1",
                     "%S": path.parents[1], "${TEXTFILE_DIR}": path.parent,
                     "$OPTIONS": PATIENT + " --interval 0.2"}.items():
        unit = unit.replace(old, str(new))
    commands = dict(re.findall(r"(?m)^(Exec\w+)=(.*)", unit))
    child = sim.spawn(commands["ExecStart"].split())
    path = path.with_name("ibsweep-rail1.prom")
    wait_for(lambda: read_page(path).find(STAMP, fabric="rail1"), "the file")
    child.kill()
    child.wait()
    assert path.exists()
    subprocess.run(commands["ExecStopPost"].split(), check=True)
    assert os.listdir(path.parent) == ["ibsweep-rail1.prom.lock"]


def test_node_exporter_takes_two_rails_and_the_host(sim, path, tmp_path):
    Sysfs(tmp_path / "sys").add("mlx5_0").count("hw_counters", RxWords=7)
    options = {"a": ["--fabric", "a"],
               "b": ["--fabric", "b", "--detail", "full"],
               "host": ["--source", "host", "--sysfs-root", tmp_path / "sys"]}
    for name, words in options.items():
        start_export(sim, path.with_stem(name), *words, *PATIENT.split())
    with NodeExporter(path.parent) as exporter:
        page = Page(exporter.text("/metrics"))
        assert "level=error" not in exporter.log
    assert page.find("node_textfile_scrape_error") == [{"value": 0}]
    assert len(page.find("ib_port_up")) == 64
    assert page.find("ib_hca_hw_rxwords_total")[0]["value"] == 7
    assert sorted(row.get("fabric", "") for row in page.find(STAMP)) \
        == ["", "a", "b"]


# Clocks, and what depends on when or how often a collector has looked.
MOVING = re.compile(
    r"_seconds$|_ber$|_raw_errors_total$|_since$|_sm_activity$|_mads$")


def steady(page):
    return {key: None if MOVING.search(key[0]) else value
            for key, value in page.samples.items() if key[0].startswith("ib_")}


@pytest.mark.slow
def test_both_routes_give_the_same_names_labels_types_and_values(path):
    folder = write_files(path.parents[1])
    (folder / "jobs").write_text("7 node000[1-3]\n")
    options = [*PATIENT.split(), "--source", "all", "--sysfs-root",
               folder / "faulty", "--expected-topology", SAVED, "--detail",
               "full", "--detail-sweeps", 2, "--health", "--health-period", 4,
               "--ber-window", 1, "--routes", "--jobs-file", folder / "jobs",
               "--mute", "ber_high"]
    with Sim(mixed_tree()) as sim:
        give_managers(sim)
        break_fabric(sim)
        sim.model.hardware.set_module("leaf01", 5, "transceiver", 'a"\\,b=')
        sim.model.set("leaf01", 5, xmit_data=2**58 + 1)
        start_export(sim, path, *options, "--state-dir", folder / "state")
        with TelegrafExporter(sim, *options) as telegraf:
            pages = []

            def agree():
                pages[:] = read_page(path), Page(telegraf.text("/metrics"))
                return (steady(pages[0]) == steady(pages[1])
                        and pages[0].find("ib_routes_routes_checked")
                        and pages[0].find("ib_phy_raw_ber"))
            try:
                wait_for(agree, "the same metrics", 60, 0.3)
            finally:
                assert not steady(pages[0]).items() ^ steady(pages[1]).items()
            assert not telegraf.errors
    file, served = pages
    assert file.types == served.types
    for page in pages:
        promtool("check", "metrics", text=page.text)
        assert page.find("ib_port_up", node=AWKWARD)
        assert page.find("ib_cable_info", serial='a"\\,b=')
        assert page.find("ib_alarm_info", kind="link_down")[0]["fault"]
        assert page.find("ib_event_timestamp_seconds", kind="link_down")
        assert page.find("ib_job_nodes", job_id="7")[0]["value"] == 3
        assert page.find("ib_hca_up", device="mlx5_0")
        assert not {"job", "instance", "host"} & {
            name for _, labels in page.samples for name, _ in labels}


def test_execd_can_write_records_and_metrics_at_once(tmp_path):
    Sysfs(tmp_path).add("mlx5_0")
    for form, names in {"records": {"ib_hca"}, "prometheus": {"ibsweep"},
                        "both": {"ib_hca", "ibsweep"}}.items():
        text = subprocess.check_output(
            [program("ibsweep-execd"), "--once", "--sysfs-root", tmp_path,
             "--format", form], text=True, env=environment())
        assert set(re.findall(r"(?m)^(ib_hca|ibsweep)\b", text)) == names
