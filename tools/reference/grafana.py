"""Grafana's file formats: panels, dashboards and alert rules.

A panel holds a Query, and becomes Grafana's own in Dashboard.written_for().
"""
import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

INFLUXDB, PROMETHEUS = "influxdb", "prometheus"
# The data source's uid, the dashboards' tag, and how their uids begin.
NAMES = {INFLUXDB: "ibsweep", PROMETHEUS: "ibsweep-prometheus"}
REFERENCES = "ABCDEFGH"
COLUMN_ORDER = ("when action severity kind message node port peer peer_port "
                "node_guid").split()


@dataclass(frozen=True)
class Query:
    """Texts by their legend, or by the column that their value goes to.

    With "", InfluxQL names its own columns, and PromQL gives only its labels.
    """
    influxql: dict[str, str]
    promql: dict[str, str]

    def __add__(self, other: "Query") -> "Query":
        return Query(self.influxql | other.influxql,
                     self.promql | other.promql)


@dataclass(frozen=True)
class Choice:
    name: str
    influxql: str
    promql: str
    many: bool


def _panel(kind: str, title: str, about: str, width: int, height: int,
           query: Query, defaults: Json, **more: Any) -> Json:
    return {"type": kind, "title": title, "description": about,
            "gridPos": {"w": width, "h": height}, "query": query,
            "fieldConfig": {"defaults": defaults, "overrides": []}, **more}


def _override(column: str, key: str, value: Any) -> Json:
    return {"matcher": {"id": "byName", "options": column},
            "properties": [{"id": key, "value": value}]}


def stat(title: str, query: Query, alarm: str = "",
         absent: str = "no sweep") -> Json:
    """One number, in the colour `alarm` from 1 on."""
    steps: list[Json] = [{"color": "text", "value": None}]
    if alarm:
        steps.append({"color": alarm, "value": 1})
    return _panel("stat", title, "", 4, 3, query,
                  {"thresholds": {"mode": "absolute", "steps": steps},
                   "noValue": absent},
                  options={"graphMode": "none",
                           "reduceOptions": {"calcs": ["lastNotNull"]}})


def graph(title: str, about: str, query: Query, unit: str = "short",
          bars: bool = False, step: str = "") -> Json:
    """`step` is the least time between two points."""
    # Lines must bridge the minute between two records of a port.
    style = {"drawStyle": "bars", "fillOpacity": 80, "stacking": {
        "mode": "normal"}} if bars else {"spanNulls": 120_000}
    return _panel("timeseries", title, about, 12, 8, query,
                  {"unit": unit, "min": 0, "custom": style},
                  options={"tooltip": {"mode": "multi", "sort": "desc"}},
                  **({"interval": step} if step else {}))


def table(title: str, about: str, query: Query, width: int = 12,
          sort: str = "", falling: bool = True, **units: str) -> Json:
    """With `sort`, a ranking by that column, which has no use for a time."""
    panel = _panel("table", title, about, width, 8, query, {"noValue": "-"},
                   options={"sortBy": [
                       {"displayName": sort or "Time", "desc": falling}]})
    overrides = panel["fieldConfig"]["overrides"]
    overrides += [_override(name, "unit", unit)
                  for name, unit in units.items()]
    if "message" in query.influxql[""]:
        overrides.append(_override("message", "custom.width", 900))
    return panel


def heat_map(title: str, about: str, query: Query, unit: str,
             hot: float) -> Json:
    """A matrix of the query's `value` by `host` and `peer`; red at `hot`."""
    return _panel(
        "table", title, about, 24, 12, query,
        {"unit": unit, "min": 0, "max": hot, "noValue": " ",
         "color": {"mode": "continuous-GrYlRd"},
         "custom": {"minWidth": 70,
                    "cellOptions": {"type": "color-background"}}},
        transformations=[{"id": "groupingToMatrix", "options": {
            "rowField": "host", "columnField": "peer", "valueField": "value",
            "emptyValue": "null"}}])


def _source(source: str) -> Json:
    return {"type": source, "uid": "${datasource}"}


def _influxql(text: str, form: str = "time_series", **more: Any) -> Json:
    return {"refId": "A", "rawQuery": True, "query": text,
            "resultFormat": form, **more}


def _targets(source: str, kind: str, query: Query) -> list[Json]:
    form = "table" if kind == "table" else "time_series"
    if source == INFLUXDB:
        return [_influxql(text, form, refId=ref, **({
            "alias": re.sub(r"{{(\w+)}}", r"$tag_\1", legend) or "$col"}
            if kind == "timeseries" else {}))
            for ref, (legend, text) in zip(REFERENCES, query.influxql.items())]
    return [{"refId": ref, "expr": text, "legendFormat": legend,
             "format": form, "instant": kind != "timeseries",
             "range": kind == "timeseries"}
            for ref, (legend, text) in zip(REFERENCES, query.promql.items())]


def _organize(hidden: list[str], **options: Any) -> Json:
    """The overrides that hide a column differ from version to version."""
    return {"id": "organize", "options": {
        "excludeByName": dict.fromkeys(hidden, True), **options}}


