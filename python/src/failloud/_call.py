"""One call of the TypeScript library, which asks for the caller's functions to be run as it needs them."""

import asyncio
import functools
import inspect
import itertools
import re
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent import futures
from typing import Any, NoReturn, TypeVar

from ._child import Child, Message, living_child
from ._errors import describe
from ._patterns import for_javascript
from ._values import plain

T = TypeVar("T")

TICK_SECONDS = 1.0
# Ticks are counted, since the clock also runs while both processes are suspended.
SILENT_TICKS = 30

_ids = itertools.count()


class NeedsAsync(TypeError):
    """A sync call met an async function."""


class Call:
    """It is written once, as coroutines. Those of a sync call block where the others would suspend."""

    def __init__(self, *, is_async: bool) -> None:
        self.id = next(_ids)
        self.is_async = is_async
        self.functions: dict[str, Callable[..., Awaitable[Any]]] = {}
        # What the child knows only by its place here.
        self.held: list[Any] = []
        self._escaping: Exception | None = None

    def hold(self, value: object) -> int:
        self.held.append(value)
        return len(self.held) - 1

    def escape(self, error: Exception) -> NoReturn:
        """Ends the call with this error, and does not have it judged."""
        self._escaping = error
        raise error

    async def result_of(self, value: object) -> Any:
        """What a function of the user's gave, awaited if need be."""
        if not inspect.isawaitable(value):
            return value
        if self.is_async:
            return await value
        if inspect.iscoroutine(value):
            value.close()
        fix = "Wrap a function that is written with `async def`, or use guard_output_async."
        self.escape(NeedsAsync(f"failloud: a function gave an awaitable, and this call is not async. {fix}"))

    def options(self, value: object, key: str = "") -> Any:
        """In the names and forms that the library takes."""
        if isinstance(value, str) and key in ("must_match", "must_not_match"):
            value = re.compile(value)
        if isinstance(value, re.Pattern):
            return for_javascript(value)
        if isinstance(value, Mapping):
            if key in ("tools", "rules"):
                return {name: self.options(each) for name, each in value.items()}
            return {_camel(name): self.options(each, name) for name, each in value.items() if each is not None}
        if isinstance(value, list | tuple | set | frozenset | range):
            return [self.options(each) for each in value]
        if callable(value):
            return self._offer(value)
        return plain(value)

    def _offer(self, function: Callable[..., object]) -> Message:
        async def run(*args: object) -> object:
            result = await self.result_of(function(*args))
            # Other objects must not pass for the text that they print as.
            return result if result is None or isinstance(result, str | bool) else {} if result else 0

        number = str(len(self.functions))
        self.functions[number] = run
        return {"$function": number, "name": name_of(function)}

    async def run(self, operation: str, given: Message) -> Any:
        child = living_child()
        message: Message = {"start": operation, "given": given}
        is_busy = False
        try:
            while True:
                future = child.ask(self.id, message)
                is_busy = False
                reply = await self._wait(child, future)
                if "ask" not in reply:
                    break
                is_busy = True
                message = await self._answer(reply["ask"], reply["args"])
        except BaseException:
            child.cancel(self.id, is_busy)
            raise
        if "done" in reply:
            return reply["done"]
        if "cause" in reply:
            raise self.held[reply["cause"]]
        if "ended" in reply:
            raise RuntimeError(
                f"failloud: its Node process {reply['ended']}, so this call was not checked. "
                "The function may have run. The next call starts a new process."
            )
        raise (ValueError if reply["isUsage"] else RuntimeError)(reply["error"])

    async def _answer(self, name: str, args: list[Any]) -> Message:
        try:
            return {"answer": await self.functions[name](*args)}
        except Exception as error:
            if error is self._escaping:
                raise
            return {"thrown": {**describe(error), "held": self.hold(error)}}

    async def _wait(self, child: Child, future: futures.Future[Message]) -> Message:
        awaitable = asyncio.wrap_future(future) if self.is_async else None
        heard, silent = child.chunks_heard, 0
        while True:
            if awaitable:
                await asyncio.wait([awaitable], timeout=TICK_SECONDS)
            else:
                futures.wait([future], TICK_SECONDS)
            if future.done():
                return future.result()
            # A call may rightly wait long, for a retry or for another process. Only silence is a hang.
            heard, silent = child.chunks_heard, silent + 1 if child.chunks_heard == heard else 0
            if silent >= SILENT_TICKS:
                child.end("stopped answering")
            child.tell({})


def to_the_end(steps: Coroutine[Any, Any, T]) -> T:
    """Runs the coroutine of a sync call. That needs no event loop, and so works inside one."""
    try:
        steps.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("A sync call was suspended.")


def wrap(function: Any, body: Callable[[Call, tuple[Any, ...], dict[str, Any]], Coroutine[Any, Any, Any]]) -> Any:
    """A function that looks like this one, sync or async, and runs `body`."""

    def run(*args: Any, **kwargs: Any) -> Any:
        return to_the_end(body(Call(is_async=False), args, kwargs))

    async def run_async(*args: Any, **kwargs: Any) -> Any:
        return await body(Call(is_async=True), args, kwargs)

    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    return functools.wraps(function)(run_async if is_async else run)


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        import annotationlib

        # Otherwise an annotation that names something not yet defined would raise.
        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(function)


def name_of(function: object) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    name: str = getattr(function, "__name__", type(function).__name__)
    return "" if name == "<lambda>" else name


def pythonic(record: Message) -> Any:
    """One of the library's records, with Python's names for its fields."""
    return {re.sub("[A-Z]", lambda upper: f"_{upper[0].lower()}", name): value for name, value in record.items()}


def _camel(name: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), name)
