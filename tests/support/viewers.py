"""Gives the rows of each shipped panel, as Grafana would get them from either
store. A variable is "$NAME", and the marks on the graphs are "marks"."""
import json
import re
import urllib.parse

from .dashboards import interpolate
from .history import SCRAPE_S
from .servers import CONTRIB

SOURCES = "influxdb", "prometheus"


class Viewer:
    """Shows the time `span`, in steps of `step_s` or the panel's least.

    A recording in real time takes steps of 1 s, whatever the panel says.
    """

    def __init__(self, store, span, step_s):
        self.store, self.span, self.step_s = store, span, step_s

    def until(self, end):
        return type(self)(self.store, (self.span[0], end), self.step_s)

    def parts(self, name):
        page = json.loads((CONTRIB / self.folder / f"{name}.json").read_text())
        found = [(panel["title"], panel) for panel in page["panels"]]
        found += [(f"${item['name']}", item)
                  for item in page["templating"]["list"]
                  if item["type"] == "query"]
        found += [("marks", item) for item in page["annotations"]["list"]]
        assert len(dict(found)) == len(found)
        assert all(item["datasource"]["type"] == self.source
                   for _, item in found)
        return dict(found)

    def rows(self, name, title, **variables):
        part = self.parts(name)[title]
        least = part.get("interval", "0m")
        least_s = int(least[:-1]) * {"m": 60, "h": 3600}[least[-1]]
        step_s = max(self.step_s, least_s if self.step_s > 1 else 0)
        return self._rows(part, step_s, lambda text: interpolate(
            text, *self.span, f"{step_s}s", **variables))


class InfluxViewer(Viewer):
    source, folder = "influxdb", "grafana/dashboards"

    def _rows(self, part, _, filled):
        return [row for target in part.get("targets", [part])
                for row in self.store.query(filled(target["query"]))]


class Row(dict):
    """Prometheus has no empty labels."""

    def __missing__(self, _):
        return ""


class PrometheusViewer(Viewer):
    source, folder = "prometheus", "grafana/prometheus/dashboards"

    def _ask(self, path, **arguments):
        answer = self.store.request(
            "GET", f"/api/v1/{path}?{urllib.parse.urlencode(arguments)}")
        assert "warnings" not in answer
        return answer["data"]

    def _instant(self, text):
        return [(one["metric"], float(one["value"][1])) for one in self._ask(
            "query", query=text, time=self.span[1])["result"]]

    def _curves(self, text, step_s):
        start, end = (-int(-at // step_s) * step_s for at in self.span)
        return self._ask("query_range", query=text, start=start, end=end,
                         step=step_s)["result"]

    def _table(self, panel, filled):
        """As the transformations "merge" and "organize" make it."""
        merge, organize = panel["transformations"][:2]
        assert (merge["id"], organize["id"]) == ("merge", "organize")
        several = len(panel["targets"]) > 1
        frames = [[{**labels, column: value}
                   for labels, value in self._instant(filled(target["expr"]))]
                  for target in panel["targets"]
                  for column in ["Value" + f" #{target['refId']}" * several]]
        frames = [frame for frame in frames if frame]
        keys = sorted(set.intersection(
            *(set().union(*frame) for frame in frames))) if frames else []
        rows = {}
        for frame in frames:
            for row in frame:
                rows.setdefault(tuple(map(row.get, keys)), {}).update(row)
        assert len(rows) >= max(map(len, frames), default=0)
        options = organize["options"]
        return [Row({options["renameByName"].get(name, name): value
                     for name, value in row.items()
                     if name not in options["excludeByName"]})
                for row in rows.values()]

    def _rows(self, part, step_s, filled):
        if "expr" in part:
            return [Row(one["metric"])
                    for one in self._curves(filled(part["expr"]), SCRAPE_S)]
        if part["type"] == "query":
            selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)",
                                           filled(part["query"])).groups()
            return [{"value": value} for value in self._ask(
                f"label/{label}/values", start=self.span[0], end=self.span[1],
                **{"match[]": selector})]
        if part["type"] == "table":
            return self._table(part, filled)
        if part["type"] == "stat":
            return [{"value": value} for _, value
                    in self._instant(filled(part["targets"][0]["expr"]))]
        return [Row(one["metric"], time=at, **{
                    "value" if "{{" in legend else legend: float(value)})
                for target in part["targets"]
                for legend in [target["legendFormat"]]
                for one in self._curves(filled(target["expr"]), step_s)
                for at, value in one["values"]]


def viewers(stores, span):
    """By source, for what History.stores() gives."""
    return {kind.source: kind(store, span, SCRAPE_S)
            for kind, store in zip((InfluxViewer, PrometheusViewer), stores)}
