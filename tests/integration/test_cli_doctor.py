"""What doctor says of the files that it is given."""
import json
import subprocess

import pytest

from support import program
from support.sysfs import Sysfs


@pytest.mark.parametrize("text, status, parts", [
    ("link_down@mlx5_0\n", 0, ["1 mute in mutes"]),
    ("lnk_down@a\nlink_down@mlx5_0\nlnk_up@b\n", 1, ["mutes:1:", "mutes:3:"]),
    (None, 2, ["an empty file will do"]),
])
def test_doctor_tries_the_mute_file(tmp_path, text, status, parts):
    Sysfs(tmp_path / "sys").add("mlx5_0")
    if text:
        (tmp_path / "mutes").write_text(text)
    done = subprocess.run(
        [program("ibsweep"), "doctor", "--json", "--source", "host",
         "--sysfs-root", "sys", "--mute-file", "mutes"],
        cwd=tmp_path, capture_output=True, timeout=60)
    messages = [step["message"] for step in json.loads(done.stdout)["checks"]
                if step["check"] == "mutes"]
    assert done.returncode == status
    for part, message in zip(parts, messages, strict=True):
        assert part in message
