"""A throw-away copy of this machine's system, to install packages into."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

# What is written to these folders goes into memory, and ends with the shell.
COVER = """
    mount -t tmpfs tmpfs /run
    for top in etc usr var; do
        mkdir /run/$top-upper /run/$top-work
        mount -t overlay overlay /$top \
            -o lowerdir=/$top,upperdir=/run/$top-upper,workdir=/run/$top-work
    done
"""
# As in InfluxData's packages: the folder is set up only if it is not there.
BEFORE = "useradd --system --user-group telegraf"
AFTER = ("test -d /var/lib/telegraf || "
         "install -d -m 770 -g telegraf /var/lib/telegraf")


class System:
    rpm = "rpm --dbpath /run/rpm --nodeps --noplugins"

    def __init__(self, folder):
        self._folder = folder
        if (os.geteuid() or not Path("/lib").is_symlink()
                or self._shell("").returncode):
            pytest.skip("it takes root, a merged /usr, and overlay mounts")
        if shutil.which("telegraf", path="/usr/bin"):
            pytest.skip("this machine has Telegraf's package")

    def _shell(self, script):
        return subprocess.run(
            ["unshare", "--mount", "--propagation", "private", "sh", "-exc",
             COVER + script], cwd=self._folder, capture_output=True, text=True,
            timeout=600)

    def install(self, package):
        """The command for that. Only dpkg knows what is installed."""
        if package.suffix == ".rpm":
            return f"{self.rpm} --install {package} >&2"
        return f"dpkg --install {package} >&2"

    def run(self, script):
        """Each script has a new copy. Returns the lines of its output."""
        done = self._shell(script)
        assert done.returncode == 0, done.stderr[-4000:]
        return done.stdout.splitlines()


def telegraf_package(folder, form):
    """A "deb" or "rpm" with Telegraf's user and folder, but no program."""
    if form == "rpm":
        (folder / "spec").write_text("\n".join([
            "Name: telegraf", "Version: 1", "Release: 1", "License: MIT",
            "Summary: a stand-in", "%description",
            "%pre", BEFORE, "%post", AFTER, "%files", ""]))
        command = ["rpmbuild", "-bb", "--define", f"_topdir {folder}",
                   "--define", f"_dbpath {folder}/db", "spec"]
    else:
        for name, text in {
                "DEBIAN/control": "Package: telegraf\nVersion: 1\n"
                                  "Architecture: all",
                "DEBIAN/preinst": f"#!/bin/sh\n{BEFORE}",
                "DEBIAN/postinst": f"#!/bin/sh\n{AFTER}",
                "usr/bin/telegraf": ""}.items():
            path = folder / "tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
            path.chmod(0o755)
        command = ["dpkg-deb", "--build", "tree", "telegraf.deb"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return next(folder.rglob(f"telegraf*.{form}"))
