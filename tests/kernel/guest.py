"""Drives the guest that `run` boots, and programs inside it."""
import itertools
import shlex
import subprocess
from pathlib import Path

from support import Execd, Sweep, parse_lines, program, wait_for
from support.process import LineReader, stop

HERE = Path(__file__).resolve().parent


def command(name, *args):
    """The shell's words for a program of ours."""
    return shlex.join(map(str, [program(name), *args]))


class Guest:
    """A booted guest; a context manager. It knows `folder` as $OUT."""

    def __init__(self, folder):
        self.folder = folder
        self.agents = []
        self._numbers = itertools.count()
        self._process = subprocess.Popen(
            [HERE / "run", "--timeout", "1200", "--out", folder,
             HERE / "serve"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._answers = LineReader(self._process.stdout)

    def __enter__(self):
        try:
            assert self._answers.read(300) == b"ready"
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with self._process:
            stop(self._process)

    def run(self, script, status=0, timeout=120):
        """Runs shell text as root, under `set -e`.

        It must end with `status`, unless that is None.
        """
        name = f"job{next(self._numbers)}"
        job = self.folder / name
        job.with_suffix(".sh").write_text(script + "\n")
        self._process.stdin.write(f"{name}\n".encode())
        try:
            code = int(self._answers.read(timeout))
        except TimeoutError:
            # Its answer would be taken for that of the next.
            stop(self._process)
            raise
        done = subprocess.CompletedProcess(
            script, code, job.with_suffix(".out").read_text(),
            job.with_suffix(".err").read_text())
        assert status in (None, code), done
        return done

    def once(self, *args, prefix=""):
        """One sweep of ibsweep-execd, and its log.

        `prefix` is a command to run it with, such as `unshare --net`.
        """
        words = command("ibsweep-execd", "--once", *args)
        done = self.run(f"{prefix} {words}")
        return Sweep(parse_lines(done.stdout)), done.stderr

    def ibsweep(self, *args, prefix="", status=0):
        return self.run(f"{prefix} {command('ibsweep', *args)}", status)

    def execd(self, *args):
        """Starts ibsweep-execd. It is killed after the test, if need be."""
        self.agents.append(Agent(self, f"agent{next(self._numbers)}", args))
        return self.agents[-1]

    def reset(self):
        """Leaves the one card sim0, as host1, with nothing lost or hung."""
        while self.agents:
            agent = self.agents.pop()
            if agent.status is None:
                self.run(f"kill -KILL {agent.pid}", status=None)
        self.run(f". {shlex.quote(str(HERE / 'reset'))}")


class Agent:
    """ibsweep-execd in the guest. It is used as support.Execd is."""

    until, ready = Execd.until, Execd.ready

    def __init__(self, guest, name, args):
        self._guest = guest
        self._files = guest.folder / name
        self._input = f"/run/{name}"
        self._lines_read = 0
        self.history = []
        guest.run(f"""
            mkfifo {self._input}
            : >$OUT/{name}.out
            (
                set +e
                {command("ibsweep-execd", *args)} <>{self._input} \\
                    >$OUT/{name}.out 2>$OUT/{name}.err &
                echo $! >$OUT/{name}.pid
                wait $!
                echo $? >$OUT/{name}.status
            ) &""")
        self.pid = int(wait_for(lambda: self._text(".pid"), "its start"))

    def _text(self, suffix):
        path = self._files.with_suffix(suffix)
        return path.read_text(errors="replace") if path.exists() else ""

    @property
    def stderr(self):
        return self._text(".err")

    @property
    def status(self):
        """Its exit status, or None while it runs."""
        text = self._text(".status")
        return int(text) if text else None

    def _next_sweep(self):
        text = self._text(".out")
        lines = text.splitlines(keepends=True)[self._lines_read:]
        for count, line in enumerate(lines, 1):
            if line.startswith("ib_collector") and line.endswith("\n"):
                self._lines_read += count
                return Sweep(parse_lines("".join(lines[:count])))
        assert self.status is None, self.stderr

    def sweep(self, timeout=120):
        self._guest.run(f"echo 1<>{self._input}")
        self.history.append(wait_for(self._next_sweep, "a sweep", timeout))
        return self.history[-1]

    def close(self, timeout=30):
        """Sends SIGTERM, and returns the exit status."""
        self._guest.run(f"kill {self.pid}")
        wait_for(lambda: self.status is not None, "its end", timeout)
        return self.status
