"""Saved objects as of Kibana 7.10, which Kibana 8 and OpenSearch Dashboards
both import."""
import json
from typing import Any

Json = dict[str, Any]

VERSIONS = {"index-pattern": "7.6.0", "search": "7.9.3",
            "visualization": "7.10.0", "dashboard": "7.9.3"}
INDEX = "kibanaSavedObjectMeta.searchSourceJSON.index"


def _saved(kind: str, name: str, references: list[Json],
           **attributes: Any) -> Json:
    return {"type": kind, "id": f"ibsweep-{name}", "attributes": attributes,
            "references": references,
            "migrationVersion": {kind: VERSIONS[kind]}}


def _source(query: str, **more: str) -> Json:
    return {"searchSourceJSON": json.dumps({
        "query": {"language": "lucene", "query": query}, "filter": [],
        **more})}


def _view(kind: str, name: str, title: str, query: str, **more: Any) -> Json:
    pattern = {"name": INDEX, "type": "index-pattern", "id": "ibsweep-records"}
    return _saved(kind, name, [pattern], title=f"InfiniBand: {title}", **more,
                  kibanaSavedObjectMeta=_source(query, indexRefName=INDEX))


def search(name: str, title: str, query: str, *columns: str) -> Json:
    return _view("search", name, title, query, columns=columns,
                 sort=[["@timestamp", "desc"]])


def table(name: str, title: str, query: str, metric: str, field: str,
          **sizes: int) -> Json:
    """Rows by the tags of `sizes`, the worst first.

    `metric` is "max", "min", "avg", "sum" or "top_hits".
    """
    latest: Json = {
        "aggregate": "concat", "size": 1, "sortField": "@timestamp",
        "sortOrder": "desc"} if metric == "top_hits" else {}
    aggs = [{"type": metric, "schema": "metric",
             "params": {"field": field, **latest}}]
    aggs += [{"type": "terms", "schema": "bucket", "params": {
        "field": f"tag.{tag}", "customLabel": tag, "size": size,
        "orderBy": "_key" if latest else "1",
        "order": "asc" if latest or metric == "min" else "desc",
        "missingBucket": bool(latest) or tag == "host",
        "missingBucketLabel": "-"}}
        for tag, size in sizes.items()]
    return _view("visualization", name, title, query, uiStateJSON="{}",
                 visState=json.dumps({
                     "title": title, "type": "table",
                     "params": {"perPage": 10},
                     "aggs": [{"id": str(number), "enabled": True, **agg}
                              for number, agg in enumerate(aggs, 1)]}))


def top_ports(name: str, title: str, metric: str, field: str) -> Json:
    return table(name, title, f"ib_port.{field}:{{0 TO *}}", metric,
                 f"ib_port.{field}", node_guid=10, node=1, port=3, peer=1)


def worst_links(name: str, title: str, field: str) -> Json:
    """Each collector has its own row, as a table cannot choose among sums."""
    return table(name, f"{title}, by link", f"ib_link.{field}:{{0 TO *}}",
                 "sum", f"ib_link.{field}", host=20, node_guid=10, node=1,
                 port=3, peer=1, peer_port=1)


def dashboard(name: str, title: str, shown: list[Json], wide: int,
              first_span: str = "") -> Json:
    """The first `wide` panels fill a row each, and the others go in pairs."""
    panels = [{
        "version": "7.10.0", "panelIndex": str(at),
        "panelRefName": f"panel_{at}", "embeddableConfig": {},
        "gridData": {"i": str(at), "h": 15, **(
            {"x": 0, "y": 15 * at, "w": 48} if at < wide else
            {"x": (at - wide) % 2 * 24, "y": 15 * ((at + wide) // 2),
             "w": 24})}}
        for at in range(len(shown))]
    if first_span:
        panels[0]["embeddableConfig"] = {
            "timeRange": {"from": f"now-{first_span}", "to": "now"}}
    return _saved(
        "dashboard", name,
        [{"name": f"panel_{at}", "type": item["type"], "id": item["id"]}
         for at, item in enumerate(shown)],
        title=title, panelsJSON=json.dumps(panels),
        optionsJSON='{"useMargins": true}', timeRestore=True,
        timeFrom="now-1h", timeTo="now", kibanaSavedObjectMeta=_source(""))


def saved_objects() -> list[Json]:
    active = "ib_finding.active:1"
    shown = [
        table("open-findings", "open findings", active, "top_hits",
              "ib_finding.message", severity=3, kind=30, fabric=20,
              node_guid=100, port=20),
        search("events", "events", "measurement_name:ib_event", "tag.action",
               "tag.severity", "tag.kind", "ib_event.message", "tag.host"),
        top_ports("busiest", "busiest ports", "avg", "xmit_utilization"),
        top_ports("stalled", "most stalled ports", "avg", "stall_ratio"),
        top_ports("bursts", "highest bursts, with --port-interval", "max",
                  "xmit_utilization_peak"),
        top_ports("stalls", "worst stalls, with --port-interval", "max",
                  "stall_ratio_peak"),
        top_ports("loss", "ports that lose packets", "max", "loss_ratio"),
        top_ports("errors", "receive errors in all", "max", "rcv_errors"),
        worst_links("link-errors", "new receive errors", "rcv_errors"),
        worst_links("link-downs", "link downs, without boots", "cable_downs")]
    return [
        _saved("index-pattern", "records", [], title="ibsweep-*",
               timeFieldName="@timestamp"),
        search("findings", "findings", active, "tag.severity", "tag.kind",
               "tag.node", "tag.port", "ib_finding.message", "tag.host"),
        *shown,
        dashboard("fabric", "InfiniBand", shown, 2, first_span="2m")]
