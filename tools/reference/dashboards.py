"""Writes the dashboards and alert rules:  dashboards.py CONTRIB-FOLDER"""
import json
import sys
from pathlib import Path

import cables
import kibana
from grafana import Json, dashboard, graph, rule, stat, table, variable
from job_dashboard import job
from latency_dashboard import OF_NO_PEER, latency, peer_rule
from queries import (FABRIC, FABRICS, NODE, NOW, PORT, PORTS, events, latest,
                     open_findings, over_time)

FAR_ENDS = (FABRIC + " AND peer_guid =~ /^${guid:regex}$/"
            " AND peer_port =~ /^${port:regex}$/")
# What the host source finds belongs to no fabric.
FABRIC_OR_HOST = f"({FABRIC} OR fabric = '')"
CONGESTION = FABRIC + " AND kind =~ /^(congestion_root|slow_receiver)$/"
ERRORS = ["symbol_errors", "rcv_errors", "link_recoveries", "link_downs"]


def errors(title: str, where: str, *fields: str) -> Json:
    """Port by port, as a total may fall when the collector restarts.

    InfluxDB is slow at this, by the row and by the square of the columns.
    """
    return {**graph(title, "New in each step.", [
        f"SELECT sum(rise) AS {field} FROM (SELECT "
        f"non_negative_difference(last({field})) AS rise FROM ib_port WHERE "
        f"{where} AND $timeFilter GROUP BY time($__interval), node_guid, port)"
        " WHERE $timeFilter GROUP BY time($__interval)" for field in fields],
        bars=True, step="1m"), "maxDataPoints": 12 if where == FABRIC else 60}


def ranking(value: str, name: str, source: str, where: str) -> str:
    """The twenty ports with the highest `value` above 0."""
    return (f"SELECT top({name}, 20) AS {name}, {PORT} "
            f"FROM (SELECT {value} AS {name} FROM {source} WHERE {where} "
            f"GROUP BY {PORT}) WHERE {name} > 0")


def top_now(field: str) -> str:
    return ranking(f"mean({field})", field, "ib_port", f"{FABRIC} AND {NOW}")


def overview() -> Json:
    return dashboard("overview", "overview", "30m", "1m", [FABRICS], events(
        f"{FABRIC} AND severity = 'critical' AND action = 'raised'"), [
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
              over_time("mean(xmit_bps) AS sent", "ib_fabric"), "bps"),
        graph("Response time", "The switches' management round trip. It is "
              "not the latency that data sees.",
              over_time("median(response_us) AS median, "
                        "max(response_us) AS slowest", "ib_node"), "µs"),
        graph("Loss", "Share of its packets that the worst port discards.",
              over_time("max(loss_ratio) AS worst", "ib_port"),
              "percentunit", step="1m"),
        errors("Errors", FABRIC, "symbol_errors", "rcv_errors"),
        graph("Event timeline", "Findings raised, and other changes.",
              over_time('sum("count")', "ib_event",
                        f"{FABRIC_OR_HOST} AND action = 'raised'", "kind"),
              alias="$tag_kind", bars=True, step="1m"),
        graph("Sweep time", "Keep it well below the interval.",
              over_time("max(sweep_seconds) AS sweep", "ib_collector"), "s"),
        table("Events", "The latest 200.", events(FABRIC_OR_HOST), 24)])


