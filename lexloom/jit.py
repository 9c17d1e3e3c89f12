"""Numba decorators with a disk cache that notices every source a kernel depends on."""

import contextlib
import functools
import logging
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import xxhash
from numba.core import caching
from numba.core.runtime import rtsys

log = logging.getLogger(__name__)

_CUT_SHORT = EOFError, pickle.UnpicklingError
"""As a power cut may leave a file of the cache."""
_OUR_PACKAGES = {"lexloom", "pipelines", "trainer"}
# Everything in fastmath but the promise of finite values: divergence must stay visible.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
}


def kernel[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compile a function that Python calls. It releases the GIL."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


def in_place[F: Callable[..., Any]](function: F) -> F:
    """A kernel that neither allocates nor returns arrays, so needs no reference counts.

    Those are atomic. A `kernel` pays for one each time it hands an array to a helper or takes one
    from a tuple, which in a hot loop costs more than the maths.
    """
    return kernel(function, _nrt=False)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a helper into the kernels that call it. The limits of `in_place` apply."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(_nrt=False, **options, **_OPTIONS)(function))


def cache_folder() -> Path:
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("LEXLOOM_CACHE") or Path(user_cache, "lexloom"))


class _KernelCache(caching.NullCache):
    """One entry for each source version and signature, so that processes never share an index.

    Numba's own cache misses edits to a kernel's helpers and raises where nothing is writable.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would load its whole compiler here, which takes half a second.
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError, *_CUT_SHORT):
            if payload := self._entry(sig, target_context.codegen()).load("code"):
                return numba.core.compiler.CompileResult._rebuild(target_context, *payload)
        with contextlib.suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            if os.access(cache_folder(), os.W_OK):
                _announce_compiling()
        return None

    def save_overload(self, sig: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return
        entry = self._entry(sig, compiled.codegen)
        with contextlib.suppress(OSError):
            entry.flush()  # Saving reads the index, which may be what was damaged.
            entry.save("code", compiled._reduce())

    def _entry(self, sig: Any, codegen: Any) -> Any:
        function = self._function
        versions = (sys.version, numba.__version__, codegen.magic_tuple())
        key = repr((_source_digest(function.__module__), str(sig), versions))
        name = f"{function.__module__}.{function.__name__}-{xxhash.xxh3_64_hexdigest(key.encode())}"
        return caching.IndexDataCacheFile(str(cache_folder()), name, source_stamp=None)


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling kernels for this machine; later runs reuse them")


@functools.cache
def _source_digest(module_name: str) -> str:
    """Digest a module, its constants, and the modules of the helpers and enums that it names."""
    digest = xxhash.xxh3_64(Path(__file__).read_bytes())
    pending, seen = [module_name], {module_name}
    while pending:
        module = sys.modules[pending.pop()]
        digest.update(Path(str(module.__file__)).read_bytes())
        for name, value in list(vars(module).items()):
            if name.isupper() and isinstance(value, int | float | np.number):
                digest.update(repr(value).encode())
            home = str(getattr(value, "__module__", ""))
            is_compiled = type(value).__module__.startswith("numba") or (
                isinstance(value, type) and issubclass(value, int | tuple)
            )
            if is_compiled and home.partition(".")[0] in _OUR_PACKAGES and home not in seen:
                seen.add(home)
                pending.append(home)
    return digest.hexdigest()
