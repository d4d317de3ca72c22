"""The panels for what --health reads."""
import kibana
from grafana import Dashboard, Json, Query, graph, stat, table
from promql import across, live, series
from queries import (FABRICS, PORT, events, last, latest, marks, open_findings,
                     over_time)
from scopes import FABRIC, NODE, PORTS, Scope, kinds, matching

# A port is read once in five minutes, and counts as read for three times that.
LATELY = last("15m")
# The first round of a large fabric takes up to 40 minutes.
LAST_HOUR = last("1h")
DEVICE = "node, node_guid"
KINDS = FABRIC & kinds("ber_high", "errors_rising", "optics_out_of_range",
                       "device_hot", "fan_failed", "supply_failed")
REPLACED = FABRIC & kinds("cable_replaced")
CABLE_FIELDS = "media, vendor, part, serial, length_m"
DEVICE_FIELDS = "firmware, board, part, serial, uptime_seconds"
TEXTS = "media", "vendor", "part", "serial", "firmware", "board"
LOGARITHMIC = {"scaleDistribution": {"type": "log", "log": 10}}


def newest(fields: str, record: str, by: str, scope: Scope = FABRIC,
           span: str = LATELY) -> str:
    """A subquery for each one's last record that has the first of `fields`."""
    first, comma, others = fields.partition(",")
    return (f"(SELECT last({first}) AS {first}{comma}{others} FROM {record} "
            f"WHERE {scope.influxql} AND {span} GROUP BY {by})")


def current(field: str, record: str, by: str, scope: Scope = FABRIC,
            function: str = "max") -> str:
    """The same in PromQL: the exporter keeps a reading until the next."""
    return across(function, by, live(series(record, field, scope)))


def columns(fields: str, record: str, by: str, scope: Scope = FABRIC,
            rows: str = "") -> dict[str, str]:
    """PromQL for a table of `fields`; with `rows`, only for those."""
    names = [name for name in fields.split(", ") if name]
    texts = ", ".join(name for name in names if name in TEXTS)
    found = {name: current(name, record, by, scope)
             for name in names if name not in TEXTS}
    if texts:
        # For a while, two collectors may differ on a cable that was replaced.
        every = current("info", record, f"{by}, {texts}", scope)
        found[""] = f"topk by ({by}) (1, {every})"
    return {name: f"{text} and on ({by}) {rows}" if rows else text
            for name, text in found.items()}


def readings(title: str, about: str, query: Query, unit: str,
             step: str = "") -> Json:
    """Joins the points, as most steps of a short range have no reading."""
    panel = graph(title, about, Query(
        {name: f"{text} fill(none)" for name, text in query.influxql.items()},
        query.promql), unit, step=step)
    defaults = panel["fieldConfig"]["defaults"]
    del defaults["min"]
    defaults["custom"] = {"spanNulls": True, "showPoints": "always",
                          **(LOGARITHMIC if unit == "sci" else {})}
    return panel


def worst(title: str, about: str, record: str, fields: str, unit: str,
          lowest: bool = False) -> Json:
    """The twenty ports or devices with the worst of the first of `fields`."""
    field, comma, others = fields.partition(", ")
    by = DEVICE if record == "ib_device" else PORT
    rows = (f"bottomk(20, {current(field, record, by, function='min')})"
            if lowest else f"topk(20, {current(field, record, by)} > 0)")
    return table(title, about, Query(
        {"": f"SELECT {'bottom' if lowest else 'top'}({field}, 20) AS {field}"
             f"{comma}{others}, {by} FROM {newest(fields, record, by)}"
             + ("" if lowest else f" WHERE {field} > 0")},
        {field: rows, **columns(others, record, by, rows=rows)}),
        12, field, not lowest, **{field: unit})


def number(title: str, function: str, field: str, record: str, by: str,
           alarm: str = "") -> Json:
    return stat(title, Query(
        {"": f"SELECT {function}({field}) AS value FROM "
             + newest(field, record, by)},
        {"value": f"{function}({current(field, record, by)})"}),
        alarm, "not read")


def inventory(title: str, record: str, fields: str, by: str,
              **units: str) -> Json:
    serial, part, node = (matching(name, ".*${find:regex}.*")
                          for name in ("serial", "part", "node"))
    found = serial | part | node
    rows = current("info", record, by, FABRIC & found)
    return table(
        title, "From InfluxDB, at most 1,000. Type a part of a serial, part "
        "number or node name into 'find'.", Query(
            {"": f"SELECT {by}, {fields} FROM "
                 f"{newest(fields, record, by, span=LAST_HOUR)} WHERE "
                 f"{found.influxql} LIMIT 1000"},
            columns(fields, record, by, rows=rows)), 24, "node", False,
        **units)


def firmware() -> Json:
    """InfluxQL cannot group by a field, so Grafana does the counting."""
    key = {"operation": "groupby", "aggregations": []}
    fields = "firmware, board"
    query = Query({"": "SELECT board, firmware, node_guid FROM "
                   + newest(fields, "ib_device", "node_guid", span=LAST_HOUR)},
                  columns(fields, "ib_device", "node_guid"))
    return {
        **table("Firmware versions", "Devices by board and version.", query,
                sort="board"),
        "transformations": [{"id": "groupBy", "options": {
            "fields": {"board": key, "firmware": key, "node_guid": {
                "operation": "aggregate", "aggregations": ["count"]}}}}]}


