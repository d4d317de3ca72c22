"""The panels and the alert rule for what --health reads."""
import kibana
from grafana import Json, dashboard, graph, rule, stat, table
from queries import (FABRIC, FABRICS, NODE, PORT, PORTS, events, latest,
                     open_findings, over_time)

# A port is read once in five minutes, and counts as read for three times that.
LATELY = "time > ${__to}ms - 15m AND time <= ${__to}ms"
# The first round of a large fabric takes up to 40 minutes.
LAST_HOUR = "time > ${__to}ms - 1h AND time <= ${__to}ms"
DEVICE = "node, node_guid"
KINDS = (FABRIC + " AND kind =~ /^(ber_high|errors_rising|optics_out_of_range"
         "|device_hot|fan_failed|supply_failed)$/")
REPLACED = FABRIC + " AND kind = 'cable_replaced'"
CABLE_FIELDS = "media, vendor, part, serial, length_m"
DEVICE_FIELDS = "firmware, board, part, serial, uptime_seconds"
LOGARITHMIC = {"scaleDistribution": {"type": "log", "log": 10}}


def newest(fields: str, record: str, by: str, where: str = FABRIC,
           span: str = LATELY) -> str:
    """A subquery for each one's last record that has the first of `fields`."""
    first, comma, others = fields.partition(",")
    return (f"(SELECT last({first}) AS {first}{comma}{others} FROM {record} "
            f"WHERE {where} AND {span} GROUP BY {by})")


def readings(title: str, about: str, query: str | list[str], unit: str,
             alias: str = "$col", step: str = "") -> Json:
    """Joins the points, as most steps of a short range have no reading."""
    queries = [query] if isinstance(query, str) else query
    panel = graph(title, about, [f"{text} fill(none)" for text in queries],
                  unit, alias, step=step)
    defaults = panel["fieldConfig"]["defaults"]
    del defaults["min"]
    defaults["custom"] = {"spanNulls": True, "showPoints": "always",
                          **(LOGARITHMIC if unit == "sci" else {})}
    return panel


def worst(title: str, about: str, record: str, fields: str, unit: str,
          lowest: bool = False) -> Json:
    """The twenty ports or devices with the worst of the first of `fields`."""
    field, comma, others = fields.partition(",")
    by = DEVICE if record == "ib_device" else PORT
    panel = table(
        title, about,
        f"SELECT {'bottom' if lowest else 'top'}({field}, 20) AS {field}"
        f"{comma}{others}, {by} FROM {newest(fields, record, by)}"
        + ("" if lowest else f" WHERE {field} > 0"), 12, field,
        **{field: unit})
    panel["options"]["sortBy"][0]["desc"] = not lowest
    return panel


def by_name(panel: Json) -> Json:
    panel["options"]["sortBy"][0]["desc"] = False
    return panel


def number(title: str, query: str, alarm: str = "") -> Json:
    panel = stat(title, query, alarm)
    panel["fieldConfig"]["defaults"]["noValue"] = "not read"
    return panel


def failed(title: str, field: str) -> Json:
    return number(title, f"SELECT sum({field}) FROM "
                  + newest(field, "ib_device", "node_guid"), "orange")


def hottest(title: str, record: str, by: str) -> Json:
    return number(title, "SELECT max(temperature_c) FROM "
                  + newest("temperature_c", record, by))


def inventory(title: str, record: str, fields: str, by: str,
              **units: str) -> Json:
    found = " OR ".join(f"{name} =~ /.*${{find:regex}}/"
                        for name in ("serial", "part", "node"))
    return by_name(table(
        title, "At most 1,000. Type a part of a serial, part number or node "
        "name into 'find'.", f"SELECT {by}, {fields} FROM "
        f"{newest(fields, record, by, span=LAST_HOUR)} WHERE {found} "
        "LIMIT 1000", 24, "node", **units))


