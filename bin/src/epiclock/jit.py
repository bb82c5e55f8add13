"""Compiled loops, cached on disk so that only the first task on a machine compiles them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`, releasing the GIL.

    The cache notices edits to the kernel's own file only, so a kernel calls no kernel elsewhere.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that they vectorise. NaN keeps its meaning."""
    compile_ = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
    )
    return cast(Function, compile_(function))
