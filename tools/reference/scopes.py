"""Which series a query is about, in InfluxQL and in PromQL."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    influxql: str
    # A selector has no "or", so each alternative needs its own.
    matchers: tuple[str, ...]

    def __and__(self, other: "Scope") -> "Scope":
        return Scope(f"{self.influxql} AND {other.influxql}", tuple(
            f"{a}, {b}" for a in self.matchers for b in other.matchers))

    def __or__(self, other: "Scope") -> "Scope":
        return Scope(f"({self.influxql} OR {other.influxql})",
                     self.matchers + other.matchers)


def equal(tag: str, value: str, sign: str = "=") -> Scope:
    return Scope(f"{tag} {sign} '{value}'", (f'{tag}{sign}"{value}"',))


def matching(tag: str, pattern: str) -> Scope:
    """A name may hold quotes, which neither form of pattern need escape."""
    label = "instance" if tag == "host" else tag
    return Scope(f"{tag} =~ /^{pattern}$/", (f"{label}=~`{pattern}`",))


def chosen(tag: str, variable: str = "") -> Scope:
    return matching(tag, f"${{{variable or tag}:regex}}")


def kinds(*names: str) -> Scope:
    return matching("kind", f"({'|'.join(names)})")


FABRIC = chosen("fabric")
NODE = FABRIC & chosen("node_guid", "guid")
PORTS = NODE & chosen("port")
RAISED = equal("action", "raised")
# What the host source finds belongs to no fabric.
FABRIC_OR_HOST = matching("fabric", "(${fabric:regex}|)")

# Every collector of a subnet has the former findings, and one host the latter.
BLIND = "collector_blind"
OF_A_SUBNET = equal("fabric", "", "!=") & equal("kind", BLIND, "!=")
OF_ONE_HOST = equal("fabric", "") | equal("kind", BLIND)
