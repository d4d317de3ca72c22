"""The overview, one switch or link, and congestion."""
import cables
import promql
from grafana import Dashboard, Json, Query, graph, stat, table
from queries import (FABRICS, NOW, PORT, STEPS, choice, events, highest,
                     latest, marks, new_errors, open_findings, over_time,
                     times_raised, worst_sweep)
from scopes import (FABRIC, FABRIC_OR_HOST, NODE, PORTS, RAISED, Scope, chosen,
                    equal, kinds)

FAR_NODE = FABRIC & chosen("peer_guid", "guid")
CONGESTION = FABRIC & kinds("congestion_root", "slow_receiver")
BY_PORT = "{{port}}: {{peer}}"


def errors(title: str, query: Query) -> Json:
    return {**graph(title, "New in each step.", query, bars=True, step="1m"),
            "maxDataPoints": 60}


def overview() -> Dashboard:
    return Dashboard("overview", "overview", "30m", "1m", [FABRICS], marks(
        FABRIC & equal("severity", "critical") & RAISED), [
        stat("Critical findings", latest("findings_critical"), "red"),
        stat("Warnings", latest("findings_warning"), "orange"),
        stat("Links down", latest("links_down"), "red"),
        stat("Ports not read", latest("ports_missed", "ib_collector"),
             "orange"),
        stat("Switches", latest("switches")),
        stat("HCAs", latest("hcas")),
        table("Open findings", "What is wrong now, and the next step.",
              open_findings(FABRIC_OR_HOST), 24),
        graph("Throughput", "What HCAs and routers send into the fabric.",
              over_time("ib_fabric", sent="mean(xmit_bps)"), "bps"),
        graph("Response time", "The switches' management round trip. It is "
              "not the latency that data sees.",
              over_time("ib_node", median="median(response_us)",
                        slowest="max(response_us)"), "µs"),
        graph("Loss", "Share of its packets that the worst port discards.",
              over_time("ib_port", worst="max(loss_ratio)"), "percentunit",
              step="1m"),
        errors("Errors", new_errors(
            "ib_fabric", FABRIC, "fabric", "symbol_errors", "rcv_errors",
            "link_downs")),
        graph("Event timeline", "Findings raised, and other changes.",
              times_raised(FABRIC_OR_HOST, "kind", in_steps=True), bars=True,
              step="1m"),
        graph("Sweep time", "Keep it well below the interval.",
              over_time("ib_collector", sweep="max(sweep_seconds)"), "s"),
        table("Events", "The latest 200, from each collector.",
              events(FABRIC_OR_HOST), 24)])


def port_states() -> Query:
    numbers = "up", "state", "width", "rate_bps", "saturated"
    shown = "port, peer, peer_port"
    fields = ", ".join([*numbers[:3], "speed", *numbers[3:]])

    def now(field: str, by: str = shown) -> str:
        return promql.across("max", by, promql.live(
            promql.series("ib_port", field, PORTS)))

    return Query(
        {"": f"SELECT {shown}, {fields} FROM (SELECT last(up) AS {fields} "
             f"FROM ib_port WHERE {PORTS.influxql} AND {NOW} "
             f"GROUP BY {PORT})"},
        {**{field: now(field) for field in numbers},
         "": now("info", f"{shown}, speed")})


