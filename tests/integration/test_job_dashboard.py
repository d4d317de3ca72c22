"""Every query of the dashboard for one job, against the real stores."""
import time

from pytest import approx

from support import Execd
from support.findings import give_managers
from support.history import BOTH, History, sweep_until
from support.viewers import viewers

HDR = 200e9
JOB = "7+1"


def record(sim, jobs):
    """The sweeps of a job that has a fault of its own, and then ends."""
    others = "17+1 node[0003-0004]\n771 node[0003,0007]\n"
    jobs.write_text(f"{others}{JOB} node[0002,0005-0006]\n")
    give_managers(sim)
    sim.model.degrade("node0003", 1, width=1)
    sim.model.degrade("leaf02", 5, width=1)
    sim.model.set_traffic("node0002", 1, 0.2 * HDR)
    sim.model.set_traffic("leaf02", 1, 0.1 * HDR)
    sim.model.set_rate("leaf01", 7, xmit_wait=0.04 * HDR / 64)
    with Execd(sim, *BOTH, "--jobs-file", jobs, "--congestion-sweeps",
               250) as execd:
        sweeps = []
        for _ in range(6):
            sweeps += sweep_until(execd, "job_count")
            time.sleep(0.3)  # for the next sweep's rates
        jobs.write_text(others)
        return sweeps + sweep_until(execd, "jobs_running=2i", pause=0.3)


def test_one_job_that_two_collectors_saw(sim, tmp_path):
    def column(title, name, fabric="default"):
        return [row[name] for row in view.rows("job", title, fabric=fabric,
                                               job=JOB)
                if row.get(name) is not None]

    history = History()
    span = history.add_sweeps("ab", record(sim, tmp_path / "jobs"))
    expected = [
        ("$fabric", "value", "default"), ("$job", "value", "17+1", JOB, "771"),
        ("marks", "kind", "link_degraded"), ("Findings", "node", "leaf02"),
        ("Hosts", "value", 3), ("Leaves", "value", 2),
        ("Findings at once", "value", 1), ("Shared hosts", "value", 0),
        ("Unmapped hosts", "value", 0), ("Jobs in all", "value", 2)]
    curves = [("Traffic", "sent", 0.2 * HDR), ("Stall", "worst", 0.04),
              ("Traffic", "received", 0.1 * HDR),
              ("Active findings", "findings", 1)]
    with history.stores() as stores:
        for view in viewers(stores, span).values():
            assert set(view.parts("job")) == {
                title for title, *_ in expected + curves}
            for title, name, *values in expected:
                assert column(title, name) == values, title
            for title, name, value in curves:
                assert column(title, name)[-1] == approx(value, 0.25), title
            for title, name, *_ in expected[1:] + curves:
                assert not column(title, name, fabric="other"), title
