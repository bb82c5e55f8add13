"""A sheet's samples, one after another, read ahead on spare threads."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

SECONDS_BETWEEN_REPORTS = 15

Result = TypeVar("Result")


def each_sample(
    load: Callable[[str], Result], samples: Sequence[str], threads: int
) -> Iterator[Result]:
    """`load` of each sample in order, with at most `threads` of them in memory."""
    reported = time.monotonic()
    for done, result in enumerate(_read_ahead(load, samples, threads), start=1):
        yield result
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            logging.getLogger(__name__).info("Read %d of %d samples.", done, len(samples))
            reported = time.monotonic()


def _read_ahead(
    load: Callable[[str], Result], samples: Sequence[str], threads: int
) -> Iterator[Result]:
    if threads == 1:
        yield from map(load, samples)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for sample in samples:
            pending.append(pool.submit(load, sample))
            if len(pending) == threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
