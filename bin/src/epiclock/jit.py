"""Compiled loops, cached on disk so that only the first task on a machine compiles them."""

import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# This part of numba imports all of scipy.linalg, a quarter of a second in every task, only to
# learn whether np.convolve may use BLAS. No kernel convolves, so it is told that there is none.
_BLAS = "scipy.linalg.cython_blas"
if _BLAS not in sys.modules:
    sys.modules[_BLAS] = cast(Any, None)
    importlib.import_module("numba.np.arraymath")
    del sys.modules[_BLAS]


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # A read-only install with no home folder has nowhere to keep a cache.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile `function`, releasing the GIL.

    The cache notices edits to the kernel's own file only, so a kernel calls no kernel elsewhere.
    """
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that they vectorise. NaN keeps its meaning."""
    return _compile(function, fastmath={"reassoc", "contract"})


def inner_kernel(function: Function) -> Function:
    """As `vector_kernel`, for a short loop that allocates nothing and is called very often.

    It is inlined, and counts no references to its arrays, which would cost more than its work.
    """
    return _compile(function, fastmath={"reassoc", "contract"}, forceinline=True, _nrt=False)
