"""Debian's slurmctld, in a network namespace that has only loopback."""
import os
import shlex
import signal
import subprocess

from .paths import DEPS, LIBDIR, need
from .process import environment
from .servers import Server

LIBRARIES = DEPS / LIBDIR / "slurm-wlm"
CLIENTS = "salloc", "scancel", "scontrol", "sinfo", "squeue"
# Without a second address, getaddrinfo() finds none.
ISOLATE = ("ip link set lo up && ip address add 127.0.0.2/8 dev lo && "
           'hostname localhost && touch isolated && exec "$@"')
CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
PluginDir={libraries}
StateSaveLocation={folder}
SlurmctldPidFile={folder}/pid
MailProg=/bin/true
MessageTimeout=2
SlurmdTimeout=0
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=DEFAULT CPUs=4 State=IDLE
"""


class Slurm(Server):
    """A controller with no slurmd, whose jobs run as soon as they are made.

    `nodes` are the NodeName values of slurm.conf. `env` has a PATH on which
    Slurm's commands enter the namespace, and so reach nothing else.
    """

    def __init__(self, *nodes, topology=None):
        program = DEPS / "usr/sbin/slurmctld-wlm"
        need(program.exists(), "slurmctld (scripts/setup slurm)")
        isolate = ["unshare", "--net", "--uts"]
        need(not subprocess.run([*isolate, "true"]).returncode,
             "the right to make a network namespace")
        self._make_folder()
        conf = CONF.format(libraries=LIBRARIES, folder=self.dir)
        conf += "".join(f"NodeName={node}\n" for node in nodes)
        conf += "PartitionName=all Nodes=ALL Default=YES State=UP\n"
        if topology:
            (self.dir / "topology.conf").write_text(topology)
            conf += "TopologyPlugin=topology/tree\n"
        (self.dir / "slurm.conf").write_text(conf)
        self._own = dict(SLURM_CONF=str(self.dir / "slurm.conf"),
                         LD_LIBRARY_PATH=str(LIBRARIES))
        path = f"{self.dir}:/usr/sbin:/usr/bin:/sbin:/bin"
        self.env = {"PATH": path}
        super().__init__(
            [*isolate, "sh", "-c", ISOLATE, "sh", program, "-D", "-c"],
            env={**self.env, **self._own}, start_new_session=True)

    def __exit__(self, *failure):
        """It takes seconds to end politely, and has a helper process."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        super().__exit__(*failure)

    def _write_clients(self):
        for name in CLIENTS:
            words = ["env", "-u", "LD_PRELOAD",
                     *(f"{key}={value}" for key, value in self._own.items()),
                     "nsenter", "--net", "--uts", "--target",
                     str(self.process.pid), str(DEPS / "usr/bin" / name)]
            script = self.dir / name
            script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            script.chmod(0o755)

    def _answers(self):
        # Any earlier, a client would enter the namespace of this machine.
        if not (self.dir / "isolated").exists():
            return False
        self._write_clients()
        return "is UP" in self.run("scontrol", "ping", check=False).stdout

    def run(self, name, *args, check=True):
        done = subprocess.run([self.dir / name, *args], capture_output=True,
                              env=environment(**self.env), text=True,
                              errors="replace", timeout=60)
        assert not check or not done.returncode, done.stderr
        return done

    def allocate(self, hosts, *options):
        """Starts a job on one CPU of each of `hosts`, and gives its ID."""
        said = self.run("salloc", "--no-shell", "-w", hosts, *options).stderr
        return said.split("Granted job allocation ")[1].split()[0]

    def hostnames(self, hostlist):
        return self.run("scontrol", "show", "hostnames",
                        hostlist).stdout.split()
