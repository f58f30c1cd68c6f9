"""numba's compiler, without the work that our kernels do not need, so that they compile sooner.

numba writes `np.zeros` and `np.empty` in Python, and compiles them as three more functions for each
shape and dtype. Here they are written straight into the kernel. And a kernel that another one calls
is compiled without the wrapper that a call from Python needs, which is often the larger part.

This relies on numba's private functions, so `pyproject.toml` allows only tested releases of it.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl, _parse_empty_args


class KernelCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheaperCalls, IRProcessing)
        passes.finalize()
        return [passes]


def _allocator(zeroed: bool) -> Any:
    """Return an `np.zeros` or `np.empty` for compiled functions."""

    def allocate(context: Any, shape: Any, dtype: Any = None) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind, lengths = _parse_empty_args(context, builder, signature, arguments)
            array = _empty_nd_impl(context, builder, kind, lengths)
            if zeroed:
                cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
            return array._getvalue()

        element = types.float64 if dtype is None else parse_dtype(dtype)
        return types.Array(element, parse_shape(shape), "C")(shape, dtype or types.none), generate

    return intrinsic(allocate)


ALLOCATORS = {"zeros": _allocator(zeroed=True), "empty": _allocator(zeroed=False)}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheaperCalls(FunctionPass):  # type: ignore[misc]
    """Replace NumPy's allocators by ours, and each kernel by its version without a wrapper."""

    _name = "polyreg_cheaper_calls"

    def __init__(self) -> None:  # numba declares it abstract
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if function := _replacement(code, statement.value):
                    statement.value = ir.Global(function.__name__, function, statement.loc)
        code._definitions = build_definitions(code.blocks)
        return True


def _replacement(code: Any, expression: Any) -> Any:
    """Return the cheaper form of the function that an expression names, or None."""
    if isinstance(expression, ir.Global):
        return getattr(expression.value, "subroutine", None)
    if isinstance(expression, ir.Expr) and expression.op == "getattr":
        owner = guard(get_definition, code, expression.value)
        if isinstance(owner, ir.Global) and owner.value is np:
            return ALLOCATORS.get(expression.attr)
    return None
