"""Cases for `promtool test rules`, on the supplied rules as they are.

A collector's story has one letter a minute, of four scrapes:

    .  it sweeps            A  it sweeps, and has the alarm or event
    f  its file stays as it was: it was killed
    F  the same with the alarm, since before the story began
    -  nothing: its file is gone, its series have expired, or its host is down

Every case also says that no other alert ever fires.
"""
import json

import pytest

from support import ROOT
from support.prometheus import promtool

RULES = ROOT / "contrib/prometheus/ibsweep.rules.yml"
STEP = 15
CABLE = dict(kind="link_down", severity="critical", node="leaf01", port="5",
             node_guid="0x10", peer="spine01", peer_port="1",
             fault="link@0x10:5")
FAR_END = dict(CABLE, kind="link_errors", node="top", node_guid="0x20",
               port="1", peer="rack 1", peer_port="5")
ADVICE = "Check the agent, its log, and whether its target is up."


def series(name, labels, values):
    """None is a scrape without it."""
    words = [("_" if before is None else "stale") if value is None
             else str(value) for before, value in zip([None, *values], values)]
    pairs = ",".join(f"{key}={json.dumps(text)}"
                     for key, text in labels.items())
    return {"series": f"{name}{{{pairs}}}", "values": " ".join(words)}


def play(story, value):
    values = []
    for step, letter in enumerate(one for one in story for _ in range(4)):
        values.append(values[-1] if letter == "f" else None if letter == "-"
                      else value(step * STEP, letter))
    return values


def of_fabric(fabric):
    return {"fabric": fabric} if fabric else {}


def collector(name, story, fabric="ib", tags=CABLE, message="Reseat it.",
              record="ib_alarm", clock=1000, **fields):
    """`fields` of ib_collector are pairs: without the alarm, and with it."""
    own = dict(job="node", instance=name, **of_fabric(fabric))
    result = [series("ib_collector_timestamp_seconds", own,
                     play(story, lambda now, letter:
                          clock + now * (letter != "F")))]
    for field, pair in fields.items():
        result.append(series(f"ib_collector_{field}", own, play(
            story, lambda _, letter: pair[letter == "A"])))
    if tags:
        ones = play(story, lambda _, letter: 1 if letter in "AF" else None)
        plain = {key: text for key, text in tags.items() if key != "fault"}
        result += [series(f"{record}_open", own | plain, ones),
                   series(f"{record}_info",
                          own | tags | {"message": message}, ones)]
    return result


def cable(start, end, fabric="ib", tags=CABLE, message="Reseat it."):
    return "InfiniBandAlarm", start, end, message, dict(
        tags, fabric=fabric, fault=f"{tags['severity']} link@0x10:5 {fabric}")


def unwatched(start, end, fabric="ib"):
    return ("InfiniBandFabricUnwatched", start, end,
            f"No collector of {fabric} reports, so no new fault will page. "
            + ADVICE, dict(fabric=fabric, severity="critical"))


def of_collector(alert, start, end, name, severity, text):
    return (alert, start, end, f"The collector of ib on {name}{text}",
            dict(job="node", instance=name, fabric="ib", severity=severity))


def silent(start, end, name):
    return of_collector("InfiniBandCollectorSilent", start, end, name,
                        "warning", f", one of several, is silent. {ADVICE}")


def own(name, start, end, tags, fabric=""):
    return "InfiniBandHostAlarm", start, end, "Reseat it.", dict(
        tags, instance=name, **of_fabric(fabric),
        fault=f"{tags['severity']} {tags['fault']} {fabric} {name}")


PCIE = dict(kind="pcie_degraded", severity="warning", device="mlx5_0",
            fault="pcie_degraded@mlx5_0")
BLIND = dict(kind="collector_blind", severity="critical",
             fault="collector_blind")
PEER = dict(kind="peer_unreachable", severity="warning", peer="gpu7",
            fault="peer_unreachable@gpu7")
