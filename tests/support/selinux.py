"""Debian's unpacked policy tools, and SELinux as the model shows it."""
from .paths import DEPS

SHARE = DEPS / "usr/share/selinux"
# Builds a module. Without the settings it would look at this machine's policy.
MAKE = ["make", "-f", f"{SHARE}/devel/Makefile", f"SHAREDIR={SHARE}",
        f"PREFIX={DEPS}/usr", "NAME=default", "AWK=awk"]


class SELinux:
    """What the clients of `sim` read: at first, an enforcing RHEL host that
    has the plugin but not its module. It denies nothing by itself."""

    def __init__(self, sim):
        self._root = sim.dir
        self.write("usr/lib64/collectd/ibsweep.so", "")
        self.write("sys/fs/selinux/enforce", "1")
        self.set(collectd_tcp_network_connect=0)
        self.run_as("unconfined_t")

    def write(self, path, text):
        (self._root / path).parent.mkdir(parents=True, exist_ok=True)
        (self._root / path).write_text(text)

    def remove(self, path):
        (self._root / path).unlink()

    def set(self, **booleans):
        for name, value in booleans.items():
            self.write(f"sys/fs/selinux/booleans/{name}", f"{value} {value}")

    def load_module(self):
        self.set(ibsweep_fabric=1, ibsweep_latency=1, ibsweep_slurm=0)

    def run_as(self, domain):
        self.write("proc/self/attr/current",
                   f"system_u:system_r:{domain}:s0\0")

    def log(self, *lines):
        self.write("var/log/audit/audit.log", "\n".join([*lines, ""]))
