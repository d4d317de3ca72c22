"""Ten minutes of a large fabric through Telegraf into InfluxDB.

    tests/bench/store.py [HOSTS [SECONDS]]

With the supplied every-second.conf and influxdb.conf. A copy of what
ibsweep-execd writes is counted against what the database holds.
"""
import collections
import os
import re
import sys
import time
from pathlib import Path

from sides import load, port_count, set_switch_errors, table
from support import Sim, fat_tree, wait_for
from support.findings import give_managers
from support.servers import InfluxDB, Telegraf, shipped

# A field that each line of the record has.
COUNTED = {"ib_port": "lid", "ib_node": "reachable", "ib_fabric": "links",
           "ib_collector": "sweep_seconds", "ib_finding": "active"}


class CopyingTelegraf(Telegraf):
    def __init__(self, sim, influx):
        source = shipped("telegraf/every-second.conf", {
            '["ibsweep-execd",':
            '["sh", "-c", "ibsweep-execd \\"$@\\" | tee copy", "sh",'})
        super().__init__(sim, [source, shipped("telegraf/influxdb.conf")],
                         influx)

    def _answers(self):
        return (self.dir / "copy").exists()


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def peak_mb(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def written(path, after, until):
    lines, size = collections.Counter(), 0
    with open(path, "rb") as copy:
        for line in copy:
            if line.endswith(b"\n") and after < int(line[-20:]) <= until:
                lines[re.match(rb"\w+", line)[0].decode()] += 1
                size += len(line)
    return lines, size


def pull_cable(sim, influx):
    """Seconds until the database has the finding."""
    host = sim.fabric.of_kind("hca")[-1]
    start = time.monotonic()
    sim.unlink(host, 1)
    wait_for(lambda: influx.count(
        "active", "ib_finding WHERE kind = 'link_down'"), "link_down", 120)
    return time.monotonic() - start


def watch(sim, influx, telegraf, seconds):
    wait_for(lambda: influx.count(
        "ports_read", "ib_collector WHERE ports_read > 0") > 1,
        "the first sweeps", 900, 1)
    servers = telegraf, influx
    after, used = time.time_ns(), [*map(cpu_seconds, servers)]
    time.sleep(seconds / 2)
    found_s = pull_cable(sim, influx)
    time.sleep(seconds - (time.time_ns() - after) / 1e9)
    until = time.time_ns()
    shares = [(cpu_seconds(server) - before) / seconds
              for server, before in zip(servers, used)]
    wait_for(lambda: influx.count(
        "ports_read", f"ib_collector WHERE time > {until}") > 1,
        "the last sweep", 300, 1)
    return after, until, [
        ["Seconds from a pulled cable to its finding in the database",
         f"{found_s:.1f}"],
        *([f"{name}: cores, peak MB", f"{share:.2f}, {peak_mb(server):.0f}"]
          for name, share, server
          in zip(["Telegraf", "InfluxDB"], shares, servers))]


def main():
    hosts = int(sys.argv[1]) if sys.argv[1:] else 11664
    seconds = int(sys.argv[2]) if sys.argv[2:] else 600
    with Sim(fat_tree(hosts)) as sim, InfluxDB() as influx:
        load(sim)
        give_managers(sim)
        set_switch_errors(sim, "wide_errors")
        ports = port_count(sim.fabric)
        with CopyingTelegraf(sim, influx) as telegraf:
            after, until, rows = watch(sim, influx, telegraf, seconds)
            lines, size = written(telegraf.dir / "copy", after, until)
            assert not telegraf.errors and "overflow" not in telegraf.log
        span = f"WHERE time > {after} AND time <= {until}"
        table(f"{ports:,} ports for {seconds} s",
              ["Record", "Lines written", "Lines stored"],
              *([name, f"{lines[name]:,}",
                 f"{influx.count(field, f'{name} {span}'):,}"]
                for name, field in COUNTED.items()))
        each = [row["count"] for row in influx.query(
            f"SELECT count(lid) FROM ib_port {span} GROUP BY node_guid, port")]
        sweep, = influx.query(
            "SELECT median(sweep_seconds), min(ports_read) "
            f"FROM ib_collector {span}")
        table("And", ["Measure", "Result"],
              ["Ports stored", f"{len(each):,}"],
              ["Records of each, fewest to most",
               f"{min(each)} to {max(each)}"],
              ["Seconds from sweep to sweep, and of a sweep",
               f"{seconds / lines['ib_collector']:.2f}, "
               f"{sweep['median']:.2f}"],
              ["Fewest ports read in a sweep", f"{sweep['min']:,}"],
              ["Lines, and MB, a second", f"{lines.total() / seconds:,.0f}, "
               f"{size / seconds / 1e6:.2f}"], *rows)


if __name__ == "__main__":
    main()
