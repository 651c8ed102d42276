from __future__ import annotations

import base64
import functools
import inspect
import json
from collections.abc import AsyncIterable, Callable, Coroutine, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, get_origin, overload
from weakref import WeakSet

from ._call import Call, name_of, pythonic, signature_of, wrap
from ._child import Message
from ._failure import ToolFailure
from ._frameworks import is_control_flow
from ._types import Contract, refuse_unknown
from ._values import body_of, plain, shown, status_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Async = Coroutine[Any, Any, T]

# The methods under which frameworks' tool classes keep their work.
_SLOTS = ("_run", "_arun", "forward", "__call__")
_checked: WeakSet[Callable[..., Any]] = WeakSet()


class _Response(Protocol):
    def raise_for_status(self) -> object: ...


@overload
def checked(
    function: Callable[P, Async[Any]], /, *, schema: type[T], **contract: Unpack[Contract]
) -> Callable[P, Async[T]]: ...
@overload
def checked(function: Callable[P, Any], /, *, schema: type[T], **contract: Unpack[Contract]) -> Callable[P, T]: ...
@overload
def checked(function: Callable[P, Async[_Response]], /, **contract: Unpack[Contract]) -> Callable[P, Async[Any]]: ...
@overload
def checked(function: Callable[P, _Response], /, **contract: Unpack[Contract]) -> Callable[P, Any]: ...
@overload
def checked(function: F, /, **contract: Unpack[Contract]) -> F: ...
@overload
def checked(function: Callable[P, Any], /, *, schema: object, **contract: Unpack[Contract]) -> Callable[P, Any]: ...
@overload
def checked(*, schema: object, **contract: Unpack[Contract]) -> Callable[[Callable[P, Any]], Callable[P, Any]]: ...
@overload
def checked(**contract: Unpack[Contract]) -> Callable[[F], F]: ...
def checked(function: Any = None, /, *, schema: object = None, **contract: Unpack[Contract]) -> Any:
    """Makes a function give good data, or raise `ToolFailure`. A response is read, and its body is returned.

    `schema` is a Pydantic model, or any type that Pydantic can validate. Setting `retries` declares that the function
    is safe to repeat.
    """
    refuse_unknown("checked", contract, Contract)
    if function is None:
        return functools.partial(checked, schema=schema, **contract)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(checked(function.__func__, schema=schema, **contract))
    if inspect.isclass(function) or get_origin(function) is not None:
        raise TypeError("checked takes a function, and this is a type. Write @checked(schema=...).")
    if not callable(function):
        raise TypeError("checked takes a function. Put @checked under a framework's own decorator, next to `def`.")
    tool = _Tool(function, schema, contract)
    wrapper = wrap(function, tool.call)
    _checked.add(wrapper)
    return wrapper


class _Tool:
    def __init__(self, function: Callable[..., Any], schema: object, contract: Contract) -> None:
        self.function = function
        self.contract = contract
        self.is_checked = inspect.isroutine(function) and getattr(function, "__func__", function) in _checked
        self.adapter: Any = None if schema is None else _adapter_for(schema)
        self.parameters: list[str] = []
        # Some built-in functions have no signature.
        with suppress(ValueError):
            self.parameters = list(signature_of(function).parameters)

    async def call(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def find(reference: Message) -> Any:
            if "held" in reference:
                return call.held[reference["held"]]
            return json.loads(reference["json"]) if "json" in reference else reference["value"]

        async def run() -> Message:
            try:
                return await _describe(call, await call.result_of(self.function(*args, **kwargs)))
            except ToolFailure as failure:
                facts = {**failure._details, "kind": failure.kind, "attempts": failure.attempts}
                named = {"tool": failure.tool} if failure.tool else {}
                return {"held": call.hold(failure.cause), "failure": plain({**facts, **named})}
            except Exception as error:
                if is_control_flow(error):
                    call.escape(error)
                raise

        async def schema(reference: Message) -> Message:
            from pydantic import ValidationError

            try:
                if "json" in reference:
                    return {"held": call.hold(self.adapter.validate_json(reference["json"]))}
                return {"held": call.hold(self.adapter.validate_python(find(reference)))}
            except ValidationError as error:
                issues = [{"path": each["loc"], "message": each["msg"]} for each in error.errors()]
                return {"held": call.hold(error), "issues": plain(issues)}

        async def accept(reference: Message) -> bool:
            return bool(await call.result_of(self.contract["accept"](find(reference))))

        async def since(reference: Message) -> object:
            time = plain(self.contract["max_age"]["since"](find(reference)))
            return time * 1000 if isinstance(time, int | float) else time

        async def on_finding(finding: Message) -> None:
            try:
                await call.result_of(self.contract["on_finding"](pythonic(finding)))
            except Exception as error:
                call.escape(error)

        call.functions.update(run=run, schema=schema, accept=accept, since=since, onFinding=on_finding)
        arguments = {**dict(zip(self.parameters, args, strict=False)), **kwargs}
        name = name_of(self.function)
        if name in _SLOTS and (owner := arguments.get("self", getattr(self.function, "__self__", None))) is not None:
            name = str(getattr(owner, "name", type(owner).__name__))
        given = {
            "name": name,
            # The rule tells a tool's job from these. Reading an argument of another type could use it up.
            "input": plain({key: each for key, each in arguments.items() if isinstance(each, str | int | list | dict)}),
            "isChecked": self.is_checked,
            "contract": {**call.options(self.contract), **({"schema": True} if self.adapter else {})},
        }
        outcome = await call.run("checked", given)
        if "data" in outcome:
            return find(outcome["data"])
        facts, cause = outcome["failure"], find(outcome["cause"])
        tool, attempts = facts.get("tool"), facts["attempts"]
        failure = ToolFailure(facts["kind"], outcome["message"], tool=tool, attempts=attempts, cause=cause)
        failure._details = facts
        raise failure from (cause if isinstance(cause, BaseException) else None)


def _adapter_for(schema: Any) -> Any:
    from pydantic import TypeAdapter

    if isinstance(schema, dict):
        raise TypeError("checked: schema must be a Pydantic model or a type, such as list[Sale], and no JSON Schema.")
    return schema if isinstance(schema, TypeAdapter) else TypeAdapter(schema)


async def _describe(call: Call, value: Any) -> Message:
    # Some handlers return what they caught.
    if isinstance(value, Exception):
        raise value
    if (status := status_of(value)) is not None:
        body = await call.result_of(body_of(value))
        headers = {name.lower(): text for name, text in value.headers.items()}
        response = {"status": status, "headers": headers, "body": base64.b64encode(body).decode()}
        return {"held": call.hold(body), "response": response}
    held = call.hold(value)
    if isinstance(value, Iterator | AsyncIterable):
        return {"held": held, "isStream": True}
    if isinstance(value, bytes | bytearray | memoryview):
        return {"held": held, "opaque": len(value)}

    def other(part: object) -> object:
        fields = {key: each for key, each in getattr(part, "__dict__", {}).items() if not key.startswith("_")}
        # Only the result's own fields are read, since those of its parts may lead through the whole program.
        return plain(fields) if part is value and fields else shown(part)

    return {"held": held, "value": plain(value, other)}
