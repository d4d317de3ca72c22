"""The pieces of InfluxQL that several dashboards have."""
from grafana import variable

# A name may hold quotes, which a pattern need not escape.
FABRIC = "fabric =~ /^${fabric:regex}$/"
# "Now" is the last two minutes of the time that is shown.
NOW = "time > ${__to}ms - 2m AND time <= ${__to}ms"
FABRICS = variable("fabric",
                   "SHOW TAG VALUES FROM ib_fabric WITH KEY = fabric")


def over_time(columns: str, record: str, where: str = FABRIC,
              by: str = "") -> str:
    return (f"SELECT {columns} FROM {record} WHERE {where} AND $timeFilter "
            f"GROUP BY time($__interval){by and ', ' + by}")
