"""The one exception that means the user, not the program, has something to fix."""

from collections.abc import Sequence

MOST_PROBLEMS_SHOWN = 50


class InputError(ValueError):
    """Bad input. The message names the file, the row and the remedy."""


def refuse(source: object, problems: Sequence[str]) -> None:
    """Raise one error that lists every problem found in `source`, if there are any."""
    if len(problems) == 1:
        raise InputError(f"{source}: {problems[0]}")
    if problems:
        lines = [f"  - {problem}" for problem in problems[:MOST_PROBLEMS_SHOWN]]
        if len(problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"  - and {len(problems) - MOST_PROBLEMS_SHOWN} more")
        raise InputError("\n".join([f"{source} has {len(problems)} problems:", *lines]))
