"""Grafana's alert rules on InfluxDB.

An alert is one series of its query. So whatever every collector of a subnet
reports is grouped without `host`, and pages once.
"""
from grafana import Json, rule
from latency_dashboard import KINDS
from queries import FINDING
from scopes import OF_A_SUBNET, OF_ONE_HOST

COLLECTORS = "FROM ib_collector WHERE fabric != '' AND $timeFilter"
WHO = "The collector of {{ .Labels.fabric }} on {{ .Labels.host }}"
LATENCY = f"/^({'|'.join(KINDS)})$/"


def alarm_rule(name: str, title: str, summary: str, where: str, by: str,
               **labels: str) -> Json:
    """Fires while any collector has the alarm open.

    An alarm ends with open=0, so the long window only bridges a restart, and
    lasts until the alert on a quiet collector has fired.
    """
    return rule(
        name, title, summary,
        "SELECT max(open) FROM (SELECT last(open) AS open FROM ib_alarm WHERE "
        f"{where} AND $timeFilter GROUP BY *) GROUP BY {by}", 300, "gt", 0,
        "OK", **labels)


def finding_rules(severity: str) -> list[Json]:
    where = f"severity = '{severity}' AND "
    port = "{{ with .Labels.port }} port {{ . }}{{ end }}"
    return [
        alarm_rule(severity, f"InfiniBand {severity} finding",
                   "{{ .Labels.kind }} at {{ or .Labels.node .Labels.fabric }}"
                   + port + "{{ with .Labels.peer }}, cabled to {{ . }}"
                   "{{ end }}", where + OF_A_SUBNET.influxql, FINDING),
        alarm_rule(f"host-{severity}",
                   f"InfiniBand {severity} finding of a host",
                   "{{ .Labels.kind }} at {{ .Labels.host }}"
                   "{{ with .Labels.device }} {{ . }}{{ end }}" + port,
                   f"{where}{OF_ONE_HOST.influxql} AND (kind !~ {LATENCY} OR "
                   "peer = '')", f"host, {FINDING}")]


def event_rule(name: str, title: str, place: str, where: str) -> Json:
    return rule(
        name, title, f"{{{{ .Labels.kind }}}} on {{{{ .Labels.{place} }}}}: "
        "see Events in the overview. This alert ends by itself, which is no "
        "all-clear.",
        'SELECT sum("count") FROM ib_event WHERE kind =~ /^(hosts_down|'
        f"sm_changed|cable_replaced|notifications_held)$/ AND {where} AND "
        f"$timeFilter GROUP BY {place}, kind, severity", 120, "gt", 0, "OK")


def unread_rule() -> Json:
    """A tenth of the day's most ports have gone from read to missed.

    Hosts that are switched off only lower the one count, and old devices that
    come only raise the other. A restart does both, until its first round ends.
    """
    steps = f"{COLLECTORS} GROUP BY time(5m), host, fabric"
    counts = ("SELECT max(health_ports_read) AS done, "
              f"min(health_ports_missed) AS missed {steps}")
    # It falls to 0 when the collector stops, or runs without --health. With
    # a time filter in the outer query too, InfluxDB 1.6 gives nothing for it.
    sweeps = ("SELECT moving_average(count(health_ports_read), 2) AS sweeps "
              f"{steps} fill(0)")
    excess = ("SELECT max(done) * 0.9 - last(done) AS fewer, "
              "last(missed) - min(missed) - max(done) * 0.1 AS more, "
              f"last(sweeps) AS sweeps FROM ({counts}), ({sweeps}) "
              "GROUP BY host, fabric")
    return {**rule(
        "health", "InfiniBand cables are no longer read",
        "A collector of {{ .Labels.fabric }} has stopped reading many cables "
        "and sensors: see its log, and whether the VS_Key has changed.",
        f"SELECT max(sweeps) FROM ({excess}) WHERE fewer > 0 AND more > 0 "
        "GROUP BY fabric",
        86400, "gt", 0, "OK", severity="warning"), "for": "1h"}


def alerts() -> Json:
    return {"apiVersion": 1, "groups": [{
        "orgId": 1, "name": "ibsweep", "folder": "InfiniBand",
        "interval": "30s", "rules": [
            *finding_rules("critical"), *finding_rules("warning"),
            # Several hosts probe each peer.
            alarm_rule("latency", "InfiniBand peer is slow or unreachable",
                       "{{ .Labels.kind }} to {{ .Labels.peer }}: the latency "
                       "dashboard shows from which hosts.",
                       f"severity = 'warning' AND kind =~ {LATENCY} AND "
                       "peer != ''", "kind, peer", severity="warning"),
            event_rule("event", "InfiniBand event", "fabric", "fabric != ''"),
            event_rule("host-event", "InfiniBand event of a host", "host",
                       "fabric = ''"),
            # The newest minute has only begun, so it is not judged alone.
            rule("quiet", "InfiniBand collector is quiet",
                 f"{WHO} has sent nothing for three minutes.",
                 f"SELECT moving_average(count(sweep_seconds), 4) {COLLECTORS}"
                 " GROUP BY time(1m), host, fabric fill(0)", 86400, "lt", 0.1,
                 "Alerting", severity="critical"),
            # Its own host's ports count as read, but take no MAD. A critical
            # finding, such as collector_blind, has paged already.
            {**rule("blind", "InfiniBand collector reads no port",
                    f"{WHO} runs, but reads no port: see its log.",
                    "SELECT max(ports_read) * max(mads) + "
                    f"max(findings_critical) {COLLECTORS} "
                    "GROUP BY host, fabric", 120, "lt", 1, "OK",
                    severity="critical"), "for": "5m"},
            unread_rule()]}]}