def _prometheus_columns(query: Query) -> list[Json]:
    """Joins the answers by their labels, and names their values."""
    values = {f"Value #{ref}" if len(query.promql) > 1 else "Value": name
              for ref, name in zip(REFERENCES, query.promql)}
    raw = {name: value for value, name in values.items()}
    return [{"id": "merge", "options": {}}, _organize(
        ["Time", *(value for value, name in values.items() if not name)],
        renameByName={"instance": "host", **{
            value: name for value, name in values.items() if name}},
        indexByName={raw.get(name, name): at
                     for at, name in enumerate(COLUMN_ORDER)})]


def _finish_table(panel: Json, source: str, query: Query) -> None:
    overrides = panel["fieldConfig"]["overrides"]
    order = panel.get("options", {}).get("sortBy", [{}])[0]
    by_time = order.get("displayName", "Time") == "Time"
    if source == INFLUXDB:
        first = [] if by_time else [_organize(["Time"])]
    else:
        first = _prometheus_columns(query)
        if "when" in query.promql:
            order["displayName"] = "when"
            overrides.append(_override("when", "unit", "dateTimeAsIso"))
    panel["transformations"] = first + panel.get("transformations", [])
    if {"node", "node_guid"} <= set(re.findall(
            r"\w+", query.influxql[""].partition(" FROM ")[0])):
        overrides.append(_override("node", "links", [{
            "title": "This port", "url": (
                f"/d/{NAMES[source]}-node?${{__url_time_range}}"
                "&${datasource:queryparam}&${fabric:queryparam}"
                "&var-node=${__data.fields.node:percentencode}"
                "&var-guid=${__data.fields.node_guid}"
                "&var-port=${__data.fields.port}")}]))


def _finished(described: Json, source: str) -> Json:
    panel = deepcopy(described)
    query = panel.pop("query")
    panel.update(datasource=_source(source),
                 targets=_targets(source, panel["type"], query))
    if panel["type"] == "table":
        _finish_table(panel, source, query)
    return panel


def _variable(item: Choice | str, source: str) -> Json:
    if isinstance(item, str):
        return {"type": "textbox", "name": item, "query": ""}
    query = item.influxql if source == INFLUXDB else item.promql
    # Prometheus has the values of the time that is shown.
    return {"type": "query", "name": item.name, "datasource": _source(source),
            "query": query, "definition": query,
            "refresh": 1 if source == INFLUXDB else 2, "sort": 3,
            "multi": item.many, "includeAll": item.many,
            **({"allValue": ".*"} if item.many else {})}


def _marks(query: Query, source: str) -> Json:
    if source == PROMETHEUS:
        return {"expr": query.promql["when"], "useValueForTime": True,
                "step": "60s", "textFormat": "{{message}}", "tagKeys": "kind"}
    marks = {"query": query.influxql[""], "textColumn": "message",
             "tagsColumn": "kind"}
    return {**marks, "target": {"refId": "Anno", "rawQuery": True,
                                "fromAnnotations": True, **marks}}


def _lay_out(panels: list[Json]) -> list[Json]:
    x = y = 0
    for number, panel in enumerate(panels, 1):
        place = panel["gridPos"]
        panel["id"] = number
        place.update(x=x, y=y)
        x += place["w"]
        if x >= 24:
            x, y = 0, y + place["h"]
    return panels


@dataclass(frozen=True)
class Dashboard:
    name: str
    title: str
    span: str
    refresh: str
    variables: list[Choice | str]  # the latter names a box to type into
    marks: Query  # on its graphs
    panels: list[Json]

    def written_for(self, source: str) -> Json:
        ours = NAMES[source]
        panels = [_finished(panel, source) for panel in self.panels]
        return {
            "uid": f"{ours}-{self.name}", "title": f"InfiniBand: {self.title}",
            "tags": [ours], "schemaVersion": 38, "graphTooltip": 1,
            "time": {"from": f"now-{self.span}", "to": "now"},
            "refresh": self.refresh,
            "links": [{"type": "dashboards", "tags": [ours],
                       "includeVars": True}],
            "templating": {"list": [
                {"type": "datasource", "name": "datasource", "query": source,
                 "current": {"text": ours, "value": ours}},
                *(_variable(item, source) for item in self.variables)]},
            "annotations": {"list": [{
                "name": "Events", "datasource": _source(source),
                "enable": True, "iconColor": "orange",
                **_marks(self.marks, source)}]},
            "panels": _lay_out([one for one in panels if one["targets"]])}


def rule(name: str, title: str, summary: str, query: str, seconds: int,
         comparison: str, limit: float, no_data: str, **labels: str) -> Json:
    """Fires for each series whose last value is "gt" or "lt" the limit."""
    def step(ref: str, **model: Any) -> Json:
        return {"refId": ref, "datasourceUid": "__expr__",
                "model": {"refId": ref, **model}}

    return {
        "uid": f"ibsweep-{name}", "title": title, "condition": "C",
        "for": "0s", "noDataState": no_data, "execErrState": "Error",
        "labels": labels, "annotations": {"summary": summary},
        "data": [
            {"refId": "A", "datasourceUid": NAMES[INFLUXDB],
             "model": _influxql(query),
             "relativeTimeRange": {"from": seconds, "to": 0}},
            step("B", type="reduce", expression="A", reducer="last"),
            step("C", type="threshold", expression="B", conditions=[
                {"evaluator": {"type": comparison, "params": [limit]}}])]}
