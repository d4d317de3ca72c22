"""The adapters of the machine that programs run on, under the model.

The model sends /sys/class/infiniband* and /dev/infiniband to a tree that is
written here, so libibumad itself runs unchanged.
"""
import os

from .layout import (PORT_DENIED, PORT_GSI, PORT_ON_FABRIC, PORT_SMI,
                     PORT_SMI_DENIED)

STATES = {"Down": "1: DOWN", "Initialize": "2: INIT", "Armed": "3: ARMED",
          "Active": "4: ACTIVE"}
SMI_DISABLED = 0x400


def _write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / ".new").write_text(f"{text}\n")
        os.replace(folder / ".new", folder / name)


def _guid_text(guid):
    return guid.to_bytes(8, "big").hex(":", 2)


class LocalHost:
    """Starts with one adapter, mlx5_1. `sysfs` suits --sysfs-root.

    `was_removed` says whether its umad devices have ever been taken away.
    """

    def __init__(self, folder, model, node):
        self.sysfs = folder / "sys"
        self.was_removed = False
        self._folder = folder
        self._world = model.world
        self._guid = node.guid
        self._umads = {}
        self._hidden = []
        self._port_info = None
        _write(self.sysfs / "class/infiniband_mad", abi_version=5)
        self.add_device("mlx5_1")
        self.set_pkeys([0xffff])

    def _port(self, name):
        return self.sysfs / "class/infiniband" / name / "ports/1"

    def add_device(self, name, smi=True, gsi=True, roce=False,
                   on_fabric=True):
        """Adds an adapter with one active port, or changes one.

        Those on the fabric share a port GUID, as a split SMI and GSI pair
        does. What is sent through any other is lost.
        """
        on_fabric = on_fabric and not roce
        number = self._umads.setdefault(name, len(self._umads))
        guid = self._guid if on_fabric else 0x0002c9ff00000000 + 16 * number
        port = self._port(name)
        _write(port.parents[1], node_type="1: CA", fw_ver="20.39.1002",
               node_guid=_guid_text(guid), sys_image_guid=_guid_text(guid),
               hca_type="MT4123", hw_rev="0x0", node_desc=name)
        _write(port, lid="0x0", sm_lid="0x0", sm_sl=0, lid_mask_count=0,
               state=STATES["Active"], phys_state="5: LinkUp",
               rate="200 Gb/sec (4X HDR)",
               link_layer="Ethernet" if roce else "InfiniBand",
               cap_mask=hex(0x50c048 | (0 if smi else SMI_DISABLED)))
        _write(port / "gids",
               **{"0": "fe80:0000:0000:0000:" + _guid_text(guid + 1)})
        _write(port / "pkeys", **{"0": "0xffff"})
        for kind in ["umad"] + ["issm"] * (smi and not roce):
            _write(self.sysfs / f"class/infiniband_mad/{kind}{number}",
                   ibdev=name, port=1)
            _write(self._folder / "dev/infiniband", **{f"{kind}{number}": ""})
        self._world.umad_flags[number] = (
            PORT_SMI * (smi and not roce) | PORT_GSI * gsi
            | PORT_ON_FABRIC * on_fabric)
        if self._port_info:
            self.update(self._port_info)

    def describe(self, name, files):
        """Writes a device's files, such as board_id or device/vpd."""
        for file, text in files.items():
            path = self._port(name).parents[1] / file
            _write(path.parent, **{path.name: text})

    def _ports_on_fabric(self):
        return [self._port(name) for name, number in self._umads.items()
                if self._world.umad_flags[number] & PORT_ON_FABRIC
                and self._port(name).exists()]

    @property
    def is_up(self):
        return self._port_info["PhysLinkState"] == "LinkUp"

    def update(self, port_info):
        """Follows the simulated port, as `smpquery portinfo` gives it."""
        self._port_info = info = port_info
        for port in self._ports_on_fabric():
            _write(port, lid=hex(info["Lid"]), sm_lid=hex(info["SMLid"]),
                   lid_mask_count=info["LMC"], state=STATES[info["LinkState"]],
                   phys_state="5: LinkUp" if self.is_up else "2: Polling")

    def set_pkeys(self, table):
        """Only an index that holds the default partition gets answers."""
        for port in self._ports_on_fabric():
            _write(port / "pkeys",
                   **{str(i): f"{key:#06x}" for i, key in enumerate(table)})
        self._world.pkey_indexes = sum(
            1 << i for i, key in enumerate(table) if key & 0x7fff == 0x7fff)

    def _hide(self, *patterns):
        self.was_removed = True
        for pattern in patterns:
            for path in list(self._folder.glob(pattern)):
                hidden = self._folder / f"hidden-{len(self._hidden)}"
                self._hidden.append((path.rename(hidden), path))
        self._world.device_generation += 1

    def remove_devices(self):
        """The driver is unloaded: open descriptors die for good."""
        self._hide("sys/class/infiniband/*", "sys/class/infiniband_mad/*[0-9]",
                   "dev/infiniband")

    def unload_umad(self):
        """The adapters are there, but the module ib_umad is not."""
        self._hide("sys/class/infiniband_mad", "dev/infiniband")

    def deny(self):
        """The umad devices belong to somebody else."""
        for number in self._umads.values():
            self._world.umad_flags[number] |= PORT_DENIED

    def deny_smps(self):
        """They open, but SELinux refuses agents for subnet management."""
        for number in self._umads.values():
            self._world.umad_flags[number] |= PORT_SMI_DENIED

    def restore(self):
        """Undoes remove_devices(), unload_umad() and either denial."""
        while self._hidden:
            hidden, path = self._hidden.pop()
            hidden.rename(path)
        for number in self._umads.values():
            self._world.umad_flags[number] &= ~(PORT_DENIED | PORT_SMI_DENIED)
