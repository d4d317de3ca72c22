"""Real output of ibsweep-execd, stored at chosen times under chosen hosts, so
that a test of seconds can stand for hours and for several collectors."""
import contextlib
import re
import time
from collections import defaultdict

from .lineproto import parse_line
from .prometheus import WebServer, promtool
from .servers import InfluxDB

SCRAPE_S = 15
BOTH = "--format", "both"
SWEEP_TIME = "ib_collector_timestamp_seconds"  # a sweep's last metric


def hours_ago(hours):
    return (int(time.time()) // 3600 - hours) * 3600


def sweep_lines(execd):
    """One sweep of an Execd that has the options BOTH."""
    execd.process.stdin.write(b"\n")
    lines = [""]
    while SWEEP_TIME not in lines[-1]:
        lines.append(execd.output.read(60).decode())
    return lines[1:]


def sweep_until(execd, pattern, pause=0.1):
    """Every sweep up to the first with a line that matches."""
    deadline, sweeps = time.monotonic() + 60, [sweep_lines(execd)]
    while not any(re.search(pattern, line) for line in sweeps[-1]):
        assert time.monotonic() < deadline, pattern
        time.sleep(pause)
        sweeps.append(sweep_lines(execd))
    return sweeps


def sweeps_in(lines):
    """The whole sweeps among the metrics that Telegraf wrote to a file."""
    sweeps = [[]]
    for line in lines:
        if line.startswith("ibsweep"):
            sweeps[-1].append(line)
        if SWEEP_TIME in line:
            sweeps.append([])
    return sweeps[:-1]


def _quoted(text):
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


class PastPrometheus(WebServer):
    """Holds `samples`, and scrapes nothing."""

    def __init__(self, samples):
        # Nothing marks the end of an imported series, so it must age out.
        super().__init__(
            "prometheus", "--config.file=conf", "--storage.tsdb.path=data",
            f"--query.lookback-delta={SCRAPE_S - 1}s",
            files={"conf": "", "samples": samples})
        promtool("tsdb", "create-blocks-from", "openmetrics",
                 "--max-block-duration=24h", self.dir / "samples",
                 self.dir / "data")

    def _answers(self):
        return self.text("/-/ready")


class History:
    """Times are in seconds, and for Prometheus multiples of SCRAPE_S."""

    def __init__(self):
        self.lines = []
        self._series = defaultdict(dict)
        self._swept = {}

    def add(self, host, at, lines):
        self.add_records(host, at, lines)
        self.add_scrape(host, at, lines)

    def add_sweeps(self, hosts, sweeps):
        """One for each scrape, up to a full hour. Returns the time to show."""
        end = hours_ago(1)
        for back, lines in enumerate(reversed(sweeps)):
            for host in hosts:
                self.add(host, end - back * SCRAPE_S, lines)
        return end - len(sweeps) * SCRAPE_S, end

    def add_records(self, host, at, lines):
        self.lines += [
            re.sub(r"^(\w+)(.*) \d+$", rf"\1,host={host}\2 {int(at * 1e9)}",
                   line) for line in lines if line.startswith("ib_")]

    def add_scrape(self, host, at, lines):
        """The same list again is a page that has not changed."""
        if self._swept.get(host, [None])[0] is not lines:
            self._swept[host] = lines, at
        for line in lines:
            if not line.startswith("ibsweep"):
                continue
            stamped = line if re.search(r" \d+$", line) else f"{line} 0"
            fields = {"instance": host, **parse_line(stamped).fields}
            if SWEEP_TIME in fields:
                fields[SWEEP_TIME] = self._swept[host][1]
            labels = ",".join(f"{name}={_quoted(value)}"
                              for name, value in sorted(fields.items())
                              if isinstance(value, str))
            for name, value in fields.items():
                if not isinstance(value, str):
                    self._series[f"{name}{{{labels}}}"][at] = value

    def samples(self):
        return "".join(f"{series} {value!r} {at}\n"
                       for series, values in sorted(self._series.items())
                       for at, value in sorted(values.items())) + "# EOF\n"

    def write_to(self, influx):
        influx.query("CREATE DATABASE ibsweep")
        influx.request("POST", "/write?db=ibsweep",
                       "\n".join(self.lines).encode())

    @contextlib.contextmanager
    def stores(self):
        with InfluxDB() as influx, PastPrometheus(self.samples()) as past:
            self.write_to(influx)
            yield influx, past
