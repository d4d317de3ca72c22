"""The pieces of InfluxQL that several dashboards use."""
from grafana import variable

# A name may hold quotes, which a pattern need not escape.
FABRIC = "fabric =~ /^${fabric:regex}$/"
NODE = FABRIC + " AND node_guid =~ /^${guid:regex}$/"
PORTS = NODE + " AND port =~ /^${port:regex}$/"
# "Now" is the last two minutes of the time that is shown.
NOW = "time > ${__to}ms - 2m AND time <= ${__to}ms"
PORT = "node, port, peer, peer_port, node_guid"
FABRICS = variable("fabric",
                   "SHOW TAG VALUES FROM ib_fabric WITH KEY = fabric")


def over_time(columns: str, record: str, where: str = FABRIC,
              by: str = "") -> str:
    return (f"SELECT {columns} FROM {record} WHERE {where} AND $timeFilter "
            f"GROUP BY time($__interval){by and ', ' + by}")


def latest(field: str, record: str = "ib_fabric") -> str:
    return f"SELECT last({field}) FROM {record} WHERE {FABRIC} AND {NOW}"


def open_findings(where: str) -> str:
    return ("SELECT severity, kind, message, node, port, node_guid, host "
            "FROM (SELECT last(active) AS active, message FROM ib_finding "
            f"WHERE {where} AND {NOW} GROUP BY *) WHERE active = 1")


def events(where: str) -> str:
    return ("SELECT action, severity, kind, message, host FROM ib_event "
            f"WHERE {where} AND $timeFilter ORDER BY time DESC LIMIT 200")
