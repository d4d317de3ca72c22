"""What the state folder costs: in a sweep, and between two."""
import tempfile
import time
from pathlib import Path

from scale import PATIENT
from sides import LATENCY_US, SERVICE_US, Ours, load, medians, table
from support import Sim, fat_tree, wait_for

ROUNDS = 11


def cpu_seconds(process):
    """Of the thread that sweeps."""
    return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]
               ) / 1e9


def cpu_of_a_save(ours, file):
    """The sweep that saves is followed by a rest, and is not timed."""
    def saved():
        before = file.stat().st_mtime_ns
        ours()
        start = cpu_seconds(ours.process)
        time.sleep(3)
        return (file.stat().st_mtime_ns != before
                and cpu_seconds(ours.process) - start)
    return wait_for(saved, "a save", 300)


def measure(hosts, folder):
    file = folder / "fabric-default.state"
    options = *PATIENT, "--state-dir", folder
    with Sim(fat_tree(hosts)) as sim:
        sim.model.set_delays(LATENCY_US, SERVICE_US)
        load(sim)
        with Ours(sim, False, *PATIENT) as plain, \
                Ours(sim, False, *options) as keeping:
            without, with_state = medians([plain, keeping], ROUNDS)
            save = cpu_of_a_save(keeping, file)
            more = keeping.peak_bytes() - plain.peak_bytes()
        return [f"{plain.ports:,}", f"{with_state / without:.2f}",
                f"{save / without:.2f}", f"{file.stat().st_size / 1e6:.1f}",
                f"{more / 1e6:.1f}"]


def main():
    rows = []
    for hosts in 648, 11664:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(hosts, Path(folder)))
    table("The state folder",
          ["Ports", "Sweep with / without", "CPU of a save / sweep",
           "File, MB", "More memory, MB"], *rows)


if __name__ == "__main__":
    main()
