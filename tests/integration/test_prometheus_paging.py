"""From a pulled cable to a webhook, with the files of contrib/."""
import os
import signal
from contextlib import ExitStack

import pytest

from support import Sim, fat_tree, wait_for
from support.prometheus import (Alertmanager, NodeExporter, Prometheus,
                                TelegrafExporter, read_page, start_export)

# Bare ibsim lets collectors sit on different hosts, but has no manager.
BARE = ["--mad-timeout", 1, "--slow-floor", 60, "--hold", 0,
        "--rediscover-min", 0, *(f"--mute=sm_{kind}" for kind in (
            "missing", "no_standby", "changed", "stalled"))]
# Nor is there one that routes around a pulled cable at once.
UNROUTED = [*BARE, "--mute", "node_unreachable"]


class Pager:
    def __init__(self, stack, targets, collectors):
        self.manager = stack.enter_context(Alertmanager())
        self.prometheus = stack.enter_context(
            Prometheus([one.address for one in targets], self.manager))
        self.await_series("ibsweep:collector_live", collectors)
        self._expected = []

    def await_series(self, query, count):
        wait_for(lambda: len(self.prometheus.query(query)) == count,
                 f"{count} of {query}", pause=0.2)

    def gets(self, *pages):
        """Waits for these, and checks that there have never been others."""
        self._expected += pages
        wait_for(lambda: len(self.manager.pages) >= len(self._expected),
                 pages, 90)
        assert sorted(self._expected) == sorted(
            f"{page['status']} {page['labels']['fabric']} "
            + page["labels"].get("kind", page["labels"]["alertname"])
            for page in self.manager.pages)
        assert not self.prometheus.broken_rules()
        return self.manager.pages[-1]


@pytest.mark.slow
def test_two_collectors_and_two_rails_page_once_for_each_fault(tmp_path):
    """Host a sweeps both rails, and b only rail 1, with names of its own.
    The rails have the same GUIDs, so only `fabric` tells them apart."""
    a, b = tmp_path / "a", tmp_path / "b"
    a.mkdir()
    b.mkdir()
    with ExitStack() as stack:
        one, two = (stack.enter_context(Sim(fat_tree(8, radix=8), model=False))
                    for _ in range(2))
        (tmp_path / "names").write_text(
            f'{one.fabric["leaf01"].guid:#x} "rack 1"\n')
        (tmp_path / "plan").write_text(one.fabric.text())
        first = start_export(one, a / "1.prom", *UNROUTED, "--fabric", "rail1")
        start_export(two, a / "2.prom", *UNROUTED, "--fabric", "rail2")
        pager = Pager(stack, [stack.enter_context(NodeExporter(folder))
                              for folder in (a, b)], 2)

        one.unlink("leaf01", 5)
        page = pager.gets("firing rail1 link_down")
        message = read_page(a / "1.prom").find("ib_alarm_info")[0]["message"]
        assert "leaf01" in message
        assert page["annotations"]["summary"] == message

        def start_b():
            return start_export(
                one, b / "1.prom", *UNROUTED, "--fabric", "rail1",
                "--state-dir", tmp_path / "state",
                "--node-name-map", tmp_path / "names",
                "--expected-topology", tmp_path / "plan", host="node0008")

        second = start_b()
        pager.await_series("ibsweep:alarm_reported", 2)
        two.unlink("leaf01", 5)
        pager.gets("firing rail2 link_down")

        # Its file stays behind, with the alarm open.
        first.kill()
        page = pager.gets("firing rail1 InfiniBandCollectorSilent")
        assert page["labels"]["severity"] == "warning"
        assert read_page(a / "1.prom").find("ib_alarm_open")[0]["value"] == 1

        second.terminate()
        pager.await_series('ibsweep:collector_live{fabric="rail1"}', 0)
        start_b()
        pager.await_series('ibsweep:collector_live{fabric="rail1"}', 1)
        pager.gets()

        one.relink("leaf01", 5)
        page = pager.gets("resolved rail1 link_down")
        assert page["annotations"]["summary"] == message
        one.unlink("leaf02", 6)
        pager.gets("firing rail1 link_down")


@pytest.mark.slow
def test_telegraf_pages_and_is_missed():
    with ExitStack() as stack:
        sim = stack.enter_context(Sim(fat_tree(8, radix=8), model=False))
        telegraf = stack.enter_context(TelegrafExporter(sim, *UNROUTED))
        pager = Pager(stack, [telegraf], 1)
        sim.unlink("leaf01", 5)
        page = pager.gets("firing default link_down")
        assert "leaf01 port 5" in page["annotations"]["summary"]
        sim.relink("leaf01", 5)
        pager.gets("resolved default link_down")

        # Its series expire, which is no all-clear.
        sim.unlink("leaf02", 6)
        pager.gets("firing default link_down")
        os.kill(telegraf.child(), signal.SIGKILL)
        pager.gets("firing default InfiniBandFabricUnwatched")
        assert not pager.prometheus.query("ib_alarm_open")

        # Alerts that had to wait again would meanwhile end in Alertmanager.
        prometheus = pager.prometheus
        prometheus.stop()
        prometheus.start()
        wait_for(lambda: prometheus.rules() and not prometheus.broken_rules(),
                 "an evaluation")
        assert {rule["name"]: rule["state"] for rule in prometheus.rules()
                if rule.get("alerts")} == {
            "InfiniBandAlarm": "firing", "InfiniBandFabricUnwatched": "firing"}


@pytest.mark.parametrize("node, port, fault", [
    ("leaf01", 5, "link@{leaf01}:5"),
    ("node0006", 1, "link@{leaf02}:2"),
    ("node0012", 1, "link@{leaf03}:4"),  # the second collector's own
    ("leaf02", None, "node_unreachable@{leaf02}"),
    ("spine02", None, "node_unreachable@{spine02}")])
def test_collectors_in_two_places_name_a_fault_alike(tmp_path, node, port,
                                                     fault):
    with Sim(fat_tree(12, radix=8), model=False) as sim:
        paths = [tmp_path / "node0001.prom", tmp_path / "node0012.prom"]
        for path in paths:
            start_export(sim, path, *BARE, host=path.stem)
        sim.unlink(node, port)
        sim.route()
        fault = fault.format(**{name: f"{one.guid:#018x}"
                                for name, one in sim.fabric.nodes.items()})

        def alarms(path):
            page = read_page(path)
            return {(row["fault"], row["severity"])
                    for row in page.find("ib_alarm_info")}
        try:
            wait_for(lambda: alarms(paths[0]) == alarms(paths[1])
                     and fault in dict(alarms(paths[0])), "the same alarm")
        finally:
            print([alarms(path) for path in paths])
