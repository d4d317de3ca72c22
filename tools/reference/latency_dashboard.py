"""The dashboard of the latency probe."""
from grafana import Dashboard, Query, graph, heat_map, table
from promql import larger, live, series
from queries import NOW, choice, marks, open_findings, over_time
from scopes import chosen, kinds

KINDS = "latency_high", "peer_unreachable"
PAIRS = chosen("host") & chosen("peer")
OURS = kinds(*KINDS) & chosen("host")
PAIR = "instance, peer"


def now(field: str) -> str:
    return live(series("ib_latency", field, PAIRS))


def worst(in_promql: str, *formulas: str) -> Query:
    """Of each pair of hosts now, over the ports between them."""
    parts = ", ".join(f"(SELECT {formula} AS value FROM ib_latency WHERE "
                      f"{PAIRS.influxql} AND {NOW} GROUP BY *)"
                      for formula in formulas)
    return Query(
        {"": f"SELECT max(value) AS value FROM {parts} GROUP BY host, peer"},
        {"value": in_promql})


def latency() -> Dashboard:
    return Dashboard("latency", "latency", "6h", "1m", [
        choice(tag, "ib_latency", "probes_total", many=True)
        for tag in ("host", "peer")], marks(OURS), [
        heat_map("Queueing", "The median round trip less the idle one, from "
                 "each row's host to each column's. A hot row or column is "
                 "that host. An empty cell is not probed, or unknown.",
                 worst(f"max by ({PAIR}) "
                       f"({now('rtt_p50_us')} - {now('idle_rtt_us')})",
                       "last(rtt_p50_us) - last(idle_rtt_us)"), "µs", 100),
        heat_map("Loss", "Of the probes between two hosts; all, if the peer "
                 "does not answer.",
                 worst(larger(PAIR, now("loss_ratio"),
                              f"1 - {now('reachable')}"),
                       "last(loss_ratio)", "1 - last(reachable)"),
                 "percentunit", 0.02),
        table("Findings", "", open_findings(OURS, "host, peer"), 24),
        graph("Round trip", "The worst of the chosen pairs.", over_time(
            "ib_latency", PAIRS, idle="max(idle_rtt_us)",
            median="max(rtt_p50_us)", p99="max(rtt_p99_us)"), "µs"),
        graph("Loss over time", "The worst of the chosen pairs.", over_time(
            "ib_latency", PAIRS, worst="max(loss_ratio)"), "percentunit")])
