"""The dashboard of one job, which may have ended."""
from grafana import Json, dashboard, graph, stat, table, variable
from queries import FABRIC, FABRICS, over_time

JOB = FABRIC + " AND job_id =~ /^${job:regex}$/"
# What the host source finds belongs to no fabric.
NAMING_IT = (f"({FABRIC} OR fabric = '') AND "
             "jobs =~ /(^|,)${job:regex}(,|$)/ AND $timeFilter")


def findings(choice: str, columns: str) -> str:
    """One row for each finding, at the first or last sweep that named it."""
    return (f"SELECT {columns} FROM (SELECT {choice}(active) AS active, "
            f"message FROM ib_finding WHERE {NAMING_IT} GROUP BY *)")


def job() -> Json:
    def most(title: str, field: str, alarm: str = "") -> Json:
        return stat(title, f"SELECT max({field}) FROM ib_job WHERE {JOB} AND "
                    "$timeFilter", alarm)

    return dashboard("job", "job", "6h", "1m", [FABRICS, variable(
        "job", f"SHOW TAG VALUES FROM ib_job WITH KEY = job_id WHERE {FABRIC}")
    ], findings("first", "kind, message"), [
        most("Hosts", "nodes"),
        most("Leaves", "leaves"),
        most("Findings at once", "findings", "red"),
        most("Shared hosts", "nodes_shared", "orange"),
        most("Unmapped hosts", "nodes_unmapped", "orange"),
        stat("Jobs in all", "SELECT last(jobs_running) FROM ib_collector "
             f"WHERE {FABRIC} AND $timeFilter"),
        table("Findings", "On its hosts and paths, as they last stood while "
              "it ran.", findings(
                  "last", "active, severity, kind, message, node, port, "
                  "node_guid, host"), 24),
        graph("Traffic", "Of its hosts. Empty while one is shared with "
              "another job, or unmapped.", over_time(
                  "mean(xmit_bps) AS sent, mean(rcv_bps) AS received",
                  "ib_job", JOB), "bps"),
        graph("Stall", "The worst of its hosts' links and its uplinks. If "
              "this stays at 0, congestion is not what slows the job.",
              over_time("max(stall_ratio_max) AS worst", "ib_job", JOB),
              "percentunit"),
        graph("Active findings", "",
              over_time("max(findings) AS findings", "ib_job", JOB))])
