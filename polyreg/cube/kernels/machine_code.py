"""The cache of compiled functions: one folder for each definition, numba version and processor.

numba's own cache reuses its file names, so a failed write, or two writes at once, can leave its
index pointing at the wrong machine code. Here a path names everything that the code was built from,
and a checksum guards the content. A file that is damaged, or cannot be read or written, costs only
a compilation.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from polyreg.cube.kernels.pipeline import ALLOCATORS

LIBRARIES = {library.__name__: library.__version__ for library in (llvmlite, numba, np)}
CHECKSUM_BYTES = sha256().digest_size
CACHE_ERRORS = OSError, RuntimeError  # RuntimeError means that the user has no home folder


class MachineCodeCache(NullCache):  # type: ignore[misc]
    """A replacement for numba's cache, for the one compiled function `dispatcher`."""

    def __init__(self, dispatcher: Callable[..., Any]) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba's allocator; the rest of its compiler is slow to load
        try:
            path = self._path(signature, context)
            stored = path.read_bytes()
        except CACHE_ERRORS:
            return None
        checksum, code = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if checksum != _checksum(path, code):
            return None
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses valid in this process only
            return
        code = dumps(result._reduce())
        with suppress(*CACHE_ERRORS):
            path = self._path(signature, result.target_context)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_checksum(path, code) + code)

    def _path(self, signature: Any, context: Any) -> Path:
        config = numba.config
        compiler = sys.version, LIBRARIES, int(config.OPT), config.BOUNDSCHECK
        processor = context.codegen().magic_tuple()
        definition = _definition([self._dispatcher, *ALLOCATORS.items()], [])
        build = _digest(definition, compiler, processor)
        root = Path(config.CACHE_DIR or user_cache_path("polyreg"))
        return root / "compiled" / f"{self._dispatcher.__name__}-{build}" / _digest(signature)


def _definition(value: Any, seen: list[Any], names: tuple[str, ...] = ()) -> Any:
    """Describe a function as it is loaded, with every function and constant that it refers to.

    numba builds all of those into the machine code, whichever file they are in. `names` are the
    attributes that the referring function may read, in case `value` is a module.
    """
    describe = partial(_definition, seen=seen)
    origin = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    package = str(origin).partition(".")[0]
    if (package in LIBRARIES or package in sys.stdlib_module_names) and hasattr(value, "__name__"):
        return origin, value.__name__  # the library's version identifies its code
    if isinstance(value, ModuleType):
        others = tuple(name for name in names if name not in vars(value))  # for its submodules
        return [describe(vars(value)[name], names=others) for name in names if name in vars(value)]
    if hasattr(value, "__wrapped__"):  # a compiled function or an intrinsic
        return describe(value.__wrapped__), getattr(value, "targetoptions", None)
    if isinstance(value, FunctionType):
        if value in seen:
            return seen.index(value)
        seen.append(value)
        names, scope = tuple(_names(value.__code__)), value.__globals__
        read = {name: describe(scope[name], names=names) for name in names if name in scope}
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = value.__code__, value.__defaults__, captured
        return origin, value.__qualname__, describe(parts), read
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount]
        return value.co_code, value.co_names, arguments, describe(value.co_consts)
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return value


def _names(code: CodeType) -> Iterator[str]:
    """Yield the names of the globals and attributes that the code or its inner functions read."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]


def _checksum(path: Path, code: bytes) -> bytes:
    return sha256(f"{path.parent.name}/{path.name}".encode() + code).digest()
