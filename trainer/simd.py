"""Fixed-width float vectors for Numba, so that a whole row of weights lives in registers.

A `Table` is a float32 matrix viewed as a list of records. Its width is then part of its Numba type,
and each kernel is compiled for the width in use. LLVM maps vectors to the processor's registers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
"""Floats in a cache line. Rows are padded to a multiple of it."""

type Table = np.ndarray
type Vector = Any
type Index = Any
"""Any integer. Unsigned ones spare Numba's check for negative indexes."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_BLOCK = ir.VectorType(_FLOAT, LANES)
_FAST = ("contract", "nsz", "arcp")


def aligned_zeros(rows: int, dim: int) -> np.ndarray:
    """A padded matrix whose rows start on cache lines. Unlike torch, NumPy gets huge pages."""
    width = -(-dim // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    skip = -memory.ctypes.data // 4 % LANES
    return memory[skip : skip + rows * width].reshape(rows, width)


def as_table(matrix: np.ndarray) -> Table:
    return matrix.view([("row", np.float32, matrix.shape[1:])])[:, 0]


class VectorType(types.Type):
    """Blocks of LANES floats. LLVM would take one long vector apart, number by number."""

    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        super().__init__(f"Vector{blocks}x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.ArrayType(_BLOCK, vector.blocks))


def _vector_of(array: Any) -> VectorType:
    """A table yields whole rows, and a flat float32 array yields LANES numbers."""
    return VectorType(
        array.dtype.size // 4 // LANES if isinstance(array.dtype, types.Record) else 1
    )


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    array, index = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    element = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
    first = builder.bitcast(element, _BLOCK.as_pointer())
    return [builder.gep(first, [_INT(block)]) for block in range(_vector_of(array).blocks)]


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    function_type = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, arguments, **options)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(each, align=4) for each in addresses])

    return _vector_of(array)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for block, address in enumerate(_addresses(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], block), address, align=4)

    return types.void(array, index, _vector_of(array)), generate


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Zeros in the shape that `load` gives for this array."""
    vector = _vector_of(array)
    return vector(array), lambda context, *_: ir.Constant(context.get_value_type(vector), None)


@intrinsic
def prefetch(_: Any, table: Any, index: Any) -> Any:
    """Start fetching a row that is about to be written."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for address in _addresses(context, builder, signature, arguments):
            line = builder.bitcast(address, cgutils.voidptr_t)
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), [line, _INT(1), _INT(3), _INT(1)])

    return types.void(table, index), generate


def _sum_of_blocks(builder: Any, vector: Any) -> Any:
    result, *blocks = cgutils.unpack_tuple(builder, vector)
    for block in blocks:
        result = builder.fadd(result, block, flags=_FAST)
    return result


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, block = f"llvm.vector.reduce.fadd.v{LANES}f32", _sum_of_blocks(builder, arguments[0])
        return _call(builder, name, _FLOAT, [_FLOAT(-0.0), block], fastmath=("reassoc",))

    return types.float32(vector), generate


@intrinsic
def folded(_: Any, vector: Any) -> Any:
    """One block with the same total."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.pack_array(builder, [_sum_of_blocks(builder, arguments[0])])

    return VectorType(1)(vector), generate


@intrinsic
def totals(_: Any, blocks: Any, index: Any) -> Any:
    """The totals of LANES rows that are one block wide, for a third of the work of each alone."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (first,) = _addresses(context, builder, signature, arguments)
        rows = [builder.load(builder.gep(first, [_INT(row)]), align=4) for row in range(LANES)]
        # Each round makes one block of two, by adding lanes that lie this far apart.
        for distance in 1, 2, 4, 8:
            lanes = [(i & ~distance) + LANES * bool(i & distance) for i in range(LANES)]
            near, far = (
                ir.Constant(ir.VectorType(_INT, LANES), [lane + skip for lane in lanes])
                for skip in (0, distance)
            )
            rows = [
                builder.fadd(builder.shuffle_vector(a, b, near), builder.shuffle_vector(a, b, far))
                for a, b in zip(rows[::2], rows[1::2], strict=True)
            ]
        return cgutils.pack_array(builder, rows)

    return VectorType(1)(blocks, index), generate


def _lanewise(apply: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, VectorType) else right

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def blocks(side: int) -> list[Any]:
                if signature.args[side] == vector:
                    return cgutils.unpack_tuple(builder, arguments[side], vector.blocks)
                number = context.cast(builder, arguments[side], signature.args[side], types.float32)
                first = builder.insert_element(ir.Constant(_BLOCK, None), number, _INT(0))
                everywhere = ir.Constant(ir.VectorType(_INT, LANES), None)
                return [builder.shuffle_vector(first, first, everywhere)] * vector.blocks

            pairs = zip(blocks(0), blocks(1), strict=True)
            return cgutils.pack_array(builder, [apply(builder, *pair) for pair in pairs])

        return vector(left, right), generate

    return operation


def _define_operator(instruction: str, *symbols: Any) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FAST))

    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, VectorType) or isinstance(right, VectorType):

            def implementation(left: Any, right: Any) -> Any:
                return operation(left, right)

            return implementation
        return None

    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(choose)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)

minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
copysign = _lanewise(
    lambda builder, a, b: _call(builder, f"llvm.copysign.v{a.type.count}f32", a.type, [a, b])
)
