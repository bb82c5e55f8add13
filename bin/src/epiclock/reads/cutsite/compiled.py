"""Compiling this package's loops, which call one another across files."""

from contextlib import suppress
from pathlib import Path
from typing import cast
from zlib import crc32

import numba

from epiclock.jit import Function

# Numba's cache watches only a kernel's own file, so a kernel's name there includes all of ours.
SOURCES = crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
# Nothing here allocates, and counting references to arrays would cost more than the search.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A loop that Python calls."""
    function.__qualname__ += f"_{SOURCES:08x}"
    compiled = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A function that only compiled code calls."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A `step` that is too short to be worth a call."""
    compile_ = numba.njit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)
    return cast(Function, compile_(function))
