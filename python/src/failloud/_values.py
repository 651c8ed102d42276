"""Python's values as JSON. Other libraries' types are known by their shape, so that none is imported."""

import dataclasses
import math
from collections import deque
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

_SAFE_INTEGER = 2**53
_ROWS_SHOWN = 100


def class_names(value: object) -> set[str]:
    return {kind.__name__ for kind in type(value).__mro__}


def shown(value: Any) -> Any:
    """As much as can be seen of a value that JSON has no form for."""
    with suppress(Exception):
        if isinstance(value, float):
            return None
        if isinstance(value, bytes | bytearray):
            return value.decode(errors="replace")
        if "DataFrame" in class_names(value):
            head = value.head(_ROWS_SHOWN)
            return plain(head.to_dicts() if hasattr(head, "to_dicts") else head.to_dict("records"))
        return str(value)
    return type(value).__name__


def plain(value: object, other: Callable[[Any], Any] = shown) -> Any:
    """The value in JSON's types. `other` gives the form of a part that has none, or that holds itself."""
    enclosing: set[int] = set()

    def walk(part: Any) -> Any:
        if part is None or type(part) in (str, bool):
            return part
        if type(part) is int:
            return part if abs(part) < _SAFE_INTEGER else str(part)
        if type(part) is float:
            return part if math.isfinite(part) else other(part)
        if id(part) in enclosing:
            return other(...)
        enclosing.add(id(part))
        result = walk_inside(part)
        enclosing.remove(id(part))
        return result

    def walk_inside(part: Any) -> Any:
        if isinstance(part, dict | Mapping):
            return {key if type(key) is str else str(walk(key)): walk(each) for key, each in part.items()}
        if isinstance(part, tuple) and hasattr(part, "_asdict"):
            return walk(part._asdict())
        if isinstance(part, list | tuple | deque):
            return [walk(each) for each in part]
        if isinstance(part, Set):
            # A set's order differs from one process to the next.
            return sorted(map(walk, part), key=repr)
        simpler = _simpler(part)
        return other(part) if simpler is part else walk(simpler)

    return walk(value)


def _simpler(value: Any) -> Any:
    kind = type(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str | Decimal | UUID | PurePath | timedelta):
        # The `str` of a subclass may be of that subclass again.
        return str.__str__(str(value))
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if hasattr(kind, "model_dump"):
        return value.model_dump(by_alias=True)
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.tolist() if hasattr(kind, "tolist") else value


def status_of(value: object) -> int | None:
    """The status of a response of requests, httpx, aiohttp, urllib or the like, and None for any other value."""
    if not any(hasattr(type(value), name) for name in ("read", "iter_content")) or not hasattr(value, "headers"):
        return None
    status = getattr(value, "status_code", None) or getattr(value, "status", None)
    return status if isinstance(status, int) else None


def body_of(response: Any) -> Any:
    """Its bytes, or an awaitable of them."""
    # aiohttp refuses to give a body again once the response is released.
    for name in ("content", "data", "_body"):
        # httpx raises for a body that is still to be read.
        with suppress(AttributeError, RuntimeError):
            if isinstance(body := getattr(response, name), bytes):
                return body
    stream = getattr(response, "stream", None)
    return response.aread() if hasattr(stream, "__aiter__") and not hasattr(stream, "__iter__") else response.read()
