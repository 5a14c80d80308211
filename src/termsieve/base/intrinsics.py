"""Machine operations that numba has no spelling for, as portable LLVM instructions. For use inside kernels.

A function under `@intrinsic` runs while a kernel compiles. It is given the types of the arguments, and returns the
operation's signature and a function that emits its instructions. A kernel calls it without the first parameter, as in
`load8(array, index)`. Indices count elements of the flattened array, and are never checked.

*Lanes* are `LANES` float32 values that are worked on at once, usually one for each of as many classes.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
EACH_BYTE = np.uint64(0x0101010101010101)  # times a byte, it gives a word with that byte eight times
_FLOAT_BYTES = 4
_BLOCK_BYTES = 64  # as many as a word has bits

_BYTE = ir.IntType(8)
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)

_Values = Sequence[ir.Value]
_Emitter = Callable[[BaseContext, ir.IRBuilder, Signature, _Values], ir.Value | None]
_Definition = tuple[Signature, _Emitter]


def _address(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values, pointee: ir.Type
) -> ir.Value:
    """The address of `args[0].flat[args[1]]`, as a pointer to `pointee`."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    element = builder.gep(array.data, [index])
    return builder.bitcast(element, pointee.as_pointer())


def _repeated(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    """A vector that holds one value `width` times."""
    zeros = ir.Constant(ir.VectorType(value.type, width), None)
    vector = builder.insert_element(zeros, value, _INT(0))
    first_everywhere = ir.Constant(ir.VectorType(_INT, width), None)
    return builder.shuffle_vector(vector, vector, first_everywhere)


# Bytes and 64-bit words


@intrinsic
def load8(typing: Context, array: types.Array, index: types.Integer) -> _Definition:
    """The eight bytes at an index, as one little-endian word."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        address = _address(context, builder, signature, args, _WORD)
        return builder.load(address, align=1)

    return types.uint64(array, index), emit


@intrinsic
def store8(typing: Context, array: types.Array, index: types.Integer, word: types.Integer) -> _Definition:
    """Write a word as eight bytes at an index."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> None:
        address = _address(context, builder, signature, args, _WORD)
        builder.store(args[2], address, align=1)

    return types.void(array, index, types.uint64), emit


@intrinsic
def prefetch(typing: Context, array: types.Array, index: types.Integer) -> _Definition:
    """Start loading an element into the processor's cache."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> None:
        address = _address(context, builder, signature, args, _BYTE)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for_reading = _INT(0)
        into_nearest_cache = _INT(3)
        as_data = _INT(1)
        builder.call(function, [address, for_reading, into_nearest_cache, as_data])

    return types.void(array, index), emit


@intrinsic
def bits_of_bytes(typing: Context, array: types.Array, index: types.Integer, flag: types.Integer) -> _Definition:
    """A word with one bit for each of the 64 bytes at an index: whether the byte shares a bit with `flag`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        block_type = ir.VectorType(_BYTE, _BLOCK_BYTES)
        block = builder.load(_address(context, builder, signature, args, block_type), align=1)
        shared_bits = builder.and_(block, _repeated(builder, args[2], _BLOCK_BYTES))
        is_flagged = builder.icmp_unsigned("!=", shared_bits, ir.Constant(block_type, None))
        return builder.bitcast(is_flagged, _WORD)

    return types.uint64(array, index, types.uint8), emit


@intrinsic
def lowest_bit(typing: Context, word: types.Integer) -> _Definition:
    """The position of a word's lowest set bit; 64 if there is none."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@intrinsic
def count_bits(typing: Context, word: types.Integer) -> _Definition:
    """How many of a word's bits are set."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def swap_bytes(typing: Context, word: types.Integer) -> _Definition:
    """A word with its bytes reversed. Words from `load8` then compare as their bytes do."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return builder.bswap(args[0])

    return types.uint64(types.uint64), emit


# Lanes


class _Lanes(types.Type):
    """numba's type for `LANES` float32 values that stay in registers."""


_lanes = _Lanes("termsieve_lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    """Tells numba that lanes are one LLVM vector."""

    def __init__(self, manager: object, lanes_type: _Lanes) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


@intrinsic
def load_lanes(typing: Context, array: types.Array, index: types.Integer) -> _Definition:
    """The lanes that start at an index of a float32 array. With `store_lanes` it also copies int32."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        address = _address(context, builder, signature, args, _VECTOR)
        return builder.load(address, align=_FLOAT_BYTES)

    return _lanes(array, index), emit


@intrinsic
def load_as_lanes(typing: Context, array: types.Array, index: types.Integer) -> _Definition:
    """The values that start at an index of a float32 or an int16 array, as lanes."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        stored_type = ir.VectorType(context.get_value_type(array.dtype), LANES)
        stored = builder.load(_address(context, builder, signature, args, stored_type), align=1)
        return stored if array.dtype == types.float32 else builder.sitofp(stored, _VECTOR)

    return _lanes(array, index), emit


@intrinsic
def store_lanes(typing: Context, array: types.Array, index: types.Integer, lanes: _Lanes) -> _Definition:
    """Write lanes at an index of a float32 array."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> None:
        address = _address(context, builder, signature, args, _VECTOR)
        builder.store(args[2], address, align=_FLOAT_BYTES)

    return types.void(array, index, _lanes), emit


@intrinsic
def load_first(typing: Context, array: types.Array, index: types.Integer, width: types.UniTuple) -> _Definition:
    """`load_lanes` for only the first lanes; the others are 0.

    They are as many as the tuple `width` has items. That number is part of its type, so it is known when compiling.
    """

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        narrow_type = ir.VectorType(ir.FloatType(), width.count)
        narrow = builder.load(_address(context, builder, signature, args, narrow_type), align=_FLOAT_BYTES)
        sources = ir.Constant(ir.VectorType(_INT, LANES), [min(lane, width.count) for lane in range(LANES)])
        return builder.shuffle_vector(narrow, ir.Constant(narrow_type, None), sources)

    return _lanes(array, index, width), emit


@intrinsic
def store_first(
    typing: Context, array: types.Array, index: types.Integer, width: types.UniTuple, lanes: _Lanes
) -> _Definition:
    """`store_lanes` for only the first lanes. `width` is as for `load_first`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> None:
        sources = ir.Constant(ir.VectorType(_INT, width.count), list(range(width.count)))
        narrow = builder.shuffle_vector(args[3], args[3], sources)
        builder.store(narrow, _address(context, builder, signature, args, narrow.type), align=_FLOAT_BYTES)

    return types.void(array, index, width, _lanes), emit


@intrinsic
def lanes_of(typing: Context, value: types.Number) -> _Definition:
    """One value in every lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return _repeated(builder, args[0], LANES)

    return _lanes(types.float32), emit


@intrinsic
def any_above(typing: Context, left: _Lanes, right: _Lanes) -> _Definition:
    """Whether some lane of the first is above that of the second."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        is_above = builder.fcmp_ordered(">", args[0], args[1])
        bits = builder.bitcast(is_above, ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_lanes, _lanes), emit


@intrinsic
def first_lane_with(typing: Context, lanes: _Lanes, value: types.Float) -> _Definition:
    """The position of the first lane that holds a value; `LANES` if there is none."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        is_equal = builder.fcmp_ordered("==", args[0], _repeated(builder, args[1], LANES))
        bits = builder.bitcast(is_equal, ir.IntType(LANES))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), _WORD)

    return types.int64(_lanes, types.float32), emit