def node() -> Dashboard:
    def by_port(title: str, about: str, value: str, unit: str) -> Json:
        return graph(title, about, over_time(
            "ib_port", PORTS, "port, peer", BY_PORT, value=value), unit)

    def peaks(title: str, about: str, field: str) -> Json:
        parts, in_promql = worst_sweep(field, PORTS, "port, peer", f"{STEPS},",
                                       "$__interval")
        return graph(title, f"{about}, in the worst sweep.", Query(
            {BY_PORT: f"SELECT max(peak) AS value FROM {parts} WHERE {STEPS}, "
                      "port, peer"}, {BY_PORT: in_promql}), "percentunit")

    def at(title: str, ports: Scope) -> Json:
        return errors(title, new_errors(
            "ib_port", ports, "node_guid, port", "symbol_errors", "rcv_errors",
            "link_recoveries", "link_downs"))

    # A finding about a link names one end, and the other as its peer.
    touching = NODE | FAR_NODE
    return Dashboard("node", "switch or link", "3h", "1m", [
        FABRICS, choice("node", "ib_port", "reachable", FABRIC),
        choice("node_guid", "ib_port", "reachable", FABRIC & chosen("node"),
               "guid"),
        choice("port", "ib_port", "reachable", NODE, many=True),
    ], marks(touching), [
        table("Open findings", "On this node and its links.",
              open_findings(touching), 24),
        table("Ports", "State 4 is Active.", port_states(), 24,
              rate_bps="bps"),
        by_port("Sent", "", "mean(xmit_bps)", "bps"),
        by_port("Received", "", "mean(rcv_bps)", "bps"),
        peaks("Bursts sent", "Share of the link's rate", "xmit_utilization"),
        peaks("Bursts received", "Share of the link's rate",
              "rcv_utilization"),
        peaks("Stall", "Share of the link's capacity lost to waiting",
              "stall_ratio"),
        by_port("Loss", "Share of packets discarded.", "max(loss_ratio)",
                "percentunit"),
        at("Errors at this end", PORTS),
        at("Errors at the far end", FAR_NODE & chosen("peer_port", "port")),
        graph("Response time", "A switch's management round trip.",
              over_time("ib_node", NODE, slowest="max(response_us)"), "µs"),
        table("Events", "The latest 200, from each collector.",
              events(touching)),
        *cables.node_panels(BY_PORT)])


def ranking(title: str, about: str, name: str, query: Query) -> Json:
    units: Json = {name: "percentunit"}
    return table(title, about, query, sort=name, **units)


def top_means(title: str, about: str, field: str, name: str = "",
              record: str = "ib_port", by: str = PORT) -> Json:
    name = name or field
    return ranking(title, about, name, highest(
        name, by, f"SELECT mean({field}) AS {name} FROM {record} WHERE "
                  f"{FABRIC.influxql} AND {NOW} GROUP BY {by}",
        promql.summary("mean", record, field, FABRIC, by, "2m")))


def top_peaks(title: str, field: str) -> Json:
    parts, in_promql = worst_sweep(field, FABRIC, PORT, f"{NOW} GROUP BY",
                                   "2m")
    return ranking(
        title, "The worst single sweep of the last two minutes.", "peak",
        highest("peak", PORT, f"SELECT max(peak) AS peak FROM {parts} "
                              f"GROUP BY {PORT}", in_promql))


def congestion() -> Dashboard:
    return Dashboard("congestion", "congestion", "1h", "1m", [FABRICS],
                     marks(CONGESTION), [
        table("Causes", "Full ports that hold others back, and hosts that do "
              "not drain. Start here.", open_findings(CONGESTION), 24),
        graph("Backpressured ports", "Held back by congestion further on.",
              over_time("ib_fabric", ports="max(ports_backpressured)")),
        graph("Uplink utilization", "Of each tier of a tree; 1 is the leaves.",
              over_time("ib_tier", by="tier", legend="tier {{tier}}",
                        value="mean(uplink_utilization)"), "percentunit"),
        top_means("Most stalled ports",
                  "Seldom the cause: look at their peers.", "stall_ratio"),
        top_means("Busiest ports", "A full port that stalls nobody is "
                  "healthy.", "xmit_utilization"),
        top_peaks("Worst stalls", "stall_ratio"),
        top_peaks("Highest bursts", "xmit_utilization"),
        top_means("Uneven uplinks", "The busiest uplink less the mean. It is "
                  "high where static routes collide.", "uplink_imbalance",
                  "imbalance", "ib_node", "node, node_guid"),
        top_means("Ports that lose packets", "", "loss_ratio")])
