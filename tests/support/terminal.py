"""A program on a pseudo-terminal, and the screen that a person would see."""
import fcntl
import os
import pty
import select
import signal
import struct
import termios

import pyte

from .process import wait_for

ENTER, LEAVE = "\033[?1049h", "\033[?7h\033[?25h\033[?1049l"


class Terminal:
    """`command`, with a terminal of 24 by 80 as its controlling one."""

    def __init__(self, sim, command, stdin=None, **env):
        self.master, self.slave = pty.openpty()
        self.seen = b""
        self.emulator = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.emulator)
        self.resize(24, 80)
        self.modes = termios.tcgetattr(self.slave)

        def take_terminal():
            for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
                signal.signal(number, signal.SIG_DFL)
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)

        self.process = sim.spawn(
            command, env={"TERM": "xterm", "NO_COLOR": "", **env},
            stdin=stdin or self.slave, stdout=self.slave, stderr=self.slave,
            start_new_session=True, preexec_fn=take_terminal)

    def close(self):
        os.close(self.master)
        os.close(self.slave)

    def resize(self, rows, columns):
        self.text()
        self.emulator.resize(rows, columns)
        self.emulator.erase_in_display(2)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ,
                    struct.pack("4H", rows, columns, 0, 0))

    def text(self):
        """All that has been written so far."""
        start = len(self.seen)
        while select.select([self.master], [], [], 0)[0]:
            self.seen += os.read(self.master, 1 << 16)
        self.stream.feed(self.seen[start:])
        return self.seen.decode(errors="replace").replace("\r\n", "\n")

    def lines(self):
        self.text()
        return [line.rstrip() for line in self.emulator.display]

    def press(self, keys):
        os.write(self.master, keys.encode())

    def shows(self, *words, keys=""):
        """Waits for a screen with all `words` and a last line; returns it."""
        def whole():
            lines = self.lines()
            return (lines[-1] and all(word in "\n".join(lines)
                                      for word in words) and lines)

        self.press(keys)
        return wait_for(whole, f"a screen with {words}")

    def is_restored(self):
        text = self.text()
        return (termios.tcgetattr(self.slave) == self.modes
                and text.count(ENTER) == text.count(LEAVE))

    def end(self, keys=b""):
        """The exit status. The terminal must be as it was found."""
        os.write(self.master, keys)
        wait_for(lambda: (self.text(), self.process.poll())[1] is not None,
                 "the program to end")
        assert self.is_restored()
        return self.process.returncode