@intrinsic
def larger(typing: Context, left: _Lanes, right: _Lanes) -> _Definition:
    """The larger value in each lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        is_above = builder.fcmp_ordered(">", args[0], args[1])
        return builder.select(is_above, args[0], args[1])

    return _lanes(_lanes, _lanes), emit


@intrinsic
def signs_of(typing: Context, lanes: _Lanes) -> _Definition:
    """1, 0 or -1 in each lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        zeros = ir.Constant(_VECTOR, None)
        is_positive = builder.fcmp_ordered(">", args[0], zeros)
        is_negative = builder.fcmp_ordered("<", args[0], zeros)
        return builder.fsub(builder.uitofp(is_positive, _VECTOR), builder.uitofp(is_negative, _VECTOR))

    return _lanes(_lanes), emit


@intrinsic
def roots_of(typing: Context, lanes: _Lanes) -> _Definition:
    """The square root of each lane."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        shape = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, f"llvm.sqrt.v{LANES}f32"), args)

    return _lanes(_lanes), emit


def _folded(builder: ir.IRBuilder, lanes: ir.Value, join: Callable[[ir.Value, ir.Value], ir.Value]) -> ir.Value:
    """Join the lanes into one value, half with half. The order is fixed, so every processor rounds alike."""
    width = LANES // 2
    while width:
        partners = ir.Constant(ir.VectorType(_INT, LANES), [lane ^ width for lane in range(LANES)])
        lanes = join(lanes, builder.shuffle_vector(lanes, lanes, partners))
        width //= 2
    return builder.extract_element(lanes, _INT(0))


@intrinsic
def sum_of_lanes(typing: Context, lanes: _Lanes) -> _Definition:
    """The lanes, added up."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return _folded(builder, args[0], builder.fadd)

    return types.float32(_lanes), emit


@intrinsic
def largest_lane(typing: Context, lanes: _Lanes) -> _Definition:
    """The largest value among the lanes."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        def larger_of(left: ir.Value, right: ir.Value) -> ir.Value:
            return builder.select(builder.fcmp_ordered(">", left, right), left, right)

        return _folded(builder, args[0], larger_of)

    return types.float32(_lanes), emit


def _define_operator(operation: Callable[..., object], instruction: str) -> None:
    """Let kernels use a Python operator between lanes, as the LLVM instruction of that name."""

    @type_callable(operation)
    def typer(context: Context) -> Callable[[types.Type, types.Type], _Lanes | None]:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(operation, _Lanes, _Lanes)
    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values) -> ir.Value:
        return getattr(builder, instruction)(args[0], args[1])


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def lane_zeros(*shape: int) -> Any:
    """Float32 zeros of shape (*shape, LANES), laid out so that no set of lanes straddles two cache lines."""
    size = math.prod(shape) * LANES
    room = np.zeros(size + LANES, np.float32)
    bytes_to_boundary = -room.ctypes.data % (_FLOAT_BYTES * LANES)
    start = bytes_to_boundary // _FLOAT_BYTES
    return room[start : start + size].reshape(*shape, LANES)
