"""A running fabric: ibsim, OpenSM, and the model in front of its clients."""
import os
import re
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from .fabric import Fabric
from .local_host import LocalHost
from .paths import UMAD2SIM, tool
from .process import LineReader, environment, state_of, stop, wait_for
from .world import Model, model_library

# Leave links as they trained, and notice a dead master within seconds.
OPENSM_CONF = """\
force_link_speed 0
force_link_speed_ext 0
force_link_width 0
fdr10 0
sminfo_polling_timeout 500
polling_retry_number 2
force_log_flush TRUE
perfmgr_max_outstanding_queries 64
"""


# When its device goes, libibnetdisc frees the fabric twice and aborts. That is
# why it runs in a helper, whose death the product must survive. It is excused
# only in a test that removes the device. There the agent may also kill the
# helper before the report's stack is written.
LIBRARY_FAULT = re.compile(
    r"attempting double-free.*\n(\Z|.*\n +#1 \S+ in ibnd_discover_fabric )")


def has_ended(pid):
    """Also as a zombie: init may take seconds to collect an orphan."""
    return state_of(pid) in (None, "Z", "X")


class Sim:
    """A context manager around a Fabric, or the path of a dump.

    It is routed on entry, by an OpenSM that then leaves. `model` (a Model)
    and `local` (a LocalHost) change what programs see; with model=False they
    are None and programs see bare ibsim. `spare` names nodes that start
    unplugged.
    """

    def __init__(self, fabric, model=True, route=True, lmc=0, spare=()):
        self.fabric = (fabric if isinstance(fabric, Fabric)
                       else Fabric.load(fabric))
        self.model = self.local = None
        self._wanted = model, route, spare
        self._lmc = lmc
        self._children = []
        # ibsim has one console: a second thread would take the first's answer.
        self._console_turn = threading.RLock()

    def __enter__(self):
        model, route, spare = self._wanted
        self.dir = Path(tempfile.mkdtemp(prefix="ibsweep-sim-"))
        try:
            self._start_ibsim()
            if model:
                self.model = Model(self.dir / "world", self.fabric)
                self.local = LocalHost(self.dir, self.model, self.fabric.host)
            for node in spare:
                self.console(f"Unlink {self._address(node)}")
                self._set_link_up(node, None, False)
            if route:
                self.route()
            self._refresh_local()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for child in reversed(self._children):
            stop(child)
        if self.model:
            self.model.close()
        reports = [path.read_text() for path in self.dir.glob("sanitizer.*")]
        shutil.rmtree(self.dir)
        if self.local and self.local.was_removed:
            reports = [text for text in reports
                       if not LIBRARY_FAULT.search(text)]
        assert not reports, "\n".join(reports)

    def _start_ibsim(self):
        nodes = self.fabric.nodes.values()
        path = self.dir / "ibsim.topo"
        path.write_text(self.fabric.text(for_ibsim=True))
        limits = ["-N", len(nodes), "-S", len(self.fabric.of_kind("switch")),
                  "-P", sum(node.port_count + 1 for node in nodes),
                  "-L", 49152]
        with open(self.dir / "ibsim.log", "wb") as log:
            self._ibsim = subprocess.Popen(
                [tool("ibsim"), "-s", *map(str, limits), path], bufsize=0,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                env=environment(IBSIM_SOCKNAME=self.dir.name))
        self._children.append(self._ibsim)
        self._console = LineReader(self._ibsim.stdout)
        try:
            self.console("")
        except (EOFError, BrokenPipeError):
            log = (self.dir / "ibsim.log").read_text(errors="replace")
            raise RuntimeError(f"ibsim failed: {log[-500:]}") from None

    # Programs

    def env(self, host=None, bare=False, **more):
        """The environment of a client. Run it in a writable folder."""
        env = environment(IBSIM_SOCKNAME=self.dir.name, LD_PRELOAD=UMAD2SIM,
                          SIM_HOST=self.fabric[host or self.fabric.host].id)
        if self.model and not bare:
            env["LD_PRELOAD"] = f"{model_library()}:{UMAD2SIM}"
            env["IBMODEL_DIR"] = str(self.dir)
        # Nobody reads the helper's stderr, so reports go to files.
        for name in "ASAN_OPTIONS", "UBSAN_OPTIONS":
            env[name] += f":log_path={self.dir}/sanitizer"
        return {**env, **{name: str(value) for name, value in more.items()}}

    def spawn(self, command, env=None, host=None, bare=False, **popen):
        """Starts a client, which ends with the fabric at the latest."""
        self.reap()
        name, *args = map(str, command)
        popen.setdefault("cwd", self.dir)
        child = subprocess.Popen(
            [name if os.sep in name else tool(name), *args],
            env=self.env(host, bare, **(env or {})), **popen)
        self._children.append(child)
        return child

    def run(self, *command, check=True, timeout=300, **spawn):
        """Runs a client to its end: a stock tool by name, or any path."""
        child = self.spawn(command, stdin=subprocess.DEVNULL, text=True,
                           errors="replace", stdout=subprocess.PIPE,
                           stderr=subprocess.PIPE, **spawn)
        out, err = child.communicate(timeout=timeout)
        assert not check or child.returncode == 0, (command, out, err)
        return subprocess.CompletedProcess(command, child.returncode, out, err)

    def query(self, *command, **spawn):
        """The `Name:....value` lines of a stock tool, numbers as integers."""
        pairs = re.findall(r"^(\w+):\.*(.*?) *$",
                           self.run(*command, **spawn).stdout, re.MULTILINE)
        return {name: int(value, 0)
                if re.fullmatch(r"0|[1-9]\d*|0x[\da-fA-F]+", value) else value
                for name, value in pairs}

    def perfquery(self, node, port=1, *options):
        return self.query("perfquery", *options, self.lid(node, port), port)

    def reap(self):
        """Frees the slots of killed clients: ibsim has only ten."""
        with self._console_turn:
            dead = {(slot, pid) for slot, pid in self.clients()
                    if has_ended(pid)}
            # One that left by itself meanwhile may have passed its slot on.
            for slot, _ in dead and dead & self.clients():
                self.console(f"X {slot}")

    def clients(self):
        """(slot, process id) of all that are attached to ibsim."""
        return {(int(slot), int(pid)) for slot, pid in re.findall(
            r"Client (\d+): pid (\d+)", self.console("Attached"))}

    # Subnet managers

    def _opensm(self, *options):
        # A new cache each time, or OpenSM would undo set_lid().
        folder = Path(tempfile.mkdtemp(prefix="opensm-", dir=self.dir))
        (folder / "conf").write_text(OPENSM_CONF)
        self.sm_dir = folder  # of the latest, with its log and dumps
        command = ["opensm", "-F", folder / "conf", "-f", folder / "log",
                   "--dump_files_dir", folder, "--lmc", self._lmc, *options]
        return command, {"OSM_CACHE_DIR": folder, "OSM_TMP_DIR": folder}

    def route(self, *options):
        """Runs OpenSM once: activates links, gives LIDs, sets routes.
        It does not return while the local host is unplugged."""
        command, env = self._opensm("--once", *options)
        self.run(*command, env=env, bare=True, timeout=900)
        self._refresh_local()

    def _own_model(self, node):
        """The folder of a model that shares no faults and no counts."""
        model = Model(self.sm_dir / "world", self.fabric)
        LocalHost(self.sm_dir, model, self.fabric[node]).update(
            self._port_info(node))
        model.close()
        return self.sm_dir

    def start_standby(self, node):
        """Starts an OpenSM that takes over when the master dies.

        Bare ibsim never times out a request that a manager took to its grave,
        and OpenSM then stays in DISCOVERING for good. So this one has a model.
        """
        command, env = self._opensm("--priority", 1)
        env["IBMODEL_DIR"] = self._own_model(node)
        return self._start_opensm(command, env, node, bare=False)

    def start_sm(self, node=None, priority=0, options=(), bare=True):
        """Starts an OpenSM that stays, and waits until it has a role."""
        command, env = self._opensm("--priority", priority, *options)
        return self._start_opensm(command, env, node, bare)

    def _start_opensm(self, command, env, node, bare):
        child = self.spawn(command, env, node, bare, stdin=subprocess.DEVNULL,
                           stdout=subprocess.DEVNULL,
                           stderr=subprocess.DEVNULL)
        log = env["OSM_TMP_DIR"] / "log"

        def settled():
            assert child.poll() is None, "OpenSM has exited"
            return log.exists() and re.search(b"SUBNET UP|Entering STANDBY",
                                              log.read_bytes())
        wait_for(settled, "OpenSM", timeout=900)
        self._refresh_local()
        return child

    def kill_sm(self, child):
        child.kill()
        child.wait()
        self.reap()

    def sm_report(self, node):
        """What sminfo says of `node`, and how the latest log ends."""
        asked = self.run("sminfo", self.lid(node), check=False, bare=True)
        log = (self.sm_dir / "log").read_text(errors="replace")
        return asked.stdout + asked.stderr + log[-3000:]

    # Cables and addresses

    def console(self, command):
        """Gives ibsim one command and returns what it printed."""
        lines = []
        with self._console_turn:
            # Its complaint about an unknown command ends the answer.
            self._ibsim.stdin.write(f"{command}\n?done\n".encode())
            while b"?done" not in (line := self._console.read(600)):
                lines.append(line.decode(errors="replace"))
        return "\n".join(lines).replace("sim> ", "")

    def _change(self, command):
        complaint = self.console(command).strip()
        assert not complaint, f"{command}: {complaint}"
        self._refresh_local()

    def _address(self, node, port=None):
        return f'"{self.fabric[node].id}"' + (f"[{port}]" if port else "")

    def _port_info(self, host=None):
        return self.query("smpquery", "-D", "portinfo", "0", "1", host=host,
                          bare=True)

    def _refresh_local(self):
        if self.local:
            self.local.update(self._port_info())

    def lid(self, node, port=1):
        """The LID that a switch, or this port of another node, has now."""
        node = self.fabric[node]
        dump = self.console(f"Dump {self._address(node)}")
        row = "0" if node.kind == "switch" else port
        return int(re.search(rf"\t\[{row}\]\t.*\blid (\d+)", dump)[1])

    def _set_link_up(self, node, port, up):
        if self.model:
            self.model.hardware.set_link_up(node, port, up)

    def unlink(self, node, port=None):
        """Pulls one cable, or all of a node's; both ends count the loss."""
        node = self.fabric[node]
        self._change(f"Unlink {self._address(node, port)}")
        self._set_link_up(node, port, False)
        for number in [port] if port else node.ends:
            end = node.ends[number]
            for at in (node, number), (end.peer, end.peer_port):
                if self.model:
                    self.model.add(*at, link_downs=1)

    def relink(self, node, port=None, route=True):
        """Undoes unlink(). Links stay in Init until a subnet manager acts:
        pass route=False to keep them so, or when one is running."""
        self._change(f"ReLink {self._address(node, port)}")
        self._set_link_up(node, port, True)
        if route:
            self.route()

    def link(self, a, a_port, b, b_port, route=True):
        """Cables two ports that are free or unlinked."""
        self._change(f"Link {self._address(a, a_port)} "
                     f"{self._address(b, b_port)}")
        a, b = self.fabric[a], self.fabric[b]
        a.ends.pop(a_port, None)
        b.ends.pop(b_port, None)
        self.fabric.link(a, b, a_port, b_port)
        if self.model:
            self.model.set_link(a, a_port, 4, self.fabric.speed)
            self.model.hardware.add_cable(a, a_port)
        if route:
            self.route()

    def set_lid(self, node, lid, port=1):
        """Readdresses a node. Call route() afterwards."""
        port = 0 if self.fabric[node].kind == "switch" else port
        self._change(f"Baselid {self._address(node)}[{port}] {lid}")

    def set_ibsim_counter(self, node, port, name, value):
        """For model=False. A name is "PortCounters.SymbolErrorCounter"."""
        said = self.console(
            f"PerformanceSet {self._address(node, port)} {name}={value}")
        assert "has been set" in said, said
