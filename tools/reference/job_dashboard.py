"""The dashboard of one job, which may have ended."""
from grafana import Dashboard, Json, Query, graph, stat, table
from promql import at_any_time, series
from queries import (FABRICS, choice, each_finding, latest, one_message,
                     over_time)
from scopes import FABRIC, FABRIC_OR_HOST, Scope, chosen, matching

JOB = FABRIC & chosen("job_id", "job")
NAMING_IT = FABRIC_OR_HOST & matching("jobs", "(.*,)?${job:regex}(,.*)?")


def findings() -> Query:
    """One row for each finding, at the last sweep that named the job."""
    def seen(scope: Scope) -> str:
        return at_any_time(series("ib_finding", "info", scope,
                                  "timestamp(%s) * 1000"))

    columns = "severity, kind, message, node, port, node_guid, host"
    return Query({"": f"SELECT active, {columns} FROM "
                      + each_finding("last", NAMING_IT, "$timeFilter")},
                 {"when": one_message(columns, NAMING_IT, seen)})


def marks() -> Query:
    return Query(
        {"": "SELECT kind, message FROM "
             + each_finding("first", NAMING_IT, "$timeFilter")},
        {"when": "min by (kind, message) ("
                 f"{series('ib_finding', 'info', NAMING_IT)} * ignoring "
                 "(message, jobs) group_left ib_finding_since * 1000)"})


def job() -> Dashboard:
    def most(title: str, field: str, alarm: str = "") -> Json:
        return stat(title, Query(
            {"": f"SELECT max({field}) AS value FROM ib_job WHERE "
                 f"{JOB.influxql} AND $timeFilter"},
            {"value": series("ib_job", field, JOB,
                             "max(max_over_time(%s[$__range]))")}), alarm)

    return Dashboard("job", "job", "6h", "1m", [
        FABRICS, choice("job_id", "ib_job", "nodes", FABRIC, "job")
    ], marks(), [
        most("Hosts", "nodes"),
        most("Leaves", "leaves"),
        most("Findings at once", "findings", "red"),
        most("Shared hosts", "nodes_shared", "orange"),
        most("Unmapped hosts", "nodes_unmapped", "orange"),
        stat("Jobs in all", latest("jobs_running", "ib_collector")),
        table("Findings", "On its hosts and paths, as they last stood while "
              "it ran.", findings(), 24),
        graph("Traffic", "Of its hosts. Empty while one is shared with "
              "another job, or unmapped.", over_time(
                  "ib_job", JOB, sent="mean(xmit_bps)",
                  received="mean(rcv_bps)"), "bps"),
        graph("Stall", "The worst of its hosts' links and its uplinks. If "
              "this stays at 0, congestion is not what slows the job.",
              over_time("ib_job", JOB, worst="max(stall_ratio_max)"),
              "percentunit"),
        graph("Active findings", "",
              over_time("ib_job", JOB, findings="max(findings)"))])
