"""Runs a real collectd with our plugin, and receives what it writes."""
import json
import shutil
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .paths import program, tool
from .process import environment, stop, wait_for

HOSTNAME = "collector"


class Receiver:
    """Takes write_http's JSON on loopback: `values` and `notifications`."""

    def __init__(self):
        self.values, self.notifications = [], []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                for item in json.loads(body):
                    (receiver.notifications if "labels" in item
                     else receiver.values).append(item)
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=[0.02],
                         daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def plugin(*lines):
    return "\n".join(
        ["LoadPlugin ibsweep", "<Plugin ibsweep>", *lines, "</Plugin>"])


def identifier(value):
    """HOST/PLUGIN-INSTANCE/TYPE-INSTANCE of a value that was received."""
    plugin, kind = ("-".join(filter(None, (value[key],
                                           value[f"{key}_instance"])))
                    for key in ("plugin", "type"))
    return f"{value['host']}/{plugin}/{kind}"


def _preamble(folder, interval, types):
    home = tool("collectd").parents[1]
    types = types or home / "share/collectd/types.db"
    return f"""
        Hostname "{HOSTNAME}"
        FQDNLookup false
        BaseDir "{folder}"
        PIDFile "{folder}/pid"
        PluginDir "{home}/lib/collectd"
        TypesDB "{types}"
        Interval {interval}
        LoadPlugin logfile
        <Plugin logfile>
            File "{folder}/log"
            PrintSeverity true
        </Plugin>
    """


def _runtime(plugin):
    """A sanitized plugin needs its runtime in collectd from the start."""
    linked = subprocess.run(["ldd", plugin], text=True,
                            stdout=subprocess.PIPE, check=True).stdout
    return [line.split()[2] for line in linked.splitlines()
            if "libasan" in line]


class Collectd:
    """A context manager around a collectd that reads `config`.

    With a Sim it is a client of that fabric. Unless `capture` is false, all
    its values go to `receiver`. It must exit with 0 when it is told to.
    `stock` names the other plugins of collectd's own that `config` uses;
    `writers` is configuration that loads its own.
    `prefix` is a command that in turn executes collectd.
    `plugin` is an ibsweep.so other than that of the build folder,
    and `types` a types.db other than collectd's.
    """

    def __init__(self, sim, config, interval=0.2, capture=True, flags=("-f",),
                 stock=(), writers="", env=None, prefix=(), plugin=None,
                 types=None):
        plugin = plugin or program(".libs/ibsweep.so")
        self.dir = Path(tempfile.mkdtemp(prefix="ibsweep-collectd-"))
        self.receiver = Receiver()
        self._taken = 0
        text = _preamble(self.dir, interval, types)
        if capture:
            text += self._capture()
        text += "".join(f"LoadPlugin {name}\n" for name in stock)
        text += f'{writers}\nPluginDir "{plugin.parent}"'
        config = config.replace('StateDir "state"',
                                f'StateDir "{self.dir}/state"')
        (self.dir / "conf").write_text(f"{text}\n{config}\n")

        env = sim.env(**(env or {})) if sim else environment(**(env or {}))
        env["LD_PRELOAD"] = ":".join(
            filter(None, [*_runtime(plugin), env.get("LD_PRELOAD")]))
        env["ASAN_OPTIONS"] += ":detect_leaks=0"  # collectd has its own
        env["no_proxy"] = "127.0.0.1"
        if sim:
            sim.reap()
        with open(self.dir / "output", "wb") as output:
            self.process = subprocess.Popen(
                [*prefix, tool("collectd"), "-C", self.dir / "conf", *flags],
                env=env, cwd=self.dir, stdin=subprocess.DEVNULL,
                stdout=output, stderr=output)

    def _capture(self):
        return f"""
            WriteThreads 1
            <LoadPlugin write_http>
                FlushInterval 0.05
                FlushTimeout 0.001
            </LoadPlugin>
            <Plugin write_http>
                <Node "test">
                    URL "{self.receiver.url}"
                    Format JSON
                    BufferSize 262144
                    Notifications true
                </Node>
            </Plugin>
        """

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if failure:
                print(f"collectd said:\n{self.log[-5000:]}")
            elif self.process.returncode is None:
                self.close()
        finally:
            stop(self.process)
            self.receiver.close()
            shutil.rmtree(self.dir)

    @property
    def log(self):
        return "".join(path.read_text(errors="replace")
                       for path in (self.dir / "output", self.dir / "log")
                       if path.exists())

    def close(self):
        """Stops it, and returns how many seconds that took."""
        start = time.monotonic()
        stop(self.process, grace=30)
        assert self.process.returncode == 0, self.log
        return time.monotonic() - start

    def sweep(self, timeout=120):
        """The next sweep's values by identifier, up to its ib_collector."""
        values = self.receiver.values

        def end():
            for at in range(self._taken, len(values)):
                if (values[at]["plugin"], values[at]["type_instance"]) == (
                        "ib_collector", "findings_muted"):
                    return at + 1
            assert self.process.poll() in (None, 0), "collectd has failed"

        first, self._taken = self._taken, wait_for(end, "a sweep", timeout)
        sweep = {}
        for value in values[first:self._taken]:
            name = identifier(value)
            assert name not in sweep or (
                value["plugin"] in ("ib_finding", "ib_alarm")
                and value["time"] > sweep[name]["time"]), f"{name} came twice"
            sweep[name] = value
        return sweep

    def until(self, condition, what="a condition", timeout=60):
        """The first sweep for which condition(sweep) holds."""
        def check():
            sweep = self.sweep()
            return condition(sweep) and sweep
        return wait_for(check, what, timeout, pause=0)

    def ready(self):
        return self.until(lambda sweep: any(
            name.endswith("/gauge-ports_read") and value["values"][0]
            for name, value in sweep.items()), "the first port to be read")
