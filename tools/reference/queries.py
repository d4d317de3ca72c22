"""What several dashboards ask, each in InfluxQL and in PromQL.

Several collectors may sweep one subnet. So sums and differences are taken for
each `host` or `instance`, and then the highest of them is shown.
"""
from collections.abc import Callable

import promql
from grafana import Choice, Query
from promql import live, series
from scopes import FABRIC, OF_A_SUBNET, OF_ONE_HOST, RAISED, Scope

PORT = "node, port, peer, peer_port, node_guid"
# All tags of a finding but the collector's.
FINDING = f"fabric, kind, severity, {PORT}, node_type, peer_guid, device"
STEPS = "$timeFilter GROUP BY time($__interval)"


def last(span: str) -> str:
    return f"time > ${{__to}}ms - {span} AND time <= ${{__to}}ms"


# It holds a record of each port, even with --port-interval 60.
NOW = last("2m")


def choice(tag: str, record: str, field: str, scope: Scope | None = None,
           name: str = "", many: bool = False) -> Choice:
    """A variable for `tag`, of the records that have `field`."""
    selector = series(record, field, scope) if scope else f"{record}_{field}"
    return Choice(
        name or tag, f"SHOW TAG VALUES FROM {record} WITH KEY = {tag}"
        + (f" WHERE {scope.influxql}" if scope else ""),
        f"label_values({selector}, {'instance' if tag == 'host' else tag})",
        many)


FABRICS = choice("fabric", "ib_fabric", "links")


def _also(by: str) -> str:
    return by and f", {by}"


def over_time(record: str, scope: Scope = FABRIC, by: str = "",
              legend: str = "", **columns: str) -> Query:
    """Each column is like "max(field)"; `legend` may name tags in {{}}."""
    def in_promql(column: str) -> str:
        function, field = column.removesuffix(")").split("(")
        return promql.summary(function, record, field, scope, by,
                              "$__interval")

    chosen = ", ".join(f'{column} AS "{name}"'
                       for name, column in columns.items())
    return Query(
        {legend: f"SELECT {chosen} FROM {record} WHERE {scope.influxql} AND "
                 f"{STEPS}{_also(by)}"},
        {legend or name: in_promql(column)
         for name, column in columns.items()})


def latest(field: str, record: str = "ib_fabric") -> Query:
    return Query(
        {"": f"SELECT max(value) AS value FROM (SELECT last({field}) AS value "
             f"FROM {record} WHERE {FABRIC.influxql} AND {NOW} "
             "GROUP BY host)"},
        {"value": f"max{live(series(record, field, FABRIC))}"})


def worst_sweep(field: str, scope: Scope, by: str, when: str,
                span: str) -> tuple[str, str]:
    """With --port-interval, `field` is a mean, and has a peak beside it.

    Gives InfluxQL's subqueries for `peak`, and the whole PromQL.
    """
    names = field, f"{field}_peak"
    mean, peak = (promql.summary("max", "ib_port", name, scope, by, span)
                  for name in names)
    return ", ".join(
        f"(SELECT max({name}) AS peak FROM ib_port WHERE {scope.influxql} AND "
        f"{when} {by})" for name in names), promql.larger(by, peak, mean)


def new_errors(record: str, scope: Scope, by: str, *fields: str) -> Query:
    """Series by series, as a total may fall when its collector restarts."""
    def in_influxql(field: str) -> str:
        rises = (f"SELECT non_negative_difference(last({field})) AS rise FROM "
                 f"{record} WHERE {scope.influxql} AND {STEPS}, host, {by}")
        return (f"SELECT max(rise) AS {field} FROM (SELECT sum(rise) AS rise "
                f"FROM ({rises}) WHERE {STEPS}, host) WHERE {STEPS}")

    return Query(
        {field: in_influxql(field) for field in fields},
        {field: "max(sum by (instance) "
                f"({promql.rise(record, field, scope, by, '$__interval')}))"
         for field in fields})


def highest(name: str, by: str, influxql: str, in_promql: str) -> Query:
    """The twenty with the highest `name` above 0, out of these queries."""
    return Query({"": f"SELECT top({name}, 20) AS {name}, {by} FROM "
                      f"({influxql}) WHERE {name} > 0"},
                 {name: f"topk(20, {in_promql} > 0)"})


def each_finding(selector: str, scope: Scope, when: str) -> str:
    """Subqueries with one row for a finding, whoever has reported it."""
    return ", ".join(
        f"(SELECT {selector}(active) AS active, message{host} FROM ib_finding "
        f"WHERE {(scope & whose).influxql} AND {when} GROUP BY {by})"
        for whose, host, by in [(OF_A_SUBNET, ", host", FINDING),
                                (OF_ONE_HOST, "", "*")])


def one_message(columns: str, scope: Scope,
                values: Callable[[Scope], str]) -> str:
    """The same in PromQL. The message with the highest of `values` wins."""
    return (f"max by ({columns.replace('host', 'instance')}) ("
            f"topk by ({FINDING}) (1, {values(scope & OF_A_SUBNET)}) or "
            f"topk by ({FINDING}, instance) "
            f"(1, {values(scope & OF_ONE_HOST)}))")


def open_findings(scope: Scope,
                  place: str = "node, port, node_guid, host") -> Query:
    def active(part: Scope) -> str:
        return live(f"{series('ib_finding', 'info', part)} and "
                    "ignoring (message, jobs) ib_finding_active == 1")

    columns = f"severity, kind, message, {place}"
    return Query({"": f"SELECT {columns} FROM "
                      f"{each_finding('last', scope, NOW)} WHERE active = 1"},
                 {"": one_message(columns, scope, active)})


def _event_times(scope: Scope) -> str:
    return (f"{series('ib_event', 'info', scope)} * ignoring (message) "
            "group_left ib_event_timestamp_seconds * 1000")


def marks(scope: Scope) -> Query:
    return Query(events(scope).influxql, {
        "when": f"min by (action, kind, message) ({_event_times(scope)})"})


def events(scope: Scope) -> Query:
    return Query(
        {"": "SELECT action, severity, kind, message, host FROM ib_event "
             f"WHERE {scope.influxql} AND $timeFilter "
             "ORDER BY time DESC LIMIT 200"},
        {"when": "topk(200, max by (action, severity, kind, message, instance)"
                 f" {promql.at_any_time(_event_times(scope))})"})


def times_raised(scope: Scope, by: str, in_steps: bool) -> Query:
    """In each step, or in all the time shown."""
    group = f"{STEPS}, {by}" if in_steps else f"$timeFilter GROUP BY {by}"
    span = "$__interval" if in_steps else "$__range"
    shared, own = scope & RAISED & OF_A_SUBNET, scope & RAISED & OF_ONE_HOST

    def counted(part: Scope) -> str:
        return ('SELECT sum("count") AS raised FROM ib_event '
                f"WHERE {part.influxql} AND {group}")

    legend, column = ("{{kind}}", "value") if in_steps else ("", "raised")
    return Query(
        {legend: f"SELECT sum(raised) AS {column} FROM (SELECT max(raised) AS "
                 f"raised FROM ({counted(shared)}, host) WHERE {group}), "
                 f"({counted(own)}) WHERE {group}"},
        {legend or column:
            f"sum by ({by}) (max by ({by}, fabric) (sum by ({by}, fabric, "
            f"instance) ({promql.new_events(shared, span)})) or "
            f"{promql.new_events(own, span)})"})
