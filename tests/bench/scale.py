"""Time, own CPU and memory per port, from 648 to 11,664 HCAs."""
from sides import (LATENCY_US, SERVICE_US, Floor, Ours, load, medians,
                   own_cpu_us, port_count, set_switch_errors, table, verdict)
from support import Sim, fat_tree, wait_for

KINDS = {"bare": None, "narrow": "narrow_errors", "64-bit": "wide_errors"}
# On a slow machine the simulator alone could use up the default.
PATIENT = "--sweep-timeout", 60


def peak_bytes(sim):
    """The peak comes when a new graph stands beside the old one. The model's
    own memory would count too, so this runs without it."""
    with Ours(sim, True, *PATIENT, "--rediscover", 0.01) as ours:
        ages = []

        def rediscovered():
            ours.sweep()
            ages.append(ours.field("topology_age_seconds"))
            return sum(b < a for a, b in zip(ages, ages[1:])) >= 3
        wait_for(rediscovered, "three rediscoveries", timeout=600)
        return ours.peak_bytes()


def measure(hosts, rounds):
    with Sim(fat_tree(hosts)) as sim:
        load(sim)
        run = {"ports": port_count(sim.fabric), "memory": peak_bytes(sim)}
        for name, errors in KINDS.items():
            if errors:
                sim.model.set_delays(LATENCY_US, SERVICE_US)
                set_switch_errors(sim, errors)
            with Ours(sim, not errors, *PATIENT) as ours, \
                    Floor(sim, not errors, ours.addresses()) as floor:
                run[name] = medians([ours, floor], rounds)
            if errors == "narrow_errors":
                run["cpu"] = own_cpu_us(sim, rounds)
    return run


def main():
    runs = small, large = measure(648, 31), measure(11664, 7)

    def row(name, cell):
        return [name, *map(cell, runs)]

    def memory(run):
        limit = 8e6 + 1e3 * run["ports"]
        return (f"{run['memory'] / 1e6:.1f} of {limit / 1e6:.1f}: "
                + verdict(run["memory"], high=limit))

    table("Full fat trees of 36-port switches",
          ["", "648 HCAs", "11,664 HCAs"],
          row("Ports", lambda run: str(run["ports"])),
          *(row(f"Seconds, ibsweep / floor, {name}",
                lambda run: "{:.3f} / {:.3f}".format(*run[name]))
            for name in KINDS),
          row("Own CPU per port, µs; at most 3", lambda run:
              f"{run['cpu']:.2f}: {verdict(run['cpu'], high=3)}"),
          row("Peak MB, of 8 MB + 1 KB per port", memory))
    growth = {name: (large[name][0] / small[name][0])
              / (large[name][1] / small[name][1]) for name in KINDS}
    print("Growth of the time per port, over the floor's (at most 1.3): "
          + ", ".join(f"{name} {ratio:.2f} ({verdict(ratio, high=1.3)})"
                      for name, ratio in growth.items()))


if __name__ == "__main__":
    main()