WAVE = dict(kind="hosts_down", severity="warning")
WARNING = dict(CABLE, severity="warning")

# Series, and the alerts with the minutes in which they fire. A collector that
# is back after a long gap shows that it lives at its second scrape.
CASES = {
    "an alarm fires with its message and resolves": (
        collector("a", "..AAA.."), [cable(2, 5)]),
    "info does not page": (
        collector("a", "..AAA..", tags=dict(CABLE, severity="info")), []),
    "a wrong clock is no silence": (
        collector("a", "..AAAAAAA..", clock=-5000), [cable(2, 9)]),
    "a restart or a failed scrape is no all-clear": (
        collector("a", "..A--AA.."), [cable(2, 7)]),
    "a cure during a restart is one": (
        collector("a", "..A-...."), [cable(2, 4)]),
    "new names and messages do not page": (
        collector("a", "..AA....") + collector(
            "a", "....AA..", tags=dict(CABLE, node="new"), message="Now.")[1:],
        [cable(2, 6)]),
    "a worse severity pages once more": (
        collector("a", "..AA....", tags=WARNING)
        + collector("a", "....AA..")[1:],
        [cable(2, 4, tags=WARNING), cable(4, 6)]),
    "a file that is gone, or Telegraf's series": (
        collector("a", "..AA------AA.."), [cable(2, 12), unwatched(7, 10.25)]),
    "a file that stays": (
        collector("a", "..AAffffffff.."),
        [cable(2, 12), unwatched(9.75, 12)]),
    "a file that was dead before Prometheus started": (
        collector("a", "FFFFFF.."), [unwatched(3, 6)]),
    "two collectors page once, whoever is first and last": (
        collector("a", "..AAA...") + collector("b", "...AAA..", tags=FAR_END),
        [cable(2, 6)]),
    "the first of two dies, and the other gives the all-clear": (
        collector("a", "..AA---------.")
        + collector("b", "...AAAAAAA....", tags=FAR_END),
        [cable(2, 10), silent(7, 13.25, "a")]),
    "a dead file does not keep the alarm open": (
        collector("a", "..AAfffffffff.") + collector("b", "..AAA........."),
        [cable(2, 6.75), silent(9.75, 13, "a")]),
    "one that never saw the fault cannot end it": (
        collector("a", "..AA------....") + collector("b", ".............."),
        [cable(2, 10.25), silent(7, 10.25, "a")]),
    "a failed scrape of the last that has it is no all-clear": (
        collector("a", "..AA.......") + collector("b", "..AAAA-AA.."),
        [cable(2, 9)]),
    "one that is back does not page for what the other has ended": (
        collector("a", "..AA" + "-" * 16 + "A" * 10 + "..")
        + collector("b", "..AAAA" + "." * 26),
        [cable(2, 6.75), silent(7, 20.25, "a")]),
    "one that is back pages at once for a new fault": (
        collector("a", "..-------..AA..") + collector("b", "." * 15),
        [cable(11, 13), silent(5, 9.25, "a")]),
    "one that is back pages late for a fault that only it knows": (
        collector("a", "..-------" + "A" * 16 + ".")
        + collector("b", "." * 26),
        [cable(24.25, 25), silent(5, 9.25, "a")]),
    "one that is back pages at once if it is alone": (
        collector("a", "..-------AA.") + collector("b", ".........---"),
        [cable(9.25, 11), silent(5, 9.25, "a")]),
    "or if the other is blind": (
        collector("a", "..-------AA.")
        + collector("b", "........AAAA", tags=None, ports_read=(32, 0),
                    mads=(70, 0)),
        [cable(9.25, 11), silent(5, 9.25, "a")]),
    "both die": (
        collector("a", "..-------..") + collector("b", "....-----.."),
        [silent(5, 9.25, "a"), silent(7, 9.25, "b"), unwatched(7, 9.25)]),
    "rails of one host are apart": (
        collector("a", "..AAA.......", "r1")
        + collector("a", "...A-----A..", "r2"),
        [cable(2, 5, "r1"), cable(3, 10, "r2"), unwatched(7, 9.25, "r2")]),
    "each host pages for its own card, and none for being off": (
        collector("a", "..AA-------..", None, PCIE)
        + collector("b", "...AA........", None, PCIE),
        [own("a", 2, 11.25, PCIE), own("b", 3, 5, PCIE)]),
    "a blind collector is named": (
        collector("a", "..AA..", tags=BLIND), [own("a", 2, 4, BLIND, "ib")]),
    "a peer that many probe pages once": (
        collector("a", "..AA...", None, dict(PEER, device="mlx5_0"))
        + collector("b", "...AA..", None, dict(PEER, device="mlx5_1")),
        [("InfiniBandPeerAlarm", 2, 5, "Reseat it.",
          dict(PEER, fault="warning peer_unreachable@gpu7 "))]),
    "an event of two collectors pages once": (
        collector("a", "..AAAAA......", "ib", WAVE, "3 down.", "ib_event")
        + collector("b", "...AAAAA.....", "ib", WAVE, "3 down.", "ib_event")
        + collector("c", "..AA.........", record="ib_event"),
        [("InfiniBandEvent", 2, 10, "3 down. This alert ends by itself, which "
          "is no all-clear.", dict(WAVE, fabric="ib"))]),
    "a collector that reads nothing": (
        collector("a", "..AAAAAAA..", tags=None, ports_read=(32, 0),
                  mads=(70, 0), findings_critical=(0, 0))
        + collector("b", "..AAAAAAA..", tags=None, ports_read=(32, 0),
                    mads=(70, 0), findings_critical=(0, 1)),
        [of_collector("InfiniBandCollectorReadsNothing", 7, 9, "a", "critical",
                      " runs, but reads no port: see its log.")]),
    "cables that are no longer read, and a fabric that has shrunk": (
        collector("a", ".." + "A" * 62 + "..", tags=None,
                  health_ports_read=(100, 50), health_ports_missed=(5, 55))
        + collector("b", ".." + "A" * 62 + "..", tags=None,
                    health_ports_read=(100, 50), health_ports_missed=(5, 5)),
        [of_collector("InfiniBandCablesUnread", 62, 64, "a", "warning",
                      " has stopped reading many cables and sensors: see its "
                      "log, and whether the VS_Key has changed.")]),
}


