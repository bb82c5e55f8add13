"""Arrays set aside on disk in groups, for work that must not hold a whole run in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Buckets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: dict[int, int] = {}

    def add(self, bucket: int, array: NDArray[Any]) -> None:
        with (self._folder / str(bucket)).open("ab") as file:
            np.save(file, array)
        self._sizes[bucket] = self._sizes.get(bucket, 0) + 1

    def filled(self) -> list[int]:
        return sorted(self._sizes)

    def take(self, bucket: int) -> Iterator[NDArray[Any]]:
        """A bucket's arrays, in the order in which they were added. It can be taken once."""
        path = self._folder / str(bucket)
        with path.open("rb") as file:
            path.unlink()
            for _ in range(self._sizes.pop(bucket)):
                yield np.load(file)


@contextmanager
def temporary_buckets() -> Iterator[Buckets]:
    with tempfile.TemporaryDirectory(prefix="epiclock-") as folder:
        yield Buckets(Path(folder))
