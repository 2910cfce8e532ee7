"""Lends a chain's arrays to compiled code by their addresses, as a C program would.

numba passes a named tuple by copying seven or more numbers for each array in it, and spends some forty
instructions on each index. With a chain's hundred arrays, that was most of its time to compile. Here a tuple
is one address, and an array is an address and a shape. The kernels read the same either way, except that an
index is never negative. This follows numba's guide to its low-level extension API.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)


class Loan:
    """A contiguous array, or a tuple of arrays, numbers and further tuples, written as a row of words."""

    def __init__(self, value: np.ndarray | tuple[Any, ...]) -> None:
        words: list[int] = []
        self.type = _written(value, words)
        # Holding both keeps every address valid for as long as the loan lasts.
        self.value, self.words = value, np.array(words, np.int64)
        self.address = self.words.ctypes.data


def lent(*values: Any) -> list[Any]:
    """Each array or tuple as a loan, and anything else as it is."""
    return [Loan(each) if isinstance(each, np.ndarray | tuple) else each for each in values]


def _written(value: Any, words: list[int]) -> types.Type:
    """Append a value's words, and give its type."""
    if isinstance(value, np.ndarray):
        if not (value.flags.c_contiguous and value.flags.aligned):
            raise ValueError("Only a contiguous array can be lent to a kernel.")
        words += [value.ctypes.data, *value.shape]
        return LentArray(typeof(value).dtype, value.ndim)
    if isinstance(value, tuple):
        first, fields = len(words), {}
        for name, each in zip(getattr(value, "_fields", range(len(value))), value, strict=True):
            fields[name] = (len(words) - first, _written(each, words))
        return LentTuple(fields)
    words.append(_word(value))
    return typeof(value)


def _word(number: float) -> int:
    word = np.zeros(1, np.int64)
    word.view(np.asarray(number).dtype)[0] = number
    return int(word[0])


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


class LentTuple(types.Type):
    def __init__(self, fields: dict[str | int, tuple[int, types.Type]]) -> None:
        self.fields = fields
        """For each name or position, its first word and its type."""
        super().__init__("(" + ",".join(f"{name}:{kind}" for name, (_, kind) in fields.items()) + ")")

    def indexed(self, index: types.Type) -> types.Type | None:
        """Only a plain tuple of several like things takes an index."""
        kinds = {kind for _, kind in self.fields.values()}
        return (
            kinds.pop() if isinstance(index, types.Integer) and len(kinds) == 1 and 1 in self.fields else None
        )


@register_model(LentArray)
class _ArrayModel(models.StructModel):
    def __init__(self, manager: Any, array: LentArray) -> None:
        shape = types.UniTuple(types.int64, array.ndim)
        super().__init__(manager, array, [("data", types.CPointer(array.dtype)), ("shape", shape)])


register_model(LentTuple)(models.OpaqueModel)
typeof_impl.register(Loan)(lambda loan, _: loan.type)


@unbox(LentArray)
@unbox(LentTuple)
def _unbox(kind: types.Type, loan: Any, c: Any) -> NativeValue:
    number = c.pyapi.object_getattr_string(loan, "address")
    address = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(_read(c.context, c.builder, kind, address, cgutils.intp_t(0)))


def _read(context: Any, builder: Any, kind: types.Type, address: Any, word: Any) -> Any:
    """The value that starts so many words after an address."""
    place = builder.gep(builder.bitcast(address, cgutils.intp_t.as_pointer()), [word], inbounds=True)
    if isinstance(kind, LentTuple):
        return builder.bitcast(place, cgutils.voidptr_t)

    def load(kind: types.Type, step: int) -> Any:
        at = builder.gep(place, [cgutils.intp_t(step)], inbounds=True)
        value = builder.load(builder.bitcast(at, context.get_data_type(kind).as_pointer()))
        # Nothing writes to the words, so a loop need read them only once, and can be vectorised.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return builder.trunc(value, cgutils.bool_t) if kind == types.boolean else value

    if not isinstance(kind, LentArray):
        return load(kind, 0)
    shape = [load(types.int64, 1 + axis) for axis in range(kind.ndim)]
    return _array(builder, load(types.CPointer(kind.dtype), 0), shape)


