"""Whether a record, and all within it, has the types that it declares."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.expressions import Expression

_Check = Callable[[Any], bool]


def has_type(part: object, declared: Any) -> bool:
    return _check_for(declared)(part)


@cache
def _check_for(declared: Any) -> _Check:
    """Made once for each type, since reading an annotation takes far longer than testing a value against it."""
    origin, inner = get_origin(declared), get_args(declared)
    if declared == Array:
        return lambda part: isinstance(part, np.ndarray) and part.ndim > 0
    if declared is float:
        return lambda part: type(part) in (int, float) and math.isfinite(part)
    if origin is Literal:
        return lambda part: part in inner
    if origin in (Union, UnionType):
        return _union_check(inner)
    if origin is tuple:
        return _tuple_check(inner)
    if origin is Mapping:
        return _mapping_check(*inner)
    if dataclasses.is_dataclass(declared) and declared not in get_args(
        Expression
    ):  # those are checked as they are read
        return _record_check(declared)
    return lambda part: type(part) is declared


def _union_check(choices: tuple[Any, ...]) -> _Check:
    checks, is_optional = [_check_for(choice) for choice in choices], type(None) in choices
    return lambda part: is_optional if part is None else any(check(part) for check in checks)


def _tuple_check(items: tuple[Any, ...]) -> _Check:
    if items[-1] is ...:
        check_item = _check_for(items[0])
        return lambda part: isinstance(part, tuple) and all(map(check_item, part))
    return lambda part: isinstance(part, tuple) and len(part) == len(items) and all(map(has_type, part, items))


def _mapping_check(key: Any, value: Any) -> _Check:
    check_key, check_value = _check_for(key), _check_for(value)

    def check(part: Any) -> bool:
        return isinstance(part, Mapping) and all(map(check_key, part)) and all(map(check_value, part.values()))

    return check


def _record_check(record: Any) -> _Check:
    hints = get_type_hints(record)
    fields = [(field.name, field.default, _check_for(hints[field.name])) for field in dataclasses.fields(record)]

    def check(part: Any) -> bool:
        if type(part) is not record:
            return False
        for name, default, check_field in fields:
            value = getattr(part, name)
            if value is not default and not check_field(value):
                return False
        return True

    return check