def node() -> Json:
    def by_port(title: str, about: str, value: str, unit: str) -> Json:
        return graph(title, about,
                     over_time(value, "ib_port", PORTS, "port, peer"), unit,
                     "$tag_port: $tag_peer")

    def values(tag: str, where: str) -> str:
        return f"SHOW TAG VALUES FROM ib_port WITH KEY = {tag} WHERE {where}"

    # A finding about a link names one end, and the other as its peer.
    touching = (FABRIC + " AND (node_guid =~ /^${guid:regex}$/ OR "
                "peer_guid =~ /^${guid:regex}$/)")
    link = ["up", "state", "width", "speed", "rate_bps", "saturated"]
    return dashboard("node", "switch or link", "3h", "1m", [
        FABRICS, variable("node", values("node", FABRIC)),
        variable("guid", values(
            "node_guid", FABRIC + " AND node =~ /^${node:regex}$/")),
        variable("port", values("port", NODE), many=True),
    ], events(touching), [
        table("Open findings", "On this node and its links.",
              open_findings(touching), 24),
        table("Ports", "State 4 is Active.",
              f"SELECT port, peer, peer_port, {', '.join(link)} FROM "
              f"(SELECT last(up) AS {', '.join(link)} FROM ib_port "
              f"WHERE {PORTS} AND {NOW} GROUP BY {PORT})", 24, rate_bps="bps"),
        by_port("Sent", "", "mean(xmit_bps)", "bps"),
        by_port("Received", "", "mean(rcv_bps)", "bps"),
        by_port("Stall", "Share of the link's capacity lost to waiting.",
                "max(stall_ratio)", "percentunit"),
        by_port("Loss", "Share of packets discarded.", "max(loss_ratio)",
                "percentunit"),
        errors("Errors at this end", PORTS, *ERRORS),
        errors("Errors at the far end", FAR_ENDS, *ERRORS),
        graph("Response time", "A switch's management round trip.",
              over_time("max(response_us) AS slowest", "ib_node", NODE), "µs"),
        table("Events", "The latest 200.", events(touching)),
        *cables.node_panels()])


def congestion() -> Json:
    return dashboard("congestion", "congestion", "1h", "1m", [FABRICS],
                     events(CONGESTION), [
        table("Causes", "Full ports that hold others back, and hosts that do "
              "not drain. Start here.", open_findings(CONGESTION), 24),
        graph("Backpressured ports", "Held back by congestion further on.",
              over_time("max(ports_backpressured) AS ports", "ib_fabric")),
        graph("Uplink utilization", "Of each tier of a tree; 1 is the leaves.",
              over_time("mean(uplink_utilization)", "ib_tier", by="tier"),
              "percentunit", "tier $tag_tier"),
        table("Most stalled ports", "Seldom the cause: look at their peers.",
              top_now("stall_ratio"), sort="stall_ratio",
              stall_ratio="percentunit"),
        table("Busiest ports", "A full port that stalls nobody is healthy.",
              top_now("xmit_utilization"), sort="xmit_utilization",
              xmit_utilization="percentunit"),
        table("Uneven uplinks", "The busiest uplink less the mean. It is high "
              "where static routes collide.",
              "SELECT top(imbalance, 20) AS imbalance, node, node_guid FROM "
              "(SELECT mean(uplink_imbalance) AS imbalance FROM ib_node WHERE "
              f"{FABRIC} AND {NOW} GROUP BY node, node_guid) "
              "WHERE imbalance > 0", sort="imbalance",
              imbalance="percentunit"),
        table("Ports that lose packets", "", top_now("loss_ratio"),
              sort="loss_ratio", loss_ratio="percentunit")])


def trend() -> Json:
    about = ("From the continuous queries of influxdb/hourly.iql. It is empty "
             "without them, and in a week with no errors.")

    def total(title: str, *fields: str) -> Json:
        return graph(title, about, over_time(
            ", ".join(f"sum({name}) AS {name}" for name in fields),
            "ib_port_hourly"), bars=True, step="1h")

    def worst(title: str, field: str) -> Json:
        return table(title, about, ranking(
            f"sum({field})", field, "ib_port_hourly",
            f"{FABRIC} AND $timeFilter"), sort=field)

    rising = (f"{FABRIC} AND action = 'raised' AND "
              "kind =~ /^(errors_rising|link_errors)$/")
    return dashboard("trend", "errors of the week", "7d", "", [FABRICS],
                     events(rising), [
        total("Link errors", "symbol_errors", "rcv_errors"),
        total("Retraining and link downs", "link_recoveries", "link_downs"),
        total("Discards", "xmit_discards"),
        graph("Active findings", "", over_time(
            "max(findings_critical) AS critical, "
            "max(findings_warning) AS warning", "ib_fabric"), step="1h"),
        worst("Most symbol errors", "symbol_errors"),
        worst("Most receive errors", "rcv_errors"),
        worst("Most link downs", "link_downs"),
        worst("Most discards", "xmit_discards"),
        table("Findings by kind", "How often each was raised.",
              'SELECT sum("count") AS raised FROM ib_event '
              f"WHERE {FABRIC} AND action = 'raised' AND $timeFilter "
              "GROUP BY kind, severity", 24, sort="raised")])


