"""A hint to the processor, for kernels that know which memory they will read next."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = np.uint64(32)
"""Steps of a light loop that pass while memory answers."""
_INT = ir.IntType(32)


@intrinsic
def prefetch_item(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]`. An index out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), generate
