"""The weekly review, link by link.

InfluxDB has each rise in ib_link. A scrape would miss most of those, so PromQL
takes the rises from the ports' totals, and joins the two ends itself.
"""
import promql
from grafana import Dashboard, Json, Query, graph, table
from queries import (FABRICS, PORT, STEPS, marks, new_errors, over_time,
                     times_raised)
from scopes import FABRIC, RAISED, Scope, equal, kinds

ENDS = f"{PORT}, peer_guid"
NEAR, FAR = '"node_guid", "port"', '"peer_guid", "peer_port"'
SHOWN = f"{FABRIC.influxql} AND $timeFilter"


def _steps(record: str, *fields: str) -> dict[str, str]:
    return {field: f"SELECT max(rise) AS {field} FROM (SELECT sum({field}) AS "
                   f"rise FROM {record} WHERE {FABRIC.influxql} AND {STEPS}, "
                   f"host) WHERE {STEPS}" for field in fields}


def hours(title: str, *fields: str) -> Json:
    return graph(title, "New in each step.", Query(
        _steps("ib_link", *fields),
        new_errors("ib_fabric", FABRIC, "fabric", *fields).promql),
        bars=True, step="1h")


def _named(ports: str, first: str = NEAR, second: str = FAR) -> str:
    """Gives each port the label `link`, as seen from the end `first`."""
    return f'label_join({ports}, "link", ":", {first}, {second})'


def _of_links(function: str, field: str, scope: Scope = FABRIC) -> str:
    """The rise at both ends, twice: under either name of the link."""
    hourly = promql.rise("ib_port", field, scope, ENDS, "1h")
    # Names change, and two collectors may differ in them.
    ids = "node_guid, port, peer_guid, peer_port"
    ports = (f"max by ({ids}) (sum by (instance, {ids}) "
             f"(sum_over_time({hourly}[$__range:1h])))")
    return (f"{function} by (link) "
            f"({_named(ports)} or {_named(ports, FAR, NEAR)})")


def _leading_ends() -> str:
    """One port of each link: the switch's, or that with the lower LID."""
    def lids(scope: Scope) -> str:
        return promql.across("max", ENDS, promql.series(
            "ib_port", "lid", scope, "last_over_time(%s[$__range])"))

    ranks = (f"{lids(FABRIC & equal('node_type', 'switch'))} or "
             f"{lids(FABRIC)} + 65536")
    ours = f"topk by (link) (1, {_named(ranks)})"
    theirs = f"max by (link) ({_named(ranks, FAR, NEAR)})"
    return f"({ours} unless on (link) {ours} > on (link) {theirs}) ^ 0"


def worst(title: str, about: str, field: str, in_promql: str = "") -> Json:
    """Without `in_promql`, the sum of both ends, and the peer's part."""
    peers = "" if in_promql else f"peer_{field}"
    more = peers and f", {peers}"
    sums = (f"SELECT sum({field}) AS {field}"
            f"{peers and f', sum({peers}) AS {peers}'} FROM ib_link "
            f"WHERE {SHOWN} GROUP BY host, {PORT}")
    return table(title, about, Query(
        {"": f"SELECT top({field}, 20) AS {field}{more}, {PORT} FROM (SELECT "
             f"max({field}) AS {field}{more} FROM ({sums}) GROUP BY {PORT}) "
             f"WHERE {field} > 0"},
        {field: f"topk(20, max by ({PORT}) ((("
                f"{in_promql or _of_links('sum', field)}) > 0) * on (link) "
                f"group_left ({PORT}) {_leading_ends()}))"}), sort=field)


def stored_hours() -> list[Json]:
    """Only InfluxDB has them, and they may be older than ib_link."""
    about = ("From the continuous queries of influxdb/hourly.iql. It is empty "
             "without them.")
    # "+" gives nothing if one of the fields has never been stored.
    both = ", ".join(
        f"(SELECT {field} AS errors FROM ib_port_hourly WHERE {SHOWN})"
        for field in ("symbol_errors", "rcv_errors"))
    sums = f"SELECT sum(errors) AS errors FROM {both} GROUP BY host, {PORT}"
    return [
        graph("Stored hours", about, Query(_steps(
            "ib_port_hourly", "symbol_errors", "rcv_errors", "link_recoveries",
            "link_downs", "xmit_discards"), {}), bars=True, step="1h"),
        table("Stored hours by port", f"Symbol and receive errors. {about}",
              Query({"": f"SELECT top(errors, 20) AS errors, {PORT} FROM "
                         f"(SELECT max(errors) AS errors FROM ({sums}) GROUP "
                         f"BY {PORT}) WHERE errors > 0"}, {}), sort="errors")]


def week() -> Dashboard:
    both = "At both ends of each link."
    hosts = _of_links("max", "link_downs", FABRIC & equal("node_type", "hca"))
    return Dashboard("trend", "errors of the week", "7d", "", [FABRICS], marks(
        FABRIC & RAISED & kinds("errors_rising", "link_errors")), [
        hours("Link errors", "symbol_errors", "rcv_errors"),
        hours("Retraining and link downs", "link_recoveries", "link_downs"),
        hours("Discards", "xmit_discards"),
        graph("Active findings", "", over_time(
            "ib_fabric", critical="max(findings_critical)",
            warning="max(findings_warning)"), step="1h"),
        worst("Most symbol errors", both, "symbol_errors"),
        worst("Most receive errors", both, "rcv_errors"),
        worst("Most link downs", "A host's link counts only the downs that "
              "the host has counted too, and so no boots.", "cable_downs",
              f"{hosts} or {_of_links('max', 'link_downs')}"),
        worst("Most discards", both, "xmit_discards"),
        table("Findings by kind", "How often each was raised.",
              times_raised(FABRIC, "kind, severity", in_steps=False), 24,
              sort="raised"),
        *stored_hours()])