def alerts() -> Json:
    # An alarm ends with open=0, so the long window only bridges a restart,
    # and lasts until the alert on a quiet collector has fired.
    def finding(severity: str) -> Json:
        return rule(
            severity, f"InfiniBand {severity} finding",
            "{{ .Labels.kind }} at {{ or .Labels.node .Labels.host }}"
            "{{ with .Labels.device }} {{ . }}{{ end }}"
            "{{ with .Labels.port }} port {{ . }}{{ end }}"
            "{{ with .Labels.peer }}, cabled to {{ . }}{{ end }}",
            f"SELECT last(open) FROM ib_alarm WHERE severity = "
            f"'{severity}' AND {OF_NO_PEER} AND $timeFilter GROUP BY *", 300,
            "gt", 0, "OK")

    collectors = "FROM ib_collector WHERE fabric != '' AND $timeFilter"
    who = "The collector of {{ .Labels.fabric }} on {{ .Labels.host }}"
    return {"apiVersion": 1, "groups": [{
        "orgId": 1, "name": "ibsweep", "folder": "InfiniBand",
        "interval": "30s", "rules": [
            finding("critical"), finding("warning"), peer_rule(),
            rule("event", "InfiniBand event",
                 "{{ .Labels.kind }}, seen by {{ .Labels.host }}: see Events "
                 "in the overview. This alert ends by itself, which is no "
                 "all-clear.",
                 'SELECT sum("count") FROM ib_event WHERE kind =~ '
                 "/^(hosts_down|sm_changed|cable_replaced|notifications_held)"
                 "$/ AND $timeFilter GROUP BY host, fabric, kind, severity",
                 120, "gt", 0, "OK"),
            # The newest minute has only begun, so it is not judged alone.
            rule("quiet", "InfiniBand collector is quiet",
                 f"{who} has sent nothing for three minutes.",
                 f"SELECT moving_average(count(sweep_seconds), 4) {collectors}"
                 " GROUP BY time(1m), host, fabric fill(0)", 86400, "lt", 0.1,
                 "Alerting", severity="critical"),
            # Its own host's ports count as read, but take no MAD. A critical
            # finding, such as collector_blind, has paged already.
            {**rule("blind", "InfiniBand collector reads no port",
                    f"{who} runs, but reads no port: see its log.",
                    "SELECT max(ports_read) * max(mads) + "
                    f"max(findings_critical) {collectors} "
                    "GROUP BY host, fabric", 120, "lt", 1, "OK",
                    severity="critical"), "for": "5m"},
            cables.unread_rule(who)]}]}


def main(contrib: Path) -> None:
    files = {f"grafana/dashboards/{page.__name__}.json": page()
             for page in (overview, node, congestion, trend, cables.cables,
                          job, latency)}
    files["grafana/provisioning/alerting/ibsweep.json"] = alerts()
    texts = {name: json.dumps(item, indent=1) for name, item in files.items()}
    texts["kibana/ibsweep.ndjson"] = "\n".join(
        map(json.dumps, kibana.saved_objects() + cables.saved_objects()))
    for name, text in texts.items():
        (contrib / name).parent.mkdir(parents=True, exist_ok=True)
        (contrib / name).write_text(text + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