def rankings() -> list[Json]:
    return [
        worst("Highest raw rates", "Bit errors before FEC. Every fast link "
              "has some.", "ib_phy", "raw_ber", "sci"),
        worst("Highest effective rates", "Bit errors after FEC. Half of all "
              "healthy links have a few.", "ib_phy", "effective_ber", "sci"),
        worst("Weakest light", "Received, above the module's own limit.",
              "ib_cable", "rx_margin_db, serial", "dB", lowest=True),
        worst("Hottest modules", "Healthy optics reach 70 °C.", "ib_cable",
              "temperature_c, serial", "celsius"),
        worst("Hottest chips", "", "ib_device",
              "temperature_c, temperature_limit_c", "celsius"),
        worst("Fans and supplies", "The switches with the slowest fans.",
              "ib_device", "fan_min_rpm, fans_failed, supplies, "
              "supplies_failed", "rotrpm", lowest=True)]


def cables() -> Dashboard:
    return Dashboard("cables", "cables", "6h", "5m", [FABRICS, "find"],
                     marks(REPLACED), [
        stat("Ports read", latest("health_ports_read", "ib_collector"),
             absent="not read"),
        stat("Ports not read", latest("health_ports_missed", "ib_collector"),
             "orange", "not read"),
        number("Failed fans", "sum", "fans_failed", "ib_device", "node_guid",
               "orange"),
        number("Failed supplies", "sum", "supplies_failed", "ib_device",
               "node_guid", "orange"),
        number("Hottest module, °C", "max", "temperature_c", "ib_cable",
               "node_guid, port"),
        number("Hottest chip, °C", "max", "temperature_c", "ib_device",
               "node_guid"),
        table("Open findings", "On cables, temperatures, fans and supplies.",
              open_findings(KINDS), 24),
        *rankings(),
        # Each step must hold a reading of every port.
        readings("Worst bit error rates", "", over_time(
            "ib_phy", raw="max(raw_ber)", effective="max(effective_ber)"),
            "sci", step="10m"),
        graph("Coverage", "Ports whose link is up. Old devices are never "
              "read.", over_time("ib_collector", read="min(health_ports_read)",
                                 missed="max(health_ports_missed)"),
              step="1m"),
        table("Replaced cables", "The latest 200, from each collector.",
              events(REPLACED)),
        firmware(),
        inventory("Cables", "ib_cable", CABLE_FIELDS, PORT),
        inventory("Devices", "ib_device", DEVICE_FIELDS, DEVICE,
                  uptime_seconds="s")])


def node_panels(legend: str) -> list[Json]:
    def by_port(title: str, value: str, record: str, unit: str) -> Json:
        return readings(title, about, over_time(
            record, PORTS, "port, peer", legend, value=value), unit)

    def listed(fields: str, record: str, by: str, scope: Scope) -> Query:
        return Query({"": f"SELECT {by}, {fields} FROM "
                          + newest(fields, record, by, scope, LAST_HOUR)},
                     columns(fields, record, by, scope))

    about = "With --health."
    return [
        table("Device", about, listed(
            f"{DEVICE_FIELDS}, temperature_c, fan_min_rpm, fans_failed, "
            "supplies_failed", "ib_device", "node", NODE), uptime_seconds="s"),
        table("Cables", about, listed(
            f"{CABLE_FIELDS}, temperature_c, rx_margin_db", "ib_cable", "port",
            PORTS)),
        by_port("Raw bit error rate", "max(raw_ber)", "ib_phy", "sci"),
        by_port("Effective bit error rate", "max(effective_ber)", "ib_phy",
                "sci"),
        by_port("Light received", "min(rx_power_min_dbm)", "ib_cable", "dBm"),
        readings("Temperature", about,
                 over_time("ib_device", NODE, chip="max(temperature_c)")
                 + over_time("ib_cable", PORTS, "port", "module {{port}}",
                             value="max(temperature_c)"), "celsius")]


def saved_objects() -> list[Json]:
    def ports(name: str, title: str, metric: str, field: str) -> Json:
        query = f"{field}:*" if metric == "min" else f"{field}:{{0 TO *}}"
        return kibana.table(name, title, query, metric, field, node_guid=10,
                            node=1, port=3, peer=1)

    def devices(name: str, title: str, metric: str, field: str) -> Json:
        return kibana.table(name, title, f"{field}:*", metric, field,
                            node_guid=20, node=1)

    shown = [
        ports("raw-ber", "highest raw bit error rates", "max",
              "ib_phy.raw_ber"),
        ports("effective-ber", "highest effective bit error rates", "max",
              "ib_phy.effective_ber"),
        ports("light", "weakest light, in dB above its limit", "min",
              "ib_cable.rx_margin_db"),
        ports("hot-modules", "hottest modules", "max",
              "ib_cable.temperature_c"),
        devices("hot-chips", "hottest chips", "max",
                "ib_device.temperature_c"),
        devices("slow-fans", "slowest fans", "min", "ib_device.fan_min_rpm"),
        kibana.search("cable-list", "cables", "measurement_name:ib_cable",
                      "tag.node", "tag.port", "tag.peer", "ib_cable.serial",
                      "ib_cable.part", "ib_cable.media"),
        kibana.search("device-list", "devices", "measurement_name:ib_device",
                      "tag.node", "ib_device.firmware", "ib_device.board",
                      "ib_device.serial", "ib_device.fans_failed",
                      "ib_device.supplies_failed")]
    return [*shown, kibana.dashboard("cables", "InfiniBand cables", shown, 0)]
