from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Callable, Coroutine, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypedDict, overload

from ._call import Call, pythonic, signature_of, wrap
from ._child import Message
from ._frameworks import is_context
from ._types import Receipt, refuse_unknown
from ._values import plain, status_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "package.json")
# What an f-string makes of a missing or wrong field.
_MISTAKEN_KEY = re.compile(r"\bNone\b| at 0x[\da-fA-F]+>")
_enclosing: ContextVar[int | None] = ContextVar("failloud.once", default=None)


class _Required(TypedDict):
    name: str
    key: Callable[..., object]


class Options(_Required, total=False):
    reconcile: Callable[..., object]
    is_refusal: Callable[[Exception], object]
    wait_seconds: float | None
    ledger: str | os.PathLike[str] | None


class _Decorator(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, effect: Callable[..., Coroutine[Any, Any, Any]], /
    ) -> Callable[..., Coroutine[Any, Any, Receipt]]: ...
    @overload
    def __call__(self, effect: Callable[..., object], /) -> Callable[..., Receipt]: ...


@overload
def once(  # type: ignore[overload-overlap]
    effect: Callable[..., Coroutine[Any, Any, Any]], /, **options: Unpack[Options]
) -> Callable[..., Coroutine[Any, Any, Receipt]]: ...
@overload
def once(effect: Callable[..., object], /, **options: Unpack[Options]) -> Callable[..., Receipt]: ...
@overload
def once(**options: Unpack[Options]) -> _Decorator: ...
def once(effect: Any = None, /, **options: Unpack[Options]) -> Any:
    """Makes an effect happen at most once for each key, across processes and crashes.

    `key` and `reconcile` take the effect's own arguments. Read the receipt's status, since `unknown` does not raise.
    """
    refuse_unknown("once", options, Options)
    if "name" not in options or not callable(options.get("key")):
        raise TypeError('once needs a name and a key, such as name="refund", key=lambda order: order.id.')
    place = {"cwd": os.getcwd(), "project": str(_project_of(sys._getframe(1).f_globals.get("__file__")))}

    def decorate(effect: Any) -> Any:
        if isinstance(effect, staticmethod | classmethod):
            return type(effect)(decorate(effect.__func__))
        if not callable(effect) or inspect.isgeneratorfunction(effect) or inspect.isasyncgenfunction(effect):
            raise TypeError("once takes a function that is no generator. Put @once under a framework's own decorator.")
        guarded = _Effect(effect, options, place)
        wrapper = wrap(effect, guarded.call)
        # Frameworks make a tool's schemas from these, and a model must not be asked for the key.
        wrapper.__signature__ = guarded.signature
        parameters = guarded.signature.parameters.values()
        hints = {each.name: each.annotation for each in parameters if each.annotation is not each.empty}
        wrapper.__annotations__ = {**hints, "return": dict}
        return wrapper

    return decorate if effect is None else decorate(effect)


class _Effect:
    def __init__(self, effect: Callable[..., Any], options: Options, place: Message) -> None:
        self.effect = effect
        self.options = options
        self.place = place
        own = signature_of(effect)
        visible = [each for name, each in own.parameters.items() if name != "idempotency_key"]
        self.signature = own.replace(parameters=visible, return_annotation=dict)

    async def call(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        result = None

        def with_response(error: Exception) -> Exception:
            if status_of(result) is not None:
                vars(error)["response"] = result
            return error

        async def invoke(function: Callable[..., object], context: Message) -> Any:
            token = _enclosing.set(call.id)
            try:
                return await call.result_of(_call_with(function, bound, pythonic(context)))
            finally:
                _enclosing.reset(token)

        async def run(context: Message) -> Message:
            nonlocal result
            result = await invoke(self.effect, context)
            return _storable(result)

        async def reconcile(context: Message) -> Message:
            answer = await invoke(self.options["reconcile"], context)
            answer = answer if isinstance(answer, Mapping) else {}
            return {"status": plain(answer.get("status")), "result": _storable(answer.get("result"))}

        async def is_refusal(message: str, held: int | None) -> bool:
            error = with_response(RuntimeError(message)) if held is None else call.held[held]
            test = self.options.get("is_refusal")
            return test is not None and bool(await call.result_of(test(error)))

        call.functions.update(run=run, reconcile=reconcile, isRefusal=is_refusal)
        given = {
            "options": call.options({name: self.options.get(name) for name in ("name", "wait_seconds", "ledger")}),
            "key": self._key_of(bound),
            "input": self._input_of(bound),
            "canReconcile": self.options.get("reconcile") is not None,
            "pid": os.getpid(),
            "within": _enclosing.get(),
        }
        try:
            receipt = await call.run("once", {**given, **self.place})
        except RuntimeError as error:
            with_response(error)
            raise
        if receipt["status"] == "unknown":
            return receipt
        return {**receipt, "result": result if receipt["status"] == "applied" else receipt.get("result")}

    def _key_of(self, bound: inspect.BoundArguments) -> object:
        key = plain(self.options["key"](*bound.args, **bound.kwargs), lambda _: None)
        if isinstance(key, str) and _MISTAKEN_KEY.search(key):
            raise ValueError(f'once: the key of {self.options["name"]} holds "None" or an address. Nothing was done.')
        return key

    def _input_of(self, bound: inspect.BoundArguments) -> object:
        def other(part: object) -> str:
            if isinstance(part, bytes | bytearray):
                return part.hex()
            raise ValueError(
                f"once: the input of {self.options['name']} holds a {type(part).__name__}, which cannot be written as "
                "JSON. Pass plain data. Nothing was done."
            )

        data = {
            key: each for key, each in bound.arguments.items() if key not in ("self", "cls") and not is_context(each)
        }
        # A single argument is the input, as it is in TypeScript.
        return plain(next(iter(data.values())) if len(data) == 1 else data, other)


def _call_with(function: Callable[..., object], bound: inspect.BoundArguments, context: Message) -> object:
    """Adds those parts of the context that the function has a parameter for, wherever among the others that is."""
    parameters = signature_of(function).parameters
    args, kwargs = list(bound.args), bound.kwargs
    for index, (name, parameter) in enumerate(parameters.items()):
        if name in context and name not in bound.arguments:
            if parameter.kind is parameter.KEYWORD_ONLY:
                kwargs[name] = context[name]
            else:
                args.insert(index, context[name])
    return function(*args, **kwargs)


def _storable(result: object) -> Message:
    def refuse(_: object) -> NoReturn:
        raise TypeError

    # The effect has happened, so nothing that is wrong with its result may raise.
    try:
        status = status_of(result)
        return {"value": plain(result, refuse)} if status is None else {"status": status}
    except Exception:
        return {}


def _project_of(file: str | None) -> Path:
    """It goes by the file that calls `once`, since the main script may be that of uvicorn, celery or pytest."""
    start = Path(file).resolve().parent if file and os.path.isfile(file) else Path.cwd()
    for folder in (start, *start.parents):
        if any(os.path.exists(folder / name) for name in _MANIFESTS):
            return folder
    while (start / "__init__.py").exists() and (start.parent / "__init__.py").exists() and start != start.parent:
        start = start.parent
    return start
