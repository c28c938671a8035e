"""Values as JSON. Decoding builds plain data only, so a student's object never meets the judge."""

import binascii
import dataclasses
import functools
import json
import math
import sys
from collections.abc import Collection, Iterable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np

from autograder.runtime import carried
from autograder.runtime.records import name_fields, record_builder, record_types

MAX_DEPTH = 32
_TOO_DEEP = f"the value is nested more than {MAX_DEPTH} deep"
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}
_PLAIN = frozenset((type(None), bool, float, str))
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class CodecError(ValueError):
    """The value is nested too deeply, or the text is not an encoded value."""


@dataclass(frozen=True)
class Opaque:
    """Stands for a returned object that is not data, such as a function."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind} object>"


def dumps(value: Any, records: bool = False) -> str:
    """Encode a value. With `records`, dataclasses keep their type, and a course's own their code."""
    return _ENCODER.encode(_encode(value, records, 0))


def loads(text: str | bytes, records: bool = False) -> Any:
    """Decode a value. With `records` it may run code, so leave that off for what a student wrote."""
    try:
        return _decode(json.loads(text), records, 0)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise CodecError(f"not an encoded value: {error}") from None


def as_data(value: Any) -> Any:
    """Return a fresh copy of the value, as the judge would see it."""
    return _decode(_encode(value, False, 0), False, 0)


def _encode(value: Any, records: bool, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise CodecError(_TOO_DEEP)
    if type(value) is np.ndarray and value.dtype.kind in _DTYPES:
        dtype = _DTYPES[value.dtype.kind]
        data = binascii.b2a_base64(value.astype(dtype, copy=False).tobytes(), newline=False)
        return {"array": [dtype, value.shape, data.decode()]}
    if type(value) in _PLAIN or type(value) is int and abs(value) < 2**63:
        return value
    # The usual kinds come first, since a test against an abstract class is slow.
    if isinstance(value, tuple):
        return {"tuple": _encode_each(value, records, depth)}
    if isinstance(value, list):
        return _encode_each(value, records, depth)
    if type(value) is np.float64 or type(value) is np.int64:
        return value.item()
    if type(value) is dict:
        return {"dict": [_encode_each(side, records, depth) for side in (value, value.values())]}
    if records and (kind := record_types().get(type(value).__name__)) is type(value):
        return {"record": [kind.__name__, _fields(value, depth)]}
    each = functools.partial(_encode_each, records=records, depth=depth)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**63 else _huge(int(value))
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, range | KeysView | ValuesView):
        return each(value)
    if isinstance(value, set | frozenset):
        return {"set": sorted(each(value), key=repr)}
    if isinstance(value, Mapping):
        return _encode(dict(value), records, depth)
    if records and carried.is_carried(value):
        parcel = parcel_of(value)
        fields = None if isinstance(value, FunctionType) else _fields(value, depth)
        return {"carried": [parcel.name, parcel.source, fields]}
    if is_tensor(value):
        return _encode(value.numpy(force=True), records, depth + 1)
    if isinstance(value, complex) or hasattr(type(value), "__array__"):
        array = np.asarray(value)
        return _encode(array if array.dtype.kind in _DTYPES else array.tolist(), records, depth + 1)
    return {"opaque": value.kind if type(value) is Opaque else type(value).__name__}


def _encode_each(items: Collection[Any], records: bool, depth: int) -> list[Any]:
    if depth == MAX_DEPTH and len(items):
        raise CodecError(_TOO_DEEP)
    return [
        x
        if type(x) in _PLAIN or type(x) is int and abs(x) < 2**63
        else _encode(x, records, depth + 1)
        for x in items
    ]


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _fields(record: Any, depth: int) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(record) if field.init]
    return {name: _encode(getattr(record, name), True, depth + 1) for name in names}


def parcel_of(value: Any) -> carried.Parcel:
    """Return the code that travels with a course's own function, or instance of a dataclass."""
    definition: Any = value if isinstance(value, FunctionType) else type(value)
    return carried.pack(definition, _constant)


def _constant(value: Any) -> str:
    if any(isinstance(part, Opaque) or carried.is_carried(part) for part in parts_of(value)):
        raise carried.CannotCarry(f"it uses {value!r}, which is not plain data. Make it a field")
    return dumps(value, records=True)


def parts_of(value: Any) -> Iterator[Any]:
    """Yield the value and all that it holds, with an `Opaque` for whatever cannot travel."""
    inner: Iterable[Any] = ()
    if isinstance(value, Mapping):
        inner = value.values()
    elif isinstance(value, list | tuple | set | frozenset):
        inner = value
    elif carried.is_carried(value) or record_types().get(type(value).__name__) is type(value):
        if dataclasses.is_dataclass(value):
            inner = [getattr(value, f.name) for f in dataclasses.fields(value) if f.init]
    elif not isinstance(value, np.ndarray):
        value = as_data(value)
    yield value
    for item in inner:
        yield from parts_of(item)


def _huge(number: int) -> float:
    return float(number) if number.bit_length() < 1000 else (np.inf if number > 0 else -np.inf)


def _decode(data: Any, records: bool, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise CodecError(_TOO_DEEP)
    if type(data) is list:
        if depth == MAX_DEPTH and data:
            raise CodecError(_TOO_DEEP)
        return [
            x
            if type(x) in _PLAIN or type(x) is int and abs(x) < 2**63
            else _decode(x, records, depth + 1)
            for x in data
        ]
    if type(data) is not dict:
        return _huge(data) if type(data) is int and abs(data) >= 2**63 else data
    ((tag, body),) = data.items()
    if tag == "array":
        dtype, shape, text = body
        if dtype not in _DTYPES.values():
            raise CodecError("unknown array type")
        array = np.frombuffer(bytearray(binascii.a2b_base64(text)), dtype).reshape(shape)
        # An empty array may claim axes of any length, which would be costly to walk.
        if array.size == 0 and math.prod(filter(None, array.shape)) > 10_000:
            raise CodecError("an empty array with a huge axis")
        return array != 0 if dtype == "|b1" else array
    if tag == "tuple":
        return tuple(_decode(list(body), records, depth))
    if tag == "opaque":
        return Opaque(str(body)[:80])
    if tag == "dict":
        keys, values = [_decode(list(side), records, depth) for side in body]
        return dict(zip(map(_hashable, keys), values, strict=True))
    if tag == "record" and records:
        name, fields = body
        if type(fields) is list:
            fields = name_fields(name, fields)
        return _build(record_builder(name), fields, depth)
    if tag == "carried" and records:
        name, source, fields = body
        definition = carried.unpack(carried.Parcel(name, source))
        return definition if fields is None else _build(definition, fields, depth)
    if tag == "set":
        return set(map(_hashable, _decode(list(body), records, depth)))
    raise CodecError("unknown kind of value")


def _build(kind: type, fields: dict[str, Any], depth: int) -> Any:
    return kind(**{name: _decode(value, True, depth + 1) for name, value in fields.items()})


def _hashable(item: Any) -> Any:
    if type(item) is str or type(item) is int:
        return item
    if isinstance(item, tuple):
        return item if {*map(type, item)} <= {int, str} else tuple(map(_hashable, item))
    return frozenset(item) if isinstance(item, set) else item
