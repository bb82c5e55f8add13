"""Small pieces of English."""

from collections.abc import Iterable


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, or the first few and how many more."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def clock_name(clock: str) -> str:
    """`elastic_net_conserved` as people say it. Other clocks keep their names."""
    model = clock.removesuffix("_conserved")
    if model not in ("elastic_net", "ridge", "region"):
        return clock
    return model.replace("_", " ") + (" (conserved CpGs)" if model != clock else "")
