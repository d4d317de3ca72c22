"""What InfluxDB takes for the errors of a fabric: from every port, and from
the fabric's totals.

    PYTHONPATH=tests /usr/bin/python3 tests/bench/panels.py

The data is synthetic: half an hour of ports that are written once a minute,
and of a fabric that is written once a second.
"""
import statistics
import time

from support.history import History, hours_ago
from support.servers import InfluxDB
from support.viewers import InfluxViewer

PORTS, MINUTES = 10000, 30
FIELDS = "symbol_errors", "rcv_errors", "link_recoveries", "link_downs"


def line(series, total, at):
    fields = ",".join(f"{name}={total}i" for name in FIELDS)
    return f"{series},fabric=f,host=a {fields} {at * 10**9}"


def fill(influx, start):
    for at in range(start, start + 60 * MINUTES, 60):
        history = History()
        history.lines = [
            line(f"ib_port,node_guid={port // 40},port={port % 40}",
                 at - start, at + port % 60) for port in range(PORTS)]
        history.lines += [line("ib_fabric", (at - start) * PORTS, at + second)
                          for second in range(60)]
        history.write_to(influx)


def seconds_for_each_counter(view, page, title):
    def once():
        began = time.perf_counter()
        rows = view.rows(page, title, fabric="f", guid=None, port=None)
        took = time.perf_counter() - began
        assert sum(row.get("rcv_errors") or 0
                   for row in rows) == PORTS * 60 * (MINUTES - 1)
        return took / len(view.parts(page)[title]["targets"])

    return statistics.median(once() for _ in range(3))


def main():
    start = hours_ago(1)
    with InfluxDB() as influx:
        fill(influx, start)
        view = InfluxViewer(influx, (start, start + 60 * MINUTES), 60)
        ports = seconds_for_each_counter(view, "node", "Errors at this end")
        totals = seconds_for_each_counter(view, "overview", "Errors")
    print(f"One counter of {PORTS} ports over {MINUTES} minutes: {ports:.2f} "
          f"s from the ports, {totals:.4f} s from the totals "
          f"({ports / totals:.0f} times)")


if __name__ == "__main__":
    main()
