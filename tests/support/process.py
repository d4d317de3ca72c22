"""Starting, awaiting and reading child processes."""
import os
import select
import subprocess
import time
from pathlib import Path

from .paths import DEPS, LIBDIR

HERE = Path(__file__).resolve().parent


def environment(**more):
    """The environment for any child, of a plain or a sanitizer build."""
    libraries = [os.environ.get("LD_LIBRARY_PATH"), str(DEPS / LIBDIR)]
    return {
        **os.environ,
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries)),
        # The simulator's preloads come before the sanitizer's runtime.
        "ASAN_OPTIONS": "verify_asan_link_order=0:"
                        f"suppressions={HERE / 'asan.supp'}",
        "LSAN_OPTIONS": "print_suppressions=0:"
                        f"suppressions={HERE / 'lsan.supp'}",
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        **{name: str(value) for name, value in more.items()},
    }


def wait_for(condition, what, timeout=60, pause=0.02):
    """Returns the first true result of condition()."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
    return result


def state_of(pid):
    """The kernel's letter, such as Z for a zombie; None if it is gone."""
    try:
        stat = Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return stat.rpartition(") ")[2][0]


def stop(process, grace=5):
    """Ends a child, politely at first."""
    process.terminate()
    try:
        process.wait(grace)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class LineReader:
    """Reads lines from a pipe, and never waits for ever."""

    def __init__(self, pipe):
        self._fd = pipe.fileno()
        self._lines = []
        self._partial = b""

    @property
    def buffered(self):
        """Whether output has left the pipe and not been read."""
        return bool(self._lines or self._partial)

    def read(self, timeout):
        """The next line, without its newline."""
        deadline = time.monotonic() + timeout
        while not self._lines:
            left = max(0, deadline - time.monotonic())
            if not select.select([self._fd], [], [], left)[0]:
                raise TimeoutError(f"no output for {timeout} s")
            data = os.read(self._fd, 1 << 20)
            if not data:
                raise EOFError(f"output ended after {self._partial!r}")
            *lines, self._partial = (self._partial + data).split(b"\n")
            self._lines = lines[::-1]
        return self._lines.pop()
