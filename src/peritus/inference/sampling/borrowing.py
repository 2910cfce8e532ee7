"""Lends a chain's arrays to compiled code by their addresses, as a C program would.

numba counts references to each array that it passes, and spends some forty instructions on each index. With
a chain's hundred arrays, that is much of its time to compile. Here an array is an address and a shape. The
kernels read the same either way, except that an index is never negative. It uses `numba.extending` alone,
in the way of the example "An interval type" in numba's manual.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numba.extending import (
    NativeValue,
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)


class Loan:
    """A contiguous array, as its address followed by its shape."""

    def __init__(self, array: np.ndarray) -> None:
        if not (array.flags.c_contiguous and array.flags.aligned):
            raise ValueError("Only a contiguous array can be lent to a kernel.")
        self.type = LentArray(typeof(array).dtype, array.ndim)
        # Holding both keeps every address valid for as long as the loan lasts.
        self.array, self.words = array, np.array([array.ctypes.data, *array.shape], np.int64)
        self.address = self.words.ctypes.data


def lent(*values: Any) -> list[Any]:
    """The values with each array as a loan, those in tuples too."""
    return [_lent(each) for each in values]


def _lent(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(lent(*value))
    return Loan(value) if isinstance(value, np.ndarray) else value


class LentArray(types.Type):
    def __init__(self, dtype: types.Type, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"{dtype}_{ndim}d")

    def indexed(self, index: types.Type) -> types.Type | None:
        """What an index gives: a number, or the array under some leading indices or a slice of the first."""
        if isinstance(index, types.SliceType):
            return None if index.has_step else self
        indices = list(index) if isinstance(index, types.BaseTuple) else [index]
        left = self.ndim - len(indices)
        if left < 0 or not all(isinstance(each, types.Integer) for each in indices):
            return None
        return LentArray(self.dtype, left) if left else self.dtype


@register_model(LentArray)
class _ArrayModel(models.StructModel):
    def __init__(self, manager: Any, array: LentArray) -> None:
        shape = types.UniTuple(types.int64, array.ndim)
        super().__init__(manager, array, [("data", types.CPointer(array.dtype)), ("shape", shape)])


make_attribute_wrapper(LentArray, "shape", "shape")
typeof_impl.register(Loan)(lambda loan, _: loan.type)


@unbox(LentArray)
def _unbox(kind: LentArray, loan: Any, c: Any) -> NativeValue:
    number = c.pyapi.object_getattr_string(loan, "address")
    address = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(
        c.builder.load(c.builder.bitcast(address, c.context.get_value_type(kind).as_pointer()))
    )


@type_callable(len)
def _type_of_len(context: Any) -> Callable[..., Any]:
    return lambda kind: types.int64 if isinstance(kind, LentArray) else None


@type_callable(operator.getitem)
def _type_of_getitem(context: Any) -> Callable[..., Any]:
    return lambda kind, index: kind.indexed(index) if isinstance(kind, LentArray) else None


@type_callable(operator.setitem)
def _type_of_setitem(context: Any) -> Callable[..., Any]:
    return lambda kind, index, value: (
        types.none if isinstance(kind, LentArray) and kind.indexed(index) == kind.dtype else None
    )


@lower_builtin(len, LentArray)
def _len(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    return builder.extract_value(values[0], [1, 0])


@lower_builtin(operator.getitem, LentArray, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    place, shape = _located(context, builder, *signature.args, *values)
    if not shape:
        return context.unpack_value(builder, signature.return_type, place)
    array = builder.insert_value(context.get_constant_undef(signature.return_type), place, 0)
    for axis, length in enumerate(shape):
        array = builder.insert_value(array, length, [1, axis])
    return array


@lower_builtin(operator.setitem, LentArray, types.Any, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    kind, index, given = signature.args
    place, _ = _located(context, builder, kind, index, *values[:2])
    context.pack_value(builder, kind.dtype, context.cast(builder, values[2], given, kind.dtype), place)
    return context.get_dummy_value()


def _located(
    context: Any, builder: Any, kind: LentArray, index_kind: types.Type, array: Any, index: Any
) -> tuple[Any, list[Any]]:
    """The address and the shape of array[index]."""
    shape = [builder.extract_value(array, [1, axis]) for axis in range(kind.ndim)]
    if isinstance(index_kind, types.SliceType):
        start, stop = (builder.extract_value(index, end) for end in range(2))
        stop = builder.select(builder.icmp_signed("<", stop, shape[0]), stop, shape[0])
        indices, left = [start], [builder.sub(stop, start), *shape[1:]]
    else:
        given = [(index, index_kind)]
        if isinstance(index_kind, types.BaseTuple):
            given = [(builder.extract_value(index, axis), each) for axis, each in enumerate(index_kind)]
        indices = [context.cast(builder, *each, types.int64) for each in given]
        left = shape[len(indices) :]
    offset = indices[0]
    for axis in range(1, len(shape)):
        offset = builder.mul(offset, shape[axis])
        offset = builder.add(offset, indices[axis]) if axis < len(indices) else offset
    return builder.gep(builder.extract_value(array, 0), [offset], inbounds=True), left
