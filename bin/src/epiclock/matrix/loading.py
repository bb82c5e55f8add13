"""A sheet's samples, one after another, read ahead on spare threads."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from epiclock.threads import in_order

SECONDS_BETWEEN_REPORTS = 15

Result = TypeVar("Result")


def each_sample(
    load: Callable[[str], Result], samples: Sequence[str], threads: int
) -> Iterator[Result]:
    """`load` of each sample in order, with at most `threads` of them in memory."""
    reported = time.monotonic()
    for done, result in enumerate(in_order(load, samples, threads), start=1):
        yield result
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            logging.getLogger(__name__).info("Read %d of %d samples.", done, len(samples))
            reported = time.monotonic()
