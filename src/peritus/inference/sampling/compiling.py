"""Decorators that compile a function once, keep it on disk, and let other threads run meanwhile."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

from numba import njit, types
from numba.extending import intrinsic

from peritus.inference.sampling.borrowing import lent

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: Function) -> Function:
    """A function that is compiled with the `entry` that calls it.

    It cannot make arrays, but works in those that it is given. Of an array it may take the `len`, the
    `shape`, leading indices, or a slice of the first axis. No index may be negative.
    """
    return njit(function, **_OPTIONS)


def inlined(function: Function) -> Function:
    """A small kernel that is copied into its callers, so that a loop which calls it can be vectorised."""
    return njit(function, forceinline=True, **_OPTIONS)


def merged(function: Function) -> Function:
    """A kernel that has one caller and calls large kernels. Left apart, it would compile them all again."""
    return njit(function, inline="always", **_OPTIONS)


def entry(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that Python calls. It is compiled on the first call, cached, and runs without the GIL."""
    # numba watches only the function's own file. Under a new name, it has no old code to find.
    function.__qualname__ += "_" + _fingerprint(function.__module__)[:16]
    try:
        compiled = njit(function, cache=True, **_OPTIONS)
    except RuntimeError:
        # No folder at all is writable, so it is compiled on each run.
        compiled = kernel(function)

    @wraps(compiled, updated=())
    def call(*values: Any) -> Any:
        return compiled(*lent(*values))

    return call


@intrinsic
def keep_small(_: Any) -> Any:
    """Called in a kernel that takes little time to run. Its loops are not unrolled, so it compiles sooner."""

    def mark(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("optsize")
        return context.get_dummy_value()

    return types.none(), mark


@cache
def _fingerprint(name: str) -> str:
    """A hash of a module's source, and of every module of ours that it imports by an absolute name."""
    module, ours = sys.modules[name], (name.partition(".")[0] + ".", "peritus.")
    source = inspect.getsource(module)
    imported = re.findall(r"^(?:from|import) ([\w.]+)", source, re.MULTILINE)
    # For `from package import module`. A package's own attributes vary with what else has been imported.
    if not hasattr(module, "__path__"):
        imported += [each.__name__ for each in vars(module).values() if inspect.ismodule(each)]
    hashes = [_fingerprint(each) for each in imported if each.startswith(ours)]
    return hashlib.sha256("".join([source, *hashes]).encode()).hexdigest()
