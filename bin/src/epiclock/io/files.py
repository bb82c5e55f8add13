"""Writing files so that they appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from epiclock.errors import InputError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, from which writers choose their compression.
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def require_distinct(*paths: Path | None) -> None:
    """No input may be counted twice, or be overwritten by an output."""
    resolved = [path.resolve() for path in paths if path]
    if len(set(resolved)) < len(resolved):
        raise InputError(
            f"{max(resolved, key=resolved.count)} is named twice. Name each file once."
        )
