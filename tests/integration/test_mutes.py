"""The mute file in both agents and in check. Its logic is in ../logic."""
import time
from datetime import datetime, timedelta, timezone

import pytest

from support import wait_for
from support.cli import as_json, ibsweep
from support.collectd import Collectd
from support.findings import ends_with_only, finds, give_managers, standing

pytestmark = pytest.mark.wire


@pytest.fixture
def mutes(tmp_path):
    path = tmp_path / "mutes"
    path.touch()
    return path


def replace(path, text):
    """As editors and configuration managers do."""
    new = path.with_suffix(".new")
    new.write_text(text)
    new.replace(path)


def test_collectd_pages_when_a_line_is_taken_out(sim, mutes):
    def counts(muted, unmatched):
        def reached(sweep):
            fields = {value["type_instance"]: value["values"][0]
                      for value in sweep.values()
                      if value["plugin"] == "ib_collector"}
            return (fields["findings_muted"],
                    fields.get("mutes_unmatched")) == (muted, unmatched)
        collectd.until(reached, "the counts of mutes")

    give_managers(sim)
    sim.model.degrade("node0006", 1, width=1)
    mutes.write_text("@node[0005-0008] # new cables\n@laef01\nsoon\n")
    with Collectd(sim, f"""
            LoadPlugin ibsweep
            <Plugin ibsweep>
                Source "fabric"
                MuteFile "{mutes}"
            </Plugin>""") as collectd:
        counts(1, 1)
        mutes.unlink()
        wait_for(lambda: "stays in force" in collectd.log, "a warning")
        assert not collectd.receiver.notifications
        replace(mutes, "@node0005\n")
        counts(0, 0)
        [page] = wait_for(lambda: collectd.receiver.notifications, "a page")
        assert page["labels"]["alertname"].endswith("link_degraded")
        assert collectd.log.count(f'{mutes}:2: "laef01" matches no') == 1
        assert f'{mutes}:3: "soon" is no kind of finding' in collectd.log


def test_execd_mutes_until_the_time_and_tells_nothing_twice(sim, judge, mutes):
    execd = judge("--mute-file", mutes)
    fault = ("link_degraded", "warning", "leaf02", 2)
    sim.model.degrade("node0006", 1, width=1)
    finds(execd, fault)
    end = datetime.now(timezone(timedelta(hours=-8))) + timedelta(seconds=4)
    replace(mutes, f"@leaf02:1-4 until={end.isoformat()}\n")
    assert execd.sweep().collector["findings_muted"] == 1
    execd.until(standing, "the end of the mute")
    assert time.time() >= int(end.timestamp())
    sim.model.degrade("node0006", 1)
    ends_with_only(execd, fault)


def test_check_takes_a_file_and_reports_what_matches_nothing(sim, mutes):
    options = "check", "--interval", 0.05, "--mute-file", mutes
    give_managers(sim)
    sim.model.degrade("node0006", 1, width=1)
    mutes.write_text("@node0006 until=2020-01-01\n")
    assert not ibsweep(*options, sim=sim, status=1).stderr

    mutes.write_text("@node[0005-0008],ndoe0001\r\n", encoding="utf-16")
    done = ibsweep(*options, sim=sim)
    assert done.stdout.startswith("OK: no findings, 1 muted")
    assert "1 mute matches no known node or port" in done.stdout
    assert f'{mutes}:1: "ndoe0001" matches no known node' in done.stderr
    assert as_json(*options, "--mute", "@leaf01:1-4",
                   sim=sim)["mutes_unmatched"] == 2

    mutes.write_text("@*\ncollector_blind\n")
    ibsweep(*options, "--device", "absent", sim=sim, status=3)
    mutes.unlink()
    assert ibsweep(*options, sim=sim, status=3).stdout.startswith(
        f"UNKNOWN: cannot open {mutes}")
