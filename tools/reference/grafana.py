"""Grafana's file formats: panels, dashboards and alert rules on InfluxQL."""
from typing import Any

Json = dict[str, Any]

SOURCE = {"type": "influxdb", "uid": "${datasource}"}
PORT_LINK = {"title": "This port", "url": (
    "/d/ibsweep-node?${__url_time_range}&${datasource:queryparam}"
    "&${fabric:queryparam}&var-node=${__data.fields.node:percentencode}"
    "&var-guid=${__data.fields.node_guid}&var-port=${__data.fields.port}")}


def _target(query: str, form: str = "time_series", **more: Any) -> Json:
    return {"refId": "A", "rawQuery": True, "query": query,
            "resultFormat": form, **more}


def _panel(kind: str, title: str, about: str, width: int, height: int,
           targets: list[Json], defaults: Json, **more: Any) -> Json:
    return {"type": kind, "title": title, "description": about,
            "gridPos": {"w": width, "h": height}, "datasource": SOURCE,
            "targets": targets,
            "fieldConfig": {"defaults": defaults, "overrides": []}, **more}


def _override(column: str, key: str, value: Any) -> Json:
    return {"matcher": {"id": "byName", "options": column},
            "properties": [{"id": key, "value": value}]}


def stat(title: str, query: str, alarm: str = "") -> Json:
    """One number, in the colour `alarm` from 1 on."""
    steps: list[Json] = [{"color": "text", "value": None}]
    if alarm:
        steps.append({"color": alarm, "value": 1})
    return _panel("stat", title, "", 4, 3, [_target(query)],
                  {"thresholds": {"mode": "absolute", "steps": steps},
                   "noValue": "no sweep"},
                  options={"graphMode": "none",
                           "reduceOptions": {"calcs": ["lastNotNull"]}})


def graph(title: str, about: str, query: str | list[str], unit: str = "short",
          alias: str = "$col", bars: bool = False, step: str = "") -> Json:
    """`step` is the least time between two points."""
    style = {"drawStyle": "bars", "fillOpacity": 80,
             "stacking": {"mode": "normal"}} if bars else {}
    queries = [query] if isinstance(query, str) else query
    return _panel("timeseries", title, about, 12, 8,
                  [_target(text, alias=alias, refId=ref)
                   for text, ref in zip(queries, "ABCD")],
                  {"unit": unit, "min": 0, "custom": style},
                  options={"tooltip": {"mode": "multi", "sort": "desc"}},
                  **({"interval": step} if step else {}))


def table(title: str, about: str, query: str, width: int = 12,
          sort: str = "", **units: str) -> Json:
    """With `sort`, a ranking by that column, which has no use for a time."""
    panel = _panel("table", title, about, width, 8, [_target(query, "table")],
                   {"noValue": "-"}, options={"sortBy": [
                       {"displayName": sort or "Time", "desc": True}]})
    overrides = panel["fieldConfig"]["overrides"]
    overrides += [_override(name, "unit", unit)
                  for name, unit in units.items()]
    if sort:
        overrides.append(_override("Time", "custom.hidden", True))
    if "message" in query:
        overrides.append(_override("message", "custom.width", 900))
    if "node_guid," in query:
        overrides.append(_override("node", "links", [PORT_LINK]))
    return panel


def heat_map(title: str, about: str, query: str, unit: str,
             hot: float) -> Json:
    """A matrix of the query's `value` by `host` and `peer`; red at `hot`."""
    return _panel(
        "table", title, about, 24, 12, [_target(query, "table")],
        {"unit": unit, "min": 0, "max": hot, "noValue": " ",
         "color": {"mode": "continuous-GrYlRd"},
         "custom": {"minWidth": 70,
                    "cellOptions": {"type": "color-background"}}},
        transformations=[{"id": "groupingToMatrix", "options": {
            "rowField": "host", "columnField": "peer", "valueField": "value",
            "emptyValue": "null"}}])


def variable(name: str, query: str, many: bool = False) -> Json:
    return {"type": "query", "name": name, "datasource": SOURCE,
            "query": query, "definition": query, "refresh": 1, "sort": 3,
            "multi": many, "includeAll": many,
            **({"allValue": ".*"} if many else {})}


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


def dashboard(name: str, title: str, span: str, refresh: str,
              variables: list[Json], events: str, panels: list[Json]) -> Json:
    """`events` is the query for the marks on its graphs."""
    marks = {"query": events, "textColumn": "message", "tagsColumn": "kind"}
    return {
        "uid": f"ibsweep-{name}", "title": f"InfiniBand: {title}",
        "tags": ["ibsweep"], "schemaVersion": 38, "graphTooltip": 1,
        "time": {"from": f"now-{span}", "to": "now"}, "refresh": refresh,
        "links": [{"type": "dashboards", "tags": ["ibsweep"],
                   "includeVars": True}],
        "templating": {"list": [
            {"type": "datasource", "name": "datasource", "query": "influxdb",
             "current": {"text": "ibsweep", "value": "ibsweep"}},
            *variables]},
        "annotations": {"list": [{
            "name": "Events", "datasource": SOURCE, "enable": True,
            "iconColor": "orange", **marks,
            "target": {"refId": "Anno", "rawQuery": True,
                       "fromAnnotations": True, **marks}}]},
        "panels": _lay_out(panels)}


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
            {"refId": "A", "datasourceUid": "ibsweep", "model": _target(query),
             "relativeTimeRange": {"from": seconds, "to": 0}},
            step("B", type="reduce", expression="A", reducer="last"),
            step("C", type="threshold", expression="B", conditions=[
                {"evaluator": {"type": comparison, "params": [limit]}}])]}
