"""Real InfluxDB, OpenSearch and Telegraf, on loopback. Each is a context
manager that skips the test if its program is absent."""
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from .paths import BUILD, DEPS, ROOT, need, tool
from .process import environment, stop, wait_for

CONTRIB = ROOT / "contrib"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def shipped(name, changes=None):
    """A file of contrib/, with its addresses changed to the test's."""
    # Each agent runs in a folder of its own.
    text = re.sub(r"/var/lib/\w+/ibsweep", "state",
                  (CONTRIB / name).read_text())
    for old, new in (changes or {}).items():
        assert old in text, f"{name} no longer has {old}"
        text = text.replace(old, str(new))
    return text


class Server:
    def __init__(self, command, **popen):
        self._command, self._popen = command, popen

    def _make_folder(self):
        self.dir = Path(tempfile.mkdtemp(prefix="ibsweep-server-"))

    def start(self):
        with open(self.dir / "log", "ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.dir, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, **self._popen)
        wait_for(self._is_up, f"{self._command[0]} to start", 300, 0.1)

    def _is_up(self):
        assert self.process.poll() is None, "it has exited"
        try:
            return self._answers()
        except OSError:
            return False

    def stop(self):
        stop(self.process, grace=30)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__(True)
            raise
        return self

    def __exit__(self, failure, *_):
        stop(self.process, grace=3)  # its data is not needed again
        if failure:
            print(f"{self._command[0]} said:\n{self.log[-3000:]}")
        shutil.rmtree(self.dir)

    @property
    def log(self):
        return (self.dir / "log").read_text(errors="replace")

    def text(self, path):
        with _DIRECT.open(self.url + path, timeout=300) as answer:
            return answer.read().decode()

    def request(self, method, path, body=None):
        """A body other than bytes is sent as JSON; so is the answer read."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path, body, {"Content-Type": "application/json"},
            method=method)
        try:
            with _DIRECT.open(request, timeout=300) as answer:
                return json.loads(answer.read() or "null")
        except urllib.error.HTTPError as error:
            raise OSError(f"{path}: {error.read()}") from None


class InfluxDB(Server):
    """With the inputs of contrib/influxdb, on `network_port` and `udp_port`.
    """

    def __init__(self):
        program = DEPS / "usr/bin/influxd"
        need(program.exists(), "InfluxDB (scripts/setup routes)")
        self._make_folder()
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self.network_port = free_port(socket.SOCK_DGRAM)
        self.udp_port = free_port(socket.SOCK_DGRAM)
        (self.dir / "conf").write_text(f"""
            reporting-enabled = false
            reporting-disabled = true
            bind-address = "127.0.0.1:{free_port()}"
            [meta]
            dir = "meta"
            [data]
            dir = "data"
            wal-dir = "wal"
            query-log-enabled = false
            [monitor]
            store-enabled = false
            [http]
            bind-address = "{address}"
            log-enabled = false
        """ + shipped("influxdb/inputs.conf", {
            ":25826": f":{self.network_port}", ":8089": f":{self.udp_port}",
            "/usr/share": tool("collectd").parents[1] / "share"}))
        super().__init__([program, "-config", "conf"])

    def _answers(self):
        return self.request("GET", "/ping") is None

    def series(self, text, database="ibsweep"):
        arguments = urllib.parse.urlencode(
            {"q": text, "db": database, "epoch": "ns"})
        results = self.request("POST", f"/query?{arguments}")["results"]
        if "database not found" in results[0].get("error", ""):
            return []
        assert not any("error" in one for one in results), (text, results)
        return [series for one in results for series in one.get("series", [])]

    def query(self, text, database="ibsweep"):
        """Rows as dictionaries, with their tags; times in nanoseconds."""
        return [{**series.get("tags", {}), **dict(zip(series["columns"], row))}
                for series in self.series(text, database)
                for row in series.get("values", [])]

    def count(self, field, where, database="ibsweep"):
        rows = self.query(f"SELECT count({field}) FROM {where}", database)
        return sum(row["count"] for row in rows)


class OpenSearch(Server):
    """With the index template of contrib/opensearch."""

    def __init__(self):
        home = DEPS / "opensearch/libexec/opensearch"
        need(home.exists(), "OpenSearch (scripts/setup routes)")
        self._make_folder()
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        conf = self.dir / "conf"
        shutil.copytree(home / "config", conf)
        options = (conf / "jvm.options").read_text().splitlines()
        (conf / "jvm.options").write_text("\n".join(
            line for line in options if "logs/" not in line))
        (conf / "opensearch.yml").write_text(json.dumps({
            "discovery.type": "single-node", "network.host": "127.0.0.1",
            "http.port": port, "transport.port": free_port(),
            "path.data": f"{self.dir}/data", "path.logs": f"{self.dir}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": False}))
        (home / "plugins").mkdir(exist_ok=True)  # it cannot, as nobody
        user = {}
        if os.getuid() == 0:
            user = dict(user="nobody", group="nogroup", extra_groups=[])
            for path in self.dir, *self.dir.rglob("*"):
                shutil.chown(path, "nobody")
        super().__init__([home / "bin/opensearch"], **user, env={
            "PATH": "/usr/bin:/bin", "OPENSEARCH_PATH_CONF": conf,
            "OPENSEARCH_TMPDIR": self.dir,
            # It does not run long enough to repay the optimizing compiler.
            "OPENSEARCH_JAVA_OPTS":
                "-XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch",
            "OPENSEARCH_JAVA_HOME": DEPS / "opensearch/lib/jvm"})

    def _answers(self):
        template = shipped("opensearch/index-template.json").encode()
        return self.request("PUT", "/_index_template/ibsweep", template)

    def search(self, **body):
        self.request("POST", "/ibsweep-*/_refresh")
        return self.request("POST", "/ibsweep-*/_search",
                            {"track_total_hits": True, **body})


class Telegraf(Server):
    """Runs `configs`, texts that write to `stores`; with a Sim, on its fabric.
    """

    def __init__(self, sim, configs, *stores):
        program = shutil.which("telegraf", path=os.pathsep.join(
            [str(DEPS / "bin"), os.environ["PATH"]]))
        need(program, "Telegraf (scripts/setup routes)")
        self._make_folder()
        command = [program]
        for number, text in enumerate(configs):
            (self.dir / f"{number}.conf").write_text(text)
            command += ["--config", f"{number}.conf"]
        env = {f"IBSWEEP_{type(store).__name__.upper()}_URL": store.url
               for store in stores}
        env.update(PATH=f"{BUILD}{os.pathsep}{os.environ['PATH']}",
                   HOME=self.dir, no_proxy="127.0.0.1")
        for name in "INFLUXDB", "OPENSEARCH":
            variable = f"IBSWEEP_{name}_URL"
            assert variable in env or variable not in "".join(configs)
        super().__init__(command,
                         env=sim.env(**env) if sim else environment(**env))

    def _answers(self):
        return self.child()

    @property
    def errors(self):
        """But for Telegraf's race with itself as it stops: it closes the pipes
        of a child that has left while it is still reading them."""
        return [line for line in self.log.splitlines() if " E! " in line
                and not line.endswith("read |0: file already closed")]

    def child(self):
        """The process ID of its ibsweep-execd, or None."""
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                pid, name, _, parent = stat.read_text().split()[:4]
            except OSError:
                continue
            if (name, parent) == ("(ibsweep-execd)", str(self.process.pid)):
                return int(pid)
