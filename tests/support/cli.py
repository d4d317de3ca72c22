"""The ibsweep command, with and without a fabric."""
import json
import re
import subprocess

from .paths import program
from .process import environment

# Whether it comes depends on how busy this machine is.
PROGRESS = r"(?m)^ibsweep: [a-z ]+, \d+ s( \[[# ]+\] \d+%)?\n"


def ibsweep(*args, sim=None, status=0, env=None, **run):
    """Runs it to its end; `status` is the exit code that it must give."""
    command = [str(program("ibsweep")), *map(str, args)]
    if sim:
        done = sim.run(*command, check=False, env=env)
        done.stderr = re.sub(PROGRESS, "", done.stderr)
    else:
        done = subprocess.run(command, env=environment(**env or {}),
                              capture_output=True, encoding="utf-8",
                              timeout=120, **run)
    assert done.returncode == status, (done.stdout, done.stderr)
    return done


def as_json(*args, **more):
    return json.loads(ibsweep(*args, "--json", **more).stdout)


def dump(folder, fabric, name="fabric.topo"):
    """Writes `fabric` as ibnetdiscover would, and returns the path."""
    path = folder / name
    path.write_text(fabric.text())
    return path
