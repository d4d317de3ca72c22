"""Debian's Prometheus, node exporter and Alertmanager on loopback, and
`ibsweep export` as an agent."""
import json
import re
import subprocess
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .paths import DEPS, need, program
from .process import wait_for
from .servers import Server, Telegraf, free_port, shipped
from .sysfs import as_folder

_LABEL = r'(\w+)="((?:[^"\\]|\\["\\])*)"'
_SAMPLE = re.compile(rf"(\w+)(?:\{{((?:{_LABEL},?)+)\}})? (?P<value>\S+)")


def unpacked(name):
    path = DEPS / "usr/bin" / name
    need(path.exists(), f"{name} (scripts/setup routes)")
    return path


def promtool(*args, text=None):
    done = subprocess.run([unpacked("promtool"), *args], input=text,
                          capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


class Page:
    """A scrape: `samples` by (name, labels), and `types` by name."""

    def __init__(self, text):
        self.text = text
        self.types = dict(re.findall(r"(?m)^# TYPE (\S+) (\S+)$", text))
        self.samples = {}
        for line in re.findall(r"(?m)^[^#\n].*", text):
            match = _SAMPLE.fullmatch(line)
            assert match, line
            key = match[1], frozenset(
                (name, re.sub(r"\\(.)", r"\1", value))
                for name, value in re.findall(_LABEL, match[2] or "") if value)
            assert key not in self.samples, line
            self.samples[key] = float(match["value"])

    def find(self, name, **labels):
        """The labels of each match, with its `value`."""
        return [dict(pairs, value=value)
                for (metric, pairs), value in self.samples.items()
                if metric == name and labels.items() <= pairs]


def read_page(path):
    """A textfile; an empty page while there is none."""
    try:
        return Page(path.read_text("utf-8"))
    except FileNotFoundError:
        return Page("")


def start_export(sim, path, *options, **spawn):
    """Returns the agent once it has read ports."""
    child = sim.spawn([program("ibsweep"), "export", "--textfile", path,
                       "--interval", 0.2, *options], **spawn)

    def has_read():
        assert child.poll() is None, "it has exited"
        return any(row["value"] for row
                   in read_page(path).find("ib_collector_ports_read"))
    wait_for(has_read, path.name)
    return child


class WebServer(Server):
    def __init__(self, name, *options, files=None, prefix=()):
        command = unpacked(name)
        self._make_folder()
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        for file, text in (files or {}).items():
            (self.dir / file).write_text(text)
        super().__init__(
            [*prefix, command, f"--web.listen-address={self.address}",
             *options], env={"PATH": "/usr/bin:/bin"})


class NodeExporter(WebServer):
    def __init__(self, folder):
        super().__init__(
            "prometheus-node-exporter", "--collector.disable-defaults",
            "--collector.textfile", f"--collector.textfile.directory={folder}",
            "--web.disable-exporter-metrics")

    def _answers(self):
        return self.text("/metrics")


class Alertmanager(WebServer):
    """With the supplied file. `pages` are the alerts that its webhook got."""

    def __init__(self):
        # Debian's build reads its templates only from /usr/share.
        prefix = as_folder(DEPS / "usr/share", "/usr/share")
        need(prefix, "a private mount namespace")
        self.pages = pages = []

        class Hook(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                pages.extend(json.loads(body)["alerts"])
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._hook = ThreadingHTTPServer(("127.0.0.1", 0), Hook)
        super().__init__(
            "prometheus-alertmanager", "--cluster.listen-address=",
            "--config.file=conf", "--storage.path=data", prefix=prefix, files={
                "conf": shipped("prometheus/alertmanager.yml", {
                    ":5001": f":{self._hook.server_port}", "30s": "1s"})})
        threading.Thread(target=self._hook.serve_forever, args=[0.02],
                         daemon=True).start()

    def __exit__(self, *failure):
        super().__exit__(*failure)
        self._hook.shutdown()
        self._hook.server_close()

    def _answers(self):
        return self.text("/-/ready")


class Prometheus(WebServer):
    """Scrapes the addresses `targets`, with the supplied rules sped up."""

    def __init__(self, targets, alertmanager):
        super().__init__(
            "prometheus", "--config.file=conf", "--storage.tsdb.path=data",
            files={
                "rules": shipped("prometheus/ibsweep.rules.yml", {
                    "interval: 15s": "interval: 500ms", "[3m]": "[6s]",
                    "> 12": "> 24"}),
                "conf": json.dumps({
                    "global": {"scrape_interval": "1s"},
                    "rule_files": ["rules"],
                    "alerting": {"alertmanagers": [{"static_configs": [
                        {"targets": [alertmanager.address]}]}]},
                    "scrape_configs": [{"job_name": "node", "static_configs": [
                        {"targets": targets}]}]})})

    def _answers(self):
        return self.text("/-/ready")

    def query(self, text):
        """The labels of each series, with its `value`."""
        answer = self.request(
            "GET", "/api/v1/query?" + urllib.parse.urlencode({"query": text}))
        return [dict(row["metric"], value=float(row["value"][1]))
                for row in answer["data"]["result"]]

    def rules(self):
        groups = self.request("GET", "/api/v1/rules")["data"]["groups"]
        return [rule for group in groups for rule in group["rules"]]

    def broken_rules(self):
        return [rule for rule in self.rules() if rule["health"] != "ok"]


class TelegrafExporter(Telegraf):
    """The supplied files at ten times the pace, with further `options`."""

    def __init__(self, sim, *options):
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        words = json.dumps(["--format", "prometheus", *map(str, options)])
        super().__init__(sim, [
            shipped("telegraf/fabric.conf", {
                '"10s"': '"1s"\nrestart_delay = "1h"',
                '"fabric"]': f'"fabric", {words[1:]}'}),
            shipped("telegraf/prometheus.conf", {
                "127.0.0.1:9273": self.address, '"5s"': '"500ms"',
                '"30s"': '"5s"'})])
