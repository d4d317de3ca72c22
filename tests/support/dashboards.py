"""Asks the stores what Grafana and Kibana would, from the shipped files."""
import json
import re

from .servers import CONTRIB


def _load(name):
    return json.loads((CONTRIB / name).read_text())


def interpolate(query, start_s, end_s, interval="1s", **variables):
    """A variable that is None stands at "All"."""
    start, end = int(start_s * 1000), int(end_s * 1000)
    words = {"$timeFilter": f"time >= {start}ms and time <= {end}ms",
             "$__interval": interval, "${__to}": str(end),
             "$__range": f"{round(end_s - start_s)}s"}
    for name, value in variables.items():
        words[f"${{{name}:regex}}"] = ".*" if value is None else re.sub(
            r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", value)
    return re.sub(r"\$\{.*?\}|\$\w+", lambda word: words[word[0]], query)


def alert_rules():
    group, = _load("grafana/provisioning/alerting/ibsweep.json")["groups"]
    return {rule["uid"].removeprefix("ibsweep-"): rule
            for rule in group["rules"]}


def firing(influx, now_s, *names):
    """The series that each alert rule fires for; None is "no data"."""
    result = {}
    rules = alert_rules()
    for name in names or rules:
        rule = rules[name]
        ask, reduce, judge = rule["data"]
        assert reduce["model"]["reducer"] == "last"
        test = judge["model"]["conditions"][0]["evaluator"]
        sign, limit = {"gt": 1, "lt": -1}[test["type"]], test["params"][0]
        series = influx.series(interpolate(
            ask["model"]["query"], now_s - ask["relativeTimeRange"]["from"],
            now_s))
        fired = [one["tags"] for one in series
                 if sign * one["values"][-1][1] > sign * limit]
        if not series and rule["noDataState"] == "Alerting":
            fired = [None]
        for label in re.findall(r"{ \.Labels\.(\w+)",
                                str(rule["annotations"])):
            assert all(label in one["tags"] for one in series), label
        result[name] = fired
    return result


def kibana_objects():
    lines = (CONTRIB / "kibana/ibsweep.ndjson").read_text().splitlines()
    return {item["id"].removeprefix("ibsweep-"): item
            for item in map(json.loads, lines)}


def _field(document, name):
    for part in name.split("."):
        document = document.get(part, {})
    return document or None


def _rows(bucket, field):
    if "below" not in bucket:
        hits = bucket["1"].get("hits")
        return [(_field(hits["hits"][0]["_source"], field) if hits
                 else bucket["1"]["value"],)]
    return [(inner["key"], *row) for inner in bucket["below"]["buckets"]
            for row in _rows(inner, field)]


def kibana_rows(store, item):
    """What a saved search or a table shows, as tuples."""
    saved = item["attributes"]
    source = json.loads(saved["kibanaSavedObjectMeta"]["searchSourceJSON"])
    query = {"query_string": {"query": source["query"]["query"]}}
    if item["type"] == "search":
        hits = store.search(query=query, size=500, sort=[dict(saved["sort"])])
        return [tuple(_field(hit["_source"], name)
                      for name in saved["columns"])
                for hit in hits["hits"]["hits"]]

    first, *buckets = json.loads(saved["visState"])["aggs"]
    wanted = first["params"]
    metric = {"1": {first["type"]: (
        {"size": wanted["size"],
         "sort": [{wanted["sortField"]: wanted["sortOrder"]}]}
        if first["type"] == "top_hits" else {"field": wanted["field"]})}}
    aggs = metric
    for params in reversed([bucket["params"] for bucket in buckets]):
        terms = {"field": params["field"], "size": params["size"],
                 "order": {params["orderBy"]: params["order"]}}
        if params["missingBucket"]:
            terms["missing"] = params["missingBucketLabel"]
        aggs = {"below": {"terms": terms, "aggs": {**metric, **aggs}}}
    return _rows(store.search(query=query, size=0, aggs=aggs)["aggregations"],
                 wanted["field"])
