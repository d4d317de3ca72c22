"""What a long mute file costs: in a steady sweep, and when it has changed."""
import statistics
import tempfile
from pathlib import Path

from scale import PATIENT
from sides import Ours, table
from state import cpu_seconds
from support import Sim, fat_tree

HOSTS, LINES, ROUNDS = 11664, 10000, 11
FORMS = {"names": "@{}", "patterns": "@*{}*"}


def cpu_of_a_sweep(ours):
    start = cpu_seconds(ours.process)
    ours()
    return cpu_seconds(ours.process) - start


def measure(sim, plain, file, form):
    text = "".join(form.format(host.name) + " until=2099-12-31 # repair\n"
                   for host in sim.fabric.of_kind("hca")[-LINES:])
    file.write_text(text)
    with Ours(sim, False, *PATIENT, "--mute-file", file) as muting:
        def medians(before=lambda: None):
            rounds = [(before(), cpu_of_a_sweep(plain), cpu_of_a_sweep(muting))
                      for _ in range(ROUNDS)]
            return [statistics.median(row[i] for row in rounds) * 1000
                    for i in (1, 2)]

        without, steady = medians()
        more = muting.peak_bytes() - plain.peak_bytes()
        beside, changed = medians(lambda: file.write_text(text))
        assert muting.field("mutes_unmatched") == 0
    return [f"{without:.0f}", f"{steady:.0f}", f"{changed - beside:.0f}",
            f"{more / 1e6:.1f}"]


def main():
    with tempfile.TemporaryDirectory() as folder, \
            Sim(fat_tree(HOSTS)) as sim, Ours(sim, False, *PATIENT) as plain:
        table(f"{LINES:,} mutes and {HOSTS:,} HCAs",
              ["Lines", "CPU of a sweep without, ms", "With, ms",
               "More after a change, ms", "More memory, MB"],
              *([name, *measure(sim, plain, Path(folder, "mutes"), form)]
                for name, form in FORMS.items()))


if __name__ == "__main__":
    main()