def _array(builder: Any, data: Any, shape: list[Any]) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, cgutils.pack_array(builder, shape)])


def _parts(builder: Any, array: Any) -> tuple[Any, list[Any]]:
    return builder.extract_value(array, 0), cgutils.unpack_tuple(builder, builder.extract_value(array, 1))


@infer_getattr
class _Fields(AttributeTemplate):
    key = LentTuple

    def generic_resolve(self, kind: LentTuple, name: str) -> types.Type | None:
        return kind.fields[name][1] if name in kind.fields else None


@infer_getattr
class _Shape(AttributeTemplate):
    key = LentArray

    def generic_resolve(self, kind: LentArray, name: str) -> types.Type | None:
        return types.UniTuple(types.int64, kind.ndim) if name == "shape" else None


@lower_getattr_generic(LentTuple)
def _field(context: Any, builder: Any, kind: LentTuple, address: Any, name: str) -> Any:
    word, field = kind.fields[name]
    return _read(context, builder, field, address, cgutils.intp_t(word))


@lower_getattr_generic(LentArray)
def _shape(context: Any, builder: Any, kind: LentArray, array: Any, name: str) -> Any:
    return builder.extract_value(array, 1)


@type_callable(len)
def _type_of_len(context: Any) -> Callable[..., Any]:
    return lambda kind: types.int64 if isinstance(kind, LentArray) else None


@type_callable(operator.getitem)
def _type_of_getitem(context: Any) -> Callable[..., Any]:
    return lambda kind, index: kind.indexed(index) if isinstance(kind, LentArray | LentTuple) else None


@type_callable(operator.setitem)
def _type_of_setitem(context: Any) -> Callable[..., Any]:
    return lambda kind, index, value: (
        types.none if isinstance(kind, LentArray) and kind.indexed(index) == kind.dtype else None
    )


@lower_builtin(len, LentArray)
def _len(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    return builder.extract_value(values[0], [1, 0])


@lower_builtin(operator.getitem, LentTuple, types.Integer)
def _member(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    size, kind = signature.args[0].fields[1]
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return _read(context, builder, kind, values[0], builder.mul(index, index.type(size)))


@lower_builtin(operator.getitem, LentArray, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    place, shape = _located(context, builder, signature.args[1], *values)
    return (
        _array(builder, place, shape)
        if shape
        else context.unpack_value(builder, signature.return_type, place)
    )


@lower_builtin(operator.setitem, LentArray, types.Any, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    kind, index, given = signature.args
    place, _ = _located(context, builder, index, *values[:2])
    context.pack_value(builder, kind.dtype, context.cast(builder, values[2], given, kind.dtype), place)
    return context.get_dummy_value()


def _located(context: Any, builder: Any, kind: types.Type, array: Any, index: Any) -> tuple[Any, list[Any]]:
    """The address and the shape of array[index]."""
    data, shape = _parts(builder, array)
    if isinstance(kind, types.SliceType):
        start, stop = cgutils.unpack_tuple(builder, index, 2)
        stop = builder.select(builder.icmp_signed("<", stop, shape[0]), stop, shape[0])
        indices, left = [start], [builder.sub(stop, start), *shape[1:]]
    else:
        several = isinstance(kind, types.BaseTuple)
        given = (
            zip(cgutils.unpack_tuple(builder, index, len(kind)), kind, strict=True)
            if several
            else [(index, kind)]
        )
        indices = [context.cast(builder, *each, types.int64) for each in given]
        left = shape[len(indices) :]
    offset = indices[0]
    for axis in range(1, len(shape)):
        offset = builder.mul(offset, shape[axis])
        offset = builder.add(offset, indices[axis]) if axis < len(indices) else offset
    return builder.gep(data, [offset], inbounds=True), left