def firmware() -> Json:
    """InfluxQL cannot group by a field, so Grafana does the counting."""
    key = {"operation": "groupby", "aggregations": []}
    return {**table(
        "Firmware versions", "Devices by board and version.",
        "SELECT board, firmware, node_guid FROM " + newest(
            "firmware, board", "ib_device", "node_guid", span=LAST_HOUR),
        sort="board"), "transformations": [{"id": "groupBy", "options": {
            "fields": {"board": key, "firmware": key, "node_guid": {
                "operation": "aggregate", "aggregations": ["count"]}}}}]}


def cables() -> Json:
    find = {"type": "textbox", "name": "find", "query": ""}
    return dashboard("cables", "cables", "6h", "5m", [FABRICS, find],
                     events(REPLACED), [
        number("Ports read", latest("health_ports_read", "ib_collector")),
        number("Ports not read", latest("health_ports_missed", "ib_collector"),
               "orange"),
        failed("Failed fans", "fans_failed"),
        failed("Failed supplies", "supplies_failed"),
        hottest("Hottest module, °C", "ib_cable", "node_guid, port"),
        hottest("Hottest chip, °C", "ib_device", "node_guid"),
        table("Open findings", "On cables, temperatures, fans and supplies.",
              open_findings(KINDS), 24),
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
              "supplies_failed", "rotrpm", lowest=True),
        # Each step must hold a reading of every port.
        readings("Worst bit error rates", "", over_time(
            "max(raw_ber) AS raw, max(effective_ber) AS effective", "ib_phy"),
            "sci", step="10m"),
        graph("Coverage", "Ports whose link is up. Old devices are never "
              "read.", over_time('min(health_ports_read) AS "read", '
                                 "max(health_ports_missed) AS missed",
                                 "ib_collector"), step="1m"),
        table("Replaced cables", "The latest 200.", events(REPLACED)),
        firmware(),
        inventory("Cables", "ib_cable", CABLE_FIELDS, PORT),
        inventory("Devices", "ib_device", DEVICE_FIELDS, DEVICE,
                  uptime_seconds="s")])


def node_panels() -> list[Json]:
    def by_port(title: str, value: str, record: str, unit: str) -> Json:
        return readings(title, about,
                        over_time(value, record, PORTS, "port, peer"), unit,
                        "$tag_port: $tag_peer")

    about = "With --health."
    device = (f"{DEVICE_FIELDS}, temperature_c, fan_min_rpm, fans_failed, "
              "supplies_failed")
    cable = f"{CABLE_FIELDS}, temperature_c, rx_margin_db"
    heat = readings("Temperature", about, [
        over_time("max(temperature_c) AS chip", "ib_device", NODE),
        over_time("max(temperature_c) AS module", "ib_cable", PORTS, "port")],
        "celsius")
    heat["targets"][1]["alias"] = "module $tag_port"
    return [
        table("Device", about, f"SELECT {device} FROM " + newest(
            device, "ib_device", "node_guid", NODE, LAST_HOUR),
            uptime_seconds="s"),
        table("Cables", about, f"SELECT port, {cable} FROM " + newest(
            cable, "ib_cable", "port", PORTS, LAST_HOUR)),
        by_port("Raw bit error rate", "max(raw_ber)", "ib_phy", "sci"),
        by_port("Effective bit error rate", "max(effective_ber)", "ib_phy",
                "sci"),
        by_port("Light received", "min(rx_power_min_dbm)", "ib_cable", "dBm"),
        heat]


def unread_rule(who: str) -> Json:
    """A tenth of the day's most ports have gone from read to missed.

    Hosts that are switched off only lower the one count, and old devices that
    come only raise the other. A restart does both, until its first round ends.
    """
    steps = ("FROM ib_collector WHERE fabric != '' AND $timeFilter "
             "GROUP BY time(5m), host, fabric")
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
        f"{who} has stopped reading many cables and sensors: see its log, and "
        "whether the VS_Key has changed.",
        f"SELECT last(sweeps) FROM ({excess}) WHERE fewer > 0 AND more > 0 "
        "GROUP BY host, fabric",
        86400, "gt", 0, "OK", severity="warning"), "for": "1h"}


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