def expectations(alerts, last_s):
    """Around each start and end; a count of all that fired leaves no gap."""
    edges = {int(60 * minute) - before for _, start, end, _, _ in alerts
             for minute in (start, end) for before in (0, STEP)}
    steps = sum(4 * (end - start) for _, start, end, _, _ in alerts)
    return {
        "alert_rule_test": [
            {"eval_time": f"{at}s", "alertname": wanted, "exp_alerts": [
                {"exp_labels": labels, "exp_annotations": {"summary": text}}
                for name, start, end, text, labels in alerts
                if name == wanted and start <= at / 60 < end]}
            for at in sorted(edges) for wanted in {one[0] for one in alerts}],
        "promql_expr_test": [{
            "eval_time": f"{last_s}s", "exp_samples": [{"value": steps}],
            "expr": 'sum(count_over_time(ALERTS{alertstate="firing"}[1d])) '
                    "or vector(0)"}]}


@pytest.mark.parametrize("name", CASES)
def test_rules(name, tmp_path):
    inputs, alerts = CASES[name]
    last_s = STEP * (len(inputs[0]["values"].split()) - 1)
    (tmp_path / "case.yml").write_text(json.dumps({
        "rule_files": [str(RULES)], "evaluation_interval": f"{STEP}s",
        "tests": [{"interval": f"{STEP}s", "input_series": inputs,
                   **expectations(alerts, last_s)}]}))
    promtool("test", "rules", tmp_path / "case.yml")


def test_promtool_finds_no_fault_in_the_rules():
    promtool("check", "rules", "--lint-fatal", RULES)
