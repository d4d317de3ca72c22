"""The pieces of PromQL that the queries are made of."""
from scopes import Scope

OVER_TIME = {"mean": "avg", "median": "avg", "max": "max", "min": "min"}
BASE_UNITS = {"us": "seconds", "m": "meters"}


def series(record: str, field: str, scope: Scope, form: str = "%s") -> str:
    """`form` is an expression around the selector."""
    stem, _, unit = field.rpartition("_")
    name = f"{stem}_{BASE_UNITS[unit]}" if unit in BASE_UNITS else field
    parts = [form.replace("%s", f"{record}_{name}{{{matcher}}}")
             for matcher in scope.matchers]
    found = parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"
    return f"1e6 * {found}" if unit == "us" else found


def live(values: str) -> str:
    """An exporter that was killed leaves its last values to be scraped."""
    return (f"({values} and on (instance, fabric) "
            "changes(ib_collector_timestamp_seconds[3m]) > 0)")


def across(function: str, by: str, values: str) -> str:
    if function == "median":
        return f"quantile by ({by}) (0.5, {values})"
    return f"{OVER_TIME.get(function, function)} by ({by}) ({values})"


def summary(function: str, record: str, field: str, scope: Scope, by: str,
            span: str) -> str:
    """Over `span`, and over all series and collectors that agree in `by`."""
    return across(function, by, live(series(
        record, field, scope, f"{OVER_TIME[function]}_over_time(%s[{span}])")))


def larger(by: str, first: str, second: str) -> str:
    """Without a label of its own, the one would hide the other."""
    return (f'max by ({by}) (label_replace({first}, "first", "1", "", "") or '
            f"{second})")


def rise(record: str, field: str, scope: Scope, by: str, step: str) -> str:
    """Of each collector's totals in `step`.

    increase() would take a total for new once it has fallen, as it may in a
    restart. Both differences here are exact, or else too low.
    """
    def of(form: str) -> str:
        return series(record, f"{field}_total", scope, form)

    return larger(
        f"instance, {by}",
        of(f"max_over_time(%s[{step}]) - "
           f"last_over_time(%s[1d] offset {step})"),
        of(f"last_over_time(%s[{step}]) - min_over_time(%s[{step}])"))


def at_any_time(values: str) -> str:
    """Each series that it had in the time shown, at its highest."""
    return f"({values} or max_over_time(({values})[$__range:1m]))"


def new_events(scope: Scope, span: str) -> str:
    """An event's count stays for five minutes, and further ones add to it."""
    count = series("ib_event", "count", scope)
    more = series("ib_event", "count", scope, "%s - %s offset 1m > 0")
    same = series("ib_event", "timestamp_seconds", scope, "%s == %s offset 1m")
    # Without the offset, Prometheus 2 counts both ends of the span.
    return (f"sum_over_time(({more} or ({count} unless {same}))[{span}:1m] "
            "offset -1s)")
