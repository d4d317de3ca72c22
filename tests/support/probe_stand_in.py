#!/usr/bin/python3
"""Takes the place of ibsweep-probe, and makes up the news of six peers.

They take 2 us, but `slow` comes to take 402, `2001:db8::1` loses every fifth
probe, and `dead` falls silent. Nothing is sent.
"""
import itertools
import time


def tell(word, rest=""):
    print(f"{word} {time.monotonic_ns()} {rest}".rstrip())


for turn in itertools.count():
    rtt_ns = {"fine": 2000, "slow": 402000 if turn else 2000,
              "2001:db8::1": 2000, "dead": 0 if turn else 2000,
              "good": 2000, "well": 2000}
    tell("roster")
    tell("port", "mlx5_0 1")
    for peer, rtt in rtt_ns.items():
        tell("pair", f"mlx5_0 1 {peer} {1 if rtt else 3} 1")
    tell("end")
    for (peer, rtt), n in itertools.product(rtt_ns.items(), range(5)):
        if ":" in peer and not n:
            tell("lost", f"mlx5_0 1 {peer}")
        elif rtt:
            tell("answer", f"mlx5_0 1 {peer} 1 {rtt} 0 {rtt}")
    print(f"alive {time.monotonic_ns()}", flush=True)
    time.sleep(0.02)
