"""The dashboard and the alert rule of the latency probe."""
from grafana import Json, dashboard, graph, heat_map, rule, table, variable
from queries import NOW, events, over_time

KINDS = "/^(latency_high|peer_unreachable)$/"
PAIRS = "host =~ /^${host:regex}$/ AND peer =~ /^${peer:regex}$/"
OURS = f"kind =~ {KINDS} AND host =~ /^${{host:regex}}$/"


def worst(*formulas: str) -> str:
    """Of each pair of hosts now, over the ports between them."""
    parts = ", ".join(f"(SELECT {formula} AS value FROM ib_latency WHERE "
                      f"{PAIRS} AND {NOW} GROUP BY *)" for formula in formulas)
    return f"SELECT max(value) AS value FROM {parts} GROUP BY host, peer"


def latency() -> Json:
    def choice(tag: str) -> Json:
        return variable(
            tag, f"SHOW TAG VALUES FROM ib_latency WITH KEY = {tag}", True)

    return dashboard("latency", "latency", "6h", "1m", [
        choice("host"), choice("peer")], events(OURS), [
        heat_map("Queueing", "The median round trip less the idle one, from "
                 "each row's host to each column's. A hot row or column is "
                 "that host. An empty cell is not probed, or unknown.",
                 worst("last(rtt_p50_us) - last(idle_rtt_us)"), "µs", 100),
        heat_map("Loss", "Of the probes between two hosts; all, if the peer "
                 "does not answer.",
                 worst("last(loss_ratio)", "1 - last(reachable)"),
                 "percentunit", 0.02),
        table("Findings", "", "SELECT severity, kind, message, host, peer "
              "FROM (SELECT last(active) AS active, message FROM ib_finding "
              f"WHERE {OURS} AND {NOW} GROUP BY *) WHERE active = 1", 24),
        graph("Round trip", "The worst of the chosen pairs.", over_time(
            "max(idle_rtt_us) AS idle, max(rtt_p50_us) AS median, "
            "max(rtt_p99_us) AS p99", "ib_latency", PAIRS), "µs"),
        graph("Loss over time", "The worst of the chosen pairs.", over_time(
            "max(loss_ratio) AS worst", "ib_latency", PAIRS), "percentunit")])


# Several hosts probe each peer, so their alarms about it are one alert.
OF_A_PEER = f"kind =~ {KINDS} AND peer != ''"
OF_NO_PEER = f"(kind !~ {KINDS} OR peer = '')"


def peer_rule() -> Json:
    return rule(
        "latency", "InfiniBand peer is slow or unreachable",
        "{{ .Labels.kind }} to {{ .Labels.peer }}: the latency dashboard "
        "shows from which hosts.",
        "SELECT max(open) FROM (SELECT last(open) AS open FROM ib_alarm WHERE "
        f"severity = 'warning' AND {OF_A_PEER} AND $timeFilter GROUP BY *) "
        "GROUP BY kind, peer", 300, "gt", 0, "OK", severity="warning")
