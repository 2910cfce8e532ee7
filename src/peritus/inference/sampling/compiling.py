"""Decorators that compile a function once, keep it on disk, and let other threads run meanwhile."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, and cache beside the source or else in the user's cache folder.

    A kernel cannot make arrays: it works in those that it is given. That spares it all reference counting,
    which is much of numba's time to compile and to call.
    """
    return _compile(function)


def inlined(function: Function) -> Function:
    """A small kernel that is copied into its callers, so that a loop which calls it can be vectorised."""
    return _compile(function, forceinline=True)


def _compile(function: Function, **options: bool) -> Function:
    compiled = njit(function, _nrt=False, **_OPTIONS, **options)
    # numba raises this where no folder at all is writable. The kernel is then compiled on each run.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's cache, which watches only a kernel's own file, made to watch the files it imports too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _fingerprint(function.__module__)
        self._cache_file = _Index(self.cache_path, self._impl.filename_base, stamp)


class _Index(IndexDataCacheFile):
    """numba reads an index before it checks its age, and an old one may name a class that has since moved."""

    def _load_index(self) -> Any:
        with suppress(ImportError, AttributeError):
            return super()._load_index()
        return {}


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source and of all that it takes, by `from ... import`, from its own package."""
    source = inspect.getsource(sys.modules[module])
    package = module.partition(".")[0]
    imported = re.findall(rf"^from ((?:{package}|peritus)\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()
