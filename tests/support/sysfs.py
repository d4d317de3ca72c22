"""Builds the part of sysfs that the host source reads."""
import shutil
import subprocess
from pathlib import Path

# ib_hca's fields, and the files in counters/ that they come from.
COUNTER_FILES = {
    "xmit_bytes": "port_xmit_data",
    "rcv_bytes": "port_rcv_data",
    "xmit_packets": "port_xmit_packets",
    "rcv_packets": "port_rcv_packets",
    "xmit_unicast_packets": "unicast_xmit_packets",
    "rcv_unicast_packets": "unicast_rcv_packets",
    "xmit_multicast_packets": "multicast_xmit_packets",
    "rcv_multicast_packets": "multicast_rcv_packets",
    "symbol_errors": "symbol_error",
    "link_recoveries": "link_error_recovery",
    "link_downs": "link_downed",
    "rcv_errors": "port_rcv_errors",
    "rcv_remote_physical_errors": "port_rcv_remote_physical_errors",
    "rcv_switch_relay_errors": "port_rcv_switch_relay_errors",
    "xmit_discards": "port_xmit_discards",
    "xmit_constraint_errors": "port_xmit_constraint_errors",
    "rcv_constraint_errors": "port_rcv_constraint_errors",
    "link_integrity_errors": "local_link_integrity_errors",
    "buffer_overruns": "excessive_buffer_overrun_errors",
    "vl15_dropped": "VL15_dropped",
    "xmit_wait": "port_xmit_wait",
}
HW_COUNTERS = ["out_of_buffer", "local_ack_timeout_err", "np_cnp_sent",
               "np_ecn_marked_roce_packets", "roce_adp_retrans"]


class Folder:
    """A device's or a port's folder."""

    def __init__(self, path):
        self.path = path

    def write(self, files):
        """Sets files by relative name. None removes a file or a folder."""
        for name, value in files.items():
            path = self.path / name
            if value is None and path.is_dir():
                shutil.rmtree(path)
            elif value is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(value if isinstance(value, bytes)
                                 else f"{value}\n".encode())
        return self

    def count(self, folder="counters", **values):
        return self.write({f"{folder}/{k}": v for k, v in values.items()})


class Sysfs:
    """A folder for --sysfs-root."""

    def __init__(self, root):
        self.root = Path(root)
        self.devices = self.root / "class/infiniband"
        self.root.mkdir(parents=True, exist_ok=True)
        self._added = 0

    def device(self, name):
        return Folder(self.devices / name)

    def port(self, name, number=1):
        return Folder(self.devices / name / f"ports/{number}")

    def remove(self, name):
        shutil.rmtree(self.devices / name)

    def add(self, name, ports=1, virtual=False):
        """A healthy 4X HDR card whose counters are 0. Returns port 1."""
        self._added += 1
        guid = f"0002:c903:{self._added:04x}"
        self.device(name).write({
            "node_guid": f"{guid}:0000", "node_type": "1: CA",
            "fw_ver": "20.39.1002", "board_id": "MT_0000000223",
            "device/current_link_speed": "16.0 GT/s PCIe",
            "device/current_link_width": 16,
            "device/max_link_speed": "16.0 GT/s PCIe",
            "device/max_link_width": 16,
            **({"device/physfn/vendor": "0x15b3"} if virtual else {})})
        for number in range(1, ports + 1):
            port = self.port(name, number).write({
                "state": "4: ACTIVE", "phys_state": "5: LinkUp",
                "rate": "200 Gb/sec (4X HDR)", "link_layer": "InfiniBand",
                "lid": hex(16 * self._added + number), "sm_lid": "0x1",
                "lid_mask_count": 0, "sm_sl": 0, "cap_mask": "0xa651e848",
                "gids/0": f"fe80:0000:0000:0000:{guid}:{number:04x}"})
            port.count(**dict.fromkeys(COUNTER_FILES.values(), 0))
            port.count("hw_counters", lifespan=10,
                       **dict.fromkeys(HW_COUNTERS, 0))
        return self.port(name)


def as_folder(source, target):
    """A command prefix under which `source` stands at `target`, for that
    command. Gives None where private mount namespaces are not allowed."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c",
              f'mount --bind "$0" {target} && exec "$@"', str(source)]
    works = subprocess.run([*prefix, "true"], stderr=subprocess.DEVNULL)
    return prefix if works.returncode == 0 else None


def as_sys(root):
    """The same for /sys: collectd's own plugin has no option for the path."""
    return as_folder(Path(root) / "class", "/sys/class")
