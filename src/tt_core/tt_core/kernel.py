"""The one way that inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with Numba on first use and keep the result on disk.

    A solver may try absurd values, so infinities must propagate and not raise.
    """
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}
    return cast(Function, njit(cache=True, nogil=True, **options)(function))
