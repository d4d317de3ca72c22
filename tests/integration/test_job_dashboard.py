"""Every query of the dashboard for one job, against the real store."""
import time

from pytest import approx

from support import Execd
from support.dashboards import grafana_queries, interpolate
from support.findings import give_managers
from support.process import LineReader
from support.servers import InfluxDB

HDR = 200e9
JOB = "7+1"


def record(sim, jobs):
    """The lines of a job that has a fault of its own, and then ends."""
    def sweep_until(words):
        deadline, seen = time.monotonic() + 30, ""
        while words not in seen:
            assert time.monotonic() < deadline, words
            time.sleep(0.3)
            execd.process.stdin.write(b"\n")
            seen = ""
            while "ib_collector" not in seen:
                seen += output.read(60).decode() + "\n"
            lines.append(seen)

    lines = []
    others = "17+1 node[0003-0004]\n771 node[0003,0007]\n"
    jobs.write_text(f"{others}{JOB} node[0002,0005-0006]\n")
    give_managers(sim)
    sim.model.degrade("node0003", 1, width=1)
    sim.model.degrade("leaf02", 5, width=1)
    sim.model.set_traffic("node0002", 1, 0.2 * HDR)
    sim.model.set_traffic("leaf02", 1, 0.1 * HDR)
    sim.model.set_rate("leaf01", 7, xmit_wait=0.04 * HDR / 64)
    with Execd(sim, "--jobs-file", jobs, "--congestion-sweeps", 250) as execd:
        execd.ready()
        output = LineReader(execd.process.stdout)
        for _ in range(3):
            sweep_until("job_count")
        jobs.write_text(others)
        sweep_until("jobs_running=2i")
    return "".join(lines)


def test_one_job(sim, tmp_path):
    def column(title, name, fabric="default"):
        rows = influx.query(interpolate(queries[title], *span, interval="1h",
                                        fabric=fabric, job=JOB))
        return [row[name] for row in rows if row.get(name) is not None]

    queries = grafana_queries("job")
    start = time.time()
    lines = record(sim, tmp_path / "jobs")
    span = start, time.time()
    expected = [
        ("$fabric", "value", "default"), ("$job", "value", "17+1", JOB, "771"),
        ("marks", "kind", "link_degraded"), ("Findings", "node", "leaf02"),
        ("Findings", "active", 1), ("Hosts", "max", 3), ("Leaves", "max", 2),
        ("Findings at once", "max", 1), ("Shared hosts", "max", 0),
        ("Unmapped hosts", "max", 0), ("Jobs in all", "last", 2)]
    curves = [("Traffic", "sent", 0.2 * HDR), ("Stall", "worst", 0.04),
              ("Traffic", "received", 0.1 * HDR),
              ("Active findings", "findings", 1)]
    assert set(queries) == {title for title, *_ in expected + curves}
    with InfluxDB() as influx:
        influx.query("CREATE DATABASE ibsweep")
        influx.request("POST", "/write?db=ibsweep", lines.encode())
        for title, name, *values in expected:
            assert column(title, name) == values, title
        for title, name, value in curves:
            assert column(title, name)[-1] == approx(value, rel=0.25), title
        for title, name, *_ in expected[1:] + curves:
            assert not column(title, name, fabric="other"), title
